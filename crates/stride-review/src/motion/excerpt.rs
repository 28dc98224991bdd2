//! One actor as a scene of its own.
//!
//! Poses, and all that anatomy works out, have an entry for every node of a scene. So measuring each of a crowd where
//! it stands would cost the square of their number.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use stride_scene::{Clip, Copier, NodeId, Property, Scene, Track};

use crate::player::Player;

const PROPERTIES: [Property; 4] = [Property::Translation, Property::Rotation, Property::Scale, Property::Weights];

/// Some nodes of a whole scene, in their order, with their meshes.
pub(crate) struct Excerpt<'a> {
    pub(crate) scene: Cow<'a, Scene>,
    /// For each of its nodes, the whole scene's.
    sources: Vec<NodeId>,
}

impl<'a> Excerpt<'a> {
    /// All of it, for an actor that is alone.
    pub(super) fn whole(scene: &'a Scene) -> Self {
        Self { scene: Cow::Borrowed(scene), sources: scene.node_ids().collect() }
    }

    /// The whole scene's node that one of its own is.
    pub(super) fn source(&self, own: NodeId) -> NodeId {
        self.sources[own.index()]
    }

    /// Its copy of a node that it has.
    pub(super) fn own(&self, source: NodeId) -> NodeId {
        NodeId::new(self.sources.partition_point(|&other| other < source))
    }

    /// Its part in a clip of the whole scene, which `player` plays. `bare` is that clip without its tracks.
    pub(super) fn part_in(&self, player: &Player, bare: &Clip) -> Clip {
        let tracks = self.scene.node_ids().flat_map(|node| {
            let keyed = PROPERTIES.into_iter().filter_map(move |property| player.track(self.source(node), property));
            keyed.map(move |track| Track { node, ..track.clone() })
        });
        Clip { tracks: tracks.collect(), ..bare.clone() }
    }

    /// Frees its copies of the clips and, unless they are still needed, of the vertices.
    pub(super) fn lighten(&mut self, needs_vertices: bool) {
        if let Cow::Owned(scene) = &mut self.scene {
            scene.clips = Vec::new();
            scene.meshes.iter_mut().filter(|_| !needs_vertices).for_each(|mesh| mesh.primitives = Vec::new());
        }
    }
}

/// A clip with no tracks, which still knows its rate.
pub(super) fn bare(clip: &Clip) -> Clip {
    Clip { name: clip.name.clone(), duration: clip.duration, rate: Some(clip.frame_rate()), ..Clip::default() }
}

/// A scene, indexed so that an excerpt costs only its own size. Its lists are by node index.
pub(super) struct Excerpter<'a> {
    scene: &'a Scene,
    children: Vec<Vec<NodeId>>,
    /// The meshes whose skins have the node as their first joint. They may hang anywhere.
    skinned: Vec<Vec<NodeId>>,
    /// The node's tracks, each with its clip's index.
    tracks: Vec<Vec<(usize, &'a Track)>>,
    bare_clips: Vec<Clip>,
}

impl<'a> Excerpter<'a> {
    pub(super) fn of(scene: &'a Scene) -> Self {
        let (mut skinned, mut tracks) = (vec![Vec::new(); scene.nodes.len()], vec![Vec::new(); scene.nodes.len()]);
        for (id, skin) in scene.node_ids().filter_map(|id| Some((id, scene[id].skin?))) {
            skinned[scene[skin].joints[0].index()].push(id);
        }
        for (index, clip) in scene.clips.iter().enumerate() {
            clip.tracks.iter().for_each(|track| tracks[track.node.index()].push((index, track)));
        }
        Self { scene, children: scene.children(), skinned, tracks, bare_clips: scene.clips.iter().map(bare).collect() }
    }

    /// A node and its descendants, with the meshes that they bend, all that places any of those, and their clips.
    pub(super) fn excerpt(&self, top: NodeId) -> Excerpt<'a> {
        let (whole, mut waiting, mut sources) = (self.scene, family(&self.children, top), BTreeSet::new());
        waiting.extend(waiting.iter().flat_map(|node| &self.skinned[node.index()]).copied().collect::<Vec<_>>());
        while let Some(node) = waiting.pop() {
            if sources.insert(node) {
                waiting.extend(whole[node].parent);
                waiting.extend(whole[node].skin.iter().flat_map(|&skin| &whole[skin].joints));
            }
        }
        let (sources, mut scene) = (Vec::from_iter(sources), Scene::default());
        Copier::new(whole).place_listed(&mut scene, None, &sources);
        let mut clips = BTreeMap::new();
        for (node, source) in scene.node_ids().zip(&sources) {
            for &(clip, track) in &self.tracks[source.index()] {
                let clip = clips.entry(clip).or_insert_with(|| self.bare_clips[clip].clone());
                clip.tracks.push(Track { node, ..track.clone() });
            }
        }
        scene.clips = clips.into_values().collect();
        Excerpt { scene: Cow::Owned(scene), sources }
    }
}

/// A node and its descendants, parents first.
pub(super) fn family(children: &[Vec<NodeId>], top: NodeId) -> Vec<NodeId> {
    let (mut nodes, mut done) = (vec![top], 0);
    while let Some(node) = nodes.get(done) {
        nodes.extend(&children[node.index()]);
        done += 1;
    }
    nodes.sort_unstable();
    nodes
}
