//! What every operation works with.

use std::path::Path;
use std::sync::Arc;

use stride_host::{Files, Host, Job, Options, Output, Result};

use crate::guard::Guard;

/// Every format, on some files, with the user's settings.
pub struct Engine {
    /// The formats, files and limits.
    pub host: Host,
    /// The options of formats, and the values of variables.
    pub options: Options,
}

impl Engine {
    /// One with the default options and limits.
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { host: crate::host(files), options: Options::default() }
    }

    /// The same settings, on other files.
    pub fn on(&self, files: Arc<dyn Files>) -> Self {
        Self { host: Host { limits: self.host.limits.clone(), ..crate::host(files) }, options: self.options.clone() }
    }

    /// Begins a piece of work, whose warnings the caller must take.
    pub fn job(&self) -> Job<'_> {
        self.host.job(&self.options)
    }

    /// Whether some format reads files of this lower-case ending.
    pub fn reads(&self, ending: &str) -> bool {
        self.host.format_for(&Path::new("*").with_extension(ending)).is_ok_and(|format| format.info().reads)
    }

    /// Replaces a file atomically, making its folder if need be.
    pub fn save(&self, path: &Path, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.job().commit(&[Output { path: path.to_owned(), bytes: bytes.into() }])
    }

    /// Stores what a job made, unless that would replace a file that it read.
    pub fn save_made_by(&self, job: &Job, files: &[Output]) -> Result<()> {
        Guard::new(&job.inputs()).admit(files)?;
        job.commit(files)
    }
}
