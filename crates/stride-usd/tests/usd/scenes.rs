//! Scenes to write.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{
    Clip, Influences, Interpolation, Mesh, MorphTarget, Node, NodeId, Primitive, Property, Scene, Skin, Track,
    Transform,
};

pub(crate) fn triangle() -> Primitive {
    let positions = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    Primitive { indices: vec![0, 1, 2], positions, ..Primitive::default() }
}

pub(crate) fn track(node: NodeId, property: Property, times: &[f32], values: &[f32]) -> Track {
    Track { node, property, interpolation: Interpolation::Linear, times: times.into(), values: values.into() }
}

pub(crate) fn clip(name: &str, tracks: Vec<Track>) -> Clip {
    let duration = tracks.iter().map(|track| f64::from(track.times[track.times.len() - 1])).fold(0.0, f64::max);
    Clip { name: name.into(), duration, rate: Some(30.0), tracks, ..Clip::default() }
}

/// A skinned arm with a morph target and names that USD forbids, a sword in its hand, and a clip that moves all.
pub(crate) fn puppet() -> Scene {
    let mut scene = Scene::default();
    add_puppet(&mut scene, "");
    scene
}

/// Adds a puppet whose nodes' names end in `suffix`. All puppets share their meshes and their clip.
pub(crate) fn add_puppet(scene: &mut Scene, suffix: &str) {
    if scene.meshes.is_empty() {
        let influences =
            Influences { per_vertex: 2, joints: vec![0, 0, 0, 1, 1, 0], weights: vec![1.0, 0.0, 0.5, 0.5, 1.0, 0.0] };
        let smile = MorphTarget { positions: vec![[0.0; 3], [0.0, 0.0, 1.0], [0.0; 3]], ..MorphTarget::default() };
        let primitives = vec![Primitive { influences, targets: vec![smile], ..triangle() }];
        scene.add_mesh(Mesh {
            name: "skin.001".into(),
            primitives,
            target_names: vec!["big smile".into()],
            ..Mesh::default()
        });
        scene.add_mesh(Mesh { name: "blade".into(), primitives: vec![triangle()], ..Mesh::default() });
        scene.clips.push(Clip { duration: 1.0, ..clip("Swing | fast", Vec::new()) });
    }
    let up = Transform::from_translation(DVec3::Y);
    let mut add = |name: &str, parent, node: Node| {
        scene.add_node(Node { name: format!("{name}{suffix}"), parent, rest: up, ..node })
    };
    let top = add("1st puppet", None, Node::default());
    let arm = add("rig:arm.L", Some(top), Node { bone: true, ..Node::default() });
    let hand = add("手", Some(arm), Node { bone: true, ..Node::default() });
    add("sword", Some(hand), Node { mesh: Some(stride_scene::MeshId::new(1)), ..Node::default() });
    let body = add("body", Some(top), Node { mesh: Some(stride_scene::MeshId::new(0)), ..Node::default() });
    let inverse_binds = [2.0, 3.0].map(|height| DAffine3::from_translation(DVec3::NEG_Y * height)).into();
    scene[body].skin = Some(scene.add_skin(Skin { name: "limb".into(), joints: vec![arm, hand], inverse_binds }));
    let turns = [DQuat::IDENTITY, DQuat::from_rotation_z(2.0)].map(|turn| turn.as_quat().to_array());
    scene.clips[0].tracks.extend([
        track(top, Property::Translation, &[0.0, 1.0], &[0.0, 1.0, 0.0, 3.0, 1.0, 0.0]),
        track(hand, Property::Rotation, &[0.0, 1.0], turns.as_flattened()),
        track(body, Property::Weights, &[0.5, 1.0], &[0.0, 1.0]),
    ]);
}
