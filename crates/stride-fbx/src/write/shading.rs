//! A material's properties. Every importer reads Phong's, and Blender keeps metalness and roughness in two of them.
//! Readers that use the SDK look for those among the properties of Maya's Stingray PBS, so these are there too.

use stride_scene::{AlphaMode, Material, TextureUse};

use super::pictures::Recipe;
use super::properties::Props;
use crate::USUAL_SPECULAR;

/// A socket of Stingray's, and the switch that says that a texture is in it.
type Socket = [&'static str; 2];

const COLOR: Socket = ["Maya|TEX_color_map", "Maya|use_color_map"];
const NORMAL: Socket = ["Maya|TEX_normal_map", "Maya|use_normal_map"];
const EMISSION: Socket = ["Maya|TEX_emissive_map", "Maya|use_emissive_map"];
const ROUGHNESS: Socket = ["Maya|TEX_roughness_map", "Maya|use_roughness_map"];
const METALNESS: Socket = ["Maya|TEX_metallic_map", "Maya|use_metallic_map"];
const OCCLUSION: Socket = ["Maya|TEX_ao_map", "Maya|use_ao_map"];

/// `is_driven` says whether a texture is connected to a property.
pub(super) fn props(material: &Material, is_driven: impl Fn(&str) -> bool) -> Props<'static> {
    let [red, green, blue, _] = material.base_color;
    // Some importers multiply a texture by its colour and some do not, so the texture alone holds the product.
    let color = if is_driven("DiffuseColor") { [1.0; 3] } else { [red, green, blue] };
    let emission = if is_driven("EmissiveColor") { [1.0; 3] } else { material.emissive };
    let factor = |extension, name| {
        material.extensions.get(extension).and_then(|found| found.values.get(name)?.as_f64()).unwrap_or(1.0)
    };
    let strength = factor("KHR_materials_emissive_strength", "emissiveStrength");
    let (opacity, shininess) = (opacity(material), (10.0 * (1.0 - f64::from(material.roughness))).powi(2));
    let phong = Props::default()
        .color("DiffuseColor", color)
        .number("DiffuseFactor", 1.0)
        .color("AmbientColor", [0.0; 3])
        .color("EmissiveColor", emission)
        .number("EmissiveFactor", strength)
        .color("TransparentColor", [1.0; 3])
        .number("TransparencyFactor", 1.0 - opacity)
        .double("Opacity", opacity)
        .color("SpecularColor", [1.0; 3])
        .number("SpecularFactor", USUAL_SPECULAR * factor("KHR_materials_specular", "specularFactor"))
        .double("Shininess", shininess)
        .number("ShininessExponent", shininess)
        .color("ReflectionColor", [red, green, blue])
        .number("ReflectionFactor", material.metallic.into())
        .double("BumpFactor", material.normal_texture.as_ref().map_or(1.0, |slot| slot.strength.into()));
    if !has_stingray(material) {
        return phong;
    }
    let stingray = phong
        .compound("Maya")
        .triple("Maya|base_color", color)
        .single("Maya|metallic", if is_driven(METALNESS[0]) { 1.0 } else { material.metallic })
        .single("Maya|roughness", if is_driven(ROUGHNESS[0]) { 1.0 } else { material.roughness })
        .triple("Maya|emissive", emission)
        .single("Maya|emissive_intensity", strength as f32);
    let sockets = [COLOR, NORMAL, EMISSION, ROUGHNESS, METALNESS, OCCLUSION].into_iter();
    let used = sockets.filter(|[socket, _]| is_driven(socket));
    used.fold(stingray, |props, [socket, switch]| props.triple(socket, [0.0; 3]).single(switch, 1.0))
}

/// With a texture, its alpha holds the opacity.
fn opacity(material: &Material) -> f64 {
    let alpha = material.base_color[3];
    match material.alpha {
        _ if material.base_color_texture.is_some() => 1.0,
        AlphaMode::Blend => f64::from(alpha),
        AlphaMode::Mask(cutoff) if alpha < cutoff => 0.0,
        _ => 1.0,
    }
}

/// A reader that finds Stingray's properties ignores Phong's, and with them the opacity, which matters more.
fn has_stingray(material: &Material) -> bool {
    opacity(material) == 1.0
}

/// Each texture, with the properties that it drives and what its picture must become for them.
pub(super) fn slots(material: &Material) -> impl Iterator<Item = (Vec<&'static str>, &TextureUse, Recipe)> {
    let base: &[&str] =
        if material.alpha == AlphaMode::Opaque { &["DiffuseColor"] } else { &["DiffuseColor", "TransparentColor"] };
    let [red, green, blue] = material.emissive;
    let packed = material.metallic_roughness_texture.as_ref();
    let glow = Recipe::Color([red, green, blue, 1.0], AlphaMode::Opaque);
    let slots = [
        (base, COLOR, material.base_color_texture.as_ref(), Recipe::Color(material.base_color, material.alpha)),
        (&["NormalMap"], NORMAL, material.normal_texture.as_ref(), Recipe::Same),
        (&["EmissiveColor"], EMISSION, material.emissive_texture.as_ref(), glow),
        (&["ShininessExponent"], ROUGHNESS, packed, Recipe::Channel(1, material.roughness)),
        (
            &["ReflectionFactor"],
            METALNESS,
            packed.filter(|_| material.metallic > 0.0),
            Recipe::Channel(2, material.metallic),
        ),
        (&[], OCCLUSION, material.occlusion_texture.as_ref(), Recipe::Same),
    ];
    slots.into_iter().filter_map(|(phong, [socket, _], slot, recipe)| {
        let properties: Vec<&str> = phong.iter().copied().chain(has_stingray(material).then_some(socket)).collect();
        Some((properties, slot?, recipe)).filter(|(properties, ..)| !properties.is_empty())
    })
}
