//! Labelled values that are compared by tolerance. Snapshots print them, and diffs name those that changed.

use std::fmt;

use serde_json::Value as Json;
use stride_scene::{AlphaMode, LightKind, Material, Node, Projection, Properties, Scene, TextureUse, notes};

use crate::wording::fixed;

/// A label and its values.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fact {
    pub(crate) label: String,
    pub(crate) values: Vec<Datum>,
    /// What each number is taken to be when the fact is left out.
    pub(crate) usual: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Datum {
    Text(String),
    /// With no decimals it is a count, and exact.
    Number {
        value: f64,
        decimals: usize,
    },
    /// Parts numbers into groups, for the eye.
    Bar,
}

impl Fact {
    pub(crate) fn new(label: &str, values: impl IntoIterator<Item = Datum>) -> Self {
        Self { label: label.into(), values: values.into_iter().collect(), usual: None }
    }

    pub(crate) fn flag(label: &str) -> Self {
        Self::new(label, [])
    }

    pub(crate) fn text(label: &str, text: impl Into<String>) -> Self {
        Self::new(label, [Datum::Text(text.into())])
    }

    pub(crate) fn count(label: &str, count: usize) -> Self {
        Self::numbers(label, [count as f64], 0)
    }

    pub(crate) fn numbers(label: &str, numbers: impl IntoIterator<Item = impl Into<f64>>, decimals: usize) -> Self {
        Self::new(label, numbers.into_iter().map(|value| Datum::number(value.into(), decimals)))
    }

    /// Lets it be left out when all its numbers are `usual`.
    pub(crate) fn unless(self, usual: f64) -> Self {
        Self { usual: Some(usual), ..self }
    }

    /// Whether it says anything, once rounded.
    pub(crate) fn is_printed(&self) -> bool {
        !self.is_usual(0.5)
    }

    /// Whether it is near enough to its usual value to match a list that leaves it out.
    pub(crate) fn may_be_absent(&self) -> bool {
        self.is_usual(SLACK)
    }

    fn is_usual(&self, steps: f64) -> bool {
        self.usual.is_some_and(|usual| {
            self.values.iter().all(|value| match *value {
                Datum::Number { value, decimals } => (value - usual).abs() < steps * step(decimals),
                Datum::Text(_) => false,
                Datum::Bar => true,
            })
        })
    }

    fn agrees_with(&self, old: &Self) -> bool {
        self.values.len() == old.values.len()
            && self.values.iter().zip(&old.values).all(|pair| match pair {
                (&Datum::Number { value, decimals: decimals @ 1.. }, Datum::Number { value: old, .. }) => {
                    (value - old).abs() <= SLACK * step(decimals)
                }
                (Datum::Number { value, .. }, Datum::Number { value: old, .. }) => value == old,
                (new, old) => new == old,
            })
    }
}

/// How far a number may lie from a stored one, in steps of its last decimal: half for rounding, one for noise.
const SLACK: f64 = 1.5;

fn step(decimals: usize) -> f64 {
    libm::pow(10.0, -(decimals as f64))
}

impl Datum {
    pub(crate) fn number(value: f64, decimals: usize) -> Self {
        // Huge transforms can overflow, and what is printed must parse.
        Self::Number { value: if value.is_finite() { value } else { 0.0 }, decimals }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)?;
        self.values.iter().try_for_each(|value| match value {
            Datum::Text(text) => write!(f, " {}", Json::from(text.as_str())),
            Datum::Number { value, decimals } => match fixed(*value, *decimals) {
                text if text.contains('.') => write!(f, " {}", text.trim_end_matches('0').trim_end_matches('.')),
                text => write!(f, " {text}"),
            },
            Datum::Bar => f.write_str(" |"),
        })
    }
}

/// The labels whose values differ by more than the precision of `new` allows.
pub(crate) fn changed<'a>(old: &'a [Fact], new: &'a [Fact]) -> Vec<&'a str> {
    let find = |facts: &'a [Fact], label: &str| facts.iter().find(|fact| fact.label == label);
    let differs = |new: &&Fact| find(old, &new.label).map_or(!new.may_be_absent(), |old| !new.agrees_with(old));
    let gone = old.iter().filter(|old| find(new, &old.label).is_none() && !old.may_be_absent());
    new.iter().filter(differs).chain(gone).map(|fact| fact.label.as_str()).collect()
}

