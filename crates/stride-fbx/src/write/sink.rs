//! The bytes of a file in the making.

use std::io::{self, Seek, SeekFrom, Write};

/// Like a `Cursor<Vec<u8>>`, but quick to append one number to, which is how fbxcel writes arrays. Running out of
/// memory is an error, where a cursor would abort the process.
#[derive(Default)]
pub(super) struct Sink {
    pub(super) bytes: Vec<u8>,
    /// How far before the end the next write goes. fbxcel steps back to fill in lengths.
    back: usize,
}

impl Sink {
    #[cold]
    fn grow(&mut self, more: usize) -> io::Result<()> {
        /// Allocators map a block of this size by itself: it grows with no copying, and costs only what is touched.
        const LARGE: usize = 32 << 20;
        let length = self.bytes.len();
        // Doubling would ask for far more than a large file needs.
        let spare = if length < 1 << 20 { length + 4096 } else { LARGE.max(length / 8) };
        Ok(stride_host::memory::attempt(|| self.bytes.try_reserve_exact(more + spare))?)
    }

    fn overwrite(&mut self, bytes: &[u8]) -> io::Result<()> {
        let start = self.bytes.len() - self.back;
        self.bytes.get_mut(start..start + bytes.len()).ok_or(io::ErrorKind::InvalidInput)?.copy_from_slice(bytes);
        self.back -= bytes.len();
        Ok(())
    }
}

impl Write for Sink {
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.back > 0 {
            return self.overwrite(bytes);
        }
        if self.bytes.capacity() - self.bytes.len() < bytes.len() {
            self.grow(bytes.len())?;
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Sink {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (length, back) = (self.bytes.len() as u64, self.back as u64);
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => (length - back).checked_add_signed(offset),
            SeekFrom::End(offset) => length.checked_add_signed(offset),
        };
        let position = position.filter(|&position| position <= length).ok_or(io::ErrorKind::InvalidInput)?;
        self.back = (length - position) as usize;
        Ok(position)
    }
}
