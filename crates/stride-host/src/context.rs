//! All that a format may ask of the host.

use std::borrow::Cow;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use stride_scene::{Image, Scene};

use crate::files::{find_in_any_case, folder_of};
use crate::{Diagnostic, FormatInfo, Job, Limit, Limits, Output, Result, Spill, Spool, picture, registry, text};

/// What readers and writers share.
pub struct Context<'a> {
    job: &'a Job<'a>,
    path: &'a Path,
    format: &'a FormatInfo,
}

impl Context<'_> {
    /// The file being read or written.
    pub fn path(&self) -> &Path {
        self.path
    }

    /// Its ending, in lower case.
    pub fn ending(&self) -> String {
        registry::ending(self.path)
    }

    /// The bounds to keep to.
    pub fn limits(&self) -> &Limits {
        &self.job.host.limits
    }

    /// The value that the user gave to one of this format's options.
    pub fn option(&self, name: &str) -> Option<&str> {
        let is_this = |key: &str| key.split_once('.') == Some((&self.format.name, name));
        self.job.options.formats.iter().rfind(|(key, _)| is_this(key)).map(|(_, value)| value.as_str())
    }

    /// Reports a warning, once. Call it from one thread, so that the order is reproducible.
    pub fn warn(&self, warning: Diagnostic) {
        self.job.warn(warning.in_file(self.path));
    }

    /// Reports that `done` of `total` parts of some long work are finished.
    pub fn progress(&self, done: u64, total: u64) {
        if let Some(progress) = self.job.progress {
            progress(done, total);
        }
    }
}

/// What a reader may ask of the host.
pub struct ReadContext<'a> {
    shared: Context<'a>,
    outer: &'a [PathBuf],
    /// Each file whose text was decoded by a guess, with the encoding.
    guesses: Mutex<Vec<(PathBuf, &'static str)>>,
    /// Whether the file is read for its curves. A rig's controls are curves too, so a format may otherwise drop them.
    pub wants_curves: bool,
}

impl<'a> Deref for ReadContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.shared
    }
}

impl<'a> ReadContext<'a> {
    pub(crate) fn new(job: &'a Job<'a>, path: &'a Path, format: &'a FormatInfo, outer: &'a [PathBuf]) -> Self {
        Self { shared: Context { job, path, format }, outer, guesses: Mutex::default(), wants_curves: false }
    }

    /// This file's bytes as text. If the encoding is a guess, and a name in the scene depends on it, that is a warning.
    pub fn text<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        self.text_of(self.path, bytes)
    }

    /// The same for a file that this one names.
    pub fn text_of<'b>(&self, path: &Path, bytes: &'b [u8]) -> Cow<'b, str> {
        let (text, guess) = text::decode_with_guess(bytes);
        self.guesses.lock().unwrap_or_else(PoisonError::into_inner).extend(guess.map(|guess| (path.into(), guess)));
        text
    }

    pub(crate) fn warn_of_guesses(&self, scene: &Scene) {
        for (path, encoding) in self.guesses.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            text::doubt(scene, encoding).into_iter().for_each(|warning| self.warn(warning.in_file(path)));
        }
    }

    /// The user's values for this file's variables.
    pub fn variables(&self) -> &[(String, String)] {
        if self.outer.is_empty() { &self.job.options.variables } else { &[] }
    }

    /// Raw data that the file refers to. It must be in the file's own folder or below, links resolved, so that
    /// a downloaded model cannot copy an arbitrary file into the output.
    pub fn side_file(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.find(name).unwrap_or_else(|| self.beside(name));
        if is_remote(name) || (!self.is_confined(&path) && self.job.host.files.resolve(&path).is_ok()) {
            let refusal = Diagnostic::error(format!("'{name}' is outside this file's folder"));
            return Err(refusal.hint("move it beside the file, or below").into());
        }
        self.job.read(&path)
    }

    /// A texture, from the first of some stored paths that leads to an image, in any letter case. One from outside
    /// the file's folder is named in a warning. If none is found, that is a warning too.
    pub fn texture(&self, names: &[&str]) -> Option<Image> {
        let found = names.iter().filter_map(|name| self.find(name)).find_map(|path| {
            let bytes = self.job.read(&path).ok()?;
            Some((picture::media_type(&bytes)?, bytes, path))
        });
        let Some((media_type, bytes, path)) = found else {
            let name = names.first().unwrap_or(&"");
            // So that a watcher sees it arrive.
            self.job.record().inputs.extend((!is_remote(name)).then(|| self.beside(name)));
            self.warn(Diagnostic::warning("missing-texture", format!("texture '{name}' is missing or not an image")));
            return None;
        };
        if !self.is_confined(&path) {
            let message = format!("took the texture '{}' from outside this file's folder", path.display());
            self.warn(Diagnostic::warning("outside-texture", message));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Some(Image { name, media_type: media_type.into(), bytes: bytes.into() })
    }

    /// A file of its own format that this one includes, from anywhere and in any letter case; none if it is missing. One
    /// from outside the file's folder is named in a warning. Its bytes must not be copied to the output undecoded.
    pub fn included_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(path) = self.find(name) else {
            // So that a watcher sees it arrive.
            self.job.record().inputs.extend((!is_remote(name)).then(|| self.beside(name)));
            return Ok(None);
        };
        if !self.is_confined(&path) {
            let message = format!("included '{}' from outside this file's folder", path.display());
            self.warn(Diagnostic::warning("outside-file", message));
        }
        self.job.read(&path).map(Some)
    }

    /// Any file that the user's own source names, such as one that it `use`s. Its bytes must not be copied
    /// to the output undecoded.
    pub fn named_file(&self, path: &Path) -> Result<Vec<u8>> {
        self.job.read(&self.in_any_case(path))
    }

    /// The one true name of a file, for telling whether two paths are the same.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.job.host.files.resolve(&self.in_any_case(path)).unwrap_or_else(|_| path.to_owned())
    }

    /// The scene in another file of any format, decoded once for each job. In a survey it is empty.
    pub fn load(&self, path: &Path) -> Result<Arc<Scene>> {
        self.load_nested(path, false)
    }

    /// The same, with the file's curves and loose edges as lines.
    pub fn load_with_curves(&self, path: &Path) -> Result<Arc<Scene>> {
        self.load_nested(path, true)
    }

    fn load_nested(&self, path: &Path, wants_curves: bool) -> Result<Arc<Scene>> {
        let path = &self.in_any_case(path);
        if self.job.surveys {
            self.job.record().inputs.insert(path.to_owned());
            return Ok(Arc::default());
        }
        let (resolved, outer) = (self.resolve(path), self.chain()?);
        if outer.contains(&resolved) {
            return Err(Diagnostic::error(format!("'{}' ends up loading itself", path.display())).into());
        }
        let key = (resolved, wants_curves);
        if let Some(scene) = self.job.record().nested.get(&key) {
            return Ok(Arc::clone(scene));
        }
        let scene = Arc::new(self.job.decode_within(&outer, path, &self.job.read(path)?, wants_curves)?);
        self.job.record().nested.insert(key, Arc::clone(&scene));
        Ok(scene)
    }

    /// Decodes a plugin's GLB as if it were this file, so its URIs are confined as this file's would be.
    pub(crate) fn read_exchanged(&self, glb: &[u8]) -> Result<Scene> {
        let format = self.job.host.exchange_format()?;
        format.read(glb, &ReadContext::new(self.job, self.path, format.info(), self.outer))
    }

    /// The file that a stored name means, if there is one. Names stored on Windows often have the wrong case.
    fn find(&self, name: &str) -> Option<PathBuf> {
        if is_remote(name) { None } else { find_in_any_case(&*self.job.host.files, &self.beside(name)) }
    }

    /// So that a file that was written on Windows or macOS bakes on Linux.
    fn in_any_case(&self, path: &Path) -> PathBuf {
        find_in_any_case(&*self.job.host.files, path).unwrap_or_else(|| path.to_owned())
    }

    fn chain(&self) -> Result<Vec<PathBuf>> {
        self.limits().check(Limit::Nesting, self.outer.len() as u64 + 1)?;
        Ok(self.outer.iter().cloned().chain([self.resolve(self.path)]).collect())
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name("").join(name.replace('\\', "/"))
    }

    fn is_confined(&self, path: &Path) -> bool {
        self.resolve(path).starts_with(self.resolve(folder_of(self.path)))
    }
}

