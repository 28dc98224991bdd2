//! The part of a scene that one clip moves.
//!
//! A pose has an entry for every node. So in a file of a thousand objects with a clip each, framing every clip on the
//! whole scene would cost the square of their number, and would not show what moves either.

use std::collections::{BTreeMap, BTreeSet};

use stride_scene::{Clip, Copier, NodeId, Scene, Track};

/// With no more clips than this, or no more roots, each clip is framed on the whole scene.
const FEW: usize = 32;

/// A scene's nodes by their roots.
pub(super) struct Trees<'a> {
    scene: &'a Scene,
    /// By node index.
    root_of: Vec<NodeId>,
    members: BTreeMap<NodeId, Vec<NodeId>>,
    /// The roots that a skin joins to each.
    ties: BTreeMap<NodeId, BTreeSet<NodeId>>,
    grounds: BTreeSet<NodeId>,
}

impl<'a> Trees<'a> {
    /// None, if the scene is best taken whole.
    pub(super) fn of(scene: &'a Scene) -> Option<Self> {
        let (root_of, members, ties, grounds) = Default::default();
        let mut trees = Self { scene, root_of, members, ties, grounds };
        for id in scene.node_ids() {
            let root = scene[id].parent.map_or(id, |parent| trees.root_of[parent.index()]);
            trees.root_of.push(root);
            trees.members.entry(root).or_default().push(id);
            trees.grounds.extend(scene[id].notes().ground.then_some(root));
        }
        for (id, skin) in scene.node_ids().filter_map(|id| Some((id, scene[id].skin?))) {
            for joint in &scene[skin].joints {
                let [mesh, joint] = [id, *joint].map(|node| trees.root_of[node.index()]);
                trees.ties.entry(mesh).or_default().insert(joint);
                trees.ties.entry(joint).or_default().insert(mesh);
            }
        }
        (scene.clips.len().min(trees.members.len()) > FEW).then_some(trees)
    }

    /// A scene of the ground and of the trees that a clip moves, with only that clip.
    pub(super) fn moved_by(&self, clip: &Clip) -> Scene {
        let moved = clip.tracks.iter().map(|track| self.root_of[track.node.index()]);
        let (mut waiting, mut roots) = (Vec::from_iter(moved.chain(self.grounds.iter().copied())), BTreeSet::new());
        while let Some(root) = waiting.pop() {
            if roots.insert(root) {
                waiting.extend(self.ties.get(&root).into_iter().flatten());
            }
        }
        let mut nodes: Vec<NodeId> = roots.iter().flat_map(|root| &self.members[root]).copied().collect();
        nodes.sort_unstable();
        let (mut part, mut clip) = (Scene::default(), clip.clone());
        Copier::new(self.scene).place_listed(&mut part, None, &nodes);
        for Track { node, .. } in &mut clip.tracks {
            *node = NodeId::new(nodes.partition_point(|other| other < node));
        }
        part.clips.push(clip);
        part
    }
}
