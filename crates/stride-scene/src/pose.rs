//! The hierarchy at one moment.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use glam::DAffine3;

use crate::{Clip, NodeId, Property, Scene, Track, Transform};

/// The local transform of every node of one scene, and any morph weights that differ from rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// By node index.
    pub locals: Vec<Transform>,
    /// For the nodes whose weights are animated.
    pub weights: BTreeMap<NodeId, Vec<f32>>,
}

impl Pose {
    /// The scene when no clip plays.
    pub fn rest(scene: &Scene) -> Self {
        Self { locals: scene.nodes.iter().map(|node| node.rest).collect(), weights: BTreeMap::new() }
    }

    /// The scene at a time in one of its clips.
    pub fn at(scene: &Scene, clip: &Clip, time: f64) -> Self {
        let mut pose = Self::rest(scene);
        pose.apply(clip, time);
        pose
    }

    /// Sets all that the clip animates, and leaves the rest.
    pub fn apply(&mut self, clip: &Clip, time: f64) {
        for track in &clip.tracks {
            match track.property {
                Property::Translation => self[track.node].translation = track.vector_at(time),
                Property::Rotation => self[track.node].rotation = track.rotation_at(time),
                Property::Scale => self[track.node].scale = track.vector_at(time),
                Property::Weights => drop(self.weights.insert(track.node, track.weights_at(time))),
            }
        }
    }

    /// Moves `share` of the way to another pose of the same scene.
    pub fn blend(&mut self, other: &Self, share: f64) {
        for (local, other) in self.locals.iter_mut().zip(&other.locals) {
            *local = local.mix(other, share);
        }
        other.weights.iter().for_each(|(&node, others)| self.blend_weights(node, others, share));
    }

    /// The same, for poses that differ in no other nodes than these.
    pub fn blend_among(&mut self, nodes: &[NodeId], other: &Self, share: f64) {
        for &node in nodes {
            self[node] = self[node].mix(&other[node], share);
        }
        other.weights.iter().for_each(|(&node, others)| self.blend_weights(node, others, share));
    }

    /// The same as [`Pose::blend`], into a new pose.
    pub fn mix(&self, other: &Self, share: f64) -> Self {
        let locals = self.locals.iter().zip(&other.locals).map(|(local, other)| local.mix(other, share)).collect();
        let mut pose = Self { locals, weights: self.weights.clone() };
        other.weights.iter().for_each(|(&node, others)| pose.blend_weights(node, others, share));
        pose
    }

    /// The nodes in which any of some poses differs from the first by more than `tolerance`.
    pub fn moving_nodes<'a>(poses: impl IntoIterator<Item = &'a Self>, tolerance: f64) -> Vec<NodeId> {
        let mut poses = poses.into_iter();
        let Some(first) = poses.next() else { return Vec::new() };
        let (mut still, mut moving): (Vec<NodeId>, _) =
            ((0..first.locals.len()).map(NodeId::new).collect(), Vec::new());
        for pose in poses {
            let is_still = |node: NodeId| pose[node].difference(&first[node]) <= tolerance;
            moving.extend(still.extract_if(.., |&mut node| !is_still(node)));
        }
        moving.sort_unstable();
        moving
    }

    /// Moves one property `share` of the way to its value in a track.
    pub fn blend_track(&mut self, scene: &Scene, track: &Track, time: f64, share: f64) {
        let local = &mut self[track.node];
        match track.property {
            Property::Translation => local.translation = local.translation.lerp(track.vector_at(time), share),
            Property::Rotation => local.rotation = local.rotation.slerp(track.rotation_at(time), share).normalize(),
            Property::Scale => local.scale = local.scale.lerp(track.vector_at(time), share),
            Property::Weights => {
                self.weights.insert(track.node, self.weights_of(scene, track.node).to_vec());
                self.blend_weights(track.node, &track.weights_at(time), share);
            }
        }
    }

    fn blend_weights(&mut self, node: NodeId, others: &[f32], share: f64) {
        let weights = self.weights.entry(node).or_default();
        weights.resize(others.len(), 0.0);
        weights.iter_mut().zip(others).for_each(|(weight, other)| *weight += (other - *weight) * share as f32);
    }

    /// The matrix from each node's space to the scene's, by node index.
    pub fn world(&self, scene: &Scene) -> Vec<DAffine3> {
        let mut world: Vec<DAffine3> = Vec::with_capacity(self.locals.len());
        for (node, local) in scene.nodes.iter().zip(&self.locals) {
            let matrix = local.matrix();
            world.push(node.parent.map_or(matrix, |parent| world[parent.index()] * matrix));
        }
        world
    }

    /// The matrix from one node's space to the scene's.
    pub fn world_of(&self, scene: &Scene, node: NodeId) -> DAffine3 {
        scene.ancestors(node).fold(self[node].matrix(), |below, ancestor| self[ancestor].matrix() * below)
    }

    /// The morph weights of a node's mesh. Any that are missing at the end are zero.
    pub fn weights_of<'a>(&'a self, scene: &'a Scene, id: NodeId) -> &'a [f32] {
        let node = &scene[id];
        match (self.weights.get(&id), node.mesh) {
            (Some(animated), _) => animated,
            (None, Some(mesh)) if node.weights.is_empty() => &scene[mesh].weights,
            (None, _) => &node.weights,
        }
    }
}

impl Index<NodeId> for Pose {
    type Output = Transform;

    #[inline]
    fn index(&self, node: NodeId) -> &Transform {
        &self.locals[node.index()]
    }
}

impl IndexMut<NodeId> for Pose {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut Transform {
        &mut self.locals[node.index()]
    }
}
