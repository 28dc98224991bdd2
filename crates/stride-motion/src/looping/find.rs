//! Finding the best single cycle of a take.

use std::ops::Range;

use glam::DVec3;

use super::seam::shape;
use crate::puppet::Puppet;
use crate::root;
use crate::take::Take;

/// The shortest and the longest cycle, in seconds: a mouse's gallop, and a slow breath.
const PERIODS: Range<f64> = 0.25..6.0;
/// The whole take is searched at about this many frames a second, and then the best part at its own.
const COARSE: f64 = 20.0;
/// Speeds count as the distance that they cover in this many seconds, so that a limb must be going the same way too.
const AHEAD: f64 = 0.1;
/// A take has come back once it is this much nearer its start than it has been, and has left again when it is this far.
const BACK: f64 = 0.45;
const AWAY: f64 = 0.7;
/// Every seam costs this much, in leg lengths, or a figure that stands and waits would make the best loop.
const ANY_SEAM: f64 = 0.01;
/// What it costs to turn by a radian in a cycle, against a seam as wide as the cycle's motion.
const COST_OF_TURNING: f64 = 0.25;
/// A frame that changes by less than this share of the take's mean is a pause. A cycle's share of those adds to its cost.
const PAUSE: f64 = 0.1;

/// The frames at both ends of the part that is most alike at its ends for how much happens between them, and does
/// not repeat within itself. None if the take never comes back to a pose.
pub fn best_cycle(puppet: &Puppet, take: &Take) -> Option<Range<usize>> {
    let last = take.poses.len() - 1;
    let shapes: Vec<Vec<DVec3>> = take.poses.iter().map(|pose| shape(puppet, pose)).collect();
    let travel = root::measure(puppet.scene, &puppet.pelvis, &take.poses, take.fps);
    let (reach, every) = (take.frames_in(AHEAD / 2.0).max(1), take.frames_in(COARSE.recip()).max(1));
    let apart = |a: usize, b: usize| {
        // At the take's ends, both speeds are measured on the side that there is.
        let (back, on) = (reach.min(a), reach.min(last - b));
        let gap = |a: usize, b: usize| shapes[a].iter().zip(&shapes[b]).map(|(a, b)| a - b);
        let speeds = gap(a + on, b + on).zip(gap(a - back, b - back)).map(|(on, back)| (on - back).length_squared());
        let sum = gap(a, b).map(DVec3::length_squared).sum::<f64>() + speeds.sum::<f64>();
        (sum / shapes[a].len() as f64).sqrt() / puppet.body.scale()
    };
    let changes: Vec<f64> = (0..last).map(|frame| apart(frame, frame + 1)).collect();
    let (pause, mut pauses) = (PAUSE * changes.iter().sum::<f64>() / last as f64, vec![0.0]);
    changes.iter().for_each(|&change| pauses.push(pauses[pauses.len() - 1] + f64::from(change < pause)));
    let lengths = take.frames_in(PERIODS.start).max(2)..take.frames_in(PERIODS.end);

    let from = |start: usize| {
        let (mut farthest, mut best) = (0.0_f64, None::<(f64, Range<usize>)>);
        let ends = (start + every..last).step_by(every).chain([last]).take_while(|end| end - start <= lengths.end);
        for end in ends {
            let now = apart(start, end);
            farthest = farthest.max(now);
            if best.is_some() && now > AWAY * farthest {
                break;
            }
            let turn = (travel.frames[end].heading - travel.frames[start].heading).abs();
            let cost = (now + ANY_SEAM) / farthest
                + COST_OF_TURNING * turn
                + (pauses[end] - pauses[start]) / (end - start) as f64;
            if end - start >= lengths.start && now < BACK * farthest && best.as_ref().is_none_or(|best| cost < best.0) {
                best = Some((cost, start..end));
            }
        }
        best
    };
    let (_, rough) = (0..last).step_by(every).filter_map(from).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let ends = rough.end.saturating_sub(every).max(rough.start + 2)..=(rough.end + every).min(last);
    Some(rough.start..ends.min_by(|&a, &b| apart(rough.start, a).total_cmp(&apart(rough.start, b)))?)
}
