//! Moving a body over feet that stay as they are planned: to crouch, to bend toward something, or to shift its weight.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_anatomy::Body;
use stride_motion::legs::Creature;
use stride_motion::posed::{Posed, matrices};
use stride_motion::signal::{arch, smoothstep};
use stride_scene::{NodeId, Pose, Scene};

use super::{Repertoire, Walk};
use crate::base::Staging;
use crate::travel::{CueKind, Gesture};

/// The share of a fold that is at the hips. The spine takes the rest.
const AT_THE_HIPS: f64 = 0.55;
/// The hips go back by this many leg lengths as the trunk folds level, to keep its balance.
const COUNTERWEIGHT: f64 = 0.25;
/// The share of a fold that the neck takes back, to keep the eyes ahead.
const EYES_AHEAD: f64 = 0.4;
/// An elbow bends by this share of its arm's forward swing.
const FOLLOW_THROUGH: f64 = 0.5;

/// A change of stance.
#[derive(Clone, Copy, Default)]
pub(super) struct Stoop {
    /// Of the whole body.
    pub(super) shift: DVec3,
    /// How far an upright trunk folds, in radians, and toward what heading.
    pub(super) fold: f64,
    pub(super) toward: f64,
    /// How far its chest turns to the left, and its arms swing forward.
    pub(super) twist: f64,
    pub(super) arms: f64,
}

/// A body that can stoop.
pub(super) struct Stooper<'a> {
    scene: &'a Scene,
    pub(super) creature: &'a Creature,
    /// If it is upright.
    body: Option<&'a Body>,
    nodes: Vec<NodeId>,
    world: Vec<DAffine3>,
}

impl<'a> Stooper<'a> {
    pub(super) fn new(scene: &'a Scene, repertoire: &'a Repertoire) -> Option<Self> {
        let (creature, body) = (repertoire.creature.as_ref()?, repertoire.body.as_ref().filter(|body| body.upright));
        Some(Self { scene, creature, body, nodes: scene.node_ids().collect(), world: matrices(scene) })
    }

    pub(super) fn apply(&mut self, pose: &mut Pose, stoop: Stoop) {
        let (mut posed, center) = (Posed::new(self.scene, pose, &mut self.world, &self.nodes), self.creature.center);
        let Some(body) = self.body else { return self.creature.carry(&mut posed, DQuat::IDENTITY, stoop.shift) };
        let (way, spine) = (DQuat::from_rotation_y(stoop.toward), body.spine());
        let folded = |share: f64| DQuat::from_axis_angle(way * DVec3::X, stoop.fold * share);
        let hips = folded(if spine.is_empty() { 1.0 } else { AT_THE_HIPS });
        let back = way * DVec3::NEG_Z * COUNTERWEIGHT * self.creature.length * libm::sin(stoop.fold);
        self.creature.carry(&mut posed, hips, center - hips * center + back + stoop.shift);
        let each = (spine.len() as f64).recip();
        for &joint in spine {
            posed.turn(joint, folded((1.0 - AT_THE_HIPS) * each) * DQuat::from_rotation_y(stoop.twist * each));
        }
        body.neck.first().or(body.head.as_ref()).into_iter().for_each(|&neck| posed.turn(neck, folded(-EYES_AHEAD)));
        for arm in &body.arms {
            // Arms hang, however the trunk folds, unless they are swung.
            let hanging = folded(-1.0 + stoop.arms.abs().min(1.0));
            posed.turn(arm.shoulder(), hanging * DQuat::from_rotation_x(-stoop.arms));
            let bend = DQuat::from_rotation_x(-FOLLOW_THROUGH * stoop.arms.max(0.0));
            arm.elbow().into_iter().for_each(|elbow| posed.turn(elbow, bend));
        }
    }

