//! Laying a body out along Z, however it was coiled when it was modelled.

use glam::{DQuat, DVec3, Vec3Swizzles};
use stride_anatomy::Body;
use stride_scene::{NodeId, Pose, Scene};

use super::joints;
use crate::posed::{Posed, matrices};

/// A bone that covers less than this share of its length in plan, as the neck of a cobra does, points no way.
const LEVEL_ENOUGH: f64 = 0.3;
/// Nor does one that is shorter than this share of the body.
const LONG_ENOUGH: f64 = 0.005;

/// The pose in which it stands, straight as seen from above and with its nose toward +Z. Its rises and falls stay.
pub fn straightened(scene: &Scene, body: &Body) -> Pose {
    let (nodes, line): (Vec<NodeId>, _) = (scene.node_ids().collect(), &body.line);
    let (mut pose, mut world) = (body.stand.clone(), matrices(scene));
    let mut posed = Posed::new(scene, &mut pose, &mut world, &nodes);
    let carry = |posed: &mut Posed, turn: DQuat, shift: DVec3| {
        for &carrier in &body.carriers {
            posed.place(carrier, turn * posed.at(carrier) + shift);
            posed.turn(carrier, turn);
        }
        posed.update(&nodes);
    };
    let toward_z = |way: DVec3| DQuat::from_rotation_y(-libm::atan2(way.x, way.z));
    carry(&mut posed, toward_z(body.forward), DVec3::ZERO);

    let mut joints = joints::line(body);
    joints.sort_unstable();
    for joint in joints {
        let Some(index) = line.iter().position(|&on_line| on_line == joint) else { continue };
        // Of its neighbours, it can only aim at those that hang from it.
        let end =
            |next: usize| line.get(next).copied().filter(|&next| scene.ancestors(next).any(|above| above == joint));
        let [ahead, behind] = [index.wrapping_sub(1), index + 1].map(|next| posed.at(end(next).unwrap_or(joint)));
        let way = match body.tip(joint).filter(|_| ahead == behind) {
            Some(tip) if index == 0 => posed.world[joint.index()].transform_vector3(tip),
            Some(tip) if index + 1 == line.len() => -posed.world[joint.index()].transform_vector3(tip),
            _ => ahead - behind,
        };
        if way.xz().length() > (LEVEL_ENOUGH * way.length()).max(LONG_ENOUGH * body.size) {
            posed.turn(joint, toward_z(way));
            posed.update(&nodes[joint.index()..]);
        }
    }
    let aside = line.iter().map(|&joint| posed.at(joint).x).sum::<f64>() / line.len().max(1) as f64;
    carry(&mut posed, DQuat::IDENTITY, DVec3::NEG_X * aside);
    pose
}
