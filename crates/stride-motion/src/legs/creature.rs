//! A body on its legs.

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::{Ankle, Flesh, Leg, Skeleton};
use stride_scene::{NodeId, Pose, Scene};

use super::{Bearing, Limb};
use crate::posed::{Posed, matrices, update, with_ancestors};
use crate::space::Placement;

/// Legs are put in order by the point this share of the way from hip to foot, since hips may all be in one place.
const ORDERED_AT: f64 = 0.3;
/// Flesh that is lower than this, in leg lengths, can strike a step.
const BELLY: f64 = 0.25;
/// A joint with no flesh is part of the body if it is higher than this share of the hips. A root on the floor, or an
/// armature's node, stays where it is: engines expect that of them.
const OFF_THE_FLOOR: f64 = 0.3;

/// Measured in poses that face +Z and stand on y = 0.
pub struct Creature {
    /// Never empty.
    pub limbs: Vec<Limb>,
    /// Upright or lying.
    pub bearing: &'static Bearing,
    /// The number of pairs of legs, or of legs on the side with more.
    pub rows: usize,
    /// The legs' mean length.
    pub length: f64,
    /// The middle of the hips.
    pub center: DVec3,
    /// The joints that move when the whole body does.
    pub carriers: Vec<NodeId>,
    /// All that the legs and the carriers depend on, parents first.
    pub nodes: Vec<NodeId>,
    /// Those of them that bending the legs depends on, which toes are not.
    pub(crate) to_ankles: Vec<NodeId>,
    /// Points of the body that are low enough to strike a step.
    pub belly: Vec<DVec3>,
}

impl Creature {
    /// `worlds` are typical poses, as world matrices: at least one. None if there are no legs.
    pub fn new(scene: &Scene, skeleton: &Skeleton, legs: Vec<Leg>, worlds: &[Vec<DAffine3>]) -> Option<Self> {
        if legs.is_empty() {
            return None;
        }
        let mean = |place: &dyn Fn(&[DAffine3]) -> DVec3| {
            worlds.iter().map(|world| place(world)).sum::<DVec3>() / worlds.len() as f64
        };
        let usual =
            |leg: &Leg| [mean(&|world| world[leg.hip().index()].translation), mean(&|world| leg.foot_at(world))];
        let ends: Vec<[DVec3; 2]> = legs.iter().map(usual).collect();
        let center = ends.iter().map(|[hip, _]| hip).sum::<DVec3>() / legs.len() as f64;
        let length = legs.iter().map(|leg| leg.length).sum::<f64>() / legs.len() as f64;
        let places: Vec<DVec3> = ends.iter().map(|[hip, foot]| hip.lerp(*foot, ORDERED_AT) - center).collect();
        let bearing = Bearing::of(legs.len());

        let limb = |(index, leg): (usize, Leg)| {
            let side = if places[index].x < 0.0 { -1.0 } else { 1.0 };
            let is_behind = |other: &&DVec3| (other.x < 0.0) == (side < 0.0) && other.z < places[index].z;
            Limb {
                side,
                row: places.iter().filter(is_behind).count(),
                ..Limb::new(scene, leg, ends[index], bearing, worlds)
            }
        };
        let limbs: Vec<Limb> = legs.into_iter().enumerate().map(limb).collect();

        let in_legs = scene.below(&limbs.iter().flat_map(|limb| [limb.leg.hip(), limb.leg.foot]).collect::<Vec<_>>());
        let flesh: Vec<(NodeId, &Flesh)> = skeleton.flesh().filter(|(joint, _)| !in_legs[joint.index()]).collect();
        let points = flesh.iter().flat_map(|(_, flesh)| flesh.points(&worlds[0]));
        let carriers = carriers(scene, skeleton, &limbs, &worlds[0]);
        let used = limbs.iter().flat_map(|limb| limb.nodes.iter().copied().chain(limb.leg.sole.joints()));
        Some(Self {
            bearing,
            rows: limbs.iter().map(|limb| limb.row + 1).max().unwrap_or(1),
            length,
            center,
            nodes: with_ancestors(scene, used.chain(carriers.iter().copied())),
            to_ankles: with_ancestors(scene, limbs.iter().flat_map(|limb| limb.down_to_ankle.iter().copied())),
            carriers,
            belly: points.filter(|point| bearing.has_belly && point.y < BELLY * length).collect(),
            limbs,
        })
    }

    /// The share of its legs that sprawl.
    pub fn sprawl(&self) -> f64 {
        self.limbs.iter().filter(|limb| limb.sprawls).count() as f64 / self.limbs.len() as f64
    }

    /// Moves the whole body, legs and all, by a rotation about the origin and then a translation.
    pub fn carry(&self, posed: &mut Posed, rotation: DQuat, translation: DVec3) {
        for &carrier in &self.carriers {
            posed.place(carrier, rotation * posed.at(carrier) + translation);
            posed.turn(carrier, rotation);
        }
    }

    /// For each leg, where its foot is in each of some poses.
    pub fn placements(&self, scene: &Scene, poses: &[Pose]) -> Vec<Vec<Placement>> {
        let mut placements = vec![Vec::with_capacity(poses.len()); self.limbs.len()];
        let mut world = matrices(scene);
        for pose in poses {
            update(scene, pose, &mut world, &self.to_ankles);
            for (limb, placements) in self.limbs.iter().zip(&mut placements) {
                placements.push(limb.placement(&world));
            }
        }
        placements
    }
}

/// The pelvis, any detached feet, and whatever else of the body hangs beside the pelvis.
fn carriers(scene: &Scene, skeleton: &Skeleton, limbs: &[Limb], world: &[DAffine3]) -> Vec<NodeId> {
    let hips: Vec<NodeId> = limbs.iter().map(|limb| limb.leg.hip()).collect();
    let height = |node: NodeId| world[node.index()].translation.y;
    let is_body = |node: NodeId| skeleton.flesh_of(node).is_some() || height(node) > OFF_THE_FLOOR * height(hips[0]);
    let top = |node: NodeId| scene.ancestors(node).filter(|&ancestor| is_body(ancestor)).last().unwrap_or(node);
    let detached = limbs.iter().filter(|limb| matches!(limb.leg.ankle, Ankle::Detached(_))).map(|limb| limb.leg.foot);
    let mut tops: Vec<NodeId> =
        hips.iter().copied().chain(detached).chain(skeleton.flesh().map(|(joint, _)| joint)).map(top).collect();
    tops.sort();
    tops.dedup();
    let all = tops.clone();
    tops.retain(|&node| scene.ancestors(node).all(|ancestor| !all.contains(&ancestor)));
    tops
}
