//! How an operation ended.

/// How some work ended, with the exit code that stands for it. Of several files' outcomes, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// All is well.
    #[default]
    Done = 0,
    /// It found a difference, or a check failed.
    Failed = 1,
    /// It could not do its work, and has said why.
    Error = 2,
}
