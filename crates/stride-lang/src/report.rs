//! Source texts, places in them, and the errors found there.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use stride_host::{Diagnostic, Error, Source, nearest, text};
use stride_solver::Origin;
use stride_solver::spec::Name;

/// More errors than this mean a file that is not source at all, and nobody reads them.
pub(crate) const MOST_ERRORS: usize = 200;
/// A loop may get one place wrong in a thousand ways.
const MOST_IN_ONE_PLACE: usize = 3;
/// The longest list of names that a hint spells out.
const MOST_LISTED: usize = 24;

/// The texts that were read, and what is wrong in them.
#[derive(Default)]
pub(crate) struct TextReport {
    sources: RefCell<Vec<Arc<Source>>>,
    errors: RefCell<BTreeMap<Span, Vec<Diagnostic>>>,
    /// What each [`Origin`] stands for, from 1: the default origin is no place.
    origins: RefCell<Vec<Span>>,
    /// Bare words that were taken as names, though a variable is called the same.
    variables: RefCell<BTreeSet<Span>>,
    /// Blocks that reach the solver just as they were meant, whatever else is wrong.
    intact: RefCell<BTreeSet<Span>>,
}

/// Bytes of one of a report's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub(crate) source: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    /// From the start of this to the end of that.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }
}

/// An error that is yet to be reported.
#[derive(Debug)]
pub(crate) struct Complaint {
    span: Span,
    diagnostic: Box<Diagnostic>,
}

impl Complaint {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self::placed(span, Diagnostic::error(message))
    }

    /// Places another part's message. One that points at text already keeps doing so.
    pub(crate) fn placed(span: Span, diagnostic: Diagnostic) -> Self {
        Self { span, diagnostic: Box::new(diagnostic) }
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.diagnostic.hints.push(hint.into());
        self
    }

    /// Adds the hint, if there is one.
    pub(crate) fn maybe(self, hint: Option<impl Into<String>>) -> Self {
        hint.into_iter().fold(self, Self::hint)
    }
}

impl TextReport {
    /// Decodes a file, once, and gives its number.
    pub(crate) fn add_source(&self, path: &Path, bytes: &[u8]) -> usize {
        // DOS tools end a text with Ctrl-Z.
        let text = text::decode(bytes).trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n");
        let source = Source { path: path.to_owned(), text };
        let mut sources = self.sources.borrow_mut();
        sources.iter().position(|known| **known == source).unwrap_or_else(|| {
            sources.push(Arc::new(source));
            sources.len() - 1
        })
    }

    pub(crate) fn source(&self, number: usize) -> Arc<Source> {
        Arc::clone(&self.sources.borrow()[number])
    }

    /// What is written at a place.
    pub(crate) fn text(&self, span: Span) -> String {
        self.source(span.source).text.get(span.start..span.end).unwrap_or_default().to_owned()
    }

    /// The fault of something at `span` that is at `first` already.
    pub(crate) fn repeated(&self, span: Span, first: Span, message: String) -> Complaint {
        let source = self.source(first.source);
        let line = source.text.bytes().take(first.start).filter(|&byte| byte == b'\n').count() + 1;
        Complaint::new(span, message).hint(match (first == span, first.source == span.source) {
            (true, _) => "a loop repeats it".into(),
            (false, true) => format!("the first is on line {line}"),
            (false, false) => format!("the first is on line {line} of {}", source.path.display()),
        })
    }

    /// A tag for a place, which the solver hands back with its problems.
    pub(crate) fn origin(&self, span: Span) -> Origin {
        let mut origins = self.origins.borrow_mut();
        origins.push(span);
        Origin(u32::try_from(origins.len()).unwrap_or_default())
    }

    pub(crate) fn place(&self, origin: Origin) -> Option<Span> {
        self.origins.borrow().get((origin.0 as usize).checked_sub(1)?).copied()
    }

    pub(crate) fn note_intact(&self, block: Span) {
        self.intact.borrow_mut().insert(block);
    }

    pub(crate) fn is_intact(&self, span: Span) -> bool {
        let last_begun = self.intact.borrow().range(..Span { end: usize::MAX, ..span }).next_back().copied();
        last_begun.is_some_and(|block| block.source == span.source && block.end >= span.end)
    }