/// Whether merely looking for the name would make Windows reach another machine.
fn is_remote(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])
}

/// What a writer may ask of the host.
pub struct WriteContext<'a> {
    shared: Context<'a>,
    side_files: Mutex<Vec<Output>>,
    /// None if the whole file is wanted in memory.
    pub(crate) spill_folder: Option<PathBuf>,
    spill: OnceLock<Spill>,
}

impl<'a> Deref for WriteContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.shared
    }
}

impl<'a> WriteContext<'a> {
    pub(crate) fn new(job: &'a Job<'a>, path: &'a Path, format: &'a FormatInfo) -> Self {
        Self {
            shared: Context { job, path, format },
            side_files: Mutex::default(),
            spill_folder: None,
            spill: OnceLock::new(),
        }
    }

    /// Somewhere to make a main file that may be too large to hold.
    pub fn spool(&self) -> Spool {
        Spool::new(self.spill_folder.clone())
    }

    /// What the writer is to return for the file that it made there.
    pub fn unspool(&self, spool: Spool) -> Vec<u8> {
        let (spill, rest) = spool.into_parts();
        spill.into_iter().for_each(|spill| drop(self.spill.set(spill)));
        rest
    }

    /// Adds a file beside the main one, to be stored together with it. `name` is a bare file name.
    pub fn side_file(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        if Path::new(name).file_name().is_none_or(|bare| bare != name) || name.contains('\\') {
            return Err(Diagnostic::error(format!("'{name}' is not a bare file name")).into());
        }
        let path = self.path.with_file_name(name);
        let mut side_files = self.side_files.lock().unwrap_or_else(PoisonError::into_inner);
        if path == self.path || side_files.iter().any(|earlier| earlier.path == path) {
            return Err(Diagnostic::error(format!("'{name}' would be written twice")).into());
        }
        side_files.push(Output { path, bytes });
        Ok(())
    }

    /// A scene as the GLB that a plugin is given.
    pub(crate) fn write_exchanged(&self, scene: &Scene) -> Result<Vec<u8>> {
        let format = self.job.host.exchange_format()?;
        format.write(scene, &WriteContext::new(self.job, self.path, format.info()))
    }

    /// The side files, and the start of the main one if it was spilled.
    pub(crate) fn into_parts(self) -> (Vec<Output>, Option<Spill>) {
        (self.side_files.into_inner().unwrap_or_else(PoisonError::into_inner), self.spill.into_inner())
    }
}
