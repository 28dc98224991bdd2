//! The binary container. The `gltf` crate's own panics on a short length and refuses chunks that it should skip.

use std::io::{self, Write};

use stride_host::{Diagnostic, Result, Spool};

use crate::fault;

pub(crate) const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";
const FILE_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// The JSON chunk and the binary chunk, which may be empty.
pub(crate) fn split(file: &[u8]) -> Result<(&[u8], &[u8])> {
    let (Some(version), Some(length)) = (word(file, 4), word(file, 8)) else {
        return Err(fault("the file is cut short within its header"));
    };
    if version != 2 {
        return Err(unsupported_version(&version.to_string()).into());
    }
    let cut_short = || fault(format!("the file is cut short: it has {} of its {length} bytes", file.len()));
    let mut rest = file.get(..length).ok_or_else(cut_short)?.get(FILE_HEADER..).unwrap_or_default();
    let (mut json, mut binary) = (None, None);
    while let (Some(length), Some((header, body))) = (word(rest, 0), rest.split_at_checked(CHUNK_HEADER)) {
        let overrun = || fault("a chunk runs past the end of the file");
        let (chunk, after) = body.split_at_checked(length).ok_or_else(overrun)?;
        if header.ends_with(JSON) {
            json = json.or(Some(chunk));
        } else if header.ends_with(BINARY) {
            binary = binary.or(Some(chunk));
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| fault("the file has no JSON chunk"))?, binary.unwrap_or_default()))
}

pub(crate) fn unsupported_version(version: &str) -> Diagnostic {
    Diagnostic::error(format!("this is glTF {version}, and only glTF 2 can be read"))
        .hint("`gltf-pipeline -i OLD -o NEW` upgrades glTF 1")
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Writes a whole file. `append` adds the `length` bytes of the binary chunk, a multiple of four, straight to the output.
pub(crate) fn join(
    json: &[u8],
    length: usize,
    file: &mut Spool,
    append: impl FnOnce(&mut Spool) -> io::Result<()>,
) -> Result<()> {
    let json_length = json.len().next_multiple_of(4);
    let json_end = FILE_HEADER + CHUNK_HEADER + json_length;
    let total = if length == 0 { json_end } else { json_end + CHUNK_HEADER + length };
    if u32::try_from(total).is_err() {
        let message = format!("{total} bytes is more than a .glb file can hold");
        return Err(Diagnostic::error(message).hint("write a .gltf file").into());
    }
    let word = |number: usize| (number as u32).to_le_bytes();
    let write = || {
        file.write_all([*MAGIC, word(2), word(total), word(json_length), *JSON].as_flattened())?;
        file.write_all(json)?;
        file.write_all(&b"   "[..json_length - json.len()])?;
        if length > 0 {
            file.write_all([word(length), *BINARY].as_flattened())?;
            append(file)?;
        }
        Ok(())
    };
    write().map_err(|error: io::Error| fault(format!("the file of {total} bytes cannot be made: {error}")))
}
