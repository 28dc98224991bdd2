//! Posing only what a clip moves, so that a clip for each of many objects does not cost them all each time.

use std::collections::BTreeSet;

use glam::DAffine3;
use stride_scene::{Clip, NodeId, Pose, Scene};

use crate::player::Player;

/// A scene at rest, which all its clips start from.
pub(super) struct AtRest<'a> {
    scene: &'a Scene,
    children: Vec<Vec<NodeId>>,
    pub(super) world: Vec<DAffine3>,
}

impl<'a> AtRest<'a> {
    pub(super) fn of(scene: &'a Scene) -> Self {
        Self { scene, children: scene.children(), world: Pose::rest(scene).world(scene) }
    }

    /// With no clip, nothing moves.
    pub(super) fn playing(&'a self, clip: Option<&'a Clip>) -> Moving<'a> {
        let mut waiting: Vec<NodeId> = clip.iter().flat_map(|clip| &clip.tracks).map(|track| track.node).collect();
        let mut nodes = BTreeSet::new();
        while let Some(node) = waiting.pop() {
            if nodes.insert(node) {
                waiting.extend(&self.children[node.index()]);
            }
        }
        let (player, nodes) = (Player::new(self.scene, clip), nodes.into_iter().collect());
        let mut moving = Moving { player, nodes, parents: Vec::new(), rest: &self.world };
        moving.parents = moving.nodes.iter().map(|&node| Some(moving.slot(self.scene[node].parent?))).collect();
        moving
    }
}

/// A clip, with the nodes that it moves.
pub(super) struct Moving<'a> {
    pub(super) player: Player<'a>,
    /// Those that it keys, and all below them, in order.
    pub(super) nodes: Vec<NodeId>,
    parents: Vec<Option<MatrixSource>>,
    rest: &'a [DAffine3],
}

/// Where a node's matrix is found.
#[derive(Clone, Copy)]
pub(super) enum MatrixSource {
    /// At this place among the nodes that move.
    Moves(usize),
    Rests(NodeId),
}

impl Moving<'_> {
    pub(super) fn slot(&self, node: NodeId) -> MatrixSource {
        self.nodes.binary_search(&node).map_or(MatrixSource::Rests(node), MatrixSource::Moves)
    }

    /// The matrix from each node's space to the scene's, at a time.
    pub(super) fn world(&self, time: f64) -> impl Fn(MatrixSource) -> DAffine3 {
        let find = |moved: &[DAffine3], slot| match slot {
            MatrixSource::Moves(place) => moved[place],
            MatrixSource::Rests(node) => self.rest[node.index()],
        };
        let mut moved = Vec::with_capacity(self.nodes.len());
        for (&node, parent) in self.nodes.iter().zip(&self.parents) {
            let local = self.player.local(node, time).matrix();
            moved.push(parent.map_or(local, |parent| find(&moved, parent) * local));
        }
        move |slot| find(&moved, slot)
    }
}
