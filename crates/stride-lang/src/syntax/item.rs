//! Files, blocks and what they hold.

use nom::Parser as _;
use nom::combinator::peek;
use nom::sequence::{preceded, terminated};

use super::expression::Position;
use super::token::{self, keyword, skip_spaces};
use super::{Contents, Expr, ExprKind, Item, ItemKind, Miss, Parsed, Parser, VERSION, Word, check_depth};
use crate::report::{Complaint, Span};

impl<'t> Parser<'t> {
    pub(super) fn file(&self) -> Vec<Item> {
        self.unclosed.set(self.count_unclosed());
        let (mut rest, mut items) = (self.skip_lines(self.text), Vec::new());
        if let Ok((after, version)) = token::version(rest) {
            let span = self.span(rest, after);
            if version != VERSION {
                let fault = Complaint::new(span, format!("this file is in version {version} of the language"));
                return vec![
                    self.give_up(fault.hint(format!("this stride reads version {VERSION}; a newer one may do"))),
                ];
            }
            items.push(Item { span, kind: ItemKind::Version });
            rest = after;
        }
        while let Some(after) = self.items(rest, 0, None, &mut items).strip_prefix('}') {
            let span = self.span(&self.text[self.text.len() - after.len() - 1..], after);
            self.report.add(Complaint::new(span, "this '}' closes nothing"));
            rest = after;
        }
        items
    }

    /// The whole text as one value.
    pub(super) fn lone_value(&self) -> Expr {
        let input = skip_spaces(self.text);
        let whole = self.expression(input, Position::default()).and_then(|(rest, value)| match skip_spaces(rest) {
            "" => Ok(value),
            rest => Err(self.after_value(input, rest).into()),
        });
        whole.unwrap_or_else(|miss| {
            self.note(miss, input);
            self.node(input, "", ExprKind::Broken).1
        })
    }

