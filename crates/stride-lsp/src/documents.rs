//! The texts that the editor has open. They stand in for their files, so a `use` sees what is not saved yet.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lsp_types::Url;
use stride_host::{Diagnostic, Disk, Files, Output};
use stride_scene::Scene;

#[derive(Default)]
pub(crate) struct Documents(Mutex<BTreeMap<Url, OpenText>>);

/// One version of an open text, and what was last found out about it.
#[derive(Clone)]
pub(crate) struct OpenText {
    pub(crate) path: PathBuf,
    resolved: PathBuf,
    pub(crate) version: i32,
    pub(crate) text: Arc<str>,
    /// Of this version, once it has been checked.
    pub(crate) errors: Arc<[Diagnostic]>,
    /// Of the version that was last saved.
    pub(crate) bake: Option<Arc<Bake>>,
}

/// What baking a text gave.
pub(crate) struct Bake {
    pub(crate) text: Arc<str>,
    pub(crate) messages: Vec<Diagnostic>,
    /// Its clips, with their notes and none of their keys.
    pub(crate) scene: Option<Scene>,
}

impl OpenText {
    /// The bake, if it is of this very text.
    pub(crate) fn current_bake(&self) -> Option<&Bake> {
        self.bake.as_deref().filter(|bake| bake.text == self.text)
    }
}

impl Documents {
    pub(crate) fn open(&self, uri: Url, path: PathBuf, version: i32, text: &str) {
        let (resolved, text) = (resolved(&path), text.into());
        self.all().insert(uri, OpenText { path, resolved, version, text, errors: Arc::default(), bake: None });
    }

    pub(crate) fn change(&self, uri: &Url, version: i32, text: &str) {
        self.update(uri, |open| (open.version, open.text, open.errors) = (version, text.into(), Arc::default()));
    }

    pub(crate) fn close(&self, uri: &Url) {
        self.all().remove(uri);
    }

    /// No other thread sees the documents meanwhile, so what `change` sends of one is in order.
    pub(crate) fn update(&self, uri: &Url, change: impl FnOnce(&mut OpenText)) {
        self.all().get_mut(uri).map(change);
    }

    pub(crate) fn get(&self, uri: &Url) -> Option<OpenText> {
        self.all().get(uri).cloned()
    }

    pub(crate) fn opened(&self) -> Vec<(Url, OpenText)> {
        self.all().clone().into_iter().collect()
    }

    /// The address of a file, as the editor spells it if it has the file open.
    pub(crate) fn uri_of(&self, path: &Path) -> Option<Url> {
        // Parsing takes out each `..`, which editors would show, or take for another file.
        let spelled = || Url::parse(Url::from_file_path(path).ok()?.as_str()).ok();
        self.find(path).map(|(uri, _)| uri).or_else(spelled)
    }

    fn find(&self, path: &Path) -> Option<(Url, Arc<str>)> {
        let path = resolved(path);
        self.all().iter().find(|(_, open)| open.resolved == path).map(|(uri, open)| (uri.clone(), open.text.clone()))
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<Url, OpenText>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The one name of a file, which need not have been saved yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let unsaved = || Some(Disk.resolve(path.parent()?).ok()?.join(path.file_name()?));
    Disk.resolve(path).ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

impl Files for Documents {
    fn size(&self, path: &Path) -> io::Result<u64> {
        self.find(path).map_or_else(|| Disk.size(path), |(_, text)| Ok(text.len() as u64))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.find(path).map_or_else(|| Disk.read(path), |(_, text)| Ok(text.as_bytes().to_vec()))
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.resolve(path).or_else(|error| self.find(path).map(|_| resolved(path)).ok_or(error))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Disk.list(folder)
    }

    fn commit(&self, outputs: &[Output]) -> Result<(), (PathBuf, io::Error)> {
        outputs.first().map_or(Ok(()), |output| Err((output.path.clone(), io::ErrorKind::ReadOnlyFilesystem.into())))
    }
}
