//! Making a rig's own copy of an imported scene.

use glam::{DQuat, DVec3, Quat};
use stride_scene::{Copier, NodeId, Pose, Property, Scene, notes};

use crate::Problem;
use crate::spec::{Name, Size};

/// What the file shows, without the ground and the notes of an earlier bake.
pub(super) fn copy(source: &Scene) -> Scene {
    let grounds: Vec<NodeId> = source.node_ids().filter(|&id| source[id].notes().ground).collect();
    let (shown, ground) = (source.shown(), source.below(&grounds));
    let mut kept: Vec<bool> = shown.iter().zip(ground).map(|(&shown, ground)| shown && !ground).collect();
    let skins: Vec<_> = source.node_ids().filter(|id| kept[id.index()]).filter_map(|id| source[id].skin).collect();
    for &joint in skins.iter().flat_map(|&skin| &source[skin].joints) {
        if !std::mem::replace(&mut kept[joint.index()], true) {
            source.ancestors(joint).for_each(|node| kept[node.index()] = true);
        }
    }

    let (properties, avatar) = (source.properties.clone(), source.avatar.clone());
    let mut scene = Scene { clips: source.clips.clone(), properties, avatar, ..Scene::default() };
    // Meshes that only the nodes left out use go with them.
    let copier = if kept.contains(&false) { Copier::with_looks } else { Copier::with_assets };
    let copies = copier(source, &mut scene).place_some(&mut scene, None, &kept);
    for clip in &mut scene.clips {
        clip.tracks.retain_mut(|track| copies[track.node.index()].map(|copy| track.node = copy).is_some());
    }
    scene.nodes.iter_mut().for_each(|node| drop(node.properties.remove(notes::KEY)));
    scene
}

/// Resizes the data, leaving no even scale on a node, and gives the factor.
pub(super) fn resize(scene: &mut Scene, size: Size, rig: &Name) -> Result<f64, Problem> {
    let factor = match size {
        Size::Scale(factor) => factor,
        Size::Height(height) => height / scene.bounds(&Pose::rest(scene)).map_or(0.0, |bounds| bounds.size().y),
    };
    if !factor.is_finite() {
        let message = format!("rig '{}' has no height to resize", rig.text);
        return Err(Problem::error(rig.origin, message).hint("use `scale:` instead"));
    }
    scene.absorb_scales();
    scene.resize(factor);
    Ok(factor)
}

/// Turns the rest pose and every clip about the origin.
pub(super) fn turn(scene: &mut Scene, rotation: DQuat) {
    for node in scene.nodes.iter_mut().filter(|node| node.parent.is_none()) {
        node.rest.translation = rotation * node.rest.translation;
        node.rest.rotation = rotation * node.rest.rotation;
    }
    // Both changes are linear, so they suit the tangents of cubic keys too.
    let tracks = scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks);
    for track in tracks.filter(|track| scene.nodes[track.node.index()].parent.is_none()) {
        match track.property {
            Property::Translation => track.values.as_chunks_mut().0.iter_mut().for_each(|key| {
                *key = (rotation * DVec3::from(key.map(f64::from))).as_vec3().into();
            }),
            Property::Rotation => track.values.as_chunks_mut().0.iter_mut().for_each(|key| {
                *key = (rotation.as_quat() * Quat::from_array(*key)).into();
            }),
            Property::Scale | Property::Weights => {}
        }
    }
}
