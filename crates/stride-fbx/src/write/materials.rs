//! Materials and their textures.

use glam::{DMat2, DVec2, DVec3};
use stride_host::WriteContext;
use stride_scene::{Material, Scene, TextureUse, UvTransform, Wrap};

use super::document::{FbxDocument, Id};
use super::element::element;
use super::geometry::uv_set_name;
use super::names::Namer;
use super::pictures::PictureWriter;
use super::properties::Props;
use super::shading;
use crate::record::Record;

/// The object of each of the scene's materials.
pub(super) type Materials = Vec<Id>;

pub(super) fn write<'a>(scene: &'a Scene, document: &mut FbxDocument, context: &WriteContext) -> Materials {
    let (mut pictures, mut names) = (PictureWriter::write(scene, document, context), Namer::default());
    let write = |material: &'a Material| {
        let (name, record) = names.unique(&material.name, "Material");
        let record = Record { material: Some(material.into()), ..record };
        let with_video = |(properties, slot, recipe): (_, &'a TextureUse, _)| {
            Some((properties, slot, pictures.video(scene[slot.texture].image, recipe, document)?))
        };
        let maps: Vec<(Vec<&str>, _, _)> = shading::slots(material).filter_map(with_video).collect();
        let is_driven = |property: &str| maps.iter().any(|(properties, ..)| properties.contains(&property));
        let id = add(&name, shading::props(material, is_driven).custom(&material.properties, record), document);
        for (properties, slot, video) in maps {
            let texture = add_texture(&format!("{name}_{}", properties[0]), scene, slot, &video.file, document);
            document.connect(video.id, texture);
            properties.iter().for_each(|property| document.connect_to_property(texture, id, property));
        }
        id
    };
    scene.materials.iter().map(write).collect()
}

/// The material of faces that have none, in a mesh whose other faces have.
pub(super) fn add_stand_in(document: &mut FbxDocument) -> Id {
    let props = shading::props(&Material::default(), |_| false);
    add("Default", props.record(Record { stand_in: true, ..Record::default() }), document)
}

fn add(name: &str, props: Props, document: &mut FbxDocument) -> Id {
    let children =
        [element!("Version", 102), element!("ShadingModel", "phong"), element!("MultiLayer", 0), props.finish()];
    document.add(["Material", "Material", ""], name, children)
}

fn add_texture(name: &str, scene: &Scene, slot: &TextureUse, file: &str, document: &mut FbxDocument) -> Id {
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
