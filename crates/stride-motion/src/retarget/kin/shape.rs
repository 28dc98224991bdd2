//! Pairing the bones of two skeletons that have one shape, whatever their names, axes and size.

use glam::DVec3;
use stride_scene::{NodeId, Pose, Scene};

use crate::retarget::bones;

/// A joint with more children than this is no body's, and pairing them would take long.
const MOST_CHILDREN: usize = 256;
/// What it costs for two bones to point opposite ways, against one being twice as long as the other. Lengths tell
/// fingers apart in any pose, and directions are left to tell left from right.
const COST_OF_DIRECTION: f64 = 0.02;

/// For each of the target's nodes, the bone in the same place in the source's tree. None if the trees differ.
pub(in crate::retarget) fn doubles(source: &Scene, target: &Scene) -> Option<Vec<Option<NodeId>>> {
    let (theirs, ours) = (Proportions::of(source), Proportions::of(target));
    let mut doubles = vec![None; target.nodes.len()];
    let mut open = vec![(&ours.tops, &theirs.tops)];
    while let Some((our_row, their_row)) = open.pop() {
        if our_row.len() != their_row.len() || our_row.len() > MOST_CHILDREN {
            return None;
        }
        let all = our_row.iter().flat_map(|&our| their_row.iter().map(move |&their| (our, their)));
        let cost = |(our, their): (NodeId, NodeId)| Some((ours.branch(our).unlike(theirs.branch(their))?, our, their));
        let mut costs: Vec<_> = all.filter_map(cost).collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut taken = Vec::new();
        for (_, our, their) in costs {
            if doubles[our.index()].is_none() && !taken.contains(&their) {
                doubles[our.index()] = Some(their);
                taken.push(their);
                open.push((&ours.branch(our).children, &theirs.branch(their).children));
            }
        }
        if taken.len() < our_row.len() {
            return None;
        }
    }
    Some(doubles)
}

/// A skeleton's bones at rest, with a total length of 1.
struct Proportions {
    tops: Vec<NodeId>,
    /// By node index.
    branches: Vec<Branch>,
}

/// A bone and all below it.
#[derive(Clone, Default)]
struct Branch {
    children: Vec<NodeId>,
    count: usize,
    /// From its parent.
    offset: DVec3,
    /// The sums of the offsets in it, and of their lengths.
    span: DVec3,
    length: f64,
}

impl Proportions {
    fn of(scene: &Scene) -> Self {
        let (world, is_bone) = (Pose::rest(scene).world(scene), bones(scene));
        let mut above: Vec<Option<NodeId>> = Vec::with_capacity(scene.nodes.len());
        for node in &scene.nodes {
            above.push(
                node.parent
                    .and_then(|parent| if is_bone[parent.index()] { Some(parent) } else { above[parent.index()] }),
            );
        }
        let (mut tops, mut branches) = (Vec::new(), vec![Branch::default(); scene.nodes.len()]);
        for node in scene.node_ids().rev().filter(|node| is_bone[node.index()]) {
            let (parent, own) = (above[node.index()], &mut branches[node.index()]);
            own.offset =
                parent.map_or(DVec3::ZERO, |it| world[node.index()].translation - world[it.index()].translation);
            (own.count, own.span, own.length) =
                (own.count + 1, own.span + own.offset, own.length + own.offset.length());
            let Branch { count, span, length, .. } = *own;
            let Some(parent) = parent.map(|parent| &mut branches[parent.index()]) else {
                tops.push(node);
                continue;
            };
            parent.children.push(node);
            (parent.count, parent.span, parent.length) =
                (parent.count + count, parent.span + span, parent.length + length);
        }
        let total = tops.iter().map(|top| branches[top.index()].length).sum::<f64>().max(f64::MIN_POSITIVE);
        for branch in &mut branches {
            (branch.offset, branch.length) = (branch.offset / total, branch.length / total);
        }
        Self { tops, branches }
    }

    fn branch(&self, node: NodeId) -> &Branch {
        &self.branches[node.index()]
    }
}

impl Branch {
    /// How badly two fit. None if they have different numbers of bones.
    fn unlike(&self, other: &Self) -> Option<f64> {
        /// Lengths below this share of the skeleton's are rounding.
        const NOTHING: f64 = 1e-4;
        let longer = |a: f64, b: f64| (a - b).abs() / (a.min(b) + NOTHING);
        let aside = |a: DVec3, b: DVec3| a.normalize_or_zero().distance(b.normalize_or_zero()) / 2.0;
        let lengths = longer(self.length, other.length) + longer(self.offset.length(), other.offset.length());
        // The two sides of a body are seldom of quite one length, but are so in a copy of it.
        (self.count == other.count).then(|| lengths + COST_OF_DIRECTION * aside(self.span, other.span))
    }
}

#[cfg(test)]
mod tests {
    use stride_scene::{Node, Transform};

    use super::*;

    /// A root with one bone at each of these places along X.
    fn fork(places: &[f64]) -> Scene {
        let mut scene = Scene::default();
        let mut bone = |parent, x: f64| {
            scene.add_node(Node { bone: true, ..Node::new("", parent, Transform::from_translation(DVec3::X * x)) })
        };
        let root = bone(None, 0.0);
        for &x in places {
            bone(Some(root), x);
        }
        scene
    }

    #[test]
    fn bones_are_told_by_their_lengths_and_then_by_their_sides() {
        let found = doubles(&fork(&[1.0, -1.0, 3.0]), &fork(&[30.0, -10.0, 10.0]));
        assert_eq!(found, Some([0, 3, 2, 1].map(|index| Some(NodeId::new(index))).into()));
        assert_eq!(doubles(&fork(&[1.0, -1.0]), &fork(&[1.0])), None);
    }
}
