//! A small scene for the tests of the edits.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{
    Clip, Influences, Interpolation, Mesh, MorphTarget, Node, NodeId, Primitive, Property, Scene, Skin, Track,
    Transform,
};

/// A linear track with a key on each of the first `frames + 1` frames, at 30 a second.
pub(super) fn track(node: NodeId, property: Property, frames: usize, value: impl Fn(f64) -> Vec<f64>) -> Track {
    let times = || (0..=frames).map(|frame| frame as f64 / 30.0);
    let values = times().flat_map(value).map(|number| number as f32).collect();
    let times = times().map(|time| time as f32).collect();
    Track { node, property, interpolation: Interpolation::Linear, times, values }
}

/// A chain of bones a metre long, and a triangle with one morph target that follows the last. All wave for four
/// seconds.
pub(super) fn arm(bones: usize) -> Scene {
    let (mut scene, mut joints) = (Scene::default(), Vec::new());
    for bone in 0..bones {
        let rest = Transform::from_translation(DVec3::Y);
        joints.push(scene.add_node(Node::new(format!("bone{bone}"), joints.last().copied(), rest)));
    }
    let primitive = Primitive {
        indices: vec![0, 1, 2],
        positions: vec![[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        influences: Influences { per_vertex: 1, joints: vec![bones as u16 - 1; 3], weights: vec![1.0; 3] },
        targets: vec![MorphTarget { positions: vec![[0.0, 0.0, 0.5]; 3], ..MorphTarget::default() }],
        ..Primitive::default()
    };
    let mesh =
        scene.add_mesh(Mesh { primitives: vec![primitive], target_names: vec!["lift".into()], ..Mesh::default() });
    let inverse_binds = vec![DAffine3::IDENTITY; bones].into();
    let skin = scene.add_skin(Skin { joints: joints.clone(), inverse_binds, ..Skin::default() });
    let hand = scene.add_node(Node { name: "hand".into(), mesh: Some(mesh), skin: Some(skin), ..Node::default() });

    let wave = |time| DQuat::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.2 * libm::sin(time)).to_array().to_vec();
    let mut tracks: Vec<Track> = joints.iter().map(|&joint| track(joint, Property::Rotation, 120, wave)).collect();
    tracks.push(track(joints[0], Property::Translation, 120, |time| vec![time, libm::cos(time), 0.0]));
    tracks.push(track(joints[0], Property::Scale, 120, |time| vec![2.0 + 0.1 * libm::sin(time); 3]));
    tracks.push(track(hand, Property::Weights, 120, |time| vec![libm::sin(time)]));
    scene.clips.push(Clip { name: "wave".into(), duration: 4.0, rate: Some(30.0), tracks, ..Clip::default() });
    scene.validate().unwrap();
    scene
}
