//! One line for each joint that a clip moves: how far it is from rest, on average, in four stretches of time.
//!
//! A few poses would miss a short change, and a mean misses nothing that lasts. The means are of each joint's own
//! transform, so an edit to one joint changes one line. The stretches overlap, each fading into the next, so that
//! a gesture which only comes later changes them too.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use rayon::prelude::*;
use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track};

use super::structure::on_side_of;
use super::{Entry, decimals};
use crate::facts::{Fact, Value};
use crate::player::{Player, largest_scale};
use crate::shells::Shells;
use crate::tree::{outline, roots};

const STRETCHES: usize = 4;
const SAMPLES_PER_SECOND: f64 = 60.0;
const MOST_SAMPLES: usize = 100_000;
/// In a clip of this many seconds, a step of 0.2 mm in a mean catches a centimetre that lasts a second.
const REFERENCE_SECONDS: f64 = 20.0;

pub(super) fn of_clip(scene: &Scene, shells: &Shells, clip: &Clip) -> Vec<Entry> {
    let (player, world) = (Player::new(scene, Some(clip)), Pose::rest(scene).world(scene));
    let (reaches, roots, outline) = (reaches(&player, shells, &world), roots(scene), outline(scene));
    let averager = Averager::new(clip.duration);
    let facts = |&(node, _): &(NodeId, usize)| {
        let scale = scene[node].parent.map_or(1.0, |parent| largest_scale(&world[parent.index()]));
        averager.facts(&player, node, scale, reaches[node.index()])
    };
    let facts: Vec<Vec<Fact>> = outline.par_iter().map(facts).collect();

    // A line is known by its name under its root's, so namesakes there are all kept, to stay in order.
    let mut namesakes: HashMap<(NodeId, &str), usize> = HashMap::new();
    let key = |node: NodeId| (roots[node.index()], scene[node].name.as_str());
    outline.iter().filter(|(_, depth)| *depth > 0).for_each(|&(node, _)| *namesakes.entry(key(node)).or_default() += 1);
    let mut is_moved = vec![false; scene.nodes.len()];
    clip.tracks.iter().for_each(|track| is_moved[roots[track.node.index()].index()] = true);
    let kept = outline.iter().zip(facts).filter(|((node, _), _)| is_moved[roots[node.index()].index()]);
    let entry = |(&(node, depth), facts): (&(NodeId, usize), Vec<Fact>)| Entry {
        optional: depth > 0 && namesakes[&key(node)] == 1,
        ..Entry::new(1 + depth.min(1), "joint", &scene[node].name, facts)
    };
    kept.map(entry).collect()
}

/// For each node, how far from it anything that it carries can be, in metres.
fn reaches(player: &Player, shells: &Shells, world: &[DAffine3]) -> Vec<f64> {
    let scene = player.scene;
    let mut reaches: Vec<f64> =
        scene.node_ids().map(|id| shells.radius(id) * largest_scale(&world[id.index()])).collect();
    for (id, parent) in scene.node_ids().rev().filter_map(|id| Some((id, scene[id].parent?))) {
        let keys = player
            .track(id, Property::Translation)
            .into_iter()
            .flat_map(|track| (0..track.times.len()).map(|key| Vec3::from_slice(track.key(key)).as_dvec3().length()));
        let bone = keys.fold(scene[id].rest.translation.length(), f64::max) * largest_scale(&world[parent.index()]);
        reaches[parent.index()] = reaches[parent.index()].max(bone + reaches[id.index()]);
    }
    reaches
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
        let mut values = vec![Value::number(size / self.samples as f64, decimals)];
        for (sum, total) in sums.into_iter().zip(totals) {
            values.push(Value::Bar);
            values.extend((sum / total).to_array().map(|mean| Value::number(mean, decimals)));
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
        let means = |sums: [f64; STRETCHES]| (0..STRETCHES).map(move |k| Value::number(sums[k] / totals[k], 3));
        Fact::new("morph", sums.into_iter().flat_map(|sums| std::iter::once(Value::Bar).chain(means(sums))).skip(1))
    }
}

/// The two stretches that a moment belongs to, and how much.
fn weights(share: f64) -> [(usize, f64); 2] {
    let place = share * (STRETCHES - 1) as f64;
    [(place as usize, 1.0 - place.fract()), (place as usize + 1, place.fract())]
}
