//! Telling a take whose up axis is +Z, as MakeHuman's and those from Blender and 3ds Max are.
//!
//! A person who lies, swims or crawls is long in Z too, and so is any animal. So it takes two legs that point down Z
//! for most of the take, and a second sign: they do so at rest as well, or the floor is at Z = 0 and not at Y = 0.

use glam::DVec3;
use stride_scene::{Bounds, Pose, Scene};

/// How many of a take's poses are looked at.
const POSES: usize = 15;

/// As shares of a figure's size: the least that a leg reaches down, and how near to a floor its lowest joint stays.
const SHORTEST_LEG: f64 = 0.25;
const ON_FLOOR: f64 = 0.08;

/// Whether a scene that was read as if +Y were up is of a person who stands along +Z.
pub(crate) fn is_z(scene: &Scene) -> bool {
    let places = |pose: Pose| pose.world(scene).iter().map(|world| world.translation).collect::<Vec<_>>();
    let stands_at_rest = stands_along_z(scene, &places(Pose::rest(scene)));
    let Some(clip) = scene.clips.first() else { return stands_at_rest };
    let stands = |step: &usize| {
        let places = places(Pose::at(scene, clip, clip.duration * *step as f64 / (POSES - 1) as f64));
        let is_on_floor = |bounds: Bounds| {
            let near = ON_FLOOR * bounds.size().z;
            bounds.min.z.abs() < near && bounds.min.y.abs() > near
        };
        stands_along_z(scene, &places) && (stands_at_rest || Bounds::of(places).is_some_and(is_on_floor))
    };
    2 * (0..POSES).filter(stands).count() > POSES
}

/// Whether the figure is longest in Z, and two chains run from one joint to its lower end, more down Z than across.
fn stands_along_z(scene: &Scene, places: &[DVec3]) -> bool {
    // A root may stay at the origin while the figure walks away.
    let Some(bounds) = Bounds::of(places.iter().skip(1).copied()) else { return false };
    let height = bounds.size().z;
    // For each joint, the lowest place at or below it, and how many legs hang from it.
    let (mut lowest, mut legs) = (places.to_vec(), vec![0; places.len()]);
    for (joint, parent) in scene.node_ids().rev().filter_map(|id| Some((id.index(), scene[id].parent?.index()))) {
        let (foot, reach) = (lowest[joint], places[parent] - lowest[joint]);
        let is_long = reach.z > (SHORTEST_LEG * height).max(reach.truncate().length());
        legs[parent] += usize::from(is_long && foot.z < bounds.min.z + SHORTEST_LEG * height);
        if foot.z < lowest[parent].z {
            lowest[parent] = foot;
        }
    }
    height > bounds.size().y && legs.iter().any(|&count| count >= 2)
}
