//! Actors that pass through each other, or through a wall.
//!
//! Only cores are compared: a rod with round ends, well inside each body. Arms that brush are no collision.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use serde::Serialize;
use stride_scene::{Bulk, Ground, NodeId};

use super::{Fault, Finding, Kind};
use crate::motion::{Actor, ActorMotion, Cast, Motion, Peak};
use crate::player::{Player, largest_scale};

/// A walker's core is this thick round its hips, and reaches this far below and above them, in leg lengths.
const GIRTH: f64 = 0.15;
const HEIGHTS: [f64; 2] = [-0.3, 0.6];
/// The share of any other body that is its core.
const INNER: f64 = 0.8;
/// A frame compares at most this many pairs for each actor, so that a pile costs no more than a crowd.
const MOST_NEIGHBOURS: usize = 16;

/// An actor that is inside another, or inside a wall.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Collision {
    /// The clip's name.
    pub clip: String,
    /// The actor's name.
    pub actor: String,
    /// The other actor's name; none for a wall.
    pub other: Option<String>,
    /// When it is deepest, in seconds.
    pub time: f64,
    /// In metres.
    pub depth: f64,
    /// Whether `actor` was to keep clear, which makes this a fault.
    #[serde(skip)]
    pub(super) forbidden: bool,
}

impl Collision {
    pub(super) fn fault(&self) -> Option<Fault> {
        let kind = if self.other.is_some() { Kind::Collision } else { Kind::ThroughWall };
        let peak = Peak { value: self.depth, time: self.time };
        let finding = Finding::new(kind, self.other.as_ref().unwrap_or(&self.actor), peak, 0.0);
        self.forbidden.then(|| Fault { clip: self.clip.clone(), actor: self.actor.clone(), finding })
    }
}

/// The deepest moment of each pair that meets, and of each actor that meets a wall.
pub(super) fn find(clip: &str, cast: &Cast, motion: &Motion) -> Vec<Collision> {
    let core = |moved: &ActorMotion| Core::of(&cast.actors[moved.actor], moved, &motion.times);
    let cores: Vec<Core> = motion.actors.par_iter().filter_map(core).collect();
    let in_frame = |frame: usize| overlaps(&cores, &motion.ground, frame);
    let frames: Vec<_> = (0..motion.times.len()).into_par_iter().map(in_frame).collect();
    let mut deepest = BTreeMap::<_, Peak>::new();
    for (overlaps, &time) in frames.into_iter().zip(&motion.times) {
        overlaps.into_iter().for_each(|(who, depth)| deepest.entry(who).or_default().raise(depth, time));
    }
    let collision = |((one, other), peak): (Meeting, Peak)| {
        let (actor, other) = match (&cores[one], other.map(|other| &cores[other])) {
            (one, Some(other)) if other.keeps_clear && !one.keeps_clear => (other, Some(one)),
            pair => pair,
        };
        let (other, forbidden) = (other.map(|other| other.name.clone()), actor.keeps_clear);
        Collision { clip: clip.into(), actor: actor.name.clone(), other, time: peak.time, depth: peak.value, forbidden }
    };
    deepest.into_iter().map(collision).collect()
}

/// A core and a later one, or a wall.
type Meeting = (usize, Option<usize>);

fn overlaps(cores: &[Core], ground: &Ground, frame: usize) -> Vec<(Meeting, f64)> {
    let boxes = cores.iter().enumerate().map(|(index, core)| GeomWithData::new(core.outline(frame), index));
    let tree = RTree::bulk_load(boxes.collect());
    let pairs = tree.intersection_candidates_with_other_tree(&tree).take(MOST_NEIGHBOURS * cores.len());
    let pairs = pairs.map(|(one, other)| (one.data, other.data)).filter(|(one, other)| one < other);
    let pairs = pairs.map(|(one, other)| ((one, Some(other)), cores[one].depth_in(&cores[other], frame)));
    let walls = cores.iter().enumerate().map(|(index, core)| ((index, None), core.depth_in_wall(ground, frame)));
    pairs.chain(walls).filter(|&(_, depth)| depth > 0.0).collect()
}

/// The part of an actor that nothing else may enter.
struct Core {
    name: String,
    keeps_clear: bool,
    /// The ends of its rod, in each frame.
    rods: Vec<[DVec3; 2]>,
    /// In plan.
    radius: f64,
    /// Its bottom and its top, from the rod.
    heights: [f64; 2],
}

