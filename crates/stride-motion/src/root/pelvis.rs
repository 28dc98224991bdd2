//! The part of a body whose track is its travel.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};
use stride_scene::{NodeId, Pose, Scene};

use crate::legs::Creature;

/// The joint that tells where a body is and which way it faces.
#[derive(Clone, Debug)]
pub struct Pelvis {
    joint: NodeId,
    /// In the joint's own space: the middle of the hips, and the body's left, up and forward.
    frame: DAffine3,
    /// The length of a leg, or what stands for it.
    pub(super) size: f64,
    /// The joints that move when the whole body does.
    pub(super) carriers: Vec<NodeId>,
}

/// Where a pelvis is at one frame.
#[derive(Clone, Copy)]
pub(super) struct Bearings {
    /// In plan.
    pub(super) place: DVec2,
    /// The cosine and the sine of its heading. They shrink to nothing as it turns upside down, and so faces no way.
    pub(super) facing: DVec2,
}

impl Pelvis {
    /// That of a creature, given the world matrices of a pose in which it faces +Z.
    pub fn of(scene: &Scene, creature: &Creature, standing: &[DAffine3]) -> Self {
        let hips = || creature.limbs.iter().map(|limb| limb.leg.hip());
        let first = creature.limbs[0].leg.hip();
        let holds_all = |&joint: &NodeId| hips().all(|hip| scene.ancestors(hip).any(|above| above == joint));
        let joint = scene.ancestors(first).find(holds_all).unwrap_or(first);
        let middle = hips().map(|hip| standing[hip.index()].translation).sum::<DVec3>() / hips().count() as f64;
        let frame = standing[joint.index()].inverse() * DAffine3::from_translation(middle);
        Self { joint, frame, size: creature.length, carriers: creature.carriers.clone() }
    }

    pub(super) fn track(&self, scene: &Scene, poses: &[Pose]) -> Vec<Bearings> {
        let bearings = |pose: &Pose| {
            let frame = pose.world_of(scene, self.joint) * self.frame;
            let DMat3 { x_axis: left, z_axis: forward, .. } = frame.matrix3;
            let (left, forward) = (left.normalize_or_zero(), forward.normalize_or_zero());
            Bearings { place: frame.translation.xz(), facing: DVec2::new(forward.z + left.x, forward.x - left.z) / 2.0 }
        };
        poses.iter().map(bearings).collect()
    }
}
