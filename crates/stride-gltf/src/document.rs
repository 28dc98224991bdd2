//! The JSON of a glTF file.
//!
//! Types are declared here only where the `gltf` crate's lose something: a scene with no nodes, a channel with no
//! node, the names of custom attributes, and the texture slots of extensions. Two more are declared for their size.

use std::borrow::Cow;
use std::collections::BTreeMap;

pub(crate) use gltf::json;
use gltf::json::validation::{Checked, USize64};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stride_host::{Result, text};
use stride_scene::Properties;

use crate::{fault, glb};

pub(crate) const LIGHTS: &str = "KHR_lights_punctual";
pub(crate) const VARIANTS: &str = "KHR_materials_variants";
pub(crate) const VISIBILITY: &str = "KHR_node_visibility";
pub(crate) const UV_TRANSFORM: &str = "KHR_texture_transform";

/// The media types that need an extension of the texture, and that extension.
pub(crate) const IMAGE_EXTENSIONS: [(&str, &str); 2] =
    [("image/webp", "EXT_texture_webp"), ("image/ktx2", "KHR_texture_basisu")];

/// The extra of an animation that holds its frame rate, for which glTF has no field.
pub(crate) const RATE: &str = "stride_rate";
/// The extra of a mesh that, by every tool's custom, names its morph targets.
pub(crate) const TARGET_NAMES: &str = "targetNames";
/// The scene's property that holds the extras of `asset`, where Sketchfab puts the author and the licence.
pub(crate) const ASSET: &str = "gltf_asset";

/// Declares structs whose fields may all be left out, and are left out when they have their default.
macro_rules! optional_fields {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Default, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub(crate) struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "Absent::is_absent")] pub(crate) $field: $type,)*
        }
    )*};
}

trait Absent {
    fn is_absent(&self) -> bool;
}

macro_rules! absent {
    ($($(<$parameter:ident>)? for $type:ty: $test:expr;)*) => {$(
        impl$(<$parameter>)? Absent for $type {
            fn is_absent(&self) -> bool {
                $test(self)
            }
        }
    )*};
}

absent! {
    <T> for Option<T>: Option::is_none;
    <T> for Vec<T>: Vec::is_empty;
    for String: String::is_empty;
    for Cow<'_, str>: str::is_empty;
    for Properties: Properties::is_empty;
    for Attributes: Attributes::is_empty;
    for bool: std::ops::Not::not;
}

/// Accessors by semantic.
pub(crate) type Attributes = BTreeMap<String, usize>;

optional_fields! {
    Document {
        asset: Option<json::Asset>,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Stage>,
        nodes: Vec<json::Node>,
        meshes: Vec<Mesh>,
        skins: Vec<json::Skin>,
        cameras: Vec<json::Camera>,
        materials: Vec<Material>,
        textures: Vec<json::Texture>,
        samplers: Vec<json::texture::Sampler>,
        images: Vec<json::Image>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<json::buffer::View>,
        buffers: Vec<json::Buffer>,
        extensions: Properties,
        extras: json::Extras,
    }
    Stage {
        name: Option<String>,
        nodes: Vec<usize>,
        extras: json::Extras,
    }
    Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
        extras: json::Extras,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: Properties,
        extras: json::Extras,
    }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Option<Pbr>,
        normal_texture: Option<Slot>,
        occlusion_texture: Option<Slot>,
        emissive_texture: Option<Slot>,
        emissive_factor: Option<[f32; 3]>,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: Properties,
        extras: json::Extras,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<Slot>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<Slot>,
    }
    /// Any use of a texture by a material.
    Slot {
        index: Option<usize>,
        tex_coord: Option<usize>,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: Properties,
    }
    UvTransform {
        offset: Option<[f32; 2]>,
        rotation: Option<f32>,
        scale: Option<[f32; 2]>,
        tex_coord: Option<usize>,
    }
    Animation {
        name: Option<String>,
        channels: Vec<Channel>,
        samplers: Vec<KeySampler>,
        extras: json::Extras,
    }
    Channel {
        sampler: Option<json::Index<KeySampler>>,
        target: Option<Target>,
    }
    Target {
        node: Option<json::Index<json::Node>>,
        path: Cow<'static, str>,
        extensions: Properties,
    }
    Lights {
        lights: Vec<Light>,
    }
    Light {
        name: String,
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f64>,
        range: Option<f64>,
        spot: Option<Spot>,
        extras: Option<Value>,
    }
    Spot {
        inner_cone_angle: Option<f64>,
        outer_cone_angle: Option<f64>,
    }
    /// The extension for material variants: the file's has `variants`, and a primitive's has `mappings`.
    Variants {
        variants: Vec<Variant>,
        mappings: Vec<Mapping>,
    }
    Variant {
        name: Option<String>,
    }
    Mapping {
        material: Option<usize>,
        variants: Vec<usize>,
    }
}

