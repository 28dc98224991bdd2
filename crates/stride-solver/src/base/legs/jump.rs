//! What legs, trunk and arms do in a jump.

use std::ops::Range;

use glam::{DQuat, DVec3};
use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::plant::FootPlan;
use stride_motion::signal::{arch, runs, smoothstep};
use stride_motion::space::Placement;
use stride_motion::splice::Piece;

use super::Walk;
use super::stoop::{Stoop, Stooper};
use crate::base::Staging;
use crate::base::jump::{Heave, rise};
use crate::travel::Leap;

/// The feet are drawn up by this share of the flight's rise, and by no more than this share of the leg.
const TUCK: (f64, f64) = (0.6, 0.3);
/// The toes point down by this as they leave, in radians, and are level again at this share of the flight.
const POINT: (f64, f64) = (0.6, 0.8);
/// On the move, both feet stay down after landing while the body goes this many leg lengths.
const LANDING_SWEEP: f64 = 0.3;
/// An upright trunk folds forward by this many radians for each leg length that it dips, and in the air by this.
const FOLD: f64 = 2.0;
const FOLD_ALOFT: f64 = 0.15;
/// Arms swing back by this, in radians, and forward by this.
const ARM_SWING: [f64; 2] = [0.8, 1.3];

/// The poses and the plans from the last frame on the ground, which is one of the walk `before`, until the walk `after`
/// takes over; and how many frames after the landing that is.
pub(super) fn flight(
    staging: &Staging,
    creature: &Creature,
    passage: &Passage,
    (flight, leap): (&Range<usize>, &Leap),
    (before, take_off): (&Piece, usize),
    after: &Piece,
) -> (Piece, usize) {
    let (frames, travel) = (flight.len(), staging.travel);
    let step = travel.at(travel.time(flight.end + 1)).distance - travel.at(travel.time(flight.end)).distance;
    let is_moving = leap.dips[1].is_moving && flight.end + 1 < passage.spots.len();
    let held = if is_moving {
        ((LANDING_SWEEP * creature.length / step) as usize).clamp(2, leap.dips[1].quick_frames + 2)
    } else {
        0
    };
    // The walk after it has stood for a long time by its first frame, and is about to step by its anchor.
    let landed = if is_moving { 0 } else { after.anchor };
    let share = |frame: usize| (frame as f64 / frames as f64).min(1.0);
    let pose = |frame: usize| {
        let mut pose = before.poses[take_off].clone();
        pose.blend(&after.poses[landed], smoothstep(share(frame)));
        pose
    };
    let height = |share: f64| rise(frames, share, travel.fps, staging.shot.gravity);
    let tuck = (TUCK.0 * height(0.5)).min(TUCK.1 * creature.length);

    let plan = |(leg, limb): (usize, &stride_motion::legs::Limb)| {
        let (from, mut to) = (before.feet[leg].free[take_off], after.feet[leg].free[landed]);
        to.position.z += step * held as f64 / 2.0;
        let free = |frame: usize| {
            if frame > frames {
                return passage.left_behind(to, flight.end, (flight.start + frame).min(passage.spots.len() - 1));
            }
            let share = share(frame);
            let point = if limb.leg.pointed { 0.0 } else { POINT.0 * arch(share / POINT.1) };
            let lift = height(share) + tuck * arch(share).powi(2);
            Placement {
                position: from.position.lerp(to.position, smoothstep(share)) + DVec3::Y * lift,
                rotation: DQuat::from_rotation_x(point) * from.rotation.lerp(to.rotation, smoothstep(share)),
            }
        };
        let pushes = before.feet[leg].contacts.iter().any(|contact| contact.contains(&take_off));
        let is_planted = !after.feet[leg].contacts.is_empty();
        let is_down = |frame: usize| if frame == 0 { pushes } else { frame >= frames && is_planted };
        FootPlan {
            free: (0..=frames + held).map(free).collect(),
            contacts: runs((0..=frames + held).map(is_down)),
            clearance: 0.0,
        }
    };
    let feet = creature.limbs.iter().enumerate().map(plan).collect();
    (Piece { poses: (0..=frames + held).map(pose).collect(), feet, anchor: 0 }, held)
}

/// Crouches, flies and recovers. The feet keep to their plans, so the knees bend as the body dips.
pub(super) fn heave(staging: &Staging, walk: &mut Walk, heaves: &[Heave]) {
    let repertoire = walk.repertoire.clone();
    let Some(mut stooper) = Stooper::new(&staging.rig.scene, &repertoire) else { return };
    let length = stooper.creature.length;
    for (pose, heave) in walk.poses[walk.passage.shown.clone()].iter_mut().zip(heaves) {
        if heave.rise != 0.0 || heave.sag != 0.0 || heave.throw != 0.0 {
            let fold = FOLD * heave.sag / length + FOLD_ALOFT * heave.throw.max(0.0);
            let shift = DVec3::new(0.0, heave.rise - heave.dip, heave.lead);
            let arms = heave.throw * (ARM_SWING[0] + (ARM_SWING[1] - ARM_SWING[0]) * (heave.throw + 1.0) / 2.0);
            stooper.apply(pose, Stoop { shift, fold, arms, ..Stoop::default() });
        }
    }
}
