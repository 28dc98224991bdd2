//! The files as they were at a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use stride_host::{Disk, Files, Output};

use super::blob::Blob;
use super::changes::ChangedFile;

/// As in Linux: a path through more links than this is taken for a loop.
const MOST_LINKS: usize = 40;

/// The disk, with each file that has changed since a commit put back. So what git does not track, such as a
/// downloaded character that is ignored, is the same on both sides.
pub(super) struct Revision {
    /// None for a file that did not exist yet.
    changed: BTreeMap<PathBuf, Option<Blob>>,
}

impl Revision {
    pub(super) fn undoing(changes: &[ChangedFile]) -> Self {
        let added = changes.iter().filter_map(|change| Some((change.new.clone()?, None)));
        let old = changes.iter().filter_map(|change| change.old.clone()).map(|blob| (blob.path.clone(), Some(blob)));
        let mut changed: BTreeMap<_, _> = added.collect();
        changed.extend(old);
        Self { changed }
    }

    /// The files that it had, given those that the work tree has.
    pub(super) fn among(&self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.retain(|file| !self.changed.contains_key(file));
        files.extend(self.changed.values().flatten().map(|blob| blob.path.clone()));
        files
    }

    /// The paths that were on the way to a file: its folders, links and the file itself.
    pub(super) fn way_to(&self, path: &Path) -> Vec<PathBuf> {
        let mut visited = Vec::new();
        // A path that leads nowhere may still pass a change, such as a file that is new.
        let _ = self.follow(path, &mut visited);
        visited
    }

    /// Resolves `..` and links as they were, noting each path that it passes.
    fn follow(&self, path: &Path, visited: &mut Vec<PathBuf>) -> io::Result<PathBuf> {
        let mut path = std::path::absolute(path)?;
        'links: for _ in 0..MOST_LINKS {
            let (mut done, mut components) = (PathBuf::new(), path.components());
            while let Some(component) = components.next() {
                if component == Component::ParentDir {
                    done.pop();
                    continue;
                }
                done.push(component);
                visited.push(done.clone());
                if let Some(target) = self.link_target(&done)? {
                    path = done.with_file_name("").join(target).join(components);
                    continue 'links;
                }
            }
            return Ok(done);
        }
        Err(io::Error::other("its links go round in a loop"))
    }

    fn link_target(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        match self.changed.get(path) {
            Some(blob) => blob.as_ref().filter(|blob| blob.is_link).map(Blob::target).transpose(),
            None => Ok(std::fs::read_link(path).ok()),
        }
    }

    /// The old files at or below a resolved path.
    fn old_below(&self, path: &Path) -> impl Iterator<Item = &Blob> {
        let below = self.changed.range(path.to_owned()..).take_while(move |(changed, _)| changed.starts_with(path));
        below.filter_map(|(_, blob)| blob.as_ref())
    }

    fn open<T>(
        &self,
        path: &Path,
        old: fn(&Blob) -> io::Result<T>,
        same: fn(&Disk, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let path = self.resolve(path)?;
        self.changed.get(&path).and_then(Option::as_ref).map_or_else(|| same(&Disk, &path), old)
    }
}

impl Files for Revision {
    fn size(&self, path: &Path) -> io::Result<u64> {
        self.open(path, Blob::size, Disk::size)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.open(path, Blob::read, Disk::read)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let path = self.follow(path, &mut Vec::new())?;
        let exists = self.old_below(&path).next().is_some() || !self.changed.contains_key(&path) && path.exists();
        if exists { Ok(path) } else { Err(ErrorKind::NotFound.into()) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let folder = self.resolve(folder)?;
        let mut names: BTreeSet<PathBuf> = Disk.list(&folder).unwrap_or_default().into_iter().collect();
        names.retain(|name| !self.changed.contains_key(&folder.join(name)));
        let old = self.old_below(&folder).filter_map(|blob| blob.path.strip_prefix(&folder).ok()?.iter().next());
        names.extend(old.map(PathBuf::from));
        Ok(names.into_iter().collect())
    }

    fn commit(&self, outputs: &[Output]) -> Result<(), (PathBuf, io::Error)> {
        outputs.first().map_or(Ok(()), |output| Err((output.path.clone(), ErrorKind::ReadOnlyFilesystem.into())))
    }
}
