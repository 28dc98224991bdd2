//! Parts that hang from a root or a control, and not from the bone that holds them: the feet of an IK rig, or every
//! limb of a rig that was exported without its mechanism. Distances are shares of the body's size.

use glam::DVec3;
use stride_scene::{Bounds, NodeId};

use crate::Skeleton;

/// A joint this near the trunk's first bone, though it has no flesh, is a pelvis and no control.
const PELVIS: f64 = 0.15;
/// A foot this far from the flesh of the bone that it hangs from may belong to another.
const ADRIFT: f64 = 0.1;
/// A joint this near the lowest flesh is on the floor.
const ON_THE_FLOOR: f64 = 0.03;
/// With no mesh, a joint this near the end of another chain carries that chain on.
const MEETS: f64 = 0.015;
/// Of two boxes that hold a joint, the one with the nearer middle wins, by this share of its distance.
const CENTRAL: f64 = 0.1;
/// More loose parts than this are a heap, and stay as they hang.
const MOST_PARTS: usize = 256;
/// A foot that is adrift is lower than this share of its holder's height, and that much nearer to some other bone.
const FAR_BELOW: f64 = 0.3;
/// Two parts whose bulks differ by less than this share are a pair.
const SAME_BULK: f64 = 0.05;
/// A joint this much above another is higher, and not at its place.
const HIGHER: f64 = 1e-3;

/// The top of the body, and each node's parent by index once the loose parts are put back.
pub(super) fn rehang(skeleton: &Skeleton, size: f64) -> Option<(NodeId, Vec<Option<NodeId>>)> {
    let mut parents = vec![None; skeleton.rest.len()];
    for &node in &skeleton.nodes {
        skeleton.children(node).for_each(|child| parents[child.index()] = Some(node));
    }
    let mut hanging = Hanging { skeleton, size, parents };
    let top = if skeleton.has_mesh { hanging.by_flesh() } else { hanging.by_ends() }?;
    hanging.parents[top.index()] = None;
    Some((top, hanging.parents))
}

struct Hanging<'a> {
    skeleton: &'a Skeleton<'a>,
    size: f64,
    parents: Vec<Option<NodeId>>,
}

