//! Which joints of the source each joint of the target follows. Chains are paired, not bones, so three joints of a
//! spine can lead five.

use glam::DVec3;
use stride_anatomy::{Appendage, Arm, Body, Contacts, Leg, Segment, Side};
use stride_scene::NodeId;

use crate::puppet::Puppet;
use crate::retarget::BoneMap;

/// Appendages whose directions have a smaller cosine than this are not the same part.
const SAME_WAY: f64 = 0.5;

/// A joint turns as one of the source's does, or part of the way from that to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lead {
    pub(super) from: NodeId,
    pub(super) toward: NodeId,
    pub(super) share: f64,
}

impl Lead {
    fn of(joint: NodeId) -> Self {
        Self { from: joint, toward: joint, share: 0.0 }
    }

    fn nearest(&self) -> NodeId {
        if self.share <= 0.5 { self.from } else { self.toward }
    }
}

/// Two bodies, part by part. In each pair the source's comes first.
pub(super) struct Parts<'a> {
    source: &'a Puppet<'a>,
    target: &'a Puppet<'a>,
    /// By the target's node index.
    pub(super) leads: Vec<Option<Lead>>,
    /// In the order of the target's.
    pub(super) legs: Vec<[&'a Leg; 2]>,
    pub(super) arms: Vec<[&'a Arm; 2]>,
    /// Whether both stand on two legs of a thigh and a shin, which can point just as each other's do. Any other legs
    /// keep their own stance, and only their feet go the same way.
    pub(super) legs_alike: bool,
    /// The same for the arms.
    pub(super) arms_alike: bool,
}

impl<'a> Parts<'a> {
    /// Each of the target's legs must have a partner.
    pub(super) fn new(source: &'a Puppet, target: &'a Puppet, namesakes: &[Option<NodeId>], map: &BoneMap) -> Self {
        let (theirs, ours) = (&source.body, &target.body);
        let leg = |our: &'a Leg| Some([theirs.legs.iter().find(|it| (it.side, it.row) == (our.side, our.row))?, our]);
        let arms_alike = theirs.upright && ours.upright;
        let mut parts = Self {
            source,
            target,
            leads: vec![None; target.scene.nodes.len()],
            legs: ours.legs.iter().filter_map(leg).collect(),
            arms: ours.arms.iter().zip(theirs.arms.iter().cycle()).map(|(our, their)| [their, our]).collect(),
            legs_alike: arms_alike
                && !ours.legs.is_empty()
                && theirs.legs.iter().chain(&ours.legs).all(|leg| leg.segments.len() == 2),
            arms_alike,
        };
        parts.pair_middles();
        parts.legs.clone().into_iter().for_each(|legs| parts.pair_legs(legs));
        parts.arms.clone().into_iter().for_each(|arms| parts.pair_arms(arms));
        parts.pair_appendages();
        parts.pair_namesakes(namesakes);

        let mut follows: Vec<Option<NodeId>> = target.scene.node_ids().map(|joint| parts.leader(joint)).collect();
        map.overrule(&mut follows);
        for (lead, follows) in parts.leads.iter_mut().zip(follows) {
            *lead = lead.filter(|lead| Some(lead.nearest()) == follows).or(follows.map(Lead::of));
        }
        parts
    }

    /// The source joint that a target joint follows most.
    pub(super) fn leader(&self, joint: NodeId) -> Option<NodeId> {
        self.leads[joint.index()].as_ref().map(Lead::nearest)
    }

    pub(super) fn pairs(&self) -> Vec<(NodeId, NodeId)> {
        self.target.scene.node_ids().filter_map(|joint| Some((self.leader(joint)?, joint))).collect()
    }

    /// The source's plants, for each of the target's legs.
    pub(super) fn plants(&self, contacts: &Contacts) -> Vec<Vec<std::ops::Range<usize>>> {
        let of = |[their, _]: &[&Leg; 2]| self.source.body.legs.iter().position(|leg| leg.hip() == their.hip());
        self.legs.iter().filter_map(of).map(|index| contacts.feet[index].clone()).collect()
    }

    fn pair_middles(&mut self) {
        let (theirs, ours) = (&self.source.body, &self.target.body);
        if ours.legs.is_empty() {
            self.spread(&theirs.line, &ours.line);
        } else {
            let neck = |body: &Body| {
                body.trunk.last().into_iter().chain(&body.neck).chain(&body.head).copied().collect::<Vec<_>>()
            };
            self.spread(&neck(theirs), &neck(ours));
            self.spread(&theirs.trunk, &ours.trunk);
            ours.tails.iter().zip(theirs.tails.iter().cycle()).for_each(|(our, their)| self.spread(their, our));
        }
        let pelvis = if ours.legs.is_empty() { theirs.root } else { theirs.trunk[0] };
        self.leads[ours.root.index()].get_or_insert(Lead::of(pelvis));
    }

    fn pair_legs(&mut self, [their, our]: [&Leg; 2]) {
        self.spread(&their.collar, &our.collar);
        self.pair_segments(&their.segments, &our.segments, false);
        if !our.pointed && !their.pointed && !our.bones.contains(&our.foot) && !their.bones.contains(&their.foot) {
            self.spread(&[their.foot], &[our.foot]);
            self.spread(their.toe.as_slice(), our.toe.as_slice());
        }
    }

    fn pair_arms(&mut self, [their, our]: [&Arm; 2]) {
        self.spread(&their.collar, &our.collar);
        self.pair_segments(&their.segments, &our.segments, self.arms_alike);
        self.spread(their.hand.as_slice(), our.hand.as_slice());
        for thumb in [true, false] {
            let [theirs, ours] =
                [their, our].map(|arm| arm.fingers.iter().filter(|it| it.thumb == thumb).collect::<Vec<_>>());
            // A capture's one stiff finger only shows which way its hand points.
            for (index, our) in ours.iter().enumerate().filter(|_| their.fingers.iter().any(|it| it.joints.len() > 1)) {
                let place = (index as f64 + 0.5) / ours.len() as f64 * theirs.len() as f64;
                if let Some(their) = theirs.get(place as usize) {
                    self.spread(&their.palm, &our.palm);
                    self.spread(&their.joints, &our.joints);
                }
            }
        }
    }

    /// One to one or, if there are not as many, with the limb swung as a whole: all of it, or its first joint.
    fn pair_segments(&mut self, theirs: &[Segment], ours: &[Segment], all: bool) {
        for (index, our) in ours.iter().enumerate() {
            let their = if theirs.len() == ours.len() {
                theirs.get(index)
            } else {
                theirs.first().filter(|_| all || index == 0)
            };
            self.leads[our.joint.index()] = their.map(|their| Lead::of(their.joint));
        }
    }

    /// Wings, and an animal's ears, jaw and fins. A person's hair and clothes are seldom the same on two characters.
    fn pair_appendages(&mut self) {
        let (source, target) = (self.source, self.target);
        let way = |of: &Puppet, it: &Appendage| {
            let last = it.chain[it.chain.len() - 1];
            let end = of.stand[last.index()].transform_point3(of.body.tip(last).unwrap_or(DVec3::ZERO));
            (end - of.at(it.chain[0])).normalize_or_zero()
        };
        let kind = |of: &Puppet, it: &Appendage| (it.side, it.is_wing, of.body.parent(it.chain[0]) == of.body.head);
        // What hangs from the middle of a trunk may be a belly, a mane or a back: there is no telling.
        let is_known = |it: &&Appendage| it.side != Side::Middle || kind(target, it).2 || target.body.legs.is_empty();
        for our in target.body.appendages.iter().filter(|it| it.is_wing || !target.body.upright && is_known(it)) {
            let alike = source.body.appendages.iter().filter(|their| kind(source, their) == kind(target, our));
            let nearest =
                alike.map(|their| (way(source, their).dot(way(target, our)), their)).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, their)) = nearest.filter(|(cosine, _)| our.is_wing || *cosine > SAME_WAY) {
                self.spread(&their.chain, &our.chain);
            }
        }
    }

    /// Whatever else has the same name and hangs from the same place, as eyes and the sockets of props do.
    fn pair_namesakes(&mut self, namesakes: &[Option<NodeId>]) {
        let (from, onto) = (self.source.scene, self.target.scene);
        let limbs = self
            .legs
            .iter()
            .flat_map(|[_, leg]| &leg.segments)
            .chain(self.arms.iter().flat_map(|[_, arm]| &arm.segments));
        let in_limbs: Vec<NodeId> = limbs.flat_map(|it| it.twists.iter().copied().chain([it.joint])).collect();
        let (taken, is_bone) = (self.pairs(), crate::retarget::bones(onto));
        for joint in onto.node_ids().filter(|joint| is_bone[joint.index()] && !in_limbs.contains(joint)) {
            let above = onto[joint].parent.and_then(|parent| self.leader(parent));
            let fits =
                |&it: &NodeId| above.is_some() && from[it].parent == above && taken.iter().all(|pair| pair.0 != it);
            self.leads[joint.index()] =
                self.leads[joint.index()].or(namesakes[joint.index()].filter(fits).map(Lead::of));
        }
    }

    /// Pairs the ends of two chains, and the joints between by how far along they are.
    fn spread(&mut self, theirs: &[NodeId], ours: &[NodeId]) {
        let Some(last) = theirs.len().checked_sub(1) else { return };
        let their_shares = shares(self.source, theirs);
        for (index, (our, share)) in ours.iter().zip(shares(self.target, ours)).enumerate() {
            let next = their_shares.partition_point(|&theirs| theirs < share).min(last);
            self.leads[our.index()] = Some(match next.checked_sub(1) {
                _ if theirs.len() == ours.len() => Lead::of(theirs[index]),
                Some(before) => {
                    let share = (share - their_shares[before]) / (their_shares[next] - their_shares[before]);
                    Lead { from: theirs[before], toward: theirs[next], share: share.min(1.0) }
                }
                None => Lead::of(theirs[0]),
            });
        }
    }
}

/// How far along a chain each joint is, from 0 to 1. A chain of one is in the middle.
fn shares(of: &Puppet, chain: &[NodeId]) -> Vec<f64> {
    // Joints in one place still come one after another.
    let gaps = chain.array_windows().map(|&[a, b]| of.at(a).distance(of.at(b)) + 1e-3 * of.body.scale());
    let mut along = vec![0.0];
    gaps.for_each(|gap| along.push(along[along.len() - 1] + gap));
    let whole = along[along.len() - 1];
    along.iter().map(|along| if whole > 0.0 { along / whole } else { 0.5 }).collect()
}
