//! The largest difference between two clips, and the joint that causes it.

use std::collections::HashSet;

use glam::{DAffine3, Vec3};
use rayon::prelude::*;
use serde::Serialize;
use stride_scene::{Clip, NodeId, Scene, SkinId};

use super::Comparison;
use crate::player::{Player, largest_scale};

/// The most poses of single nodes that one comparison takes. A longer one skips keys evenly.
const MOST_SAMPLES: usize = 100_000_000;

/// The largest difference in world space between two versions of a clip, or of the rest pose.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Movement {
    /// In metres, at a point on a shell round the joint, so that twist counts.
    pub distance: f64,
    /// Where it is largest.
    pub joint: String,
    /// When it is largest, in seconds.
    pub time: f64,
    /// The topmost joint that accounts for at least half of it.
    pub cause: String,
    /// The first and last time at which anything is out of tolerance.
    pub during: [f64; 2],
    /// How far the cause goes in plan, before and after, if that changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub travel: Option<[f64; 2]>,
}

/// The worst pair of nodes at one time.
#[derive(Clone, Copy)]
struct Sample {
    time: f64,
    gap: f64,
    pair: (NodeId, NodeId),
}

impl Comparison<'_> {
    /// Compares two clips or, with none, the rest poses. None if they agree within the tolerance.
    pub(super) fn movement(&self, clips: Option<(&Clip, &Clip)>) -> Option<Movement> {
        let (old, new) = clips.unzip();
        let players = (Player::new(self.old, old), Player::new(self.new, new));
        let times = clips.map_or_else(|| vec![0.0], |(old, new)| times([old, new], self.old.nodes.len()));
        let samples = self.samples(&players, &times);
        let over: Vec<&Sample> = samples.iter().filter(|sample| sample.gap > self.tolerance).collect();
        let largest = over.iter().map(|sample| sample.gap).reduce(f64::max)?;
        // The start of a plateau, not the moment that noise favours.
        let worst = over.iter().find(|sample| sample.gap >= largest * (1.0 - 1e-4))?;
        let cause = self.blame(&players, worst);
        let travel = [plan_distance(&players.0, cause.0, &times), plan_distance(&players.1, cause.1, &times)];
        let carries_travel = self.new[cause.1].parent.is_none() || self.new[cause.1].notes().actor.is_some();
        Some(Movement {
            distance: largest,
            joint: self.new[worst.pair.1].name.clone(),
            time: worst.time,
            cause: self.new[cause.1].name.clone(),
            during: [over.first()?.time, over.last()?.time],
            travel: (carries_travel && (travel[0] - travel[1]).abs() > self.tolerance.max(0.01)).then_some(travel),
        })
    }

    fn samples(&self, (old, new): &(Player, Player), times: &[f64]) -> Vec<Sample> {
        // A skin places its mesh, wherever the mesh's node is.
        let placed = |&(a, b): &(NodeId, NodeId)| self.old[a].skin.is_none() && self.new[b].skin.is_none();
        let pairs: Vec<_> = self.nodes.node_pairs().filter(placed).collect();
        let morphs: Vec<_> = self.nodes.node_pairs().filter_map(|pair| Morphs::of(self, pair)).collect();
        let worst_at = |&time: &f64| {
            let (old_world, new_world) = (old.world(time), new.world(time));
            let joints = pairs.iter().map(|&(a, b)| Sample {
                time,
                gap: self.shells.gap(a, &old_world[a.index()], &new_world[b.index()]),
                pair: (a, b),
            });
            let shapes = morphs.iter().map(|morphs| Sample {
                time,
                gap: morphs.gap(old, new, time) * mesh_scale(self.old, morphs.pair.0, &old_world),
                pair: morphs.pair,
            });
            // A child that only follows its parent is no worse than it.
            joints.chain(shapes).reduce(|worst, next| if next.gap > worst.gap * (1.0 + 1e-6) { next } else { worst })
        };
        times.par_iter().filter_map(worst_at).collect()
    }

    /// Moves each ancestor in turn to its new place, with all below it as it was, and sees how much that explains.
    fn blame(&self, (old, new): &(Player, Player), worst: &Sample) -> (NodeId, NodeId) {
        let (old_world, new_world, node) = (old.world(worst.time), new.world(worst.time), worst.pair.0);
        let (mut cause, mut below) = (worst.pair, old.local(node, worst.time).matrix());
        for ancestor in self.old.ancestors(node) {
            if let Some(twin) = self.nodes.new_of(ancestor.index())
                && self.shells.gap(node, &old_world[node.index()], &(new_world[twin] * below)) >= 0.5 * worst.gap
            {
                cause = (ancestor, NodeId::new(twin));
            }
            below = old.local(ancestor, worst.time).matrix() * below;
        }
        cause
    }
}

/// The morph targets that two versions of a node share.
struct Morphs {
    pair: (NodeId, NodeId),
    /// The old index, the new index, and the farthest that the target moves a vertex.
    targets: Vec<(usize, usize, f64)>,
}

impl Morphs {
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

fn mesh_scale(scene: &Scene, node: NodeId, world: &[DAffine3]) -> f64 {
    let skinned = |skin: SkinId| world[scene[skin].joints[0].index()] * scene[skin].inverse_binds[0];
    largest_scale(&scene[node].skin.map_or(world[node.index()], skinned))
}

fn plan_distance(player: &Player, node: NodeId, times: &[f64]) -> f64 {
    let places: Vec<_> = times.iter().map(|&time| player.world_of(node, time).translation.with_y(0.0)).collect();
    places.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Every key of either clip, and the times halfway between them.
fn times(clips: [&Clip; 2], nodes: usize) -> Vec<f64> {
    let mut seen = HashSet::new();
    let tracks = clips.iter().flat_map(|clip| &clip.tracks).filter(|track| seen.insert(track.times.as_ptr()));
    let mut keys: Vec<f64> = tracks.flat_map(|track| track.times.iter().map(|&time| f64::from(time))).collect();
    keys.push(0.0);
    keys.par_sort_unstable_by(|a, b| b.total_cmp(a));
    // Formats round times differently, so of keys that nearly coincide the last stands for all: by then a
    // step has happened in both clips.
    keys.dedup_by(|earlier, later| *later - *earlier < 5e-4);
    keys.reverse();
    let halves = keys.windows(2).flat_map(|pair| [pair[0].midpoint(pair[1]), pair[1]]);
    let skip = (2 * keys.len()).saturating_mul(nodes).div_ceil(MOST_SAMPLES).max(1);
    keys.first().copied().into_iter().chain(halves).step_by(skip).collect()
}
