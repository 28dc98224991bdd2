//! The joints of an animal's tail and neck that move with its steps.

use stride_anatomy::Body;
use stride_motion::legs::Creature;
use stride_scene::NodeId;

use crate::base::legs::habit::Habit;

/// Wagging more would curl a long tail right round.
const TAIL_JOINTS: usize = 4;

/// The parts that hang from the body beyond its legs.
#[derive(Default)]
pub(super) struct Appendages {
    /// The first few joints of each tail, each with its place along it.
    pub(super) tail: Vec<(NodeId, usize)>,
    /// The first joint of the neck, if there is one.
    pub(super) neck: Option<NodeId>,
}

impl Appendages {
    pub(super) fn of(body: &Body, creature: &Creature) -> Self {
        let is_free = |joint: &NodeId| !creature.nodes.contains(joint) && body.tip(*joint).is_some();
        let tails = body.tails.iter().flat_map(|tail| tail.iter().copied().filter(is_free).zip(0..TAIL_JOINTS));
        // A single bone is more likely a shell or a turret than a head, and stays rigid.
        let neck = body.neck.iter().copied().find(is_free).filter(|_| Habit::of(creature).nods);
        Self { tail: tails.collect(), neck }
    }
}
