//! Carrying a foot from one footprint to the next, over whatever lies between.

use std::ops::Range;

use glam::{DQuat, DVec3, Mat3, Vec4};

use super::leg::LegMotion;
use crate::floor::Floor;
use crate::passage::Passage;
use crate::signal::{arch, smoothstep};
use crate::space::Placement;

/// A foot that is not planted is at least this far off the ground, in leg lengths, so it never scrapes.
const LIFTED: f64 = 0.01;
/// It takes this many seconds to get there, which shows only where frames come faster.
const LIFTING: f64 = 1.0 / 30.0;

/// Places every foot in all the frames between its contacts, and lifts those among some frames over a floor.
pub(super) fn fill(legs: &mut [LegMotion], passage: &Passage, over: Option<(Floor, &Range<usize>)>) {
    for leg in legs.iter_mut() {
        swings(leg).into_iter().for_each(|(frames, riser)| fade(leg, frames, riser, passage));
    }
    for index in 0..legs.len() {
        let limb = legs[index].limb;
        let across = legs.iter().find(|other| other.limb.faces(limb));
        let crowding = across.filter(|_| !limb.sprawls).map(|across| crowding(&legs[index], across, passage));
        let leg = &mut legs[index];
        for (frames, riser) in swings(leg) {
            if let Some(crowding) = &crowding {
                go_round(leg, frames.clone(), crowding, passage);
            }
            for frame in frames.clone() {
                let (hip, utmost) = (leg.hips[frame], leg.utmost(frame));
                leg.placed[frame].position = hip + (leg.placed[frame].position - hip).clamp_length_max(utmost);
            }
            if let Some((floor, _)) = over.filter(|(_, among)| among.start <= frames.start && frames.end <= among.end) {
                clear(leg, frames, floor, riser != 0.0);
            }
        }
    }
}

/// The frames between contacts, each run with the riser that it crosses.
fn swings(leg: &LegMotion) -> Vec<(Range<usize>, f64)> {
    let starts = [0].into_iter().chain(leg.plants.iter().map(|plant| plant.frames.end));
    let ends = leg.plants.iter().map(|plant| (plant.frames.start, plant.riser)).chain([(leg.free.len(), 0.0)]);
    starts.zip(ends).map(|(start, (end, riser))| (start..end, riser)).filter(|(frames, _)| !frames.is_empty()).collect()
}

/// For each frame, how far outward a foot must move to pass the leg across from it on its own side.
fn crowding(leg: &LegMotion, across: &LegMotion, passage: &Passage) -> Vec<f64> {
    /// The room that feet keep between them as they pass, in leg lengths.
    const ROOM: f64 = 0.16;
    /// A narrow track, or a step across, may be the animator's choice. It may narrow by this share of itself.
    const NARROWING: f64 = 0.3;
    /// Feet are beside each other when within this, fore and aft, and clear after this much more, in leg lengths.
    const BESIDE: f64 = 0.2;
    const CLEARING: f64 = 0.3;
    /// No foot is moved farther, in leg lengths.
    const MOST: f64 = 0.3;
    let (side, length) = (leg.limb.side, leg.length());
    let crowding = |frame: usize| {
        let apart = passage.rotation(frame).inverse() * (leg.placed[frame].position - across.placed[frame].position);
        let chosen = side * (leg.posed[frame].x - across.posed[frame].x);
        let room = (chosen - NARROWING * chosen.abs()).min(ROOM * length);
        let beside = 1.0 - smoothstep((apart.z.abs() / length - BESIDE) / CLEARING);
        (room - side * apart.x).min(MOST * length) * beside
    };
    passage.frames().map(crowding).collect()
}

/// Bows a swing outward by as much as it is crowded.
fn go_round(leg: &mut LegMotion, frames: Range<usize>, crowding: &[f64], passage: &Passage) {
    // Right beside its footprints, a foot has to be where they are.
    let free = |frame: usize| arch(share(&frames, frame)).powi(2).min(0.5) * 2.0;
    let aside = humps(frames.clone().map(|frame| crowding[frame] * free(frame)).collect());
    for (frame, aside) in frames.zip(aside) {
        leg.placed[frame].position += passage.rotation(frame) * DVec3::X * leg.limb.side * aside;
    }
}

/// How far through a swing a frame is, where the contacts on either side are at 0 and 1.
fn share(frames: &Range<usize>, frame: usize) -> f64 {
    (frame + 1 - frames.start) as f64 / (frames.len() + 1) as f64
}

