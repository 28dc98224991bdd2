//! The joints above a biped's legs that move with its steps.

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::Body;
use stride_motion::posed::Posed;
use stride_scene::{NodeId, Scene};

/// All that is above a biped's legs.
pub(super) struct Trunk {
    /// From the first joint that turns without the legs, up to the one that carries the arms.
    pub(super) spine: Vec<NodeId>,
    pub(super) neck: Option<NodeId>,
    pub(super) arms: Vec<SwingingArm>,
}

pub(super) struct SwingingArm {
    /// 1 on the left and -1 on the right.
    pub(super) side: f64,
    pub(super) shoulder: NodeId,
    pub(super) elbow: Option<NodeId>,
    /// The end of the arm, as a joint and a point in its space.
    pub(super) wrist: (NodeId, DVec3),
}

impl Trunk {
    pub(super) fn of(scene: &Scene, body: &Body) -> Self {
        let moves_legs =
            |joint: NodeId| body.legs.iter().any(|leg| scene.ancestors(leg.hip()).any(|above| above == joint));
        let arm = |arm: &stride_anatomy::Arm| {
            let last = arm.bones[arm.bones.len() - 1];
            let wrist = arm.hand.map_or((last, body.tip(last).unwrap_or_default()), |hand| (hand, DVec3::ZERO));
            SwingingArm { side: arm.side.sign(), shoulder: arm.shoulder(), elbow: arm.elbow(), wrist }
        };
        Self {
            spine: body.trunk.iter().copied().filter(|&joint| !moves_legs(joint)).collect(),
            neck: body.neck.iter().chain(&body.head).copied().find(|&joint| !moves_legs(joint)),
            arms: body.arms.iter().map(arm).collect(),
        }
    }

    /// Turns the chest against the pelvis, spread along the spine.
    pub(super) fn twist(&self, posed: &mut Posed, angle: f64) {
        let turn = DQuat::from_rotation_y(angle / self.spine.len().max(1) as f64);
        self.spine.iter().for_each(|&joint| posed.turn(joint, turn));
    }

    /// The line from the right shoulder to the left.
    pub(super) fn shoulders(&self, world: &[DAffine3]) -> Option<DVec3> {
        let [left, right, ..] = &self.arms[..] else { return None };
        Some(world[left.shoulder.index()].translation - world[right.shoulder.index()].translation)
    }
}
