//! Posing a few nodes of a scene at a time, so that measuring one actor does not cost a whole crowd.

use glam::DAffine3;
use stride_scene::{Clip, NodeId, Property, Scene, Track, Transform};

/// A clip with its tracks indexed by node.
pub(crate) struct Player<'a> {
    pub(crate) scene: &'a Scene,
    /// The index of the first node that has a track. Starting there, a clip of one prop costs no whole scene.
    first: usize,
    tracks: Vec<[Option<&'a Track>; 4]>,
}

impl<'a> Player<'a> {
    /// With no clip, it holds the rest pose.
    pub(crate) fn new(scene: &'a Scene, clip: Option<&'a Clip>) -> Self {
        let all = clip.map_or(&[][..], |clip| &clip.tracks);
        let nodes = || all.iter().map(|track| track.node.index());
        let first = nodes().min().unwrap_or(0);
        let mut tracks = vec![[None; 4]; nodes().max().map_or(0, |last| last + 1 - first)];
        for track in all {
            tracks[track.node.index() - first][track.property as usize] = Some(track);
        }
        Self { scene, first, tracks }
    }

    pub(crate) fn track(&self, node: NodeId, property: Property) -> Option<&'a Track> {
        self.tracks.get(node.index().wrapping_sub(self.first))?[property as usize]
    }

    pub(crate) fn local(&self, node: NodeId, time: f64) -> Transform {
        let rest = self.scene[node].rest;
        let vector = |property, rest| self.track(node, property).map_or(rest, |track| track.vector_at(time));
        Transform {
            translation: vector(Property::Translation, rest.translation),
            rotation: self.track(node, Property::Rotation).map_or(rest.rotation, |track| track.rotation_at(time)),
            scale: vector(Property::Scale, rest.scale),
        }
    }

    /// The morph weights of a node's mesh. Any that are missing at the end are zero.
    pub(crate) fn weights(&self, id: NodeId, time: f64) -> Vec<f32> {
        let node = &self.scene[id];
        match (self.track(id, Property::Weights), node.mesh) {
            (Some(track), _) => track.weights_at(time),
            (None, Some(mesh)) if node.weights.is_empty() => self.scene[mesh].weights.clone(),
            (None, _) => node.weights.clone(),
        }
    }

    /// The matrix from one node's space to the scene's.
    pub(crate) fn world_of(&self, node: NodeId, time: f64) -> DAffine3 {
        let above = self.scene.ancestors(node).map(|ancestor| self.local(ancestor, time).matrix());
        above.fold(self.local(node, time).matrix(), |below, ancestor| ancestor * below)
    }

    /// Sets the matrices of some nodes in `world`, which is by node index. Each node comes after its parent.
    pub(crate) fn place(&self, nodes: impl IntoIterator<Item = NodeId>, time: f64, world: &mut [DAffine3]) {
        for node in nodes {
            let local = self.local(node, time).matrix();
            world[node.index()] = self.scene[node].parent.map_or(local, |parent| world[parent.index()] * local);
        }
    }
}

/// The most that a matrix lengthens one of its axes.
pub(crate) fn largest_scale(matrix: &DAffine3) -> f64 {
    let axes = matrix.matrix3;
    axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length())
}