/// Follows the plan, with the correction at lift-off turning into that at landing.
fn fade(leg: &mut LegMotion, frames: Range<usize>, step: f64, passage: &Passage) {
    /// Going up a step, a foot rises before it goes forward: the shares of the swing by which it has risen, and is free.
    const RISEN: f64 = 0.75;
    const FREED: f64 = 0.45;
    /// Going down, it goes forward before it drops: from this share of the swing it makes for its footprint, over this.
    const HOMING: (f64, f64) = (0.35, 0.5);
    /// The most seconds over which a drift dies away.
    const DRIFTING: f64 = 0.4;
    let ends = [frames.start.checked_sub(1), Some(frames.end).filter(|&end| end < leg.free.len())];
    let correction = |frame: usize| {
        let (placed, free) = (leg.placed[frame], leg.free[frame]);
        let position = placed.position - free.position - DVec3::Y * passage.flown(frame);
        Placement { position, rotation: placed.rotation * free.rotation.inverse() }
    };
    let Some((first, last)) = ends[0].or(ends[1]).zip(ends[1].or(ends[0])) else { return };
    let (from, to) = (correction(first), correction(last));
    let (lift_off, landing) = (leg.placed[first].position, leg.placed[last].position);
    // Where a clip's foot slid as it left or landed, the correction was changing, and must not stop dead.
    let drift = |end: usize, inner: usize| {
        let held = leg.plants.iter().any(|plant| plant.frames.contains(&end) && plant.frames.contains(&inner));
        if held { (correction(end).position - correction(inner).position).with_y(0.0) } else { DVec3::ZERO }
    };
    let drifts = [drift(first, first.wrapping_sub(1)), drift(last, last + 1)];
    let fading = |frames_away: usize| {
        frames_away as f64
            * (1.0 - frames_away as f64 / (frames.len() + 1).min(passage.radius(DRIFTING).max(1)) as f64)
                .max(0.0)
                .powi(4)
    };

    for frame in frames.clone() {
        let (share, mut free) = (share(&frames, frame), leg.free[frame]);
        free.position.y += passage.flown(frame);
        let drifted = drifts[0] * fading(frame.abs_diff(first)) + drifts[1] * fading(frame.abs_diff(last));
        let mut position = free.position + from.position.lerp(to.position, smoothstep(share)) + drifted;
        if step != 0.0 {
            let (rising, held, holding) = match step > 0.0 {
                true => (share / RISEN, lift_off, 1.0 - smoothstep(share / FREED)),
                false => (share, landing, smoothstep((share - HOMING.0) / HOMING.1)),
            };
            let height = free.position.y + from.position.y + (to.position.y - from.position.y) * smoothstep(rising);
            position = position.lerp(held, holding).with_y(height);
        }
        let rotation: DQuat = from.rotation.lerp(to.rotation, smoothstep(share)) * free.rotation;
        leg.placed[frame] = Placement { position, rotation };
    }
}

/// Lifts a swing, in smooth humps, until the sole is clear of the ground in every frame.
fn clear(leg: &mut LegMotion, frames: Range<usize>, floor: Floor, over_edge: bool) {
    let (length, mut heights) = (leg.length(), floor.heights());
    // How far the sole is into the ground, at a share of the way from one frame to another.
    let mut depth = |frame: usize, toward: usize, share: f64| {
        let (now, then) = (leg.placed[frame], leg.placed[toward]);
        let turn = Mat3::from_quat(now.rotation.lerp(then.rotation, share).as_quat());
        let mut under = heights.around(frame, now.position.lerp(then.position, share));
        let points = leg.soles.at(frame).fours.iter().map(|four| four.turned(&turn));
        f64::from(points.map(|four| under([four.x, four.z]) - four.y).fold(Vec4::MIN, Vec4::max).max_element())
    };
    // The least lift that will do, and that which is wanted.
    let wanted = |frame: usize| {
        let aloft = (frame + 1 - frames.start).min(frames.end - frame) as f64 / floor.passage.fps;
        let lifted = LIFTED * length * (aloft / LIFTING).min(1.0);
        let sunk = depth(frame, frame, 0.0);
        let own = sunk + lifted.max(leg.clearance * arch(share(&frames, frame)));
        // A player draws straight lines between frames, which must not cut the corner of a step.
        let neighbours =
            [frame.wrapping_sub(1), frame + 1].into_iter().filter(|next| over_edge && frames.contains(next));
        (sunk + lifted, neighbours.map(|next| depth(frame, next, 0.5)).fold(own, f64::max))
    };
    let wanted: Vec<(f64, f64)> = frames.clone().map(wanted).collect();
    let lifts = humps(wanted.iter().map(|&(_, lift)| lift).collect());
    for ((frame, lift), (least, _)) in frames.zip(lifts).zip(wanted) {
        leg.placed[frame].position.y += lift;
        leg.leeway[frame] = lift - least;
    }
}

/// A sum of smooth humps that is nowhere less than what is wanted in a swing, and dies away toward its ends.
fn humps(mut wanted: Vec<f64>) -> Vec<f64> {
    // A hump spreads over the whole of an ordinary swing, but not of a foot that is held up for long.
    const WIDEST: usize = 24;
    let mut sum = vec![0.0; wanted.len()];
    while let Some((peak, &height)) = wanted.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))
        && height > 1e-9
    {
        let (before, after) = ((peak + 1).min(WIDEST), (wanted.len() - peak).min(WIDEST));
        for (index, wanted) in wanted.iter_mut().enumerate().take(peak + after).skip(peak + 1 - before) {
            let away = index.abs_diff(peak) as f64 / if index < peak { before } else { after } as f64;
            let lift = height * (1.0 - smoothstep(away)).midpoint(1.0 - away * away);
            *wanted -= lift;
            sum[index] += lift;
        }
    }
    sum
}
