//! The smooth course that a swaying pelvis keeps.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::pelvis::Bearings;
use crate::signal::{blur, blur_onward};
use crate::travel::Spot;

/// How far ahead and back the place and the heading are smoothed, in seconds: about a step, and about a stride.
const STEP: f64 = 0.6;
const STRIDE: f64 = 1.0;
/// A pelvis that keeps this near an even pace, in leg lengths, and an even turn, in radians, only sways about them.
/// A punch or the swing of a sword turns the hips that far and back.
const SWAY: f64 = 0.2;
const TWIST: f64 = 1.7;
/// One that ends this near where it began, in leg lengths and in radians, has gone nowhere.
const NOWHERE: f64 = 0.1;
const UNTURNED: f64 = 0.1;
/// One that keeps this near its start, in leg lengths, and ends there, has only lunged.
const LUNGE: f64 = 0.7;
/// A take that begins this near the origin, in leg lengths, and this near facing +Z, in radians, was made there.
const ON_ORIGIN: f64 = 0.4;
const FACING_AHEAD: f64 = 1.05;
/// Hips that face this near the way that they go, or square to it, in radians, are meant to be exactly so.
const SQUARE: f64 = 0.45;

/// A spot for each frame, with no distances. `size` is a leg's length.
pub(super) fn smoothed(track: &[Bearings], size: f64, fps: f64) -> Vec<Spot> {
    let places: Vec<DVec2> = track.iter().map(|bearings| bearings.place).collect();
    let (headings, radius) = (headings(track, fps), |seconds: f64| (seconds * fps).round() as usize);
    let smooth = || {
        let smooth = blur_onward(&places, radius(STEP)).into_iter().zip(blur_onward(&headings, radius(STRIDE)));
        smooth.map(|(place, heading)| spot(place, heading)).collect()
    };
    let Some((even, strays)) = even(&places, &headings, size) else { return Vec::new() };
    squared(if strays { smooth() } else { even }, size)
}

/// The same at one pace and one rate of turn, however far the pelvis strays from that.
pub(super) fn even_throughout(track: &[Bearings], size: f64, fps: f64) -> Vec<Spot> {
    let places: Vec<DVec2> = track.iter().map(|bearings| bearings.place).collect();
    even(&places, &headings(track, fps), size).map_or_else(Vec::new, |(spots, _)| squared(spots, size))
}

/// From the pelvis's own course to one that faces its way, and begins on the origin if the take does.
fn squared(mut spots: Vec<Spot>, size: f64) -> Vec<Spot> {
    let first = spots[0];
    let turn = squaring(&spots, size).unwrap_or(if first.heading.abs() < FACING_AHEAD { -first.heading } else { 0.0 });
    spots.iter_mut().for_each(|spot| spot.heading += turn);
    if first.position.length() < ON_ORIGIN * size {
        let offset = spots[0].rotation().inverse() * spots[0].position;
        spots.iter_mut().for_each(|spot| spot.position -= spot.rotation() * offset);
        // Exactly, so that a take in place is left as it is.
        let start = spots[0].position;
        spots.iter_mut().for_each(|spot| spot.position -= start);
    }
    spots
}

fn spot(place: DVec2, heading: f64) -> Spot {
    Spot { distance: 0.0, position: DVec3::new(place.x, 0.0, place.y), heading }
}

/// Never jumping by a whole turn, and carried over the frames in which the body is upside down.
fn headings(track: &[Bearings], fps: f64) -> Vec<f64> {
    /// A facing that is shorter than this says little.
    const TELLING: f64 = 0.5;
    let around = blur(&track.iter().map(|bearings| bearings.facing).collect::<Vec<_>>(), (STRIDE * fps) as usize);
    let mut last = 0.0;
    let heading = |(bearings, around): (&Bearings, DVec2)| {
        let facing = around.lerp(bearings.facing, (bearings.facing.length() / TELLING).min(1.0).powi(4));
        let angle = libm::atan2(facing.y, facing.x);
        last = angle + ((last - angle) / TAU).round() * TAU;
        last
    };
    track.iter().zip(around).map(heading).collect()
}

/// The line or the arc from the first frame to the last at one pace, and whether the pelvis strays from it.
fn even(places: &[DVec2], headings: &[f64], size: f64) -> Option<(Vec<Spot>, bool)> {
    let last = places.len().checked_sub(1)?;
    let (chord, turn) = (places[last] - places[0], headings[last] - headings[0]);
    let chord = if chord.length() < NOWHERE * size { DVec2::ZERO } else { chord };
    let turn = if turn.abs() < UNTURNED && chord.length() < SWAY * size || turn.abs() < 1e-3 { 0.0 } else { turn };
    let along = |frame: usize| {
        let share = frame as f64 / last.max(1) as f64;
        let (sine, cosine) = libm::sincos(turn * (1.0 - share) / 2.0);
        let length = if turn == 0.0 { share } else { libm::sin(turn * share / 2.0) / libm::sin(turn / 2.0) };
        spot(places[0] + DVec2::new(cosine, sine).rotate(chord) * length, headings[0] + turn * share)
    };
    let spots: Vec<Spot> = (0..=last).map(along).collect();
    let near = if chord == DVec2::ZERO && turn == 0.0 { LUNGE } else { SWAY } * size;
    let keeps_near = |((spot, place), heading): ((&Spot, &DVec2), &f64)| {
        spot.position.xz().distance(*place) < near && (spot.heading - heading).abs() < TWIST
    };
    let strays = !spots.iter().zip(places).zip(headings).all(keeps_near);
    Some((spots, strays))
}

/// What to add to the headings for a walk to go straight ahead, back or aside, if it nearly does.
fn squaring(spots: &[Spot], size: f64) -> Option<f64> {
    let own = |[from, to]: &[Spot; 2]| {
        let between = Spot { heading: from.heading.midpoint(to.heading), ..*from };
        between.rotation().inverse() * (to.position - from.position)
    };
    let way: DVec3 = spots.array_windows().map(own).sum();
    let angle = libm::atan2(way.x, way.z);
    let off = angle - (angle / FRAC_PI_2).round() * FRAC_PI_2;
    (way.length() > LUNGE * size && off.abs() < SQUARE).then_some(off)
}
