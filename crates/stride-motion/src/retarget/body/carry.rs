//! Carrying one pose over, from the source's world matrices to the target's own transforms.

use glam::{DAffine3, DQuat, DVec3};
use stride_anatomy::{Leg, Segment};
use stride_scene::{NodeId, Pose};

use super::Acted;
use super::arms::wrist;
use super::feet::KeptTilts;
use super::parts::Parts;
use super::reference::{Reference, Straight};
use super::twist::Twisting;
use crate::legs::Creature;
use crate::posed::{Posed, matrices};
use crate::puppet::Puppet;
use crate::space::{Handles, ParentSpace, Placement};
use crate::take::Take;

/// All that is the same in each frame.
pub(super) struct Carrying<'a> {
    source: &'a Puppet<'a>,
    target: &'a Puppet<'a>,
    parts: &'a Parts<'a>,
    theirs: Reference,
    ours: Reference,
    /// The source's joints that any follows.
    leaders: Vec<NodeId>,
    twisting: Twisting,
    rolling: KeptTilts,
    /// The height of the source's floor.
    floor: f64,
    hierarchy: Vec<(NodeId, Option<NodeId>)>,
    /// The target's body as it stands, with all else at rest.
    base: Pose,
    /// By the target's node index: whether it goes with the body, and the space of its parent in the base pose.
    in_body: Vec<bool>,
    spaces: Vec<ParentSpace>,
    /// For legs that are not alike.
    creature: Option<Creature>,
    /// The target's size over the source's.
    pub(super) factor: f64,
    /// Where the middles of the two bodies are when they stand tall on their floors.
    homes: [DVec3; 2],
}

impl<'a> Carrying<'a> {
    /// `floor` is the height of the source's.
    pub(super) fn new(acted: &'a Acted, target: &'a Puppet, parts: &'a Parts, floor: f64) -> Self {
        let (source, straight) =
            (acted.puppet, Straight { legs: parts.legs_alike, arms: parts.arms_alike, tails: true });
        let leads = parts.leads.iter().flatten().flat_map(|lead| [lead.from, lead.toward]);
        let mut leaders: Vec<NodeId> =
            leads.chain(parts.legs.iter().flat_map(|[leg, _]| [hub(source, leg), leg.foot])).collect();
        leaders.sort_unstable();
        leaders.dedup();
        let (scene, hierarchy, mut base) = (target.scene, hierarchy(target), Pose::rest(target.scene));
        let (rest, mut in_body) = (base.world(scene), vec![false; scene.nodes.len()]);
        for &(node, parent) in &hierarchy {
            in_body[node.index()] = node == target.body.root || parent.is_some_and(|it| in_body[it.index()]);
            base[node] = if in_body[node.index()] { target.body.stand[node] } else { base[node] };
        }
        let space = |parent: NodeId| (if in_body[parent.index()] { &target.stand } else { &rest })[parent.index()];
        let spaces =
            scene.nodes.iter().map(|it| ParentSpace::new(it.parent.map_or(DAffine3::IDENTITY, space))).collect();
        let [their_size, our_size] = [source, target].map(|it| size(it, parts.legs_alike));
        let [their_home, our_home] = [source, target].map(|it| home(it, parts.legs_alike));
        Self {
            source,
            target,
            parts,
            theirs: Reference::new(source, straight, Some(acted)),
            ours: Reference::new(target, straight, None),
            leaders,
            twisting: Twisting::new(target, parts),
            rolling: KeptTilts::new(source, target, parts),
            floor,
            hierarchy,
            base,
            in_body,
            spaces,
            creature: target.creature(&[]).filter(|_| !parts.legs_alike),
            factor: our_size / their_size,
            homes: [their_home + DVec3::Y * floor, our_home],
        }
    }

