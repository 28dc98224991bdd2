//! What is known of a body before it is looked at.

use glam::DVec3;
use stride_scene::notes::{NodeNotes, PartNote};
use stride_scene::{HumanBone, NodeId, Scene};

/// Parts that a user or a file has named. What is `None` is found, and an empty list says that there are none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Given {
    /// The level way that the rest pose faces.
    pub forward: Option<DVec3>,
    /// [`Body::root`](crate::Body::root).
    pub hips: Option<NodeId>,
    /// The last joint of the trunk.
    pub chest: Option<NodeId>,
    /// [`Body::head`](crate::Body::head).
    pub head: Option<NodeId>,
    /// The first joint of each tail.
    pub tails: Option<Vec<NodeId>>,
    /// Any that has no bones between its hip and its foot is left out.
    pub legs: Option<Vec<GivenLeg>>,
    /// Any whose hand is not below its shoulder is left out.
    pub arms: Option<Vec<GivenArm>>,
}

/// A leg, by its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GivenLeg {
    /// Its first joint.
    pub hip: NodeId,
    /// The joint that is planted.
    pub foot: NodeId,
    /// The ball of the foot.
    pub toe: Option<NodeId>,
}

/// An arm, by its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GivenArm {
    /// The joint of the upper arm.
    pub shoulder: NodeId,
    /// The wrist.
    pub hand: NodeId,
}

impl Given {
    /// With its gaps filled from the notes on some nodes: first the parts that a rig declared, then a humanoid map.
    pub(crate) fn or_noted(&self, scene: &Scene, nodes: &[NodeId]) -> Self {
        let notes: Vec<(NodeId, NodeNotes)> = nodes.iter().map(|&id| (id, scene[id].notes())).collect();
        let all = |part: PartNote| notes.iter().filter(move |(_, notes)| notes.part == Some(part)).map(|&(id, _)| id);
        let arm = |hand: NodeId| {
            let shoulder = scene.ancestors(hand).find(|&above| all(PartNote::Shoulder).any(|id| id == above))?;
            Some(GivenArm { shoulder, hand })
        };
        let (tails, arms): (Vec<_>, Vec<_>) =
            (all(PartNote::Tail).collect(), all(PartNote::Hand).filter_map(arm).collect());
        let declared = Self {
            hips: self.hips.or(all(PartNote::Hips).next()),
            chest: self.chest.or(all(PartNote::Chest).next()),
            head: self.head.or(all(PartNote::Head).next()),
            tails: self.tails.clone().or((!tails.is_empty()).then_some(tails)),
            arms: self.arms.clone().or((!arms.is_empty()).then_some(arms)),
            ..self.clone()
        };
        declared.or_humanoid(&notes.iter().filter_map(|(id, notes)| Some((notes.human_bone?, *id))).collect::<Vec<_>>())
    }

    fn or_humanoid(&self, map: &[(HumanBone, NodeId)]) -> Self {
        use HumanBone::*;
        let node = |bone: HumanBone| map.iter().find(|(mapped, _)| *mapped == bone).map(|&(_, id)| id);
        let leg =
            |[hip, foot, toe]: [HumanBone; 3]| Some(GivenLeg { hip: node(hip)?, foot: node(foot)?, toe: node(toe) });
        let arm = |[shoulder, hand]: [HumanBone; 2]| Some(GivenArm { shoulder: node(shoulder)?, hand: node(hand)? });
        let legs = [[LeftUpperLeg, LeftFoot, LeftToes], [RightUpperLeg, RightFoot, RightToes]].map(leg);
        let arms = [[LeftUpperArm, LeftHand], [RightUpperArm, RightHand]].map(arm);
        Self {
            hips: self.hips.or(node(Hips)),
            head: self.head.or(node(Head)),
            legs: self.legs.clone().or(legs.into_iter().collect()),
            arms: self.arms.clone().or(arms.into_iter().collect()),
            ..self.clone()
        }
    }
}
