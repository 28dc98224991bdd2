//! Having a foot land later or leave sooner, where that spares the body a crouch or the foot a wobble.

use std::ops::Range;

use glam::Vec3Swizzles;

use super::leg::LegMotion;
use crate::legs::Creature;

/// Reaching down a step takes longer than a level swing: by one in this many frames of the plant, for as long as the
/// other foot stays down.
const REACHING_DOWN: usize = 10;
/// A foot leaves early if, in the last one in `SNAPPING` of its frames, it would stray this many leg lengths between two.
const STRAY: f64 = 0.007;
const SNAPPING: usize = 3;

/// Gives up the frames at each end of a contact that need the hips more than is usual lower than its best frame does.
/// A walk does not become a run for that, unless even the `deepest` crouch would not reach.
pub(super) fn contacts(legs: &mut [LegMotion], creature: &Creature, deepest: f64) {
    let bearing = creature.bearing;
    let mut feet_down = vec![0_usize; legs.first().map_or(0, |leg| leg.free.len())];
    for frame in legs.iter().flat_map(|leg| &leg.plants).flat_map(|plant| plant.frames.clone()) {
        feet_down[frame] += 1;
    }
    for leg in legs {
        for index in 0..leg.plants.len() {
            let usual = (bearing.usual_dip * creature.length).max(bearing.stair_dip * leg.plants[index].riser.abs());
            let frames = trimmed(leg, index, &mut feet_down, usual.min(deepest), deepest);
            let plant = &mut leg.plants[index];
            plant.flat = plant.flat.clamp(frames.start, frames.end - 1);
            plant.anchor = leg.placed[plant.flat].position.xz();
            plant.frames = frames;
        }
    }
}

fn trimmed(leg: &LegMotion, index: usize, feet_down: &mut [usize], usual: f64, deepest: f64) -> Range<usize> {
    let plant = &leg.plants[index];
    let mut frames = plant.frames.clone();
    // A drop that is needed even in the best frame is the ground's doing, and lifting the foot would not help.
    let least = frames.clone().map(|frame| leg.drop_to_reach(frame)).fold(f64::INFINITY, f64::min).max(0.0);
    let delay = if plant.riser < 0.0 { frames.len().div_ceil(REACHING_DOWN) } else { 0 };
    let earliest = (frames.start + delay).min(plant.flat);

    let late = frames.end - frames.len() / SNAPPING;
    let steady = (late..frames.end - 1).find(|&frame| strays(leg, frame) > STRAY * leg.length()).unwrap_or(frames.end);
    let last = feet_down.len() - 1;
    let mut give_up = |frame: usize, beyond: usize| {
        let excess = leg.drop_to_reach(frame) - least;
        let opens_a_flight = feet_down[frame] == 1 && feet_down[beyond] > 0;
        let is_early = frame < earliest && feet_down[frame + 1] > 1;
        let lifts = if opens_a_flight { excess > deepest } else { excess > usual || is_early || frame > steady };
        feet_down[frame] -= usize::from(lifts);
        lifts
    };
    while frames.len() > 2 && frames.end <= last && give_up(frames.end - 1, frames.end) {
        frames.end -= 1;
    }
    while frames.len() > 2 && frames.start > 0 && give_up(frames.start, frames.start - 1) {
        frames.start += 1;
    }
    frames
}

/// About how far a planted foot strays from one key to the next. A player turns each joint evenly, which keeps no point
/// still, and least of all as a straight knee snaps into a bend or the foot flips over its toe.
fn strays(leg: &LegMotion, frame: usize) -> f64 {
    let knee = |frame: usize| {
        let span = leg.hips[frame].distance(leg.placed[frame].position).min(leg.reaches[frame].most);
        libm::acos((span / leg.reaches[frame].straight).min(1.0))
    };
    let [from, to] = [frame, frame + 1].map(|frame| leg.placed[frame]);
    let (bend, turn) = (knee(frame + 1) - knee(frame), from.rotation.angle_between(to.rotation));
    // An arc of this angle rises this far from its chord.
    (leg.length() * bend * bend + from.position.distance(to.position) * turn) / 8.0
}
