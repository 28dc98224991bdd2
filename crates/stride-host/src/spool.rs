//! The bytes of a file in the making, of which only the latest need be in memory.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

/// In bytes. A file up to this size is written once, and a larger one is first spilled to the disk.
const MOST_HELD: usize = 32 << 20;

/// Like a `Cursor<Vec<u8>>`, but quick to append one number to, which is how fbxcel writes arrays. Running out of
/// memory is an error, where a cursor would abort the process.
#[derive(Default)]
pub struct Spool {
    /// Where it may spill. With none, all of it is held.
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

    pub(crate) fn copy_to(&self, output: &mut impl Write) -> io::Result<()> {
        (&self.file).rewind()?;
        io::copy(&mut &self.file, output).map(drop)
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
        if let Some(folder) = self.folder.as_ref().filter(|_| length + bytes.len() > MOST_HELD) {
            let begun = || tempfile::tempfile_in(folder).map(|file| Spill { file, length: 0 });
            let spill = self.spill.take().map_or_else(begun, Ok)?;
            let spill = self.spill.insert(spill);
            spill.write_at(spill.length, &self.held)?;
            self.held.clear();
            return spill.write_at(spill.length, bytes);
        }
        // Allocators map a large block by itself: it grows with no copying, and costs only what is touched.
        // Doubling would ask for far more than a large file needs.
        let spare = if length < 1 << 20 { length + 4096 } else { MOST_HELD.max(length / 8) };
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
        for block in (0..40).map(|byte| vec![byte; 1 << 20]) {
            spool.write_all(&block).and(expected.write_all(&block)).unwrap();
        }
        assert!(spool.held.len() < MOST_HELD / 2 && !spool.held.is_empty());
        for position in [3, spool.spilled() - 2, spool.spilled() + 9].map(SeekFrom::Start) {
            spool.seek(position).and(expected.seek(position)).unwrap();
            spool.write_all(b"patch").and(expected.write_all(b"patch")).unwrap();
        }
        let ((spill, rest), mut found) = (spool.into_parts(), Vec::new());
        spill.unwrap().copy_to(&mut found).unwrap();
        assert!([found, rest].concat() == expected.into_inner());
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
