//! Finding a body in a skeleton.
//!
//! The joints that shape it make a [`tree`], with its [`loose`] parts put back. Its [`mirror`] pairs the branches.
//! Of the [`poses`] that the file has, the one with the best [`stance`] shows the [`legs`], and they and the two ends
//! show its [`facing`]. The other pairs are [`arms`] or appendages, and what has no partner is the [`axis`].

mod arms;
mod axis;
mod facing;
mod hand;
mod legs;
mod loose;
mod mirror;
mod poses;
mod segments;
mod stance;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec3Swizzles};
use stride_scene::{Bounds, NodeId};

use self::axis::{Axis, first_bone};
use self::mirror::Mirror;
use self::poses::Standing;
use self::stance::Stance;
use self::tree::{Figure, Tree};
use crate::body::Links;
use crate::{Appendage, Arm, Body, Given, Leg, Side, Skeleton};

/// A joint above the pelvis in the hierarchy, with no flesh, is part of the body if it is within this share of a
/// leg's length of it. One farther off is a root on the floor.
const NEAR_THE_PELVIS: f64 = 0.3;

pub(crate) fn body(skeleton: &Skeleton, given: &Given) -> Option<Body> {
    let given = given.or_noted(skeleton.scene, &skeleton.nodes);
    let tree = Tree::of(skeleton)?;
    let standing = Standing::of(skeleton, &tree);
    let reposed = (!standing.is_rest).then(|| skeleton.in_pose(&standing.pose));
    let skeleton = reposed.as_ref().unwrap_or(skeleton);
    let figure = Figure { skeleton, tree: &tree, world: &skeleton.rest };
    let mirror = Mirror::of(figure);

    let stance = Stance::of(figure, &mirror, DVec3::Y);
    let supports = stance.limbs.iter().filter(|_| stance.poise.is_some());
    let mut legs: Vec<Leg> =
        supports.filter_map(|limb| legs::cut(figure, &mirror, &limb.chain, stance.floor)).collect();
    legs.sort_by_key(Leg::hip);
    if let Some(named) = &given.legs {
        legs = named.iter().filter_map(|&leg| legs::given(figure, &legs, leg)).collect();
    }
    let forward = given.forward.filter(|_| standing.is_rest).unwrap_or_else(|| facing::forward(figure, &mirror, &legs));
    legs::arrange(figure, &mirror, &mut legs, forward);

    let frame = Oriented::new(figure, &mirror, &legs, forward);
    let (arms, wings) = frame.arms_and_wings(&given);
    let axis = frame.axis(&legs, &arms, &wings, &given);
    let root = given.hips.unwrap_or_else(|| frame.root(&axis));
    let bounds = Bounds::of(skeleton.flesh().flat_map(|(_, flesh)| flesh.points(figure.world)))?;
    let fore = axis.snout.iter().rev().chain(&axis.head).chain(axis.neck.iter().rev());
    let mut body = Body {
        stand: standing.pose,
        stands_at_rest: standing.is_rest,
        up: standing.up,
        forward,
        floor: legs.iter().map(|leg| leg.sole.lowest(figure.world)).reduce(f64::min).unwrap_or(bounds.min.y),
        size: bounds.size().max_element(),
        upright: frame.upright,
        root,
        carriers: carriers(figure, root),
        line: fore.chain(axis.trunk.iter().rev()).chain(axis.tails.first().into_iter().flatten()).copied().collect(),
        trunk: axis.trunk,
        neck: axis.neck,
        head: axis.head,
        tails: axis.tails,
        has_mesh: skeleton.has_mesh,
        joints: links(figure, &mirror, &arms),
        legs,
        arms,
        appendages: Vec::new(),
    };
    body.appendages = frame.appendages(&body, &wings);
    Some(body)
}