impl Hanging<'_> {
    fn ancestors(&self, joint: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parents[joint.index()], |joint| self.parents[joint.index()])
    }

    fn apart(&self, a: NodeId, b: NodeId) -> f64 {
        self.skeleton.at(a).distance(self.skeleton.at(b)) / self.size
    }

    /// Puts each loose part on the bone whose flesh is nearest, outward from the trunk.
    fn by_flesh(&mut self) -> Option<NodeId> {
        let (floor, _) = self.skeleton.extent(std::slice::from_ref(&self.skeleton.rest));
        let bones = self.bones(floor);
        let bone = |joint: NodeId| bones.binary_search_by_key(&joint, |bone| bone.0).ok().map(|index| &bones[index]);
        // Each part is the bones below one that is loose, so far as they hold on.
        let (mut parts, mut part_of): (Vec<Vec<&JointBox>>, _) = (Vec::new(), vec![0; self.parents.len()]);
        for own in &bones {
            let holder = self.ancestors(own.0).find_map(bone);
            let is_adrift = |holder: &JointBox| {
                let gap = self.gap(own.0, holder);
                let mut others =
                    bones.iter().filter(|other| other.0 != own.0 && self.gap(own.0, other) < FAR_BELOW * gap);
                let is_low = self.skeleton.at(own.0).y - floor < FAR_BELOW * (self.skeleton.at(holder.0).y - floor);
                is_low && gap > ADRIFT && others.any(|other| self.ancestors(other.0).all(|above| above != own.0))
            };
            match holder.filter(|holder| !is_adrift(holder)) {
                Some(holder) => part_of[own.0.index()] = part_of[holder.0.index()],
                None => (part_of[own.0.index()], _) = (parts.len(), parts.push(Vec::new())),
            }
            parts[part_of[own.0.index()]].push(own);
        }
        // The trunk is the largest part that is not one of a pair.
        let bulks: Vec<f64> =
            parts.iter().map(|part| part.iter().map(|bone| bone.1.size().element_product()).sum()).collect();
        let is_single =
            |part: usize| bulks.iter().filter(|bulk| (*bulk / bulks[part] - 1.0).abs() < SAME_BULK).count() < 2;
        let trunk =
            (0..parts.len()).max_by(|&a, &b| is_single(a).cmp(&is_single(b)).then(bulks[a].total_cmp(&bulks[b])))?;
        let mut held = parts.remove(trunk);
        let first = held[0].0;
        let near = PELVIS.min(0.5 * (self.skeleton.at(first).y - floor) / self.size);
        let pelvis: Vec<NodeId> = self.ancestors(first).take_while(|&above| self.apart(above, first) < near).collect();
        let top = pelvis.last().copied().unwrap_or(first);
        let is_on_pelvis = |joint: NodeId| {
            let mut between = self.ancestors(joint).take_while(|&above| bone(above).is_none());
            between.any(|above| pelvis.contains(&above) && self.apart(joint, above) < PELVIS)
        };
        held.extend(parts.extract_if(.., |part| is_on_pelvis(part[0].0)).flatten());
        if parts.len() > MOST_PARTS {
            return Some(top);
        }

        let mut nearest: Vec<(f64, NodeId, NodeId, Vec<&JointBox>)> =
            parts.into_iter().map(|part| (f64::INFINITY, part[0].0, first, part)).collect();
        while !nearest.is_empty() {
            for (least, joint, holder, part) in &mut nearest {
                // A joint with no flesh above the foot's is the ankle if it is higher, and else a control.
                let is_own = |above: &NodeId| bone(*above).is_none() && self.skeleton.children(*above).count() == 1;
                let above = self
                    .ancestors(part[0].0)
                    .take_while(is_own)
                    .take_while(|&above| self.apart(above, part[0].0) < PELVIS);
                for (steps, own) in [part[0].0].into_iter().chain(above).enumerate() {
                    for other in &held {
                        let centre = self.skeleton.at(own).distance(other.1.center()) / self.size;
                        let is_higher = self.skeleton.at(own).y > self.skeleton.at(part[0].0).y + HIGHER * self.size;
                        let gap = self.gap(own, other)
                            + CENTRAL * centre
                            + MEETS * if is_higher { -1.0 } else { steps as f64 };
                        if gap < *least {
                            (*least, *joint, *holder) = (gap, own, other.0);
                        }
                    }
                }
            }
            let next = (0..nearest.len()).min_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0))?;
            let (_, joint, holder, part) = nearest.remove(next);
            if holder != joint && self.ancestors(holder).all(|above| above != joint) {
                self.parents[joint.index()] = Some(holder);
            }
            held = part;
        }
        Some(top)
    }

    /// The joints with flesh, less any root on the floor that a slip in painting weights has given some.
    fn bones(&self, floor: f64) -> Vec<JointBox> {
        let skeleton = self.skeleton;
        let is_root = |joint: NodeId| {
            skeleton.at(joint).y < floor + ON_THE_FLOOR * self.size
                && self.ancestors(joint).all(|above| skeleton.flesh_of(above).is_none())
                && skeleton.children(joint).count() > 2
                && skeleton.children(joint).any(|child| skeleton.at(child).y > floor + PELVIS * self.size)
        };
        let bone = |joint: NodeId| {
            let is_end = |child: &NodeId| skeleton.flesh_of(*child).is_none() && skeleton.children(*child).count() == 0;
            let only_child = skeleton.children(joint).filter(is_end).filter(|_| skeleton.children(joint).count() == 1);
            let ends = Bounds::of(only_child.chain([joint]).map(|end| skeleton.at(end)))?;
            Some(JointBox(joint, skeleton.bounds_of(joint)?.union(ends)))
        };
        skeleton.flesh().map(|(joint, _)| joint).filter(|&joint| !is_root(joint)).filter_map(bone).collect()
    }

    fn gap(&self, joint: NodeId, JointBox(_, bounds): &JointBox) -> f64 {
        let at = self.skeleton.at(joint);
        (bounds.min - at).max(at - bounds.max).max(DVec3::ZERO).length() / self.size
    }

    /// With no flesh to go by, a chain is loose if it begins just where a long bone of another ends.
    fn by_ends(&mut self) -> Option<NodeId> {
        let skeleton = self.skeleton;
        let joints: Vec<NodeId> = skeleton.flesh().map(|(joint, _)| joint).collect();
        let top_of = |joint: NodeId| self.ancestors(joint).last().unwrap_or(joint);
        let mut tops: Vec<NodeId> = joints.iter().map(|&joint| top_of(joint)).collect();
        tops.sort_unstable();
        let top = tops.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?[0];

        let is_last = |joint: NodeId| skeleton.children(joint).count() == 0;
        let ends =
            joints.iter().filter(|&&end| is_last(end)).filter_map(|&end| Some((end, self.parents[end.index()]?)));
        let ends: Vec<_> = ends
            .filter(|&(end, bone)| self.apart(end, bone) > ADRIFT && skeleton.children(bone).count() == 1)
            .collect();
        for &joint in joints.iter().filter(|&&joint| !is_last(joint)) {
            let Some(parent) = self.parents[joint.index()] else { continue };
            let meets = |&&(end, bone): &&(NodeId, NodeId)| {
                self.apart(end, joint) < MEETS
                    && self.ancestors(bone).skip(1).any(|above| above == parent)
                    && self.ancestors(end).all(|above| above != joint)
            };
            if let Some(&(_, bone)) = ends.iter().find(meets) {
                self.parents[joint.index()] = Some(bone);
            }
        }
        Some(top)
    }
}

/// A joint, and the box round it and its flesh.
struct JointBox(NodeId, Bounds);