    pub(crate) fn note_variable(&self, span: Span) {
        self.variables.borrow_mut().insert(span);
    }

    /// The remedy for a name that is none of the known ones.
    pub(crate) fn suggest_name(&self, name: &Name, known: &[&str], lead: &str) -> Option<String> {
        if self.place(name.origin).is_some_and(|span| self.variables.borrow().contains(&span)) {
            return Some(format!(
                "a bare word here is the name itself; for the variable, write `\"{{{}}}\"`",
                name.text
            ));
        }
        suggest(&name.text, known, lead)
    }

    /// Points a message at a place.
    pub(crate) fn locate(&self, span: Span, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(&self.source(span.source), span.start..span.end)
    }

    pub(crate) fn add(&self, Complaint { span, diagnostic }: Complaint) {
        if self.is_full() {
            return;
        }
        let diagnostic = if diagnostic.span.is_some() { *diagnostic } else { self.locate(span, *diagnostic) };
        let mut errors = self.errors.borrow_mut();
        let here = errors.entry(span).or_default();
        if here.len() < MOST_IN_ONE_PLACE && here.iter().all(|known| known.message != diagnostic.message) {
            here.push(diagnostic);
        }
    }

    /// The value, or else nothing, with the fault reported.
    pub(crate) fn ok<T>(&self, result: Result<T, Complaint>) -> Option<T> {
        result.map_err(|fault| self.add(fault)).ok()
    }

    /// Whether more errors at a place would go unshown, so that there is no need to work them out.
    pub(crate) fn is_settled(&self, span: Span) -> bool {
        self.is_full() || self.errors.borrow().contains_key(&span)
    }

    pub(crate) fn has_error_in(&self, span: Span) -> bool {
        self.errors.borrow().range(Span { end: 0, ..span }..Span { start: span.end, ..span }).next().is_some()
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.borrow().is_empty()
    }

    /// Whether further errors would go unshown, so that work may as well stop.
    pub(crate) fn is_full(&self) -> bool {
        self.errors.borrow().len() >= MOST_ERRORS
    }

    /// Takes the errors so far, in the order of the text.
    pub(crate) fn take_errors(&self) -> Error {
        let cut_short = self.is_full().then(|| Diagnostic::error(format!("stopped after {MOST_ERRORS} errors")));
        Error(self.errors.take().into_values().flatten().chain(cut_short).collect())
    }
}

/// The remedy for a word that is none of the known ones: the nearest, or else all of them after `lead`.
pub(crate) fn suggest(typed: &str, known: &[&str], lead: &str) -> Option<String> {
    let lower = typed.to_lowercase();
    let holds = |name: &&str| lower.chars().count() > 2 && name.to_lowercase().contains(&lower);
    let similar = || known.iter().copied().filter(holds).collect();
    let close: Vec<&str> = nearest(typed, known.iter().copied()).map_or_else(similar, |name| vec![name]);
    match (close.len(), known.len()) {
        (_, 0) => None,
        (0, _) => Some(format!("{lead} {}", listed(known, "and"))),
        _ => Some(format!("did you mean {}?", listed(&close, "or"))),
    }
}

/// Names in quotes, as a sentence lists them.
pub(crate) fn listed(names: &[&str], conjunction: &str) -> String {
    let mut quoted: Vec<String> = names.iter().take(MOST_LISTED).map(|name| format!("'{name}'")).collect();
    if names.len() > MOST_LISTED {
        quoted.push(format!("{} more", names.len() - MOST_LISTED));
    }
    sentence(quoted, conjunction)
}

/// `a, b and c`
pub(crate) fn sentence(parts: Vec<String>, conjunction: &str) -> String {
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// The remedy for text with the wrong count of values, if a comma in it may be meant as a decimal point.
pub(crate) fn decimal_comma(text: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_number = |c: char| is_digit(c) || c == '.';
    text.match_indices(',').find_map(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let whole = &before[before.trim_end_matches(is_number).len()..];
        let fraction = &after[..after.len() - after.trim_start_matches(is_number).len()];
        let fits = [whole, fraction].iter().all(|part| !part.is_empty() && part.chars().all(is_digit));
        fits.then(|| {
            format!("a decimal comma is ambiguous: if `{whole},{fraction}` is one number, write `{whole}.{fraction}`")
        })
    })
}
