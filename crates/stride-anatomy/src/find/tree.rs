//! The joints that shape a body, each hung from the one that holds it in the flesh.

use glam::{DAffine3, DVec3};
use stride_scene::{Bounds, NodeId, Property};

use super::loose;
use crate::Skeleton;

/// Anything with more joints is a cloth or a heap, and too slow to sort out.
const MOST_JOINTS: usize = 2000;
/// The last bone of a chain is at most this many times the one before it. The rest is something that it holds.
const LONGEST_LAST_BONE: f64 = 1.5;
/// A marker is within this many diagonals of the box round the flesh of the bone that it ends.
const MARKER_NEAR: f64 = 1.5;
/// A quaternion whose parts change by less than this has not turned.
const UNTURNED: f32 = 1e-3;

/// A skeleton without its controls, and with its loose parts put back. Lengths are the same in any pose.
pub(super) struct Tree {
    /// Parents first, so the first is the top. Never empty.
    pub(super) joints: Vec<NodeId>,
    /// Its longest side at rest, in metres.
    pub(super) size: f64,
    /// By node index.
    nodes: Vec<TreeJoint>,
}

#[derive(Clone, Default)]
pub(super) struct TreeJoint {
    pub(super) parent: Option<NodeId>,
    /// Those that reach farthest come first.
    pub(super) children: Vec<NodeId>,
    /// How far it is from its parent, in metres.
    pub(super) offset: f64,
    /// How far it is along the longest chain below it, to the end of the flesh.
    pub(super) reach: f64,
    /// The length of all its family's bones.
    pub(super) total: f64,
    /// The volume of the box round its own flesh.
    pub(super) bulk: f64,
    /// Where its flesh ends, in its own space, if it is the last of a chain.
    pub(super) end: Option<DVec3>,
    /// Whether it has no flesh or, with no mesh, is turned by no clip.
    pub(super) is_idle: bool,
    /// Whether it only marks where a chain ends.
    pub(super) is_marker: bool,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = TreeJoint;

    fn index(&self, joint: NodeId) -> &TreeJoint {
        &self.nodes[joint.index()]
    }
}

impl Tree {
    pub(super) fn of(skeleton: &Skeleton) -> Option<Self> {
        let fleshy: Vec<NodeId> = skeleton.flesh().map(|(joint, _)| joint).collect();
        if fleshy.len() > MOST_JOINTS {
            return None;
        }
        let size =
            Bounds::of(skeleton.flesh().flat_map(|(_, flesh)| flesh.points(&skeleton.rest)))?.size().max_element();
        if !size.is_normal() {
            return None;
        }
        let (top, parents) = loose::rehang(skeleton, size)?;
        let mut tree = Self { joints: vec![top], size, nodes: vec![TreeJoint::default(); skeleton.rest.len()] };
        for &joint in &fleshy {
            let mut child = joint;
            while let Some(parent) = parents[child.index()].filter(|_| child != top && tree[child].parent.is_none()) {
                tree.hang(skeleton, child, parent);
                child = parent;
            }
        }
        let lasts: Vec<NodeId> = fleshy.into_iter().filter(|&joint| tree[joint].children.is_empty()).collect();
        lasts.into_iter().for_each(|last| tree.add_markers(skeleton, last, &parents));
        let mut done = 0;
        while let Some(&joint) = tree.joints.get(done) {
            tree.joints.extend(&tree.nodes[joint.index()].children);
            done += 1;
        }
        (tree.joints.len() <= 2 * MOST_JOINTS).then(|| tree.measured(skeleton))
    }

    fn hang(&mut self, skeleton: &Skeleton, child: NodeId, parent: NodeId) {
        self.nodes[parent.index()].children.push(child);
        let joint = &mut self.nodes[child.index()];
        (joint.parent, joint.offset) = (Some(parent), skeleton.at(child).distance(skeleton.at(parent)));
    }

    /// Keeps the joints with no flesh that lie in or near that of the last bone of a chain, such as an unweighted toe.
    fn add_markers(&mut self, skeleton: &Skeleton, last: NodeId, parents: &[Option<NodeId>]) {
        let Some(bounds) = skeleton.bounds_of(last).filter(|_| skeleton.has_mesh) else { return };
        let mut open = vec![last];
        while let Some(joint) = open.pop() {
            for child in skeleton.children(joint).filter(|child| parents[child.index()] == Some(joint)) {
                let is_near = skeleton.at(child).distance(bounds.center()) < MARKER_NEAR * bounds.size().length();
                if is_near && self[child].parent.is_none() && skeleton.flesh_of(child).is_none() {
                    self.hang(skeleton, child, joint);
                    open.push(child);
                }
            }
        }
    }