    /// The target as the source is in one frame.
    pub(super) fn pose(&self, world: &[DAffine3]) -> Pose {
        let (target, scene, theirs) = (self.target, self.target.scene, self.their_turns(world));
        let led = |lead: &super::parts::Lead| theirs[lead.from.index()].slerp(theirs[lead.toward.index()], lead.share);
        let mut turns: Vec<Option<DQuat>> = self.parts.leads.iter().map(|lead| lead.as_ref().map(led)).collect();
        self.twisting.share(&mut turns);

        // Each node's turn from where it stands, and its place, at first with the root where it stands.
        let mut placed = vec![Placement::default(); scene.nodes.len()];
        for &(node, parent) in &self.hierarchy {
            let (above, stood) = parent.map_or_else(Default::default, |it| (placed[it.index()], target.at(it)));
            placed[node.index()] = Placement {
                position: above.position + above.rotation * (target.at(node) - stood),
                rotation: turns[node.index()].map_or(above.rotation, |turn| turn * self.ours.bend(node)),
            };
        }
        let strayed = middle(self.source, |joint| world[joint.index()].translation) - self.homes[0];
        let shift = self.homes[1] + strayed * self.factor - middle(target, |joint| placed[joint.index()].position);

        let mut pose = self.base.clone();
        for &(node, in_flesh) in self.hierarchy.iter().filter(|(node, _)| self.in_body[node.index()]) {
            let (own, space, local) = (placed[node.index()], &self.spaces[node.index()], &mut pose[node]);
            let Some(parent) = scene[node].parent.filter(|parent| self.in_body[parent.index()]) else {
                let turned = DAffine3::from_quat(own.rotation) * target.stand[node.index()];
                *local = space.local(DAffine3 { translation: own.position + shift, ..turned }, local.scale);
                continue;
            };
            let (above, is_detached) = (placed[parent.index()], in_flesh != Some(parent));
            if turns[node.index()].is_some() || is_detached {
                local.rotation = (space.turn(above.rotation.inverse() * own.rotation) * local.rotation).normalize();
            }
            if is_detached {
                local.translation =
                    space.point(target.at(parent) + above.rotation.inverse() * (own.position - above.position));
            }
        }
        self.place_feet(&mut pose, world, &theirs);
        pose
    }

    /// How each of the source's joints has turned from the reference, by node index.
    fn their_turns(&self, world: &[DAffine3]) -> Vec<DQuat> {
        let (source, mut turns) = (self.source, vec![DQuat::IDENTITY; world.len()]);
        self.leaders.iter().for_each(|&joint| turns[joint.index()] = self.theirs.turn(joint, &world[joint.index()]));
        // A limb that stretches, or whose foot has strayed, points at where its next joint really is.
        let mut aim =
            |theirs: &[Segment], ours: &[Segment], base: Option<NodeId>, end: &dyn Fn(&[DAffine3]) -> DVec3| {
                let is_whole = theirs.len() != ours.len();
                for (index, Segment { joint, .. }) in
                    theirs.iter().enumerate().take(if is_whole { 1 } else { usize::MAX })
                {
                    let next = theirs.get(index + 1).filter(|_| !is_whole);
                    let way = |world: &[DAffine3]| {
                        next.map_or_else(|| end(world), |it| world[it.joint.index()].translation)
                            - world[joint.index()].translation
                    };
                    let turn = turns[base.filter(|_| is_whole).unwrap_or(*joint).index()];
                    let stood = self.theirs.bend(*joint) * way(&source.stand);
                    if let Some((from, to)) = (turn * stood).try_normalize().zip(way(world).try_normalize()) {
                        turns[joint.index()] = DQuat::from_rotation_arc(from, to) * turn;
                    }
                }
            };
        for [their, our] in &self.parts.legs {
            aim(&their.segments, &our.segments, Some(hub(source, their)), &|world| their.foot_at(world));
        }
        for [their, our] in &self.parts.arms {
            aim(&their.segments, &our.segments, None, &|world| wrist(source, their, world));
        }
        self.rolling.level(self.parts, (world, self.floor), &mut turns);
        turns
    }

