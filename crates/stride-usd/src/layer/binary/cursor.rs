//! Numbers and compressed blocks, read with every size checked.

use bytemuck::Pod;
use stride_host::{Error, Result};

use crate::budget::UsdBudget;
use crate::fault;

/// The most that LZ4 can shrink data.
const LZ4_RATIO: usize = 256;

pub(super) fn damaged(cause: &str) -> Error {
    fault(format!("the file is damaged or cut short: {cause}"))
}

/// An entry of a table, by an index from the file.
pub(super) fn item<T>(table: &[T], index: usize) -> Result<&T> {
    table.get(index).ok_or_else(|| damaged("an index is out of range"))
}

/// A place in a file.
pub(crate) struct ByteCursor<'a> {
    bytes: &'a [u8],
    at: usize,
    budget: &'a UsdBudget<'a>,
}

impl<'a> ByteCursor<'a> {
    pub(super) fn new(bytes: &'a [u8], at: u64, budget: &'a UsdBudget<'a>) -> Self {
        Self { bytes, at: usize::try_from(at).unwrap_or(usize::MAX), budget }
    }

    pub(crate) fn position(&self) -> usize {
        self.at
    }

    pub(crate) fn take(&mut self, size: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at.saturating_add(size));
        self.at = self.at.saturating_add(size);
        taken.ok_or_else(|| damaged("data lies past its end"))
    }

    pub(super) fn number<T: Pod>(&mut self) -> Result<T> {
        Ok(bytemuck::pod_read_unaligned(self.take(size_of::<T>())?))
    }

    pub(crate) fn count(&mut self) -> Result<usize> {
        Ok(usize::try_from(self.number::<u64>()?).unwrap_or(usize::MAX))
    }

    pub(super) fn numbers<T: Pod>(&mut self, count: usize) -> Result<Vec<T>> {
        let bytes = self.take(count.saturating_mul(size_of::<T>()))?;
        self.budget.spend(bytes.len(), 1)?;
        let mut numbers = vec![T::zeroed(); count];
        bytemuck::cast_slice_mut(&mut numbers).copy_from_slice(bytes);
        Ok(numbers)
    }

    /// Follows an offset from here.
    pub(super) fn jump(&mut self) -> Result<()> {
        let from = self.at;
        self.at = from.saturating_add_signed(self.number::<i64>()? as isize);
        Ok(())
    }

    /// A block of LZ4 that holds at most `most` bytes.
    pub(super) fn packed(&mut self, most: usize) -> Result<Vec<u8>> {
        let size = self.count()?;
        // Only blocks of over 2 GB come in several chunks.
        let [0, block @ ..] = self.take(size)? else {
            return if most == 0 { Ok(Vec::new()) } else { Err(damaged("a compressed block is malformed")) };
        };
        let most = most.min(size.saturating_mul(LZ4_RATIO));
        self.budget.spend(most, 1)?;
        let mut bytes = vec![0; most];
        let size = lz4_flex::decompress_into(block, &mut bytes);
        bytes.truncate(size.map_err(|_| damaged("a compressed block is malformed"))?);
        Ok(bytes)
    }

    pub(crate) fn packed_ints(&mut self, count: usize) -> Result<Vec<i32>> {
        self.differences(count, 4, |int| int as i32)
    }

    /// Integers of `width` bytes, each stored as its difference from the last. Two bits say whether that is the
    /// commonest difference, which comes first, or takes a quarter, a half or all of the width.
    pub(super) fn differences<T>(&mut self, count: usize, width: usize, cast: impl Fn(i64) -> T) -> Result<Vec<T>> {
        let codes_size = count.div_ceil(4);
        let bytes = self.packed(count.saturating_mul(width).saturating_add(codes_size).saturating_add(width))?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let short = || damaged("a compressed array is too short");
        let (common, rest) = bytes.split_at_checked(width).ok_or_else(short)?;
        let (codes, mut rest) = rest.split_at_checked(codes_size).ok_or_else(short)?;
        self.budget.spend(count, size_of::<T>())?;
        let (common, mut last, mut ints) = (signed(common), 0_i64, Vec::with_capacity(count));
        for index in 0..count {
            last = last.wrapping_add(match (codes[index / 4] >> (index % 4 * 2)) & 3 {
                0 => common,
                code => signed(rest.split_off(..width >> (3 - code)).ok_or_else(short)?),
            });
            ints.push(cast(last));
        }
        Ok(ints)
    }
}

fn signed(bytes: &[u8]) -> i64 {
    match *bytes {
        [a] => (a as i8).into(),
        [a, b] => i16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.try_into().map_or(0, i64::from_le_bytes),
    }
}
