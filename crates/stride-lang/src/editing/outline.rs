//! The blocks and variables of a text, as a tree of headings.

use std::ops::Range;

use super::Draft;
use super::cursor::body_of;
use super::mention::literal;
use crate::report::Span;
use crate::syntax::{Item, ItemKind};

/// One item of an outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Its keyword and name, or a variable's name.
    pub title: String,
    /// What it is.
    pub kind: HeadingKind,
    /// All of it.
    pub bytes: Range<usize>,
    /// The part to put the cursor on.
    pub focus: Range<usize>,
    /// What it holds.
    pub inner: Vec<Heading>,
}

/// What a heading is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeadingKind {
    /// A block.
    Block,
    /// A `let`.
    Variable,
    /// A `for` or a `mirror`.
    Repeat,
}

impl Draft<'_> {
    /// The headings of the top level.
    pub fn outline(&self) -> Vec<Heading> {
        self.tree.items.iter().filter_map(|item| self.heading(item)).collect()
    }

    fn heading(&self, item: &Item) -> Option<Heading> {
        let (title, kind, focus) = match &item.kind {
            ItemKind::Let { name, .. } => (name.text.clone(), HeadingKind::Variable, name.span),
            ItemKind::For { variable, .. } => (format!("for {}", variable.text), HeadingKind::Repeat, variable.span),
            ItemKind::Mirror { keyword, .. } => (keyword.text.clone(), HeadingKind::Repeat, keyword.span),
            ItemKind::Block { keyword, name: None, .. } => (keyword.text.clone(), HeadingKind::Block, keyword.span),
            ItemKind::Block { keyword, name: Some(name), .. } => {
                let text = literal(name).unwrap_or_else(|| self.report.text(name.span));
                (format!("{} {text}", keyword.text), HeadingKind::Block, name.span)
            }
            _ => return None,
        };
        let inner = body_of(item).into_iter().flat_map(|body| &body.items).filter_map(|item| self.heading(item));
        let bytes = |span: Span| span.start..span.end;
        Some(Heading { title, kind, bytes: bytes(item.span), focus: bytes(focus), inner: inner.collect() })
    }
}
