//! The parts of a take's contacts in which a foot is meant to be still.
//!
//! A foot is down, too, while it skids to a stop, peels off, or is slid in a lunge. To hold it then would tear the leg
//! from the motion. What counts as still depends on the take: a network's feet skate faster than a dancer's glide.

use std::ops::Range;

use glam::DVec3;

use crate::signal::{blur, median, runs};

/// A foot is still below this speed, in leg lengths a second, or below this many times the take's usual in mid-plant.
const STILL: f64 = 0.25;
const USUAL: f64 = 4.0;
/// Speeds are smoothed over this many seconds each way, so that jitter does not count.
const SPEED_OVER: f64 = 0.025;
/// A foot that moves for less time than this, in seconds, and less far, in leg lengths, has only twitched.
const TWITCH: (f64, f64) = (0.12, 0.04);
/// A foot that creeps farther than it would in this many seconds at the highest still speed is let go for this many.
const CREEP: f64 = 0.35;
const LET_GO: f64 = 0.2;
/// None is let go for creeping less than this, in leg lengths.
const LEAST_CREEP: f64 = 0.175;

/// `steps` are each foot's moves from the frame before, and `leg` is a leg's length.
pub(super) fn plants(
    contacts: &[Vec<Range<usize>>],
    steps: &[Vec<DVec3>],
    leg: f64,
    fps: f64,
) -> Vec<Vec<Range<usize>>> {
    let frames = |seconds: f64| (seconds * fps) as usize;
    let speeds = |steps: &Vec<DVec3>| blur(steps, frames(SPEED_OVER)).iter().map(|step| step.length() * fps).collect();
    let speeds: Vec<Vec<f64>> = steps.iter().map(speeds).collect();
    let middle = |it: &Range<usize>| it.start + 1 + it.len() / 4..it.end - it.len() / 4;
    let middles =
        contacts.iter().zip(&speeds).flat_map(|(all, speeds)| all.iter().flat_map(middle).map(|frame| speeds[frame]));
    let still = (STILL * leg).max(USUAL * median(middles).unwrap_or(0.0));

    let firm = |contact: &Range<usize>, steps: &[DVec3], speeds: &[f64]| {
        let mut plants: Vec<Range<usize>> = Vec::new();
        for run in runs(speeds[contact.start + 1..contact.end].iter().map(|&speed| speed < still)) {
            let plant = contact.start + run.start..contact.start + run.end + 1;
            let has_twitched = |last: &Range<usize>| {
                let moved: DVec3 = steps[last.end..=plant.start].iter().sum();
                plant.start - last.end <= frames(TWITCH.0) && moved.length() < TWITCH.1 * leg
            };
            match plants.last_mut() {
                Some(last) if has_twitched(last) => last.end = plant.end,
                Some(last) if last.end == plant.start => plants.push(plant.start + 1..plant.end),
                _ => plants.push(plant),
            }
        }
        // A sprinter's foot may be down too briefly to be seen still.
        if plants.is_empty() && contact.len() <= frames(LET_GO) {
            plants.push(contact.clone());
        }
        plants
            .into_iter()
            .flat_map(|plant| uncrept(plant, steps, (still * CREEP).max(LEAST_CREEP * leg), frames(LET_GO).max(1)))
            .collect::<Vec<_>>()
    };
    let feet = contacts.iter().zip(steps).zip(&speeds);
    feet.map(|((all, steps), speeds)| all.iter().flat_map(|contact| firm(contact, steps, speeds)).collect()).collect()
}

/// A plant, broken by a gap of some frames wherever its foot has crept as far as it may.
fn uncrept(plant: Range<usize>, steps: &[DVec3], most: f64, gap: usize) -> Vec<Range<usize>> {
    let (mut pieces, mut start, mut crept) = (Vec::new(), plant.start, DVec3::ZERO);
    for (frame, step) in steps.iter().enumerate().take(plant.end.saturating_sub(2 * gap)).skip(plant.start + 1) {
        crept = if frame > start { crept + step } else { DVec3::ZERO };
        if crept.length() > most {
            pieces.push(start..frame);
            start = frame + gap;
        }
    }
    pieces.push(start..plant.end);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The plants of a foot that is down for two seconds, at a speed for each frame.
    fn of(speed: impl Fn(usize) -> f64) -> Vec<(usize, usize)> {
        let steps = (0..60).map(|frame| DVec3::Z * speed(frame) / 30.0).collect();
        let plants = plants(&[std::iter::once(0..60).collect()], &[steps], 1.0, 30.0);
        plants[0].iter().map(|plant| (plant.start, plant.end)).collect()
    }

    #[test]
    fn a_skid_and_a_lunge_are_let_go_but_a_twitch_is_held() {
        let speed = |frame| match frame {
            ..4 | 30..36 => 2.0,
            15 | 16 => 0.4,
            _ => 0.0,
        };
        assert_eq!(of(speed), [(3, 30), (35, 60)]);
    }

    #[test]
    fn a_foot_that_skates_throughout_is_held_for_as_long_as_it_can_be() {
        assert_eq!(of(|_| 0.6).len(), 2);
        assert_eq!(of(|frame| if frame % 20 < 10 { 0.6 } else { -0.6 }), [(0, 60)]);
    }
}
