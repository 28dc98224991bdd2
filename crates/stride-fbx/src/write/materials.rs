//! Materials, as Phong, which every importer reads. Metalness and roughness go where Blender keeps them.

use glam::{DMat2, DVec2, DVec3};
use stride_host::WriteContext;
use stride_scene::{AlphaMode, Material, Scene, TextureUse, UvTransform, Wrap};

use super::document::{Document, Id, Names};
use super::element::element;
use super::geometry::uv_set_name;
use super::pictures::{Pictures, Recipe};
use super::properties::Props;
use crate::USUAL_SPECULAR;
use crate::record::Record;

/// The object of each of the scene's materials.
pub(super) type Materials = Vec<Id>;

pub(super) fn write(scene: &Scene, document: &mut Document, context: &WriteContext) -> Materials {
    let (mut pictures, mut names) = (Pictures::write(scene, document, context), Names::default());
    let write = |material: &Material| {
        let (name, record) = names.unique(&material.name, "Material");
        let record = Record { material: Some(material.into()), ..record };
        let id = add(&name, phong(material).custom(&material.properties, record), document);
        for (properties, slot, recipe) in slots(material) {
            let Some(slot) = slot else { continue };
            let Some(video) = pictures.video(scene[slot.texture].image, recipe, document) else { continue };
            let texture = add_texture(&format!("{name}_{}", properties[0]), scene, slot, &video.file, document);
            document.connect(video.id, texture);
            properties.iter().for_each(|property| document.connect_to_property(texture, id, property));
        }
        id
    };
    scene.materials.iter().map(write).collect()
}

/// The material of faces that have none, in a mesh whose other faces have.
pub(super) fn add_stand_in(document: &mut Document) -> Id {
    add("Default", phong(&Material::default()).record(Record { stand_in: true, ..Record::default() }), document)
}

fn add(name: &str, props: Props, document: &mut Document) -> Id {
    let children =
        [element!("Version", 102), element!("ShadingModel", "phong"), element!("MultiLayer", 0), props.finish()];
    document.add(["Material", "Material", ""], name, children)
}

fn phong(material: &Material) -> Props<'static> {
    let [red, green, blue, alpha] = material.base_color;
    // Some importers multiply a texture by its colour and some do not, so the texture alone holds the product.
    let is_textured = material.base_color_texture.is_some();
    let opacity = match material.alpha {
        AlphaMode::Blend if !is_textured => f64::from(alpha),
        AlphaMode::Mask(cutoff) if !is_textured && alpha < cutoff => 0.0,
        _ => 1.0,
    };
    let factor = |extension, name| {
        material.extensions.get(extension).and_then(|found| found.values.get(name)?.as_f64()).unwrap_or(1.0)
    };
    let shininess = (10.0 * (1.0 - f64::from(material.roughness))).powi(2);
    Props::default()
        .color("DiffuseColor", if is_textured { [1.0; 3] } else { [red, green, blue] })
        .number("DiffuseFactor", 1.0)
        .color("AmbientColor", [0.0; 3])
        .color("EmissiveColor", if material.emissive_texture.is_some() { [1.0; 3] } else { material.emissive })
        .number("EmissiveFactor", factor("KHR_materials_emissive_strength", "emissiveStrength"))
        .color("TransparentColor", [1.0; 3])
        .number("TransparencyFactor", 1.0 - opacity)
        .double("Opacity", opacity)
        .color("SpecularColor", [1.0; 3])
        .number("SpecularFactor", USUAL_SPECULAR * factor("KHR_materials_specular", "specularFactor"))
        .double("Shininess", shininess)
        .number("ShininessExponent", shininess)
        .color("ReflectionColor", [red, green, blue])
        .number("ReflectionFactor", material.metallic.into())
        .double("BumpFactor", material.normal_texture.as_ref().map_or(1.0, |slot| slot.strength.into()))
}

/// The properties that each of a material's textures drives, and what its picture must become for them.
fn slots(material: &Material) -> Vec<(&'static [&'static str], &Option<TextureUse>, Recipe)> {
    let base: &[&str] =
        if material.alpha == AlphaMode::Opaque { &["DiffuseColor"] } else { &["DiffuseColor", "TransparentColor"] };
    let [red, green, blue] = material.emissive;
    let packed = &material.metallic_roughness_texture;
    let mut slots = vec![
        (base, &material.base_color_texture, Recipe::Color(material.base_color, material.alpha)),
        (&["NormalMap"], &material.normal_texture, Recipe::Same),
        (&["EmissiveColor"], &material.emissive_texture, Recipe::Color([red, green, blue, 1.0], AlphaMode::Opaque)),
        (&["ShininessExponent"], packed, Recipe::Channel(1, material.roughness)),
    ];
    if material.metallic > 0.0 {
        slots.push((&["ReflectionFactor"], packed, Recipe::Channel(2, material.metallic)));
    }
    slots
}

fn add_texture(name: &str, scene: &Scene, slot: &TextureUse, file: &str, document: &mut Document) -> Id {
    let [wrap_u, wrap_v] = scene[slot.texture].wrap.map(|wrap| i32::from(wrap == Wrap::Clamp));
    let props = Props::default()
        .text("UVSet", uv_set_name(slot.uv_set))
        .flag("UseMaterial", true)
        .choice("WrapModeU", wrap_u)
        .choice("WrapModeV", wrap_v);
    let children = [
        element!("Type", "TextureVideoClip"),
        element!("Version", 202),
        element!("TextureName", format!("{name}\0\x01Texture")),
        slot.transform.into_iter().fold(props, place).finish(),
        element!("FileName", file.to_owned()),
        element!("RelativeFilename", file.to_owned()),
    ];
    document.add(["Texture", "Texture", ""], name, children)
}

/// FBX's V runs up from the bottom, and the scene's down from the top.
fn place(props: Props, transform: UvTransform) -> Props {
    let [offset, scale] = [transform.offset, transform.scale].map(|pair| DVec2::from(pair.map(f64::from)));
    let angle = f64::from(transform.rotation);
    let origin = DVec2::new(offset.x, 1.0 - offset.y) - DMat2::from_scale_angle(scale, angle).y_axis;
    props
        .vector("Translation", origin.extend(0.0))
        .vector("Rotation", DVec3::Z * angle.to_degrees())
        .vector("Scaling", scale.extend(1.0))
}
