//! Settings, and the work done with them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use stride_host::{Diagnostic, Disk, Host, Job, Options};

use crate::message::messages;
use crate::{Error, Message, Scene};

/// Settings for loading and writing files on the disk. One session may serve many threads at once.
pub struct Session {
    host: Host,
    options: Options,
}

impl Session {
    /// A session with every format, and the default options and limits.
    pub fn new() -> Self {
        Self { host: stride_engine::host(Arc::new(Disk)), options: Options::default() }
    }

    /// Overrides a `let` in each `.stride` file that is loaded, as `--set` does. The value is an expression of the
    /// language, such as `2m/s`.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.options.variables.retain(|(other, _)| other != name);
        self.options.variables.push((name.into(), value.into()));
    }

    /// Sets an option of a format, such as `fbx.units`, as `--option` does. `stride formats` lists them.
    ///
    /// # Errors
    ///
    /// If there is no such option, or it does not allow the value.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let mut options = self.options.clone();
        options.formats.push((name.into(), value.into()));
        self.host.check_options(&options).map_err(Error::new)?;
        self.options = options;
        Ok(())
    }

    /// Overrides a bound on input, such as `frames`, as `--limit` does. `stride formats` lists them.
    ///
    /// # Errors
    ///
    /// If there is no such limit.
    pub fn set_limit(&mut self, name: &str, most: u64) -> Result<(), Error> {
        let limit = stride_engine::limit_named(name).map_err(|fault| Error::new(Diagnostic::error(fault).into()))?;
        self.host.limits.set(limit, most);
        Ok(())
    }

    /// Reads a file of any format, known by its content or its ending. A `.stride` file is solved.
    ///
    /// # Errors
    ///
    /// If the file, or one that it needs, is missing, faulty or over a limit.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.read(|job| job.load(path.as_ref()))
    }

    /// Solves `.stride` text as if it were the file at `path`, which need not exist. Messages name that path, with
    /// the ending `.stride`, and the files that the text names are found beside it.
    ///
    /// # Errors
    ///
    /// With every fault of the text, and of the files that it names.
    pub fn bake(&self, text: &str, path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.read(|job| job.decode(&path.as_ref().with_extension("stride"), text.as_bytes()))
    }

    /// Writes a scene in the format of the path's ending, with any side files, and gives a warning for all that
    /// the format drops or approximates. A file that is there already is replaced.
    ///
    /// # Errors
    ///
    /// If the format is unknown or cannot hold the scene, or the disk refuses. The old file is then left whole.
    pub fn write(&self, scene: &Scene, path: impl AsRef<Path>) -> Result<Vec<Message>, Error> {
        let job = self.host.job(&self.options);
        job.encode(&scene.inner, path.as_ref()).and_then(|files| job.commit(&files)).map_err(Error::new)?;
        Ok(messages(job.take_warnings()))
    }

    fn read(&self, decode: impl FnOnce(&Job) -> stride_host::Result<stride_scene::Scene>) -> Result<Scene, Error> {
        let job = self.host.job(&self.options);
        let inner = decode(&job).map_err(Error::new)?;
        Ok(Scene { inner, warnings: messages(job.take_warnings()) })
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("options", &self.options).finish_non_exhaustive()
    }
}
