//! Finding legs from shape and motion, never from names.
//!
//! A leg is a limb whose flesh reaches the floor, that is about as long as the longest such limb, and that has a
//! twin. Those three tests rule out arms, fangs and tails; control bones carry no flesh and so never count.

use std::collections::BTreeMap;

use glam::DAffine3;
use stride_scene::{NodeId, Pose};

use crate::{Leg, Skeleton};

/// Flesh this near the floor, as a share of the body's height, touches it.
const TOUCHING: f64 = 0.06;
/// The first joint this near the floor, as a share of its leg's length, is the foot.
const FOOT_HEIGHT: f64 = 0.2;
/// Anything with more limbs on the floor is a cloth or a heap, and too slow to sort out.
const MOST_LIMBS: usize = 256;

impl Skeleton<'_> {
    /// Its legs as it stands at rest or, failing that, in the first clip that shows any.
    pub fn legs(&self) -> Vec<Leg> {
        const CLIPS_TRIED: usize = 8;
        let in_clips = self.scene.clips.iter().take(CLIPS_TRIED).map(|clip| {
            let pose = |step: u8| Pose::at(self.scene, clip, clip.duration * f64::from(step) / 12.0);
            self.legs_in(&(0..12).map(|step| pose(step).world(self.scene)).collect::<Vec<_>>())
        });
        let at_rest = self.legs_in(std::slice::from_ref(&self.rest));
        std::iter::once(at_rest).chain(in_clips).find(|legs| !legs.is_empty()).unwrap_or_default()
    }

    /// The legs that it walks on in some poses, given as world matrices.
    ///
    /// The rest pose shows them best, as feet lie flat there and hands are out of the way. It is overruled if its legs
    /// do not come down in the poses, or if more limbs of their size do, as in a crawl.
    pub fn legs_for(&self, worlds: &[Vec<DAffine3>]) -> Vec<Leg> {
        let (standing, walking) = (self.legs(), self.legs_in(worlds));
        let (floor, ceiling) = self.extent(worlds);
        let down = |leg: &Leg, within: f64| {
            worlds.iter().filter(|world| leg.sole.lowest(world) < floor + within * (ceiling - floor)).count()
        };
        let longest = standing.iter().map(|leg| leg.length).fold(0.0, f64::max);
        let bears_weight = |leg: &&Leg| leg.length > 0.7 * longest && 5 * down(leg, 0.02) > worlds.len();
        let is_overruled = standing.iter().any(|leg| down(leg, 0.1) == 0)
            || walking.iter().filter(bears_weight).count() > standing.len();
        // Where the two agree, the poses show better how a foot with no mesh lies.
        let agree =
            walking.iter().map(|leg| (&leg.bones, leg.foot)).eq(standing.iter().map(|leg| (&leg.bones, leg.foot)));
        if standing.is_empty() || !walking.is_empty() && (is_overruled || agree) { walking } else { standing }
    }

    /// The legs that touch the floor in any of some poses.
    fn legs_in(&self, worlds: &[Vec<DAffine3>]) -> Vec<Leg> {
        let mut search = Search::new(self, worlds);
        let limbs = search.limbs();
        if limbs.len() > MOST_LIMBS {
            return Vec::new();
        }
        limbs.iter().for_each(|limb| search.attach_if_loose_foot(limb));
        let found: Vec<Found> = search.limbs().into_iter().filter_map(|limb| search.leg(limb)).collect();
        let twinned = found.iter().filter(|one| found.iter().any(|other| one.is_twin_of(other)));
        let mut legs: Vec<Leg> = twinned.map(|found| found.leg.clone()).collect();
        let longest = legs.iter().map(|leg| leg.length).fold(0.0, f64::max);
        legs.retain(|leg| leg.length > 0.4 * longest);
        legs.sort_by_key(|leg| leg.hip());
        legs
    }
}

/// A limb that may be a leg.
struct Found {
    leg: Leg,
    /// Of the whole limb, as twins may differ in where their hips and ankles are taken to be.
    length: f64,
    height: f64,
}

