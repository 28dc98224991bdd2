//! Playing a clip on another body.
//!
//! Both are bent to one [`reference`] pose, and their [`parts`] are paired. Each joint of the target then turns from
//! that pose as its partners do, and the hips travel as far for each leg's length ([`carry`]). Last, the source's
//! plants are made the target's, and the [`arms`] are kept outside the body, together and on the ground as they were.

mod arms;
mod carry;
mod feet;
mod girth;
mod parts;
mod reference;
mod twist;

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::{Body, Contacts, Leg};
use stride_scene::{Clip, NodeId, Property};

use self::carry::Carrying;
use self::parts::Parts;
pub(crate) use self::reference::Reference;
use super::names::some_of;
use super::{Approach, Made, Method, Mismatch};
use crate::hold::treads::{self, Treads};
use crate::looping::seam;
use crate::puppet::Puppet;
use crate::signal::envelope;
use crate::space::Handles;
use crate::take::Take;
use crate::{hold, root, treat};

/// A take that begins on the origin, and faces farther than this from its skeleton's front, in radians, was made with
/// another front in mind. A fighter's hips are turned by less.
const ANOTHER_FRONT: f64 = 1.35;
/// With fewer frames a second, as film's 24, planted feet slip between keys, so there is a key between each two.
const SMOOTH_RATE: f64 = 29.0;
/// A body lies on the ground when a joint of its trunk is lower than this, in leg lengths.
const LYING: f64 = 0.35;
/// How far ahead and back it rises to lie on top of the ground, in seconds.
const RISING: f64 = 0.25;

/// The source's take, upright and facing +Z.
struct Acted<'a> {
    puppet: &'a Puppet<'a>,
    worlds: Vec<Vec<DAffine3>>,
    contacts: Contacts,
    fps: f64,
}

pub(super) fn retarget(
    source: &Puppet,
    clip: &Clip,
    target: &Puppet,
    namesakes: &[Option<NodeId>],
    options: &Approach,
) -> Made {
    let rate = clip.frame_rate() * if clip.frame_rate() < SMOOTH_RATE { 2.0 } else { 1.0 };
    let mut take = Take::of(source.scene, &Clip { rate: Some(rate), ..clip.clone() });
    let has_root_motion = source.root().is_some_and(|root| root::moves(root, &take.poses));
    let is_closed = source.upright(&mut take, |take| seam::is_closed(source, take));
    let acted = Acted::new(source, &take);
    let treads = Treads::new(&source.body, &acted.worlds, &acted.contacts, take.fps);
    let floor = treads.floor().unwrap_or(if source.body.has_mesh { source.body.floor } else { 0.0 });

    let parts = Parts::new(source, target, namesakes, options.map);
    let carrying = Carrying::new(&acted, target, &parts, floor);
    // The poses are made to face +Z, and are turned to the target's own front at the end.
    take.poses = acted.worlds.iter().map(|world| carrying.pose(world)).collect();
    if options.plant {
        let (factor, steps) = (carrying.factor, treads.steps(carrying.factor));
        let contacts = Contacts {
            feet: parts.plants(&acted.contacts),
            treadmill: acted.contacts.treadmill * factor,
            ..Contacts::default()
        };
        let worlds = take.poses.iter().map(|pose| pose.world(target.scene));
        let mut lifts = Treads::new(&target.body, worlds, &contacts, take.fps).lifts(steps.as_deref());
        if is_closed {
            seam::level_ends(&mut lifts);
        }
        target.shift(&mut take.poses, lifts.into_iter().map(|lift| DVec3::Y * lift));
        lie_on_top(&acted, floor, target, &mut take);
        hold::plant(target, &mut take, &contacts, steps.as_deref(), is_closed);
        arms::mend(&acted, target, &parts, &mut take, contacts.treadmill);
        if is_closed {
            seam::spread(target, &mut take);
        }
    }
    carrying.face_own_front(&mut take);
    if let Some(holder) = target.root().filter(|_| has_root_motion && acted.contacts.treadmill == Default::default()) {
        treat::put_on_root(target, &mut take, holder);
    }

    let pairs = parts.pairs();
    let keyed =
        pairs.iter().map(|&(_, to)| (to, Property::Rotation)).chain([(target.body.root, Property::Translation)]);
    let has_idle_arms =
        source.body.arms.is_empty() && target.body.arms.iter().any(|arm| parts.leader(arm.shoulder()).is_none());
    let idle = has_idle_arms.then_some("arms").into_iter().collect();
    Made {
        tracks: take.tracks(target.scene, keyed.collect()),
        method: Method::Body,
        pairs,
        idle,
        factor: carrying.factor,
    }
}