    /// Reads up to a `}` or the end. `header` is the start of the block that they are in.
    fn items(&self, mut rest: &'t str, depth: usize, header: Option<&'t str>, items: &mut Vec<Item>) -> &'t str {
        loop {
            rest = self.skip_lines(rest);
            if self.stopped.get() || self.report.is_full() {
                return "";
            } else if let Ok((after, _)) = token::separator(rest) {
                rest = after;
            } else if rest.is_empty() || rest.starts_with('}') || header.is_some_and(|at| self.is_outside(at, rest)) {
                return rest;
            } else {
                let (after, kind) = self.item(rest, depth).unwrap_or_else(|miss| {
                    self.note(miss, rest);
                    (self.skip_item(rest), ItemKind::Broken)
                });
                items.push(Item { span: self.span(rest, after), kind });
                rest = after;
            }
        }
    }

    fn item(&self, input: &'t str, depth: usize) -> Parsed<'t, ItemKind> {
        if let Ok((rest, name)) = preceded(keyword("let"), |input| self.word(input)).parse(input) {
            let (rest, _) = token::assign(rest).map_err(|_| self.expected("'='", skip_spaces(rest)))?;
            let (rest, value) = self.value(rest, depth);
            return Ok((rest, ItemKind::Let { name, value }));
        }
        if let (rest, Some((variable, over))) = self.loop_head(input, Position { depth, ..Position::default() })? {
            let (rest, body) = self.body(input, rest, depth)?;
            return Ok((rest, ItemKind::For { variable, over, body }));
        }
        if let Ok((rest, _)) = terminated(keyword("use"), peek(token::quote)).parse(input) {
            let (rest, file) = self.value(rest, depth);
            return Ok((rest, ItemKind::Use(file)));
        }
        let (rest, word) = self.word(input).map_err(|_| self.expected("a property or a block", input))?;
        match token::assign(rest) {
            Ok((after, _)) if skip_spaces(after).starts_with('{') => {
                let fault =
                    Complaint::new(self.span(skip_spaces(rest), after), "only a property has this after its name");
                self.report.add(fault.hint(format!("write `{} {{ ... }}`", word.text)));
                self.block(input, word, after, depth)
            }
            Ok((after, _)) => {
                let (rest, value) = self.value(after, depth);
                Ok((rest, ItemKind::Property { key: word, value }))
            }
            Err(_) => self.block(input, word, rest, depth),
        }
    }

    /// What follows a block's keyword.
    fn block(&self, header: &'t str, keyword: Word, input: &'t str, depth: usize) -> Parsed<'t, ItemKind> {
        let input = skip_spaces(input);
        let (mut rest, mut name) = (input, None);
        if let Ok((after, word)) = token::word(input) {
            (rest, name) = (after, Some(self.node(input, after, ExprKind::Word(word.to_owned())).1));
        } else if token::quote(input).is_ok() {
            let (after, string) = self.string(input, Position { depth, ..Position::default() })?;
            (rest, name) = (after, Some(string));
        }
        if !self.skip_lines(rest).starts_with('{') {
            return Err(self.neither_block_nor_property(header, &keyword, input).into());
        }
        let (rest, body) = self.body(header, rest, depth)?;
        let is_mirror = name.is_none() && keyword.text.eq_ignore_ascii_case("mirror");
        Ok((rest, if is_mirror { ItemKind::Mirror { keyword, body } } else { ItemKind::Block { keyword, name, body } }))
    }

    fn body(&self, header: &'t str, input: &'t str, depth: usize) -> Parsed<'t, Contents> {
        let open = self.skip_lines(input);
        let inside = open.strip_prefix('{').ok_or_else(|| self.expected("'{'", skip_spaces(input)))?;
        check_depth(depth + 1, self.span(open, inside), self.limits).inspect_err(|_| self.stopped.set(true))?;
        let mut items = Vec::new();
        let mut rest = self.items(inside, depth + 1, Some(header), &mut items);
        match rest.strip_prefix('}') {
            Some(after) if !self.is_outside(header, rest) => rest = after,
            _ => items.push(self.unclosed_block(self.span(header, inside))),
        }
        Ok((rest, Contents { span: self.span(open, rest), items }))
    }

    fn unclosed_block(&self, header: Span) -> Item {
        // The brace may be there, within a string or a comment that has been reported already.
        let line = self.text[header.end..].lines().next().unwrap_or_default();
        let is_explained =
            line.contains('}') && self.report.has_error_in(Span { end: header.end + line.len(), ..header });
        if !self.stopped.get() && !is_explained {
            self.report.add(Complaint::new(header, "this block is never closed").hint("add a `}` after its last item"));
        }
        self.unclosed.set(self.unclosed.get().saturating_sub(1));
        Item { span: header, kind: ItemKind::Broken }
    }

    /// The value that ends an item. If it is wrong, the item is still known to be there.
    fn value(&self, input: &'t str, depth: usize) -> (&'t str, Expr) {
        let below = self.skip_lines(input);
        let is_below = !token::at_item(below) && !token::at_item_end(below) && self.color_as_comment(input).is_none();
        let input = if is_below { below } else { skip_spaces(input) };
        let value = self.expression(input, Position { depth, ..Position::default() }).and_then(|(rest, value)| {
            let next = skip_spaces(rest);
            if token::at_item(next) && next.len() < rest.len() {
                self.report.add(self.expected("',' or a new line", next));
            } else if !token::at_item_end(rest) || self.is_decimal_comma(rest) {
                return Err(self.after_value(input, next).into());
            }
            Ok((rest, value))
        });
        value.unwrap_or_else(|miss| {
            self.note(miss, input);
            self.node(input, self.skip_value(input), ExprKind::Broken)
        })
    }

    fn note(&self, miss: nom::Err<Miss>, input: &'t str) {
        self.report.add(match miss {
            nom::Err::Error(Miss(Some(fault))) | nom::Err::Failure(Miss(Some(fault))) => fault,
            _ => self.expected("a value", input),
        });
    }
}
