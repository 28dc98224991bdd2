//! Buffer views compressed by meshoptimizer.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use serde::Deserialize;
use stride_host::Result;

use super::extension;
use crate::document::json;

pub(super) const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Where a view's compressed bytes are, and how to decode them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Packed {
    pub(super) buffer: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: MeshoptFilter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum MeshoptFilter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Whether a buffer only stands in for readers that cannot decompress.
pub(super) fn is_fallback(buffer: &json::Buffer) -> bool {
    let found = EXTENSIONS.iter().find_map(|&name| buffer.extensions.as_ref()?.others.get(name));
    found.is_some_and(|extension| extension["fallback"] == true)
}

impl Packed {
    pub(super) fn of(view: &json::buffer::View) -> Result<Option<Self>> {
        let all = view.extensions.as_ref().map(|all| &all.others);
        EXTENSIONS.iter().find_map(|name| extension(all, name).transpose()).transpose()
    }

    /// How many bytes it decodes to.
    pub(super) fn length(&self) -> u64 {
        (self.count as u64).saturating_mul(self.byte_stride as u64)
    }

    /// None if anything is amiss. The library asserts on odd sizes, so they are checked here.
    pub(super) fn decode(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let indices: Vec<u32> = match (&self.mode, self.byte_stride) {
            (Mode::Attributes, _) => return self.attributes(bytes),
            (Mode::Triangles, 2 | 4) if self.count.is_multiple_of(3) => {
                meshopt::decode_index_buffer(bytes, self.count).ok()?
            }
            (Mode::Indices, 2 | 4) => meshopt::decode_index_sequence(bytes, self.count).ok()?,
            _ => return None,
        };
        Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(self.byte_stride)).collect())
    }

    fn attributes(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        // The library's safe interface takes the stride from a type, so each stride that is allowed needs one.
        macro_rules! by_stride {
            ($($words:literal)*) => {
                match self.byte_stride {
                    $(stride if stride == 4 * $words => vertices::<$words>(bytes, self.count),)*
                    _ => None,
                }
            };
        }
        let mut words = by_stride!(
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
        )?;
        match (&self.filter, self.byte_stride) {
            (MeshoptFilter::None, _) => {}
            (MeshoptFilter::Octahedral, 4) => meshopt::decode_filter_oct(fours::<i8>(&mut words)),
            (MeshoptFilter::Octahedral, 8) => meshopt::decode_filter_oct(fours::<i16>(&mut words)),
            (MeshoptFilter::Quaternion, 8) => meshopt::decode_filter_quat(fours(&mut words)),
            (MeshoptFilter::Exponential, _) => meshopt::decode_filter_exp(words.as_chunks_mut::<1>().0),
            (MeshoptFilter::Color, 4) => meshopt::decode_filter_color(fours::<u8>(&mut words)),
            (MeshoptFilter::Color, 8) => meshopt::decode_filter_color(fours::<u16>(&mut words)),
            _ => return None,
        }
        Some(cast_slice(&words).to_vec())
    }
}

fn fours<T: Pod>(words: &mut [u32]) -> &mut [[T; 4]] {
    cast_slice_mut(words)
}

fn vertices<const WORDS: usize>(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    let vertices: Vec<Vertex<WORDS>> = meshopt::decode_vertex_buffer(bytes, count).ok()?;
    Some(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}