/// Less than a third the size of the `gltf` crate's. A crowd has one for each joint that moves.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(crate) struct Accessor {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) buffer_view: Option<json::Index<json::buffer::View>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) byte_offset: Option<USize64>,
    pub(crate) count: USize64,
    pub(crate) component_type: Checked<json::accessor::GenericComponentType>,
    #[serde(rename = "type")]
    pub(crate) shape: Checked<json::accessor::Type>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) min: Option<Box<Value>>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) max: Option<Box<Value>>,
    #[serde(default, skip_serializing_if = "Absent::is_absent")]
    pub(crate) normalized: bool,
    #[serde(skip_serializing)]
    pub(crate) name: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sparse: Option<Box<json::accessor::sparse::Sparse>>,
}

/// Likewise, and a crowd has one for each joint.
#[derive(Clone, Serialize, Deserialize)]
#[serde(expecting = "an object")]
pub(crate) struct KeySampler {
    pub(crate) input: json::Index<Accessor>,
    #[serde(default)]
    pub(crate) interpolation: Checked<json::animation::Interpolation>,
    pub(crate) output: json::Index<Accessor>,
}

impl Document {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim_end_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\x1a'));
        let parsed = serde_json::from_str::<Self>(text).or_else(|error| match without_absent_indices(text) {
            Some(mended) => Self::deserialize(mended),
            None => Err(error),
        });
        let version = match &parsed {
            Ok(document) => document.asset.as_ref().map(|asset| asset.version.clone()),
            Err(_) => version(text),
        };
        match (parsed, version) {
            (_, Some(version)) if !version.starts_with('2') => Err(glb::unsupported_version(&version).into()),
            (Ok(document), Some(_)) => Ok(document),
            (Ok(_), None) => Err(fault("this JSON is not glTF: it has no 'asset'")),
            (Err(error), _) if error.is_eof() => Err(fault("the file is cut short: its JSON does not end")),
            (Err(error), _) if error.is_syntax() => Err(fault(format!("the JSON is malformed: {error}"))),
            (Err(error), _) => Err(fault(format!("the JSON is not valid glTF: {error}"))),
        }
    }
}

/// The JSON less each index of -1, if it has any. UniVRM and others have written that for an item that is absent.
fn without_absent_indices(text: &str) -> Option<Value> {
    const INDICES: &str =
        "bufferView camera index indices inverseBindMatrices material mesh node sampler scene skeleton skin source";
    let is_index = |key: &str| INDICES.split(' ').any(|index| index == key) || !key.contains(char::is_lowercase);
    let (mut root, mut any) = (serde_json::from_str::<Value>(text).ok()?, false);
    let mut waiting = vec![&mut root];
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => {
                let count = fields.len();
                fields.retain(|key, value| !(*value == -1 && is_index(key)));
                any |= fields.len() < count;
                waiting.extend(fields.iter_mut().filter(|(key, _)| *key != "extras").map(|(_, value)| value));
            }
            _ => {}
        }
    }
    any.then_some(root)
}

/// Whether a file is JSON that states a glTF version.
pub(crate) fn is_gltf(bytes: &[u8]) -> bool {
    text::start(bytes).starts_with('{') && version(&text::decode(bytes)).is_some()
}

fn version(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Header {
        asset: json::Asset,
    }
    Some(serde_json::from_str::<Header>(text).ok()?.asset.version)
}
