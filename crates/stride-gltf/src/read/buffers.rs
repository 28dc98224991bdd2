//! The bytes behind buffers, views and URIs.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use stride_host::{Diagnostic, ReadContext, Result};

use super::meshopt::{self, Packed};
use super::{find, size};
use crate::document::{Document, json};
use crate::fault;

/// Every buffer of a file, loaded.
pub(super) struct Buffers<'a> {
    views: &'a [json::buffer::View],
    buffers: Vec<Cow<'a, [u8]>>,
    /// By view, for those that are compressed.
    unpacked: Vec<Option<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    /// `binary` is the binary chunk of a GLB.
    pub(super) fn load(document: &'a Document, binary: &'a [u8], context: &ReadContext) -> Result<Self> {
        let buffers = document.buffers.iter().enumerate().map(|(index, buffer)| match &buffer.uri {
            _ if meshopt::is_fallback(buffer) => Ok(Cow::default()),
            None => Ok(if index == 0 { binary.into() } else { Cow::default() }),
            Some(uri) => {
                let mut bytes = fetch(uri, context)?;
                bytes.truncate(size(buffer.byte_length));
                bytes.shrink_to_fit();
                Ok(bytes.into())
            }
        });
        let mut loaded =
            Self { views: &document.buffer_views, buffers: buffers.collect::<Result<_>>()?, unpacked: vec![] };
        for (index, view) in document.buffer_views.iter().enumerate() {
            let unpacked = Packed::of(view)?.map(|packed| {
                let bytes = loaded.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
                packed.decode(bytes).ok_or_else(|| fault(format!("the meshopt data of buffer view {index} is corrupt")))
            });
            loaded.unpacked.push(unpacked.transpose()?);
        }
        Ok(loaded)
    }

    /// The bytes of a view.
    pub(super) fn view(&self, index: usize) -> Result<&[u8]> {
        let view = find(self.views, "buffer view", index)?;
        match &self.unpacked[index] {
            Some(bytes) => Ok(bytes),
            None => self.slice(view.buffer.value(), view.byte_offset.map_or(0, size), size(view.byte_length)),
        }
    }

    fn slice(&self, index: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let (buffer, end) = (find(&self.buffers, "buffer", index)?, offset.saturating_add(length));
        let short = || fault(format!("buffer {index} is cut short: it has {} bytes, and needs {end}", buffer.len()));
        buffer.get(offset..end).ok_or_else(short)
    }
}

fn fetch(uri: &str, context: &ReadContext) -> Result<Vec<u8>> {
    if let Some(bytes) = embedded(uri) {
        return bytes;
    }
    if uri.contains("://") {
        let refusal = Diagnostic::error(format!("the buffer '{uri}' is not a relative path"));
        return Err(refusal.hint("put it beside this file, and give its name as the URI").into());
    }
    // Some exporters do not escape, so a name with a percent sign may be meant as it stands.
    let path = unescaped(uri);
    context
        .side_file(&path)
        .or_else(|error| if path == uri { Err(error) } else { context.side_file(uri).or(Err(error)) })
}

/// The bytes of a data URI; none for any other URI.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    let (header, data) = uri.strip_prefix("data:")?.split_once(',')?;
    let mut data: Cow<[u8]> = percent_decode_str(data).into();
    if !header.ends_with(";base64") {
        return Some(Ok(data.into_owned()));
    }
    if data.iter().any(u8::is_ascii_whitespace) {
        data.to_mut().retain(|byte| !byte.is_ascii_whitespace());
    }
    let padding = data.iter().rev().take_while(|&&byte| byte == b'=').count();
    let decoded = STANDARD_NO_PAD.decode(&data[..data.len() - padding]);
    Some(decoded.map_err(|error| fault(format!("embedded data is not valid base64: {error}"))))
}

pub(super) fn unescaped(uri: &str) -> Cow<'_, str> {
    percent_decode_str(uri).decode_utf8_lossy()
}
