//! Which way a bone points. A file stores only joints, and each program lays its bones along a different axis.

use glam::DVec3;
use stride_scene::{NodeId, Scene};

use crate::spec::{self, Part};

/// The cosine of the angle within which a child lies on an axis.
const ALIGNED: f64 = 0.995;

/// A unit vector along the bone, in its own space.
pub(super) fn of(scene: &Scene, declared: &spec::Rig, bone: NodeId, children: &[NodeId]) -> DVec3 {
    let aimed =
        |part: &Part| matches!(part, Part::Bone(part) if part.to.is_some() && part.name.text == scene[bone].name);
    if declared.parts.iter().any(aimed) {
        return DVec3::Y;
    }
    let ways: Vec<DVec3> = children.iter().filter_map(|&child| way_to(scene, child)).collect();
    let usual = if declared.import.is_some() { usual_axis(scene) } else { DVec3::Y };
    let on_axis = ways.iter().find(|way| way.dot(usual) > ALIGNED);
    match (on_axis, ways.as_slice()) {
        (Some(&way), _) | (None, &[way]) => way,
        (None, _) => usual,
    }
}

fn way_to(scene: &Scene, child: NodeId) -> Option<DVec3> {
    scene[child].parent.and(scene[child].rest.translation.try_normalize())
}

/// The axis on which most of the skeleton's joints lie from their parents; +Y in a tie.
fn usual_axis(scene: &Scene) -> DVec3 {
    let ways: Vec<DVec3> = scene.node_ids().filter_map(|node| way_to(scene, node)).collect();
    let axes = [DVec3::NEG_Z, DVec3::Z, DVec3::NEG_Y, DVec3::NEG_X, DVec3::X, DVec3::Y];
    let votes = |axis: &DVec3| ways.iter().filter(|way| way.dot(*axis) > ALIGNED).count();
    axes.into_iter().max_by_key(votes).unwrap_or(DVec3::Y)
}
