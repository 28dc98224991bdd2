//! Three things in `openusd` 0.6's binary output that Pixar's library does not read as they are meant.
//!
//! - Lists of children are arrays, where it needs vectors: the stage would be empty.
//! - Arrays of 4 to 15 integers are compressed, where it takes any under 16 as plain: they would be noise.
//! - The version is 0.12, which releases before 2025 refuse, though nothing newer than 0.8 is used.

use stride_host::{Limit, Limits, Result};

use crate::budget::UsdBudget;
use crate::layer::binary::{CrateFile, Rep, VERSION_AT};

const VERSION: [u8; 3] = [0, 8, 0];
const CHILDREN: [&str; 4] = ["primChildren", "properties", "variantSetChildren", "variantChildren"];

/// The table of fields is written again at the end, after any arrays that it needs. No time sample holds integers.
pub(super) fn for_pixar(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let mut limits = Limits::default();
    limits.set(Limit::DecodedSize, u64::MAX);
    let budget = UsdBudget::new(&limits);
    let file = CrateFile::with_tokens(&bytes, &budget)?;
    let (mut added, mut reps) = (Vec::new(), Vec::new());
    for (name, mut rep) in file.fields()? {
        if CHILDREN.contains(&file.token(name as usize)?.as_str()) {
            rep = Rep::new(Rep::TOKEN_VECTOR, 0, rep.payload());
        } else if rep.kind() == Rep::INT && rep.is(Rep::COMPRESSED) {
            let mut cursor = file.at(rep.payload());
            let count = cursor.count()?;
            if count < Rep::SHORTEST_COMPRESSED {
                rep = Rep::new(Rep::INT, Rep::ARRAY, (bytes.len() + added.len()) as u64);
                added.extend((count as u64).to_le_bytes());
                added.extend(cursor.packed_ints(count)?.into_iter().flat_map(i32::to_le_bytes));
            }
        }
        reps.extend(rep.0.to_le_bytes());
    }

    // The count and the block of names stay as they are.
    let ((entry, mut cursor), start) = (file.section("FIELDS")?, added.len());
    let (first, _count, names_size) = (cursor.position(), cursor.count()?, cursor.count()?);
    added.extend(&bytes[first..cursor.position() + names_size]);
    let block = lz4_flex::compress(&reps);
    added.extend((block.len() as u64 + 1).to_le_bytes());
    added.push(0);
    added.extend(block);

    let place = [bytes.len() + start, added.len() - start].map(|number| (number as u64).to_le_bytes());
    bytes[entry..][..16].copy_from_slice(place.as_flattened());
    bytes[VERSION_AT..][..3].copy_from_slice(&VERSION);
    bytes.extend(added);
    Ok(bytes)
}
