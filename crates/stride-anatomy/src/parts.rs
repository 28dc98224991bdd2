//! The parts of a body, other than its legs.

use stride_scene::NodeId;

use crate::Flesh;

/// The creature's own left and right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// +X, if it faces +Z.
    Left,
    /// -X, if it faces +Z.
    Right,
    /// On neither, as a tripod's third leg.
    #[default]
    Middle,
}

impl Side {
    /// 1 on the left and -1 on the right.
    pub fn sign(self) -> f64 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
            Self::Middle => 0.0,
        }
    }
}

/// A stretch of a limb that does not bend: a thigh, a shin, an upper arm or a forearm.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// The joint that swings it.
    pub joint: NodeId,
    /// The bones that only share out its twist, in the limb's chain or beside it, from the top down.
    pub twists: Vec<NodeId>,
}

/// A limb that does not carry the body.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Left or right.
    pub side: Side,
    /// The bones between the chest and the shoulder: a clavicle, if any.
    pub collar: Vec<NodeId>,
    /// The upper arm and, unless it is all one bone, the forearm.
    pub segments: Vec<Segment>,
    /// Every joint from the shoulder to the last before the wrist, with the twist bones that are in line.
    pub bones: Vec<NodeId>,
    /// The wrist. With none, the arm ends at the [tip](crate::Body::tip) of its last bone.
    pub hand: Option<NodeId>,
    /// The thumb first, if there is one, and then away from it.
    pub fingers: Vec<Finger>,
    /// From the shoulder to the wrist when straight, in metres.
    pub length: f64,
    /// The points that can lean on the ground; never empty.
    pub palm: Flesh,
}

impl Arm {
    /// The joint of its upper arm.
    pub fn shoulder(&self) -> NodeId {
        self.bones[0]
    }

    /// The joint of its forearm.
    pub fn elbow(&self) -> Option<NodeId> {
        Some(self.segments.get(1)?.joint)
    }
}

/// A finger or a thumb.
#[derive(Clone, Debug, PartialEq)]
pub struct Finger {
    /// Whether it opposes the others.
    pub thumb: bool,
    /// The bones between the wrist and the knuckle.
    pub palm: Vec<NodeId>,
    /// From the knuckle outward, without any node that only marks its end. Never empty.
    pub joints: Vec<NodeId>,
}

/// A wing, a fin, an ear, a jaw, a lock of hair or a cape.
#[derive(Clone, Debug, PartialEq)]
pub struct Appendage {
    /// The side that it is on.
    pub side: Side,
    /// Its longest run of joints, from the body outward. Never empty.
    pub chain: Vec<NodeId>,
    /// Whether it is one of a pair of wings.
    pub is_wing: bool,
}
