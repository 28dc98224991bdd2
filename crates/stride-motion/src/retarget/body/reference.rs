//! The one pose that every body is bent to, so that a turn from it means the same on any: a T, with straight legs,
//! flat feet, palms down and straight fingers.
//!
//! Each limb is aimed first, and then rolled by the way that its knee or elbow bends, or by its palm. No bone's own
//! axes come into it.

use std::ops::Range;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_anatomy::{Arm, Leg, Segment};
use stride_scene::{NodeId, Transform};

use super::Acted;
use crate::puppet::Puppet;
use crate::signal::median;
use crate::take::Take;

/// The sine of the least bend that shows a joint's plane.
const TELLING: f64 = 0.3;
/// A joint whose bends agree less than this, as the length of their mean, is no hinge.
const HINGED: f64 = 0.8;
/// The way that a left thumb points: out, a little down, and forward.
const THUMB: DVec3 = DVec3::new(0.75, -0.3, 0.6);
/// A planted foot that turns more slowly than this, in radians a second, lies flat, if it does for so many seconds.
const FLAT: f64 = 0.5;
const FLAT_FOR: f64 = 0.2;
/// The least cosine between a hinge and the way that such joints usually bend. Bow legs bend sideways, and are no guide.
const LIKE_USUAL: f64 = 0.3;
/// A foot that reaches less far from its ankle, in leg lengths, points nowhere.
const POINTING: f64 = 0.05;

/// How each joint of one body gets from its standing pose to the reference.
pub(crate) struct Reference {
    /// By node index: the turn in the world's axes, and the inverse of the rotation that the node then has.
    bends: Vec<DQuat>,
    inverses: Vec<DQuat>,
}

/// Which parts are bent to the reference. The others stay as they stand.
#[derive(Clone, Copy)]
pub(super) struct Straight {
    pub(super) legs: bool,
    pub(super) arms: bool,
    pub(super) tails: bool,
}

impl Reference {
    /// A take, if there is one, shows better than one pose how knees bend and feet lie.
    pub(super) fn new(puppet: &Puppet, straight: Straight, acted: Option<&Acted>) -> Self {
        let body = &puppet.body;
        let (worlds, is_lopsided) = (acted.map_or(&[][..], |it| &it.worlds), puppet.is_lopsided());
        let mut bending = Bending { puppet, worlds, is_lopsided, bends: vec![None; puppet.stand.len()] };
        if is_lopsided && body.upright {
            bending.square_trunk();
        }
        // Tails are modelled straight out or hanging, so only their swing about where the take has them is carried.
        for &joint in body.tails.iter().flatten().filter(|_| straight.tails && !body.legs.is_empty()) {
            bending.bends[joint.index()] = Some(bending.to_usual(joint));
        }
        for (index, leg) in body.legs.iter().enumerate().filter(|_| straight.legs) {
            bending.leg(leg);
            bending.foot(
                leg,
                acted.filter(|_| is_lopsided || !body.has_mesh).map(|it| (&it.contacts.feet[index][..], it.fps)),
            );
        }
        body.arms.iter().filter(|_| straight.arms).for_each(|arm| bending.arm(arm));

        let mut bends = vec![DQuat::IDENTITY; puppet.stand.len()];
        for (node, parent) in super::carry::hierarchy(puppet) {
            bends[node.index()] =
                bending.bends[node.index()].or(parent.map(|it| bends[it.index()])).unwrap_or_default();
        }
        let inverses =
            bends.iter().zip(&puppet.stand).map(|(bend, stand)| (*bend * rotation(stand)).inverse()).collect();
        Self { bends, inverses }
    }

    /// One that is the same on both sides. It looks at the take only if the standing pose is not.
    pub(crate) fn even(puppet: &Puppet, take: &Take) -> Self {
        let body = &puppet.body;
        let acted = puppet.is_lopsided().then(|| Acted {
            puppet,
            worlds: take.worlds(puppet.scene),
            contacts: puppet.contacts(take),
            fps: take.fps,
        });
        let legs = body.upright && body.legs.iter().all(|leg| leg.segments.len() == 2);
        Self::new(puppet, Straight { legs, arms: body.upright, tails: false }, acted.as_ref())
    }

    /// From a joint's standing pose to the reference.
    pub(crate) fn bend(&self, joint: NodeId) -> DQuat {
        self.bends[joint.index()]
    }

    /// From the reference to where a joint's world matrix has it.
    pub(crate) fn turn(&self, joint: NodeId, world: &DAffine3) -> DQuat {
        rotation(world) * self.inverses[joint.index()]
    }
}

struct Bending<'a> {
    puppet: &'a Puppet<'a>,
    worlds: &'a [Vec<DAffine3>],
    is_lopsided: bool,
    /// A joint with none goes with its parent.
    bends: Vec<Option<DQuat>>,
}

