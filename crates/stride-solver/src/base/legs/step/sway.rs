//! What the body does as the feet step: bob, sway, twist, and arms that swing.
//!
//! All of it is driven by the footfalls themselves, so it suits any gait and dies away when the steps do.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_scene::{NodeId, Pose};

use super::feet::Steps;
use super::{Beat, Stepper};
use crate::curve::smoothstep;
use crate::locomotion::creature::{Creature, Limb};
use crate::locomotion::idle_pose;
use crate::locomotion::ik::Posed;
use crate::locomotion::route::Route;
use crate::locomotion::signal::{arch, blur};
use crate::locomotion::study::Study;
use crate::locomotion::trunk::Trunk;
use crate::stage::Stage;

/// The base pose of each frame. The legs are left as they stand, for the planter to bend.
pub(super) fn poses(
    stepper: &Stepper,
    stage: &Stage,
    study: &Study,
    creature: &Creature,
    route: &Route,
    beats: &[Beat],
    steps: &[Steps],
) -> Vec<Pose> {
    let (scene, length) = (&stage.rig.scene, creature.length);
    let (bob, sway) = (stepper.spec.bob.unwrap_or(1.0), stepper.spec.sway.unwrap_or(1.0));
    let rhythm = Rhythm::new(stepper, creature, route, beats, steps);
    let appendages = &stepper.appendages;
    let slouch = Slouch::of_idle(stage, study, creature);
    let (nodes, mut world): (Vec<NodeId>, _) =
        (scene.node_ids().collect(), vec![DAffine3::IDENTITY; scene.nodes.len()]);
    let (biped, upright) = (f64::from(creature.is_biped()), 1.0 - creature.sprawl());

    let pose = |frame: usize| {
        let mut pose = study.idle.as_ref().map_or_else(|| study.rest.clone(), |idle| idle_pose(idle, route, frame));
        creature.limbs.iter().flat_map(|limb| &limb.nodes).for_each(|&node| pose[node] = study.rest[node]);
        let mut posed = Posed::new(scene, &mut pose, &mut world, &nodes);
        let (moving, scissor) = (rhythm.moving[frame], rhythm.scissor[frame]);
        let running = beats[frame].running * moving;

        let pelvis = -0.13 * scissor * sway * (0.3 + 0.7 * biped) * upright - slouch.pelvis * moving;
        // Four legs vault with their hips and their shoulders in turn, and in a gallop rock from one to the other.
        let seesaw = -0.02 * rhythm.seesaw[frame] * (1.0 - running) * upright - 0.16 * rhythm.rocking[frame] * running;
        let pitch = biped * (0.03 * moving + 0.14 * running) + (1.0 - biped) * bob * seesaw;
        let roll = -0.045 * rhythm.lopsided[frame] * sway * (0.4 + 0.6 * biped) * (1.0 - 0.6 * running);
        let crouch =
            stepper.stance.slack * (1.0 - biped * (1.0 - moving)) + (0.01 + 0.03 * biped) * length * running * upright;
        // Two straight legs make most of a walk's bob by themselves, as the planter lowers the hips to reach each step.
        let vault = 0.02 * (bob - 0.7 * biped).max(0.0) * rhythm.vaulting[frame];
        let rise = stepper.stance.height * (vault * (1.0 - running) - 0.075 * bob * rhythm.load[frame] * running);
        let aside = -0.025 * length * rhythm.lopsided[frame] * sway * (1.0 - 0.7 * running) * (0.5 + 0.5 * biped);
        let rotation = DQuat::from_rotation_y(pelvis) * DQuat::from_rotation_x(pitch) * DQuat::from_rotation_z(roll);
        let shift = DVec3::new(aside, rise - crouch, 0.0) - slouch.offset * moving;
        creature.carry(&mut posed, rotation, creature.center - rotation * creature.center + shift);

        if let Some(trunk) = &creature.trunk {
            let chest = 0.1 * scissor * sway * (1.0 + running) - slouch.chest * moving;
            trunk.twist(&mut posed, chest - pelvis - route.twist[frame]);
            trunk.spine.first().into_iter().for_each(|&joint| posed.turn(joint, DQuat::from_rotation_z(-roll)));
            // The eyes stay on the way ahead.
            trunk.neck.into_iter().for_each(|neck| {
                posed.turn(neck, DQuat::from_rotation_y(-chest) * DQuat::from_rotation_x(-0.6 * pitch))
            });
            swing_arms(&mut posed, trunk, scissor, running);
        }
        for &(joint, depth) in &appendages.tail {
            // Each joint follows the one before it a little late, so a wave runs down the tail.
            let then = frame.saturating_sub(route.radius(0.06 * depth as f64));
            let (wag, flick) = (0.14 * sway * rhythm.scissor[then], 0.25 * bob * rhythm.rocking[then] * running);
            posed.turn(joint, DQuat::from_rotation_y(wag * (0.3 + 0.7 * upright)) * DQuat::from_rotation_x(flick));
        }
        if let Some(neck) = appendages.neck {
            let nod = -0.05 * bob * rhythm.vaulting[frame] * (1.0 - running) * upright - 0.6 * pitch;
            posed.turn(neck, DQuat::from_rotation_y(-pelvis) * DQuat::from_rotation_x(nod));
        }
        for (limb, steps) in creature.limbs.iter().zip(steps) {
            limb.leg.toe.into_iter().for_each(|toe| bend_toe(&mut posed, study, stage, toe, steps.toe_bends[frame]));
        }
        pose
    };
    route.frames().map(pose).collect()
}

