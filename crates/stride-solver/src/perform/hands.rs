//! The arms of an actor that reaches, grabs and drops, once its feet are planted.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_motion::hand::Hand;
use stride_motion::posed::{Posed, matrices};
use stride_motion::signal::{arch, blur, smoothstep};
use stride_motion::space::Placement;
use stride_scene::{NodeId, Pose, Transform};

use crate::base::Staging;
use crate::base::legs::Repertoire;
use crate::travel::{Cue, CueKind, Errand, Gesture};
use crate::world::prop::Prop;
use crate::{Problem, spec};

/// A hand points along this share of its arm's slope, and no more steeply than this, in radians.
const PITCH: (f64, f64) = (0.6, 0.8);
/// What is carried is this far from the shoulder, in arm lengths: out to the side, up, and ahead.
const CARRIED: DVec3 = DVec3::new(0.0, -0.58, 0.58);
/// The arm smooths the body's bob out of it over this, in seconds each way.
const STEADYING: f64 = 0.15;
/// A hand goes out and back on an arc that is this share of the way high.
const ARC: f64 = 0.12;
/// The fingers close in this share of the gesture.
const CLOSING: f64 = 0.12;
/// A hand that misses by less than this many arm lengths is there.
const THERE: f64 = 0.03;

/// A time for which a hand holds a prop.
pub(super) struct Hold {
    pub(super) prop: usize,
    /// From the frame in which it is taken.
    pub(super) first: usize,
    /// The hand in the world, up to the frame in which it lets go.
    pub(super) hand: Vec<DAffine3>,
    /// Where the prop's origin is then to lie.
    pub(super) left_at: Option<DVec3>,
}

/// A hold whose hand is yet to be found in the finished poses.
pub(super) struct Grip {
    prop: usize,
    holder: NodeId,
    frames: Range<usize>,
    left_at: Option<DVec3>,
}

/// What one hand has in it: its radius, and how far the hand pointed down to take it, which keeps it upright.
#[derive(Clone, Copy)]
struct Burden {
    radius: f64,
    pitch: f64,
}

/// A hand that is some `share` of the way to a place, which is `span` from where its shoulder will then be.
struct Out {
    there: Placement,
    span: f64,
    share: f64,
}

/// Puts out each hand for its gestures, and carries what it takes.
pub(super) fn work(
    staging: &Staging,
    repertoire: Option<&Repertoire>,
    props: &[Prop],
    poses: &mut [Pose],
    problems: &mut Vec<Problem>,
) -> Vec<Grip> {
    let mut grips: Vec<Grip> = Vec::new();
    for side in [spec::WhichHand::Left, spec::WhichHand::Right] {
        let own = |cue: &'_ Cue| match cue.kind {
            CueKind::Gesture(gesture) if gesture.hand == side && cue.frames.start < poses.len() => {
                Some((cue.clone(), gesture))
            }
            _ => None,
        };
        let gestures: Vec<(Cue, Gesture)> = staging.cues.iter().filter_map(own).collect();
        let Some((body, arm)) =
            repertoire.and_then(|it| it.body.as_ref().zip(it.arm(side))).filter(|_| !gestures.is_empty())
        else {
            continue;
        };
        let hand = Hand::new(&staging.rig.scene, body, arm);
        let shoulders: Vec<DVec3> =
            poses.iter().map(|pose| pose.world_of(&staging.rig.scene, hand.shoulder).translation).collect();
        let shoulders = blur(&shoulders, (STEADYING * staging.travel.fps) as usize);
        let mut worker = Worker { staging, hand, shoulders, world: matrices(&staging.rig.scene), load: None, done: 0 };
        for (cue, gesture) in gestures {
            problems.extend(worker.gesture(&cue, gesture, props, poses));
            let (middle, holder) = (cue.frames.start.midpoint(cue.frames.end), worker.hand.holder);
            match (gesture.errand, grips.last_mut()) {
                (Errand::Grab(prop), _) => {
                    grips.push(Grip { prop, holder, frames: middle..poses.len(), left_at: None })
                }
                (Errand::Drop(_, origin), Some(grip)) if middle < poses.len() => {
                    (grip.frames.end, grip.left_at) = (middle + 1, Some(origin))
                }
                _ => {}
            }
        }
        worker.carry_until(poses.len(), poses);
    }
    grips
}

impl Grip {
    pub(super) fn hold(&self, staging: &Staging, poses: &[Pose]) -> Hold {
        let hand = |frame: usize| {
            let own = Transform::from_matrix(poses[frame].world_of(&staging.rig.scene, self.holder));
            staging.travel.frames[frame].matrix() * DAffine3::from_rotation_translation(own.rotation, own.translation)
        };
        Hold {
            prop: self.prop,
            first: self.frames.start,
            hand: self.frames.clone().map(hand).collect(),
            left_at: self.left_at,
        }
    }
}

