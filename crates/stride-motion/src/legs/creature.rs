//! A rig as something that walks: its legs, their order, and the joints that carry its body.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_anatomy::{Ankle, Body, Flesh, Leg};
use stride_scene::{NodeId, Pose, Scene};

use super::ik::{self, Hinge, Posed};
use super::trunk::Trunk;
use crate::rig::DeclaredLeg;
use crate::spec::{Name, SquashBy};

/// Measured in poses that face +Z and stand on y = 0.
pub(super) struct Creature {
    /// Never empty.
    pub(super) limbs: Vec<Limb>,
    /// The number of pairs of legs, or of legs on the side with more.
    pub(super) rows: usize,
    /// The legs' mean length.
    pub(super) length: f64,
    /// The middle of the hips.
    pub(super) center: DVec3,
    /// The joints that move when the whole body does.
    pub(super) carriers: Vec<NodeId>,
    /// All that the legs and the carriers depend on, parents first.
    pub(super) nodes: Vec<NodeId>,
    /// Points of the body that are low enough to strike a step.
    pub(super) belly: Vec<DVec3>,
    /// For a biped.
    pub(super) trunk: Option<Trunk>,
}

/// A leg, with all that solving it needs.
pub(super) struct Limb {
    pub(super) leg: Leg,
    /// Where its hip usually is.
    pub(super) hip: DVec3,
    /// Its own name if it was declared.
    pub(super) declared: Option<Name>,
    /// The factor by which it may lengthen, and how.
    pub(super) stretch: Option<(f64, SquashBy)>,
    /// Its bones, its foot and their descendants, parents first.
    pub(super) nodes: Vec<NodeId>,
    /// For each joint between its bones, in the space of the bone above.
    pub(super) hinges: Vec<Hinge>,
    /// Whether it reaches out sideways, as a spider's does, more than it stands under the body.
    pub(super) sprawls: bool,
    /// Whether its sole keeps its shape when the leg bends.
    pub(super) rigid_sole: bool,
    /// 1 on the left and -1 on the right.
    pub(super) side: f64,
    /// Counted from the back.
    pub(super) row: usize,
}

impl Limb {
    /// A leg that was found has no name of its own, so it goes by that of its foot.
    pub(super) fn name<'a>(&'a self, scene: &'a Scene) -> &'a str {
        self.declared.as_ref().map_or(&scene[self.leg.foot].name, |name| &name.text)
    }
}