impl<'a> Acted<'a> {
    fn new(puppet: &'a Puppet<'a>, take: &Take) -> Self {
        let (scene, body) = (puppet.scene, &puppet.body);
        let quarters = |angle: f64| (angle / std::f64::consts::FRAC_PI_2).round() * std::f64::consts::FRAC_PI_2;
        let front = if puppet.is_lopsided() { 0.0 } else { quarters(libm::atan2(body.forward.x, body.forward.z)) };
        let mut turn = DQuat::from_rotation_y(-front) * body.righting();
        let turned = |turn: DQuat, frame: usize| {
            let (mut pose, handles) = (take.poses[frame].clone(), Handles::of(scene));
            handles.carry(scene, &mut pose, turn, DVec3::ZERO);
            puppet.pelvis.spot(&pose.world(scene))
        };
        let [first, last] = [0, take.poses.len() - 1].map(|frame| turned(turn, frame));
        let is_turned = [first, last].iter().all(|spot| spot.heading.abs() > ANOTHER_FRONT);
        if is_turned && first.position.length() < body.scale() / 2.0 {
            turn = DQuat::from_rotation_y(-quarters(first.heading)) * turn;
        }
        let (mut worlds, turn) = (take.worlds(scene), DAffine3::from_quat(turn));
        worlds.iter_mut().flatten().for_each(|world| *world = turn * *world);
        Self { puppet, contacts: treads::contacts(body, &worlds, take.fps), worlds, fps: take.fps }
    }
}

/// Raises a body that lies on the ground, and is stouter than the source's, until it is on top.
fn lie_on_top(acted: &Acted, floor: f64, target: &Puppet, take: &mut Take) {
    let trunk = |body: &Body| body.trunk.iter().chain(&body.head).copied().collect::<Vec<_>>();
    let (theirs, ours, low) = (trunk(&acted.puppet.body), trunk(&target.body), LYING * acted.puppet.body.scale());
    let depth = |(world, pose): (&Vec<DAffine3>, &stride_scene::Pose)| {
        if theirs.iter().all(|joint| world[joint.index()].translation.y - floor > low) {
            return 0.0;
        }
        let world = pose.world(target.scene);
        ours.iter()
            .filter_map(|&joint| target.skeleton.flesh_of(joint))
            .map(|it| -it.lowest(&world))
            .fold(0.0, f64::max)
    };
    let depths: Vec<f64> = acted.worlds.iter().zip(&take.poses).map(depth).collect();
    if !target.body.legs.is_empty() && depths.iter().any(|&depth| depth > 0.0) {
        let lifts = envelope(&depths, take.frames_in(RISING));
        target.shift(&mut take.poses, lifts.into_iter().map(|lift| DVec3::Y * lift));
    }
}

/// The joints whose lengths decide where the feet and the hands are.
pub(super) fn frame(body: &Body) -> Vec<NodeId> {
    let legs = body.legs.iter().flat_map(|leg| leg.segments.iter().map(|it| it.joint).chain([leg.foot]));
    let arms = body.arms.iter().flat_map(|arm| arm.segments.iter().map(|it| it.joint).chain(arm.hand));
    body.trunk.iter().copied().chain(legs).chain(arms).collect()
}

/// Whether the bodies say more than the names do. With no legs a body is any chain, as a crane is, so names come first.
pub(super) fn is_whole(source: &Puppet, target: &Puppet, namesakes: &[Option<NodeId>]) -> bool {
    /// Fewer joints than this are no fish and no snake.
    const SHORTEST_LINE: usize = 4;
    let (theirs, ours) = (&source.body, &target.body);
    let named = ours.joints().filter(|joint| namesakes[joint.index()].is_some()).count();
    let is_line = |body: &Body| body.line.len() >= SHORTEST_LINE;
    !ours.legs.is_empty()
        || is_line(theirs) && is_line(ours) && theirs.upright == ours.upright && 2 * named < ours.joints().count()
}

/// What keeps two bodies from being paired.
pub(super) fn mismatch(source: &Puppet, target: &Puppet) -> Option<Mismatch> {
    let lacking = |one: &Puppet, other: &Puppet| {
        let has_partner = |leg: &&Leg| other.body.legs.iter().any(|it| (it.side, it.row) == (leg.side, leg.row));
        let hips: Vec<NodeId> = one.body.legs.iter().filter(|leg| !has_partner(leg)).map(Leg::hip).collect();
        (!hips.is_empty()).then(|| some_of(one.scene, &hips))
    };
    let (theirs, ours) = (lacking(source, target), lacking(target, source));
    if theirs.is_none() && ours.is_none() {
        return None;
    }
    let legs = |body: &Body| if body.legs.is_empty() { "no".into() } else { body.legs.len().to_string() };
    let mut parts =
        vec![format!("the clip's body has {} legs, and the rig has {}", legs(&source.body), legs(&target.body))];
    parts.extend(theirs.map(|hips| format!("the clip's legs at {hips} have no partners")));
    parts.extend(ours.map(|hips| format!("the rig's legs at {hips} have no partners")));
    if source.body.arms.is_empty() && !target.body.arms.is_empty() {
        let shoulders: Vec<NodeId> = target.body.arms.iter().map(|arm| arm.shoulder()).collect();
        parts.push(format!("the rig's arms at {} have no partners", some_of(target.scene, &shoulders)));
    }
    Some(Mismatch(parts))
}
