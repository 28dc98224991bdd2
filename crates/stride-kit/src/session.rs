//! Settings, and the work done with them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stride_engine::Engine;
use stride_host::{Diagnostic, Disk, Job, Limit};

use crate::message::messages;
use crate::{Edits, Error, Message, Scene};

/// Settings for loading and writing files on the disk. One session may serve many threads at once.
pub struct Session {
    pub(crate) engine: Engine,
}

impl Session {
    /// A session with every format, and the default options and limits.
    pub fn new() -> Self {
        Self { engine: Engine::new(Arc::new(Disk)) }
    }

    /// Overrides a `let` in each `.stride` file that is loaded, as `--set` does. The value is an expression of the
    /// language, such as `2m/s`.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.engine.options.variables.retain(|(other, _)| other != name);
        self.engine.options.variables.push((name.into(), value.into()));
    }

    /// Sets an option of a format, such as `fbx.units`, as `--option` does. `stride formats` lists them.
    ///
    /// # Errors
    ///
    /// If there is no such option, or it does not allow the value.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let mut options = self.engine.options.clone();
        options.formats.push((name.into(), value.into()));
        self.engine.host.check_options(&options).map_err(Error::new)?;
        self.engine.options = options;
        Ok(())
    }

    /// Overrides a bound on input, such as `frames`, as `--limit` does. `stride formats` lists them.
    ///
    /// # Errors
    ///
    /// If there is no such limit.
    pub fn set_limit(&mut self, name: &str, most: u64) -> Result<(), Error> {
        let limit = stride_engine::limit_named(name).map_err(|fault| Error::new(Diagnostic::error(fault).into()))?;
        self.engine.host.limits.set(limit, most);
        Ok(())
    }

    /// Reads a file of any format, known by its content or its ending. A `.stride` file is solved.
    ///
    /// # Errors
    ///
    /// If the file, or one that it needs, is missing, faulty or over a limit.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.read(path.as_ref(), |job, path| job.load(path))
    }

    /// Reads bytes as if they were the file at `path`, which need not exist. Its ending tells the format where the
    /// content does not, and any side files, such as textures, are looked for beside it.
    ///
    /// ```
    /// let bvh = "HIERARCHY ROOT hips { OFFSET 0 0 0 CHANNELS 1 Zposition End Site { OFFSET 0 170 0 } }
    ///     MOTION
    ///     Frames: 2
    ///     Frame Time: 0.5
    ///     0
    ///     100";
    /// let scene = stride_kit::Session::new().load_bytes(bvh.as_bytes(), "step.bvh")?;
    /// assert_eq!(scene.clips()[0].name, "step");
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the bytes, or a file that they need, are faulty or over a limit.
    pub fn load_bytes(&self, bytes: &[u8], path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.read(path.as_ref(), |job, path| {
            self.engine.host.limits.check(Limit::FileSize, bytes.len() as u64).map_err(|error| error.in_file(path))?;
            job.decode(path, bytes)
        })
    }

    /// Solves `.stride` text as if it were the file at `path`, which need not exist. Messages name that path, with
    /// the ending `.stride`, and the files that the text names are found beside it.
    ///
    /// # Errors
    ///
    /// With every fault of the text, and of the files that it names.
    pub fn bake(&self, text: &str, path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.read(&path.as_ref().with_extension("stride"), |job, path| job.decode(path, text.as_bytes()))
    }

    /// Writes a scene in the format of the path's ending, with any side files, and gives a warning for all that
    /// the format drops or approximates. A file that is there already is replaced.
    ///
    /// # Errors
    ///
    /// If the format is unknown or cannot hold the scene, or the disk refuses. The old file is then left whole.
    pub fn write(&self, scene: &Scene, path: impl AsRef<Path>) -> Result<Vec<Message>, Error> {
        let job = self.engine.job();
        job.encode(&scene.inner, path.as_ref()).and_then(|files| job.commit(&files)).map_err(Error::new)?;
        Ok(messages(job.take_warnings()))
    }

    /// What [`Self::write`] would store at `path`, with nothing stored.
    ///
    /// ```
    /// # let session = stride_kit::Session::new();
    /// # let scene = session.bake(include_str!("example.stride"), "cart.stride")?;
    /// let glb = session.write_bytes(&scene, "cart.glb")?;
    /// assert!(glb.bytes.starts_with(b"glTF") && glb.side_files.is_empty());
    ///
    /// let gltf = session.write_bytes(&scene, "cart.gltf")?;
    /// assert_eq!(gltf.side_files[0].0, std::path::Path::new("cart.bin"));
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the format is unknown or cannot hold the scene.
    pub fn write_bytes(&self, scene: &Scene, path: impl AsRef<Path>) -> Result<Encoded, Error> {
        let job = self.engine.job();
        let mut files = job.encode(&scene.inner, path.as_ref()).map_err(Error::new)?;
        let bytes = files.pop().map(|main| main.bytes).unwrap_or_default();
        let side_files = files.into_iter().map(|file| (file.path, file.bytes)).collect();
        Ok(Encoded { bytes, side_files, warnings: messages(job.take_warnings()) })
    }

    /// A scene with some edits made. Its warnings are the old ones, and then those of the edits.
    ///
    /// ```
    /// # let session = stride_kit::Session::new();
    /// # let scene = session.bake(include_str!("example.stride"), "cart.stride")?;
    /// use stride_kit::Edits;
    ///
    /// let edits = Edits::new().clip("fast").rename_clip("fast", "{file}_dash").scale(2.0).reduce(0.001);
    /// let dash = session.edit(&scene, &edits)?;
    /// assert_eq!(dash.clips().len(), 1);
    /// assert_eq!(dash.pose("cart_dash", 1.0)?.node("body").unwrap().position, [0.0, 1.0, 6.0]);
    ///
    /// let middle = session.edit(&scene, &Edits::new().clip("slow").range(0.5..1.5))?;
    /// assert_eq!(middle.clips()[0].duration, 1.0);
    /// assert!(session.edit(&scene, &Edits::new().fps(0.0)).is_err());
    /// # Ok::<(), stride_kit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a clip is not found, a number is out of its range, or the result would be over a limit.
    pub fn edit(&self, scene: &Scene, edits: &Edits) -> Result<Scene, Error> {
        let mut edited = scene.clone();
        let mut edit = || {
            let edits = edits.checked()?;
            let warnings = edits.reshape(
                &mut edited.inner,
                &scene.path.file_stem().unwrap_or_default().to_string_lossy(),
                &self.engine.host.limits,
            )?;
            edits.approximate(&mut edited.inner, &self.engine.host.limits).map(|()| warnings)
        };
        let warnings = edit().map_err(|error| scene.blame(error))?;
        edited.warnings.extend(messages(warnings));
        Ok(edited)
    }

    fn read(
        &self,
        path: &Path,
        decode: impl FnOnce(&Job, &Path) -> stride_host::Result<stride_scene::Scene>,
    ) -> Result<Scene, Error> {
        let job = self.engine.job();
        let inner = decode(&job, path).map_err(Error::new)?;
        Ok(Scene { inner, path: path.into(), warnings: messages(job.take_warnings()) })
    }
}

/// A scene in some format.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Encoded {
    /// The file itself.
    pub bytes: Vec<u8>,
    /// Those that it needs beside it, such as a `.gltf` file's buffer, each with its path.
    pub side_files: Vec<(PathBuf, Vec<u8>)>,
    /// All that the format drops or approximates.
    pub warnings: Vec<Message>,
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("options", &self.engine.options).finish_non_exhaustive()
    }
}