impl Creature {
    /// `worlds` are typical poses, as world matrices. There is at least one of them, and one leg.
    pub(super) fn new(
        scene: &Scene,
        body: &Body,
        legs: Vec<(Leg, Option<&DeclaredLeg>)>,
        worlds: &[Vec<DAffine3>],
    ) -> Self {
        let mean = |place: &dyn Fn(&[DAffine3]) -> DVec3| {
            worlds.iter().map(|world| place(world)).sum::<DVec3>() / worlds.len() as f64
        };
        let hips: Vec<DVec3> =
            legs.iter().map(|(leg, _)| mean(&|world| world[leg.hip().index()].translation)).collect();
        let feet: Vec<DVec3> = legs.iter().map(|(leg, _)| mean(&|world| leg.foot_at(world))).collect();
        let center = hips.iter().sum::<DVec3>() / legs.len() as f64;
        let length = legs.iter().map(|(leg, _)| leg.length).sum::<f64>() / legs.len() as f64;
        let places: Vec<DVec3> = hips.iter().zip(&feet).map(|(hip, foot)| hip.lerp(*foot, 0.3) - center).collect();
        let is_biped = legs.len() == 2;

        let limb = |(index, (leg, declared)): (usize, (Leg, Option<&DeclaredLeg>))| {
            let side = if places[index].x < 0.0 { -1.0 } else { 1.0 };
            let is_behind = |other: &&DVec3| (other.x < 0.0) == (side < 0.0) && other.z < places[index].z;
            let family = scene.below(&[leg.hip(), leg.foot]);
            let in_foot = scene.below(&[leg.foot]);
            let span = feet[index] - hips[index];
            let mut limb = Limb {
                hip: hips[index],
                declared: declared.map(|declared| declared.name.clone()),
                stretch: declared.and_then(|declared| declared.stretch),
                nodes: scene.node_ids().filter(|id| family[id.index()]).collect(),
                hinges: Vec::new(),
                sprawls: span.xz().length() > 0.8 * span.y.abs(),
                rigid_sole: !leg.pointed && leg.sole.joints().all(|joint| in_foot[joint.index()]),
                side,
                row: places.iter().filter(is_behind).count(),
                leg,
            };
            limb.hinges = hinges(&limb, worlds, is_biped);
            limb
        };
        let limbs: Vec<Limb> = legs.into_iter().enumerate().map(limb).collect();

        let in_legs = scene.below(&limbs.iter().flat_map(|limb| [limb.leg.hip(), limb.leg.foot]).collect::<Vec<_>>());
        let flesh: Vec<(NodeId, &Flesh)> = body.flesh().filter(|(joint, _)| !in_legs[joint.index()]).collect();
        let points = flesh.iter().flat_map(|(_, flesh)| flesh.points(&worlds[0]));
        let carriers = carriers(scene, body, &limbs, &worlds[0]);
        let used = limbs.iter().flat_map(|limb| limb.nodes.iter().copied().chain(limb.leg.sole.joints()));
        Self {
            rows: limbs.iter().map(|limb| limb.row + 1).max().unwrap_or(1),
            length,
            center,
            nodes: with_ancestors(scene, used.chain(carriers.iter().copied())),
            carriers,
            belly: points.filter(|point| point.y < 0.25 * length && !is_biped).collect(),
            trunk: is_biped.then(|| Trunk::find(scene, body, &limbs, &worlds[0])).flatten(),
            limbs,
        }
    }

    pub(super) fn is_biped(&self) -> bool {
        self.limbs.len() == 2
    }

    /// The share of its legs that sprawl.
    pub(super) fn sprawl(&self) -> f64 {
        self.limbs.iter().filter(|limb| limb.sprawls).count() as f64 / self.limbs.len() as f64
    }

    /// Moves the whole body, legs and all, by a rotation about the origin and then a translation.
    pub(super) fn carry(&self, posed: &mut Posed, rotation: DQuat, translation: DVec3) {
        for &carrier in &self.carriers {
            posed.place(carrier, rotation * posed.at(carrier) + translation);
            posed.turn(carrier, rotation);
        }
    }

    /// How far a foot moves outward so that steps of this length to the side do not cross the legs.
    pub(super) fn widening(&self, homes: &[DVec3], leg: usize, sideways: f64) -> f64 {
        let limb = &self.limbs[leg];
        let across = self.limbs.iter().position(|other| other.row == limb.row && other.side != limb.side);
        let width = across.map_or(f64::INFINITY, |across| (homes[leg].x - homes[across].x).abs());
        let spare = (width - 0.14 * self.length).max(0.0);
        limb.side * (0.55 * sideways.abs() - spare).max(0.0) / 2.0
    }
}

/// Turns a whole pose about +Y and then moves it. A skinned mesh's node places nothing, so it is left alone.
pub(super) fn reorient(scene: &Scene, pose: &mut Pose, yaw: f64, shift: DVec3) {
    if yaw == 0.0 && shift == DVec3::ZERO {
        return;
    }
    let turn = DQuat::from_rotation_y(yaw);
    let is_parent = |id: NodeId| scene.nodes.iter().any(|node| node.parent == Some(id));
    for root in scene.node_ids().filter(|&id| scene[id].parent.is_none() && (scene[id].skin.is_none() || is_parent(id)))
    {
        pose[root].translation = turn * pose[root].translation + shift;
        pose[root].rotation = turn * pose[root].rotation;
    }
}

