//! Lambert, Phong and the PBR materials of each tool, as metalness and roughness.

use std::collections::BTreeSet;

use glam::DVec3;
use serde_json::{Value, json};
use stride_host::ReadContext;
use stride_scene::{AlphaMode, Material, MaterialId, Scene, TextureUse};
use ufbx::{MaterialMap, ShaderType};

use super::textures::{self, ImageChannel, TextureReader};
use super::{math, properties};
use crate::USUAL_SPECULAR;
use crate::record::Sampling;
use crate::warn_of;

/// Adds the file's materials to the scene, and says where each went. `recorded` holds the textures of our own files.
pub(super) fn read(
    file: &ufbx::Scene,
    recorded: Vec<Sampling>,
    scene: &mut Scene,
    context: &ReadContext,
) -> Vec<Option<MaterialId>> {
    let is_restored = restore_textures(file, recorded, scene).is_some();
    let mut textures = TextureReader::new(file, context);
    let mut dropped = BTreeSet::new();
    let convert = |source: &ufbx::Material| {
        let (properties, record) = properties::read(file, &source.element.props);
        if record.stand_in {
            return None;
        }
        let material = record.material.filter(|_| is_restored).map(Material::from).unwrap_or_else(|| {
            let mut reader = MaterialReader {
                source,
                textures: &mut textures,
                scene,
                material: Material::default(),
                used: Vec::new(),
            };
            reader.read();
            dropped.extend(reader.unused_slots());
            reader.material
        });
        let name = record.name.unwrap_or_else(|| source.element.name.to_string());
        Some(scene.add_material(Material { name, properties, ..material }))
    };
    let ids = file.materials.iter().map(|source| &**source).map(convert).collect();
    warn_of(context, "texture-slot", "textures in slots that have no counterpart were dropped", dropped);
    ids
}

fn restore_textures(file: &ufbx::Scene, recorded: Vec<Sampling>, scene: &mut Scene) -> Option<()> {
    let restored: Vec<stride_scene::Texture> = recorded.into_iter().map(Into::into).collect();
    let count = restored.iter().map(|texture| texture.image.index() + 1).max().unwrap_or(0);
    let image = |video: &ufbx::Ref<ufbx::Video>| {
        let name = properties::read(file, &video.element.props).1.name;
        textures::embedded(name.as_deref().unwrap_or(&video.element.name), &video.content)
    };
    scene.images = file.videos.get(..count)?.iter().map(image).collect::<Option<_>>()?;
    scene.textures = restored;
    Some(())
}

/// Reads one material. Throughout, a texture takes the place of its map's value, as it does in the tools that write them.
struct MaterialReader<'a, 'b> {
    source: &'a ufbx::Material,
    textures: &'a mut TextureReader<'b>,
    scene: &'a mut Scene,
    material: Material,
    /// The file's textures that have been looked at.
    used: Vec<u32>,
}

fn number(map: &MaterialMap) -> Option<f64> {
    Some(map.value_vec4.x).filter(|value| map.has_value && value.is_finite())
}

fn color(map: &MaterialMap) -> Option<DVec3> {
    let color = if map.value_components == 1 { DVec3::splat(map.value_vec4.x) } else { math::triple(map.value_vec4) };
    (map.has_value && color.is_finite()).then_some(color)
}

impl MaterialReader<'_, '_> {
    fn read(&mut self) {
        self.base_color();
        self.metalness_and_roughness();
        self.emission();
        self.relief();
        self.material.double_sided = self.source.features.double_sided.enabled;
        if self.is_classic() {
            self.shine();
        } else {
            self.layers();
        }
    }

    fn is_classic(&self) -> bool {
        use ShaderType::*;
        matches!(self.source.shader_type, Unknown | FbxLambert | FbxPhong | BlenderPhong)
    }

    fn find(&mut self, map: &MaterialMap) -> Option<usize> {
        self.used.extend(map.texture.as_ref().map(|texture| texture.element.typed_id));
        self.textures.find(map)
    }

    fn texture(&mut self, map: &MaterialMap) -> Option<TextureUse> {
        let texture = self.find(map)?;
        self.textures.plain(texture, self.source, self.scene)
    }

