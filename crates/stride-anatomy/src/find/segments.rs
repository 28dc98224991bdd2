//! A limb's bones, grouped into the stretches that do not bend.

use glam::DVec3;
use stride_scene::NodeId;

use super::tree::Figure;
use crate::Segment;

/// A bone beside a limb's chain only twists it if it lies within this share of a segment's length of its axis.
const ON_THE_AXIS: f64 = 0.1;
/// A bone beyond this share of the way along a segment belongs to the next, unless it is shorter than `STUB` of it.
const AT_THE_END: f64 = 0.95;
const STUB: f64 = 0.2;

/// `bones` lead to `end`, and `bends` says whether the joint at an index after the first begins a segment.
pub(super) fn segments(figure: Figure, bones: &[NodeId], end: DVec3, bends: impl Fn(usize) -> bool) -> Vec<Segment> {
    let starts: Vec<usize> = (0..bones.len()).filter(|&index| index == 0 || bends(index)).collect();
    let segment = |(order, &start): (usize, &usize)| {
        let stop = starts.get(order + 1).copied().unwrap_or(bones.len());
        let from = figure.at(bones[start]);
        let along = bones.get(stop).map_or(end, |&next| figure.at(next)) - from;
        let share = |joint: NodeId| (figure.at(joint) - from).dot(along) / along.length_squared();
        let is_on_axis = |joint: NodeId| {
            (figure.at(joint) - from).reject_from(along).length() < ON_THE_AXIS * along.length()
                && (-ON_THE_AXIS..1.0 + ON_THE_AXIS).contains(&share(joint))
        };
        let beside = bones[start..stop].iter().flat_map(|&bone| figure.tree[bone].children.iter().skip(1).copied());
        let beside = beside
            .filter(|&top| {
                !bones.contains(&top)
                    && is_on_axis(top)
                    && (share(top) < AT_THE_END || figure.tree[top].reach < STUB * along.length())
            })
            .flat_map(|top| figure.tree.chain(top));
        let is_bone =
            |&joint: &NodeId| !figure.tree[joint].is_marker || !figure.skeleton.has_mesh && share(joint) < AT_THE_END;
        let mut twists: Vec<NodeId> = bones[start + 1..stop]
            .iter()
            .copied()
            .chain(beside.filter(is_bone).filter(|&joint| is_on_axis(joint)))
            .collect();
        twists.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
        Segment { joint: bones[start], twists }
    };
    starts.iter().enumerate().map(segment).collect()
}
