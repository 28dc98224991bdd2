//! What is being written at an offset. The tree gives the blocks round it, and the text itself the item, which is
//! seldom whole.

use std::collections::BTreeMap;

use super::mention::Variables;
use super::{Draft, continues_word};
use crate::schema::{BlockKind, FILE, Naming, Type};
use crate::syntax::{Contents, DOUBLE_QUOTES, Item, ItemKind, is_space};

pub(super) struct Cursor<'d> {
    /// The block that it is in.
    pub(super) holder: &'static BlockKind,
    /// The items in the same braces.
    pub(super) siblings: &'d [Item],
    /// The one that it is in, if that has been begun.
    pub(super) item: Option<&'d Item>,
    pub(super) is_mirrored: bool,
    pub(super) variables: Variables,
}

/// What may be written at a cursor.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// A property, a block or a `let`.
    Item,
    /// The bone after a block's keyword.
    Bone,
    /// The file of a `use`.
    Used,
    /// Of a property or, with no type, of anything.
    Value(Option<Type>),
}

/// What the end of a line so far is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lexeme {
    Code,
    Comment,
    /// A string whose text begins at this offset into the line.
    String(usize),
    /// What a string fills in.
    Fill,
}

impl Draft<'_> {
    /// Nothing, in a block of no known kind.
    pub(super) fn cursor(&self, at: usize) -> Option<Cursor<'_>> {
        let (source, mut used) = (self.source(), BTreeMap::new());
        let mut cursor = Cursor {
            holder: &FILE,
            siblings: &self.tree.items,
            item: None,
            is_mirrored: false,
            variables: Variables::new(),
        };
        loop {
            let before = cursor.siblings.iter().filter(|item| item.span.start <= at);
            cursor.item = before.clone().rfind(|item| is_within(item, &source.text, at));
            let is_finished = |item: &&Item| cursor.item.is_none_or(|open| !std::ptr::eq(open, *item));
            before.filter(is_finished).for_each(|item| self.declare(item, &mut cursor.variables, &mut used));

            let Some(item) = cursor.item else { return Some(cursor) };
            let Some(body) = body_of(item).filter(|body| body.span.start < at) else { return Some(cursor) };
            match &item.kind {
                ItemKind::Block { keyword, .. } => cursor.holder = cursor.holder.block(&keyword.text)?,
                ItemKind::For { variable, .. } => drop(cursor.variables.insert(variable.text.clone(), variable.span)),
                _ => cursor.is_mirrored = true,
            }
            // A block that is never closed has a mark of that as its last item, which is placed at its header.
            cursor.siblings = &body.items[..body.items.len() - usize::from(is_unclosed(body))];
        }
    }
}

impl Cursor<'_> {
    /// `typed` is the item up to the cursor.
    pub(super) fn slot(&self, typed: &str) -> Option<Slot> {
        let (first, rest) = typed.split_at(typed.len() - typed.trim_start_matches(continues_word).len());
        if rest.is_empty() {
            return Some(Slot::Item);
        } else if rest.trim_start().starts_with([':', '=']) {
            return Some(Slot::Value(self.holder.property(first).map(|property| property.value)));
        }
        match first.to_lowercase().as_str() {
            "use" => Some(Slot::Used),
            "let" => rest.contains(['=', ':']).then_some(Slot::Value(None)),
            "for" => (rest.trim_start().splitn(3, is_space).count() == 3).then_some(Slot::Value(None)),
            _ => self.holder.block(first).filter(|kind| kind.naming == Naming::Bone).map(|_| Slot::Bone),
        }
    }

    /// Whether another item in the same braces is this property or block.
    pub(super) fn has(&self, word: &str) -> bool {
        self.siblings.iter().filter(|item| self.item.is_none_or(|own| !std::ptr::eq(own, *item))).any(|item| {
            matches!(&item.kind, ItemKind::Property { key, .. } | ItemKind::Block { keyword: key, .. }
                if key.text.eq_ignore_ascii_case(word))
        })
    }
}

impl Lexeme {
    pub(super) fn ending(line: &str) -> Self {
        let (mut lexeme, mut start, mut chars) = (Self::Code, 0, line.char_indices().peekable());
        while let Some((index, c)) = chars.next() {
            let is_quote = DOUBLE_QUOTES.contains(c);
            lexeme = match lexeme {
                Self::Code if c == '#' || line[index..].starts_with("//") => return Self::Comment,
                Self::Code if is_quote => {
                    start = index + c.len_utf8();
                    Self::String(start)
                }
                Self::String(_) if (is_quote || c == '{') && chars.next_if(|&(_, next)| next == c).is_some() => lexeme,
                Self::String(_) if is_quote => Self::Code,
                Self::String(_) if c == '{' => Self::Fill,
                Self::Fill if c == '}' => Self::String(start),
                _ => lexeme,
            };
        }
        lexeme
    }
}

pub(super) fn body_of(item: &Item) -> Option<&Contents> {
    match &item.kind {
        ItemKind::For { body, .. } | ItemKind::Mirror { body, .. } | ItemKind::Block { body, .. } => Some(body),
        _ => None,
    }
}

fn is_unclosed(body: &Contents) -> bool {
    body.items.last().is_some_and(|last| last.span.start < body.span.start)
}

/// Whether an offset at or after an item's start is in it. An item with no braces runs on over spaces.
fn is_within(item: &Item, text: &str, at: usize) -> bool {
    match body_of(item) {
        Some(body) => at < item.span.end || at == item.span.end && is_unclosed(body),
        None => text.get(item.span.end..at).is_none_or(|gap| gap.chars().all(is_space)),
    }
}