/// One hand, as far through the shot as it has been posed.
struct Worker<'a> {
    staging: &'a Staging<'a>,
    hand: Hand,
    /// Smoothed, at each frame.
    shoulders: Vec<DVec3>,
    world: Vec<DAffine3>,
    load: Option<Burden>,
    /// The first frame that is yet to be posed.
    done: usize,
}

impl Worker<'_> {
    fn gesture(&mut self, cue: &Cue, gesture: Gesture, props: &[Prop], poses: &mut [Pose]) -> Option<Problem> {
        let (frames, travel) = (cue.frames.clone(), self.staging.travel);
        self.carry_until(frames.start, poses);
        let (middle, last) = (frames.start.midpoint(frames.end), poses.len() - 1);
        let point = |frame: usize| travel.frames[frame].matrix().inverse().transform_point3(gesture.point);
        let way = point(middle.min(last)) - self.shoulders[middle.min(last)];
        let slope = (-PITCH.0 * libm::atan2(way.y, way.xz().length())).clamp(-PITCH.1, PITCH.1);
        let after = match gesture.errand {
            Errand::Touch => self.load,
            Errand::Grab(prop) => Some(Burden { radius: props[prop].radius(), pitch: slope }),
            Errand::Drop(..) => None,
        };
        let held = self.load.or(after);
        let heading = libm::atan2(way.x, way.z.max(way.x.abs() / 2.0));
        let rotation = DQuat::from_rotation_y(heading) * DQuat::from_rotation_x(held.map_or(slope, |load| load.pitch));

        let radius = held.map(|load| load.radius);
        let shoulder = poses[middle.min(last)].world_of(&self.staging.rig.scene, self.hand.shoulder).translation;
        let span = self.hand.at(point(middle.min(last)), radius, rotation).position.distance(shoulder);

        let mut missed = 0.0;
        for frame in frames.start..frames.end.min(poses.len()) {
            self.load = if frame == middle { after } else { self.load };
            let there = self.hand.at(point(frame), radius, rotation);
            let closing = smoothstep((frame as f64 - middle as f64) / (CLOSING * frames.len() as f64) + 0.5);
            let closed = match gesture.errand {
                Errand::Touch => f64::from(held.is_some()),
                Errand::Grab(_) => closing,
                Errand::Drop(..) => 1.0 - closing,
            };
            let miss = self.pose(
                &mut poses[frame],
                frame,
                Some(Out { there, span, share: Gesture::extent(&frames, frame) }),
                closed,
            );
            missed = if frame == middle { miss } else { missed };
        }
        self.done = frames.end;
        (missed > THERE * self.hand.length).then(|| {
            let (actor, time) = (&self.staging.actor.name.text, travel.time(middle));
            let message = format!("the hand of '{actor}' falls short at {time:.2} s, by {:.0} mm", missed * 1000.0);
            Problem::warning(cue.origin, "out-of-reach", message).hint("put it lower or nearer, or `go` closer first")
        })
    }

    fn carry_until(&mut self, end: usize, poses: &mut [Pose]) {
        if self.load.is_some() {
            poses
                .iter_mut()
                .enumerate()
                .take(end)
                .skip(self.done)
                .for_each(|(frame, pose)| _ = self.pose(pose, frame, None, 1.0));
        }
    }

    /// Puts the hand some of the way `out` from where it rests or carries, and returns by how much it misses.
    fn pose(&mut self, pose: &mut Pose, frame: usize, out: Option<Out>, closed: f64) -> f64 {
        let hand = &self.hand;
        let mut posed = Posed::new(&self.staging.rig.scene, pose, &mut self.world, &hand.nodes);
        let carrying = |load: Burden| {
            let point = self.shoulders[frame] + CARRIED * hand.length + DVec3::Z * load.radius;
            hand.at(point, Some(load.radius), DQuat::from_rotation_x(load.pitch))
        };
        let home = self.load.map_or_else(|| hand.placement(posed.world), carrying);
        let shoulder = posed.at(hand.shoulder);
        let Out { there, span, share } = out.unwrap_or(Out { there: home, span: 0.0, share: 0.0 });
        let lift = DVec3::Y * ARC * home.position.distance(there.position) * arch(share);
        // The hand waits for the body. Running ahead, it would pull the arm straight, and the elbow would then snap.
        let longest = home.position.distance(shoulder) * (1.0 - share) + span * share;
        let target = Placement {
            position: shoulder
                + (home.position.lerp(there.position, share) + lift - shoulder).clamp_length_max(longest),
            rotation: home.rotation.slerp(there.rotation, share),
        };
        let effort = if self.load.is_some() { 1.0 } else { share };
        let miss = hand.put(&mut posed, target, effort);
        hand.shape(pose, closed, effort);
        miss
    }
}
