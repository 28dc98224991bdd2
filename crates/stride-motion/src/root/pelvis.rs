//! The part of a body whose track is its travel.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};
use stride_anatomy::Body;
use stride_scene::{NodeId, Pose, Scene};

use crate::legs::Creature;
use crate::travel::Spot;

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

    /// That of any body, given the world matrices of its standing pose once that faces +Z.
    pub fn of_body(body: &Body, standing: &[DAffine3]) -> Self {
        let hips = body.legs.iter().map(|leg| standing[leg.hip().index()].translation / body.legs.len() as f64);
        let root = standing[body.root.index()];
        let frame = root.inverse() * DAffine3::from_translation(hips.reduce(|a, b| a + b).unwrap_or(root.translation));
        Self { joint: body.root, frame, size: body.scale(), carriers: body.carriers.clone() }
    }

    /// The middle of the hips, given world matrices.
    pub fn place(&self, world: &[DAffine3]) -> DVec3 {
        (world[self.joint.index()] * self.frame).translation
    }

    /// The place on y = 0 under it, and the way that it faces, given world matrices.
    pub fn spot(&self, world: &[DAffine3]) -> Spot {
        let Bearings { place, facing } = self.bearings(world[self.joint.index()]);
        Spot { distance: 0.0, position: DVec3::new(place.x, 0.0, place.y), heading: libm::atan2(facing.y, facing.x) }
    }

    pub(super) fn track(&self, scene: &Scene, poses: &[Pose]) -> Vec<Bearings> {
        poses.iter().map(|pose| self.bearings(pose.world_of(scene, self.joint))).collect()
    }

    fn bearings(&self, joint: DAffine3) -> Bearings {
        let frame = joint * self.frame;
        let DMat3 { x_axis: left, z_axis: forward, .. } = frame.matrix3;
        let (left, forward) = (left.normalize_or_zero(), forward.normalize_or_zero());
        Bearings { place: frame.translation.xz(), facing: DVec2::new(forward.z + left.x, forward.x - left.z) / 2.0 }
    }
}
