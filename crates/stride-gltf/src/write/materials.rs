//! Materials, their extensions and their variants.

use serde_json::{Value, json};
use stride_scene::{AlphaMode, Material, MaterialExtension, Properties, TextureUse};

use super::meshes::MOST_UV_SETS;
use super::{Clamp, Writer, extension, extras, name, unless};
use crate::document::{self, Pbr, Slot, UV_TRANSFORM, UvTransform, VARIANTS, Variant, Variants};
use crate::losses::Named;

const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// `textures` holds the index that each of the scene's textures was given.
pub(super) fn write(writer: &mut Writer, textures: &[Option<usize>]) {
    for (index, source) in writer.scene.materials.iter().enumerate() {
        let clamp = Clamp(&writer.losses, Named::new("material", index, &*source.name));
        let material = MaterialWriter { textures, clamp }.material(source);
        writer.extensions.extend(source.extensions.keys().map(String::as_str));
        writer.extensions.extend(material.extensions.contains_key(EMISSIVE_STRENGTH).then_some(EMISSIVE_STRENGTH));
        writer.extensions.extend(source.textures().any(|slot| slot.transform.is_some()).then_some(UV_TRANSFORM));
        writer.document.materials.push(material);
    }
    if !writer.scene.variants.is_empty() {
        let variants = writer.scene.variants.iter().map(|name| Variant { name: Some(name.clone()) }).collect();
        writer.document.extensions.extend(extension(VARIANTS, Variants { variants, mappings: Vec::new() }));
        writer.extensions.insert(VARIANTS);
    }
}

/// What the parts of one material are written with.
struct MaterialWriter<'a> {
    textures: &'a [Option<usize>],
    clamp: Clamp<'a>,
}

impl MaterialWriter<'_> {
    fn material(&self, source: &Material) -> document::Material {
        let share = |what: &str, number: f32| self.clamp.to(0.0..=1.0, what, number);
        let slot = |slot: &Option<TextureUse>| self.slot(slot.as_ref()?);
        let extensions = source.extensions.iter().map(|(name, body)| (name.clone(), self.extension(body)));
        let mut extensions: Properties = extensions.collect();
        let emissive = self.emissive(source.emissive, &mut extensions);
        let (alpha_mode, alpha_cutoff) = match source.alpha {
            AlphaMode::Opaque => (None, None),
            AlphaMode::Mask(cutoff) => (Some("MASK".into()), Some(self.clamp.to(0.0..=f32::MAX, "cutoff", cutoff))),
            AlphaMode::Blend => (Some("BLEND".into()), None),
        };
        document::Material {
            name: name(&source.name),
            pbr_metallic_roughness: Some(Pbr {
                base_color_factor: unless([1.0; 4], source.base_color.map(|channel| share("colour", channel))),
                base_color_texture: slot(&source.base_color_texture),
                metallic_factor: unless(1.0, share("metalness", source.metallic)),
                roughness_factor: unless(1.0, share("roughness", source.roughness)),
                metallic_roughness_texture: slot(&source.metallic_roughness_texture),
            }),
            normal_texture: slot(&source.normal_texture),
            occlusion_texture: slot(&source.occlusion_texture).map(|slot| Slot {
                strength: slot.scale.map(|strength| share("occlusion", strength)),
                scale: None,
                ..slot
            }),
            emissive_texture: slot(&source.emissive_texture),
            emissive_factor: unless([0.0; 3], emissive),
            alpha_mode,
            alpha_cutoff,
            double_sided: source.double_sided,
            extensions,
            extras: extras(&source.properties),
        }
    }

    /// The factor may not pass 1, so any more goes into an extension.
    fn emissive(&self, color: [f32; 3], extensions: &mut Properties) -> [f32; 3] {
        let color = color.map(|channel| self.clamp.to(0.0..=f32::MAX, "emission", channel));
        let peak = color.into_iter().fold(1.0, f32::max);
        if peak > 1.0 {
            let stated = extensions.get(EMISSIVE_STRENGTH).and_then(|body| body["emissiveStrength"].as_f64());
            let strength = stated.unwrap_or(1.0) * f64::from(peak);
            extensions.insert(EMISSIVE_STRENGTH.into(), json!({ "emissiveStrength": strength }));
        }
        color.map(|channel| channel / peak)
    }

    fn extension(&self, source: &MaterialExtension) -> Value {
        let mut body = source.values.clone();
        for (key, slot) in &source.textures {
            body.extend(self.slot(slot).into_iter().flat_map(|slot| extension(key, slot)));
        }
        body.into()
    }

    fn slot(&self, source: &TextureUse) -> Option<Slot> {
        let finite = |number: f32| self.clamp.to(Clamp::ANY, "texture setting", number);
        let transform = source.transform.map(|transform| UvTransform {
            offset: unless([0.0; 2], transform.offset.map(finite)),
            rotation: unless(0.0, finite(transform.rotation)),
            scale: unless([1.0; 2], transform.scale.map(finite)),
            tex_coord: None,
        });
        Some(Slot {
            index: Some(self.textures[source.texture.index()]?),
            tex_coord: unless(0, source.uv_set).filter(|&set| set < MOST_UV_SETS),
            scale: unless(1.0, finite(source.strength)),
            strength: None,
            extensions: transform.map(|transform| extension(UV_TRANSFORM, transform)).unwrap_or_default(),
        })
    }
}
