//! One line for each joint that a clip moves: how far it is from rest, on average, in four stretches of time.
//!
//! A few poses would miss a short change, and a mean misses nothing that lasts. The means are of each joint's own
//! transform, so an edit to one joint changes one line. The stretches overlap, each fading into the next, so that
//! a gesture which only comes later changes them too.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{DQuat, DVec3, Vec3};
use rayon::prelude::*;
use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track};

use super::structure::on_side_of;
use super::{Listing, decimals};
use crate::facts::{Datum, Fact};
use crate::player::{Player, largest_scale};
use crate::shells::Shells;
use crate::tree::{outline, roots};

const STRETCHES: usize = 4;
const SAMPLES_PER_SECOND: f64 = 60.0;
const MOST_SAMPLES: usize = 100_000;
/// In a clip of this many seconds, a step of 0.2 mm in a mean catches a centimetre that lasts a second.
const REFERENCE_SECONDS: f64 = 20.0;

/// What the lines of all a scene's clips share, so that each clip costs only as much as it moves.
pub(super) struct JointLines<'a> {
    scene: &'a Scene,
    /// For each node, its place in the outline and its root.
    places: Vec<(usize, NodeId)>,
    /// By root: itself, and the nodes below it that share a name. A line is known by its name under its root's, so
    /// namesakes there are all kept, to stay in order.
    kept: HashMap<NodeId, BTreeSet<NodeId>>,
    /// For each node, how much its parent is scaled in the world.
    scales: Vec<f64>,
    /// For each node, how far from it anything that it carries is at rest, in metres.
    reaches: Vec<f64>,
}

impl<'a> JointLines<'a> {
    pub(super) fn of(scene: &'a Scene, shells: &Shells) -> Self {
        let (world, roots) = (Pose::rest(scene).world(scene), roots(scene));
        let mut places: Vec<(usize, NodeId)> = roots.iter().map(|&root| (0, root)).collect();
        let mut namesakes: HashMap<(NodeId, Option<&str>), Vec<NodeId>> = HashMap::new();
        for (place, (node, depth)) in outline(scene).into_iter().enumerate() {
            places[node.index()].0 = place;
            namesakes.entry((roots[node.index()], (depth > 0).then_some(&scene[node].name))).or_default().push(node);
        }
        let mut kept: HashMap<NodeId, BTreeSet<NodeId>> = HashMap::new();
        for ((root, _), nodes) in namesakes.into_iter().filter(|((_, name), nodes)| name.is_none() || nodes.len() > 1) {
            kept.entry(root).or_default().extend(nodes);
        }
        let scale = |node: NodeId| largest_scale(&world[node.index()]);
        let scales: Vec<f64> = scene.nodes.iter().map(|node| node.parent.map_or(1.0, scale)).collect();
        let mut reaches: Vec<f64> = scene.node_ids().map(|id| shells.radius(id) * scale(id)).collect();
        for (id, parent) in scene.node_ids().rev().filter_map(|id| Some((id.index(), scene[id].parent?.index()))) {
            reaches[parent] = reaches[parent].max(scene.nodes[id].rest.translation.length() * scales[id] + reaches[id]);
        }
        Self { scene, places, kept, scales, reaches }
    }

    pub(super) fn of_clip(&self, clip: &Clip) -> Vec<Listing> {
        let (player, averager) = (Player::new(self.scene, Some(clip)), Averager::new(clip.duration));
        let keyed = || clip.tracks.iter().map(|track| track.node);
        let roots: BTreeSet<NodeId> = keyed().map(|node| self.places[node.index()].1).collect();
        let mut nodes: Vec<NodeId> = keyed().chain(roots.iter().flat_map(|root| &self.kept[root]).copied()).collect();
        nodes.sort_unstable_by_key(|node| self.places[node.index()]);
        nodes.dedup();
        let reaches = self.reaches(&player, keyed().collect());
        let entry = |&node: &NodeId| {
            let (root, reach) = (self.places[node.index()].1, reaches.get(&node).copied().unwrap_or(0.0));
            let facts = averager.facts(&player, node, self.scales[node.index()], reach);
            let entry = Listing::new(if node == root { 1 } else { 2 }, "joint", &self.scene[node].name, facts);
            Listing { optional: !self.kept[&root].contains(&node), ..entry }
        };
        nodes.par_iter().map(entry).collect()
    }

    /// For each keyed node, how far from it anything that it carries can be, as keys may lengthen bones.
    fn reaches(&self, player: &Player, keyed: BTreeSet<NodeId>) -> BTreeMap<NodeId, f64> {
        let mut waiting: BTreeMap<NodeId, f64> = keyed.into_iter().map(|id| (id, self.reaches[id.index()])).collect();
        let mut reaches = BTreeMap::new();
        // Children come after their parents.
        while let Some((id, reach)) = waiting.pop_last() {
            reaches.insert(id, reach);
            let Some(parent) = self.scene[id].parent else { continue };
            let keys = player.track(id, Property::Translation).into_iter().flat_map(|track| {
                (0..track.times.len()).map(|key| Vec3::from_slice(track.key(key)).as_dvec3().length())
            });
            let bone = keys.fold(self.scene[id].rest.translation.length(), f64::max) * self.scales[id.index()];
            let above = waiting.entry(parent).or_insert(self.reaches[parent.index()]);
            *above = above.max(bone + reach);
        }
        reaches
    }
}

