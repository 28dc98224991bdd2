//! What every command works with.

use std::ops::Deref;
use std::path::Path;

use stride_engine::Engine;
pub(crate) use stride_engine::Outcome;
use stride_host::Result;
use stride_scene::Scene;

use crate::console::Console;

/// The engine, with the user's settings, and the terminal.
pub(crate) struct App<'a> {
    pub(crate) engine: Engine,
    /// Where all printing goes.
    pub(crate) console: &'a Console,
}

impl Deref for App<'_> {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl App<'_> {
    /// Reads a file of any format, showing progress and printing its warnings.
    pub(crate) fn load(&self, path: &Path) -> Result<Scene> {
        let bar = self.console.progress(path.display().to_string());
        let advance = |done, total| bar.set(done, total);
        let job = self.job().with_progress(&advance);
        let scene = job.load(path);
        self.console.diagnostics(&job.take_warnings());
        scene
    }
}
