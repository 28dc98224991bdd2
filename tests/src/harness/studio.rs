//! Every built-in format, on files in memory.

use std::path::Path;
use std::sync::Arc;

use stride_host::{Diagnostic, Files, Host, Memory, Options, Result};
use stride_scene::Scene;

/// The scene of some `.stride` text, which must have no error.
#[track_caller]
pub(crate) fn bake(text: &str) -> Scene {
    Studio::new().bake(text)
}

/// The scene as another program would have made it: it does not say which bones are legs, or how fast its clips go.
pub(crate) fn without_notes(mut scene: Scene) -> Scene {
    scene.nodes.iter_mut().for_each(|node| node.properties.clear());
    scene.clips.iter_mut().for_each(|clip| clip.properties.clear());
    scene
}

pub(crate) struct Studio {
    files: Arc<Memory>,
    pub(crate) host: Host,
    pub(crate) options: Options,
}

impl Studio {
    pub(crate) fn new() -> Self {
        let files = Arc::new(Memory::default());
        Self { host: stride_engine::host(files.clone()), files, options: Options::default() }
    }

    /// One that holds each example as `NAME.stride`, since some use others.
    pub(crate) fn with_examples() -> Self {
        let studio = Self::new();
        super::examples().iter().for_each(|name| studio.write(&format!("{name}.stride"), super::example(name)));
        studio
    }

    pub(crate) fn write(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert(path, bytes);
    }

    pub(crate) fn read(&self, path: &str) -> Vec<u8> {
        self.files.read(Path::new(path)).unwrap()
    }

    /// A file's scene and warnings, or its errors.
    pub(crate) fn try_load(&self, path: &str) -> Result<(Scene, Vec<Diagnostic>)> {
        let job = self.host.job(&self.options);
        Ok((job.load(Path::new(path))?, job.take_warnings()))
    }

    #[track_caller]
    pub(crate) fn load(&self, path: &str) -> Scene {
        self.try_load(path).unwrap_or_else(|error| panic!("{error}")).0
    }

    /// The scene of some text, stored as `scene.stride`.
    #[track_caller]
    pub(crate) fn bake(&self, text: &str) -> Scene {
        self.write("scene.stride", text);
        self.load("scene.stride")
    }

    /// Stores a scene in the format of the path's ending, and gives the warnings.
    #[track_caller]
    pub(crate) fn save(&self, scene: &Scene, path: &str) -> Vec<Diagnostic> {
        let job = self.host.job(&self.options);
        let outputs = job.encode(scene, Path::new(path)).unwrap_or_else(|error| panic!("{error}"));
        job.commit(&outputs).unwrap();
        job.take_warnings()
    }

    /// A scene after it is saved with this ending and loaded again.
    #[track_caller]
    pub(crate) fn through(&self, scene: &Scene, ending: &str) -> Scene {
        let path = format!("through.{ending}");
        self.save(scene, &path);
        self.load(&path)
    }
}
