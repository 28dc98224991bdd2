//! The parts of a creature, and the way that it faces and stands.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{NodeId, Pose};

use crate::{Appendage, Arm, Given, Leg, Skeleton, find};

/// What each joint of a skeleton is for. Places and directions are those of [`Body::stand`].
#[derive(Clone, Debug)]
pub struct Body {
    /// A pose of the whole scene in which it stands, with +Y up. That is the rest pose if it will do, and else the
    /// bind pose or a frame of a clip, set upright and on y = 0. Its arms may be in any position.
    pub stand: Pose,
    /// Whether [`Body::stand`] is the rest pose, untouched.
    pub stands_at_rest: bool,
    /// The axis that is up in the file's own clips: +Y, unless it was saved with another and does not say so.
    pub up: DVec3,
    /// The level way that it faces, of unit length.
    pub forward: DVec3,
    /// The height of its soles or, with no legs, of its belly.
    pub floor: f64,
    /// Its longest side, in metres.
    pub size: f64,
    /// Whether its trunk stands on end, as a person's does, and does not lie along its way.
    pub upright: bool,
    /// The joint that the trunk and the legs hang from, and so the one that travels: a person's hips.
    pub root: NodeId,
    /// The root, and any part that hangs outside it, such as a detached foot. To move the body is to move these.
    pub carriers: Vec<NodeId>,
    /// From the pelvis, which holds the hind legs, to the chest, which holds the arms or the front legs. With no legs
    /// it begins at the tip of the tail. Never empty. It may run against the hierarchy.
    pub trunk: Vec<NodeId>,
    /// Between the chest and the head, in that order.
    pub neck: Vec<NodeId>,
    /// The joint that turns the skull.
    pub head: Option<NodeId>,
    /// Each from the pelvis outward, the longest first.
    pub tails: Vec<Vec<NodeId>>,
    /// Every joint from the nose to the tip of the longest tail, whichever of them the others hang from.
    pub line: Vec<NodeId>,
    /// Those that were given, in that order, or else those found, in the order of their hips' nodes.
    pub legs: Vec<Leg>,
    /// In pairs, the left of each first.
    pub arms: Vec<Arm>,
    /// All else that hangs from the trunk, the head or a tail.
    pub appendages: Vec<Appendage>,
    /// Whether its flesh comes from meshes. If not, its soles are guessed from its joints.
    pub has_mesh: bool,
    pub(crate) joints: BTreeMap<NodeId, Links>,
}

/// How one joint is related to others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Links {
    pub(crate) parent: Option<NodeId>,
    pub(crate) partner: Option<NodeId>,
    pub(crate) tip: Option<DVec3>,
}

impl Body {
    /// Finds all that is not given. None if the skeleton has no joints, or thousands.
    pub fn of(skeleton: &Skeleton, given: &Given) -> Option<Self> {
        find::body(skeleton, given)
    }

    /// The limbs that it walks on in some poses, given as world matrices: its legs, and its arms too if it crawls.
    pub fn legs_in(&self, skeleton: &Skeleton, worlds: &[Vec<DAffine3>]) -> Vec<Leg> {
        /// A hand bears weight if it is within this share of a leg's length of the floor, for this share of the time.
        const LEANING: (f64, f64) = (0.04, 0.25);
        let mut legs = self.legs.clone();
        // The poses show better than the stand how a foot with no mesh lies.
        legs.iter_mut().filter(|_| !self.has_mesh).for_each(|leg| leg.find_heel(worlds));
        let soles = legs.iter().flat_map(|leg| worlds.iter().map(|world| leg.sole.lowest(world)));
        let floor = soles.fold(f64::INFINITY, f64::min) + LEANING.0 * self.scale();
        let leans = |arm: &Arm| {
            worlds.iter().filter(|world| arm.palm.lowest(world) < floor).count() as f64
                > LEANING.1 * worlds.len() as f64
        };
        if !legs.is_empty() && self.arms.iter().all(leans) {
            let standing = (!self.stands_at_rest && !self.arms.is_empty()).then(|| skeleton.in_pose(&self.stand));
            let leg = |arm: &Arm| {
                let leg = Leg::new(standing.as_ref().unwrap_or(skeleton), arm.bones.clone(), arm.hand, None, worlds)?;
                Some(Leg { side: arm.side, row: 1, segments: arm.segments.clone(), ..leg })
            };
            legs.extend(self.arms.iter().filter_map(leg));
        }
        legs
    }

    /// The joints that shape it, in the scene's order. Control bones are not among them.
    pub fn joints(&self) -> impl Iterator<Item = NodeId> {
        self.joints.keys().copied()
    }

    /// The joint that another hangs from in the flesh: for a detached foot its shin, and not its node's parent.
    pub fn parent(&self, joint: NodeId) -> Option<NodeId> {
        self.joints.get(&joint)?.parent
    }

    /// The same joint on the other side. Those in the middle have none.
    pub fn partner(&self, joint: NodeId) -> Option<NodeId> {
        self.joints.get(&joint)?.partner
    }

    /// Where a joint's bone ends, in the joint's own space: at the next joint, or at the far end of its flesh.
    pub fn tip(&self, joint: NodeId) -> Option<DVec3> {
        self.joints.get(&joint)?.tip
    }

    /// The joints of the trunk that bend it without moving the hind legs, from the waist to the chest.
    pub fn spine(&self) -> &[NodeId] {
        let root = self.trunk.iter().position(|&joint| joint == self.root);
        &self.trunk[root.unwrap_or(0) + 1..]
    }

    /// The level way to its left.
    pub fn left(&self) -> DVec3 {
        DVec3::Y.cross(self.forward)
    }

    /// What turns the file's own clips so that +Y is up.
    pub fn righting(&self) -> DQuat {
        DQuat::from_rotation_arc(self.up, DVec3::Y)
    }

    /// What takes [`Body::stand`] to face +Z on y = 0.
    pub fn squaring(&self) -> DAffine3 {
        let turn = DQuat::from_rotation_y(-libm::atan2(self.forward.x, self.forward.z));
        DAffine3::from_rotation_translation(turn, DVec3::NEG_Y * self.floor)
    }

    /// The mean length of its legs or, with none, half its size: the measure of all that it does.
    pub fn scale(&self) -> f64 {
        match self.legs.len() {
            0 => self.size / 2.0,
            count => self.legs.iter().map(|leg| leg.length).sum::<f64>() / count as f64,
        }
    }
}