impl Bending<'_> {
    /// For a body that stands in mid-motion: its usual pose over the take, with the hips square and the trunk on end.
    fn square_trunk(&mut self) {
        let (puppet, body) = (self.puppet, &self.puppet.body);
        let (pelvis, chest) = (body.trunk[0], body.trunk[body.trunk.len() - 1]);
        let collars = body.arms.iter().flat_map(|arm| &arm.collar).chain(body.legs.iter().flat_map(|leg| &leg.collar));
        let left: DVec3 = body.legs.iter().map(|leg| puppet.at(leg.hip()) * leg.side.sign()).sum();
        let top = body.neck.first().or(body.head.as_ref()).unwrap_or(&chest);
        let up = self.usual(pelvis, |world| world[top.index()].translation - world[pelvis.index()].translation);
        let square = onto([left, up], [DVec3::X, DVec3::Y]);
        for &joint in body.trunk.iter().chain(&body.neck).chain(&body.head).chain(collars).chain([&body.root]) {
            self.bends[joint.index()] = Some(square * self.to_usual(joint));
        }
    }

    /// The turn of a joint from where it stands to where it usually is on the pelvis.
    fn to_usual(&self, joint: NodeId) -> DQuat {
        let axis = |axis: DVec3| self.usual(self.puppet.body.trunk[0], |world| rotation(&world[joint.index()]) * axis);
        let stands = rotation(&self.puppet.stand[joint.index()]);
        onto([stands * DVec3::X, stands * DVec3::Y], [axis(DVec3::X), axis(DVec3::Y)])
    }

    /// The mean of a direction in a joint's own space, as it then is in the standing pose.
    fn usual(&self, joint: NodeId, way: impl Fn(&[DAffine3]) -> DVec3) -> DVec3 {
        let stand = &self.puppet.stand;
        let own = |world: &Vec<DAffine3>| rotation(&world[joint.index()]).inverse() * way(world);
        let worlds = if self.worlds.is_empty() { std::slice::from_ref(stand) } else { self.worlds };
        rotation(&stand[joint.index()]) * worlds.iter().map(own).sum::<DVec3>() / worlds.len() as f64
    }

    /// The axis that the lower of two segments folds about, if the take or the standing pose shows it.
    fn hinge(&self, [upper, lower]: [NodeId; 2], end: impl Fn(&[DAffine3]) -> DVec3, usually: DVec3) -> DVec3 {
        let normal = |world: &[DAffine3]| {
            let [top, middle] = [upper, lower].map(|joint| world[joint.index()].translation);
            let normal = (middle - top).normalize_or_zero().cross((end(world) - middle).normalize_or_zero());
            if normal.length() > TELLING { normal } else { DVec3::ZERO }
        };
        let worlds = self.worlds.iter().map(Vec::as_slice).chain(self.worlds.is_empty().then_some(&*self.puppet.stand));
        let (sum, count) = worlds.fold((0.0, 0.0), |(sum, count), world| (sum + normal(world).length(), count + 1.0));
        let mean = self.usual(upper, normal);
        let is_hinge =
            mean.length() > HINGED * sum / count && (self.is_lopsided || mean.normalize().dot(usually) > LIKE_USUAL);
        if is_hinge { mean.normalize() } else { usually }
    }

    fn ways(&self, segments: &[Segment], end: DVec3) -> Vec<DVec3> {
        let joints: Vec<DVec3> = segments.iter().map(|it| self.puppet.at(it.joint)).chain([end]).collect();
        joints.array_windows().map(|[from, to]| (to - from).normalize_or(DVec3::NEG_Y)).collect()
    }

    fn leg(&mut self, leg: &Leg) {
        let ways = self.ways(&leg.segments, leg.end_at(&self.puppet.stand));
        let joints = [leg.segments[0].joint, leg.segments[1].joint];
        let hinge = if self.worlds.is_empty() && !self.is_lopsided {
            DVec3::X
        } else {
            self.hinge(joints, |it| leg.end_at(it), DVec3::X)
        };
        for (joint, way) in joints.into_iter().zip(ways) {
            self.bends[joint.index()] = Some(onto([way, hinge], [DVec3::NEG_Y, DVec3::X]));
        }
    }

    /// Flat, and pointing ahead. A model's foot stands flat, but a capture's may not: its plants show how it lies.
    fn foot(&mut self, leg: &Leg, plants: Option<(&[Range<usize>], f64)>) {
        let (puppet, body) = (self.puppet, &self.puppet.body);
        if leg.bones.contains(&leg.foot) {
            return;
        }
        let flat = plants.map(|(plants, fps)| self.flat_frames(leg, plants, fps)).unwrap_or_default();
        let splayed = (puppet.at(leg.hip()) - puppet.at(leg.foot)).with_z(0.0).normalize_or(DVec3::Y);
        let level = |joint: NodeId| {
            let up: DVec3 =
                flat.iter().map(|&frame| rotation(&self.worlds[frame][joint.index()]).inverse() * DVec3::Y).sum();
            let up = (rotation(&puppet.stand[joint.index()]) * up).normalize_or(if body.has_mesh {
                DVec3::Y
            } else {
                splayed
            });
            DQuat::from_rotation_arc(up, DVec3::Y)
        };
        let tip = || puppet.stand[leg.foot.index()].transform_point3(body.tip(leg.foot).unwrap_or_default());
        let ahead = level(leg.foot) * (leg.toe.map_or_else(tip, |toe| puppet.at(toe)) - puppet.at(leg.foot));
        let points =
            ahead.with_y(0.0).length() > POINTING * leg.length && (self.is_lopsided || ahead.z > ahead.x.abs());
        let square = DQuat::from_rotation_y(if points { -libm::atan2(ahead.x, ahead.z) } else { 0.0 });
        let bends: Vec<_> = [leg.foot].into_iter().chain(leg.toe).map(|joint| (joint, square * level(joint))).collect();
        bends.into_iter().for_each(|(joint, bend)| self.bends[joint.index()] = Some(bend));
    }

    /// Of the frames in which a foot is planted and does not roll, those with the heel lowest.
    fn flat_frames(&self, leg: &Leg, plants: &[Range<usize>], fps: f64) -> Vec<usize> {
        let (foot, span) =
            (|frame: usize| rotation(&self.worlds[frame][leg.foot.index()]), (FLAT_FOR * fps / 2.0).ceil() as usize);
        let is_still = |&frame: &usize| foot(frame).angle_between(foot(frame + span)) < FLAT * span as f64 / fps;
        let still: Vec<usize> =
            plants.iter().flat_map(|it| it.start..it.end.saturating_sub(span)).filter(is_still).collect();
        let heel = |frame: usize| {
            let world = &self.worlds[frame];
            leg.foot_at(world).y
                - leg.toe.map_or_else(|| leg.sole.lowest(world), |toe| world[toe.index()].translation.y)
        };
        let usual = median(still.iter().map(|&frame| heel(frame))).filter(|_| still.len() >= span);
        still.iter().copied().filter(|&frame| usual.is_some_and(|usual| heel(frame) <= usual)).collect()
    }

    fn arm(&mut self, arm: &Arm) {
        let (puppet, out) = (self.puppet, DVec3::X * arm.side.sign());
        let end = |world: &[DAffine3]| super::arms::wrist(puppet, arm, world);
        let ways = self.ways(&arm.segments, end(&puppet.stand));
        // However arms are modelled, out or down, the elbows fold forward and the thumbs are in front.
        let usually = ways[0].cross(DVec3::Z).normalize_or(DVec3::NEG_X);
        let hinge = arm.elbow().map_or(usually, |elbow| self.hinge([arm.shoulder(), elbow], end, usually));
        let forearm = ways[ways.len() - 1];
        let thumbward = (if self.is_lopsided { hinge } else { usually }).cross(forearm);

        let knuckles: Vec<DVec3> =
            arm.fingers.iter().filter(|it| !it.thumb).map(|it| puppet.at(it.joints[0])).collect();
        let palm = match knuckles[..] {
            [first, .., last] => {
                [knuckles.iter().sum::<DVec3>() / knuckles.len() as f64 - end(&puppet.stand), first - last]
            }
            _ => [forearm, thumbward],
        };
        let hand = onto(palm, [out, DVec3::Z]);
        self.bends[arm.shoulder().index()] = Some(onto([ways[0], hinge], [out, out.cross(DVec3::Z)]));
        if let Some(elbow) = arm.elbow() {
            self.bends[elbow.index()] = Some(onto([forearm, thumbward], [out, DVec3::Z]));
        }
        arm.hand.inspect(|joint| self.bends[joint.index()] = Some(hand));
        for finger in &arm.fingers {
            let mut bend = hand;
            for &[joint, next] in finger.joints.array_windows() {
                let way = (bend * (puppet.at(next) - puppet.at(joint))).normalize_or(out);
                let wanted = if finger.thumb {
                    THUMB.with_x(THUMB.x * out.x)
                } else {
                    way.with_y(0.0).with_x(out.x * way.x.abs().max(0.5))
                };
                bend = DQuat::from_rotation_arc(way, wanted.normalize_or(out)) * bend;
                self.bends[joint.index()] = Some(bend);
            }
        }
    }
}

fn rotation(world: &DAffine3) -> DQuat {
    Transform::from_matrix(*world).rotation
}

/// The turn that takes the first of two directions to another, and the second as near its own as it can.
fn onto(from: [DVec3; 2], to: [DVec3; 2]) -> DQuat {
    let axes = |[first, second]: [DVec3; 2]| {
        let first = first.normalize_or(DVec3::X);
        let second = second.reject_from_normalized(first).normalize_or(first.any_orthonormal_vector());
        DQuat::from_mat3(&DMat3::from_cols(first, second, first.cross(second)))
    };
    (axes(to) * axes(from).inverse()).normalize()
}
