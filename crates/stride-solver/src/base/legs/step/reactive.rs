//! The gait with no clock: a foot stays until its home has drifted a step away, and neighbours wait for each other.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Beat;
use super::stance::Stance;
use crate::locomotion::creature::{Creature, Limb};
use crate::locomotion::plan::Footprint;
use crate::locomotion::route::Route;

/// Each leg's footprints. The beats give only the length and the time that a step should take.
pub(super) fn footprints(
    creature: &Creature,
    stance: &Stance,
    route: &Route,
    beats: &[Beat],
    pace: &[f64],
) -> Vec<Vec<Footprint>> {
    let (limbs, end) = (&creature.limbs, route.spots.len());
    let print = |leg: usize, start: usize, aim: f64| {
        let (plan, heading) = route.carried(aim, stance.homes[leg]);
        Footprint { frames: start..end, plan, heading }
    };
    let mut prints: Vec<Vec<Footprint>> = (0..limbs.len()).map(|leg| vec![print(leg, 0, 0.0)]).collect();
    // Two feet are too close together for a turn to move their homes much, so for them it counts as a third axis.
    let lever = if creature.is_biped() { 0.4 * creature.length } else { 0.0 };
    let place = |plan: DVec2, heading: f64| plan.extend(heading * lever);
    let home =
        |leg: usize, frame: usize| place(route.to_world(frame, stance.homes[leg]).xz(), route.spots[frame].heading);
    let quickest = stance.height.sqrt() * route.fps;

    for frame in 1..end - 1 {
        let Beat { rate, duty, .. } = beats[frame];
        // A slow clock is no reason to hold a foot in the air.
        let swing = ((1.0 - duty) / rate * route.fps).min(0.65 * quickest).round().max(3.0) as usize;
        let landing = (frame + swing - 1).min(end - 1);
        let half_step = 0.5 * duty * pace[landing] / beats[landing].rate;
        // How far a foot will be behind its home at a later frame. When the body stops, any drift counts.
        let behind = |prints: &[Vec<Footprint>], leg: usize, when: usize| {
            let latest = &prints[leg][prints[leg].len() - 1];
            let drift = home(leg, when) - place(latest.plan, latest.heading);
            let going = home(leg, landing) - home(leg, frame - 1);
            if going.length() > 0.01 * creature.length && drift.dot(going) < 0.0 {
                -drift.length()
            } else {
                drift.length()
            }
        };
        let least = 0.03 * creature.length;

        let mut order: Vec<usize> = (0..limbs.len()).collect();
        order.sort_by(|&a, &b| behind(&prints, b, frame).total_cmp(&behind(&prints, a, frame)));
        for leg in order {
            let neighbours =
                || (0..limbs.len()).filter(|&other| other != leg && are_neighbours(&limbs[leg], &limbs[other]));
            let landed = |leg: usize| prints[leg][prints[leg].len() - 1].frames.start < frame;
            // A foot also goes early if, by waiting, it would leave a neighbour stranded.
            let in_the_way = neighbours().any(|other| behind(&prints, other, landing) > (1.6 * half_step).max(least));
            let own = behind(&prints, leg, frame);
            let due = own > half_step.max(least) || own > 0.0 && in_the_way;
            // It lets a neighbour that is overdue go first, or those on either side of that one could take turns for ever.
            let yields = neighbours().any(|other| behind(&prints, other, frame) > own.max(1.5 * half_step).max(least));
            if due && !yields && landed(leg) && neighbours().all(landed) && landing > frame {
                // It also hurries down for a neighbour that cannot wait.
                let is_awaited = |&when: &usize| {
                    neighbours()
                        .any(|other| behind(&prints, other, when) > (1.3 * half_step).max(0.1 * creature.length))
                };
                let landing = (frame + (swing / 2).max(3)..landing).find(is_awaited).unwrap_or(landing);
                let aim = aim(route, |frame| home(leg, frame), landing, half_step);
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
fn aim(route: &Route, home: impl Fn(usize) -> DVec3, landing: usize, half_step: f64) -> f64 {
    let last = (landing + route.radius(10.0)).min(route.spots.len() - 1);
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
