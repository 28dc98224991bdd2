//! Having a foot land later or leave sooner, where that spares the body a crouch.

use std::ops::Range;

use glam::Vec3Swizzles;

use super::Track;

/// Gives up the frames at each end of a contact that need the hips more than `usual` lower than its best frame does.
/// A walk does not become a run for that, unless even the `deepest` crouch would not reach.
pub(super) fn contacts(tracks: &mut [Track], usual: f64, deepest: f64) {
    let mut feet_down = vec![0_usize; tracks.first().map_or(0, |track| track.free.len())];
    for frame in tracks.iter().flat_map(|track| &track.contacts).flat_map(|contact| contact.frames.clone()) {
        feet_down[frame] += 1;
    }
    for track in tracks {
        for index in 0..track.contacts.len() {
            let frames = trimmed(track, index, &mut feet_down, usual, deepest);
            let contact = &mut track.contacts[index];
            contact.flat = contact.flat.clamp(frames.start, frames.end - 1);
            contact.anchor = track.placed[contact.flat].position.xz();
            contact.frames = frames;
        }
    }
}

fn trimmed(track: &Track, index: usize, feet_down: &mut [usize], usual: f64, deepest: f64) -> Range<usize> {
    let contact = &track.contacts[index];
    let mut frames = contact.frames.clone();
    // A drop that is needed even in the best frame is the ground's doing, and lifting the foot would not help.
    let least = frames.clone().map(|frame| track.drop_to_reach(frame)).fold(f64::INFINITY, f64::min).max(0.0);
    // Reaching down a step takes longer than a level swing, for as long as the other foot stays down.
    let delay = if contact.riser < 0.0 { frames.len().div_ceil(10) } else { 0 };
    let earliest = (frames.start + delay).min(contact.flat);

    let last = feet_down.len() - 1;
    let mut give_up = |frame: usize, beyond: usize| {
        let excess = track.drop_to_reach(frame) - least;
        let opens_a_flight = feet_down[frame] == 1 && feet_down[beyond] > 0;
        let is_early = frame < earliest && feet_down[frame + 1] > 1;
        let lifts = if opens_a_flight { excess > deepest } else { excess > usual || is_early };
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
