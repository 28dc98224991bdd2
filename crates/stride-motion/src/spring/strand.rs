//! One bone of a spring.

use std::collections::BTreeMap;

use glam::DVec3;
use stride_anatomy::Flesh;
use stride_scene::{Ground, NodeId, Pose, Scene};

use crate::posed::Posed;

/// A bone that is shorter than this, in metres, points nowhere.
const NO_LENGTH: f64 = 1e-6;

/// A bone that has a length.
pub(super) struct Strand {
    pub(super) joint: NodeId,
    /// The joints that it leads to, whose middle is its end.
    pub(super) next: Vec<NodeId>,
    /// With none, its end in its own space.
    tip: DVec3,
    /// Where its middle is, from 0 at the base to 1 at the farthest tip beyond it.
    pub(super) along: f64,
    /// Its share of that whole length.
    pub(super) share: f64,
    /// How far its end stays above the ground, in metres.
    clearance: f64,
}

impl Strand {
    /// Those among some nodes, which are a bone and all below it, and the length from that bone to the farthest tip.
    pub(super) fn of_all(
        scene: &Scene,
        flesh: &BTreeMap<NodeId, Flesh>,
        nodes: &[NodeId],
        is_bone: impl Fn(NodeId) -> bool,
    ) -> (Vec<Self>, f64) {
        let (rest, children) = (Pose::rest(scene).world(scene), scene.children());
        let is_bone = |node: NodeId| is_bone(node) && (scene[node].mesh.is_none() || flesh.contains_key(&node));
        let at = |node: NodeId| rest[node.index()].translation;
        // How far each joint is from the base, and the farthest tip beyond it.
        let (mut from_base, mut farthest) = (vec![0.0; scene.nodes.len()], vec![0.0_f64; scene.nodes.len()]);
        let mut strands = Vec::new();
        for &joint in nodes.iter().filter(|&&node| is_bone(node)) {
            let (below, start) = (&children[joint.index()], from_base[joint.index()]);
            below.iter().for_each(|&child| from_base[child.index()] = start + at(child).distance(at(joint)));
            let leads_on = |child: &NodeId| is_bone(*child) && at(*child).distance(at(joint)) > NO_LENGTH;
            let next: Vec<NodeId> = below.iter().copied().filter(leads_on).collect();
            let owners = below.iter().copied().filter(|&child| !is_bone(child)).chain([joint]);
            let flesh: Vec<DVec3> =
                owners.filter_map(|owner| flesh.get(&owner)).flat_map(|flesh| flesh.points(&rest)).collect();
            let end = mean(next.iter().map(|&child| at(child)))
                .or_else(|| Some(2.0 * mean(flesh.iter().copied())? - at(joint)))
                .unwrap_or(at(joint));
            let (axis, length) = (end - at(joint)).normalize_and_length();
            let girth = mean(flesh.iter().map(|point| DVec3::X * (point - end).reject_from_normalized(axis).length()));
            let (tip, girth) = (rest[joint.index()].inverse().transform_point3(end), girth.map_or(0.0, |it| it.x));
            // Flesh that is all round its joint, as a bead's is, points nowhere either.
            if length > NO_LENGTH && tip.is_finite() && !(next.is_empty() && length < girth) {
                farthest[joint.index()] = start + length;
                let clearance = girth.min(end.y.max(0.0));
                strands.push(Self { joint, next, tip, along: start + length / 2.0, share: length, clearance });
            }
        }
        for &node in nodes[1..].iter().rev() {
            let parent = scene[node].parent.unwrap_or(node).index();
            farthest[parent] = farthest[parent].max(farthest[node.index()]);
        }
        for strand in &mut strands {
            (strand.along, strand.share) =
                [strand.along, strand.share].map(|it| it / farthest[strand.joint.index()]).into();
        }
        (strands, farthest[nodes[0].index()])
    }

    pub(super) fn end(&self, posed: &Posed) -> DVec3 {
        mean(self.next.iter().map(|&next| posed.at(next)))
            .unwrap_or_else(|| posed.world[self.joint.index()].transform_point3(self.tip))
    }

    /// The bone from a joint toward an end, raised as far as it must be to clear the storey at `level`.
    pub(super) fn above(&self, ground: &Ground, [joint, end]: [DVec3; 2], level: f64) -> DVec3 {
        /// Raising it moves it over other ground, so it is tried again.
        const TRIES: usize = 3;
        let (mut bone, length) = (end - joint, end.distance(joint));
        for _ in 0..TRIES {
            let Some(hit) = ground.under((joint + bone).with_y(joint.y.max(level)), length) else { break };
            let rise = (hit.height + self.clearance - joint.y).min(length);
            if bone.y >= rise {
                break;
            }
            bone = (bone.with_y(0.0).normalize_or(DVec3::NEG_Z) * (length * length - rise * rise).sqrt()).with_y(rise);
        }
        bone
    }
}

fn mean(points: impl Iterator<Item = DVec3>) -> Option<DVec3> {
    let (sum, count) = points.fold((DVec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
