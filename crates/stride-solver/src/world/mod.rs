//! What is there before any actor: paths, terrain, props, and the shapes that things are made of.

pub(crate) mod path;
pub(crate) mod prop;
pub(crate) mod shapes;
pub(crate) mod terrain;

use glam::DVec3;
use stride_scene::{Copier, Ground, NodeId, Scene, notes};

use crate::spec::Point;

/// Where a point is. A pair is on the storey nearest `level`.
pub(crate) fn locate(point: Point, level: f64, ground: &Ground) -> DVec3 {
    let on_ground = || ground.nearest(point.at.with_y(level)).map_or(level, |hit| hit.height);
    if point.grounded { point.at.with_y(on_ground()) } else { point.at }
}

/// What the file shows, without the ground and the notes of an earlier bake.
pub(crate) fn shown(source: &Scene) -> Scene {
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
    for node in &mut scene.nodes {
        node.set_notes(&notes::NodeNotes { human_bone: node.notes().human_bone, ..Default::default() });
    }
    scene
}
