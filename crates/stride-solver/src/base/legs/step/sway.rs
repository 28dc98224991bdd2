//! What the body does as the feet step: bob, sway, twist, and arms that swing.
//!
//! Each size is for a signal of the [`Rhythm`] at its fullest. A pair is the size in a walk and in a run.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::posed::{Posed, matrices};
use stride_motion::signal::smoothstep;
use stride_scene::{NodeId, Pose};

use super::feet::Steps;
use super::rhythm::Rhythm;
use super::{Beat, Stepper};
use crate::base::Staging;
use crate::base::legs::Repertoire;
use crate::base::legs::habit::Habit;
use crate::base::legs::trunk::{SwingingArm, Trunk};

/// In radians: the pelvis turns with the leading leg, the chest against it, and the free leg's hip drops.
const PELVIS_TWIST: f64 = 0.13;
const CHEST_TWIST: [f64; 2] = [0.1, 0.2];
const PELVIS_ROLL: [f64; 2] = [0.045, 0.018];
/// In radians: four legs vault with their hips and their shoulders in turn, and in a gallop rock from one to the other.
const SEESAW: f64 = 0.02;
const ROCKING: f64 = 0.16;
/// In hip heights: a walker rises over a straight leg, and a runner sinks onto a bent one.
const VAULT: f64 = 0.02;
const SINK: f64 = 0.075;
/// In leg lengths: the weight shifts over the foot that is down.
const WEIGHT_SHIFT: [f64; 2] = [0.025, 0.0075];
/// The share of the body's pitch that the neck takes back, so that the eyes stay on the way ahead.
const LEVEL_HEAD: f64 = 0.6;
/// In radians: a head that is held out dips with each step.
const NOD: f64 = 0.05;
/// In radians at each joint of a tail: from side to side, and up and down in a gallop.
const WAG: f64 = 0.14;
const FLICK: f64 = 0.25;
/// The share of that wag which a sprawling animal has, since its hips hardly turn.
const SPRAWLING_WAG: f64 = 0.3;
/// Each joint follows the one before it this late, in seconds, so that a wave runs down the tail.
const TAIL_LAG: f64 = 0.06;

/// The base pose of each frame. The legs are left as they stand, for planting to bend.
pub(super) fn poses(
    stepper: &Stepper,
    staging: &Staging,
    repertoire: &Repertoire,
    creature: &Creature,
    passage: &Passage,
    beats: &[Beat],
    steps: &[Steps],
) -> Vec<Pose> {
    let (scene, length, habit) = (&staging.rig.scene, creature.length, Habit::of(creature));
    let (bob, sway) = (stepper.spec.bob.unwrap_or(1.0), stepper.spec.sway.unwrap_or(1.0));
    let rhythm = Rhythm::new(stepper, creature, passage, beats, steps);
    let slouch = Slouch::of_idle(staging, repertoire, creature);
    let (nodes, mut world): (Vec<NodeId>, _) = (scene.node_ids().collect(), matrices(scene));
    let upright = 1.0 - creature.sprawl();

    let pose = |frame: usize| {
        let mut pose = repertoire.standing(passage, frame);
        creature.limbs.iter().flat_map(|limb| &limb.nodes).for_each(|&node| pose[node] = repertoire.rest[node]);
        let mut posed = Posed::new(scene, &mut pose, &mut world, &nodes);
        let (moving, scissor, lopsided) = (rhythm.moving[frame], rhythm.scissor[frame], rhythm.lopsided[frame]);
        let running = beats[frame].running * moving;
        let walking = 1.0 - running;

        let pelvis = -PELVIS_TWIST * scissor * sway * habit.twist * upright - slouch.pelvis * moving;
        let seesaw = -SEESAW * rhythm.seesaw[frame] * walking * upright - ROCKING * rhythm.rocking[frame] * running;
        let pitch = habit.stoop[0] * moving + habit.stoop[1] * running + habit.seesaw * bob * seesaw;
        let roll = -at_pace(PELVIS_ROLL, running) * lopsided * sway * habit.roll;
        let crouch = stepper.stance.slack * (1.0 - habit.stands_tall * (1.0 - moving))
            + habit.running_crouch * length * running * upright;
        let vault = VAULT * (bob - habit.own_bob).max(0.0) * rhythm.vaulting[frame];
        let rise = stepper.stance.height * (vault * walking - SINK * bob * rhythm.load[frame] * running);
        let aside = -at_pace(WEIGHT_SHIFT, running) * length * lopsided * sway * habit.shift;
        let rotation = DQuat::from_rotation_y(pelvis) * DQuat::from_rotation_x(pitch) * DQuat::from_rotation_z(roll);
        let shift = DVec3::new(aside, rise - crouch, 0.0) - slouch.offset * moving;
        creature.carry(&mut posed, rotation, creature.center - rotation * creature.center + shift);

        if let Some(trunk) = &repertoire.trunk {
            let chest = at_pace(CHEST_TWIST, running) * scissor * sway - slouch.chest * moving;
            trunk.twist(&mut posed, chest - pelvis - passage.twist[frame]);
            trunk.spine.first().into_iter().for_each(|&joint| posed.turn(joint, DQuat::from_rotation_z(-roll)));
            let steadied = DQuat::from_rotation_y(-chest) * DQuat::from_rotation_x(-LEVEL_HEAD * pitch);
            trunk.neck.into_iter().for_each(|neck| posed.turn(neck, steadied));
            swing_arms(&mut posed, trunk, scissor, running);
        }
        for &(joint, depth) in &stepper.appendages.tail {
            let then = frame.saturating_sub(passage.radius(TAIL_LAG * depth as f64));
            let wag = WAG * sway * rhythm.scissor[then] * (SPRAWLING_WAG + (1.0 - SPRAWLING_WAG) * upright);
            let flick = FLICK * bob * rhythm.rocking[then] * running;
            posed.turn(joint, DQuat::from_rotation_y(wag) * DQuat::from_rotation_x(flick));
        }
        if let Some(neck) = stepper.appendages.neck {
            let nod = -NOD * bob * rhythm.vaulting[frame] * walking * upright - LEVEL_HEAD * pitch;
            posed.turn(neck, DQuat::from_rotation_y(-pelvis) * DQuat::from_rotation_x(nod));
        }
        for (limb, steps) in creature.limbs.iter().zip(steps) {
            limb.leg
                .toe
                .into_iter()
                .for_each(|toe| bend_toe(&mut posed, repertoire, staging, toe, steps.toe_bends[frame]));
        }
        pose
    };
    passage.frames().map(pose).collect()
}

