//! What could be written at a cursor.

mod names;
mod units;

use super::cursor::{Cursor, Lexeme, Slot};
use super::{Draft, Edit, continues_word, escaped, spelled};
use crate::eval::FUNCTIONS;
use crate::reference::value;
use crate::schema::{BlockKind, Naming, Need, Referent, Rule, Type};
use crate::syntax::DOUBLE_QUOTES;

/// One thing that could be written. The likeliest come first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// What a list shows.
    pub label: String,
    /// What it is.
    pub kind: CompletionKind,
    /// A few words to show beside it.
    pub detail: String,
    /// What the reference says of it, in Markdown.
    pub help: &'static str,
    /// What choosing it does.
    pub edit: Edit,
    /// A fuller text for the edit, with `$1` and so on for the places to fill in.
    pub snippet: Option<String>,
}

/// What a completion is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A kind of block.
    Block,
    /// A property's key.
    Property,
    /// A word such as `let`.
    Keyword,
    /// One of the few values that a property takes.
    Choice,
    /// Of a block, a bone or a clip.
    Name,
    /// Of a `let` or a `for`.
    Variable,
    /// To call.
    Function,
    /// To follow a number.
    Unit,
    /// A file's name.
    File,
    /// A folder on the way to one.
    Folder,
}

/// The start of a word or a string, which the cursor is at the end of.
struct Typed<'t> {
    /// Its offset, after any opening quote.
    start: usize,
    text: &'t str,
    in_string: bool,
    /// What is left of the line.
    rest: &'t str,
}

impl Draft<'_> {
    /// All that fits at an offset, whatever has been typed of it: the editor narrows them down.
    pub fn completions(&self, at: usize) -> Vec<Completion> {
        let source = self.source();
        let (before, after) = source.text.split_at(source.text.floor_char_boundary(at));
        let (at, line) = (before.len(), &before[before.rfind('\n').map_or(0, |end| end + 1)..]);
        let (lexeme, rest) = (Lexeme::ending(line), after.lines().next().unwrap_or_default());
        let Some(cursor) = self.cursor(at).filter(|_| lexeme != Lexeme::Comment) else { return Vec::new() };
        let item = cursor.item.map_or("", |item| &before[item.span.start..]);
        let (text, in_string) = match lexeme {
            Lexeme::String(start) => (&line[start..], true),
            _ => (&line[line.trim_end_matches(continues_word).len()..], false),
        };
        let typed = Typed { start: at - text.len(), text, in_string, rest };
        match cursor.slot(item) {
            _ if lexeme == Lexeme::Fill => expressions(&cursor, &typed),
            Some(Slot::Item) => items(&cursor, &typed),
            Some(Slot::Bone) => self.names(Referent::Bone, &cursor, &typed),
            Some(Slot::Used) => self.files(&typed, &|path| path.extension().is_some_and(|ending| ending == "stride")),
            Some(Slot::Value(wanted)) => match units::offer(item, at, wanted).filter(|_| !in_string) {
                Some(units) => units,
                None => self.values(wanted, &cursor, &typed),
            },
            None => Vec::new(),
        }
    }

    fn values(&self, wanted: Option<Type>, cursor: &Cursor, typed: &Typed) -> Vec<Completion> {
        let choice = |word: &str| typed.offer(word, CompletionKind::Choice, "");
        let mut offers = match wanted {
            // It may be a point too, and so be worked out.
            Some(target @ Type::Target) => {
                target.referent().map(|it| self.names(it, cursor, typed)).unwrap_or_default()
            }
            Some(wanted) if wanted.takes_words() => {
                let names = wanted.referent().map(|referent| self.names(referent, cursor, typed));
                return wanted.keywords().into_iter().map(choice).chain(names.unwrap_or_default()).collect();
            }
            Some(Type::File) => self.files(typed, &|path| self.is_importable(path, cursor.holder)),
            Some(Type::Flag) if !typed.in_string => vec![choice("true"), choice("false")],
            _ => Vec::new(),
        };
        let is_worked_out = !matches!(wanted, Some(Type::File | Type::Flag | Type::Color));
        let others = expressions(cursor, typed).into_iter().filter(|_| !typed.in_string);
        offers.extend(others.filter(|offer| is_worked_out || offer.kind == CompletionKind::Variable));
        offers
    }
}

