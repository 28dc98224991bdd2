//! What is worked out once for a rig and a set of its clips, however many actors use them.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use stride_anatomy::{Arm, Body, Cycle, CycleHints, Footing, Leg, Side, Skeleton};
use stride_motion::clean::soften_pops;
use stride_motion::legs::{Creature, Limb, Posture};
use stride_motion::passage::Passage;
use stride_scene::{Bounds, NodeId, Pose};

use super::idle_pose;
use super::trunk::Trunk;
use crate::Problem;
use crate::rig::{DeclaredLeg, Rig};
use crate::spec::{Name, WhichHand};

/// So many poses of a cycle show how its legs are usually held.
const TYPICAL_POSES: usize = 24;
/// A leg that a cycle makes longer by less than this factor is not meant to stretch.
const UNSTRETCHED: f64 = 1.02;
/// Keys that are meant to be constant differ by this much.
const ROUNDING: f64 = 3e-7;

/// The repertoires of one rig.
#[derive(Default)]
pub(crate) struct Repertoires(Mutex<BTreeMap<ClipChoice, Arc<Repertoire>>>);

/// The clips that an actor walks with, by index.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ClipChoice {
    /// Each with its stride bone.
    pub(super) cycles: Vec<(usize, Option<NodeId>)>,
    /// Whether the first cycle is said to walk backward.
    pub(super) first_is_backward: bool,
    /// Whether the cycles are adapted to the walk, and are not to be played just as they are.
    pub(super) adapts: bool,
    pub(super) idle: Option<usize>,
}

/// A rig and its clips, all turned to face +Z and set on y = 0.
pub(crate) struct Repertoire {
    /// The turn about +Y that this took.
    pub(crate) yaw: f64,
    /// None if there are no legs.
    pub(crate) creature: Option<Creature>,
    /// For each leg, or empty if they were found.
    pub(crate) declared: Vec<DeclaredLeg>,
    /// A leg that was found has no name of its own, so it goes by that of its foot.
    pub(crate) leg_names: Vec<String>,
    /// For each leg, the factor by which its cycles stretch it, if they do.
    pub(super) own_stretches: Vec<Option<f64>>,
    /// Its parts, if it has any joints.
    pub(crate) body: Option<Body>,
    /// For an upright body.
    pub(super) trunk: Option<Trunk>,
    pub(super) cycles: Vec<(Cycle, Option<Footing>)>,
    /// For each cycle, the time of any pop that was smoothed out of it.
    pub(super) pops: Vec<Option<f64>>,
    pub(super) idle: Option<Cycle>,
    pub(crate) rest: Pose,
    /// All the nodes in which its legs, its cycles and its idle clip differ. Fingers and faces are most of many rigs, and
    /// seldom among them.
    pub(super) moving: Vec<NodeId>,
    /// Faults of the legs that the rig declares.
    pub(super) problems: Vec<Problem>,
}

impl Repertoires {
    /// That of an actor with no clip to walk or stand in.
    pub(in crate::base) fn at_rest(&self, rig: &Rig) -> Arc<Repertoire> {
        self.of(rig, ClipChoice { cycles: Vec::new(), first_is_backward: false, adapts: false, idle: None })
    }

    pub(super) fn of(&self, rig: &Rig, choice: ClipChoice) -> Arc<Repertoire> {
        let mut repertoires = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(repertoires.entry(choice).or_insert_with_key(|choice| Arc::new(Repertoire::new(rig, choice))))
    }
}