/// A standing figure whose legs and front are known.
struct Oriented<'a> {
    figure: Figure<'a>,
    mirror: &'a Mirror,
    forward: DVec3,
    upright: bool,
    /// The number of pairs of legs.
    rows: usize,
    /// As [`Body::scale`].
    scale: f64,
    /// The joint in the middle that holds the hind legs, and the place between their hips.
    pelvis: NodeId,
    hips: DVec3,
    /// Each leg's hip and collar.
    limbs: Vec<NodeId>,
}

impl<'a> Oriented<'a> {
    fn new(figure: Figure<'a>, mirror: &'a Mirror, legs: &[Leg], forward: DVec3) -> Self {
        let hind: Vec<NodeId> = legs.iter().filter(|leg| leg.row == 0).map(Leg::hip).collect();
        let pelvis = hind.first().map_or(first_bone(figure), |&hip| hub(figure, mirror, hip));
        let hips =
            Bounds::of(hind.iter().map(|&hip| figure.at(hip))).map_or(figure.at(pelvis), |bounds| bounds.center());
        let rows = legs.iter().map(|leg| leg.row + 1).max().unwrap_or(0);
        let counts = |joint: &&NodeId| figure.skeleton.flesh_of(**joint).is_some();
        let beyond = |way: DVec3| {
            mirror.middle.iter().filter(counts).map(|&joint| figure.extent(joint, way)).fold(f64::MIN, f64::max)
                - hips.dot(way)
        };
        let upright = match rows {
            0 => Bounds::of(mirror.middle.iter().filter(counts).map(|&joint| figure.at(joint)))
                .is_some_and(|bounds| bounds.size().y > bounds.size().xz().length()),
            1 => beyond(DVec3::Y) > beyond(forward),
            _ => false,
        };
        let scale = legs
            .iter()
            .map(|leg| leg.length / legs.len() as f64)
            .reduce(|a, b| a + b)
            .unwrap_or(figure.tree.size / 2.0);
        let limbs = legs.iter().flat_map(|leg| leg.collar.iter().copied().chain([leg.hip()])).collect();
        Self { figure, mirror, forward, upright, rows, scale, pelvis, hips, limbs }
    }

    fn left(&self) -> DVec3 {
        DVec3::Y.cross(self.forward)
    }

    /// From the hips toward the head.
    fn heading(&self) -> DVec3 {
        if self.upright { DVec3::Y } else { self.forward }
    }

    /// The wings are given by their first joints.
    fn arms_and_wings(&self, given: &Given) -> (Vec<Arm>, Vec<NodeId>) {
        let free: Vec<[NodeId; 2]> =
            self.mirror.pairs.iter().copied().filter(|pair| !self.limbs.contains(&pair[0])).collect();
        let [pairs, wings] = arms::sort(self, &free);
        let mut arms: Vec<Arm> = match &given.arms {
            Some(named) => named.iter().filter_map(|&arm| arms::given(self, arm)).collect(),
            None => pairs.into_iter().flat_map(|pair| arms::cut(self, pair)).collect(),
        };
        arms.chunks_mut(2).for_each(|pair| pair.sort_by_key(|arm| arm.side));
        (arms, wings.into_flattened())
    }

    fn axis(&self, legs: &[Leg], arms: &[Arm], wings: &[NodeId], given: &Given) -> Axis {
        if legs.is_empty() && arms.is_empty() {
            return Axis::of_line(self.figure, self.mirror, self.heading(), given);
        }
        let front = legs.iter().filter(|leg| leg.row > 0).max_by_key(|leg| leg.row).map(Leg::hip);
        let shoulder = arms.first().map(Arm::shoulder);
        let chest = shoulder.or(front).or(wings.first().copied()).map(|joint| hub(self.figure, self.mirror, joint));
        Axis::of(self, chest, shoulder.map(|joint| self.figure.at(joint).y), given)
    }

