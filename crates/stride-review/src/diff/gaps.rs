//! How far apart the two versions of each node are, in place and in shape.

use std::collections::BTreeMap;

use glam::{DAffine3, Vec3};
use stride_scene::{NodeId, Scene};

use super::Comparison;
use super::moving::{MatrixSource, Moving};
use crate::player::{Player, largest_scale};

/// Some pairs of nodes, ready to be measured at any time.
pub(super) struct Gaps<'a> {
    comparison: &'a Comparison<'a>,
    sides: &'a [Moving<'a>; 2],
    joints: Vec<((NodeId, NodeId), [MatrixSource; 2])>,
    morphs: Vec<&'a SharedMorphs>,
}

impl<'a> Gaps<'a> {
    pub(super) fn new(
        comparison: &'a Comparison,
        baseline: &'a Baseline,
        sides: &'a [Moving; 2],
        old_nodes: impl Iterator<Item = NodeId>,
    ) -> Self {
        let mut gaps = Self { comparison, sides, joints: Vec::new(), morphs: Vec::new() };
        for (a, b) in old_nodes.filter_map(|old| Some((old, NodeId::new(comparison.nodes.new_of(old.index())?)))) {
            // A skin places its mesh, wherever the mesh's node is.
            if comparison.old[a].skin.is_none() && comparison.new[b].skin.is_none() {
                gaps.joints.push(((a, b), [sides[0].slot(a), sides[1].slot(b)]));
            }
            gaps.morphs.extend(baseline.morphs.get(&a));
        }
        gaps
    }

    pub(super) fn at(&self, time: f64) -> impl Iterator<Item = PairGap> {
        let ([old, new], Comparison { old: scene, shells, .. }) = (self.sides, self.comparison);
        let (old_world, new_world) = (old.world(time), new.world(time));
        let shape = |morphs: &&SharedMorphs| {
            let scale = mesh_scale(scene, morphs.pair.0, |node| old_world(old.slot(node)));
            PairGap { time, gap: morphs.gap(&old.player, &new.player, time) * scale, pair: morphs.pair }
        };
        let shapes: Vec<PairGap> = self.morphs.iter().map(shape).collect();
        let joint = move |&(pair, [a, b]): &((NodeId, NodeId), [MatrixSource; 2])| PairGap {
            time,
            gap: shells.gap(pair.0, &old_world(a), &new_world(b)),
            pair,
        };
        self.joints.iter().map(joint).chain(shapes)
    }
}

/// How far apart a pair of nodes is at one time, in metres.
#[derive(Clone, Copy)]
pub(super) struct PairGap {
    pub(super) time: f64,
    pub(super) gap: f64,
    pub(super) pair: (NodeId, NodeId),
}

impl PairGap {
    /// A child that only follows its parent is no worse than it.
    pub(super) fn is_worse_than(&self, other: &Self) -> bool {
        self.gap > other.gap * (1.0 + 1e-6)
    }
}

/// What holds for two scenes whichever clips they play.
#[derive(Default)]
pub(super) struct Baseline {
    /// By old node.
    morphs: BTreeMap<NodeId, SharedMorphs>,
    /// Those at rest, the worst first.
    pub(super) gaps: Vec<PairGap>,
}

impl Baseline {
    pub(super) fn of(comparison: &Comparison) -> Self {
        let morphs =
            comparison.nodes.node_pairs().filter_map(|pair| Some((pair.0, SharedMorphs::of(comparison, pair)?)));
        let baseline = Self { morphs: morphs.collect(), gaps: Vec::new() };
        let sides = comparison.rests.each_ref().map(|rest| rest.playing(None));
        let mut gaps: Vec<PairGap> =
            Gaps::new(comparison, &baseline, &sides, comparison.old.node_ids()).at(0.0).collect();
        gaps.retain(|sample| sample.gap > 0.0);
        gaps.sort_by(|a, b| b.gap.total_cmp(&a.gap));
        gaps.chunk_by_mut(|a, b| !a.is_worse_than(b)).for_each(|alike| alike.sort_by_key(|sample| sample.pair));
        Self { gaps, ..baseline }
    }
}

/// The morph targets that two versions of a node share.
struct SharedMorphs {
    pair: (NodeId, NodeId),
    /// The old index, the new index, and the farthest that the target moves a vertex.
    targets: Vec<(usize, usize, f64)>,
}

impl SharedMorphs {
    fn of(comparison: &Comparison, pair: (NodeId, NodeId)) -> Option<Self> {
        let (old, new) = (&comparison.old[comparison.old[pair.0].mesh?], &comparison.new[comparison.new[pair.1].mesh?]);
        let reach = |target: usize| {
            let offsets = old.primitives.iter().flat_map(|primitive| &primitive.targets[target].positions);
            offsets.map(|&offset| Vec3::from(offset).as_dvec3().length()).fold(0.0, f64::max)
        };
        let targets: Vec<_> = super::surface::pair_targets(old, new).pairs().map(|(a, b)| (a, b, reach(a))).collect();
        (!targets.is_empty()).then_some(Self { pair, targets })
    }

    fn gap(&self, old: &Player, new: &Player, time: f64) -> f64 {
        let (old, new) = (old.weights(self.pair.0, time), new.weights(self.pair.1, time));
        let weight = |weights: &[f32], target: usize| f64::from(weights.get(target).copied().unwrap_or(0.0));
        self.targets.iter().map(|&(a, b, reach)| (weight(&old, a) - weight(&new, b)).abs() * reach).fold(0.0, f64::max)
    }
}

fn mesh_scale(scene: &Scene, node: NodeId, world: impl Fn(NodeId) -> DAffine3) -> f64 {
    let skinned = scene[node].skin.map(|skin| world(scene[skin].joints[0]) * scene[skin].inverse_binds[0]);
    largest_scale(&skinned.unwrap_or_else(|| world(node)))
}
