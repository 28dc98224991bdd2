//! Carrying a foot from one footprint to the next, over whatever lies between.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3, Vec3Swizzles};

use super::Track;
use crate::curve::smoothstep;
use crate::locomotion::plan::Placement;
use crate::locomotion::route::{Route, Underfoot};
use crate::locomotion::signal::arch;

/// A foot that is not planted is at least this far off the ground, in leg lengths, so it never scrapes.
const LIFTED: f64 = 0.01;

/// Places every foot in all the frames between its contacts, and over the floor if there is one.
pub(super) fn fill(tracks: &mut [Track], route: &Route, floor: Option<Underfoot>) {
    for track in tracks.iter_mut() {
        swings(track).into_iter().for_each(|(frames, riser)| fade(track, frames, riser));
    }
    for leg in 0..tracks.len() {
        let limb = tracks[leg].limb;
        let across = tracks.iter().find(|other| other.limb.row == limb.row && other.limb.side != limb.side);
        let crowding = across.filter(|_| !limb.sprawls).map(|across| crowding(&tracks[leg], across, route));
        let track = &mut tracks[leg];
        for (frames, riser) in swings(track) {
            if let Some(crowding) = &crowding {
                go_round(track, frames.clone(), crowding, route);
            }
            for frame in frames.clone() {
                let (hip, utmost) = (track.hips[frame], track.utmost(frame));
                track.placed[frame].position = hip + (track.placed[frame].position - hip).clamp_length_max(utmost);
            }
            if let Some(floor) = floor {
                clear(track, frames, floor, riser != 0.0);
            }
        }
    }
}

/// The frames between contacts, each run with the riser that it crosses.
fn swings(track: &Track) -> Vec<(Range<usize>, f64)> {
    let starts = [0].into_iter().chain(track.contacts.iter().map(|contact| contact.frames.end));
    let ends =
        track.contacts.iter().map(|contact| (contact.frames.start, contact.riser)).chain([(track.free.len(), 0.0)]);
    starts.zip(ends).map(|(start, (end, riser))| (start..end, riser)).filter(|(frames, _)| !frames.is_empty()).collect()
}

/// For each frame, how far outward a foot must move to pass the leg across from it on its own side.
fn crowding(track: &Track, across: &Track, route: &Route) -> Vec<f64> {
    let (side, length) = (track.limb.side, track.limb.leg.length);
    let crowding = |frame: usize| {
        let apart = route.rotation(frame).inverse() * (track.placed[frame].position - across.placed[frame].position);
        // A narrow track, or a step across, may be the animator's choice.
        let chosen = side * (track.posed[frame].x - across.posed[frame].x);
        let room = (chosen - 0.3 * chosen.abs()).min(0.16 * length);
        let beside = 1.0 - smoothstep((apart.z.abs() / length - 0.2) / 0.3);
        (room - side * apart.x).min(0.3 * length) * beside
    };
    route.frames().map(crowding).collect()
}

/// Bows a swing outward by as much as it is crowded.
fn go_round(track: &mut Track, frames: Range<usize>, crowding: &[f64], route: &Route) {
    // Right beside its footprints, a foot has to be where they are.
    let free = |frame: usize| arch(share(&frames, frame)).powi(2).min(0.5) * 2.0;
    let aside = humps(frames.clone().map(|frame| crowding[frame] * free(frame)).collect());
    for (frame, aside) in frames.zip(aside) {
        track.placed[frame].position += route.rotation(frame) * DVec3::X * track.limb.side * aside;
    }
}

/// How far through a swing a frame is, where the contacts on either side are at 0 and 1.
fn share(frames: &Range<usize>, frame: usize) -> f64 {
    (frame + 1 - frames.start) as f64 / (frames.len() + 1) as f64
}

/// Follows the plan, with the correction at lift-off turning into that at landing.
fn fade(track: &mut Track, frames: Range<usize>, step: f64) {
    let ends = [frames.start.checked_sub(1), Some(frames.end).filter(|&end| end < track.free.len())];
    let correction = |frame: usize| {
        let (placed, free) = (track.placed[frame], track.free[frame]);
        Placement { position: placed.position - free.position, rotation: placed.rotation * free.rotation.inverse() }
    };
    let Some((first, last)) = ends[0].or(ends[1]).zip(ends[1].or(ends[0])) else { return };
    let (from, to) = (correction(first), correction(last));
    let (lift_off, landing) = (track.placed[first].position, track.placed[last].position);
    // Where a clip's foot slid as it left or landed, the correction was changing, and must not stop dead.
    let drift = |end: usize, inner: usize| {
        let held =
            track.contacts.iter().any(|contact| contact.frames.contains(&end) && contact.frames.contains(&inner));
        if held { (correction(end).position - correction(inner).position).with_y(0.0) } else { DVec3::ZERO }
    };
    let drifts = [drift(first, first.wrapping_sub(1)), drift(last, last + 1)];
    let fading = |frames_away: usize| {
        frames_away as f64 * (1.0 - frames_away as f64 / (frames.len() + 1).min(12) as f64).max(0.0).powi(4)
    };

    for frame in frames.clone() {
        let (share, free) = (share(&frames, frame), track.free[frame]);
        let drifted = drifts[0] * fading(frame.abs_diff(first)) + drifts[1] * fading(frame.abs_diff(last));
        let mut position = free.position + from.position.lerp(to.position, smoothstep(share)) + drifted;
        if step != 0.0 {
            // Going up, a foot rises before it goes forward; going down, it goes forward before it drops.
            let (rising, held, holding) = match step > 0.0 {
                true => (share / 0.75, lift_off, 1.0 - smoothstep(share / 0.45)),
                false => (share, landing, smoothstep((share - 0.35) / 0.5)),
            };
            let height = free.position.y + from.position.y + (to.position.y - from.position.y) * smoothstep(rising);
            position = position.lerp(held, holding).with_y(height);
        }
        let rotation: DQuat = from.rotation.lerp(to.rotation, smoothstep(share)) * free.rotation;
        track.placed[frame] = Placement { position, rotation };
    }
}

/// Lifts a swing, in smooth humps, until the sole is clear of the ground in every frame.
fn clear(track: &mut Track, frames: Range<usize>, floor: Underfoot, over_edge: bool) {
    let length = track.limb.leg.length;
    // How far the sole is into the ground, at a share of the way from one frame to another.
    let depth = |frame: usize, toward: usize, share: f64| {
        let (now, then) = (track.placed[frame], track.placed[toward]);
        let (joint, turn) =
            (now.position.lerp(then.position, share), DMat3::from_quat(now.rotation.lerp(then.rotation, share)));
        let points = track.soles.at(frame).iter().map(|point| joint + turn * *point);
        points.map(|point: DVec3| floor.at(frame, point.xz()).height - point.y).fold(f64::MIN, f64::max)
    };
    let wanted = |frame: usize| {
        let own = depth(frame, frame, 0.0) + (LIFTED * length).max(track.clearance * arch(share(&frames, frame)));
        // A player draws straight lines between frames, which must not cut the corner of a step.
        let neighbours =
            [frame.wrapping_sub(1), frame + 1].into_iter().filter(|next| over_edge && frames.contains(next));
        neighbours.map(|next| depth(frame, next, 0.5)).fold(own, f64::max)
    };
    let lifts = humps(frames.clone().map(wanted).collect());
    frames.zip(lifts).for_each(|(frame, lift)| track.placed[frame].position.y += lift);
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
