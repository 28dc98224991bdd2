//! Where files come from and go to.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Spill;

/// A place that holds files: a disk, memory, or a revision of a repository.
pub trait Files: Send + Sync {
    /// The size in bytes of an ordinary file. Folders, pipes and devices are errors.
    fn size(&self, path: &Path) -> io::Result<u64>;

    /// All that an ordinary file holds.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The one true name of a file or folder that exists, with `..` and links resolved.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    /// The names in a folder, sorted.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// Stores all the outputs or, on an error, leaves what was there. The error comes with the path at fault.
    fn commit(&self, outputs: &[Output]) -> Result<(), (PathBuf, io::Error)>;

    /// The folder in which a large output for `path` may wait, so that it need not be held in memory.
    fn spill_folder(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// As [`Self::commit`], where the last output's bytes come after what was spilled.
    fn commit_spilled(&self, _outputs: &[Output], _spill: &Spill) -> Result<(), (PathBuf, io::Error)> {
        Err((PathBuf::new(), io::ErrorKind::Unsupported.into()))
    }
}

/// A file to be stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Where it goes.
    pub path: PathBuf,
    /// What it holds.
    pub bytes: Vec<u8>,
}

/// The folder that holds a file; `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path itself if it exists, or else the first that differs from it only in letter case.
pub(crate) fn find_in_any_case(files: &dyn Files, path: &Path) -> Option<PathBuf> {
    let exists = |path: &Path| path.as_os_str().is_empty() || files.resolve(path).is_ok();
    if exists(path) {
        return Some(path.to_owned());
    }
    path.components().try_fold(PathBuf::new(), |folder, component| {
        let exact = folder.join(component);
        if exists(&exact) {
            return Some(exact);
        }
        let wanted = component.as_os_str().to_string_lossy().to_lowercase();
        let names = files.list(folder_of(&exact)).ok()?;
        names.into_iter().find(|name| name.to_string_lossy().to_lowercase() == wanted).map(|name| folder.join(name))
    })
}

/// The machine's file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn size(&self, path: &Path) -> io::Result<u64> {
        let metadata = std::fs::metadata(path)?;
        if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("it is not an ordinary file")) }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (size, mut bytes) = (self.size(path)?, Vec::new());
        crate::memory::attempt(|| bytes.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX)))?;
        std::fs::File::open(path)?.take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let names = std::fs::read_dir(folder)?.map(|entry| Ok(PathBuf::from(entry?.file_name())));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        Ok(names)
    }

    fn commit(&self, outputs: &[Output]) -> Result<(), (PathBuf, io::Error)> {
        self.store(outputs, None)
    }

    /// The nearest that exists: the system's temporary folder may itself be memory.
    fn spill_folder(&self, path: &Path) -> Option<PathBuf> {
        std::path::absolute(path).ok()?.ancestors().skip(1).find(|folder| folder.is_dir()).map(PathBuf::from)
    }

    fn commit_spilled(&self, outputs: &[Output], spill: &Spill) -> Result<(), (PathBuf, io::Error)> {
        self.store(outputs, Some(spill))
    }
}

impl Disk {
    fn store(self, outputs: &[Output], spill: Option<&Spill>) -> Result<(), (PathBuf, io::Error)> {
        // All are written before any is renamed, so a full disk replaces nothing.
        let staged = outputs.iter().enumerate().map(|(index, output)| {
            // The user named only the last file, so a link in a side file's place is replaced, not followed.
            let is_main = index + 1 == outputs.len();
            let named = self.resolve(&output.path).ok().filter(|_| is_main);
            let path = named.unwrap_or_else(|| output.path.clone());
            stage(&path, spill.filter(|_| is_main), &output.bytes)
                .map(|file| (file, path))
                .map_err(|error| (output.path.clone(), error))
        });
        for (file, path) in staged.collect::<Result<Vec<_>, _>>()? {
            file.persist(&path).map_err(|failure| (path, failure.error))?;
        }
        Ok(())
    }
}

/// A temporary file beside `path`, with the permissions of the file that it is to replace.
fn stage(path: &Path, spill: Option<&Spill>, bytes: &[u8]) -> io::Result<tempfile::TempPath> {
    let old = std::fs::symlink_metadata(path).ok().filter(|old| !old.is_symlink());
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    // A rename asks only the folder's leave. Perforce and Git LFS mark a file that another has locked as read-only.
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    let may_not_write = || std::fs::File::options().append(true).open(path).is_err_and(is_denied);
    if old.as_ref().is_some_and(|old| old.permissions().readonly() || may_not_write()) {
        let cause = "the file is read-only; check it out or unlock it, or choose another name";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
    }
    let folder = folder_of(path);
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.prefix(".stride-");
    let mut file = spill.map_or_else(|| builder.tempfile_in(folder), |spill| spill.named(&builder, folder))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        // Some network drives have no permissions to set.
        drop(file.as_file().set_permissions(old.permissions()));
    }
    Ok(file.into_temp_path())
}

/// Files held in memory.
#[derive(Debug, Default)]
pub struct Memory(Mutex<BTreeMap<PathBuf, Vec<u8>>>);

impl Memory {
    /// Adds or replaces a file.
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.files().insert(normalise(path.as_ref()), bytes.into());
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::Normal(name) => normal.push(name),
            _ => {}
        }
    }
    normal
}

impl Files for Memory {
    fn size(&self, path: &Path) -> io::Result<u64> {
        Ok(self.files().get(&normalise(path)).ok_or(io::ErrorKind::NotFound)?.len() as u64)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.files().get(&normalise(path)).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let path = normalise(path);
        let exists = self.files().keys().any(|file| file.starts_with(&path));
        if exists { Ok(path) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let (folder, files) = (normalise(folder), self.files());
        let names = files.keys().filter_map(|file| file.strip_prefix(&folder).ok()?.iter().next());
        let mut names: Vec<PathBuf> = names.map(PathBuf::from).collect();
        names.dedup();
        Ok(names)
    }

    fn commit(&self, outputs: &[Output]) -> Result<(), (PathBuf, io::Error)> {
        outputs.iter().for_each(|output| self.insert(&output.path, output.bytes.clone()));
        Ok(())
    }
}