/// How a material looks. Textures are known by their content, since formats rename them.
pub(crate) fn of_material(scene: &Scene, material: &Material) -> Vec<Fact> {
    let mut facts = vec![
        Fact::numbers("color", material.base_color, 3),
        Fact::numbers("metallic", [material.metallic], 3),
        Fact::numbers("roughness", [material.roughness], 3),
        Fact::numbers("emissive", material.emissive, 3).unless(0.0),
    ];
    facts.extend(match material.alpha {
        AlphaMode::Opaque => None,
        AlphaMode::Mask(cutoff) => Some(Fact::numbers("mask", [cutoff], 3)),
        AlphaMode::Blend => Some(Fact::flag("blend")),
    });
    facts.extend(material.double_sided.then(|| Fact::flag("double-sided")));
    let slots = [
        ("color-texture", &material.base_color_texture),
        ("metallic-roughness-texture", &material.metallic_roughness_texture),
        ("normal-texture", &material.normal_texture),
        ("occlusion-texture", &material.occlusion_texture),
        ("emissive-texture", &material.emissive_texture),
    ];
    facts.extend(slots.iter().filter_map(|(label, slot)| Some(Fact::new(label, texture(scene, slot.as_ref()?)))));
    let mut extensions = Vec::new();
    for (name, extension) in &material.extensions {
        extensions.push(Datum::Text(name.clone()));
        flatten_all(&extension.values, &mut extensions);
        extensions.extend(extension.textures.values().flat_map(|slot| texture(scene, slot)));
    }
    facts.push(Fact::new("extensions", extensions).unless(0.0));
    facts
}

fn texture(scene: &Scene, slot: &TextureUse) -> Vec<Datum> {
    let mut values = vec![Datum::Text(fingerprint(&scene[scene[slot.texture].image].bytes))];
    let ([u, v], rotation, [width, height]) =
        slot.transform.map_or(([0.0; 2], 0.0, [1.0; 2]), |placed| (placed.offset, placed.rotation, placed.scale));
    let settings = [slot.uv_set as f32, slot.strength, u, v, rotation, width, height];
    values.extend(settings.map(|setting| Datum::number(setting.into(), 3)));
    values
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
pub(crate) fn fingerprint(bytes: &[u8]) -> String {
    let hash = bytes.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

/// What a node holds besides a mesh.
pub(crate) fn of_attachments(scene: &Scene, node: &Node) -> Vec<Fact> {
    let camera = node.camera.map(|camera| match scene[camera].projection {
        Projection::Perspective { vertical_fov, .. } => Fact::numbers("camera", [vertical_fov.to_degrees()], 2),
        Projection::Orthographic { half_height, .. } => Fact::numbers("flat-camera", [2.0 * half_height], 3),
    });
    let light = node.light.map(|light| {
        let (label, cone) = match scene[light].kind {
            LightKind::Directional => ("sun", None),
            LightKind::Point => ("lamp", None),
            LightKind::Spot { outer, .. } => ("spot", Some(outer.to_degrees())),
        };
        let color = scene[light].color.map(f64::from);
        Fact::numbers(label, color.into_iter().chain([scene[light].intensity]).chain(cone), 2)
    });
    [camera, light, (node.hidden && node.mesh.is_some()).then(|| Fact::flag("hidden"))].into_iter().flatten().collect()
}

/// A user's custom properties, without stride's own notes.
pub(crate) fn of_properties(properties: &Properties) -> Fact {
    let mut values = Vec::new();
    flatten_all(properties.iter().filter(|(name, _)| *name != notes::KEY), &mut values);
    Fact::new("properties", values).unless(0.0)
}

fn flatten_all<'a>(fields: impl IntoIterator<Item = (&'a String, &'a Json)>, values: &mut Vec<Datum>) {
    for (name, json) in fields {
        values.push(Datum::Text(name.clone()));
        flatten(json, values);
    }
}

fn flatten(json: &Json, values: &mut Vec<Datum>) {
    match json {
        Json::Number(number) => values.push(Datum::number(number.as_f64().unwrap_or(0.0), 3)),
        Json::String(text) => values.push(Datum::Text(text.clone())),
        Json::Array(items) => items.iter().for_each(|item| flatten(item, values)),
        Json::Object(fields) => flatten_all(fields, values),
        Json::Null | Json::Bool(_) => values.push(Datum::Text(json.to_string())),
    }
}
