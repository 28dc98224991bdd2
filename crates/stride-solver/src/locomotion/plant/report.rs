//! What planting has to tell: the footfalls, and what could not be done.

use glam::DVec3;
use stride_scene::Pose;

use super::Track;

use crate::locomotion::Plant;
use crate::locomotion::creature::Creature;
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
    let (mut high, mut far) = (Worst::default(), Worst::default());
    for (index, (track, misses)) in tracks.iter().zip(misses).enumerate() {
        let length = track.limb.leg.length;
        let note = |worst: &mut Worst, frame: usize, amount: f64| {
            if route.take.contains(&frame) && amount > 0.002 * length && amount > worst.amount {
                *worst = Worst { amount, frame, track: Some(index) };
            }
        };
        for contact in &track.contacts {
            note(&mut high, contact.frames.start, contact.riser.abs() - HIGHEST_STEP * length);
            contact.frames.clone().for_each(|frame| note(&mut far, frame, misses[frame]));
            // Leaving a little early is invisible, but losing half a contact is a limp.
            if 2 * contact.frames.len() < contact.planned.len() {
                for frame in [contact.planned.start, contact.planned.end - 1] {
                    let foot = track.placed[contact.flat].position;
                    note(&mut far, frame, track.hips[frame].distance(foot) - track.utmost(frame));
                }
            }
        }
    }

    let kinds = [
        (high, "step-too-high", "meets a step that is too high", "lower the step, or give the rig longer legs"),
        (
            far,
            "out-of-reach",
            "cannot reach its footprint",
            "slow down, shorten the steps or widen the bend, or give the leg some `stretch`",
        ),
    ];
    let warning = |(worst, code, fault, hint): (Worst, &'static str, &str, &str)| {
        let limb = tracks[worst.track?].limb;
        let leg = limb.declared.as_ref().map_or(&stage.rig.scene[limb.leg.foot].name, |name| &name.text);
        let (actor, time, amount) = (&stage.actor.name.text, route.time(worst.frame), worst.amount * 1000.0);
        let message = format!("leg '{leg}' of '{actor}' {fault} at {time:.2} s, by {amount:.0} mm");
        Some(Problem::warning(origin, code, message).hint(hint))
    };
    kinds.into_iter().filter_map(warning).collect()
}

#[derive(Default)]
struct Worst {
    amount: f64,
    frame: usize,
    track: Option<usize>,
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