/// The toe's axis is taken at rest, as the idle clip may have turned the leg.
fn bend_toe(posed: &mut Posed, study: &Study, stage: &Stage, toe: NodeId, bend: f64) {
    if bend > 0.0 {
        let matrix = study.rest.world_of(&stage.rig.scene, toe).matrix3;
        let axis = (matrix.transpose() * DVec3::X).normalize_or(DVec3::X) * matrix.determinant().signum();
        posed.pose[toe].rotation *= DQuat::from_axis_angle(axis, -bend);
    }
}

/// Lets arms down from a T-pose, and swings each against the leg on its side.
fn swing_arms(posed: &mut Posed, trunk: &Trunk, scissor: f64, running: f64) {
    for (arm, side) in trunk.arms.iter().zip([1.0, -1.0]) {
        let upper = (posed.at(arm.elbow) - posed.at(arm.shoulder)).normalize_or(DVec3::NEG_Y);
        let lower = (posed.at(arm.wrist) - posed.at(arm.elbow)).normalize_or(DVec3::NEG_Y);
        let hanging = DVec3::new(side * (0.16 + 0.1 * running), -1.0, -0.05).normalize();
        // An arm that is held out to the side was never posed, but one held forward or up was.
        let spread = smoothstep((side * upper.x - 0.35) / 0.2);
        let hang = DQuat::IDENTITY.slerp(DQuat::from_rotation_arc(upper, hanging), spread);
        let back = side * scissor * (0.4 + 0.35 * running) + 0.25 * running;
        posed.turn(arm.shoulder, DQuat::from_rotation_x(back) * hang);

        let bent = libm::atan2(-(hang * upper).cross(hang * lower).x, upper.dot(lower));
        let flex = (0.25 + 1.2 * running - bent).max(0.0) + 0.5 * (-back).max(0.0);
        posed.turn(arm.elbow, DQuat::from_axis_angle(hang.inverse() * DVec3::X, -flex));
    }
}

/// Signals taken from the footfalls, each within about -1 to 1, for each frame.
struct Rhythm {
    /// From 0 when standing to 1.
    moving: Vec<f64>,
    /// The left hind foot's lead over the right, in leg lengths.
    scissor: Vec<f64>,
    /// How much more the left feet are in the air than the right.
    lopsided: Vec<f64>,
    /// How much more the feet are at mid-swing than usual, which is when a walking body is highest.
    vaulting: Vec<f64>,
    /// How much more of that is the fore feet's than the hind's.
    seesaw: Vec<f64>,
    /// How much more they are at mid-stance than usual, which is when a running body is lowest.
    load: Vec<f64>,
    /// How much more of that load is on the fore feet than on the hind.
    rocking: Vec<f64>,
}

