//! Bending a leg so that its foot is at a target.

mod bend;

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_anatomy::Ankle;
use stride_scene::{NodeId, Pose, Scene, Transform};

pub(super) use bend::Hinge;

use super::creature::Limb;
use super::plan::{Placement, yaw_of};

/// A pose with the world matrices of some of its nodes. "World" here is the space of the actor's top node.
pub(super) struct Posed<'a> {
    scene: &'a Scene,
    pub(super) pose: &'a mut Pose,
    pub(super) world: &'a mut [DAffine3],
}

impl<'a> Posed<'a> {
    /// `nodes` come parents first, and `world` has room for every node of the scene.
    pub(super) fn new(scene: &'a Scene, pose: &'a mut Pose, world: &'a mut [DAffine3], nodes: &[NodeId]) -> Self {
        let mut posed = Self { scene, pose, world };
        posed.update(nodes);
        posed
    }

    /// Brings some world matrices up to date.
    pub(super) fn update(&mut self, nodes: &[NodeId]) {
        update(self.scene, self.pose, self.world, nodes);
    }

    pub(super) fn at(&self, node: NodeId) -> DVec3 {
        self.world[node.index()].translation
    }

    /// Turns a node about its own joint, by a rotation in the world's axes as they were last updated.
    pub(super) fn turn(&mut self, node: NodeId, turn: DQuat) {
        let parent = self.parent_of(node).matrix3;
        // An axis of rotation keeps its length under a scaled parent, and is reversed under a mirrored one.
        let axis = (parent.transpose() * turn.xyz()).normalize_or_zero() * parent.determinant().signum();
        let turn = DQuat::from_vec4((axis * turn.xyz().length()).extend(turn.w));
        self.pose[node].rotation = (turn * self.pose[node].rotation).normalize();
    }

    /// Moves a node's joint to a place in the world.
    pub(super) fn place(&mut self, node: NodeId, position: DVec3) {
        let local = self.parent_of(node).inverse().transform_point3(position);
        if local.is_finite() {
            self.pose[node].translation = local;
        }
    }

    fn parent_of(&self, node: NodeId) -> DAffine3 {
        self.scene[node].parent.map_or(DAffine3::IDENTITY, |parent| self.world[parent.index()])
    }
}

/// Works out the world matrices of some nodes, which come parents first.
pub(super) fn update(scene: &Scene, pose: &Pose, world: &mut [DAffine3], nodes: &[NodeId]) {
    for &node in nodes {
        let local = pose[node].matrix();
        world[node.index()] = scene[node].parent.map_or(local, |parent| world[parent.index()] * local);
    }
}

/// Where a leg's foot is, given world matrices.
pub(super) fn placement(limb: &Limb, world: &[DAffine3]) -> Placement {
    let rotation = match limb.leg.pointed {
        true => DQuat::IDENTITY,
        false => Transform::from_matrix(world[limb.leg.foot.index()]).rotation,
    };
    Placement { position: limb.leg.foot_at(world), rotation }
}

/// Each bone of a leg, from its joint to the next.
pub(super) fn bones(limb: &Limb, world: &[DAffine3]) -> Vec<DVec3> {
    let joints = || limb.leg.bones.iter().map(|bone| world[bone.index()].translation);
    joints().zip(joints().skip(1).chain([limb.leg.end_at(world)])).map(|(from, to)| to - from).collect()
}

/// Puts a foot at a target, and returns by how much it missed. Bones keep their lengths.
pub(super) fn solve(posed: &mut Posed, limb: &Limb, target: Placement) -> f64 {
    let leg = &limb.leg;
    let (bones, wanted) = (bones(limb, posed.world), target.position - posed.at(leg.hip()));
    let hinges = leg.bones.iter().zip(&limb.hinges).map(|(bone, hinge)| hinge.carried_by(&posed.world[bone.index()]));
    let bends = bend::bend(&bones, &hinges.collect::<Vec<_>>(), wanted.length());
    let reached = bend::span(&bones, &bends);

    // The knee follows the foot's heading. A sprawling leg swings about the upright, as its plane would else tip over.
    let follow = yaw_of(target.rotation * placement(limb, posed.world).rotation.inverse());
    let sideways = |span: DVec3| span.xz().length_squared() / span.length_squared().max(1e-18);
    let swing = libm::atan2(wanted.xz().perp_dot(reached.xz()), wanted.xz().dot(reached.xz()));
    let sprawl = if limb.sprawls { sideways(wanted).min(sideways(reached)) } else { 0.0 };
    let yaw = DQuat::from_rotation_y(0.7 * follow * (1.0 - sprawl) + swing * sprawl);
    let aim = DQuat::from_rotation_arc((yaw * reached).normalize_or(DVec3::NEG_Y), wanted.normalize_or(DVec3::NEG_Y));

    for (&bone, turn) in leg.bones.iter().zip([aim * yaw].into_iter().chain(bends)) {
        posed.turn(bone, turn);
    }
    posed.update(&limb.nodes);
    if let Ankle::Detached(_) = leg.ankle {
        posed.place(leg.foot, leg.end_at(posed.world));
    }
    if !leg.pointed {
        posed.turn(leg.foot, target.rotation * placement(limb, posed.world).rotation.inverse());
    }
    posed.update(&limb.nodes);
    leg.foot_at(posed.world).distance(target.position)
}
