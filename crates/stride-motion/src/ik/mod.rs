//! Bending a chain of any length so that its tip is at a target. Bones keep their lengths.

mod bend;
#[cfg(test)]
mod tests;

use glam::{DAffine3, DQuat, DVec3};
use smallvec::SmallVec;
use stride_scene::NodeId;

use self::bend::Hinge;
use crate::posed::Posed;

/// A joint whose usual bend has a smaller sine than this lies along its limb, as twist bones do, and stays so.
const DEAD_STRAIGHT: f64 = 0.015;
/// Any other takes at least the share of a joint with this sine, or a nearly straight knee would leave all the folding
/// to the ankle.
const LEAST_SHARE: f64 = 0.5;

/// A value for each bone of a chain. Those of a limb stay off the heap, as they are made anew in every frame.
pub type PerBone<T> = SmallVec<[T; 4]>;

/// Bones that bend together, as those of a leg or an arm do.
#[derive(Clone, Debug)]
pub struct IkChain {
    bones: Vec<NodeId>,
    tip: Tip,
    /// For each joint between the bones, in the space of the bone above.
    hinges: Vec<Hinge>,
    /// From its root to its tip, when it is folded as far as it goes.
    pub shortest: f64,
}

/// Where a chain's last bone ends.
#[derive(Clone, Copy, Debug)]
pub enum Tip {
    /// At a joint below it.
    Joint(NodeId),
    /// At a point of its own space.
    Point(DVec3),
}

/// How a joint folds if it is too straight to show that by itself.
#[derive(Clone, Copy, Debug)]
pub struct Folding {
    /// In the rig's axes. A knee folds about +X, and a hanging elbow about -X.
    pub axis: DVec3,
    /// Whether a joint that is ever so slightly bent the other way folds that way, as a hock does.
    pub either_way: bool,
    /// The sine of the least bend that shows a joint's own plane.
    pub telling: f64,
}

impl IkChain {
    /// `bones` are at least one, each below the one before. Each joint folds the way that it is usually bent in
    /// `worlds`, which are at least one pose as world matrices.
    pub fn new(bones: Vec<NodeId>, tip: Tip, worlds: &[Vec<DAffine3>], folding: Folding) -> Self {
        let mut chain = Self { bones, tip, hinges: Vec::new(), shortest: 0.0 };
        let poses: Vec<PerBone<DVec3>> = worlds.iter().map(|world| chain.segments(world)).collect();
        let hinge = |joint: usize| {
            let above = chain.bones[joint].index();
            let into_bone =
                |axis: DVec3, world: &[DAffine3]| Hinge { axis, share: 0.0 }.carried_by(&world[above].inverse()).axis;
            let normals =
                poses.iter().map(|bones| bones[joint].normalize_or_zero().cross(bones[joint + 1].normalize_or_zero()));
            let local = normals.clone().zip(worlds).map(|(normal, world)| into_bone(normal, world) * normal.length());
            let usual = local.sum::<DVec3>() / worlds.len() as f64;
            let axis = if usual.length() > folding.telling {
                usual.normalize()
            } else {
                let backward = folding.either_way && normals.sum::<DVec3>().dot(folding.axis) < 0.0;
                into_bone(if backward { -folding.axis } else { folding.axis }, &worlds[0])
            };
            Hinge { axis, share: if usual.length() < DEAD_STRAIGHT { 0.0 } else { usual.length().max(LEAST_SHARE) } }
        };
        let mut hinges: Vec<Hinge> = (0..chain.bones.len() - 1).map(hinge).collect();
        let (most, middle) = (hinges.iter().map(|hinge| hinge.share).fold(0.0, f64::max), hinges.len() / 2);
        for (joint, hinge) in hinges.iter_mut().enumerate() {
            hinge.share = if most > 0.0 { hinge.share / most } else { f64::from(joint == middle) };
        }
        chain.hinges = hinges;
        chain.shortest = bend::span(&poses[0], &chain.bends(&poses[0], &worlds[0], 0.0)).length();
        chain
    }

    fn bends(&self, segments: &[DVec3], world: &[DAffine3], distance: f64) -> PerBone<DQuat> {
        let hinges = self.bones.iter().zip(&self.hinges).map(|(bone, hinge)| hinge.carried_by(&world[bone.index()]));
        bend::bend(segments, &hinges.collect::<PerBone<_>>(), distance)
    }

    /// Where it ends, given world matrices.
    pub fn tip_at(&self, world: &[DAffine3]) -> DVec3 {
        match self.tip {
            Tip::Joint(joint) => world[joint.index()].translation,
            Tip::Point(point) => world[self.bones[self.bones.len() - 1].index()].transform_point3(point),
        }
    }

    /// Each bone, from its joint to the next.
    pub fn segments(&self, world: &[DAffine3]) -> PerBone<DVec3> {
        let at = |index: usize| self.bones.get(index).map(|bone| world[bone.index()].translation);
        let bone = |index: usize| {
            at(index + 1).unwrap_or_else(|| self.tip_at(world)) - world[self.bones[index].index()].translation
        };
        (0..self.bones.len()).map(bone).collect()
    }

    /// Its length when straight.
    pub fn length(&self, world: &[DAffine3]) -> f64 {
        self.segments(world).iter().map(|bone| bone.length()).sum()
    }

    /// Puts the tip as near a target as it can go, and leaves the world matrices to be updated.
    ///
    /// The chain is bent to the right span, turned about its root by `swivel`, and then aimed by the least turn.
    /// `swivel` is given the spans that it has and that it needs, and so chooses where a knee or an elbow points.
    pub fn reach(&self, posed: &mut Posed, target: DVec3, swivel: impl FnOnce(DVec3, DVec3) -> DQuat) {
        let (segments, wanted) = (self.segments(posed.world), target - posed.at(self.bones[0]));
        let bends = self.bends(&segments, posed.world, wanted.length());
        let reached = bend::span(&segments, &bends);
        let swivel = swivel(reached, wanted);
        let [from, to] = [swivel * reached, wanted].map(|span| span.normalize_or(DVec3::NEG_Y));
        let turns = [DQuat::from_rotation_arc(from, to) * swivel].into_iter().chain(bends);
        self.bones.iter().zip(turns).for_each(|(&bone, turn)| posed.turn(bone, turn));
    }
}
