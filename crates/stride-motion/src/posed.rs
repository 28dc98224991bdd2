//! A pose that is edited in the rig's space, and not in its bones' own.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{NodeId, Pose, Scene};

use crate::space::renormalized;

/// A pose with the world matrices of some of its nodes. "World" here is the space of the actor's top node.
pub struct Posed<'a> {
    scene: &'a Scene,
    /// What is edited.
    pub pose: &'a mut Pose,
    /// By node index, as they were last updated.
    pub world: &'a mut [DAffine3],
}

impl<'a> Posed<'a> {
    /// `nodes` come parents first, and `world` has room for every node of the scene.
    pub fn new(scene: &'a Scene, pose: &'a mut Pose, world: &'a mut [DAffine3], nodes: &[NodeId]) -> Self {
        let mut posed = Self { scene, pose, world };
        posed.update(nodes);
        posed
    }

    /// Brings some world matrices up to date.
    pub fn update(&mut self, nodes: &[NodeId]) {
        update(self.scene, self.pose, self.world, nodes);
    }

    /// Where a node's joint is.
    #[inline]
    pub fn at(&self, node: NodeId) -> DVec3 {
        self.world[node.index()].translation
    }

    /// Turns a node about its own joint, by a rotation in the world's axes as they were last updated.
    pub fn turn(&mut self, node: NodeId, turn: DQuat) {
        /// What keys of 32 bits make of a scale of 1.
        const UNSCALED: f64 = 2e-6;
        let parent = self.parent_of(node).matrix3;
        // An axis of rotation keeps its length under a scaled parent, and is reversed under a mirrored one.
        let axis = parent.transpose() * turn.xyz();
        let (wanted, got) = (turn.xyz().length_squared(), axis.length_squared());
        let factor = if (got - wanted).abs() <= UNSCALED * wanted { 1.0 } else { (wanted / got).sqrt() };
        let local = DQuat::from_vec4((axis * factor.copysign(parent.determinant())).extend(turn.w));
        let turn = if factor.is_finite() { local } else { DQuat::IDENTITY };
        self.pose[node].rotation = renormalized(turn * self.pose[node].rotation);
    }

    /// Moves a node's joint to a place in the world.
    pub fn place(&mut self, node: NodeId, position: DVec3) {
        let local = self.parent_of(node).inverse().transform_point3(position);
        if local.is_finite() {
            self.pose[node].translation = local;
        }
    }

    #[inline]
    fn parent_of(&self, node: NodeId) -> DAffine3 {
        self.scene[node].parent.map_or(DAffine3::IDENTITY, |parent| self.world[parent.index()])
    }
}

/// Room for the world matrices of all a scene's nodes.
pub fn matrices(scene: &Scene) -> Vec<DAffine3> {
    vec![DAffine3::IDENTITY; scene.nodes.len()]
}

/// Works out the world matrices of some nodes, which come parents first.
pub fn update(scene: &Scene, pose: &Pose, world: &mut [DAffine3], nodes: &[NodeId]) {
    for &node in nodes {
        let local = pose[node].matrix();
        world[node.index()] = scene[node].parent.map_or(local, |parent| world[parent.index()] * local);
    }
}

/// Some nodes and all that their places depend on, parents first.
pub fn with_ancestors(scene: &Scene, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    let mut wanted = vec![false; scene.nodes.len()];
    nodes.into_iter().for_each(|node| wanted[node.index()] = true);
    for node in scene.node_ids().rev() {
        if let Some(parent) = scene[node].parent {
            wanted[parent.index()] |= wanted[node.index()];
        }
    }
    scene.node_ids().filter(|id| wanted[id.index()]).collect()
}

/// Some nodes and all that hangs from them, parents first.
pub fn with_descendants(scene: &Scene, nodes: &[NodeId]) -> Vec<NodeId> {
    let below = scene.below(nodes);
    scene.node_ids().filter(|id| below[id.index()]).collect()
}
