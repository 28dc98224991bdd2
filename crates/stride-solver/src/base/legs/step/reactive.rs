//! The gait with no clock: a foot stays until its home has drifted a step away, and neighbours wait for each other.

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_motion::legs::{Creature, Limb};
use stride_motion::passage::Passage;

use super::Beat;
use super::stance::RestStance;
use crate::base::legs::footprints::Footprint;
use crate::base::legs::habit::Habit;

/// A slow clock is no reason to hold a foot in the air: no swing is longer than this, in seconds, for hips a metre high.
const LONGEST_SWING: f64 = 0.65;
/// Nor shorter than this many frames, which could not show a lift.
const SHORTEST_SWING: usize = 3;
/// A body that moves less than this during a swing, in leg lengths, has stopped.
const STOPPED: f64 = 0.01;
/// A foot stays if it is nearer its home than this, in leg lengths.
const AT_HOME: f64 = 0.03;
/// How far behind a neighbour is, in half steps, when a foot hurries down for it, lets it go first, and goes early so
/// as not to strand it.
const WAITING: f64 = 1.3;
const OVERDUE: f64 = 1.5;
const STRANDED: f64 = 1.6;
/// No neighbour is hurried for before it is this far behind, in leg lengths.
const LEAST_WAITING: f64 = 0.1;
/// How far ahead a footprint is looked for, in seconds, so that a crawl costs no more than a walk.
const FORESIGHT: f64 = 10.0;

/// Each leg's footprints. The beats give only the length and the time that a step should take.
pub(super) fn footprints(
    creature: &Creature,
    stance: &RestStance,
    passage: &Passage,
    beats: &[Beat],
    pace: &[f64],
) -> Vec<Vec<Footprint>> {
    let (limbs, end) = (&creature.limbs, passage.spots.len());
    let print = |leg: usize, start: usize, aim: f64| {
        let (plan, heading) = passage.carried(aim, stance.homes[leg]);
        Footprint { frames: start..end, plan, heading }
    };
    let mut prints: Vec<Vec<Footprint>> = (0..limbs.len()).map(|leg| vec![print(leg, 0, 0.0)]).collect();
    // Two feet are too close together for a turn to move their homes much, so for them it counts as a third axis.
    let lever = Habit::of(creature).turning_lever * creature.length;
    let place = |plan: DVec2, heading: f64| plan.extend(heading * lever);
    let home =
        |leg: usize, frame: usize| place(passage.to_world(frame, stance.homes[leg]).xz(), passage.spots[frame].heading);
    let quickest = stance.height.sqrt() * passage.fps;

    for frame in 1..end - 1 {
        let Beat { rate, duty, .. } = beats[frame];
        let swing =
            (((1.0 - duty) / rate * passage.fps).min(LONGEST_SWING * quickest).round() as usize).max(SHORTEST_SWING);
        let landing = (frame + swing - 1).min(end - 1);
        let half_step = 0.5 * duty * pace[landing] / beats[landing].rate;
        // How far a foot will be behind its home at a later frame. When the body stops, any drift counts.
        let behind = |prints: &[Vec<Footprint>], leg: usize, when: usize| {
            let latest = &prints[leg][prints[leg].len() - 1];
            let drift = home(leg, when) - place(latest.plan, latest.heading);
            let going = home(leg, landing) - home(leg, frame - 1);
            if going.length() > STOPPED * creature.length && drift.dot(going) < 0.0 {
                -drift.length()
            } else {
                drift.length()
            }
        };
        let least = AT_HOME * creature.length;

        let mut order: Vec<usize> = (0..limbs.len()).collect();
        order.sort_by(|&a, &b| behind(&prints, b, frame).total_cmp(&behind(&prints, a, frame)));
        for leg in order {
            let neighbours =
                || (0..limbs.len()).filter(|&other| other != leg && are_neighbours(&limbs[leg], &limbs[other]));
            let landed = |leg: usize| prints[leg][prints[leg].len() - 1].frames.start < frame;
            // A foot also goes early if, by waiting, it would leave a neighbour stranded.
            let in_the_way =
                neighbours().any(|other| behind(&prints, other, landing) > (STRANDED * half_step).max(least));
            let own = behind(&prints, leg, frame);
            let due = own > half_step.max(least) || own > 0.0 && in_the_way;
            // It lets a neighbour that is overdue go first, or those on either side of that one could take turns for ever.
            let yields =
                neighbours().any(|other| behind(&prints, other, frame) > own.max(OVERDUE * half_step).max(least));
            if due && !yields && landed(leg) && neighbours().all(landed) && landing > frame {
                // It also hurries down for a neighbour that cannot wait.
                let is_awaited = |&when: &usize| {
                    neighbours().any(|other| {
                        behind(&prints, other, when) > (WAITING * half_step).max(LEAST_WAITING * creature.length)
                    })
                };
                let landing = (frame + (swing / 2).max(SHORTEST_SWING)..landing).find(is_awaited).unwrap_or(landing);
                let aim = aim(passage, |frame| home(leg, frame), landing, half_step);
                prints[leg].last_mut().into_iter().for_each(|print| print.frames.end = frame);
                prints[leg].push(print(leg, landing, aim));
            }
        }
    }
    prints
}

/// Across the body, or next along one side.
fn are_neighbours(a: &Limb, b: &Limb) -> bool {
    a.row.abs_diff(b.row) == usize::from(a.side == b.side)
}

/// The frame at which a foot's home is half a step past where it is at landing, or stops short of that.
fn aim(passage: &Passage, home: impl Fn(usize) -> DVec3, landing: usize, half_step: f64) -> f64 {
    let last = (landing + passage.radius(FORESIGHT)).min(passage.spots.len() - 1);
    let mut left = half_step;
    for frame in landing..last {
        let step = home(frame).distance(home(frame + 1));
        if step >= left || step < 1e-9 {
            return frame as f64 + (left / step.max(1e-9)).min(1.0);
        }
        left -= step;
    }
    last as f64
}
