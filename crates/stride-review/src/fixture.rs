//! A small scene for tests, and ways to change it. The frozen snapshot is of this scene, so it must stay as it is.

use glam::{DQuat, DVec3};
use stride_scene::{
    Camera, Clip, Image, Influences, Interpolation, Light, LightKind, Material, Mesh, MorphTarget, Node, NodeId, Pose,
    Primitive, Projection, Property, Scene, Skin, Texture, TextureUse, Track, Transform,
};

/// From the root down, each half a metre above the last.
pub(crate) const JOINTS: [&str; 4] = ["base", "shoulder", "elbow", "hand"];
const SECONDS: f64 = 20.0;

/// An upright arm in a skinned sleeve, which waves for 20 seconds while its base goes 10 m along +Z.
pub(crate) fn arm() -> Scene {
    let (mut scene, mut joints) = (Scene::default(), Vec::new());
    for name in JOINTS {
        let place = if joints.is_empty() { DVec3::ZERO } else { DVec3::Y * 0.5 };
        joints.push(scene.add_node(Node::new(name, joints.last().copied(), Transform::from_translation(place))));
    }
    let inverse_binds = Pose::rest(&scene).world(&scene).iter().map(|matrix| matrix.inverse()).collect();
    let skin = Some(scene.add_skin(Skin { name: String::new(), joints, inverse_binds }));
    let image =
        scene.add_image(Image { name: "cloth".into(), media_type: "image/png".into(), bytes: [1, 2, 3].into() });
    let base_color_texture = Some(TextureUse::new(scene.add_texture(Texture::new(image))));
    let material =
        Some(scene.add_material(Material { name: "cloth".into(), base_color_texture, ..Material::default() }));
    let (primitives, target_names) = (vec![Primitive { material, ..sleeve() }], vec!["bulge".into()]);
    let mesh = Some(scene.add_mesh(Mesh { name: "tube".into(), primitives, target_names, ..Mesh::default() }));
    scene.add_node(Node { mesh, skin, ..Node::new("sleeve", None, Transform::IDENTITY) });
    add_studio(&mut scene);

    scene.clips.push(Clip { name: "wave".into(), duration: SECONDS, rate: Some(30.0), ..Clip::default() });
    key(&mut scene, "base", Property::Translation, |time| vec![0.0, 0.0, time / 2.0]);
    key(&mut scene, "shoulder", Property::Rotation, |time| {
        DQuat::from_rotation_x(0.5 * libm::sin(time)).to_array().into()
    });
    key(&mut scene, "elbow", Property::Rotation, |time| DQuat::from_rotation_z(0.3 + time / 40.0).to_array().into());
    key(&mut scene, "hand", Property::Scale, |time| vec![1.0 + time / 100.0; 3]);
    key(&mut scene, "sleeve", Property::Weights, |time| vec![time / SECONDS]);
    scene
}

/// A square tube 20 cm wide, with a ring of vertices at each joint.
fn sleeve() -> Primitive {
    let corner = |vertex: usize| [[0.1, 0.1], [-0.1, 0.1], [-0.1, -0.1], [0.1, -0.1]][vertex % 4];
    let positions: Vec<[f32; 3]> = (0..16).map(|v| [corner(v)[0], (v / 4) as f32 * 0.5, corner(v)[1]]).collect();
    let quad =
        |a: u32| [a, a + 4, a / 4 * 4 + (a + 1) % 4 + 4, a, a / 4 * 4 + (a + 1) % 4 + 4, a / 4 * 4 + (a + 1) % 4];
    let bulge = positions.iter().map(|&[x, _, z]| [x, 0.0, z]).collect();
    Primitive {
        indices: (0..12).flat_map(quad).collect(),
        uvs: vec![positions.iter().map(|&[x, y, _]| [x + 0.5, y / 1.5]).collect()],
        influences: Influences { per_vertex: 1, joints: (0..16).map(|v| v / 4).collect(), weights: vec![1.0; 16] },
        targets: vec![MorphTarget { positions: bulge, ..MorphTarget::default() }],
        positions,
        ..Primitive::default()
    }
}

/// A node with an awkward name, turned half round, that holds a camera, a light and a custom property.
fn add_studio(scene: &mut Scene) {
    let projection = Projection::Perspective { vertical_fov: 0.8, aspect: None };
    let (name, properties) = (String::new, Default::default);
    let camera = scene.add_camera(Camera { name: name(), projection, near: 0.1, far: None, properties: properties() });
    let (kind, color) = (LightKind::Point, [1.0, 0.5, 0.25]);
    let light =
        scene.add_light(Light { name: name(), kind, color, intensity: 40.0, range: None, properties: properties() });
    let rest = Transform { rotation: DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..Transform::from_translation(DVec3::ONE) };
    let mut node = Node { camera: Some(camera), light: Some(light), ..Node::new("caméra \"1\"\\", None, rest) };
    node.properties.insert("shot".into(), 7.into());
    scene.add_node(node);
}

pub(crate) fn node(scene: &Scene, name: &str) -> NodeId {
    scene.find_node(name).unwrap()
}

/// Keys one property of a node on every frame.
pub(crate) fn key(scene: &mut Scene, name: &str, property: Property, value: impl Fn(f64) -> Vec<f64>) {
    let (node, times) = (node(scene, name), (0..=600).map(|frame| f64::from(frame) / 30.0));
    let values = times.clone().flat_map(value).map(|value| value as f32).collect();
    let times = times.map(|time| time as f32).collect();
    let tracks = &mut scene.clips[0].tracks;
    tracks.retain(|track| (track.node, track.property) != (node, property));
    tracks.push(Track { node, property, interpolation: Interpolation::Linear, times, values });
}

/// The scene with one joint's own transform changed for a second.
pub(crate) fn nudged(scene: &Scene, name: &str, from: f64, nudge: Transform) -> Scene {
    let (mut changed, joint) = (scene.clone(), node(scene, name));
    let local = |time: f64| {
        let mut local = Pose::at(scene, &scene.clips[0], time)[joint];
        if (from..from + 1.0).contains(&time) {
            (local.translation, local.rotation) =
                (local.translation + nudge.translation, local.rotation * nudge.rotation);
        }
        local
    };
    key(&mut changed, name, Property::Translation, |time| local(time).translation.to_array().into());
    key(&mut changed, name, Property::Rotation, |time| local(time).rotation.to_array().into());
    changed
}

pub(crate) fn turn(axis: DVec3, radians: f64) -> Transform {
    Transform { rotation: DQuat::from_axis_angle(axis, radians), ..Transform::IDENTITY }
}
