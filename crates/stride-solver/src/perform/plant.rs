//! Taking in what `play` and `animate` did to the base poses.

use glam::DAffine3;
use stride_scene::Pose;

use crate::curve::smoothstep;
use crate::locomotion::creature::Creature;
use crate::locomotion::signal::{blur, runs};
use crate::locomotion::{Walk, ik};
use crate::stage::Stage;

/// Puts the layered poses of the take into the walk. Feet stay as planned, so that lowering the hips bends the knees,
/// except that a foot which a layer clearly lifts, as in a kick or a jump, follows that layer and is not down.
pub(super) fn merge(stage: &Stage, creature: &Creature, walk: &mut Walk, take: &mut [Pose]) {
    let (actor, start) = (stage.actor, walk.route.take.start);
    if actor.plays.is_empty() && actor.animate.is_empty() && actor.stretches.is_empty() {
        return;
    }
    let soles = |poses: &[Pose]| -> Vec<Vec<f64>> {
        let mut world = vec![DAffine3::IDENTITY; stage.rig.scene.nodes.len()];
        let heights = |pose: &Pose| {
            ik::update(&stage.rig.scene, pose, &mut world, &creature.nodes);
            creature.limbs.iter().map(|limb| limb.leg.sole.lowest(&world)).collect()
        };
        poses.iter().map(heights).collect()
    };
    let before = soles(&walk.poses);
    for frame in walk.route.frames().filter(|frame| walk.route.looping || walk.route.take.contains(frame)) {
        walk.poses[frame].clone_from(&take[walk.route.within_take(frame) - start]);
    }
    let (after, layered) = (soles(&walk.poses), super::placements(stage, creature, &walk.poses));

    for (leg, (plan, layered)) in walk.feet.iter_mut().zip(layered).enumerate() {
        let lifted = |(after, before): (&Vec<f64>, &Vec<f64>)| (after[leg] - before[leg].max(0.0)) / creature.length;
        let lifts: Vec<f64> =
            after.iter().zip(&before).map(lifted).map(|lift| smoothstep((lift - 0.05) / 0.1)).collect();
        let lifts = blur(&lifts, walk.route.radius(0.07));
        for ((free, layered), &share) in plan.free.iter_mut().zip(layered).zip(&lifts) {
            free.position = free.position.lerp(layered.position, share);
            free.rotation = free.rotation.lerp(layered.rotation, share);
        }
        let mut down = vec![false; lifts.len()];
        plan.contacts.iter().flat_map(Clone::clone).for_each(|frame| down[frame] = lifts[frame] < 0.01);
        plan.contacts = runs(down);
    }
}
