//! The bytes of a file in the making, of which only the latest need be in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// In bytes. A larger file goes to the disk as it is made, through a buffer that stays in the processor's cache.
const MOST_HELD: usize = 2 << 20;
/// One that cannot is held, in a block that grows by at least this.
const GROWTH: usize = 32 << 20;

/// Like a `Cursor<Vec<u8>>`, but quick to append one number to, which is how fbxcel writes arrays. Running out of
/// memory is an error, where a cursor would abort the process.
#[derive(Default)]
pub struct Spool {
    /// Where it may spill, until it has tried to.
    folder: Option<PathBuf>,
    spill: Option<Spill>,
    /// What comes after the spill.
    held: Vec<u8>,
    /// How far before the end the next write goes.
    back: u64,
}

/// The start of a large output, in a file with no name, which is gone when this is dropped or the process is killed.
#[derive(Debug)]
pub struct Spill {
    file: File,
    length: u64,
}

impl Spill {
    /// In bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// All its bytes.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.file).rewind().and_then(|()| (&self.file).read_to_end(&mut bytes)).map(|_| bytes)
    }

    /// A temporary file in a folder that holds the same bytes, and is open at their end.
    pub(crate) fn named(&self, builder: &tempfile::Builder, folder: &Path) -> io::Result<NamedTempFile> {
        // Linux can give this very file a name, if the folder is on the same disk.
        #[cfg(target_os = "linux")]
        {
            use std::os::fd::AsRawFd;

            use rustix::fs::{AtFlags, CWD, linkat};
            let own = format!("/proc/self/fd/{}", self.file.as_raw_fd());
            let link = |path: &Path| {
                let mut file = self.file.try_clone()?;
                file.seek(SeekFrom::Start(self.length))?;
                linkat(CWD, &own, CWD, path, AtFlags::SYMLINK_FOLLOW)?;
                Ok(file)
            };
            if let Ok(linked) = builder.make_in(folder, link) {
                return Ok(linked);
            }
        }
        let mut copy = builder.tempfile_in(folder)?;
        (&self.file).rewind()?;
        io::copy(&mut &self.file, copy.as_file_mut())?;
        Ok(copy)
    }

    fn write_at(&mut self, position: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(position))?;
        self.length = self.length.max(position + bytes.len() as u64);
        self.file.write_all(bytes)
    }
}

impl Spool {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// What was spilled, and the bytes that follow it.
    pub fn into_parts(mut self) -> (Option<Spill>, Vec<u8>) {
        self.held.shrink_to_fit();
        (self.spill, self.held)
    }

    /// Appends what there is no room for.
    #[cold]
    fn overflow(&mut self, bytes: &[u8]) -> io::Result<()> {
        let length = self.held.len();
        if length + bytes.len() > MOST_HELD {
            // A folder that takes no file is the fault of whoever stores the output, who can say more of it.
            let begun = self.folder.take().and_then(|folder| tempfile::tempfile_in(folder).ok());
            self.spill = self.spill.take().or(begun.map(|file| Spill { file, length: 0 }));
            if let Some(spill) = &mut self.spill {
                spill.write_at(spill.length, &self.held)?;
                self.held.clear();
                return spill.write_at(spill.length, bytes);
            }
        }
        // Allocators map a large block by itself: it grows with no copying, and costs only what is touched.
        // Doubling would ask for far more than a large file needs.
        let spare = if length + bytes.len() <= MOST_HELD {
            (length + 4096).min(MOST_HELD - length - bytes.len())
        } else {
            GROWTH.max(length / 8)
        };
        crate::memory::attempt(|| self.held.try_reserve_exact(bytes.len() + spare))?;
        self.held.extend_from_slice(bytes);
        Ok(())
    }

    fn overwrite(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (position, spilled) = (self.length() - self.back, self.spilled());
        self.back = self.back.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::InvalidInput)?;
        let (early, late) = bytes.split_at(spilled.saturating_sub(position).min(bytes.len() as u64) as usize);
        if let Some(spill) = self.spill.as_mut().filter(|_| !early.is_empty()) {
            spill.write_at(position, early)?;
        }
        self.held[position.saturating_sub(spilled) as usize..][..late.len()].copy_from_slice(late);
        Ok(())
    }

    fn spilled(&self) -> u64 {
        self.spill.as_ref().map_or(0, Spill::length)
    }

    fn length(&self) -> u64 {
        self.spilled() + self.held.len() as u64
    }
}

impl Write for Spool {
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.back > 0 {
            return self.overwrite(bytes);
        }
        if self.held.capacity() - self.held.len() < bytes.len() {
            return self.overflow(bytes);
        }
        self.held.extend_from_slice(bytes);
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Spool {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let length = self.length();
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => (length - self.back).checked_add_signed(offset),
            SeekFrom::End(offset) => length.checked_add_signed(offset),
        };
        let position = position.filter(|&position| position <= length).ok_or(io::ErrorKind::InvalidInput)?;
        self.back = length - position;
        Ok(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_spilled_can_still_be_overwritten_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let (mut spool, mut expected) = (Spool::new(Some(folder.path().into())), io::Cursor::new(Vec::new()));
        for block in (0..40).map(|byte| vec![byte; MOST_HELD / 32]) {
            spool.write_all(&block).and(expected.write_all(&block)).unwrap();
        }
        assert!(spool.held.len() < MOST_HELD / 2 && !spool.held.is_empty());
        for position in [3, spool.spilled() - 2, spool.spilled() + 9].map(SeekFrom::Start) {
            spool.seek(position).and(expected.seek(position)).unwrap();
            spool.write_all(b"patch").and(expected.write_all(b"patch")).unwrap();
        }
        let (spill, rest) = spool.into_parts();
        let mut named = spill.unwrap().named(&tempfile::Builder::new(), folder.path()).unwrap();
        named.write_all(&rest).unwrap();
        assert!(std::fs::read(named.path()).unwrap() == expected.into_inner());
        drop(named);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
