//! Sharing the twist of a limb among its bones, so that no shoulder or wrist is wrung like a wrapper.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use stride_anatomy::Segment;
use stride_scene::NodeId;

use super::arms::wrist;
use super::parts::Parts;
use crate::puppet::Puppet;
use crate::signal::smoothstep;

/// A forearm that is one bone takes this share of its hand's twist, and the wrist the rest.
const LONE_FOREARM: f64 = 0.5;
/// Past this many radians a twist is shared less and less, since at half a turn it has no side.
const MOST: f64 = 2.4;

/// The target's straightened limbs.
pub(super) struct Twisting(Vec<TwistedLimb>);

struct TwistedLimb {
    /// The way that it points in the reference.
    axis: DVec3,
    /// The joint that it hangs from, those of its two segments, and its hand or foot.
    above: NodeId,
    upper: NodeId,
    lower: NodeId,
    end: Option<NodeId>,
    /// The bones of each segment, with the share of its twist that each takes.
    shares: [Vec<(NodeId, f64)>; 2],
}

impl Twisting {
    pub(super) fn new(target: &Puppet, parts: &Parts) -> Self {
        let limb = |segments: &[Segment], axis: DVec3, end: Option<NodeId>, tip: DVec3, lone: Option<f64>| {
            let [upper, lower] = segments else { return None };
            let mut above = std::iter::successors(target.body.parent(upper.joint), |&it| target.body.parent(it));
            let mut shares = [shares(target, upper, target.at(lower.joint), 1.0), shares(target, lower, tip, 0.0)];
            shares[1].extend(lone.filter(|_| lower.twists.is_empty()).map(|share| (lower.joint, share)));
            // A twist bone that the user has paired is theirs.
            let is_free =
                |&(bone, _): &(NodeId, f64)| [upper.joint, lower.joint].contains(&bone) || parts.leader(bone).is_none();
            shares.iter_mut().for_each(|shares| shares.retain(is_free));
            Some(TwistedLimb {
                axis,
                above: above.find(|&it| parts.leader(it).is_some())?,
                upper: upper.joint,
                lower: lower.joint,
                end,
                shares,
            })
        };
        let legs =
            parts.legs.iter().filter(|_| parts.legs_alike).filter_map(|[_, leg]| {
                limb(&leg.segments, DVec3::NEG_Y, Some(leg.foot), leg.end_at(&target.stand), None)
            });
        let arms = parts.arms.iter().filter(|_| parts.arms_alike).filter_map(|[_, arm]| {
            limb(
                &arm.segments,
                DVec3::X * arm.side.sign(),
                arm.hand,
                wrist(target, arm, &target.stand),
                Some(LONE_FOREARM),
            )
        });
        Self(legs.chain(arms).collect())
    }

    /// `turns` are those of the target's nodes from the reference, by node index. No joint changes its place.
    pub(super) fn share(&self, turns: &mut [Option<DQuat>]) {
        for TwistedLimb { axis, above, upper, lower, end, shares } in &self.0 {
            let [Some(above), Some(upper), Some(lower)] = [above, upper, lower].map(|it| turns[it.index()]) else {
                continue;
            };
            let end = end.and_then(|end| turns[end.index()]).unwrap_or(lower);
            let about = |angle: f64| DQuat::from_axis_angle(*axis, angle);
            let top = twist(above, upper, *axis);
            shares[0].iter().for_each(|&(bone, share)| turns[bone.index()] = Some(upper * about((share - 1.0) * top)));
            let untwisted = DQuat::from_rotation_arc(upper * *axis, lower * *axis) * upper;
            let bottom = twist(untwisted, end, *axis);
            shares[1].iter().for_each(|&(bone, share)| turns[bone.index()] = Some(untwisted * about(share * bottom)));
        }
    }
}

/// How far along a segment the middle of each of its bones is; none if it is all one. Beside twist bones that only
/// hang from it, its own joint takes the share `own`.
fn shares(target: &Puppet, segment: &Segment, end: DVec3, own: f64) -> Vec<(NodeId, f64)> {
    let Some(&last) = segment.twists.last() else { return Vec::new() };
    let (from, scene) = (target.at(segment.joint), target.scene);
    let along = |bone: NodeId| ((target.at(bone) - from).dot(end - from) / from.distance_squared(end)).clamp(0.0, 1.0);
    let is_in_line = scene.node_ids().any(|it| scene[it].parent == Some(last) && target.at(it).abs_diff_eq(end, 1e-9));
    if !is_in_line {
        return segment.twists.iter().map(|&bone| (bone, along(bone))).chain([(segment.joint, own)]).collect();
    }
    let bones: Vec<NodeId> = [segment.joint].into_iter().chain(segment.twists.iter().copied()).collect();
    let middle = |index: usize| along(bones[index]).midpoint(bones.get(index + 1).map_or(1.0, |&next| along(next)));
    bones.iter().enumerate().map(|(index, &bone)| (bone, middle(index))).collect()
}

/// The angle about an axis from one turn to another.
fn twist(from: DQuat, to: DQuat, axis: DVec3) -> f64 {
    let between = from.inverse() * to;
    let (sine, cosine) = (between.xyz().dot(axis) * between.w.signum(), between.w.abs());
    let angle = 2.0 * libm::atan2(sine, cosine);
    // A limb that is swung right round has no twist to tell, either.
    angle * (1.0 - smoothstep((angle.abs() - MOST) / (PI - MOST))) * smoothstep(3.0 * libm::hypot(sine, cosine))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_twist_is_told_from_a_swing_and_fades_where_it_has_no_side() {
        let of = |swing: f64, angle: f64| {
            twist(DQuat::IDENTITY, DQuat::from_rotation_z(swing) * DQuat::from_rotation_x(angle), DVec3::X)
        };
        assert!((of(1.5, -0.8) + 0.8).abs() < 1e-12 && of(1.5, 0.0).abs() < 1e-12);
        assert!(of(0.0, PI - 0.01).abs() < 0.01 && of(PI - 0.001, 1.0).abs() < 0.01);
    }
}