    /// The highest joint in the hierarchy that is still part of the body.
    fn root(&self, axis: &Axis) -> NodeId {
        let (figure, tree) = (self.figure, self.figure.tree);
        let line = axis.trunk.iter().chain(&axis.neck).chain(&axis.head).copied();
        let top = line.min_by_key(|&joint| tree.upward(joint).count()).unwrap_or(self.pelvis);
        let is_body = |joint: &NodeId| {
            let is_near = figure.at(*joint).distance(figure.at(top)) < NEAR_THE_PELVIS * self.scale;
            tree[*joint].bulk > 0.0
                || is_near && !figure.skeleton.has_mesh && figure.skeleton.flesh_of(*joint).is_some()
        };
        tree.upward(top).skip(1).take_while(is_body).last().unwrap_or(top)
    }

    fn appendages(&self, body: &Body, wings: &[NodeId]) -> Vec<Appendage> {
        let (figure, tree) = (self.figure, self.figure.tree);
        let holders: BTreeSet<NodeId> = body
            .line
            .iter()
            .chain(body.tails.iter().flatten())
            .copied()
            .chain(tree.path(body.root, body.trunk[0]))
            .collect();
        let in_arm = |top: &NodeId| body.arms.iter().any(|arm| arm.shoulder() == *top || arm.collar.contains(top));
        let is_free =
            |top: &NodeId| !holders.contains(top) && !self.limbs.contains(top) && !in_arm(top) && !tree[*top].is_marker;
        let appendage = |top: NodeId| {
            let side = match self.mirror.partners[top.index()] {
                Some(other) if (figure.end(top) - figure.end(other)).dot(self.left()) < 0.0 => Side::Right,
                Some(_) => Side::Left,
                None => Side::Middle,
            };
            Appendage { side, chain: tree.chain(top).collect(), is_wing: wings.contains(&top) }
        };
        holders.iter().flat_map(|&joint| &tree[joint].children).copied().filter(is_free).map(appendage).collect()
    }
}

/// The joints between a limb's first and the middle of the body, from the middle outward.
fn collar(figure: Figure, mirror: &Mirror, first: NodeId) -> Vec<NodeId> {
    let above = figure.tree.upward(first).skip(1).take_while(|joint| mirror.partners[joint.index()].is_some());
    above.collect::<Vec<_>>().into_iter().rev().collect()
}

/// The joint in the middle that a limb hangs from.
fn hub(figure: Figure, mirror: &Mirror, first: NodeId) -> NodeId {
    let top = collar(figure, mirror, first).first().copied().unwrap_or(first);
    figure.tree[top].parent.or(figure.skeleton.scene[top].parent).unwrap_or(top)
}

/// The root, and the first joint of each part that is not below it in the scene.
fn carriers(figure: Figure, root: NodeId) -> Vec<NodeId> {
    let (scene, mut carriers) = (figure.skeleton.scene, vec![root]);
    let mut joints: Vec<NodeId> = figure.tree.family(root).skip(1).collect();
    joints.sort_unstable();
    for joint in joints.into_iter().filter(|&joint| scene[joint].parent != figure.tree[joint].parent) {
        if scene.ancestors(joint).all(|above| !carriers.contains(&above)) {
            carriers.push(joint);
        }
    }
    carriers
}

fn links(figure: Figure, mirror: &Mirror, arms: &[Arm]) -> BTreeMap<NodeId, Links> {
    let mut partners = mirror.partners.clone();
    // Fingers are too alike to be paired by their build, if the two hands are held differently.
    for [left, right] in arms.as_chunks().0.iter().filter(|[left, right]| left.fingers.len() == right.fingers.len()) {
        let fingers = left.fingers.iter().zip(&right.fingers);
        for (&a, &b) in fingers.flat_map(|(a, b)| a.palm.iter().chain(&a.joints).zip(b.palm.iter().chain(&b.joints))) {
            (partners[a.index()], partners[b.index()]) = (Some(b), Some(a));
        }
    }
    let links = |&joint: &NodeId| {
        let tip = figure.world[joint.index()].inverse().transform_point3(figure.tip(joint));
        let tip = Some(tip).filter(|tip| tip.is_finite() && figure.tip(joint) != figure.at(joint));
        (joint, Links { parent: figure.tree[joint].parent, partner: partners[joint.index()], tip })
    };
    figure.tree.joints.iter().map(links).collect()
}