    fn base_color(&mut self) {
        let (pbr, fbx) = (&self.source.pbr, &self.source.fbx);
        let picture = self.find(&pbr.base_color).or_else(|| self.find(&fbx.diffuse_color));
        let tint = if picture.is_some() { None } else { color(&pbr.base_color).or(color(&fbx.diffuse_color)) };
        let tint = tint.unwrap_or(DVec3::ONE) * number(&pbr.base_factor).unwrap_or(1.0);

        let mut masks = vec![&pbr.opacity];
        if self.is_classic() {
            masks.extend([&fbx.transparency_color, &fbx.transparency_factor]);
        }
        let mask = masks.into_iter().find_map(|map| self.find(map));
        let opacity = if mask.is_some() { 1.0 } else { self.opacity() };
        self.material.base_color = tint.extend(opacity).to_array().map(math::unit);
        // Exporters link the colour's picture to transparency as a matter of course, and blending spoils sorting.
        let mut is_own = |mask| picture.is_some_and(|picture| self.textures.is_same_picture(picture, mask));
        let mask =
            mask.map(|mask| (mask, is_own(mask))).filter(|&(mask, is_own)| self.textures.lets_through(mask, is_own));
        if mask.is_some() || self.material.base_color[3] < 1.0 {
            self.material.alpha = AlphaMode::Blend;
        }
        let packed = mask.filter(|(_, is_own)| !is_own).and_then(|(mask, _)| {
            let [red, green, blue] = [0, 1, 2]
                .map(|axis| picture.map_or(ImageChannel::Full, |picture| ImageChannel::Component(picture, axis)));
            self.textures.pack([red, green, blue, ImageChannel::Coverage(mask)], self.source, self.scene)
        });
        self.material.base_color_texture = packed.or_else(|| self.textures.plain(picture?, self.source, self.scene));
    }

    /// Tools disagree on whether the colour or the factor holds transparency, and leave the other at anything.
    /// The SDK's `Opacity` is their product; without it, this is the rule of Unity and Blender.
    fn opacity(&self) -> f64 {
        let fbx = &self.source.fbx;
        if !self.is_classic() {
            return color(&self.source.pbr.opacity).map_or(1.0, |opacity| opacity.element_sum() / 3.0);
        }
        let stated = self.source.element.props.props.iter().find(|prop| *prop.name == *"Opacity");
        let factor = number(&fbx.transparency_factor).unwrap_or(0.0);
        match stated {
            Some(opacity) => opacity.value_vec4.x,
            None if factor > 0.0 && factor < 1.0 => 1.0 - factor,
            None => 1.0 - factor * color(&fbx.transparency_color).map_or(0.0, |color| color.element_sum() / 3.0),
        }
    }

    fn metalness_and_roughness(&mut self) {
        let pbr = &self.source.pbr;
        let metal = self.find(&pbr.metalness);
        let (rough, gloss) = (self.find(&pbr.roughness), self.find(&pbr.glossiness));
        // A Phong map holds shininess, but Blender puts roughness there.
        let (rough, gloss) =
            if self.source.shader_type == ShaderType::FbxPhong { (None, rough) } else { (rough, gloss) };
        // Of a grey picture any channel will do, and of one that is packed already these are the right ones.
        let green = rough.map(|texture| ImageChannel::Component(texture, 1)).or(gloss.map(ImageChannel::Inverse));
        let blue = metal.map(|texture| ImageChannel::Component(texture, 2));
        let channels = [None, green, blue, None].map(|channel| channel.unwrap_or(ImageChannel::Full));
        let slot = match (rough, metal) {
            (Some(rough), Some(metal)) if self.textures.is_same_picture(rough, metal) => {
                self.textures.plain(rough, self.source, self.scene)
            }
            _ => self.textures.pack(channels, self.source, self.scene),
        };
        let factor = |map, channel: Option<ImageChannel>, usual| match channel.and(slot.as_ref()) {
            Some(_) => 1.0,
            None => math::unit(number(map).unwrap_or(usual)),
        };
        self.material.roughness = factor(&pbr.roughness, green, 1.0);
        self.material.metallic = factor(&pbr.metalness, blue, 0.0);
        self.material.metallic_roughness_texture = slot;
    }

