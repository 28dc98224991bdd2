//! From a scene to a file that the Khronos validator accepts.

mod avatar;
mod binary;
mod clips;
mod devices;
mod materials;
mod meshes;
mod nodes;
mod skins;
mod textures;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use stride_host::{Result, WriteContext};
use stride_scene::{Properties, Scene};

use self::binary::Binary;
use crate::document::{self, Document, json};
use crate::losses::{Losses, Named};
use crate::{fault, glb};

/// What all the steps of writing share.
struct Writer<'a> {
    scene: &'a Scene,
    context: &'a WriteContext<'a>,
    storage: Storage,
    document: Document,
    binary: Binary<'a>,
    extensions: BTreeSet<&'a str>,
    losses: Losses,
}

/// Where the buffer and the images go.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Glb,
    SideFiles,
    DataUris,
}

pub(crate) fn file(scene: &Scene, context: &WriteContext) -> Result<Vec<u8>> {
    let storage = match (context.ending().as_str(), context.option("embed")) {
        ("gltf", Some("true")) => Storage::DataUris,
        ("gltf", _) => Storage::SideFiles,
        _ => Storage::Glb,
    };
    let (document, binary, extensions, losses) = (header(scene), Binary::default(), BTreeSet::new(), Losses::default());
    let mut writer = Writer { scene, context, storage, document, binary, extensions, losses };
    let (images, textures) = textures::write(&mut writer)?.into();
    materials::write(&mut writer, &textures);
    let meshes = meshes::write(&mut writer);
    devices::write(&mut writer);
    let carriers = nodes::write(&mut writer, &meshes);
    skins::write(&mut writer);
    clips::write(&mut writer, &carriers);
    avatar::write(&mut writer, &meshes, &images, &textures);
    writer.finish()
}

fn header(scene: &Scene) -> Document {
    let mut properties = scene.properties.clone();
    let asset = json::Asset {
        copyright: scene.copyright.clone(),
        // With no version in it, a new release changes no bytes without cause.
        generator: Some("stride".into()),
        extras: properties.remove(document::ASSET).and_then(|extras| serde_json::value::to_raw_value(&extras).ok()),
        ..json::Asset::default()
    };
    Document { asset: Some(asset), extras: extras(&properties), ..Document::default() }
}

impl Writer<'_> {
    fn finish(mut self) -> Result<Vec<u8>> {
        let length = self.binary.lay_out(&mut self.document);
        if length > 0 {
            let uri = (self.storage != Storage::Glb).then(|| {
                let mut bytes = Vec::with_capacity(length);
                self.binary.append_to(&mut bytes).map_err(|error| fault(error.to_string()))?;
                self.store(".bin", "application/octet-stream", bytes)
            });
            let (byte_length, uri) = (length.into(), uri.transpose()?);
            self.document.buffers.push(json::Buffer { byte_length, uri, name: None, extensions: None, extras: None });
        }
        let used = self.extensions.into_iter().map(String::from).chain(self.document.extensions_used);
        self.document.extensions_used = used.collect::<BTreeSet<_>>().into_iter().collect();
        self.losses.report(self.context);
        let failed = |error| fault(format!("the JSON cannot be written: {error}"));
        if self.storage != Storage::Glb {
            return Ok((serde_json::to_string_pretty(&self.document).map_err(failed)? + "\n").into_bytes());
        }
        let mut file = self.context.spool();
        glb::join(self.document, length, &mut file, |file| self.binary.append_to(file))?;
        Ok(self.context.unspool(file))
    }

    /// Stores bytes for a `.gltf` file, and returns their URI. A side file is named as the main one, plus `suffix`.
    fn store(&self, suffix: &str, media_type: &str, bytes: Vec<u8>) -> Result<String> {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        if self.storage == Storage::DataUris {
            return Ok(format!("data:{media_type};base64,{}", STANDARD.encode(bytes)));
        }
        let name = format!("{}{suffix}", self.context.path().file_stem().unwrap_or_default().to_string_lossy());
        self.context.side_file(&name, bytes)?;
        Ok(utf8_percent_encode(&name, ESCAPED).to_string())
    }
}

/// Brings one item's numbers within the ranges that glTF allows, with a warning.
#[derive(Clone, Copy)]
struct Clamp<'a>(&'a Losses, Named<'a>);

impl Clamp<'_> {
    const ANY: RangeInclusive<f32> = f32::MIN..=f32::MAX;
    const POSITIVE: RangeInclusive<f32> = 1e-6..=f32::MAX;

    fn to(self, range: RangeInclusive<f32>, what: &str, number: f32) -> f32 {
        let clamped = if number.is_nan() { 0.0 } else { number }.clamp(*range.start(), *range.end());
        // Exporters' rounding is not worth a warning.
        if number.is_nan() || (clamped - number).abs() > 1e-3 {
            self.0.add("clamped-value", self.1, format!("its {what} is brought within the range that glTF allows"));
        }
        clamped
    }
}

fn extras(properties: &Properties) -> json::Extras {
    extras_with(properties, None)
}

/// The same with one more, and no copy of the others: a crowd's footfalls are many.
fn extras_with(properties: &Properties, more: Option<(&str, Value)>) -> json::Extras {
    let own = properties.iter().map(|(name, value)| (name.as_str(), value));
    let all: BTreeMap<&str, &Value> = own.chain(more.as_ref().map(|(name, value)| (*name, value))).collect();
    (!all.is_empty()).then(|| serde_json::value::to_raw_value(&all).ok())?
}

fn name(name: &str) -> Option<String> {
    (!name.is_empty()).then(|| name.into())
}

/// An `extensions` object that holds one extension.
fn extension(name: &str, body: impl Serialize) -> Properties {
    Properties::from_iter([(name.into(), serde_json::to_value(body).unwrap_or_default())])
}

fn index<T>(index: usize) -> json::Index<T> {
    json::Index::new(index as u32)
}

/// Appends an item and returns its index.
fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}

fn unless<T: PartialEq>(default: T, value: T) -> Option<T> {
    (value != default).then_some(value)
}