impl Repertoire {
    fn new(rig: &Rig, choice: &ClipChoice) -> Self {
        let (scene, mut problems) = (&rig.scene, Vec::new());
        let skeleton = Skeleton::new(scene, None);
        let body = rig.body_in(&skeleton);
        let hints = |clip: usize, stride_bone| CycleHints { exact_length: rig.keyed.contains(&clip), stride_bone };
        let own_legs = body.map_or(&[][..], |body| &body.legs);
        let cycle =
            |&(clip, bone): &(usize, _)| Cycle::find(&skeleton, &scene.clips[clip], hints(clip, bone), own_legs);
        let cycles: Vec<Cycle> = choice.cycles.iter().map(cycle).collect();
        let mut idle = choice.idle.map(|clip| Cycle::new(&skeleton, &scene.clips[clip], hints(clip, None)));
        let mut rest = body.map_or_else(|| Pose::rest(scene), |body| body.stand.clone());
        let typical = |cycle: Option<&Cycle>, rest: &Pose| -> Vec<Vec<DAffine3>> {
            let poses = cycle.map_or(std::slice::from_ref(rest), |cycle| &cycle.poses);
            poses.iter().step_by(poses.len().div_ceil(TYPICAL_POSES)).map(|pose| pose.world(scene)).collect()
        };

        let worlds = typical(cycles.first(), &rest);
        let (legs, declared) = (legs(rig, body, &skeleton, &worlds, &mut problems), rig.legs.clone());
        let measured = |cycle: Cycle| {
            let footing = Footing::measure(&skeleton, &legs, &cycle);
            (cycle, footing)
        };
        let mut cycles: Vec<(Cycle, Option<Footing>)> = cycles.into_iter().map(measured).collect();
        let soften = |((cycle, _), &(clip, _)): (&mut (Cycle, _), &(usize, _))| {
            let body = body.filter(|_| choice.adapts && !rig.keyed.contains(&clip))?;
            soften_pops(scene, body, cycle, scene.clips[clip].frame_rate())
        };
        let pops = cycles.iter_mut().zip(&choice.cycles).map(soften).collect();

        let walks = cycles.first().and_then(|(_, footing)| footing.as_ref()).map(|footing| footing.direction);
        let walks = walks.map(|direction| if choice.first_is_backward { -direction } else { direction });
        let walks = walks.or(body.map(|body| body.forward.xz()));
        let yaw = if rig.forward_given { 0.0 } else { yaw_to_forward(walks, &legs, &worlds) };
        let settle = |poses: &mut [Pose], floor: Option<f64>, travels: bool| {
            poses.iter_mut().for_each(|pose| rig.reorient(pose, yaw, DVec3::ZERO));
            let shift = shift_to_origin(rig, &legs, poses, floor, travels);
            poses.iter_mut().for_each(|pose| rig.reorient(pose, 0.0, shift));
        };
        for (cycle, footing) in &mut cycles {
            let Some(footing) = footing else {
                cycle.poses.iter_mut().for_each(|pose| rig.reorient(pose, yaw, DVec3::ZERO));
                continue;
            };
            settle(&mut cycle.poses, Some(footing.floor), footing.root_motion);
            footing.direction = DVec2::from_angle(-yaw).rotate(footing.direction);
        }
        idle.iter_mut().for_each(|idle| settle(&mut idle.poses, None, false));
        settle(std::slice::from_mut(&mut rest), None, false);

        let worlds = typical(cycles.first().map(|(cycle, _)| cycle), &rest);
        let name = |(index, leg): (usize, &Leg)| {
            declared.get(index).map_or(&scene[leg.foot].name, |leg| &leg.name.text).clone()
        };
        let leg_names = legs.iter().enumerate().map(name).collect();
        let mut creature = Creature::new(scene, &skeleton, legs, &worlds);
        for (limb, declared) in creature.iter_mut().flat_map(|creature| &mut creature.limbs).zip(&declared) {
            limb.stretch = declared.stretch.map(|(factor, _)| factor);
        }
        let worlds: Vec<_> = cycles.iter().flat_map(|(cycle, _)| cycle.worlds(scene)).collect();
        let own_stretch = |limb: &Limb| {
            let factors = worlds.iter().map(|world| limb.chain.length(world) / limb.leg.length);
            factors.reduce(f64::max).filter(|&factor| factor > UNSTRETCHED)
        };
        let own_stretches = creature.iter().flat_map(|creature| &creature.limbs).map(own_stretch).collect();
        let upright = creature.as_ref().filter(|creature| creature.bearing.posture == Posture::Upright);
        let trunk = upright.and(body).map(|body| Trunk::of(scene, body));
        let poses = cycles.iter().map(|(cycle, _)| cycle).chain(&idle).flat_map(|cycle| &cycle.poses);
        let mut moving = Pose::moving_nodes(poses, ROUNDING);
        moving.extend(creature.iter().flat_map(|creature| &creature.carriers));
        moving.extend(creature.iter().flat_map(|creature| &creature.limbs).flat_map(|limb| &limb.nodes));
        moving.sort_unstable();
        moving.dedup();
        Self {
            moving,
            yaw,
            creature,
            declared,
            leg_names,
            own_stretches,
            body: body.cloned(),
            trunk,
            cycles,
            pops,
            idle,
            rest,
            problems,
        }
    }

    /// Empty if it has no legs.
    pub(super) fn limbs(&self) -> &[Limb] {
        self.creature.as_ref().map_or(&[], |creature| &creature.limbs)
    }

