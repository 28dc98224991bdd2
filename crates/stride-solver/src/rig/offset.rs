//! The offsets of an `animate` block, which keyed clips and actors both have.

use glam::{DQuat, DVec3};
use stride_motion::space::ParentSpace;
use stride_scene::{NodeId, Pose, Property, Transform};

use crate::Problem;
use crate::rig::Rig;
use crate::spec::{Animate, Curve};

/// The offsets of one bone. Their axes are the rig's at rest, and are carried by the bone's parent: so a turn about Y
/// steers a wheel however far it has rolled.
pub(crate) struct Offset<'a> {
    pub(crate) node: NodeId,
    pub(crate) spec: &'a Animate,
    pub(crate) space: ParentSpace,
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
            local.rotation = self.space.turn(euler(turn.at(time))) * local.rotation;
        }
        if let Some(scale) = &self.spec.scale {
            let factors = scale.at(time);
            local.scale *= DVec3::from(self.shares.map(|shares| shares.dot(factors)));
        }
        local
    }
}

/// About X, about Y and about Z.
pub(crate) fn rotations(angles: DVec3) -> [DQuat; 3] {
    [DQuat::from_rotation_x(angles.x), DQuat::from_rotation_y(angles.y), DQuat::from_rotation_z(angles.z)]
}

/// About X, then Y, then Z.
pub(crate) fn euler(angles: DVec3) -> DQuat {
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
