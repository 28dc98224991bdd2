//! Materials, their extensions and their variants.

use serde::Deserialize;
use serde_json::Value;
use stride_host::Result;
use stride_scene::{AlphaMode, Material, MaterialExtension, Scene, TextureId, TextureUse, UvTransform};

use super::{Reader, extension, find, name, properties};
use crate::document::{self, Slot, UV_TRANSFORM, VARIANTS, Variants};
use crate::fault;

/// `textures` holds what each of the file's textures became.
pub(super) fn read(reader: &Reader, textures: &[Option<TextureId>], scene: &mut Scene) -> Result<()> {
    scene.materials =
        reader.document.materials.iter().map(|source| material(source, textures)).collect::<Result<_>>()?;
    let variants = extension::<Variants>(&reader.document.extensions, VARIANTS)?.unwrap_or_default().variants;
    scene.variants = variants.iter().map(|variant| name(&variant.name)).collect();
    Ok(())
}

/// Whether an extension is one of the families that hold only values and texture slots, and so can be carried
/// without being understood. Any other might hold indices, which would go stale.
pub(super) fn is_kept(extension: &str) -> bool {
    ["KHR_materials_", "EXT_materials_", "ADOBE_materials_", "VRMC_materials_"]
        .iter()
        .any(|family| extension.starts_with(family))
}

fn material(source: &document::Material, textures: &[Option<TextureId>]) -> Result<Material> {
    let (pbr, default) = (source.pbr_metallic_roughness.clone().unwrap_or_default(), Material::default());
    let slot = |slot: &Option<Slot>| slot.as_ref().map_or(Ok(None), |slot| texture_use(slot, textures));
    let extensions = source.extensions.iter().filter(|(name, _)| is_kept(name));
    let extensions = extensions.map(|(name, value)| Ok((name.clone(), material_extension(name, value, textures)?)));
    let mut material = Material {
        name: name(&source.name),
        base_color: pbr.base_color_factor.unwrap_or(default.base_color),
        base_color_texture: slot(&pbr.base_color_texture)?,
        metallic: pbr.metallic_factor.unwrap_or(default.metallic),
        roughness: pbr.roughness_factor.unwrap_or(default.roughness),
        metallic_roughness_texture: slot(&pbr.metallic_roughness_texture)?,
        normal_texture: slot(&source.normal_texture)?,
        occlusion_texture: slot(&source.occlusion_texture)?,
        emissive: source.emissive_factor.unwrap_or(default.emissive),
        emissive_texture: slot(&source.emissive_texture)?,
        alpha: match source.alpha_mode.as_deref() {
            Some("MASK") => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: source.double_sided,
        extensions: extensions.collect::<Result<_>>()?,
        properties: properties(&source.extras)?,
    };
    if source.pbr_metallic_roughness.is_none() {
        fall_back_from_glossiness(&mut material);
    }
    Ok(material)
}

/// Older downloads have only the specular-glossiness extension, and would be bare metal to all that ignores it.
fn fall_back_from_glossiness(material: &mut Material) {
    let Some(glossy) = material.extensions.get("KHR_materials_pbrSpecularGlossiness") else { return };
    let diffuse = glossy.values.get("diffuseFactor").and_then(|factor| Deserialize::deserialize(factor).ok());
    material.base_color = diffuse.unwrap_or(material.base_color);
    material.base_color_texture = glossy.textures.get("diffuseTexture").cloned();
    material.metallic = 0.0;
    material.roughness = 1.0 - glossy.values.get("glossinessFactor").and_then(Value::as_f64).unwrap_or(1.0) as f32;
}

fn material_extension(name: &str, source: &Value, textures: &[Option<TextureId>]) -> Result<MaterialExtension> {
    let mut extension = MaterialExtension::default();
    for (key, value) in source.as_object().into_iter().flatten() {
        if value.get("index").is_some() {
            let slot = Slot::deserialize(value).map_err(|error| fault(format!("{name} is malformed: {error}")))?;
            extension.textures.extend(texture_use(&slot, textures)?.map(|slot| (key.clone(), slot)));
        } else {
            extension.values.insert(key.clone(), value.clone());
        }
    }
    Ok(extension)
}

fn texture_use(slot: &Slot, textures: &[Option<TextureId>]) -> Result<Option<TextureUse>> {
    let Some(&Some(texture)) = slot.index.map(|index| find(textures, "texture", index)).transpose()? else {
        return Ok(None);
    };
    let transform: Option<document::UvTransform> = extension(&slot.extensions, UV_TRANSFORM)?;
    Ok(Some(TextureUse {
        texture,
        uv_set: transform.as_ref().and_then(|transform| transform.tex_coord).or(slot.tex_coord).unwrap_or(0),
        transform: transform.map(|transform| UvTransform {
            offset: transform.offset.unwrap_or([0.0; 2]),
            rotation: transform.rotation.unwrap_or(0.0),
            scale: transform.scale.unwrap_or([1.0; 2]),
        }),
        strength: slot.scale.or(slot.strength).unwrap_or(1.0),
    }))
}