impl Rhythm {
    fn new(stepper: &Stepper, creature: &Creature, route: &Route, beats: &[Beat], steps: &[Steps]) -> Self {
        let humps = |runs: &mut dyn Iterator<Item = std::ops::Range<usize>>| {
            let mut humps = vec![0.0; route.spots.len()];
            for run in runs {
                run.clone()
                    .for_each(|frame| humps[frame] = arch((frame + 1 - run.start) as f64 / (run.len() + 1) as f64));
            }
            humps
        };
        let swings = |steps: &Steps| humps(&mut steps.plan.contacts.windows(2).map(|pair| pair[0].end..pair[1].start));
        let in_air: Vec<Vec<f64>> = steps.iter().map(swings).collect();
        let loaded: Vec<Vec<f64>> = steps.iter().map(|steps| humps(&mut steps.plan.contacts.iter().cloned())).collect();
        let ahead = |(steps, home): (&Steps, &DVec3)| {
            steps.plan.free.iter().map(|free| (free.position.z - home.z) / creature.length).collect()
        };
        let ahead: Vec<Vec<f64>> = steps.iter().zip(&stepper.stance.homes).map(ahead).collect();

        let sum = |signals: &[Vec<f64>], weight: &dyn Fn(&Limb) -> f64, seconds: f64| {
            let at = |frame: usize| {
                signals.iter().zip(&creature.limbs).map(|(signal, limb)| signal[frame] * weight(limb)).sum::<f64>()
            };
            blur(&route.frames().map(at).collect::<Vec<_>>(), route.radius(seconds * stepper.stance.height.sqrt()))
        };
        let each = 2.0 / creature.limbs.len() as f64;
        let swell = |signals: &[Vec<f64>]| {
            let usual = sum(signals, &|_| each, 0.7);
            sum(signals, &|_| each, 0.07).iter().zip(usual).map(|(now, usual)| now - usual).collect()
        };
        let fore = |limb: &Limb| 2.0 * limb.row as f64 / (creature.rows - 1).max(1) as f64 - 1.0;
        Self {
            moving: blur(
                &beats.iter().map(|beat| smoothstep(beat.effort / 0.4)).collect::<Vec<_>>(),
                route.radius(0.35),
            ),
            scissor: sum(&ahead, &|limb| if limb.row == 0 { limb.side } else { 0.0 }, 0.13),
            lopsided: sum(&in_air, &|limb| limb.side * each, 0.2),
            vaulting: swell(&in_air),
            seesaw: sum(&in_air, &|limb| 2.0 * fore(limb) * each, 0.13),
            load: swell(&loaded),
            rocking: sum(&loaded, &|limb| fore(limb) * each, 0.13),
        }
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
    fn of_idle(stage: &Stage, study: &Study, creature: &Creature) -> Self {
        let (Some(idle), [first, second]) = (&study.idle, &creature.limbs[..]) else { return Self::default() };
        let worlds = idle.worlds(&stage.rig.scene);
        let mean = |measure: &dyn Fn(&[DAffine3]) -> DVec3| {
            worlds.iter().map(|world| measure(world)).sum::<DVec3>() / worlds.len() as f64
        };
        let [a, b] = [first, second].map(|limb| mean(&|world| world[limb.leg.hip().index()].translation));
        let shoulders =
            mean(&|world| creature.trunk.as_ref().and_then(|trunk| trunk.shoulders(world)).unwrap_or(DVec3::X));
        let yaw = |leftward: DVec3| -leftward.xz().to_angle();
        let offset = a.midpoint(b) - creature.center;
        // A deep crouch is meant, and is kept.
        let sunk = if offset.y > -0.1 * creature.length { offset.y } else { 0.0 };
        Self { pelvis: yaw((a - b) * first.side), chest: yaw(shoulders), offset: offset.with_y(sunk) }
    }
}