struct Averager {
    duration: f64,
    samples: usize,
}

impl Averager {
    fn new(duration: f64) -> Self {
        // The odd fractions here and in `times` keep round lengths and frames away from every boundary.
        Self { duration, samples: ((duration * SAMPLES_PER_SECOND + 0.618) as usize).clamp(60, MOST_SAMPLES) }
    }

    /// Each sample's share of the clip, and its time.
    fn times(&self) -> impl Iterator<Item = (f64, f64)> {
        (0..self.samples).map(|k| (k as f64 + 0.477) / self.samples as f64).map(|share| (share, share * self.duration))
    }

    /// `scale` is that of the node's parent, and `reach` that of the node, in metres.
    fn facts(&self, player: &Player, node: NodeId, scale: f64, reach: f64) -> Vec<Fact> {
        let (rest, track) = (player.scene[node].rest, |property| player.track(node, property));
        let moves = track(Property::Translation)
            .map(|track| self.vectors("move", 1e-3, |time| (track.vector_at(time) - rest.translation) * scale * 1e3));
        let turns = track(Property::Rotation).map(|track| self.turns(track, rest.rotation, reach));
        let grows = track(Property::Scale).map(|track| {
            let percent = 100.0 / rest.scale.abs().max_element().max(1e-3);
            self.vectors("grow", reach / 100.0, |time| (track.vector_at(time) - rest.scale) * percent)
        });
        let morphs = track(Property::Weights).map(|track| self.morphs(track));
        [moves, turns, grows, morphs].into_iter().flatten().collect()
    }

    fn vectors(&self, label: &str, metres_per_unit: f64, offset: impl Fn(f64) -> DVec3) -> Fact {
        self.fact(label, metres_per_unit, |time| {
            let offset = offset(time);
            (offset.length(), offset)
        })
    }

    /// The vector is twice the quaternion's, which is the axis times the angle for small turns and, unlike that,
    /// never jumps.
    fn turns(&self, track: &Track, rest: DQuat, reach: f64) -> Fact {
        let mut turn = DQuat::IDENTITY;
        self.fact("turn", reach * 1_f64.to_radians(), |time| {
            turn = on_side_of(turn, rest.inverse() * track.rotation_at(time));
            let angle = 2.0 * libm::atan2(turn.xyz().length(), turn.w.abs());
            (angle.to_degrees(), turn.xyz() * 2_f64.to_degrees())
        })
    }

    /// The mean size of an offset over the whole clip, then its mean in each stretch.
    fn fact(&self, label: &str, metres_per_unit: f64, mut offset: impl FnMut(f64) -> (f64, DVec3)) -> Fact {
        let (mut size, mut sums, mut totals) = (0.0, [DVec3::ZERO; STRETCHES], [0.0; STRETCHES]);
        for (share, time) in self.times() {
            let (length, vector) = offset(time);
            size += length;
            for (stretch, weight) in weights(share) {
                sums[stretch] += vector * weight;
                totals[stretch] += weight;
            }
        }
        let decimals = decimals(metres_per_unit * (self.duration / REFERENCE_SECONDS).max(1.0));
        let mut values = vec![Datum::number(size / self.samples as f64, decimals)];
        for (sum, total) in sums.into_iter().zip(totals) {
            values.push(Datum::Bar);
            values.extend((sum / total).to_array().map(|mean| Datum::number(mean, decimals)));
        }
        Fact::new(label, values).unless(0.0)
    }

    /// The mean weight of each target in each stretch.
    fn morphs(&self, track: &Track) -> Fact {
        let (mut sums, mut totals) = (vec![[0.0; STRETCHES]; track.width()], [0.0; STRETCHES]);
        for (share, time) in self.times() {
            let targets = track.weights_at(time);
            for (stretch, weight) in weights(share) {
                sums.iter_mut().zip(&targets).for_each(|(sum, &target)| sum[stretch] += f64::from(target) * weight);
                totals[stretch] += weight;
            }
        }
        let means = |sums: [f64; STRETCHES]| (0..STRETCHES).map(move |k| Datum::number(sums[k] / totals[k], 3));
        Fact::new("morph", sums.into_iter().flat_map(|sums| std::iter::once(Datum::Bar).chain(means(sums))).skip(1))
    }
}

/// The two stretches that a moment belongs to, and how much.
fn weights(share: f64) -> [(usize, f64); 2] {
    let place = share * (STRETCHES - 1) as f64;
    [(place as usize, 1.0 - place.fract()), (place as usize + 1, place.fract())]
}