impl Typed<'_> {
    fn offer(&self, label: &str, kind: CompletionKind, detail: impl Into<String>) -> Completion {
        let edit = Edit { bytes: self.start..self.start + self.text.len(), text: label.into() };
        Completion { label: label.into(), kind, detail: detail.into(), help: "", edit, snippet: None }
    }

    /// An offer of text that may need quotes, or a closing one. A folder leaves its string open.
    fn offer_text(&self, label: &str, text: &str, kind: CompletionKind, detail: &str) -> Completion {
        let is_closed = self.rest.contains(|c| DOUBLE_QUOTES.contains(c)) || kind == CompletionKind::Folder;
        let mut offer = self.offer(label, kind, detail);
        offer.edit.text = match self.in_string {
            true => escaped(text) + if is_closed { "" } else { "\"" },
            false => spelled(text, kind != CompletionKind::Name),
        };
        offer
    }

    /// Whether the word is being changed in an item that is there already, and so needs nothing after it.
    fn is_followed(&self) -> bool {
        !self.text.is_empty()
            && !self.rest.trim_start().starts_with(['}', ',', ';', '#'])
            && !self.rest.trim().is_empty()
    }
}

/// The properties and blocks that can still go in a block, with what it must have first.
fn items(cursor: &Cursor, typed: &Typed) -> Vec<Completion> {
    let holder = cursor.holder;
    let has_any = |words: &[&str]| words.iter().any(|word| cursor.has(word));
    let fits = |word: &str| {
        !holder.rules.iter().any(|rule| {
            matches!(rule, Rule::Apart(these, those)
                if these.contains(&word) && has_any(those) || those.contains(&word) && has_any(these))
        })
    };
    let mut properties: Vec<_> = holder.properties.iter().filter(|it| !cursor.has(it.key) && fits(it.key)).collect();
    properties.sort_by_key(|property| property.need != Need::Required);
    let properties = properties.into_iter().map(|property| {
        let mut offer = typed.offer(property.key, CompletionKind::Property, value(property.value));
        offer.edit.text += if typed.is_followed() { "" } else { ": " };
        Completion { help: property.help, ..offer }
    });
    let blocks = holder.blocks.iter().filter(|kind| fits(kind.keyword) && !(kind.once && cursor.has(kind.keyword)));
    let blocks = blocks.map(|kind| Completion {
        help: kind.help,
        snippet: (!typed.is_followed()).then(|| snippet(kind)),
        ..typed.offer(kind.keyword, CompletionKind::Block, format!("{} {{ ... }}", kind.header()))
    });
    let keywords = [
        ("let", "let ${1:name} = $0", true),
        ("for", "for ${1:i} in ${2:0..8} {\n\t$0\n}", true),
        ("mirror", "mirror {\n\t$0\n}", !cursor.is_mirrored && holder.blocks.iter().any(|kind| kind.mirrors)),
        ("use", "use \"$0\"", holder.is_file()),
    ];
    let keywords = keywords.into_iter().filter(|(.., fits)| *fits).map(|(word, snippet, _)| Completion {
        snippet: (!typed.is_followed()).then(|| snippet.into()),
        ..typed.offer(word, CompletionKind::Keyword, "")
    });
    // A `mirror` itself holds only what can be mirrored, but the blocks in it are ordinary ones.
    let is_in_mirror = cursor.is_mirrored && !holder.mirrors;
    let mirrors = |offer: &Completion| holder.block(&offer.label).is_some_and(|kind| kind.mirrors);
    properties.chain(blocks).filter(|offer| !is_in_mirror || mirrors(offer)).chain(keywords).collect()
}

/// A block with its name and the properties that it must have. One that holds no blocks goes on one line.
fn snippet(kind: &BlockKind) -> String {
    let name = if matches!(kind.naming, Naming::Own | Naming::Bone) { " $1" } else { "" };
    let required = kind.properties.iter().filter(|property| property.need == Need::Required);
    let mut items: Vec<String> =
        required.zip(2..).map(|(property, stop)| format!("{}: ${stop}", property.key)).collect();
    items.extend((items.is_empty() || !kind.blocks.is_empty()).then(|| "$0".into()));
    match kind.blocks.is_empty() {
        true => format!("{}{name} {{ {} }}", kind.keyword, items.join(", ")),
        false => format!("{}{name} {{\n\t{}\n}}", kind.keyword, items.join("\n\t")),
    }
}

fn expressions(cursor: &Cursor, typed: &Typed) -> Vec<Completion> {
    let variables = cursor.variables.keys().map(|name| typed.offer(name, CompletionKind::Variable, ""));
    let functions = FUNCTIONS.iter().map(|function| Completion {
        help: function.help,
        snippet: (!typed.rest.starts_with('(')).then(|| format!("{}($0)", function.name)),
        ..typed.offer(function.name, CompletionKind::Function, function.signature())
    });
    variables.chain(functions).chain([typed.offer("pi", CompletionKind::Keyword, "")]).collect()
}
