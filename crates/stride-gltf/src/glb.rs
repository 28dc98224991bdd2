//! The binary container. The `gltf` crate's own panics on a short length and refuses chunks that it should skip.

use std::io::{self, Seek, SeekFrom, Write};

use stride_host::{Diagnostic, Result, Spool};

use crate::document::Document;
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
    document: Document,
    length: usize,
    file: &mut Spool,
    append: impl FnOnce(&mut Spool) -> io::Result<()>,
) -> Result<()> {
    let failed = |error: io::Error| fault(format!("the file cannot be made: {error}"));
    let json_end = begin(document, file).map_err(failed)?;
    let total = if length == 0 { json_end } else { json_end + CHUNK_HEADER + length };
    if u32::try_from(total).is_err() {
        let message = format!("{total} bytes is more than a .glb file can hold");
        return Err(Diagnostic::error(message).hint("write a .gltf file").into());
    }
    let (word, json_length) = (|number: usize| (number as u32).to_le_bytes(), json_end - FILE_HEADER - CHUNK_HEADER);
    let finish = || {
        file.rewind()?;
        file.write_all([*MAGIC, word(2), word(total), word(json_length), *JSON].as_flattened())?;
        file.seek(SeekFrom::End(0))?;
        if length > 0 {
            file.write_all([word(length), *BINARY].as_flattened())?;
            append(file)?;
        }
        Ok(())
    };
    finish().map_err(failed)
}

/// Writes the JSON after room for the headers, and gives the length so far.
fn begin(document: Document, file: &mut Spool) -> io::Result<usize> {
    file.write_all(&[0; FILE_HEADER + CHUNK_HEADER])?;
    serde_json::to_writer(&mut *file, &document)?;
    let end = file.stream_position()? as usize;
    file.write_all(&b"   "[..end.next_multiple_of(4) - end])?;
    Ok(end.next_multiple_of(4))
}
