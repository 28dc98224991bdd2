//! A leg: the bones that bend, the foot that is planted, and its sole.

use glam::{DAffine3, DVec3};
use stride_scene::{NodeId, Pose, Scene};

use crate::{Flesh, Segment, Side, Skeleton};

/// A last bone that drops by this share of its leg's length is a shin with no foot.
const SHIN: f64 = 0.35;
/// A bone within this share of a leg's length of a detached foot only marks the leg's end.
const MARKER: f64 = 0.1;
/// With no mesh, a foot that is shorter than this share of its leg is a point.
const POINT: f64 = 0.02;
/// The sole is the flesh within these shares of the leg's length of the lowest: a foot's own, and a shin's.
const SOLE: (f64, f64) = (0.04, 0.05);
/// Flesh beyond this share of a foot's length is its tip, which touches as it rolls.
const TIP: f64 = 0.85;
/// On a leg with no foot, the flesh within these shares of its length of its end: all of it, and what is low.
const SHOE: (f64, f64) = (0.15, 0.6);

/// A chain of bones from a hip to the ground.
#[derive(Clone, Debug)]
pub struct Leg {
    /// From the hip down, without the foot. Each is the parent of the next, and there is at least one.
    pub bones: Vec<NodeId>,
    /// The joint that is planted. For [`Ankle::Bare`] it is the last bone.
    pub foot: NodeId,
    /// The ball of the foot.
    pub toe: Option<NodeId>,
    /// How the bones meet the foot.
    pub ankle: Ankle,
    /// Whether it ends in a point, as an insect's does, and not in a foot that lies on the ground.
    pub pointed: bool,
    /// From the hip to the ankle when straight, in metres.
    pub length: f64,
    /// The points that can touch the ground; never empty.
    pub sole: Flesh,
    /// The side that it is on.
    pub side: Side,
    /// Its place among the legs of that side, counted from the back.
    pub row: usize,
    /// The bones that lead out from the trunk to its hip.
    pub collar: Vec<NodeId>,
    /// Its bones, with those that only twist told apart: a thigh and a shin, and for many animals more.
    pub segments: Vec<Segment>,
}

/// How a leg's last bone meets its foot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ankle {
    /// The foot is its child.
    Joint,
    /// The foot is elsewhere in the hierarchy, as IK rigs have it, and belongs at this point of the last bone.
    Detached(DVec3),
    /// There is no joint below the last bone, which ends at this point of its own space.
    Bare(DVec3),
}

impl Leg {
    /// The leg from one joint to another, if there are bones of some length between them.
    pub fn over(skeleton: &Skeleton, hip: NodeId, foot: NodeId, toe: Option<NodeId>) -> Option<Self> {
        let scene = skeleton.scene;
        let is_bare = skeleton.has_mesh
            && skeleton.children(foot).next().is_none()
            && skeleton
                .far_end(foot)
                .is_some_and(|end| (skeleton.at(foot) - end).y > SHIN * skeleton.at(hip).distance(end));
        let last = if hip == foot || scene.ancestors(foot).any(|ancestor| ancestor == hip) {
            if is_bare || hip == foot { foot } else { scene[foot].parent? }
        } else {
            // The last bone is the one nearest the foot, apart from any that only marks its end.
            let span = skeleton.at(hip).distance(skeleton.at(foot));
            let distance = |&bone: &NodeId| skeleton.at(bone).distance(skeleton.at(foot));
            let bones = skeleton.family(hip).filter(|bone| distance(bone) > MARKER * span);
            bones.min_by(|a, b| distance(a).total_cmp(&distance(b)))?
        };
        let mut bones = vec![last];
        bones.extend(scene.ancestors(last).take_while(|&ancestor| ancestor >= hip));
        bones.reverse();
        Self::new(skeleton, bones, Some(foot).filter(|&foot| foot != last), toe, std::slice::from_ref(&skeleton.rest))
    }

