//! What an editor asks about a text. Each answer is a function of the text and of the files that it names.
//!
//! Nothing here lists blocks or properties: they come from `schema`. `mention` says what each word of the tree is,
//! `names` what it stands for, and `cursor` what may be written where there is no word yet.

mod complete;
mod cursor;
mod fixes;
mod hover;
mod mention;
mod names;
mod outline;
mod rename;
mod steps;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use stride_host::{Diagnostic, Format, Host, Job, Options, ReadContext, Result, Source};
use stride_scene::Scene;

use crate::StrideFormat;
use crate::bake::{RunFor, perform};
use crate::expand::{Document, expand};
use crate::report::{Span, TextReport};
use crate::syntax::{self, File};
pub use complete::{Completion, CompletionKind};
pub use fixes::Fix;
pub use hover::Measurements;
pub use outline::{Heading, HeadingKind};
pub use rename::Symbol;

/// The files that some texts name. Each scene among them is loaded once, until its job is told to forget it.
pub struct Workspace<'a> {
    host: &'a Host,
    /// Has read all that the answers so far depend on.
    pub job: Job<'a>,
    format: StrideFormat,
}

/// The text of a `.stride` file, which may be half written. Places in it are offsets into [`Self::source`].
pub struct Draft<'a> {
    workspace: &'a Workspace<'a>,
    context: ReadContext<'a>,
    report: TextReport,
    /// The number of the text in the report.
    number: usize,
    tree: File,
    /// Many answers need only the tree, so the text is run when one first needs more.
    document: OnceCell<Option<Document>>,
    /// The names that were worked out at each place.
    worked_out: OnceCell<BTreeMap<Span, Vec<String>>>,
}

/// Some bytes of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The text, which has only `\n` for line ends.
    pub source: Arc<Source>,
    /// The bytes.
    pub bytes: Range<usize>,
}

/// A change to a draft.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What goes.
    pub bytes: Range<usize>,
    /// What takes its place.
    pub text: String,
}

impl<'a> Workspace<'a> {
    /// One that has loaded nothing yet.
    pub fn new(host: &'a Host, options: &'a Options) -> Self {
        Self { host, job: host.job(options), format: StrideFormat::default() }
    }

    /// Reads a text as if it were the file at `path`.
    pub fn draft<'w>(&'w self, path: &'w Path, text: &str) -> Draft<'w> {
        let (context, report) = (self.context(path), TextReport::default());
        let number = report.add_source(path, text.as_bytes());
        let tree = syntax::parse(&report, number, context.limits());
        Draft { workspace: self, context, report, number, tree, document: OnceCell::new(), worked_out: OnceCell::new() }
    }

    /// The errors of a text, less those that only show as its actors move.
    pub fn errors(&self, path: &Path, text: &str) -> Vec<Diagnostic> {
        perform(text.as_bytes(), &self.context(path), RunFor::Errors).err().map_or_else(Vec::new, |error| error.0)
    }

    /// Bakes a text. The warnings are left with the job.
    pub fn bake(&self, path: &Path, text: &str) -> Result<Scene> {
        perform(text.as_bytes(), &self.context(path), RunFor::Scene)
    }

    fn context<'w>(&'w self, path: &'w Path) -> ReadContext<'w> {
        self.job.reading(path, self.format.info())
    }
}

impl Draft<'_> {
    /// The text, with only `\n` for line ends.
    pub fn source(&self) -> Arc<Source> {
        self.report.source(self.number)
    }

    /// The whole text as `stride fmt` would leave it. Nothing, if it is tidy or its syntax is wrong.
    pub fn formatted(&self) -> Option<Edit> {
        let source = self.source();
        let text = crate::format(&source.path, source.text.as_bytes(), self.context.limits()).ok()?;
        (text != source.text).then(|| Edit { bytes: 0..source.text.len(), text })
    }

    /// Nothing, if running it was stopped short.
    fn document(&self) -> Option<&Document> {
        self.document.get_or_init(|| expand(self.number, &self.context, &self.report)).as_ref()
    }

    fn locate(&self, span: Span) -> Location {
        Location { source: self.report.source(span.source), bytes: span.start..span.end }
    }
}

/// A name as it must be written: bare if it can be, and if `quoted` does not ask for more.
fn spelled(name: &str, quoted: bool) -> String {
    if syntax::is_word(name) && !quoted { name.into() } else { format!("\"{}\"", escaped(name)) }
}

/// Text as it must be written within a string.
fn escaped(text: &str) -> String {
    let is_doubled = |c: char| matches!(c, '{' | '}') || syntax::DOUBLE_QUOTES.contains(c);
    text.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_doubled(c)))).collect()
}

fn continues_word(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}
