//! What planting has to tell: the footfalls, and what could not be done.

use glam::DVec3;
use stride_scene::Pose;

use super::Track;
use crate::locomotion::Plant;
use crate::locomotion::creature::{Creature, Limb};
use crate::locomotion::route::Route;
use crate::stage::Stage;
use crate::{Origin, Problem};

/// The contacts within the take, in order of time.
pub(super) fn plants(route: &Route, tracks: &[Track]) -> Vec<Plant> {
    let mut plants = Vec::new();
    for track in tracks {
        for contact in &track.contacts {
            let (start, end) = (contact.frames.start.max(route.take.start), contact.frames.end.min(route.take.end));
            let place = DVec3::new(contact.middle.x, contact.ground.height, contact.middle.y);
            if start < end {
                plants.push(Plant {
                    foot: track.limb.leg.foot,
                    start: route.time(start),
                    end: route.time(end - 1),
                    place,
                });
            }
        }
    }
    plants.sort_by(|a, b| a.start.total_cmp(&b.start));
    plants
}

/// The worst of each kind of shortfall in the take. `misses` has each track's miss at each frame.
pub(super) fn shortfalls(
    stage: &Stage,
    route: &Route,
    tracks: &[Track],
    misses: &[Vec<f64>],
    origin: Origin,
) -> Vec<Problem> {
    /// The highest step that a leg can take, as a share of its length.
    const HIGHEST_STEP: f64 = 0.6;
    /// How far the body can turn over a planted foot, either way, in radians.
    const MOST_TWIST: f64 = 1.0;
    let [mut high, mut far, mut tight] = [None; 3];
    for (track, misses) in tracks.iter().zip(misses) {
        let length = track.limb.leg.length;
        let note = |worst: &mut _, frame: usize, amount: f64, least: f64| {
            if route.take.contains(&frame) && amount > least {
                Shortfall { amount, frame, limb: track.limb }.replace_if_worse(worst);
            }
        };
        for contact in &track.contacts {
            let (frames, least) = (contact.frames.clone(), 0.002 * length);
            note(&mut high, frames.start, contact.riser.abs() - HIGHEST_STEP * length, least);
            frames.clone().for_each(|frame| note(&mut far, frame, misses[frame], least));
            // Leaving a little early is invisible, but losing half a contact is a limp.
            if 2 * frames.len() < contact.planned.len() {
                for frame in [contact.planned.start, contact.planned.end - 1] {
                    let foot = track.placed[contact.flat].position;
                    note(&mut far, frame, track.hips[frame].distance(foot) - track.utmost(frame), least);
                }
            }
            let heading = |frame: usize| route.spots[frame].heading;
            let held = frames.clone().map(heading).sum::<f64>() / frames.len() as f64;
            frames.for_each(|frame| note(&mut tight, frame, (heading(frame) - held).abs() - MOST_TWIST, 0.01));
        }
    }

    let warning = |worst: Option<Shortfall>, code, fault: &str, (factor, unit): (f64, &str), hint: &str| {
        let Shortfall { amount, frame, limb } = worst?;
        let (leg, actor, time) = (limb.name(&stage.rig.scene), &stage.actor.name.text, route.time(frame));
        let message = format!("leg '{leg}' of '{actor}' {fault} at {time:.2} s, by {:.0} {unit}", amount * factor);
        Some(Problem::warning(origin, code, message).hint(hint))
    };
    let (millimetres, degrees) = ((1000.0, "mm"), (1.0_f64.to_degrees(), "degrees"));
    let lower = "lower the step, or give the rig longer legs";
    let slower = "slow down, shorten the steps or widen the bend, or give the leg some `stretch`";
    let wider = "widen the bend, or take it more slowly";
    let warnings = [
        warning(high, "step-too-high", "meets a step that is too high", millimetres, lower),
        warning(far, "out-of-reach", "cannot reach its footprint", millimetres, slower),
        warning(tight, "bend-too-tight", "is twisted too far in a bend", degrees, wider),
    ];
    warnings.into_iter().flatten().collect()
}

#[derive(Clone, Copy)]
struct Shortfall<'a> {
    amount: f64,
    frame: usize,
    limb: &'a Limb,
}

impl Shortfall<'_> {
    fn replace_if_worse(self, worst: &mut Option<Self>) {
        if worst.is_none_or(|worst| self.amount > worst.amount) {
            *worst = Some(self);
        }
    }
}

/// Makes a loop's last pose its first. They differ by more than rounding only if the ground or a layer does not repeat.
pub(super) fn close_loop(stage: &Stage, creature: &Creature, take: &mut [Pose], origin: Origin) -> Option<Problem> {
    let [first, .., last] = take else { return None };
    let scene = &stage.rig.scene;
    let apart = |&node| first.world_of(scene, node).translation.distance(last.world_of(scene, node).translation);
    let seam = stage.travel.looping.then(|| creature.nodes.iter().map(apart).fold(0.0, f64::max))?;
    if seam < 0.005 * creature.length {
        creature.nodes.iter().for_each(|&node| last[node] = first[node]);
        return None;
    }
    let message = format!("the legs of '{}' end {:.0} mm from where they start", stage.actor.name.text, seam * 1000.0);
    Some(
        Problem::warning(origin, "loop-seam", message)
            .hint("a loop needs a closed path, or ground that is the same at both ends"),
    )
}
