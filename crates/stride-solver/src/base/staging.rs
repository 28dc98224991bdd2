//! What every layer of an actor's motion reads, and what it writes.

use glam::DVec3;
use stride_scene::{Ground, NodeId};

use crate::rig::Rig;
use crate::spec;
use crate::travel::Travel;

/// One actor in one take.
///
/// Its motion is one [`Pose`](stride_scene::Pose) of the rig's scene for each of the travel's frames, in the space of
/// the top node.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub(crate) rig: &'a Rig,
    pub(crate) take: &'a spec::Take,
    pub(crate) actor: &'a spec::Actor,
    pub(crate) travel: &'a Travel,
    pub(crate) ground: &'a Ground,
}

/// How a node gets from each pose to the next. Poses alone cannot tell a turn of 200 degrees from one of -160, so
/// where the turn is large the output has keys between frames.
pub(crate) struct Spin {
    pub(crate) node: NodeId,
    /// For each gap between frames, an axis in the node's own space times an angle of any size.
    pub(crate) turns: Vec<DVec3>,
}
