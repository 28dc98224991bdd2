//! Asking git about a repository. Nothing here writes to the work tree or the index.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// A repository with a work tree.
#[derive(Clone, Debug)]
pub(super) struct Repository {
    /// The top of the work tree, with links resolved.
    pub(super) root: PathBuf,
}

/// A path that differs between a commit and the work tree. Paths are absolute.
#[derive(Clone, Debug)]
pub(super) struct Change {
    /// None if it was added.
    pub(super) old: Option<Blob>,
    /// None if it was deleted.
    pub(super) new: Option<PathBuf>,
}

/// A file as a commit has it.
#[derive(Clone, Debug)]
pub(super) struct Blob {
    pub(super) path: PathBuf,
    pub(super) is_link: bool,
    repository: Repository,
    id: String,
}

impl Repository {
    /// The one that holds a folder.
    pub(super) fn around(folder: &Path) -> io::Result<Self> {
        let top = Self { root: folder.into() }.path(&["rev-parse", "--show-toplevel"])?;
        Ok(Self { root: top.canonicalize()? })
    }

    /// The id of the commit that a user's name for it means.
    pub(super) fn commit(&self, name: &str) -> io::Result<String> {
        let id = self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])?;
        Ok(String::from_utf8_lossy(&id).trim().into())
    }

    /// Where git keeps its own files for this work tree.
    pub(super) fn git_folder(&self) -> io::Result<PathBuf> {
        self.path(&["rev-parse", "--absolute-git-dir"])
    }

    /// Every file that is tracked, or is new and not ignored.
    pub(super) fn files(&self) -> io::Result<Vec<PathBuf>> {
        self.list(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    }

    /// All that differs from a commit, whether committed, staged or neither, and in submodules too.
    pub(super) fn changes(&self, commit: &str) -> io::Result<Vec<Change>> {
        let output = self.run(&["diff", "--raw", "-z", "--no-abbrev", "--find-renames", commit, "--"])?;
        let (mut fields, mut changes) = (output.split(|&byte| byte == 0), Vec::new());
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let (header, path) = (String::from_utf8_lossy(header), self.root.join(path_of(path)));
            let [mode, _, id, _, status] = header.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] else {
                return Err(io::Error::other(format!("git gave the unknown answer '{header}'")));
            };
            let new = match status.chars().next() {
                Some('R') => fields.next().map(|path| self.root.join(path_of(path))),
                Some('D') => None,
                _ => Some(path.clone()),
            };
            if mode == SUBMODULE {
                // One that is not checked out has no files to review.
                let submodule = Some(Self { root: path }).filter(|submodule| submodule.root.join(".git").exists());
                changes.extend(submodule.map(|submodule| submodule.changes(id)).transpose()?.unwrap_or_default());
            } else {
                let blob = Blob { path, is_link: mode == LINK, repository: self.clone(), id: id.into() };
                changes.push(Change { old: (status != "A").then_some(blob), new });
            }
        }
        for path in self.list(&["ls-files", "-z", "--others", "--exclude-standard"])? {
            // A file that was only taken out of the index is still there.
            match changes.iter_mut().find(|change| change.old.as_ref().is_some_and(|old| old.path == path)) {
                Some(deleted @ Change { new: None, .. }) => deleted.new = Some(path),
                _ => changes.push(Change { old: None, new: Some(path) }),
            }
        }
        Ok(changes)
    }

    fn list(&self, arguments: &[&str]) -> io::Result<Vec<PathBuf>> {
        let output = self.run(arguments)?;
        let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| self.root.join(path_of(name))).collect())
    }

    fn path(&self, arguments: &[&str]) -> io::Result<PathBuf> {
        let line = self.run(arguments)?;
        Ok(self.root.join(path_of(line.strip_suffix(b"\n").unwrap_or(&line))))
    }

    fn run(&self, arguments: &[impl AsRef<OsStr>]) -> io::Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.root).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        let output = git.output().map_err(|error| io::Error::other(format!("git cannot be started: {error}")))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ")))
    }
}

impl Blob {
    /// Its size, which for a Git LFS pointer is that of the real file.
    pub(super) fn size(&self) -> io::Result<u64> {
        let size = self.repository.run(&["cat-file", "-s", &self.id])?;
        let size = String::from_utf8_lossy(&size).trim().parse().map_err(io::Error::other)?;
        let pointer = (size <= Pointer::LARGEST).then(|| self.stored()).transpose()?.and_then(|b| Pointer::parse(&b));
        Ok(pointer.map_or(size, |pointer| pointer.size))
    }

    /// What it holds, which for a Git LFS pointer is the real file.
    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        let stored = self.stored()?;
        let Some(Pointer { id, .. }) = Pointer::parse(&stored) else { return Ok(stored) };
        let store = self.repository.path(&["rev-parse", "--git-common-dir"])?.join("lfs/objects");
        std::fs::read(store.join(&id[..2]).join(&id[2..4]).join(&id)).or_else(|_| {
            // Git's own filter downloads it, where Git LFS is installed.
            let mut path = std::ffi::OsString::from("--path=");
            path.push(self.path.strip_prefix(&self.repository.root).unwrap_or(&self.path));
            let fetched = self.repository.run(&["cat-file".as_ref(), "--filters".as_ref(), &*path, self.id.as_ref()]);
            let missing = "this version is in Git LFS, and has not been fetched: run `git lfs fetch origin BASE`";
            fetched.ok().filter(|bytes| Pointer::parse(bytes).is_none()).ok_or_else(|| io::Error::other(missing))
        })
    }

    /// Where it leads, if it is a link.
    pub(super) fn target(&self) -> io::Result<PathBuf> {
        Ok(path_of(&self.stored()?))
    }

    fn stored(&self) -> io::Result<Vec<u8>> {
        self.repository.run(&["cat-file", "blob", &self.id])
    }
}

/// What Git LFS stores in place of a file.
struct Pointer {
    id: String,
    size: u64,
}

impl Pointer {
    /// In bytes.
    const LARGEST: u64 = 1024;

    fn parse(bytes: &[u8]) -> Option<Self> {
        let text = std::str::from_utf8(bytes.strip_prefix(b"version https://git-lfs.github.com/spec/")?).ok()?;
        let field = |name: &str| text.lines().find_map(|line| line.strip_prefix(name));
        let id =
            field("oid sha256:").filter(|id| id.len() == 64 && id.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        Some(Self { id: id.into(), size: field("size ")?.parse().ok()? })
    }
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// Joining its components gives it the system's own separators, which a verbatim path on Windows needs.
#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    Path::new(&*String::from_utf8_lossy(bytes)).components().collect()
}
