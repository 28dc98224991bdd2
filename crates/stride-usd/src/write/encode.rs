//! A document as bytes, by `openusd`'s writers.

use std::io::Cursor;

use openusd::sdf::{self, SpecType, Value, Variability};
use openusd::{gf, usda, usdc, usdz};
use stride_host::{Error, Result};

use super::document::UsdDocument;
use super::mend;
use super::textures::TextureFiles;
use crate::fault;

pub(super) fn text(mut document: UsdDocument) -> Result<Vec<u8>> {
    for (field, value) in document.specs.values_mut().flat_map(|spec| &mut spec.fields) {
        respell(value);
        // The writer leaves the brackets off a list of one schema, and Pixar's parser needs them.
        if let Value::TokenListOp(list) = value {
            (*field, *value) = (format!("prepend {field}"), Value::TokenVec(list.flatten()));
        }
    }
    let mut bytes = Vec::new();
    usda::TextWriter::write(&sdf::Data::from_specs(document.specs), &mut bytes).map_err(failed)?;
    Ok(bytes)
}

pub(super) fn binary(mut document: UsdDocument) -> Result<Vec<u8>> {
    for spec in document.specs.values_mut() {
        // In text, this goes without saying.
        if spec.ty == SpecType::Relationship {
            spec.add("variability", Variability::Uniform);
        }
        // Strings end with a zero.
        if let Some(Value::String(name)) = spec.get_mut("displayName") {
            name.retain(|letter| letter != '\0');
        }
    }
    let mut bytes = Cursor::new(Vec::new());
    usdc::CrateWriter::write(&sdf::Data::from_specs(document.specs), &mut bytes).map_err(failed)?;
    mend::for_pixar(bytes.into_inner())
}

pub(super) fn package(layer: &[u8], images: &TextureFiles) -> Result<Vec<u8>> {
    let mut archive = usdz::ArchiveWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("scene.usdc", layer)].into_iter().chain(images.iter()) {
        archive.add_layer(name, bytes).map_err(failed)?;
    }
    Ok(archive.finish().map_err(failed)?.into_inner())
}

fn failed(cause: impl std::fmt::Display) -> Error {
    fault(format!("cannot be encoded: {cause:#}"))
}

/// The text writer escapes nothing, and prints a float with all the digits of a double.
fn respell(value: &mut Value) {
    fn short<T: bytemuck::Pod, U: bytemuck::Pod>(list: &[T]) -> Vec<U> {
        let doubles: Vec<f64> = bytemuck::cast_slice(list).iter().map(|&float| shortest(float)).collect();
        bytemuck::cast_slice(&doubles).to_vec()
    }
    *value = match value {
        Value::Dictionary(entries) => return entries.values_mut().for_each(respell),
        Value::TimeSamples(samples) => return samples.iter_mut().for_each(|(_, value)| respell(value)),
        Value::String(text) => Value::String(escape(text)),
        Value::Float(float) => Value::Double(shortest(*float)),
        Value::Vec2f(one) => Value::Vec2d(short::<_, gf::Vec2d>(&[*one])[0]),
        Value::Vec3f(one) => Value::Vec3d(short::<_, gf::Vec3d>(&[*one])[0]),
        Value::Vec4f(one) => Value::Vec4d(short::<_, gf::Vec4d>(&[*one])[0]),
        Value::Quatf(one) => Value::Quatd(short::<_, gf::Quatd>(&[*one])[0]),
        Value::FloatVec(list) => Value::DoubleVec(short(list)),
        Value::Vec2fVec(list) => Value::Vec2dVec(short(list)),
        Value::Vec3fVec(list) => Value::Vec3dVec(short(list)),
        Value::Vec4fVec(list) => Value::Vec4dVec(short(list)),
        Value::QuatfVec(list) => Value::QuatdVec(short(list)),
        _ => return,
    };
}

/// The double of fewest decimals that rounds to a float.
fn shortest(float: f32) -> f64 {
    /// The highest power of ten that a double holds exactly.
    const MOST_DECIMALS: usize = 22;
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(MOST_DECIMALS + 1);
    let mut rounded = scales.map(|scale: f64| (f64::from(float) * scale).round() / scale);
    rounded.find(|&double| double as f32 == float).unwrap_or(float.into())
}

/// The writer puts a string in whichever quotes it lacks, so one kind is enough to escape.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '\\' => escaped.push_str("\\\\"),
            '\n' => escaped.push_str("\\n"),
            '\'' | '\0'..='\x1f' => escaped.push_str(&format!("\\x{:02x}", u32::from(letter))),
            _ => escaped.push(letter),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_printed_as_briefly_as_they_are_exact() {
        for float in [0.1_f32, -2.5, 1.0 / 3.0, 123_456.79, 1e-7, 16_777_216.0] {
            assert_eq!(shortest(float).to_string(), float.to_string());
        }
        assert_eq!(shortest(1e-40) as f32, 1e-40);
    }
}
