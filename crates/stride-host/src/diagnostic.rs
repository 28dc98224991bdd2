//! The one type of message, for errors and warnings alike.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with every fault that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(pub Vec<Diagnostic>);

/// Whether work can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something was dropped, approximated or is suspect.
    Warning,
    /// There is no result.
    Error,
}

/// A text file that messages point into.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds, decoded.
    pub text: String,
}

/// Something to tell the user. Messages are short and in lower case; remedies go in hints.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Whether work can go on.
    pub severity: Severity,
    /// A warning's name, such as `dual-quaternion-skin`. Users' scripts match on it, so it never changes.
    pub code: Option<String>,
    /// What is wrong.
    pub message: String,
    /// The file at fault. The host fills it in where a format does not.
    pub file: Option<PathBuf>,
    /// The bytes of text at fault.
    pub span: Option<(Arc<Source>, Range<usize>)>,
    /// What to do about it.
    pub hints: Vec<String>,
}

impl Diagnostic {
    /// An error.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, code: None, message, file: None, span: None, hints: Vec::new() }
    }

    /// A named warning.
    pub fn warning(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, code: Some(code.into()), ..Self::error(message) }
    }

    /// Adds a remedy.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Points at some text.
    pub fn at(self, source: &Arc<Source>, bytes: Range<usize>) -> Self {
        Self { file: Some(source.path.clone()), span: Some((Arc::clone(source), bytes)), ..self }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.to_owned());
        self
    }

    /// The line and column, from 1, where its span starts.
    pub fn position(&self) -> Option<(usize, usize)> {
        let (source, bytes) = self.span.as_ref()?;
        let before = &source.text[..source.text.floor_char_boundary(bytes.start)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        Some((before.matches('\n').count() + 1, before[line_start..].chars().count() + 1))
    }

    /// The message as a compiler would show it, with its source line.
    pub fn render(&self, colored: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut title = level.primary_title(&self.message);
        if let Some(code) = &self.code {
            title = title.id(code);
        }
        let mut group = Group::with_title(title);
        let path = self.file.as_ref().map(|path| path.to_string_lossy());
        if let Some((source, bytes)) = &self.span {
            let text = &source.text;
            let bytes = text.floor_char_boundary(bytes.start)..text.floor_char_boundary(bytes.end.max(bytes.start));
            group = group.element(Snippet::source(text).path(path).annotation(AnnotationKind::Primary.span(bytes)));
        } else if let Some(path) = path {
            group = group.element(Origin::path(path));
        }
        let group = group.elements(self.hints.iter().map(|hint| Level::HELP.message(hint)));
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl Error {
    /// Names the file in each message that names none.
    pub fn in_file(self, path: &Path) -> Self {
        Self(self.0.into_iter().map(|diagnostic| diagnostic.in_file(path)).collect())
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(|diagnostic| diagnostic.render(false)).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Error {}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = typed.chars().count().div_ceil(3);
    let edits = |candidate: &'a str| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate);
    candidates.into_iter().map(edits).filter(|&(edits, _)| edits <= allowed).min().map(|(_, candidate)| candidate)
}