/// The way that two feet point, if they clearly do.
pub(super) fn toe_direction(legs: &[Leg], worlds: &[Vec<DAffine3>]) -> Option<DVec2> {
    let ahead = |leg: &Leg| {
        let ankle = |world: &&Vec<DAffine3>| leg.foot_at(world).y;
        let flattest = worlds.iter().min_by(|a, b| ankle(a).total_cmp(&ankle(b)))?;
        let sole = stride_scene::Bounds::of(leg.sole.points(flattest))?;
        Some((sole.center() - leg.foot_at(flattest)).xz() / leg.length)
    };
    let [left, right] = legs else { return None };
    let ahead = ahead(left)?.midpoint(ahead(right)?);
    (ahead.length() > 0.03).then(|| ahead.normalize())
}

/// The pelvis, any detached feet, and whatever else of the body hangs beside the pelvis.
fn carriers(scene: &Scene, body: &Body, limbs: &[Limb], world: &[DAffine3]) -> Vec<NodeId> {
    let hips: Vec<NodeId> = limbs.iter().map(|limb| limb.leg.hip()).collect();
    let hip_height = world[hips[0].index()].translation.y;
    // A root on the floor, or an armature's node, stays where it is: engines expect that of them.
    let is_body = |node: NodeId| body.flesh_of(node).is_some() || world[node.index()].translation.y > 0.3 * hip_height;
    let top = |node: NodeId| scene.ancestors(node).filter(|&ancestor| is_body(ancestor)).last().unwrap_or(node);
    let detached = limbs.iter().filter(|limb| matches!(limb.leg.ankle, Ankle::Detached(_))).map(|limb| limb.leg.foot);
    let mut tops: Vec<NodeId> =
        hips.iter().copied().chain(detached).chain(body.flesh().map(|(joint, _)| joint)).map(top).collect();
    tops.sort();
    tops.dedup();
    let all = tops.clone();
    tops.retain(|&node| scene.ancestors(node).all(|ancestor| !all.contains(&ancestor)));
    tops
}

fn with_ancestors(scene: &Scene, nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
    let mut wanted = vec![false; scene.nodes.len()];
    nodes.for_each(|node| wanted[node.index()] = true);
    for node in scene.node_ids().rev() {
        if let Some(parent) = scene[node].parent {
            wanted[parent.index()] |= wanted[node.index()];
        }
    }
    scene.node_ids().filter(|id| wanted[id.index()]).collect()
}

/// Each joint folds the way that it is usually bent. One that is too straight to tell folds fore and aft.
fn hinges(limb: &Limb, worlds: &[Vec<DAffine3>], is_biped: bool) -> Vec<Hinge> {
    let poses: Vec<Vec<DVec3>> = worlds.iter().map(|world| ik::bones(limb, world)).collect();
    let hinge = |joint: usize| {
        let above = limb.leg.bones[joint].index();
        let into_bone =
            |axis: DVec3, world: &[DAffine3]| Hinge { axis, share: 0.0 }.carried_by(&world[above].inverse());
        let normals =
            poses.iter().map(|bones| bones[joint].normalize_or_zero().cross(bones[joint + 1].normalize_or_zero()));
        let local = normals.clone().zip(worlds).map(|(normal, world)| into_bone(normal, world).axis * normal.length());
        let usual = local.sum::<DVec3>() / worlds.len() as f64;
        let axis = if usual.length() > 0.3 || limb.sprawls && usual.length() > 0.01 {
            usual.normalize()
        } else {
            let backward = !is_biped && normals.sum::<DVec3>().x < 0.0;
            into_bone(if backward { DVec3::NEG_X } else { DVec3::X }, &worlds[0]).axis
        };
        // Twist bones lie dead straight along a limb, and must stay so.
        Hinge { axis, share: if usual.length() < 0.015 { 0.0 } else { usual.length().max(0.5) } }
    };
    let mut hinges: Vec<Hinge> = (0..limb.leg.bones.len() - 1).map(hinge).collect();
    let (most, middle) = (hinges.iter().map(|hinge| hinge.share).fold(0.0, f64::max), hinges.len() / 2);
    for (joint, hinge) in hinges.iter_mut().enumerate() {
        hinge.share = if most > 0.0 { hinge.share / most } else { f64::from(joint == middle) };
    }
    hinges
}
