//! What FBX has no place for, kept as JSON in one hidden property of an object so that a round trip restores it.
//!
//! Other programs ignore the property, but may carry it along while they change what it describes. So it is
//! trusted only in a file whose creator is still stride. Files outlive releases: fields may be added, never changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stride_scene::{
    AlphaMode, Filter, ImageId, Material, MaterialExtension, Properties, Texture, TextureId, TextureUse, UvTransform,
    Wrap,
};

/// The name of the property.
pub(crate) const PROPERTY: &str = "StrideRecord";

/// The creator that our files name. It has no version, so that a new release does not change every file.
pub(crate) const CREATOR: &str = "stride";

/// The record of any object. Each kind of object uses a few of the fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    /// The true name, where FBX needs one that is unique or not empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// The user properties whose strings stand for JSON.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) json: Vec<String>,
    /// Custom properties whose names mean something else in FBX.
    #[serde(skip_serializing_if = "Properties::is_empty")]
    pub(crate) reserved: Properties,
    /// The object is not the scene's: a model that holds its parent's second attribute, or the default material.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stand_in: bool,
    /// A model is a limb only because a skin uses it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unmarked_bone: bool,
    /// A take's frames a second, where they are not the file's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rate: Option<f64>,
    /// A take's seconds, where it was lengthened to end on a frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) duration: Option<f64>,
    /// A camera's aspect follows the viewport.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) any_aspect: bool,
    /// A camera has no far plane.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) endless: bool,
    /// The primitives of a mesh, where its materials alone do not tell them apart or it was given normals.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) parts: Vec<MeshRun>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) material: Option<ExactMaterial>,
    /// The document's textures. Their images are its first videos, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) textures: Vec<Sampling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) copyright: Option<String>,
}

/// A run of a mesh's triangles, and which of the mesh's attributes are its own rather than filling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeshRun {
    pub(crate) triangles: usize,
    pub(crate) normals: bool,
    pub(crate) tangents: bool,
    pub(crate) uvs: usize,
    pub(crate) colors: usize,
}

/// A material exactly, without its name and custom properties.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ExactMaterial {
    base_color: [f32; 4],
    metallic: f32,
    roughness: f32,
    emissive: [f32; 3],
    #[serde(with = "AlphaModeJson")]
    alpha: AlphaMode,
    double_sided: bool,
    /// Base colour, metalness and roughness, normal, occlusion, emission.
    textures: [Option<TextureSlot>; 5],
    extensions: BTreeMap<String, (Properties, BTreeMap<String, TextureSlot>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AlphaMode", rename_all = "lowercase")]
enum AlphaModeJson {
    Opaque,
    Mask(f32),
    Blend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TextureSlot {
    texture: usize,
    uv_set: usize,
    /// Offset, rotation and scale.
    transform: Option<([f32; 2], f32, [f32; 2])>,
    strength: f32,
}

impl From<&TextureUse> for TextureSlot {
    fn from(slot: &TextureUse) -> Self {
        let transform = slot.transform.map(|uv| (uv.offset, uv.rotation, uv.scale));
        Self { texture: slot.texture.index(), uv_set: slot.uv_set, transform, strength: slot.strength }
    }
}

impl From<TextureSlot> for TextureUse {
    fn from(slot: TextureSlot) -> Self {
        let transform = slot.transform.map(|(offset, rotation, scale)| UvTransform { offset, rotation, scale });
        Self { texture: TextureId::new(slot.texture), uv_set: slot.uv_set, transform, strength: slot.strength }
    }
}

impl From<&Material> for ExactMaterial {
    fn from(material: &Material) -> Self {
        let &Material { base_color, metallic, roughness, emissive, alpha, double_sided, .. } = material;
        let textures = [
            &material.base_color_texture,
            &material.metallic_roughness_texture,
            &material.normal_texture,
            &material.occlusion_texture,
            &material.emissive_texture,
        ]
        .map(|slot| slot.as_ref().map(TextureSlot::from));
        let extensions = material.extensions.iter().map(|(name, extension)| {
            let slots = extension.textures.iter().map(|(name, slot)| (name.clone(), slot.into()));
            (name.clone(), (extension.values.clone(), slots.collect()))
        });
        let extensions = extensions.collect();
        Self { base_color, metallic, roughness, emissive, alpha, double_sided, textures, extensions }
    }
}

impl From<ExactMaterial> for Material {
    fn from(surface: ExactMaterial) -> Self {
        let ExactMaterial { base_color, metallic, roughness, emissive, alpha, double_sided, textures, extensions } =
            surface;
        let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
            textures.map(|slot| slot.map(TextureUse::from));
        let extensions = extensions.into_iter().map(|(name, (values, slots))| {
            let textures = slots.into_iter().map(|(name, slot)| (name, slot.into())).collect();
            (name, MaterialExtension { values, textures })
        });
        Self {
            base_color,
            base_color_texture,
            metallic,
            roughness,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive,
            emissive_texture,
            alpha,
            double_sided,
            extensions: extensions.collect(),
            ..Self::default()
        }
    }
}

/// A texture exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sampling {
    name: String,
    image: usize,
    /// Places in [`WRAPS`].
    wrap: [usize; 2],
    /// Whether each of the three filters is linear.
    linear: [Option<bool>; 3],
}

const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp];

impl From<&Texture> for Sampling {
    fn from(texture: &Texture) -> Self {
        let filters = [texture.magnify, texture.minify, texture.mipmap];
        Self {
            name: texture.name.clone(),
            image: texture.image.index(),
            wrap: texture.wrap.map(|wrap| WRAPS.iter().position(|&known| known == wrap).unwrap_or(0)),
            linear: filters.map(|filter| filter.map(|filter| filter == Filter::Linear)),
        }
    }
}

impl From<Sampling> for Texture {
    fn from(sampling: Sampling) -> Self {
        let filter = |linear| if linear { Filter::Linear } else { Filter::Nearest };
        let [magnify, minify, mipmap] = sampling.linear.map(|linear| linear.map(filter));
        let wrap = sampling.wrap.map(|place| WRAPS.get(place).copied().unwrap_or(Wrap::Repeat));
        Self { name: sampling.name, image: ImageId::new(sampling.image), wrap, magnify, minify, mipmap }
    }
}
