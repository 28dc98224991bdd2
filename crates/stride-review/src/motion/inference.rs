//! The actors and the ground of another tool's file, which has no notes of them.

use std::collections::BTreeSet;

use stride_scene::{Bounds, NodeId, Pose, Scene};

use crate::tree::roots;

/// The highest node over each skeleton that is over no other, and the root of anything else that moves.
pub(super) fn infer_tops(scene: &Scene) -> Vec<NodeId> {
    let (roots, shown) = (roots(scene), scene.shown());
    let skinned = scene.skins.iter().flat_map(|skin| match common_ancestor(scene, skin.joints.iter().copied()) {
        Some(top) => vec![top],
        None => skin.joints.iter().map(|joint| roots[joint.index()]).collect(),
    });
    let parts: Vec<NodeId> = skinned.chain(scene.node_ids().filter(|&id| scene[id].bone)).collect();
    let within = scene.below(&parts);
    let is_skeleton = |id: NodeId| within[id.index()] && scene[id].parent.is_none_or(|parent| !within[parent.index()]);

    let mut skeletons = vec![0_usize; scene.nodes.len()];
    for id in scene.node_ids().rev() {
        skeletons[id.index()] += usize::from(is_skeleton(id));
        if let Some(parent) = scene[id].parent {
            skeletons[parent.index()] += skeletons[id.index()];
        }
    }
    let is_top = |id: &NodeId| skeletons[id.index()] == 1 && scene[*id].parent.is_none_or(|p| skeletons[p.index()] > 1);
    let moved = scene.clips.iter().flat_map(|clip| &clip.tracks).filter(|track| scene[track.node].skin.is_none());
    let props = moved.map(|track| roots[track.node.index()]).filter(|root| skeletons[root.index()] == 0);
    let tops: BTreeSet<NodeId> = scene.node_ids().filter(is_top).chain(props).collect();
    tops.into_iter().filter(|top| shown[top.index()]).collect()
}

/// The meshes that are no part of an actor, never move, and are wide enough to be a floor.
pub(super) fn scenery(scene: &Scene, tops: &[NodeId]) -> Vec<NodeId> {
    let moved = scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
    let joints = scene.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    let (loose, shown) = (scene.below(&moved.chain(joints).collect::<Vec<_>>()), scene.shown());
    let (world, in_actor) = (Pose::rest(scene).world(scene), scene.below(tops));
    let bones = scene.node_ids().filter(|id| in_actor[id.index()] && loose[id.index()]);
    let height = Bounds::of(bones.map(|id| world[id.index()].translation)).map_or(0.0, |bounds| bounds.size().y);
    let is_wide = |id: NodeId| {
        let parts = scene.surface(id, &Pose::default(), &world);
        Bounds::of(parts.into_iter().flat_map(|(_, points)| points))
            .is_some_and(|b| b.size().x.max(b.size().z) > height)
    };
    let is_still =
        |id: NodeId| !loose[id.index()] && shown[id.index()] && !scene[id].hidden && scene[id].skin.is_none();
    let mut holds_loose = loose.clone();
    for (id, parent) in scene.node_ids().rev().filter_map(|id| Some((id, scene[id].parent?))) {
        holds_loose[parent.index()] |= holds_loose[id.index()];
    }
    scene.node_ids().filter(|&id| is_still(id) && !holds_loose[id.index()] && is_wide(id)).collect()
}

pub(super) fn common_ancestor(scene: &Scene, nodes: impl IntoIterator<Item = NodeId>) -> Option<NodeId> {
    let mut nodes = nodes.into_iter();
    let first = nodes.next()?;
    nodes.try_fold(first, |mut a, mut b| {
        // Parents come first, so the later of two nodes is never the ancestor.
        while a != b {
            (a, b) = (a.min(b), scene[a.max(b)].parent?);
        }
        Some(a)
    })
}
