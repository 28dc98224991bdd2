//! One leg, and bending it to its foot's place.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use stride_anatomy::{Ankle, Leg};
use stride_scene::{NodeId, Scene};

use super::Bearing;
use crate::ik::{Folding, IkChain, Tip};
use crate::posed::{Posed, with_descendants};
use crate::space::{Placement, rotation_of, yaw_of, yaw_part};

/// A leg sprawls if its foot is farther out from its hip than this share of the way down.
const SPRAWLING: f64 = 0.8;
/// The sine of the least bend that shows a joint's plane. An upright leg that is nearly straight folds fore and aft
/// whatever its bow, but a sprawling one has no such rule to fall back on.
const TELLING_BEND: f64 = 0.3;
const TELLING_BEND_SPRAWLED: f64 = 0.01;
/// The shares of a foot's turn that its knee follows: outward, and inward, where the other knee is. The ankle takes the rest.
const KNEE_FOLLOWS: (f64, f64) = (0.7, 0.15);
/// A stump whose sole reaches this share of the leg from its end is broad.
const BROAD: f64 = 0.16;

/// A leg, with all that solving it needs.
pub struct Limb {
    /// Its bones and its sole.
    pub leg: Leg,
    /// The same bones, to be bent.
    pub chain: IkChain,
    /// Where its hip usually is.
    pub hip: DVec3,
    /// The factor by which it may lengthen.
    pub stretch: Option<f64>,
    /// Its bones, its foot and their descendants, parents first.
    pub nodes: Vec<NodeId>,
    /// Those of them that turn with the foot, and all the others with the foot's own joint.
    pub(crate) below_ankle: Vec<NodeId>,
    pub(super) down_to_ankle: Vec<NodeId>,
    /// Whether it reaches out sideways, as a spider's does, more than it stands under the body.
    pub sprawls: bool,
    /// Whether its sole keeps its shape when the leg bends.
    pub rigid_sole: bool,
    /// Whether it rolls over its sole, as a foot or a broad stump does, and does not pivot on a point.
    pub rolls: bool,
    /// 1 on the left and -1 on the right.
    pub side: f64,
    /// Counted from the back.
    pub row: usize,
}

impl Limb {
    /// `hip` and `foot` are where those usually are in `worlds`. It is on the left, in the first row.
    pub(super) fn new(
        scene: &Scene,
        leg: Leg,
        [hip, foot]: [DVec3; 2],
        bearing: &Bearing,
        worlds: &[Vec<DAffine3>],
    ) -> Self {
        let sprawls = (foot - hip).xz().length() > SPRAWLING * (foot - hip).y.abs();
        let tip = match leg.ankle {
            Ankle::Joint => Tip::Joint(leg.foot),
            Ankle::Detached(end) | Ankle::Bare(end) => Tip::Point(end),
        };
        let telling = if sprawls { TELLING_BEND_SPRAWLED } else { TELLING_BEND };
        let folding = Folding { axis: DVec3::X, either_way: bearing.has_hocks, telling };
        let in_foot = scene.below(&[leg.foot]);
        let nodes = with_descendants(scene, &[leg.hip(), leg.foot]);
        Self {
            below_ankle: with_descendants(scene, &[leg.foot]),
            down_to_ankle: nodes.iter().copied().filter(|&node| node == leg.foot || !in_foot[node.index()]).collect(),
            chain: IkChain::new(leg.bones.clone(), tip, worlds, folding),
            hip,
            stretch: None,
            nodes,
            sprawls,
            rigid_sole: !leg.pointed && leg.sole.joints().all(|joint| in_foot[joint.index()]),
            rolls: !leg.pointed
                || leg
                    .sole
                    .points(&worlds[0])
                    .any(|point| point.distance(leg.foot_at(&worlds[0])) > BROAD * leg.length),
            side: 1.0,
            row: 0,
            leg,
        }
    }

    /// Where its foot is, given world matrices. A pointed leg has no foot to turn.
    pub fn placement(&self, world: &[DAffine3]) -> Placement {
        let rotation = match self.leg.pointed {
            true => DQuat::IDENTITY,
            false => rotation_of(&world[self.leg.foot.index()]),
        };
        Placement { position: self.leg.foot_at(world), rotation }
    }

    /// Puts its foot at a target, and returns by how much it missed. The foot's own world matrices are left stale.
    pub fn reach(&self, posed: &mut Posed, target: Placement) -> f64 {
        let leg = &self.leg;
        let follow = self.knee_following(target.rotation * self.placement(posed.world).rotation.inverse());
        self.chain.reach(posed, target.position, |reached, wanted| {
            if !self.sprawls {
                return follow;
            }
            // A sprawling leg swings about the upright, as its plane would else tip over.
            let sideways = |span: DVec3| span.xz().length_squared() / span.length_squared().max(1e-18);
            let swing = libm::atan2(wanted.xz().perp_dot(reached.xz()), wanted.xz().dot(reached.xz()));
            let sprawl = sideways(wanted).min(sideways(reached));
            DQuat::from_rotation_y(yaw_of(follow) * (1.0 - sprawl) + swing * sprawl)
        });
        posed.update(&self.down_to_ankle);
        // A leg of one bone cannot bend, so it slides up into the body.
        if let [only] = leg.bones[..] {
            let short = target.position - leg.end_at(posed.world);
            if short.dot(target.position - posed.at(only)) < 0.0 {
                posed.place(only, posed.at(only) + short);
                posed.update(&self.down_to_ankle);
            }
        }
        let end = leg.end_at(posed.world);
        if let Ankle::Detached(_) = leg.ankle {
            posed.place(leg.foot, end);
        }
        if !leg.pointed {
            posed.turn(leg.foot, target.rotation * self.placement(posed.world).rotation.inverse());
        }
        end.distance(target.position)
    }

    /// The turn about the upright that the knee makes when the foot makes this one.
    fn knee_following(&self, turn: DQuat) -> DQuat {
        let yaw = yaw_part(turn);
        DQuat::IDENTITY.lerp(yaw, if yaw.y * self.side > 0.0 { KNEE_FOLLOWS.0 } else { KNEE_FOLLOWS.1 })
    }

    /// Whether another is across the body from it.
    pub fn faces(&self, other: &Self) -> bool {
        other.row == self.row && other.side != self.side
    }
}