    fn emission(&mut self) {
        let pbr = &self.source.pbr;
        self.material.emissive_texture = self.texture(&pbr.emission_color);
        let tint = if self.material.emissive_texture.is_some() { Some(DVec3::ONE) } else { color(&pbr.emission_color) };
        let emission = tint.unwrap_or(DVec3::ZERO) * number(&pbr.emission_factor).unwrap_or(1.0);
        let strength = emission.max_element().max(1.0);
        self.material.emissive = (emission / strength).to_array().map(math::unit);
        if strength > 1.0 {
            self.extend("emissive_strength", "emissiveStrength", json!(strength));
        }
    }

    fn relief(&mut self) {
        let (pbr, fbx) = (&self.source.pbr, &self.source.fbx);
        self.material.occlusion_texture = self.texture(&pbr.ambient_occlusion);
        for map in [&pbr.normal_map, &fbx.normal_map, &fbx.bump] {
            let Some(texture) = self.find(map) else { continue };
            if std::ptr::eq(map, &fbx.normal_map) || self.textures.holds_normals(texture) {
                let strength = number(&fbx.bump_factor).filter(|_| self.is_classic()).unwrap_or(1.0) as f32;
                let slot = self.textures.plain(texture, self.source, self.scene);
                self.material.normal_texture = slot.map(|slot| TextureUse { strength, ..slot });
                return;
            }
            self.used.pop();
        }
    }

    fn shine(&mut self) {
        if let Some(slot) = self.texture(&self.source.pbr.specular_color) {
            let extension = self.material.extensions.entry("KHR_materials_specular".into()).or_default();
            extension.textures.insert("specularColorTexture".into(), slot);
        }
        // Only Blender's factor has a physical meaning.
        let factor =
            number(&self.source.fbx.specular_factor).filter(|_| self.source.shader_type == ShaderType::BlenderPhong);
        if let Some(share) = factor.map(|factor| math::unit(factor / USUAL_SPECULAR)).filter(|&share| share < 1.0) {
            self.extend("specular", "specularFactor", json!(share));
        }
    }

    /// The further layers of a PBR material, as glTF's extensions.
    fn layers(&mut self) {
        let pbr = &self.source.pbr;
        let share = |map| number(map).map(math::unit).filter(|&share| share > 0.0);
        if let Some(transmission) = share(&pbr.transmission_factor) {
            self.extend("transmission", "transmissionFactor", json!(transmission));
            if let Some(index) = number(&pbr.specular_ior).filter(|&index| index >= 1.0) {
                self.extend("ior", "ior", json!(index));
            }
        }
        if let Some(coat) = share(&pbr.coat_factor) {
            self.extend("clearcoat", "clearcoatFactor", json!(coat));
            self.extend("clearcoat", "clearcoatRoughnessFactor", json!(share(&pbr.coat_roughness).unwrap_or(0.0)));
        }
        if let Some((sheen, tint)) = share(&pbr.sheen_factor).zip(color(&pbr.sheen_color)) {
            self.extend("sheen", "sheenColorFactor", json!((tint * f64::from(sheen)).to_array().map(math::unit)));
            self.extend("sheen", "sheenRoughnessFactor", json!(share(&pbr.sheen_roughness).unwrap_or(0.0)));
        }
        if self.source.features.unlit.enabled {
            self.material.extensions.entry("KHR_materials_unlit".into()).or_default();
        }
    }

    fn extend(&mut self, extension: &str, name: &str, value: Value) {
        let extension = self.material.extensions.entry(format!("KHR_materials_{extension}")).or_default();
        extension.values.insert(name.into(), value);
    }

    fn unused_slots(&self) -> impl Iterator<Item = String> {
        let unused = self.source.textures.iter().filter(|slot| !self.used.contains(&slot.texture.element.typed_id));
        unused.map(|slot| format!("{}.{}", self.source.element.name, slot.material_prop))
    }
}
