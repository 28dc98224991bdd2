//! Blend shapes, matched by the names of their meshes' nodes and by their own.

use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track};

use crate::rig::names::without_namespace;

/// A mesh of the target whose shapes the clip keys.
pub(super) struct Morph<'a> {
    pub(super) node: NodeId,
    track: &'a Track,
    /// For each of its shapes, the track's column and the weight for want of one.
    shapes: Vec<(Option<usize>, f32)>,
}

impl Morph<'_> {
    pub(super) fn weights_at(&self, time: f64) -> Vec<f32> {
        let keyed = self.track.weights_at(time);
        self.shapes
            .iter()
            .map(|&(column, rest)| column.and_then(|column| keyed.get(column).copied()).unwrap_or(rest))
            .collect()
    }
}

pub(super) fn find<'a>(source: &Scene, clip: &'a Clip, target: &Scene) -> Vec<Morph<'a>> {
    let unposed = Pose::default();
    let morph = |node: NodeId| {
        let name = without_namespace(&target[node].name);
        let is_twin =
            |track: &&Track| track.property == Property::Weights && without_namespace(&source[track.node].name) == name;
        let (ours, rest) = (&target[target[node].mesh?].target_names, unposed.weights_of(target, node));
        let track = clip.tracks.iter().find(is_twin).filter(|_| !ours.is_empty())?;
        let theirs = &source[source[track.node].mesh?].target_names;
        let shape = |(index, name): (usize, &String)| {
            let column = if name.is_empty() { Some(index) } else { theirs.iter().position(|known| known == name) };
            (column, rest.get(index).copied().unwrap_or(0.0))
        };
        Some(Morph { node, track, shapes: ours.iter().enumerate().map(shape).collect() })
    };
    target.node_ids().filter_map(morph).collect()
}
