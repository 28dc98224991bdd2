//! The largest difference between two clips, and the joint that causes it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use stride_scene::{Clip, NodeId};

use super::Comparison;
use super::gaps::{Gaps, PairGap};
use super::moving::Moving;
use crate::player::Player;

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

impl Comparison<'_> {
    /// Compares two clips or, with none, the rest poses. None if they agree within the tolerance.
    pub(super) fn movement(&self, clips: Option<(&Clip, &Clip)>) -> Option<Movement> {
        let (old, new) = clips.unzip();
        let sides = [self.rests[0].playing(old), self.rests[1].playing(new)];
        let twins = sides[1].nodes.iter().filter_map(|new| self.nodes.old_of(new.index())).map(NodeId::new);
        let moved: BTreeSet<NodeId> = sides[0].nodes.iter().copied().chain(twins).collect();
        let keys = old.into_iter().chain(new).flat_map(|clip| &clip.tracks).map(|track| &track.times);
        let times = times(keys, moved.len());
        let samples = self.samples(&sides, &moved, &times);
        let over: Vec<&PairGap> = samples.iter().filter(|sample| sample.gap > self.tolerance).collect();
        let largest = over.iter().map(|sample| sample.gap).reduce(f64::max)?;
        // The start of a plateau, not the moment that noise favours.
        let worst = over.iter().find(|sample| sample.gap >= largest * (1.0 - 1e-4))?;
        let cause = self.blame(&sides, worst);
        let travel =
            [plan_distance(&sides[0].player, cause.0, &times), plan_distance(&sides[1].player, cause.1, &times)];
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

    /// `moved` are the old nodes that either side moves. The rest are as far apart as ever.
    fn samples(&self, sides: &[Moving; 2], moved: &BTreeSet<NodeId>, times: &[f64]) -> Vec<PairGap> {
        let still = self.baseline.gaps.iter().find(|sample| !moved.contains(&sample.pair.0));
        let gaps = Gaps::new(self, &self.baseline, sides, moved.iter().copied());
        let worst_at = |&time: &f64| {
            let samples = still.map(|&still| PairGap { time, ..still }).into_iter().chain(gaps.at(time));
            samples.reduce(|worst, next| if next.is_worse_than(&worst) { next } else { worst })
        };
        times.par_iter().filter_map(worst_at).collect()
    }

    /// Moves each ancestor in turn to its new place, with all below it as it was, and sees how much that explains.
    fn blame(&self, [old, new]: &[Moving; 2], worst: &PairGap) -> (NodeId, NodeId) {
        let (node, new_world) = (worst.pair.0, new.world(worst.time));
        let was = old.player.world_of(node, worst.time);
        let (mut cause, mut below) = (worst.pair, old.player.local(node, worst.time).matrix());
        for ancestor in self.old.ancestors(node) {
            if let Some(twin) = self.nodes.new_of(ancestor.index()).map(NodeId::new)
                && self.shells.gap(node, &was, &(new_world(new.slot(twin)) * below)) >= 0.5 * worst.gap
            {
                cause = (ancestor, twin);
            }
            below = old.player.local(ancestor, worst.time).matrix() * below;
        }
        cause
    }
}

fn plan_distance(player: &Player, node: NodeId, times: &[f64]) -> f64 {
    let places: Vec<_> = times.iter().map(|&time| player.world_of(node, time).translation.with_y(0.0)).collect();
    places.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Every key of some tracks, and the times halfway between them, at each of which so many nodes are to be posed.
pub(super) fn times<'a>(tracks: impl Iterator<Item = &'a Arc<[f32]>>, nodes: usize) -> Vec<f64> {
    let mut seen = HashSet::new();
    let tracks = tracks.filter(|times| seen.insert(times.as_ptr()));
    let mut keys: Vec<f64> = tracks.flat_map(|times| times.iter().map(|&time| f64::from(time))).collect();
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
