//! What every command works with, and how it ends.

use std::path::Path;
use std::process::ExitCode;

use stride_host::{Host, Job, Options, Output, Result};
use stride_scene::Scene;

use crate::console::Console;

/// The host and the user's settings.
pub(crate) struct Context<'a> {
    /// Every format, on the disk, with the user's limits.
    pub(crate) host: Host,
    /// From `--set` and `--option`.
    pub(crate) options: Options,
    /// Where all printing goes.
    pub(crate) console: &'a Console,
}

impl Context<'_> {
    /// Begins a piece of work, whose warnings the caller must print.
    pub(crate) fn job(&self) -> Job<'_> {
        self.host.job(&self.options)
    }

    /// Reads a file of any format, showing progress and printing its warnings.
    pub(crate) fn load(&self, path: &Path) -> Result<Scene> {
        let bar = self.console.progress(path.display().to_string());
        let advance = |done, total| bar.set(done, total);
        let job = self.job().with_progress(&advance);
        let scene = job.load(path);
        self.console.diagnostics(&job.take_warnings());
        scene
    }

    /// Whether some format reads files of this lower-case ending.
    pub(crate) fn reads(&self, ending: &str) -> bool {
        self.host.format_for(&Path::new("*").with_extension(ending)).is_ok_and(|format| format.info().reads)
    }

    /// Replaces a file atomically, making its folder if need be.
    pub(crate) fn save(&self, path: &Path, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.job().commit(&[Output { path: path.to_owned(), bytes: bytes.into() }])
    }
}

/// How a command ended. Of several files' outcomes, the greatest is the command's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    /// All is well.
    #[default]
    Done = 0,
    /// It found a difference, or a check failed.
    Failed = 1,
    /// It could not do its work, and has said why.
    Error = 2,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}
