//! Holding a foot on the ground through a contact.
//!
//! A foot is not still while it is down: it rolls from heel to toe. What must not move is the point that touches.
//! So from the frame where it lies flattest, each next frame is placed to leave its lowest point where it was.

use std::ops::Range;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_scene::GroundHit;

use super::leg::LegMotion;
use super::peel::Peel;
use super::underside::Underside;
use crate::floor::{Floor, plane_height};
use crate::signal::smoothstep;
use crate::space::{Placement, yaw_of};

/// Ground that is farther than this from a footprint's plane, in leg lengths, belongs to another tread.
pub(super) const SAME_SURFACE: f64 = 0.03;
/// A foot that tips by more than this in one frame, in radians, has left the ground however low it is: a player would
/// show it cutting through the ground between those two keys.
const FLICK: f64 = 0.4;

/// One plant of a foot.
pub(super) struct Plant {
    pub(super) frames: Range<usize>,
    /// The frames that the plan wanted, of which some may be out of reach.
    pub(super) planned: Range<usize>,
    /// The frame in which the foot lies flattest.
    pub(super) flat: usize,
    /// For each planned frame, the plan's own roll, held to one heading.
    pub(super) steadied: Vec<DQuat>,
    /// Where its joint is then.
    pub(super) anchor: DVec2,
    /// The middle of the footprint, and the ground there.
    pub(super) middle: DVec2,
    pub(super) ground: GroundHit,
    /// The highest riser on the way from the footprint before: positive going up, and 0 on smooth ground.
    pub(super) riser: f64,
    pub(super) peel: Peel,
}

impl Plant {
    /// It ends where the foot flicks over.
    pub(super) fn new(mut frames: Range<usize>, free: &[Placement]) -> Self {
        let flicks = |frame: usize| {
            let turn = free[frame + 1].rotation * free[frame].rotation.inverse();
            (turn * DVec3::Y).y < libm::cos(FLICK)
        };
        let middle = frames.start.midpoint(frames.end - 1);
        frames.end = (middle + 1..frames.end - 1).find(|&frame| flicks(frame)).map_or(frames.end, |frame| frame + 1);
        frames.start = (frames.start..middle).rfind(|&frame| flicks(frame)).map_or(frames.start, |frame| frame + 1);
        let ground = GroundHit { height: 0.0, normal: DVec3::Y };
        Self {
            flat: frames.start,
            planned: frames.clone(),
            frames,
            steadied: Vec::new(),
            anchor: DVec2::ZERO,
            middle: DVec2::ZERO,
            ground,
            riser: 0.0,
            peel: Peel::default(),
        }
    }
}

/// Places a foot through all its contacts, and gives the farthest that this moves it. With no floor, it rolls on each
/// footprint's plane.
pub(super) fn pin(leg: &mut LegMotion, floor: Option<Floor>) -> f64 {
    let mut farthest = 0.0_f64;
    for index in 0..leg.plants.len() {
        let placed = roll(leg, &leg.plants[index], floor);
        for (old, new) in leg.placed[leg.plants[index].frames.clone()].iter_mut().zip(placed) {
            farthest = farthest.max(std::mem::replace(old, new).position.distance_squared(new.position));
        }
    }
    farthest.sqrt()
}

/// Places a foot through one contact on its footprint's plane, given how it rolls on level ground.
pub(super) fn lay(leg: &mut LegMotion, index: usize, level: Vec<Placement>) {
    let plant = &leg.plants[index];
    let (slope, flat) =
        (DQuat::from_rotation_arc(DVec3::Y, plant.ground.normal), level[plant.flat - plant.frames.start]);
    let height = plane_height(&plant.ground, plant.anchor - plant.middle) + flat.position.y / plant.ground.normal.y;
    let tipped = |foot: Placement| Placement {
        position: DVec3::new(plant.anchor.x, height, plant.anchor.y) + slope * (foot.position - flat.position),
        rotation: slope * foot.rotation,
    };
    let is_alike = plant.riser == 0.0 && !leg.limb.leg.pointed;
    let placed = if is_alike { level.into_iter().map(tipped).collect() } else { roll(leg, plant, None) };
    leg.placed[plant.frames.clone()].copy_from_slice(&placed);
}

/// The foot at each frame of a contact.
pub(super) fn roll(leg: &LegMotion, plant: &Plant, floor: Option<Floor>) -> Vec<Placement> {
    let start = plant.frames.start;
    let mut placed: Vec<Placement> =
        rotations(leg, plant).map(|rotation| Placement { rotation, position: DVec3::ZERO }).collect();
    let mut underside = Underside::new(leg, plant, floor);
    let mut place = |frame: usize, from: Option<usize>, last_pivot: Option<usize>| {
        let rotation = placed[frame - start].rotation;
        underside.find(frame, rotation);
        let joint = from.map_or(plant.anchor, |from| placed[from - start].position.xz());
        let Some(from) = from.filter(|_| leg.limb.rolls) else {
            placed[frame - start].position = underside.settle(joint);
            return None;
        };
        let (before, now, earlier) = (leg.soles.at(from), leg.soles.at(frame), placed[from - start].rotation);
        let about = |pivot: usize| joint + (earlier * before.point(pivot) - rotation * now.point(pivot)).xz();
        // The pivot seldom changes, so the ground seldom has to be felt twice.
        let guess = underside.settle(last_pivot.map_or(joint, about));
        let pivot = underside.pivot(from);
        placed[frame - start].position =
            if Some(pivot) == last_pivot { guess } else { underside.shift(guess, about(pivot)) };
        Some(pivot)
    };
    place(plant.flat, None, None);
    (plant.flat + 1..plant.frames.end).fold(None, |pivot, frame| place(frame, Some(frame - 1), pivot));
    (start..plant.flat).rev().fold(None, |pivot, frame| place(frame, Some(frame + 1), pivot));
    placed
}

/// The plan's own roll through a contact, held to one heading.
pub(super) fn steadied(leg: &LegMotion, plant: &Plant) -> Vec<DQuat> {
    /// A foot that may pivot begins to when it turns this far from its mean, in radians, and does wholly at twice that.
    const PIVOT: f64 = 0.2;
    let (flat, free) = (leg.free[plant.flat].rotation.inverse(), &leg.free[plant.planned.clone()]);
    let yaws: Vec<f64> = free.iter().map(|foot| yaw_of(foot.rotation * flat)).collect();
    let mean = yaws.iter().sum::<f64>() / yaws.len() as f64;
    let farthest = yaws.iter().filter(|_| leg.pivots.is_some()).map(|yaw| (yaw - mean).abs()).fold(0.0, f64::max);
    let hold = 1.0 - smoothstep(farthest / PIVOT - 1.0);
    free.iter().zip(yaws).map(|(foot, yaw)| DQuat::from_rotation_y(hold * (mean - yaw)) * foot.rotation).collect()
}

/// The steadied roll, turned to the ground's slope. On a stair, it lands flat.
fn rotations(leg: &LegMotion, plant: &Plant) -> impl Iterator<Item = DQuat> {
    let (pointed, slope) = (leg.limb.leg.pointed, DQuat::from_rotation_arc(DVec3::Y, plant.ground.normal));
    plant.frames.clone().map(move |frame| {
        let shown = if plant.riser == 0.0 { frame } else { frame.max(plant.flat) };
        let held = slope * plant.steadied[shown - plant.planned.start];
        if pointed { leg.free[frame].rotation } else { plant.peel.at(frame) * held }
    })
}
