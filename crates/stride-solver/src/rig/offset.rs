//! `animate`: offsets on top of other motion.

use std::f64::consts::FRAC_PI_4;

use glam::{DQuat, DVec3};
use stride_scene::{NodeId, Pose, Property, Transform};

use crate::Problem;
use crate::rig::Rig;
use crate::space::ParentSpace;
use crate::spec::{Animate, Curve, CurveKind};
use crate::stage::Spin;
use crate::travel::Travel;

/// The offsets of one bone. Their axes are the rig's at rest, and are carried by the bone's parent: so a turn about Y
/// steers a wheel however far it has rolled.
pub(crate) struct Offset<'a> {
    pub(crate) node: NodeId,
    pub(crate) spec: &'a Animate,
    space: ParentSpace,
    /// For each of the bone's own axes, how much it lies along each of the rig's.
    shares: [DVec3; 3],
}

impl<'a> Offset<'a> {
    pub(crate) fn new(rig: &Rig, rest: &Pose, spec: &'a Animate) -> Result<Self, Problem> {
        let node = rig.bone(&spec.bone)?;
        let rotation = Transform::from_matrix(rest.world_of(&rig.scene, node)).rotation;
        let shares = DVec3::AXES.map(|axis| (rotation * axis).map(|along| along * along));
        Ok(Self { node, spec, space: ParentSpace::of(node, &rig.scene, rest), shares })
    }

    /// The bone's transform with the offsets of one moment.
    pub(crate) fn applied(&self, mut local: Transform, time: f64) -> Transform {
        if let Some(translation) = &self.spec.translation {
            local.translation += self.space.offset(translation.at(time));
        }
        if let Some(turn) = &self.spec.turn {
            local.rotation = self.turn(turn, time) * local.rotation;
        }
        if let Some(scale) = &self.spec.scale {
            let factors = scale.at(time);
            local.scale *= DVec3::from(self.shares.map(|shares| shares.dot(factors)));
        }
        local
    }

    /// Offsets every pose, and says how the bone gets between them if it turns fast.
    pub(crate) fn apply(&self, travel: &Travel, poses: &mut [Pose]) -> Option<Spin> {
        for (frame, pose) in poses.iter_mut().enumerate() {
            pose[self.node] = self.applied(pose[self.node], travel.time(frame));
        }
        let curve = self.spec.turn.as_ref()?;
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
            let halfway =
                self.space.turn(euler(from.midpoint(to)) * euler(from).inverse()) * poses[frame][self.node].rotation;
            let axis = self.space.turn(DQuat::from_vec4(in_rig.normalize_or(DVec3::X).extend(0.0))).xyz();
            halfway.inverse() * axis * in_rig.length()
        };
        Some(Spin { node: self.node, turns: gaps.map(turn).collect() })
    }

    fn turn(&self, curve: &Curve<DVec3>, time: f64) -> DQuat {
        self.space.turn(euler(curve.at(time)))
    }
}

fn rotations(angles: DVec3) -> [DQuat; 3] {
    [DQuat::from_rotation_x(angles.x), DQuat::from_rotation_y(angles.y), DQuat::from_rotation_z(angles.z)]
}

/// About X, then Y, then Z.
fn euler(angles: DVec3) -> DQuat {
    let [x, y, z] = rotations(angles);
    z * y * x
}

impl Animate {
    /// The curves that it has, with what each changes.
    pub(crate) fn curves(&self) -> impl Iterator<Item = (Property, &Curve<DVec3>)> {
        let all = [
            (Property::Translation, &self.translation),
            (Property::Rotation, &self.turn),
            (Property::Scale, &self.scale),
        ];
        all.into_iter().filter_map(|(property, curve)| Some((property, curve.as_ref()?)))
    }

    /// The time of its last key.
    pub(crate) fn end(&self) -> f64 {
        self.curves().map(|(_, curve)| curve.end()).fold(0.0, f64::max)
    }
}