    /// `worlds` are poses in which the foot is on the ground at least once. With no foot, the leg is bare.
    pub(crate) fn new(
        skeleton: &Skeleton,
        bones: Vec<NodeId>,
        foot: Option<NodeId>,
        toe: Option<NodeId>,
        worlds: &[Vec<DAffine3>],
    ) -> Option<Self> {
        let last = *bones.last()?;
        let in_last = |point: DVec3| skeleton.rest[last.index()].inverse().transform_point3(point);
        let (ankle, end) = match foot {
            Some(foot) if skeleton.scene[foot].parent == Some(last) => (Ankle::Joint, skeleton.at(foot)),
            Some(foot) => (Ankle::Detached(in_last(skeleton.at(foot))), skeleton.at(foot)),
            None => {
                let end = skeleton.far_end(last)?;
                (Ankle::Bare(in_last(end)), end)
            }
        };
        let joints: Vec<DVec3> = bones.iter().map(|&bone| skeleton.at(bone)).chain([end]).collect();
        let length: f64 = joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        if !(length > 1e-9 && in_last(end).is_finite()) {
            return None;
        }

        let mut sole = Flesh::default();
        for flesh in
            foot.into_iter().flat_map(|foot| skeleton.family(foot)).filter_map(|joint| skeleton.flesh_of(joint))
        {
            sole.take_from(flesh, &skeleton.rest, |_| true);
        }
        let pointed =
            sole.points(&skeleton.rest).all(|point| !skeleton.has_mesh && point.distance(end) < POINT * length);
        let bottom = sole.lowest(&skeleton.rest).min(end.y);
        // The top of a foot never touches the ground, but for its very end.
        let far = sole.points(&skeleton.rest).map(|point| point.distance(end)).fold(0.0, f64::max);
        let touches =
            |point: DVec3| !skeleton.has_mesh || point.y < bottom + SOLE.0 * length || point.distance(end) > TIP * far;
        let whole_foot = std::mem::take(&mut sole);
        sole.take_from(&whole_foot, &skeleton.rest, touches);
        let in_foot = skeleton.scene.below(foot.as_slice());
        let shin = skeleton.family(last).filter(|joint| skeleton.has_mesh && !in_foot[joint.index()]);
        for shin in shin.filter_map(|joint| skeleton.flesh_of(joint)) {
            let lowest = shin.lowest(&skeleton.rest).min(bottom + SOLE.1 * length);
            let near = |point: DVec3| match pointed {
                // A shin may end in a shoe that has no bone.
                true => {
                    point.distance(end) < SHOE.0 * length
                        || point.y < lowest + SOLE.1 * length && point.distance(end) < SHOE.1 * length
                }
                false => point.y < bottom + SOLE.1 * length,
            };
            sole.take_from(shin, &skeleton.rest, near);
        }
        let foot = foot.unwrap_or(last);
        if sole.is_empty() {
            sole.push(last, in_last(end));
        } else if !skeleton.has_mesh && !pointed {
            add_heel(&mut sole, foot, worlds);
        }
        let segments = bones.iter().map(|&joint| Segment { joint, twists: Vec::new() }).collect();
        Some(Self {
            bones,
            foot,
            toe,
            ankle,
            pointed,
            length,
            sole,
            side: Side::Middle,
            row: 0,
            collar: Vec::new(),
            segments,
        })
    }

    /// For a skeleton with no mesh, moves the heel to where some poses have it.
    pub(crate) fn find_heel(&mut self, worlds: &[Vec<DAffine3>]) {
        if !self.pointed && self.sole.pop() {
            add_heel(&mut self.sole, self.foot, worlds);
        }
    }

    /// For a skeleton with no mesh, drops the heel, which is only a guess.
    pub fn drop_heel(&mut self) {
        _ = !self.pointed && self.sole.pop();
    }

    /// Its first joint.
    pub fn hip(&self) -> NodeId {
        self.bones[0]
    }

    /// Where the foot's joint is in a pose, given its world matrices.
    pub fn foot_at(&self, world: &[DAffine3]) -> DVec3 {
        self.foot_from(world[self.foot.index()])
    }

    /// The same as [`Leg::foot_at`], without posing the rest of the scene.
    pub fn foot_in(&self, scene: &Scene, pose: &Pose) -> DVec3 {
        self.foot_from(pose.world_of(scene, self.foot))
    }

    fn foot_from(&self, matrix: DAffine3) -> DVec3 {
        match self.ankle {
            Ankle::Bare(end) => matrix.transform_point3(end),
            Ankle::Joint | Ankle::Detached(_) => matrix.translation,
        }
    }

    /// Where the last bone ends. It differs from [`Leg::foot_at`] only if a detached foot has strayed.
    pub fn end_at(&self, world: &[DAffine3]) -> DVec3 {
        match self.ankle {
            Ankle::Detached(end) => world[self.bones[self.bones.len() - 1].index()].transform_point3(end),
            Ankle::Joint | Ankle::Bare(_) => self.foot_at(world),
        }
    }
}

/// A skeleton has no heel, so put one under the ankle in the pose where the foot stands flattest.
fn add_heel(sole: &mut Flesh, foot: NodeId, worlds: &[Vec<DAffine3>]) {
    let unrest = |world: &&Vec<DAffine3>| world[foot.index()].translation.y + sole.lowest(world);
    if let Some(world) = worlds.iter().min_by(|a, b| unrest(a).total_cmp(&unrest(b))) {
        let matrix = world[foot.index()];
        let heel = matrix.inverse().transform_point3(matrix.translation.with_y(sole.lowest(world)));
        if heel.is_finite() {
            sole.push(foot, heel);
        }
    }
}