fn at_pace([walk, run]: [f64; 2], running: f64) -> f64 {
    walk + (run - walk) * running
}

/// The toe's axis is taken at rest, as the idle clip may have turned the leg.
fn bend_toe(posed: &mut Posed, repertoire: &Repertoire, staging: &Staging, toe: NodeId, bend: f64) {
    if bend > 0.0 {
        let matrix = repertoire.rest.world_of(&staging.rig.scene, toe).matrix3;
        let axis = (matrix.transpose() * DVec3::X).normalize_or(DVec3::X) * matrix.determinant().signum();
        posed.pose[toe].rotation *= DQuat::from_axis_angle(axis, -bend);
    }
}

/// Lets arms down from a T-pose, and swings each against the leg on its side.
fn swing_arms(posed: &mut Posed, trunk: &Trunk, scissor: f64, running: f64) {
    /// The gradients at which an arm hangs out from the body, and behind it.
    const OUT: [f64; 2] = [0.16, 0.26];
    const BEHIND: f64 = 0.05;
    /// An arm that is held out to the side was never posed, but one held forward or up was. It begins to count as
    /// unposed at this sine from hanging, and wholly does after this much more.
    const SPREAD: (f64, f64) = (0.35, 0.2);
    /// In radians: its swing, how far back the middle of that is, and the least bend of the elbow.
    const SWING: [f64; 2] = [0.4, 0.75];
    const DRAWN_BACK: [f64; 2] = [0.0, 0.25];
    const ELBOW: [f64; 2] = [0.25, 1.45];
    /// The share of a forward swing that the forearm adds.
    const FOLLOW_THROUGH: f64 = 0.5;
    for &SwingingArm { side, shoulder, elbow, wrist: (last, end) } in &trunk.arms {
        let wrist = posed.world[last.index()].transform_point3(end);
        let middle = elbow.map_or(wrist, |elbow| posed.at(elbow));
        let upper = (middle - posed.at(shoulder)).normalize_or(DVec3::NEG_Y);
        let lower = (wrist - middle).normalize_or(DVec3::NEG_Y);
        let hanging = DVec3::new(side * at_pace(OUT, running), -1.0, -BEHIND).normalize();
        let spread = smoothstep((side * upper.x - SPREAD.0) / SPREAD.1);
        let hang = DQuat::IDENTITY.slerp(DQuat::from_rotation_arc(upper, hanging), spread);
        let back = side * scissor * at_pace(SWING, running) + at_pace(DRAWN_BACK, running);
        posed.turn(shoulder, DQuat::from_rotation_x(back) * hang);

        let bent = libm::atan2(-(hang * upper).cross(hang * lower).x, upper.dot(lower));
        let flex = (at_pace(ELBOW, running) - bent).max(0.0) + FOLLOW_THROUGH * (-back).max(0.0);
        elbow.into_iter().for_each(|elbow| posed.turn(elbow, DQuat::from_axis_angle(hang.inverse() * DVec3::X, -flex)));
    }
}

/// How an idle clip stands askew, which would look lame in a walk.
#[derive(Default)]
struct Slouch {
    /// Turns about +Y.
    pelvis: f64,
    chest: f64,
    /// Of the hips from where they are at rest.
    offset: DVec3,
}

impl Slouch {
    fn of_idle(staging: &Staging, repertoire: &Repertoire, creature: &Creature) -> Self {
        /// Hips that are lower than this, in leg lengths, are meant to be, and are kept so.
        const CROUCH: f64 = 0.1;
        let (Some(idle), [first, second]) = (&repertoire.idle, &creature.limbs[..]) else { return Self::default() };
        let worlds = idle.worlds(&staging.rig.scene);
        let mean = |measure: &dyn Fn(&[DAffine3]) -> DVec3| {
            worlds.iter().map(|world| measure(world)).sum::<DVec3>() / worlds.len() as f64
        };
        let [a, b] = [first, second].map(|limb| mean(&|world| world[limb.leg.hip().index()].translation));
        let shoulders =
            mean(&|world| repertoire.trunk.as_ref().and_then(|trunk| trunk.shoulders(world)).unwrap_or(DVec3::X));
        let yaw = |leftward: DVec3| -leftward.xz().to_angle();
        let offset = a.midpoint(b) - creature.center;
        let sunk = if offset.y > -CROUCH * creature.length { offset.y } else { 0.0 };
        Self { pelvis: yaw((a - b) * first.side), chest: yaw(shoulders), offset: offset.with_y(sunk) }
    }
}