    /// The easiest stoop that brings a shoulder within reach of a point, or else the one that comes nearest.
    fn reaching(&mut self, pose: &Pose, shoulder: NodeId, reach: f64, point: DVec3) -> Stoop {
        /// The most that it folds, in radians, and crouches, in leg lengths. Each is as hard as the other.
        const MOST: [f64; 2] = [1.55, 0.7];
        const TRIES: u8 = 12;
        /// Missing by a leg's length is as bad as this many of the deepest crouch.
        const COST_OF_MISSING: f64 = 60.0;
        /// The chest turns this far, in radians, to bring the shoulder forward.
        const TWIST: f64 = 0.2;
        let (length, toward) = (self.creature.length, libm::atan2(point.x, point.z.max(point.x.abs())));
        let twist = toward / 2.0 - TWIST * pose.world_of(self.scene, shoulder).translation.x.signum();
        let shares = || (0..=TRIES).map(|step| f64::from(step) / f64::from(TRIES));
        let tried = |(fold, crouch): (f64, f64)| {
            let shift = DVec3::NEG_Y * crouch * MOST[1] * length;
            let (stoop, mut pose) = (Stoop { shift, fold: fold * MOST[0], toward, twist, arms: 0.0 }, pose.clone());
            self.apply(&mut pose, stoop);
            let miss = (pose.world_of(self.scene, shoulder).translation.distance(point) - reach).max(0.0);
            (fold * fold + crouch * crouch + COST_OF_MISSING * miss / length, stoop)
        };
        let all = shares().flat_map(|fold| shares().map(move |crouch| (fold, crouch)));
        all.map(tried).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, stoop)| stoop).unwrap_or_default()
    }
}

/// Bends and crouches for each gesture, as far as it needs.
pub(super) fn for_gestures(staging: &Staging, walk: &mut Walk) {
    /// An arm works at this share of its length, which leaves the hand's own length to spare.
    const EASY_REACH: f64 = 0.98;
    let repertoire = walk.repertoire.clone();
    let (poses, last) = (&mut walk.poses[walk.passage.shown.clone()], staging.travel.frames.len() - 1);
    for cue in staging.cues.iter().filter(|cue| cue.frames.start < last) {
        let CueKind::Gesture(Gesture { hand, point, .. }) = cue.kind else { continue };
        let Some((arm, mut stooper)) = repertoire.arm(hand).zip(Stooper::new(&staging.rig.scene, &repertoire)) else {
            return;
        };
        let middle = cue.frames.start.midpoint(cue.frames.end).min(last);
        let point = staging.travel.frames[middle].matrix().inverse().transform_point3(point);
        let whole = stooper.reaching(&poses[middle], arm.shoulder(), EASY_REACH * arm.length, point);
        for (frame, pose) in cue.frames.clone().zip(&mut poses[cue.frames.start..]) {
            let share = Gesture::extent(&cue.frames, frame);
            let stoop =
                Stoop { shift: whole.shift * share, fold: whole.fold * share, twist: whole.twist * share, ..whole };
            stooper.apply(pose, stoop);
        }
    }
}

/// Before the first step from rest, moves the hips over the foot that stays.
pub(super) fn before_starts(staging: &Staging, walk: &mut Walk) {
    /// It has come to rest when both feet have been down this long, and shifts over this long, in seconds for a leg of
    /// a metre.
    const RESTED: f64 = 0.6;
    const SHIFTING: f64 = 0.4;
    /// The share of the way to that foot, and at most these leg lengths.
    const SHIFT: (f64, f64) = (0.5, 0.06);
    let repertoire = walk.repertoire.clone();
    let (Some(mut stooper), [left, right]) = (Stooper::new(&staging.rig.scene, &repertoire), &walk.feet[..]) else {
        return;
    };
    let (length, center) = (stooper.creature.length, stooper.creature.center);
    let [rested, shifting] = [RESTED, SHIFTING].map(|seconds| walk.passage.radius(seconds * length.sqrt()));
    for (lifting, staying) in [(left, right), (right, left)] {
        for contact in
            lifting.contacts.iter().filter(|contact| contact.len() > rested && contact.end < lifting.free.len())
        {
            let lifts = contact.end;
            if !staying.contacts.iter().any(|other| other.start + rested < lifts && other.end > lifts) {
                continue;
            }
            let over = ((staying.free[lifts].position - center).xz() * SHIFT.0).clamp_length_max(SHIFT.1 * length);
            for frame in lifts.saturating_sub(shifting)..(lifts + shifting).min(walk.poses.len()) {
                let share = smoothstep(arch((frame + shifting - lifts) as f64 / (2 * shifting) as f64));
                let shift = DVec3::new(over.x, 0.0, over.y) * share;
                stooper.apply(&mut walk.poses[frame], Stoop { shift, ..Stoop::default() });
            }
        }
    }
}
