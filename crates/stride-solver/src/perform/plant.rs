//! The phase of planting: taking in what the layers did, planting the feet, and saying what could not be done.

use glam::DVec3;
use stride_motion::bend::Bent;
use stride_motion::legs::Creature;
use stride_motion::plant::{LegFault, Nudge, Planted, Planting, Shortfall};
use stride_motion::posed::{matrices, update};
use stride_motion::signal::{blur, runs, smoothstep};
use stride_scene::{Pose, Scene};

use crate::base::legs::{Repertoire, Walk};
use crate::base::{Staging, Timeline};
use crate::layers::Layers;
use crate::problem::OrReport;
use crate::spec::Footstep;
use crate::{Origin, Problem};

/// Turns the poses of an actor that walks to face as its walk does, and puts what the layers did into the walk.
pub(super) fn prepare(staging: &Staging, layers: &Layers, timeline: &mut Timeline) {
    let Timeline { walk: Some(walk), poses, .. } = timeline else { return };
    let repertoire = walk.repertoire.clone();
    poses.iter_mut().for_each(|pose| staging.rig.reorient(pose, repertoire.yaw, DVec3::ZERO));
    if let Some(creature) = repertoire.creature.as_ref().filter(|_| walk.is_planted() && !layers.is_empty()) {
        take_in(&staging.rig.scene, creature, walk, poses);
    }
}

/// Plants the feet of an actor that walks.
pub(super) fn feet(
    staging: &Staging,
    bent: Option<&Bent>,
    timeline: &mut Timeline,
    problems: &mut Vec<Problem>,
) -> Vec<Planted> {
    let is_planted = timeline.walk.as_ref().is_some_and(Walk::is_planted);
    if let Some(footstep) = staging.actor.footsteps.first().filter(|_| !is_planted) {
        let message = format!("'{}' has no footsteps to move", staging.actor.name.text);
        problems.push(Problem::error(footstep.foot.origin, message).hint("it needs a planted `cycle`, or `step`"));
    }
    let Some(mut walk) = timeline.walk.take() else { return Vec::new() };
    let (rig, repertoire) = (staging.rig, walk.repertoire.clone());
    let Some(creature) = repertoire.creature.as_ref().filter(|_| is_planted) else { return Vec::new() };
    problems.extend(too_far_out(staging, &walk, creature));

    let lengthen = |pose: &mut Pose, leg: usize, factor: f64| {
        let Some((_, squash_by)) = repertoire.declared.get(leg).and_then(|declared| declared.stretch) else { return };
        creature.limbs[leg].leg.bones.iter().for_each(|&bone| rig.carriers.stretch(pose, bone, factor, squash_by));
    };
    let nudge = |footstep: &Footstep| {
        let frame = walk.passage.shown.start as f64 + footstep.near * walk.passage.fps;
        Ok(Nudge {
            leg: repertoire.leg(rig, &footstep.foot)?,
            frame,
            place: footstep.place,
            is_offset: footstep.is_offset,
        })
    };
    let nudges: Vec<Nudge> = staging.actor.footsteps.iter().filter_map(|it| nudge(it).or_report(problems)).collect();
    let planting = Planting {
        gravity: staging.shot.gravity,
        tilt: walk.tilt,
        keeps_knees: walk.keeps_knees,
        nudges: &nudges,
        bent,
        lengthen: Some(&lengthen),
        ..Planting::new(&rig.scene, creature, &walk.passage, staging.ground)
    };
    let outcome = planting.plant(&mut walk.poses, &walk.feet);
    timeline.poses = walk.poses.drain(walk.passage.shown.clone()).collect();
    problems.extend(outcome.shortfalls.iter().map(|shortfall| warning(staging, &repertoire, shortfall, walk.origin)));
    problems.extend(close_loop(staging, creature, &mut timeline.poses, walk.origin));
    outcome.plants
}