    /// The leg of this name, or with this foot or hip.
    pub(crate) fn leg(&self, rig: &Rig, name: &Name) -> Result<usize, Problem> {
        let bone = rig.bone(name).ok();
        let is_named = |(limb, own): (&Limb, &String)| {
            *own == name.text || [limb.leg.hip(), limb.leg.foot].map(Some).contains(&bone)
        };
        let leg = self.limbs().iter().zip(&self.leg_names).position(is_named);
        leg.ok_or_else(|| Problem::unknown("leg", name, self.leg_names.clone()))
    }

    /// The first arm on a side.
    pub(crate) fn arm(&self, hand: WhichHand) -> Option<&Arm> {
        let side = if hand == WhichHand::Left { Side::Left } else { Side::Right };
        self.body.as_ref()?.arms.iter().find(|arm| arm.side == side)
    }

    /// The idle clip at a frame or, with none, the rest pose.
    pub(super) fn standing(&self, passage: &Passage, frame: usize) -> Pose {
        self.idle.as_ref().map_or_else(|| self.rest.clone(), |idle| idle_pose(idle, passage, frame))
    }
}

/// The legs that the rig declares or, if it declares none, the limbs that it walks on in some poses.
fn legs(
    rig: &Rig,
    body: Option<&Body>,
    skeleton: &Skeleton,
    worlds: &[Vec<DAffine3>],
    problems: &mut Vec<Problem>,
) -> Vec<Leg> {
    let mut legs = body.map_or_else(Vec::new, |body| body.legs_in(skeleton, worlds));
    if !rig.legs.is_empty() {
        legs.truncate(rig.legs.len());
    }
    for declared in
        rig.legs.iter().filter(|declared| legs.iter().all(|leg| (leg.hip(), leg.foot) != (declared.hip, declared.foot)))
    {
        let message = format!("leg '{}' has no bones between its hip and its foot", declared.name.text);
        problems.push(Problem::error(declared.name.origin, message));
    }
    legs
}

/// A rig faces the way that it walks, unless its toes show that it walks backward or sideways.
fn yaw_to_forward(walks: Option<DVec2>, legs: &[Leg], worlds: &[Vec<DAffine3>]) -> f64 {
    let walks = walks.unwrap_or(DVec2::Y);
    let aside = toe_direction(legs, worlds).map_or(0.0, |toes| (walks.angle_to(toes) / FRAC_PI_2).round() * FRAC_PI_2);
    let yaw = DVec2::Y.angle_to(DVec2::from_angle(aside).rotate(walks));
    if yaw.abs() < 1e-3 { 0.0 } else { yaw }
}

/// The way that two feet point, if they clearly do.
fn toe_direction(legs: &[Leg], worlds: &[Vec<DAffine3>]) -> Option<DVec2> {
    /// How far a sole's middle must be from its ankle, in leg lengths.
    const CLEARLY: f64 = 0.03;
    let ahead = |leg: &Leg| {
        let ankle = |world: &&Vec<DAffine3>| leg.foot_at(world).y;
        let flattest = worlds.iter().min_by(|a, b| ankle(a).total_cmp(&ankle(b)))?;
        let sole = Bounds::of(leg.sole.points(flattest))?;
        Some((sole.center() - leg.foot_at(flattest)).xz() / leg.length)
    };
    let [left, right] = legs else { return None };
    let ahead = ahead(left)?.midpoint(ahead(right)?);
    (ahead.length() > CLEARLY).then(|| ahead.normalize())
}

/// Motion capture begins anywhere in its studio, and a bare skeleton often hangs from the origin.
fn shift_to_origin(rig: &Rig, legs: &[Leg], poses: &[Pose], floor: Option<f64>, travels: bool) -> DVec3 {
    /// Hips and soles that are nearer the origin than these, in leg lengths, are where the animator meant them.
    const OFF_CENTRE: f64 = 0.7;
    const OFF_THE_FLOOR: f64 = 0.05;
    let Some(length) = legs.iter().map(|leg| leg.length).reduce(f64::max) else { return DVec3::ZERO };
    let hips = poses.iter().flat_map(|pose| legs.iter().map(|leg| pose.world_of(&rig.scene, leg.hip()).translation));
    let middle = Bounds::of(hips).map_or(DVec2::ZERO, |bounds| bounds.center().xz());
    let middle = if travels || middle.length() > OFF_CENTRE * length { middle } else { DVec2::ZERO };
    let floor = floor.unwrap_or_else(|| {
        let world = poses[0].world(&rig.scene);
        let lowest = legs.iter().map(|leg| leg.sole.lowest(&world)).fold(f64::INFINITY, f64::min);
        if lowest.abs() > OFF_THE_FLOOR * length { lowest } else { 0.0 }
    });
    -DVec3::new(middle.x, floor, middle.y)
}
