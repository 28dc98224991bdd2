//! Errors and warnings.

use std::fmt;
use std::path::Path;

use stride_host::Diagnostic;

/// A failure, with every fault that was found.
#[derive(Clone, Debug)]
pub struct Error(Vec<Message>);

impl Error {
    // Not `From`, which would make the host's type a part of this crate's interface.
    pub(crate) fn new(error: stride_host::Error) -> Self {
        Self(messages(error.0))
    }

    /// The faults: at least one.
    pub fn messages(&self) -> &[Message] {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Message::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Error {}

/// One error or warning. It displays as the `stride` command prints it, with its source line and remedies.
#[derive(Clone, Debug)]
pub struct Message(Diagnostic);

impl Message {
    /// A warning's name, such as `missing-texture`, which never changes.
    pub fn name(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// What is wrong, in one line. The wording may change in any release.
    pub fn text(&self) -> &str {
        &self.0.message
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line and column, from 1, where the fault is in a text file.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.render(false))
    }
}

pub(crate) fn messages(diagnostics: Vec<Diagnostic>) -> Vec<Message> {
    diagnostics.into_iter().map(Message).collect()
}
