//! Loading and saving.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stride_scene::Scene;

use crate::files::folder_of;
use crate::{Diagnostic, Error, Host, Limit, Options, Output, ReadContext, Result, Spill, WriteContext, nearest};

/// How the text starts that Git LFS leaves in place of a file which it has not fetched.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// One piece of work, such as converting one file. It gathers warnings and the files used, even when it fails.
pub struct Job<'a> {
    pub(crate) host: &'a Host,
    pub(crate) options: &'a Options,
    pub(crate) progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
    /// Whether it only finds out what a file names.
    pub(crate) surveys: bool,
    record: Mutex<JobRecord>,
}

#[derive(Default)]
pub(crate) struct JobRecord {
    warnings: Vec<Diagnostic>,
    warned: HashSet<(String, Option<PathBuf>, Option<Range<usize>>)>,
    pub(crate) inputs: BTreeSet<PathBuf>,
    pub(crate) nested: BTreeMap<(PathBuf, bool), Arc<Scene>>,
}

impl JobRecord {
    /// Adds a warning, unless it is there already.
    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        let place = warning.span.as_ref().map(|(_, bytes)| bytes.clone());
        if self.warned.insert((warning.message.clone(), warning.file.clone(), place)) {
            self.warnings.push(warning);
        }
    }
}

impl<'a> Job<'a> {
    pub(crate) fn new(host: &'a Host, options: &'a Options) -> Self {
        Self { host, options, progress: None, surveys: false, record: Mutex::default() }
    }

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
        self.decode_within(&[], path, bytes, false)
    }

    /// The files that one names itself, and not through the scenes that it loads. None if its format has no
    /// [`survey`](crate::Format::survey).
    pub fn survey(self, path: &Path) -> Option<Vec<PathBuf>> {
        let (format, job) = (self.host.format_for(path).ok()?, Self { surveys: true, ..self });
        let survey = format.survey()?;
        if let Ok(bytes) = job.read(path) {
            survey(&bytes, &ReadContext::new(&job, path, format.info(), &[]));
        }
        Some(job.inputs().into_iter().filter(|input| input != path).collect())
    }

    /// The files that would hold a scene, in the format of the path's ending. The one at `path` comes last.
    pub fn encode(&self, scene: &Scene, path: &Path) -> Result<Vec<Output>> {
        Ok(self.encode_within(None, scene, path)?.0)
    }

    /// The same, for files that are only to be stored. If the last is large, its start is apart, and on the disk.
    pub fn encode_spilling(&self, scene: &Scene, path: &Path) -> Result<(Vec<Output>, Option<Spill>)> {
        self.encode_within(self.host.files.spill_folder(path), scene, path)
    }

    fn encode_within(
        &self,
        spill_folder: Option<PathBuf>,
        scene: &Scene,
        path: &Path,
    ) -> Result<(Vec<Output>, Option<Spill>)> {
        let format = self.host.format_for(path)?;
        if !format.info().writes {
            let message = format!("{} files can be read, but not written", format.info().name);
            return Err(Diagnostic::error(message).in_file(path).into());
        }
        let mut context = WriteContext::new(self, path, format.info());
        context.spill_folder = spill_folder;
        let bytes = format.write(scene, &context).map_err(|error| error.in_file(path))?;
        if scene.avatar.is_some() && !format.holds_avatar() {
            let message = "what VRM says of the avatar is dropped: its licence, expressions, gaze and springs";
            context.warn(Diagnostic::warning("dropped-avatar", message).hint(".vrm and .glb files keep it"));
        }
        let (mut outputs, spill) = context.into_parts();
        outputs.push(Output { path: path.to_owned(), bytes });
        Ok((outputs, spill))
    }

    /// Stores outputs together, atomically.
    pub fn commit(&self, outputs: &[Output]) -> Result<()> {
        self.commit_spilled(outputs, None)
    }

    /// The same, for what [`Self::encode_spilling`] gave.
    pub fn commit_spilled(&self, outputs: &[Output], spill: Option<&Spill>) -> Result<()> {
        let files = &self.host.files;
        let failed = |(path, error): (PathBuf, _)| Diagnostic::error(format!("cannot write: {error}")).in_file(&path);
        Ok(spill.map_or_else(|| files.commit(outputs), |spill| files.commit_spilled(outputs, spill)).map_err(failed)?)
    }

    /// Reports a warning, once. Call it from one thread, so that the order is reproducible.
    pub fn warn(&self, warning: Diagnostic) {
        self.record().warn(warning);
    }

    /// Takes the warnings so far.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        let mut record = self.record();
        record.warned.clear();
        std::mem::take(&mut record.warnings)
    }

    /// Every file that was read or asked for.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.record().inputs.iter().cloned().collect()
    }

    /// What its inputs may ask for.
    pub fn limits(&self) -> &crate::Limits {
        &self.host.limits
    }

    pub(crate) fn record(&self) -> MutexGuard<'_, JobRecord> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// All that a file holds, within the limit on size.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.record().inputs.insert(path.to_owned());
        let failed = |error| self.unreadable(path, &error);
        let size = self.host.files.size(path).map_err(failed)?;
        self.host.limits.check(Limit::FileSize, size).map_err(|error| error.in_file(path))?;
        let bytes = self.host.files.read(path).map_err(failed)?;
        if bytes.starts_with(LFS_POINTER) {
            let pointer = Diagnostic::error("this is a Git LFS pointer, not the file itself");
            return Err(pointer.in_file(path).hint("fetch the file with `git lfs pull`").into());
        }
        Ok(bytes)
    }

    /// `outer` holds the resolved paths of the files that are loading this one.
    pub(crate) fn decode_within(
        &self,
        outer: &[PathBuf],
        path: &Path,
        bytes: &[u8],
        wants_curves: bool,
    ) -> Result<Scene> {
        if bytes.is_empty() {
            return Err(Diagnostic::error("the file is empty").in_file(path).into());
        }
        let format = self.host.reader_for(path, bytes)?;
        if !format.info().reads {
            let message = format!("{} files can be written, but not read", format.info().name);
            return Err(Diagnostic::error(message).in_file(path).into());
        }
        let decode = || {
            let mut context = ReadContext::new(self, path, format.info(), outer);
            context.wants_curves = wants_curves;
            let scene = format.read(bytes, &context)?;
            context.warn_of_guesses(&scene);
            self.host.limits.check(Limit::Nodes, scene.nodes.len() as u64)?;
            scene.validate().map_err(|invalid| Diagnostic::error(invalid.to_string()))?;
            Ok(scene)
        };
        decode().map_err(|error: Error| error.in_file(path))
    }

    fn unreadable(&self, path: &Path, error: &io::Error) -> Error {
        let missing = error.kind() == io::ErrorKind::NotFound;
        let names = missing.then(|| self.host.files.list(folder_of(path)).ok()).flatten().unwrap_or_default();
        let typed = path.file_name().unwrap_or_default().to_string_lossy();
        let meant = nearest(&typed, names.iter().filter_map(|name| name.to_str()));
        let hints = meant.filter(|&meant| meant != typed).map(|meant| format!("did you mean '{meant}'?"));
        hints
            .into_iter()
            .fold(Diagnostic::error(format!("cannot read: {error}")).in_file(path), Diagnostic::hint)
            .into()
    }
}