/// Puts the layered poses into the walk. Feet stay as planned, so that lowering the hips bends the knees, except that
/// a foot which a layer clearly lifts, as in a kick or a jump, follows that layer and is not down.
fn take_in(scene: &Scene, creature: &Creature, walk: &mut Walk, shown: &[Pose]) {
    /// A foot begins to follow a layer that lifts it this far, and does so wholly after this much more, in leg lengths.
    const LIFTED: (f64, f64) = (0.05, 0.1);
    /// It takes a couple of frames to change over, in seconds.
    const CHANGING: f64 = 0.07;
    /// A foot that follows a layer by less than this share is still down.
    const DOWN: f64 = 0.01;
    let soles = |poses: &[Pose]| -> Vec<Vec<f64>> {
        let mut world = matrices(scene);
        let heights = |pose: &Pose| {
            update(scene, pose, &mut world, &creature.nodes);
            creature.limbs.iter().map(|limb| limb.leg.sole.lowest(&world)).collect()
        };
        poses.iter().map(heights).collect()
    };
    let (before, passage) = (soles(&walk.poses), &walk.passage);
    for frame in passage.frames().filter(|frame| passage.looping || passage.shown.contains(frame)) {
        walk.poses[frame].clone_from(&shown[passage.as_shown(frame) - passage.shown.start]);
    }
    let (after, layered) = (soles(&walk.poses), creature.placements(scene, &walk.poses));

    for (leg, (plan, layered)) in walk.feet.iter_mut().zip(layered).enumerate() {
        let lifted = |(after, before): (&Vec<f64>, &Vec<f64>)| (after[leg] - before[leg].max(0.0)) / creature.length;
        let lifts: Vec<f64> =
            after.iter().zip(&before).map(lifted).map(|lift| smoothstep((lift - LIFTED.0) / LIFTED.1)).collect();
        let lifts = blur(&lifts, passage.radius(CHANGING));
        for ((free, layered), &share) in plan.free.iter_mut().zip(layered).zip(&lifts) {
            free.position = free.position.lerp(layered.position, share);
            free.rotation = free.rotation.lerp(layered.rotation, share);
        }
        let mut down = vec![false; lifts.len()];
        plan.contacts.iter().flat_map(Clone::clone).for_each(|frame| down[frame] = lifts[frame] < DOWN);
        plan.contacts = runs(down);
    }
}

/// Keys are stored in 32 bits, whose steps grow with the distance from the origin.
fn too_far_out(staging: &Staging, walk: &Walk, creature: &Creature) -> Option<Problem> {
    /// The largest step that does not add up to a slide, in leg lengths.
    const UNSEEN: f64 = 5e-4;
    let farthest = walk.passage.spots.iter().map(|spot| spot.position.abs().max_element()).fold(0.0, f64::max);
    let step = f64::from((farthest as f32).next_up() - farthest as f32);
    (!staging.actor.in_place && step > UNSEEN * creature.length).then(|| {
        let (name, step) = (&staging.actor.name.text, step * 1000.0);
        let message = format!("'{name}' is {farthest:.0} m from the origin, where its feet shake by {step:.1} mm");
        Problem::warning(walk.origin, "far-from-origin", message)
            .hint("bake it nearer the origin, or with `in_place: true`")
    })
}

fn warning(staging: &Staging, repertoire: &Repertoire, shortfall: &Shortfall, origin: Origin) -> Problem {
    let Shortfall { fault, leg, time, amount } = *shortfall;
    let (millimetres, degrees) = (format!("{:.0} mm", amount * 1000.0), format!("{:.0} degrees", amount.to_degrees()));
    let lower = "lower the step, or give the rig longer legs";
    let slower = "slow down, shorten the steps or widen the bend, or give the leg some `stretch`";
    let wider = "widen the bend, or take it more slowly";
    let (code, fault, amount, hint) = match fault {
        LegFault::StepTooHigh => ("step-too-high", "meets a step that is too high", millimetres, lower),
        LegFault::OutOfReach => ("out-of-reach", "cannot reach its footprint", millimetres, slower),
        LegFault::Twisted => ("bend-too-tight", "is twisted too far in a bend", degrees, wider),
    };
    let (leg, actor) = (&repertoire.leg_names[leg], &staging.actor.name.text);
    Problem::warning(origin, code, format!("leg '{leg}' of '{actor}' {fault} at {time:.2} s, by {amount}")).hint(hint)
}

/// Makes a loop's last pose its first. They differ by more than rounding only if the ground or a layer does not repeat.
fn close_loop(staging: &Staging, creature: &Creature, shown: &mut [Pose], origin: Origin) -> Option<Problem> {
    /// A seam that can be closed without a jolt, in leg lengths.
    const UNSEEN: f64 = 0.005;
    let [first, .., last] = shown else { return None };
    let scene = &staging.rig.scene;
    let apart = |&node| first.world_of(scene, node).translation.distance(last.world_of(scene, node).translation);
    let seam = staging.travel.looping.then(|| creature.nodes.iter().map(apart).fold(0.0, f64::max))?;
    if seam < UNSEEN * creature.length {
        creature.nodes.iter().for_each(|&node| last[node] = first[node]);
        return None;
    }
    let message =
        format!("the legs of '{}' end {:.0} mm from where they start", staging.actor.name.text, seam * 1000.0);
    Some(
        Problem::warning(origin, "loop-seam", message)
            .hint("a loop needs a closed path, or ground that is the same at both ends"),
    )
}
