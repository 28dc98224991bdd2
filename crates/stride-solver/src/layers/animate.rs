//! `animate`: offsets on top of other motion.

use std::f64::consts::FRAC_PI_4;

use glam::{DQuat, DVec3};
use stride_motion::travel::Travel;
use stride_scene::Pose;

use crate::base::Spin;
use crate::rig::offset::{Offset, euler, rotations};
use crate::spec::CurveKind;

/// Offsets every pose, and says how the bone gets between them if it turns fast.
pub(super) fn apply(offset: &Offset, travel: &Travel, poses: &mut [Pose]) -> Option<Spin> {
    let Offset { node, space, .. } = *offset;
    for (frame, pose) in poses.iter_mut().enumerate() {
        pose[node] = offset.applied(pose[node], travel.time(frame));
    }
    let curve = offset.spec.turn.as_ref()?;
    let gaps = 0..poses.len() - 1;
    let angles = |frame: usize| curve.at(travel.time(frame));
    let sweep = |frame: usize| (angles(frame + 1) - angles(frame)).abs().element_sum();
    // A held key jumps, and does not turn.
    gaps.clone().find(|&frame| curve.kind != CurveKind::Hold && sweep(frame) > FRAC_PI_4)?;
    let turn = |frame: usize| {
        let (from, to) = (angles(frame), angles(frame + 1));
        let [_, y, z] = rotations(from.midpoint(to));
        let change = to - from;
        // The angular velocity of the three turns, halfway through the frame.
        let in_rig = z * y * DVec3::X * change.x + z * DVec3::Y * change.y + DVec3::Z * change.z;
        let halfway = space.turn(euler(from.midpoint(to)) * euler(from).inverse()) * poses[frame][node].rotation;
        let axis = space.turn(DQuat::from_vec4(in_rig.normalize_or(DVec3::X).extend(0.0))).xyz();
        halfway.inverse() * axis * in_rig.length()
    };
    Some(Spin { node, turns: gaps.map(turn).collect() })
}
