//! What the solver has to say about its input.

pub(crate) mod gather;
mod settings;

pub use self::settings::{Bound, Settings};
use crate::spec::{Name, Origin};

/// A fault in the description, or a motion that could not be done as asked.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The part at fault.
    pub origin: Origin,
    /// How bad it is.
    pub kind: ProblemKind,
    /// Short and in lower case.
    pub message: String,
    /// What to write instead.
    pub hint: Option<String>,
}

/// How bad a problem is.
#[derive(Clone, Debug, PartialEq)]
pub enum ProblemKind {
    /// The bake goes on. The warning's name never changes.
    Warning(&'static str),
    /// There is no result.
    Error,
    /// An error: a name matches nothing. The caller suggests one of the names that there are.
    UnknownName {
        /// What was asked for.
        name: String,
        /// What there is.
        known: Vec<String>,
    },
    /// An error: more is asked for than the settings allow. The caller says how to raise the limit.
    OverLimit {
        /// Which limit.
        limit: Bound,
        /// What was asked for.
        amount: u64,
    },
}

impl Problem {
    pub(crate) fn error(origin: Origin, message: impl Into<String>) -> Self {
        Self { origin, kind: ProblemKind::Error, message: message.into(), hint: None }
    }

    pub(crate) fn warning(origin: Origin, code: &'static str, message: impl Into<String>) -> Self {
        Self { kind: ProblemKind::Warning(code), ..Self::error(origin, message) }
    }

    /// `what` is the kind of thing, such as `bone`.
    pub(crate) fn unknown(what: &str, name: &Name, known: Vec<String>) -> Self {
        let kind = ProblemKind::UnknownName { name: name.text.clone(), known };
        Self { kind, ..Self::error(name.origin, format!("unknown {what} '{}'", name.text)) }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Whether it leaves no result.
    pub fn is_error(&self) -> bool {
        !matches!(self.kind, ProblemKind::Warning(_))
    }
}

/// Collects problems, so that one run reports them all.
pub(crate) trait OrReport<T> {
    /// The value or, having added the problem to the list, none.
    fn or_report(self, problems: &mut Vec<Problem>) -> Option<T>;
}

impl<T> OrReport<T> for Result<T, Problem> {
    fn or_report(self, problems: &mut Vec<Problem>) -> Option<T> {
        self.map_err(|problem| problems.push(problem)).ok()
    }
}