impl Core {
    /// None for what is held in place, and for another tool's object with no legs: that may be meant to be held or worn.
    fn of(actor: &Actor, moved: &ActorMotion, times: &[f64]) -> Option<Self> {
        if moved.in_place || (actor.note.is_none() && actor.legs.is_empty()) {
            return None;
        }
        let player = Player::new(&actor.excerpt.scene, Some(&moved.clip));
        let (ends, radius, heights) = between_hips(actor, &player).or_else(|| inside_body(actor, &player))?;
        let rod = |&time: &f64| ends.map(|(node, point)| player.world_of(node, time).transform_point3(point));
        let rods: Vec<[DVec3; 2]> = times.iter().map(rod).collect();
        let keeps_clear = actor.note.as_ref().is_some_and(|note| note.keeps_clear);
        let is_finite = radius.is_finite() && rods.as_flattened().iter().all(|end| end.as_vec3().is_finite());
        is_finite.then(|| Self { name: actor.name.clone(), keeps_clear, rods, radius, heights })
    }

    fn outline(&self, frame: usize) -> Rectangle<[f64; 2]> {
        let [a, b] = self.rods[frame].map(|end| end.xz());
        Rectangle::from_corners((a.min(b) - self.radius).into(), (a.max(b) + self.radius).into())
    }

    fn depth_in(&self, other: &Self, frame: usize) -> f64 {
        let span =
            |core: &Self| core.heights.map(|height| core.rods[frame][0].y.midpoint(core.rods[frame][1].y) + height);
        let ([low, high], [other_low, other_high]) = (span(self), span(other));
        let [own, others] = [self, other].map(|core| core.rods[frame].map(|end| end.xz()));
        (self.radius + other.radius - gap(own, others)).min(high - other_low).min(other_high - low)
    }

    fn depth_in_wall(&self, ground: &Ground, frame: usize) -> f64 {
        let ([a, b], [low, height]) = (self.rods[frame], self.heights);
        // A step that a body rolls or climbs over is below its middle.
        let bulk = Bulk { radius: self.radius, step: low.max(-self.radius / 2.0), height };
        let rooms = [a, a.midpoint(b), b].map(|point| ground.room(point, DVec3::Y, bulk, self.radius));
        self.radius - rooms.into_iter().fold(self.radius, f64::min)
    }
}

/// The ends of a rod, each a point of a node; its radius; and its heights.
type Build = ([(NodeId, DVec3); 2], f64, [f64; 2]);

/// From hip to hip, of the two that are farthest apart.
fn between_hips(actor: &Actor, player: &Player) -> Option<Build> {
    let place = |hip: NodeId| player.world_of(hip, 0.0).translation;
    let farthest = |from: NodeId| {
        let hips = actor.legs.iter().map(|limb| limb.leg.hip());
        hips.max_by(|&a, &b| place(a).distance(place(from)).total_cmp(&place(b).distance(place(from))))
    };
    let (leg, one) = (&actor.legs.first()?.leg, farthest(actor.legs.first()?.leg.hip())?);
    let ends = [one, farthest(one)?].map(|hip| (hip, DVec3::ZERO));
    Some((ends, GIRTH * leg.length, HEIGHTS.map(|height| height * leg.length)))
}

/// Along the longest side of the node that holds most of it.
fn inside_body(actor: &Actor, player: &Player) -> Option<Build> {
    let bounds = actor.shells.local_box(actor.body)?;
    let (half, scale) = (INNER * bounds.size() / 2.0, largest_scale(&player.world_of(actor.body, 0.0)));
    let middling = half.element_sum() - half.max_element() - half.min_element();
    let along = DVec3::AXES[half.max_position()] * (half.max_element() - middling);
    let ends = [-along, along].map(|end| (actor.body, bounds.center() + end));
    Some((ends, middling * scale, [-scale, scale].map(|way| way * half.min_element())))
}

/// The distance between two segments.
fn gap([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> f64 {
    let straddles = |[from, to]: [DVec2; 2], [p, q]: [DVec2; 2]| {
        (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) < 0.0
    };
    let reach = |point: DVec2, [from, to]: [DVec2; 2]| {
        stride_anatomy::distance_to_segment(point.extend(0.0), from.extend(0.0), to.extend(0.0))
    };
    match straddles([a, b], [c, d]) && straddles([c, d], [a, b]) {
        true => 0.0,
        false => reach(a, [c, d]).min(reach(b, [c, d])).min(reach(c, [a, b])).min(reach(d, [a, b])),
    }
}
