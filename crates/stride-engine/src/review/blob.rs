//! A file as a commit has it, in git itself or in Git LFS.

use std::io;
use std::path::PathBuf;

use super::git::{Repository, path_of};

/// One version of a file.
#[derive(Clone, Debug)]
pub(super) struct Blob {
    /// Absolute.
    pub(super) path: PathBuf,
    pub(super) is_link: bool,
    repository: Repository,
    /// Its path in that repository.
    name: PathBuf,
    id: String,
}

impl Blob {
    pub(super) fn new(repository: &Repository, name: PathBuf, path: PathBuf, id: &str, is_link: bool) -> Self {
        Self { path, is_link, repository: repository.clone(), name, id: id.into() }
    }

    /// Its size, which for a Git LFS pointer is that of the real file.
    pub(super) fn size(&self) -> io::Result<u64> {
        let size = self.repository.line(&["cat-file", "-s", &self.id])?.parse().map_err(io::Error::other)?;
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
            path.push(&self.name);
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
