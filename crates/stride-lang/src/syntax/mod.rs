//! From text to a tree. The parser knows no block or property: any word may be one.
//!
//! It always yields a tree. What it cannot read is reported, and left in the tree as a `Broken` part, so that later
//! stages go on and do not report it again.

mod expression;
mod item;
mod recovery;
mod skim;
mod string;
mod token;
mod tree;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use nom::error::{ErrorKind, ParseError};
use stride_host::{Limit, Limits};

use crate::report::{Complaint, Span, TextReport};
pub(crate) use skim::strings_after;
pub(crate) use token::{DOUBLE_QUOTES, is_space, is_word, plain_number};
pub(crate) use tree::{Contents, Expr, ExprKind, File, Item, ItemKind, Operator, StringPiece, Word};

/// The only version of the language.
pub(crate) const VERSION: f64 = 1.0;
/// The parser and the evaluator recurse, so that no override of the limit may take them deeper than a stack allows.
const DEEPEST: usize = 200;
/// A generous figure for the memory that a byte of text takes as a tree, and then as values.
const TREE_BYTES: u64 = 1024;

/// Parses one of the report's sources.
pub(crate) fn parse(report: &TextReport, source: usize, limits: &Limits) -> File {
    let text = &report.source(source).text;
    let parser = Parser::new(text, source, report, limits);
    let size = (text.len() as u64).saturating_mul(TREE_BYTES);
    let items = if size > limits.get(Limit::DecodedSize) {
        vec![parser.give_up(Complaint::placed(parser.span(text, text), limits.refusal(Limit::DecodedSize, size)))]
    } else if let Some(start) = text.find('\0') {
        let fault =
            Complaint::new(Span { source, start, end: start + 1 }, "this file has a NUL byte, and so is not text");
        vec![parser.give_up(fault.hint("if it is UTF-16, save it with a byte order mark, or as UTF-8"))]
    } else {
        parser.file()
    };
    let [comments, doubtful_commas] = [parser.comments, parser.doubtful_commas].map(|set| Vec::from_iter(set.take()));
    File { items, comments, doubtful_commas }
}

/// Parses a text that is one expression. `source` is the number of the text, if the report has it.
pub(crate) fn parse_value(text: &str, source: usize, report: &TextReport, limits: &Limits) -> Expr {
    Parser::new(text, source, report, limits).lone_value()
}

/// Whether a text begins with a version line.
pub(crate) fn has_version_line(text: &str) -> bool {
    token::version(text.trim_start()).is_ok_and(|(rest, _)| token::at_item_end(rest))
}

/// Refuses a depth of nesting over the limit.
pub(crate) fn check_depth(depth: usize, span: Span, limits: &Limits) -> Result<(), Complaint> {
    if depth as u64 > limits.get(Limit::Nesting) {
        Err(Complaint::placed(span, limits.refusal(Limit::Nesting, depth as u64)))
    } else if depth > DEEPEST {
        Err(Complaint::new(span, format!("no limit allows more than {DEEPEST} levels of nesting")))
    } else {
        Ok(())
    }
}

/// Its methods are nom parsers over what is left of `text`.
struct Parser<'t> {
    text: &'t str,
    source: usize,
    report: &'t TextReport,
    limits: &'t Limits,
    /// A set, as looking ahead passes a comment twice.
    comments: RefCell<BTreeSet<Span>>,
    doubtful_commas: RefCell<BTreeSet<Span>>,
    /// How many more `{` than `}` the text has. While there are some, indentation tells where blocks end.
    unclosed: Cell<usize>,
    /// Set when the rest of the text is not worth reading.
    stopped: Cell<bool>,
}

type Parsed<'t, T> = nom::IResult<&'t str, T, Miss>;

/// Why a parser failed: it is not the one that fits, or it is and the text is wrong.
#[derive(Debug)]
struct Miss(Option<Complaint>);

impl ParseError<&str> for Miss {
    fn from_error_kind(_: &str, _: ErrorKind) -> Self {
        Self(None)
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl From<Complaint> for nom::Err<Miss> {
    fn from(fault: Complaint) -> Self {
        Self::Failure(Miss(Some(fault)))
    }
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, source: usize, report: &'t TextReport, limits: &'t Limits) -> Self {
        let (comments, doubtful_commas, unclosed, stopped) = Default::default();
        Self { text, source, report, limits, comments, doubtful_commas, unclosed, stopped }
    }

    /// The place between two remainders of the text.
    fn span(&self, from: &str, to: &str) -> Span {
        Span { source: self.source, start: self.text.len() - from.len(), end: self.text.len() - to.len() }
    }

    /// Skips spaces, line ends and comments, and notes the comments.
    fn skip_lines(&self, mut input: &'t str) -> &'t str {
        loop {
            input = input.trim_start_matches(|c| c == '\n' || token::is_space(c));
            let Ok((rest, _)) = token::comment(input) else { return input };
            self.comments.borrow_mut().insert(self.span(input, rest));
            input = rest;
        }
    }

    fn word(&self, input: &'t str) -> Parsed<'t, Word> {
        let (rest, text) = token::word(input)?;
        Ok((rest, Word { text: text.to_owned(), span: self.span(input, rest) }))
    }

    /// Reports a fault after which nothing more is read.
    fn give_up(&self, fault: Complaint) -> Item {
        self.report.add(fault);
        self.stopped.set(true);
        Item { span: self.span("", ""), kind: ItemKind::Broken }
    }
}
