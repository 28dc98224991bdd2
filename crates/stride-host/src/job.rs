//! Loading and saving.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stride_scene::Scene;

use crate::{Diagnostic, Error, Files, Format, Limit, Limits, Options, Output, ReadContext, Result, WriteContext};

/// Formats, the files that they work on, and limits.
pub struct Host {
    /// Tried in order.
    pub formats: Vec<Arc<dyn Format>>,
    /// Where inputs come from and outputs go.
    pub files: Arc<dyn Files>,
    /// Bounds on every input.
    pub limits: Limits,
}

impl Host {
    /// A host with the default limits.
    pub fn new(files: Arc<dyn Files>, formats: Vec<Arc<dyn Format>>) -> Self {
        Self { formats, files, limits: Limits::default() }
    }

    /// Begins a piece of work.
    pub fn job<'a>(&'a self, options: &'a Options) -> Job<'a> {
        Job { host: self, options, progress: None, record: Mutex::default() }
    }

    fn by_ending(&self, path: &Path) -> Option<&Arc<dyn Format>> {
        let ending = ending(path);
        self.formats.iter().find(|format| format.info().extensions.contains(&ending))
    }
}

/// A file's ending, in lower case.
pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// One piece of work, such as converting one file. It gathers warnings and the files used, even when it fails.
pub struct Job<'a> {
    pub(crate) host: &'a Host,
    pub(crate) options: &'a Options,
    pub(crate) progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
    record: Mutex<Record>,
}

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) inputs: BTreeSet<PathBuf>,
    pub(crate) nested: BTreeMap<PathBuf, Arc<Scene>>,
}

impl<'a> Job<'a> {
    /// Has long work report how many parts are done, and of how many.
    pub fn with_progress(self, progress: &'a (dyn Fn(u64, u64) + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Reads a file of any format into a valid scene.
    pub fn load(&self, path: &Path) -> Result<Scene> {
        self.decode(path, &self.read(path)?)
    }

    /// Reads bytes as if they were the file at `path`.
    pub fn decode(&self, path: &Path, bytes: &[u8]) -> Result<Scene> {
        self.decode_within(&[], path, bytes)
    }

    /// The files that would hold a scene, in the format of the path's ending. The one at `path` comes last.
    pub fn encode(&self, scene: &Scene, path: &Path) -> Result<Vec<Output>> {
        let format = self.host.by_ending(path).ok_or_else(|| self.unknown_format(path))?;
        let context = WriteContext::new(self, path, format.info());
        let bytes = format.write(scene, &context).map_err(|error| error.in_file(path))?;
        let mut outputs = context.into_side_files();
        outputs.push(Output { path: path.to_owned(), bytes });
        Ok(outputs)
    }

    /// Stores outputs together, atomically.
    pub fn commit(&self, outputs: &[Output]) -> Result<()> {
        let failed = |(path, error): (PathBuf, _)| Diagnostic::error(format!("cannot write: {error}")).in_file(&path);
        Ok(self.host.files.commit(outputs).map_err(failed)?)
    }

    /// Takes the warnings so far.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.record().warnings)
    }

    /// Every file that was read or asked for.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.record().inputs.iter().cloned().collect()
    }

    pub(crate) fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// All that a file holds, within the limit on size.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.record().inputs.insert(path.to_owned());
        let failed = |error| Error::from(Diagnostic::error(format!("cannot read: {error}")).in_file(path));
        let size = self.host.files.size(path).map_err(failed)?;
        self.host.limits.check(Limit::FileSize, size).map_err(|error| error.in_file(path))?;
        self.host.files.read(path).map_err(failed)
    }

    /// `outer` holds the resolved paths of the files that are loading this one.
    pub(crate) fn decode_within(&self, outer: &[PathBuf], path: &Path, bytes: &[u8]) -> Result<Scene> {
        let by_content = self.host.formats.iter().find(|format| format.recognises(bytes));
        let format = by_content.or_else(|| self.host.by_ending(path)).ok_or_else(|| self.unknown_format(path))?;
        let decode = || {
            let scene = format.read(bytes, &ReadContext::new(self, path, format.info(), outer))?;
            self.host.limits.check(Limit::Nodes, scene.nodes.len() as u64)?;
            scene.validate().map_err(|invalid| Diagnostic::error(invalid.to_string()))?;
            Ok(scene)
        };
        decode().map_err(|error: Error| error.in_file(path))
    }

    fn unknown_format(&self, path: &Path) -> Diagnostic {
        let known: Vec<&str> =
            self.host.formats.iter().flat_map(|format| &format.info().extensions).map(String::as_str).collect();
        Diagnostic::error("unknown file format").in_file(path).hint(format!("known endings: {}", known.join(", ")))
    }
}
