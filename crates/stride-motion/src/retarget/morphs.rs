//! Blend shapes, paired by their names on whichever meshes they are.

use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track};

use super::names::loose;

/// A mesh of the target whose shapes the clip keys.
pub(super) struct Morph<'a> {
    node: NodeId,
    /// For each of its shapes, the track and the column that key it, and the weight for want of them.
    shapes: Vec<(Option<(&'a Track, usize)>, f32)>,
}

impl<'a> Morph<'a> {
    /// A shape follows its namesake on the mesh of the same name or, failing that, on any. One with no name goes by
    /// its place on the mesh of the same name.
    pub(super) fn all(source: &Scene, clip: &'a Clip, target: &Scene) -> Vec<Self> {
        let names = |scene: &Scene, node: NodeId| -> Vec<String> {
            // Maya puts the deformer's name before a shape's.
            let own =
                |name: &String| loose(name.split_once('.').filter(|(_, own)| own.len() > 3).map_or(name, |it| it.1));
            scene[node].mesh.iter().flat_map(|&mesh| &scene[mesh].target_names).map(own).collect()
        };
        let weights = clip.tracks.iter().filter(|track| track.property == Property::Weights);
        let keyed: Vec<(&Track, Vec<String>)> = weights.map(|track| (track, names(source, track.node))).collect();
        let unposed = Pose::default();
        let morph = |node: NodeId| {
            let is_twin = |track: &Track| loose(&source[track.node].name) == loose(&target[node].name);
            let mut tracks: Vec<_> = keyed.iter().collect();
            tracks.sort_by_key(|(track, _)| !is_twin(track));
            let column = |index: usize, name: &String| {
                tracks.iter().find_map(|(track, theirs)| {
                    let by_place = is_twin(track).then_some(index);
                    let column = if name.is_empty() { by_place } else { theirs.iter().position(|known| known == name) };
                    Some((*track, column.filter(|&column| column < track.width())?))
                })
            };
            let rest = |index: usize| unposed.weights_of(target, node).get(index).copied().unwrap_or(0.0);
            let ours = names(target, node);
            let shapes: Vec<_> =
                ours.iter().enumerate().map(|(index, name)| (column(index, name), rest(index))).collect();
            shapes.iter().any(|(keyed, _)| keyed.is_some()).then_some(Self { node, shapes })
        };
        if keyed.is_empty() { Vec::new() } else { target.node_ids().filter_map(morph).collect() }
    }

    /// With the source's own keys if they are all in one track, or else with those of its busiest.
    pub(super) fn track(&self) -> Option<Track> {
        let sources = || self.shapes.iter().filter_map(|(keyed, _)| keyed.map(|(track, _)| track));
        let model = sources().max_by_key(|track| track.times.len())?;
        let parts = model.interpolation.values_per_key();
        let value = |slot: usize, &(keyed, rest): &(Option<(&Track, usize)>, f32)| match keyed {
            Some((track, column)) if std::ptr::eq(track, model) => track.values[slot * track.width() + column],
            _ if slot % parts != parts / 2 => 0.0,
            Some((track, column)) => track.weights_at(model.times[slot / parts].into())[column],
            None => rest,
        };
        let slots = 0..model.times.len() * parts;
        let values = slots.flat_map(|slot| self.shapes.iter().map(move |shape| value(slot, shape))).collect();
        Some(Track { node: self.node, times: model.times.clone(), values, ..*model })
    }
}
