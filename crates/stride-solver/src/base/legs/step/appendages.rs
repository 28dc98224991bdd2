//! An animal's tail and neck, found from where they lie.

use stride_motion::legs::Creature;
use stride_scene::{NodeId, Pose, Scene};

use crate::base::legs::habit::Habit;

/// The parts that hang from the body beyond its legs.
pub(super) struct Appendages {
    /// The first few joints of the tail, each with its place along it.
    pub(super) tail: Vec<(NodeId, usize)>,
    /// The first joint of the neck, if there is one.
    pub(super) neck: Option<NodeId>,
}

impl Appendages {
    /// A tail is the chain that ends farthest behind the hips, and a neck the one that ends farthest ahead of them.
    /// A single bone is more likely a shell or a turret, and stays rigid.
    pub(super) fn find(scene: &Scene, rest: &Pose, creature: &Creature) -> Self {
        /// Wagging more would curl a long tail right round.
        const TAIL_JOINTS: usize = 4;
        /// How far past the hips either must reach, in leg lengths.
        const BEYOND: f64 = 0.25;
        let world = rest.world(scene);
        let hips = || creature.limbs.iter().map(|limb| limb.leg.hip());
        let in_body = scene.below(&creature.carriers);
        let chain = |way: f64| {
            let along = |node: NodeId| way * world[node.index()].translation.z;
            let is_free = |node: &NodeId| in_body[node.index()] && !creature.nodes.contains(node);
            let joints = scene.node_ids().filter(|&node| scene[node].mesh.is_none());
            let end = joints.filter(is_free).max_by(|&a, &b| along(a).total_cmp(&along(b)))?;
            let mut chain: Vec<NodeId> = scene.ancestors(end).take_while(is_free).collect();
            chain.reverse();
            hips().all(|hip| along(end) > along(hip) + BEYOND * creature.length).then_some(chain)
        };
        let tail = chain(-1.0).unwrap_or_default().into_iter().zip(0..TAIL_JOINTS).collect();
        Self { tail, neck: chain(1.0).filter(|_| Habit::of(creature).nods).and_then(|chain| chain.first().copied()) }
    }
}
