//! Holding a foot on the ground through a contact.
//!
//! A foot is not still while it is down: it rolls from heel to toe. What must not move is the point that touches.
//! So from the frame where it lies flattest, each next frame is placed to leave its lowest point where it was.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_scene::GroundHit;

use super::leg::LegMotion;
use super::peel::Peel;
use crate::floor::{Floor, plane_height};
use crate::signal::smoothstep;
use crate::space::{Placement, yaw_of};

/// Ground that is farther than this from a footprint's plane, in leg lengths, belongs to another tread.
pub(super) const SAME_SURFACE: f64 = 0.03;
/// A point that is this near the ground, in leg lengths, touches it.
const TOUCHING: f64 = 0.004;
/// One that is farther than this, in leg lengths, cannot be brought to touch by bumps, so the ground is not felt there.
const NEAR: f64 = 0.015;
/// A foot that tips by more than this in one frame, in radians, has left the ground however low it is: a player would
/// show it cutting through the ground between those two keys.
const FLICK: f64 = 0.4;
/// How much worse a pivot is for moving about the sole than for being as far off the ground. A point that another
/// joint drags would drag the whole foot, if that were held by it.
const COST_OF_DRAG: f64 = 2.0;
/// A pivot that is as far off the ground as it may be is as bad as one that the plan slides by this many leg lengths.
const COST_OF_HEIGHT: f64 = 0.0015;

/// One plant of a foot.
pub(super) struct Plant {
    pub(super) frames: Range<usize>,
    /// The frames that the plan wanted, of which some may be out of reach.
    pub(super) planned: Range<usize>,
    /// The frame in which the foot lies flattest.
    pub(super) flat: usize,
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
            anchor: DVec2::ZERO,
            middle: DVec2::ZERO,
            ground,
            riser: 0.0,
            peel: Peel::default(),
        }
    }
}

/// Places a foot through all its contacts. With no floor, it rolls on each footprint's plane.
pub(super) fn pin(leg: &mut LegMotion, floor: Option<Floor>) {
    for index in 0..leg.plants.len() {
        let placed = roll(leg, &leg.plants[index], floor);
        leg.placed[leg.plants[index].frames.clone()].copy_from_slice(&placed);
    }
}

/// The foot at each frame of a contact.
pub(super) fn roll(leg: &LegMotion, plant: &Plant, floor: Option<Floor>) -> Vec<Placement> {
    let (start, length) = (plant.frames.start, leg.length());
    let mut placed: Vec<Placement> =
        rotations(leg, plant).map(|rotation| Placement { rotation, position: DVec3::ZERO }).collect();

    // The points of the sole that are near the ground, each with the height that the joint needs for it to touch.
    let mut low: Vec<(usize, f64)> = Vec::new();
    let settle = |frame: usize, rotation: DQuat, joint: DVec2, low: &mut Vec<(usize, f64)>| {
        let (turn, sole) = (DMat3::from_quat(rotation), leg.soles.at(frame));
        let on_plane = |point: &DVec3| {
            let offset = turn * *point;
            plane_height(&plant.ground, joint + offset.xz() - plant.middle) - offset.y
        };
        low.clear();
        low.extend(sole.iter().map(on_plane).enumerate());
        let near = highest(low) - leg.pivots.unwrap_or(NEAR) * length;
        low.retain(|&(_, height)| height >= near);
        if let Some(floor) = floor {
            for (point, height) in low.iter_mut() {
                let offset = turn * sole[*point];
                let real = floor.at(frame, joint + offset.xz()).height - offset.y;
                if (real - *height).abs() < SAME_SURFACE * length {
                    *height = real;
                }
            }
        }
        highest(low)
    };
    let mut place = |frame: usize, from: Option<usize>| {
        let rotation = placed[frame - start].rotation;
        let mut joint = from.map_or(plant.anchor, |from| placed[from - start].position.xz());
        if let Some(from) = from.filter(|_| leg.limb.rolls) {
            let (before, now) = (leg.soles.at(from), leg.soles.at(frame));
            let height = settle(frame, rotation, joint, &mut low);
            let planned = |frame: usize, point: DVec3| leg.free[frame].position + leg.free[frame].rotation * point;
            let unfit = |&(point, needs): &(usize, f64)| {
                // A foot that pivots does so about the point that its plan moves least.
                let slides = || (planned(frame, now[point]) - planned(from, before[point])).xz().length();
                let off = leg.pivots.map_or(height - needs, |near| slides() + COST_OF_HEIGHT * (height - needs) / near);
                off + COST_OF_DRAG * before[point].distance(now[point])
            };
            let touching = low.iter().filter(|&&(_, needs)| leg.pivots.is_some() || height - needs < TOUCHING * length);
            let pivot = touching.min_by(|a, b| unfit(a).total_cmp(&unfit(b))).map_or(0, |&(point, _)| point);
            joint += (placed[from - start].rotation * before[pivot] - rotation * now[pivot]).xz();
        }
        placed[frame - start].position = DVec3::new(joint.x, settle(frame, rotation, joint, &mut low), joint.y);
    };
    place(plant.flat, None);
    (plant.flat + 1..plant.frames.end).for_each(|frame| place(frame, Some(frame - 1)));
    (start..plant.flat).rev().for_each(|frame| place(frame, Some(frame + 1)));
    placed
}

fn highest(points: &[(usize, f64)]) -> f64 {
    points.iter().map(|&(_, height)| height).fold(f64::MIN, f64::max)
}

/// The plan's own roll, held to one heading and turned to the ground's slope. On a stair, it lands flat.
fn rotations(leg: &LegMotion, plant: &Plant) -> impl Iterator<Item = DQuat> {
    /// A foot that may pivot begins to when it turns this far from its mean, in radians, and does wholly at twice that.
    const PIVOT: f64 = 0.2;
    let flat = leg.free[plant.flat].rotation.inverse();
    let yaw = move |frame: usize| yaw_of(leg.free[frame].rotation * flat);
    let mean = plant.planned.clone().map(yaw).sum::<f64>() / plant.planned.len() as f64;
    let farthest =
        plant.planned.clone().filter(|_| leg.pivots.is_some()).map(|it| (yaw(it) - mean).abs()).fold(0.0, f64::max);
    let hold = 1.0 - smoothstep(farthest / PIVOT - 1.0);
    let pointed = leg.limb.leg.pointed;
    let slope = DQuat::from_rotation_arc(DVec3::Y, plant.ground.normal);
    plant.frames.clone().map(move |frame| {
        let shown = if plant.riser == 0.0 { frame } else { frame.max(plant.flat) };
        let held = slope * DQuat::from_rotation_y(hold * (mean - yaw(shown))) * leg.free[shown].rotation;
        if pointed { leg.free[frame].rotation } else { plant.peel.at(frame) * held }
    })
}