    /// Takes the feet of legs that are not alike as far from where they stand as the source's are.
    fn place_feet(&self, pose: &mut Pose, source: &[DAffine3], turns: &[DQuat]) {
        let Some(creature) = &self.creature else { return };
        let mut world = matrices(self.target.scene);
        let mut posed = Posed::new(self.target.scene, pose, &mut world, &creature.nodes);
        let span = |leg: &Leg, world: &[DAffine3]| leg.foot_at(world) - world[leg.hip().index()].translation;
        for (limb, [their, our]) in creature.limbs.iter().zip(&self.parts.legs) {
            let trunk = turns[hub(self.source, their).index()];
            let strays = span(their, source) - trunk * span(their, &self.source.stand);
            let position = posed.at(our.hip()) + trunk * span(our, &self.target.stand) + strays * self.factor;
            if self.parts.leader(our.hip()).is_some() {
                let foot = Placement { position, ..limb.placement(posed.world) };
                limb.reach(&mut posed, foot);
            }
        }
    }

    /// Turns a take that faces +Z to face as the target does.
    pub(super) fn face_own_front(&self, take: &mut Take) {
        let (target, forward) = (self.target, self.target.body.forward);
        let quarters = (libm::atan2(forward.x, forward.z) / std::f64::consts::FRAC_PI_2).round();
        if quarters != 0.0 && !target.is_lopsided() {
            let (turn, handles) =
                (DQuat::from_rotation_y(quarters * std::f64::consts::FRAC_PI_2), Handles::these(&target.body.carriers));
            take.poses.iter_mut().for_each(|pose| handles.carry(target.scene, pose, turn, DVec3::ZERO));
        }
    }
}

/// Every node with the one that it hangs from in the flesh, each after that one.
pub(super) fn hierarchy(puppet: &Puppet) -> Vec<(NodeId, Option<NodeId>)> {
    let (scene, body) = (puppet.scene, &puppet.body);
    let parent = |node: NodeId| {
        let own = scene[node].parent;
        // Nodes that are no joints may lie between two that are, and go with them.
        let is_attached = |parent: &NodeId| {
            scene.ancestors(node).find(|&it| it == *parent || body.parent(it).is_some()) == Some(*parent)
        };
        body.parent(node).filter(|parent| node != body.root && !is_attached(parent)).or(own)
    };
    let mut children = vec![Vec::new(); scene.nodes.len()];
    let mut order = Vec::with_capacity(scene.nodes.len());
    for (node, parent) in scene.node_ids().map(|node| (node, parent(node))) {
        parent.map_or(&mut order, |parent| &mut children[parent.index()]).push((node, parent));
    }
    let mut done = 0;
    while let Some(&(node, _)) = order.get(done) {
        order.append(&mut children[node.index()]);
        done += 1;
    }
    order
}

/// The joint of the trunk that a leg hangs from.
fn hub(puppet: &Puppet, leg: &Leg) -> NodeId {
    puppet.body.parent(leg.collar.first().copied().unwrap_or(leg.hip())).unwrap_or(puppet.body.root)
}

/// Between the hips or, with no legs, along the body.
fn middle(puppet: &Puppet, at: impl Fn(NodeId) -> DVec3) -> DVec3 {
    match &puppet.body.legs[..] {
        [] => puppet.body.line.iter().map(|&joint| at(joint)).sum::<DVec3>() / puppet.body.line.len() as f64,
        legs => legs.iter().map(|leg| at(leg.hip())).sum::<DVec3>() / legs.len() as f64,
    }
}

/// What travel is measured by: the length of straight legs, or how far others reach from hip to ground as they stand.
fn size(puppet: &Puppet, straight: bool) -> f64 {
    let (body, stand) = (&puppet.body, &puppet.stand);
    let reach = |leg: &Leg| puppet.at(leg.hip()).distance(leg.foot_at(stand).with_y(0.0));
    if straight || body.legs.is_empty() {
        body.scale()
    } else {
        body.legs.iter().map(reach).sum::<f64>() / body.legs.len() as f64
    }
}

/// Where the middle is as the body stands, on straight legs if they are straightened. A capture has no place of its own.
fn home(puppet: &Puppet, straight: bool) -> DVec3 {
    let (body, middle) = (&puppet.body, middle(puppet, |joint| puppet.at(joint)));
    let tall = |leg: &Leg| leg.length + leg.foot_at(&puppet.stand).y - leg.sole.lowest(&puppet.stand);
    let height = if straight { body.legs.iter().map(tall).sum::<f64>() / body.legs.len() as f64 } else { middle.y };
    (if body.has_mesh && !straight { middle } else { DVec3::ZERO }).with_y(height)
}
