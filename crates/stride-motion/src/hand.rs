//! Putting a hand somewhere: the arm bends to it, the palm faces what it takes, and the fingers close.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_anatomy::{Arm, Body};
use stride_scene::{NodeId, Pose, Scene, Transform};

use crate::ik::{Folding, IkChain, Tip};
use crate::posed::{Posed, with_ancestors};
use crate::space::Placement;

/// A hand with no fingers is taken to be this share of its arm long, to the knuckles.
const PALM: f64 = 0.16;
/// What it holds is this share of the way to the knuckles, and its fingertips are this many times as far.
const GRIP: f64 = 0.85;
const FINGERTIPS: f64 = 1.8;
/// Half its thickness, as a share of the way to the knuckles.
const THICKNESS: f64 = 0.15;
/// A working elbow points down, and by these gradients out and back.
const ELBOW: [f64; 2] = [0.6, 0.35];
/// The sine of the least bend that shows an elbow's plane.
const TELLING_BEND: f64 = 0.3;
/// Each joint of a finger closes by this, in radians, and each of a thumb by this.
const CURL: [f64; 2] = [0.6, 0.15];

/// An arm that can be put to work.
pub struct Hand {
    /// The joint that holds things.
    pub holder: NodeId,
    /// Its first joint.
    pub shoulder: NodeId,
    /// From the shoulder to the wrist when straight.
    pub length: f64,
    /// 1 on the left and -1 on the right.
    pub side: f64,
    /// All that the holder's place depends on.
    pub nodes: Vec<NodeId>,
    chain: IkChain,
    wrist: Option<NodeId>,
    elbow: Option<NodeId>,
    /// From the wrist to the knuckles.
    palm: f64,
    /// From the axes of a handshake, with the fingers along +Z and the thumb up, to the holder's own.
    shake: DQuat,
    /// Each joint of a finger, open and closed.
    fingers: Vec<(NodeId, [DQuat; 2])>,
}

impl Hand {
    /// That of one of a body's arms.
    pub fn new(scene: &Scene, body: &Body, arm: &Arm) -> Self {
        let world = body.stand.world(scene);
        let at = |joint: NodeId| world[joint.index()].translation;
        let last = arm.bones[arm.bones.len() - 1];
        let tip = arm.hand.map_or(Tip::Point(body.tip(last).unwrap_or_default()), Tip::Joint);
        // An elbow folds the forearm forward, whether the arm hangs or is held out.
        let upper = arm.elbow().or(arm.hand).map_or(DVec3::NEG_Y, |next| at(next) - at(arm.shoulder()));
        let axis = upper.cross(body.forward).normalize_or(-body.left());
        let folding = Folding { axis, either_way: false, telling: TELLING_BEND };
        let chain = IkChain::new(arm.bones.clone(), tip, std::slice::from_ref(&world), folding);

        let (holder, wrist) = (arm.hand.unwrap_or(last), chain.tip_at(&world));
        let knuckles: Vec<DVec3> = arm.fingers.iter().filter(|it| !it.thumb).map(|it| at(it.joints[0])).collect();
        let to_knuckles = match knuckles.len() {
            0 => (wrist - at(last)).normalize_or(DVec3::NEG_Y) * PALM * arm.length,
            count => knuckles.iter().sum::<DVec3>() / count as f64 - wrist,
        };
        let along = to_knuckles.normalize_or(DVec3::NEG_Y);
        // With no row of knuckles to tell, the thumb is forward, as it is in a T-pose, an A-pose and at ease.
        let thumb = if let [first, .., last] = knuckles[..] { first - last } else { body.forward };
        let thumb = thumb.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        let frame = DQuat::from_mat3(&DMat3::from_cols(thumb.cross(along), thumb, along));

        let side = arm.side.sign();
        let poses = |joint: NodeId, angle: f64| {
            let own = world[joint.index()].matrix3;
            let axis = (own.transpose() * thumb).normalize_or(DVec3::Y) * own.determinant().signum();
            let open = body.stand[joint].rotation;
            (joint, [open, open * DQuat::from_axis_angle(axis, -side * angle)])
        };
        let joints =
            arm.fingers.iter().flat_map(|it| it.joints.iter().map(|&joint| (joint, CURL[usize::from(it.thumb)])));
        Self {
            holder,
            shoulder: arm.shoulder(),
            length: arm.length,
            side,
            nodes: with_ancestors(scene, [holder]),
            chain,
            wrist: arm.hand,
            elbow: arm.elbow(),
            palm: if arm.hand.is_some() { to_knuckles.length() } else { 0.0 },
            shake: frame.inverse() * rotation(&world, holder),
            fingers: joints.map(|(joint, angle)| poses(joint, angle)).collect(),
        }
    }

    /// Where its wrist is, and how it is turned from a handshake.
    pub fn placement(&self, world: &[DAffine3]) -> Placement {
        Placement { position: self.chain.tip_at(world), rotation: rotation(world, self.holder) * self.shake.inverse() }
    }

    /// The placement that holds something of some radius at a point or, with no radius, touches the point.
    pub fn at(&self, point: DVec3, radius: Option<f64>, rotation: DQuat) -> Placement {
        let in_palm = |radius: f64| DVec3::new(-self.side * (radius + THICKNESS * self.palm), 0.0, GRIP * self.palm);
        Placement { position: point - rotation * radius.map_or(DVec3::Z * FINGERTIPS * self.palm, in_palm), rotation }
    }

    /// Bends the arm of a body that faces +Z, and returns by how much the wrist misses. With no `effort`, the elbow
    /// points as it did, and with 1 it points as a working arm's does.
    pub fn put(&self, posed: &mut Posed, target: Placement, effort: f64) -> f64 {
        self.chain.reach(posed, target.position, |_, _| DQuat::IDENTITY);
        posed.update(&self.nodes);
        if let Some(elbow) = self.elbow {
            let line = (self.chain.tip_at(posed.world) - posed.at(self.shoulder)).normalize_or(DVec3::Z);
            let working = DVec3::new(self.side * ELBOW[0], -1.0, -ELBOW[1]);
            let [from, to] =
                [posed.at(elbow) - posed.at(self.shoulder), working].map(|it| it.reject_from_normalized(line));
            // A straight arm's elbow points nowhere.
            let bent = (from.length() / (PALM * self.length)).min(1.0);
            let swivel = libm::atan2(from.cross(to).dot(line), from.dot(to)) * effort * bent;
            posed.turn(self.shoulder, DQuat::from_axis_angle(line, swivel));
            posed.update(&self.nodes);
        }
        if let Some(wrist) = self.wrist {
            posed.turn(wrist, target.rotation * self.placement(posed.world).rotation.inverse());
        }
        self.chain.tip_at(posed.world).distance(target.position)
    }

    /// Moves the fingers `effort` of the way to a hand that is between open, at 0, and `closed`, at 1.
    pub fn shape(&self, pose: &mut Pose, closed: f64, effort: f64) {
        for &(joint, [open, shut]) in &self.fingers {
            pose[joint].rotation = pose[joint].rotation.lerp(open.lerp(shut, closed), effort);
        }
    }
}

fn rotation(world: &[DAffine3], joint: NodeId) -> DQuat {
    Transform::from_matrix(world[joint.index()]).rotation
}
