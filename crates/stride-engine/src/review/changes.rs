//! Which files differ between a commit and another, or the work tree, in submodules too.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::blob::Blob;
use super::git::{Repository, path_of};

const ABSENT: &str = "000000";
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// All that differs. Paths are absolute.
#[derive(Debug, Default)]
pub(super) struct RepositoryChanges {
    pub(super) files: Vec<ChangedFile>,
    /// Submodules that differ too, but whose files cannot be compared.
    pub(super) unseen: Vec<(PathBuf, Unseen)>,
}

/// A path that differs.
#[derive(Clone, Debug)]
pub(super) struct ChangedFile {
    /// None if it was added.
    pub(super) old: Option<Blob>,
    /// None if it was deleted.
    pub(super) new: Option<PathBuf>,
}

/// Why a submodule's files cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unseen {
    NotCheckedOut,
    /// Its clone lacks this commit, as a shallow one does.
    Lacks(String),
}

/// A path as one side of git's answer has it.
struct DiffSide<'a> {
    path: PathBuf,
    mode: &'a str,
    id: &'a str,
}

impl RepositoryChanges {
    /// From a commit to another or, with none, to the work tree, whether committed, staged or neither.
    pub(super) fn between(repository: &Repository, old: &str, new: Option<&str>) -> io::Result<Self> {
        let mut changes = Self::default();
        changes.add(repository, &repository.root, old, new)?;
        changes.rejoin();
        Ok(changes)
    }

    /// `old_root` is where the repository was, as a submodule may have moved.
    fn add(&mut self, repository: &Repository, old_root: &Path, old: &str, new: Option<&str>) -> io::Result<()> {
        let output = repository.raw_diff(old, new)?;
        let mut fields = output.split(|&byte| byte == 0);
        while let (Some(header), Some(name)) = (fields.next(), fields.next()) {
            let (header, name) = (String::from_utf8_lossy(header), path_of(name));
            let words: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
                return Err(io::Error::other(format!("git gave the unknown answer '{header}'")));
            };
            let new_name = if status.starts_with('R') { fields.next().map(path_of) } else { None };
            let was = DiffSide { path: old_root.join(&name), mode: old_mode, id: old_id };
            let is =
                DiffSide { path: repository.root.join(new_name.as_ref().unwrap_or(&name)), mode: new_mode, id: new_id };
            if [old_mode, new_mode].contains(&SUBMODULE) {
                self.add_submodule(&was, &is, new.is_some())?;
            }
            let is_file = |side: &DiffSide| ![ABSENT, SUBMODULE].contains(&side.mode);
            let blob = || Blob::new(repository, name, was.path.clone(), was.id, was.mode == LINK);
            let (old, new) = (is_file(&was).then(blob), is_file(&is).then_some(is.path));
            self.files.extend((old.is_some() || new.is_some()).then_some(ChangedFile { old, new }));
        }
        for path in if new.is_none() { repository.untracked()? } else { Vec::new() } {
            match Repository::nested(&path) {
                Some(nested) => self.add(&nested, &nested.root, &nested.nothing()?, None)?,
                None => self.files.push(ChangedFile { old: None, new: Some(path) }),
            }
        }
        Ok(())
    }

    /// `is_committed` is whether the new side is a commit, and not the work tree.
    fn add_submodule(&mut self, was: &DiffSide, is: &DiffSide, is_committed: bool) -> io::Result<()> {
        let Some(submodule) = Repository::nested(&is.path) else {
            self.unseen.push((is.path.clone(), Unseen::NotCheckedOut));
            return Ok(());
        };
        let old = (was.mode == SUBMODULE).then_some(was.id);
        let new = (is.mode == SUBMODULE && is_committed).then_some(is.id);
        if let Some(lacked) = old.into_iter().chain(new).find(|id| submodule.commit(id).is_none()) {
            self.unseen.push((is.path.clone(), Unseen::Lacks(lacked.into())));
            return Ok(());
        }
        if let Some(old) = old.filter(|_| is.mode == SUBMODULE && was.path == is.path) {
            return self.add(&submodule, &was.path, old, new);
        }
        // It came, went or moved, and so did each of its files.
        let nothing = submodule.nothing()?;
        if let Some(old) = old {
            self.add(&submodule, &was.path, old, Some(&nothing))?;
        }
        if is.mode == SUBMODULE { self.add(&submodule, &is.path, &nothing, new) } else { Ok(()) }
    }

    /// A file that was only taken out of the index, or into a submodule, is still there.
    fn rejoin(&mut self) {
        let deleted = self.files.extract_if(.., |file| file.new.is_none()).filter_map(|file| file.old);
        let mut deleted: BTreeMap<PathBuf, Blob> = deleted.map(|blob| (blob.path.clone(), blob)).collect();
        for file in self.files.iter_mut().filter(|file| file.old.is_none()) {
            file.old = file.new.as_ref().and_then(|path| deleted.remove(path));
        }
        self.files.extend(deleted.into_values().map(|blob| ChangedFile { old: Some(blob), new: None }));
    }
}

impl ChangedFile {
    /// Where it is and where it was, as far as it has those.
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.new.iter().chain(self.old.iter().map(|blob| &blob.path))
    }
}
