//! Root motion: telling a take's travel from its sway, and taking the travel out of its poses.

mod course;
mod pelvis;
#[cfg(test)]
mod tests;

use glam::{DAffine3, DVec3};
use stride_scene::{NodeId, Pose, Scene, Transform};

pub use self::pelvis::Pelvis;
use crate::posed::with_ancestors;
use crate::space::{Handles, ParentSpace};
use crate::travel::{Spot, Travel};

/// Takes the travel and the turning out of some poses, and gives them: one spot for each pose, and at least two.
///
/// Each pose is left swaying about the origin, facing +Z, and its spot carries it back to where it was. Heights stay
/// in the poses. A take that goes nowhere, as an idle or a punch, has every spot on the origin.
pub fn extract(scene: &Scene, pelvis: &Pelvis, poses: &mut [Pose], fps: f64) -> Travel {
    let travel = measure(scene, pelvis, poses, fps);
    let back: Vec<DAffine3> = travel.frames.iter().map(|spot| spot.matrix().inverse()).collect();
    carry(scene, pelvis, poses, &back);
    travel
}

/// The travel that [`extract`] would take out.
pub fn measure(scene: &Scene, pelvis: &Pelvis, poses: &[Pose], fps: f64) -> Travel {
    with_distances(course::smoothed(&pelvis.track(scene, poses), pelvis.size, fps), fps)
}

/// The travel at one pace and one rate of turn that takes the first pose to the last, as a loop's must.
pub fn measure_even(scene: &Scene, pelvis: &Pelvis, poses: &[Pose], fps: f64) -> Travel {
    with_distances(course::even_throughout(&pelvis.track(scene, poses), pelvis.size, fps), fps)
}

fn with_distances(mut frames: Vec<Spot>, fps: f64) -> Travel {
    let mut distance = 0.0;
    let mut last = frames.first().map_or(DVec3::ZERO, |spot| spot.position);
    for spot in &mut frames {
        distance += std::mem::replace(&mut last, spot.position).distance(spot.position);
        spot.distance = distance;
    }
    frames.resize(frames.len().max(2), frames.last().copied().unwrap_or_default());
    Travel { frames, ..Travel::none(fps, 0) }
}

/// Whether a travel goes anywhere, or turns.
pub fn travels(travel: &Travel) -> bool {
    travel.frames.iter().any(|spot: &Spot| spot.distance > 0.0 || spot.heading != travel.frames[0].heading)
}

/// Moves the body in each pose by a rigid motion of the world. A root above it that moved is put back at rest, so
/// that the body alone holds what motion is left.
pub fn carry(scene: &Scene, pelvis: &Pelvis, poses: &mut [Pose], moves: &[DAffine3]) {
    if moves.iter().all(|motion| *motion == DAffine3::IDENTITY) {
        return;
    }
    let varies = |node: NodeId| self::moves(node, poses);
    let mut above = with_ancestors(scene, pelvis.carriers.iter().filter_map(|&carrier| scene[carrier].parent));
    // Controls and props beside the body go with it, unless they stand still in the world.
    let is_carried = |&node: &NodeId| {
        !above.contains(&node) && (pelvis.carriers.contains(&node) || varies(node) || scene.ancestors(node).any(varies))
    };
    let carried: Vec<NodeId> = Handles::below(scene, &above).nodes().filter(is_carried).collect();
    above.retain(|&node| varies(node));

    for (pose, motion) in poses.iter_mut().zip(moves) {
        let wanted: Vec<DAffine3> = carried.iter().map(|&node| *motion * pose.world_of(scene, node)).collect();
        for &node in &above {
            pose[node] = Transform { scale: pose[node].scale, ..scene[node].rest };
        }
        for (&node, wanted) in carried.iter().zip(wanted) {
            pose[node] = ParentSpace::of(node, scene, pose).local(wanted, pose[node].scale);
        }
    }
}

/// Has a node above the body carry poses in place along a travel.
pub fn put_on(scene: &Scene, holder: NodeId, poses: &mut [Pose], travel: &Travel) {
    for (pose, spot) in poses.iter_mut().zip(&travel.frames) {
        pose[holder] = ParentSpace::of(holder, scene, pose).carry(pose[holder], spot.rotation(), spot.position);
    }
}

/// Whether a node moves in its parent, by more than rounding.
pub fn moves(node: NodeId, poses: &[Pose]) -> bool {
    let first = poses.first().map(|pose| pose[node].matrix());
    poses.iter().any(|pose| first.is_some_and(|first| !pose[node].matrix().abs_diff_eq(first, 1e-6)))
}