    fn measured(mut self, skeleton: &Skeleton) -> Self {
        let (mut turns, mut keyed) = (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        for track in skeleton.scene.clips.iter().filter(|_| !skeleton.has_mesh).flat_map(|clip| &clip.tracks) {
            let changes = |key: usize| track.key(key).iter().zip(track.key(0)).any(|(a, b)| (a - b).abs() > UNTURNED);
            keyed[track.node.index()] = true;
            let turning = &mut turns[track.node.index()];
            *turning = *turning || track.property == Property::Rotation && (1..track.times.len()).any(changes);
        }
        for &id in self.joints.iter().rev() {
            let mut joint = std::mem::take(&mut self.nodes[id.index()]);
            joint.children.sort_by(|&a, &b| self.span(b).total_cmp(&self.span(a)).then(a.cmp(&b)));
            joint.bulk = skeleton.bounds_of(id).map_or(0.0, |bounds| bounds.size().element_product());
            joint.is_idle = if skeleton.has_mesh { skeleton.flesh_of(id).is_none() } else { !turns[id.index()] };
            match (joint.children.first(), skeleton.far_end(id).filter(|_| skeleton.has_mesh)) {
                (Some(&child), _) => joint.reach = self.span(child),
                (None, Some(end)) => {
                    let follows_a_bone = joint.parent.is_some_and(|parent| self[parent].children.len() == 1);
                    let most = if follows_a_bone { LONGEST_LAST_BONE * joint.offset } else { f64::INFINITY };
                    joint.reach = end.distance(skeleton.at(id)).min(most);
                    joint.end =
                        Some(skeleton.rest[id.index()].inverse().transform_point3(end)).filter(|end| end.is_finite());
                }
                (None, None) => {
                    joint.is_marker = joint.is_idle && (!keyed[id.index()] || says_end(&skeleton.scene[id].name))
                }
            }
            joint.total =
                joint.offset + joint.children.iter().map(|&child| self[child].total).sum::<f64>().max(joint.reach);
            self.nodes[id.index()] = joint;
        }
        self
    }

    /// From a joint's parent to the end of its longest chain, in metres.
    pub(super) fn span(&self, joint: NodeId) -> f64 {
        self[joint].offset + self[joint].reach
    }

    /// The longest chain from a joint down.
    pub(super) fn chain(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(top), |&joint| self[joint].children.first().copied())
    }

    /// A joint, its parent, and so on.
    pub(super) fn upward(&self, joint: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(joint), |&joint| self[joint].parent)
    }

    /// A joint and all that hangs from it, parents first.
    pub(super) fn family(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        let mut open = vec![top];
        std::iter::from_fn(move || open.pop().inspect(|&joint| open.extend(self[joint].children.iter().rev())))
    }

    /// Every joint from one to another, with both.
    pub(super) fn path(&self, from: NodeId, to: NodeId) -> Vec<NodeId> {
        let (mut up, mut down): (Vec<_>, Vec<_>) = (self.upward(from).collect(), self.upward(to).collect());
        let shared = up.iter().rev().zip(down.iter().rev()).take_while(|(a, b)| a == b).count();
        up.truncate(up.len() + 1 - shared.max(1));
        down.truncate(down.len() - shared);
        up.extend(down.iter().rev());
        up
    }

    /// How much two chains differ in the lengths of their bones: 0 if they are the same, and 1 if nothing is.
    pub(super) fn unlikeness(&self, a: NodeId, b: NodeId) -> f64 {
        let bones = |top: NodeId| {
            self.chain(top)
                .map(|joint| self[joint].children.first().map_or(self[joint].reach, |&next| self[next].offset))
        };
        let shared: f64 = bones(a).zip(bones(b)).map(|(a, b)| a.min(b)).sum();
        let longer = self[a].reach.max(self[b].reach);
        if longer > 0.0 { 1.0 - shared / longer } else { 0.0 }
    }
}

/// A last joint that is keyed and never turns may be a still head or the mark of its crown. Only its name can tell.
fn says_end(name: &str) -> bool {
    let name = name.to_lowercase();
    ["end", "nub", "tip", "top", "leaf", "site"].iter().any(|word| name.contains(word)) || name.ends_with('4')
}

/// A tree in one pose.
#[derive(Clone, Copy)]
pub(super) struct Figure<'a> {
    pub(super) skeleton: &'a Skeleton<'a>,
    pub(super) tree: &'a Tree,
    pub(super) world: &'a [DAffine3],
}

impl Figure<'_> {
    pub(super) fn at(&self, joint: NodeId) -> DVec3 {
        self.world[joint.index()].translation
    }

    /// Where a joint's bone ends.
    pub(super) fn tip(&self, joint: NodeId) -> DVec3 {
        match (self.tree[joint].children.first(), self.tree[joint].end) {
            (Some(&child), _) => self.at(child),
            (None, Some(end)) => self.world[joint.index()].transform_point3(end),
            (None, None) => self.at(joint),
        }
    }

    /// Where the longest chain from a joint ends.
    pub(super) fn end(&self, top: NodeId) -> DVec3 {
        self.tip(self.tree.chain(top).last().unwrap_or(top))
    }

    /// How far a joint's own flesh goes in some direction; if it has none, how far the joint does.
    pub(super) fn extent(&self, joint: NodeId, along: DVec3) -> f64 {
        let points = self.skeleton.flesh_of(joint).into_iter().flat_map(|flesh| flesh.points(self.world));
        points.map(|point| point.dot(along)).reduce(f64::max).unwrap_or(self.at(joint).dot(along))
    }

    /// The length of a chain from its first joint to its last.
    pub(super) fn length(&self, chain: &[NodeId]) -> f64 {
        chain.windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1]))).sum()
    }
}