impl Found {
    fn is_twin_of(&self, other: &Self) -> bool {
        let alike = |a: f64, b: f64| (a - b).abs() < 0.15 * self.length;
        self.leg.foot != other.leg.foot && alike(self.length, other.length) && alike(self.height, other.height)
    }
}

struct Search<'a> {
    skeleton: &'a Skeleton<'a>,
    worlds: &'a [Vec<DAffine3>],
    floor: f64,
    height: f64,
    /// The hierarchy, with detached feet put back under their shins.
    parents: BTreeMap<NodeId, NodeId>,
    /// By node index, how near the floor its own flesh comes, and that of its whole family.
    lowest_flesh: Vec<f64>,
    lowest_in_family: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(skeleton: &'a Skeleton<'a>, worlds: &'a [Vec<DAffine3>]) -> Self {
        let (floor, ceiling) = skeleton.extent(worlds);
        let parents: BTreeMap<_, _> =
            skeleton.nodes.iter().filter_map(|&id| Some((id, skeleton.scene[id].parent?))).collect();
        let mut lowest_flesh = vec![f64::INFINITY; skeleton.rest.len()];
        for (joint, flesh) in skeleton.flesh() {
            lowest_flesh[joint.index()] =
                worlds.iter().map(|world| flesh.lowest(world)).fold(f64::INFINITY, f64::min) - floor;
        }
        let mut lowest_in_family = lowest_flesh.clone();
        for (child, parent) in parents.iter().rev() {
            lowest_in_family[parent.index()] = lowest_in_family[parent.index()].min(lowest_in_family[child.index()]);
        }
        Self { skeleton, worlds, floor, height: ceiling - floor, parents, lowest_flesh, lowest_in_family }
    }

    /// Each unbranched run of joints, top first, from the trunk to flesh on the floor.
    fn limbs(&self) -> Vec<Vec<NodeId>> {
        let mut branches: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
        let mut roots = Vec::new();
        for (joint, _) in
            self.skeleton.flesh().filter(|&(joint, _)| self.lowest_flesh[joint.index()] < TOUCHING * self.height)
        {
            let mut child = joint;
            while let Some(&parent) = self.parents.get(&child) {
                let siblings = branches.entry(parent).or_default();
                if siblings.contains(&child) {
                    break;
                }
                siblings.push(child);
                child = parent;
            }
            if !self.parents.contains_key(&child) && !roots.contains(&child) {
                roots.push(child);
            }
        }
        // A twist bone beside a foot may come near the floor, but not as near as the foot.
        let lowest = |joint: NodeId| self.lowest_in_family[joint.index()];
        let forks = |joint: NodeId| -> Vec<NodeId> {
            let all = branches.get(&joint).cloned().unwrap_or_default();
            let least = all.iter().map(|&child| lowest(child)).fold(f64::INFINITY, f64::min);
            let counts = |child: &NodeId| branches.contains_key(child) || lowest(*child) < least + 0.025 * self.height;
            all.into_iter().filter(counts).collect()
        };

        let (mut limbs, mut open) = (Vec::new(), roots.into_iter().map(|root| vec![root]).collect::<Vec<_>>());
        while let Some(mut limb) = open.pop() {
            let end = limb[limb.len() - 1];
            match forks(end)[..] {
                [] => limbs.push(limb),
                [only] => {
                    limb.push(only);
                    open.push(limb);
                }
                [first, ..] if self.forks_into_toes(&limb) => {
                    limb.push(first);
                    limbs.push(limb);
                }
                ref several => open.extend(several.iter().map(|&child| vec![child])),
            }
        }
        limbs
    }

    /// A fork is a foot, and not a pelvis, if the limb has come down to it.
    fn forks_into_toes(&self, limb: &[NodeId]) -> bool {
        let highest = limb.iter().map(|&joint| self.lowest_joint(joint)).fold(0.0, f64::max);
        limb.len() > 2 && self.lowest_joint(limb[limb.len() - 1]) < 0.35 * highest
    }

    /// IK rigs keep feet beside the skeleton. Such a foot belongs to the last bone of the chain that ends nearest it.
    fn attach_if_loose_foot(&mut self, limb: &[NodeId]) {
        let skeleton = self.skeleton;
        let Some(mut foot) = limb.iter().copied().find(|&joint| skeleton.flesh_of(joint).is_some()) else { return };
        // A bare joint above the flesh is the ankle, and one on the floor a control.
        while let Some(ankle) = skeleton.scene[foot].parent.filter(|parent| limb.contains(parent))
            && skeleton.at(ankle).y > skeleton.at(foot).y
        {
            foot = ankle;
        }
        if !skeleton.has_mesh || limb.iter().any(|&joint| self.lowest_joint(joint) > 0.15 * self.height) {
            return;
        }
        let is_shin = |bone: NodeId| {
            self.lowest_joint(bone) > self.lowest_joint(foot) + 0.08 * self.height
                && skeleton
                    .family(bone)
                    .all(|member| member != foot && (member == bone || skeleton.flesh_of(member).is_none()))
        };
        let shins = skeleton.flesh().filter(|&(bone, _)| is_shin(bone)).filter_map(|(bone, flesh)| {
            let ends = flesh.points(&skeleton.rest).chain(skeleton.children(bone).map(|end| skeleton.at(end)));
            Some((ends.map(|point| point.distance(skeleton.at(foot))).reduce(f64::min)?, bone))
        });
        if let Some((gap, shin)) = shins.min_by(|a, b| a.0.total_cmp(&b.0))
            && gap < 0.08 * self.height
            && std::iter::successors(Some(&shin), |joint| self.parents.get(joint)).all(|&above| above != foot)
        {
            self.parents.insert(foot, shin);
        }
    }

    fn leg(&self, mut limb: Vec<NodeId>) -> Option<Found> {
        let skeleton = self.skeleton;
        // The tip of a chain carries no flesh, so the search stopped short of it.
        let end = *limb.last()?;
        let lower = |a: &NodeId, b: &NodeId| self.lowest_joint(*a).total_cmp(&self.lowest_joint(*b));
        limb.extend(skeleton.children(end).min_by(lower).filter(|&tip| self.lowest_joint(tip) < 0.15 * self.height));

        let bone = |index: usize| skeleton.at(limb[index + 1]) - skeleton.at(limb[index]);
        let tail = self.lowest_joint(limb[limb.len() - 1]).max(0.0);
        let total = (0..limb.len() - 1).map(|index| bone(index).length()).sum::<f64>() + tail;
        let is_low = |&joint: &NodeId| self.lowest_joint(joint) < FOOT_HEIGHT * total;
        // A spider's hips are low too, so look for the foot below the highest joint.
        let peak = (0..limb.len()).max_by(|&a, &b| lower(&limb[a], &limb[b]))?;
        let remaining = |from: usize| (from..limb.len() - 1).map(|index| bone(index).length()).sum::<f64>();
        // What follows a long thigh and a long shin is a foot, even if it rests on tiptoe or in the air.
        let ends_two_long_bones =
            |index: usize| peak == 0 && (index - 2..index).all(|above| bone(above).length() > 0.3 * total);
        let is_foot = |&index: &usize| {
            let rest = remaining(index);
            is_low(&limb[index]) && rest < 0.22 * total + tail
                || ends_two_long_bones(index) && rest < 0.27 * total && rest > 0.0
        };
        let foot = (peak + 1..limb.len()).find(|index| *index >= 2 && is_foot(index));
        let ankle = foot.unwrap_or(limb.len());

        // Collar bones and the like lead out to the hip, and do not swing with the leg.
        let from_the_middle = skeleton.scene[limb[0]].rest.translation.length() < 1e-6;
        let is_collar = |index: usize| {
            let (along, leads_out) = (bone(index), index == 0 && from_the_middle);
            let is_level = along.y.abs() < 0.75 * along.length();
            along.length() < if leads_out || is_level { 0.25 } else { 0.1 } * total
        };
        let hip = (0..ankle.checked_sub(2)?).find(|&index| !is_collar(index)).unwrap_or(ankle - 2);
        // Below a foot with no flesh of its own comes the whole shoe, which does not bend.
        let bends = |toe: &NodeId| {
            let is_bone = skeleton.children(*toe).next().is_some() || skeleton.flesh_of(*toe).is_some();
            is_bone && skeleton.flesh_of(limb[ankle]).is_some()
        };
        let toe = limb.get(ankle + 1).copied().filter(bends);
        let leg = Leg::new(skeleton, limb[hip..ankle].to_vec(), foot.map(|index| limb[index]), toe, self.worlds)?;
        let length = if foot.is_some() { total } else { leg.length };
        Some(Found { leg, length, height: self.lowest_joint(limb[0]) })
    }

    fn lowest_joint(&self, joint: NodeId) -> f64 {
        self.worlds.iter().map(|world| world[joint.index()].translation.y).fold(f64::INFINITY, f64::min) - self.floor
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use stride_scene::{Node, Scene, Transform};

    use super::*;

    /// A bare skeleton: hips at the origin, and chains that hang from them, given as offsets from joint to joint.
    fn skeleton(chains: &[&[[f64; 3]]]) -> Scene {
        let mut scene = Scene::default();
        let hips = scene.add_node(Node::new("hips", None, Transform::IDENTITY));
        for chain in chains {
            chain.iter().enumerate().fold(hips, |parent, (index, &offset)| {
                scene.add_node(Node::new(
                    index.to_string(),
                    Some(parent),
                    Transform::from_translation(DVec3::from(offset)),
                ))
            });
        }
        scene
    }

    /// The place in its chain of each leg's hip and foot.
    fn legs(chains: &[&[[f64; 3]]]) -> Vec<String> {
        let scene = skeleton(chains);
        let legs = Skeleton::new(&scene, None).legs();
        legs.iter().map(|leg| format!("{} to {}", scene[leg.hip()].name, scene[leg.foot].name)).collect()
    }

    const SPINE: &[[f64; 3]] = &[[0.0, 0.2, 0.0], [0.0, 0.3, 0.0], [0.0, 0.3, 0.0]];

    fn leg(side: f64) -> [[f64; 3]; 4] {
        [[0.1 * side, 0.0, 0.0], [0.0, -0.45, 0.02], [0.0, -0.45, -0.02], [0.0, -0.07, 0.14]]
    }

    #[test]
    fn a_tail_on_the_floor_has_no_twin_and_a_marker_below_it_is_no_floor() {
        let tail = [[0.0, 0.0, -0.1], [0.0, -0.3, -0.5], [0.0, -0.3, -0.5], [0.0, -0.35, -0.5]];
        assert_eq!(legs(&[SPINE, &leg(1.0), &leg(-1.0), &tail, &[[0.0, -1.5, 0.0]]]), ["0 to 2"; 2]);
    }

    #[test]
    fn a_bone_from_the_middle_of_the_pelvis_is_no_thigh_however_steep() {
        let leg = |x: f64| [[0.0; 3], [x, -0.13, 0.04], [x, -0.4, 0.0], [x, -0.4, 0.0], [0.0, -0.03, 0.13]];
        assert_eq!(legs(&[SPINE, &leg(0.12), &leg(-0.07)]), ["1 to 3"; 2]);
    }

    #[test]
    fn a_long_foot_on_tiptoe_is_still_a_foot() {
        let leg =
            |x: f64| [[x, 0.0, 0.0], [0.0, -0.45, 0.02], [0.0, -0.45, -0.02], [0.0, -0.2, 0.05], [0.0, -0.08, 0.04]];
        assert_eq!(legs(&[SPINE, &leg(0.1), &leg(-0.1)]), ["0 to 2"; 2]);
    }

    #[test]
    fn a_spider_stands_on_its_tips_and_not_on_its_fangs() {
        let leg = |x: f64| [[0.1 * x, 0.0, 0.0], [0.4 * x, 0.3, 0.0], [0.4 * x, -0.2, 0.0], [0.1 * x, -0.3, 0.0]];
        let fang = |x: f64| [[0.03 * x, 0.0, 0.1], [0.0, -0.05, 0.1], [0.0, -0.14, 0.0]];
        assert_eq!(legs(&[&leg(1.0), &leg(-1.0), &fang(1.0), &fang(-1.0)]), ["0 to 3"; 2]);
    }
}
