//! Scenes to write.

use std::io::Cursor;

use glam::{DQuat, DVec3};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::json;
use stride_host::{Limits, picture};
use stride_scene::{
    Camera, Clip, Image, Influences, Interpolation, Light, LightKind, Material, Mesh, MorphTarget, Node, NodeId, Pose,
    Primitive, Projection, Properties, Property, Scene, Skin, Texture, TextureUse, Track, Transform,
};

/// An image of one pixel.
pub(crate) fn picture(color: [u8; 4], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_pixel(1, 1, Rgba(color)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The first pixel of a material's texture.
pub(crate) fn pixel(scene: &Scene, slot: &Option<TextureUse>) -> [u8; 4] {
    let image = &scene[scene[slot.as_ref().unwrap().texture].image];
    picture::decode(&image.bytes, &Limits::default()).unwrap().into_rgba8()[(0, 0)].0
}

pub(crate) fn add_texture(scene: &mut Scene, name: &str, color: [u8; 4], format: ImageFormat) -> TextureUse {
    let image =
        Image { name: name.into(), media_type: format.to_mime_type().into(), bytes: picture(color, format).into() };
    let image = scene.add_image(image);
    TextureUse::new(scene.add_texture(Texture::new(image)))
}

pub(crate) fn properties(value: serde_json::Value) -> Properties {
    serde_json::from_value(value).unwrap()
}

pub(crate) fn track(node: NodeId, property: Property, times: &[f32], values: &[f32]) -> Track {
    Track { node, property, interpolation: Interpolation::Linear, times: times.into(), values: values.into() }
}

pub(crate) fn turning(node: NodeId, times: &[f32], rotation: impl Fn(f64) -> DQuat) -> Track {
    let values: Vec<f32> = times.iter().flat_map(|&time| rotation(time.into()).as_quat().to_array()).collect();
    track(node, Property::Rotation, times, &values)
}

pub(crate) fn clip(name: &str, duration: f64, tracks: Vec<Track>) -> Clip {
    Clip { name: name.into(), duration, rate: Some(30.0), tracks, ..Clip::default() }
}

pub(crate) fn triangle() -> Primitive {
    let positions = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    Primitive { indices: vec![0, 1, 2], positions, ..Primitive::default() }
}

pub(crate) fn add_mesh(scene: &mut Scene, name: &str, primitives: Vec<Primitive>) -> NodeId {
    let mesh = scene.add_mesh(Mesh { name: name.into(), primitives, ..Mesh::default() });
    scene.add_node(Node { mesh: Some(mesh), ..Node::new(name, None, Transform::IDENTITY) })
}

/// A textured, skinned and morphed triangle that moves, with a camera and a light.
pub(crate) fn puppet() -> Scene {
    let mut scene = Scene::default();
    let turned = |y, turn: [f64; 3]| Transform {
        rotation: DQuat::from_scaled_axis(turn.into()),
        ..Transform::from_translation(DVec3::Y * y)
    };
    let hip = scene.add_node(Node { bone: true, ..Node::new("hip", None, turned(1.0, [0.2, 0.4, 0.6])) });
    let knee = scene.add_node(Node { bone: true, ..Node::new("knee", Some(hip), turned(0.5, [-0.3, 0.0, 0.0])) });
    scene[hip].properties = properties(json!({"mass": 2.5, "tags": ["soft"]}));

    let base_color_texture = Some(add_texture(&mut scene, "skin", [200, 100, 50, 255], ImageFormat::Png));
    let material =
        Material { name: "skin".into(), base_color_texture, metallic: 0.0, roughness: 0.5, ..Material::default() };
    let primitive = Primitive {
        normals: vec![[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        tangents: vec![[1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, -1.0], [0.0, 1.0, 0.0, 1.0]],
        uvs: vec![vec![[0.0, 1.0], [1.0, 1.0], [0.0, 0.25]]],
        colors: vec![vec![[1.0, 0.5, 0.0, 0.25]; 3]],
        influences: Influences {
            per_vertex: 2,
            joints: vec![0, 0, 0, 1, 1, 0],
            weights: vec![1.0, 0.0, 0.75, 0.25, 1.0, 0.0],
        },
        targets: vec![MorphTarget { positions: vec![[0.0; 3], [0.0; 3], [0.0, 0.0, 0.5]], ..MorphTarget::default() }],
        material: Some(scene.add_material(material)),
        ..triangle()
    };
    let body = add_mesh(&mut scene, "body", vec![primitive]);
    (scene.meshes[0].target_names, scene.meshes[0].weights) = (vec!["puff".into()], vec![0.25]);
    let inverse_binds = Pose::rest(&scene).world(&scene)[..2].iter().map(|world| world.inverse()).collect();
    scene[body].skin = Some(scene.add_skin(Skin { name: "legs".into(), joints: vec![hip, knee], inverse_binds }));

    let projection = Projection::Perspective { vertical_fov: 0.6, aspect: Some(1.5) };
    let camera = Camera { name: "lens".into(), projection, near: 0.25, far: Some(50.0), properties: Properties::new() };
    let camera = Some(scene.add_camera(camera));
    let eye = scene.add_node(Node { camera, ..Node::new("eye", None, turned(2.0, [0.1, 1.0, 0.0])) });
    let kind = LightKind::Spot { inner: 0.25, outer: 0.5 };
    let light = Light {
        name: "bulb".into(),
        kind,
        color: [1.0, 0.5, 0.25],
        intensity: 3.0,
        range: Some(8.0),
        properties: Properties::new(),
    };
    let light = Some(scene.add_light(light));
    scene.add_node(Node { light, ..Node::new("lamp", Some(eye), turned(0.25, [0.0, 0.0, 0.5])) });

    let tracks = vec![
        track(hip, Property::Translation, &[0.0, 0.1], &[0.0, 1.0, 0.0, 0.0, 1.0, 2.0]),
        turning(knee, &[0.0, 0.1], |time| DQuat::from_rotation_x(5.0 * time)),
        track(body, Property::Weights, &[0.0, 0.1], &[0.0, 1.0]),
    ];
    scene.clips.push(clip("kick", 0.1, tracks));
    scene
}
