//! Primitives compressed by Draco.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use serde::Deserialize;
use stride_host::Result;

use super::accessors::Number;
use super::{Reader, extension};
use crate::document::{Attributes, Primitive};
use crate::fault;

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DracoExtension {
    buffer_view: usize,
    attributes: Attributes,
}

/// A decoded primitive.
pub(super) struct Draco {
    mesh: Mesh,
    /// Draco's own id for each semantic.
    attributes: Attributes,
}

impl Draco {
    /// None if the primitive is not compressed.
    pub(super) fn decode(reader: &Reader, primitive: &Primitive) -> Result<Option<Self>> {
        let Some(DracoExtension { buffer_view, attributes }) = extension(&primitive.extensions, EXTENSION)? else {
            return Ok(None);
        };
        // The budget went by the accessors' counts, so the stream is held to them, with room for exporters that
        // count vertices before Draco splits them.
        let counts = primitive.attributes.values().chain(&primitive.indices);
        let most = counts.filter_map(|&index| Some(reader.document.accessors.get(index)?.count.0)).max().unwrap_or(0);
        let bytes = most.saturating_mul(32 * (attributes.len() as u64 + 1));
        let limits = DecodeLimits::default().with_max_faces(most).with_max_points(most).with_max_decoded_bytes(bytes);
        let mut stream = DecoderBuffer::new(reader.buffers.view(buffer_view)?).with_limits(limits);
        let mut mesh = Mesh::new();
        let corrupt = |cause: String| fault(format!("the Draco data of buffer view {buffer_view} is corrupt: {cause}"));
        MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(|error| corrupt(error.to_string()))?;
        if mesh.num_points() as u64 > most {
            return Err(corrupt("it has more vertices than its accessors".into()));
        }
        Ok(Some(Self { mesh, attributes }))
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// An attribute, each number divided by `unit`; none if it was left uncompressed.
    pub(super) fn attribute<T: Number, const N: usize>(&self, semantic: &str, unit: f64) -> Option<Vec<[T; N]>> {
        let attribute = self.mesh.attribute_by_unique_id(u32::try_from(*self.attributes.get(semantic)?).ok()?)?;
        let numbers = attribute.read_f32s(self.mesh.num_points(), N);
        Some(numbers.as_chunks::<N>().0.iter().map(|row| row.map(|number| T::scaled(number.into(), unit))).collect())
    }
}
