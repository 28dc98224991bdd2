//! Making a rig's own copy of an imported scene.

use glam::{DQuat, DVec3, Quat};
use stride_scene::{MeshId, NodeId, Pose, Property, Scene, SkinId, notes};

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

    let mut scene = Scene { stages: Vec::new(), shown_stage: 0, ..source.clone() };
    if kept.contains(&false) {
        keep_only(&mut scene, &kept);
    }
    scene.nodes.iter_mut().for_each(|node| drop(node.properties.remove(notes::KEY)));
    scene
}

/// The ancestors of a kept node must be kept too.
fn keep_only(scene: &mut Scene, kept: &[bool]) {
    let ids: Vec<Option<NodeId>> = renumber(kept, NodeId::new);
    retain(&mut scene.nodes, kept);
    let mut meshes = vec![false; scene.meshes.len()];
    let mut skins = vec![false; scene.skins.len()];
    for node in &scene.nodes {
        node.mesh.inspect(|mesh| meshes[mesh.index()] = true);
        node.skin.inspect(|skin| skins[skin.index()] = true);
    }
    retain(&mut scene.meshes, &meshes);
    retain(&mut scene.skins, &skins);

    let (meshes, skins) = (renumber(&meshes, MeshId::new), renumber(&skins, SkinId::new));
    for node in &mut scene.nodes {
        node.parent = node.parent.and_then(|parent| ids[parent.index()]);
        node.mesh = node.mesh.and_then(|mesh| meshes[mesh.index()]);
        node.skin = node.skin.and_then(|skin| skins[skin.index()]);
    }
    for skin in &mut scene.skins {
        skin.joints = skin.joints.iter().filter_map(|joint| ids[joint.index()]).collect();
    }
    for clip in &mut scene.clips {
        clip.tracks.retain_mut(|track| ids[track.node.index()].map(|id| track.node = id).is_some());
    }
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

/// The id that each item has once those that are not kept are gone.
fn renumber<Id>(kept: &[bool], id: fn(usize) -> Id) -> Vec<Option<Id>> {
    let mut next = 0..;
    kept.iter().map(|&kept| if kept { next.next().map(id) } else { None }).collect()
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
