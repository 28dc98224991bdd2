//! Which joints bend a body, and the part of its length that each stands for.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec3};
use stride_anatomy::{Appendage, Body, Leg, Side};
use stride_scene::{NodeId, Scene};

/// Hips that are farther apart than this share of a leg, fore and aft, are of different rows.
const OTHER_ROW: f64 = 0.25;
/// A chain is part of the back if it rises, and lies above or below the trunk, by less than this share of its length.
const ALONG_THE_BACK: f64 = 0.25;

/// A joint that turns with a part of the body's length.
pub(super) struct Axial {
    pub(super) joint: NodeId,
    /// The z of that part.
    pub(super) span: Range<f64>,
    /// The index of the one that it hangs from.
    pub(super) above: Option<usize>,
    /// Whether it is moved as well as turned. All others keep their distance from the one above.
    pub(super) floats: bool,
}

/// A body in some typical poses, which are given as world matrices.
#[derive(Clone, Copy)]
pub(super) struct Typical<'a> {
    pub(super) scene: &'a Scene,
    pub(super) body: &'a Body,
    pub(super) worlds: &'a [Vec<DAffine3>],
}

impl Typical<'_> {
    /// Parents first, and for each leg the index of the one that it hangs from.
    pub(super) fn axials(&self, legs: &[&Leg]) -> (Vec<Axial>, Vec<usize>) {
        let Self { scene, body, .. } = *self;
        let back: Vec<NodeId> =
            body.appendages.iter().filter(|it| self.is_back(it)).flat_map(|it| it.chain.clone()).collect();
        let lengthwise: Vec<NodeId> = line(body).into_iter().chain(back.iter().copied()).collect();
        let mut joints: Vec<NodeId> = lengthwise.iter().chain(&body.carriers).copied().collect();
        // A leg that hangs from a handle outside the body is carried by itself.
        let is_loose = |hip: &NodeId| scene.ancestors(*hip).all(|above| !joints.contains(&above));
        let loose: Vec<NodeId> = legs.iter().map(|leg| leg.hip()).filter(is_loose).collect();
        joints.extend(loose);
        joints.sort_unstable();
        joints.dedup();
        let above = |node: NodeId| scene.ancestors(node).find_map(|ancestor| joints.binary_search(&ancestor).ok());
        let axial = |&joint: &NodeId| {
            let (z, above) = (self.at(joint).z, above(joint));
            Axial { joint, span: z..z, above, floats: above.is_none() }
        };
        let (mut axials, mut leads_on): (Vec<Axial>, _) =
            (joints.iter().map(axial).collect(), vec![false; joints.len()]);

        // Each stands for the length from its own joint to those that it leads to, or else to its tip.
        for (index, joint) in lengthwise.iter().filter_map(|&joint| Some((above(joint)?, joint))) {
            include(&mut axials[index].span, self.at(joint).z);
            leads_on[index] = true;
        }
        for (axial, _) in axials.iter_mut().zip(leads_on).filter(|(_, leads_on)| !leads_on) {
            let snout = body.line.first().copied().filter(|_| Some(axial.joint) == body.head);
            include(&mut axial.span, self.tip(snout.unwrap_or(axial.joint)).z);
        }

        // One bone under several rows of legs is a plank, which lies from its first hips to its last.
        let holders: Vec<usize> = legs
            .iter()
            .map(|leg| above(leg.hip()).unwrap_or_else(|| joints.partition_point(|&it| it < leg.hip())))
            .collect();
        let mut rows: BTreeMap<usize, Range<f64>> = BTreeMap::new();
        for (leg, &holder) in legs.iter().zip(&holders) {
            let z = self.at(leg.hip()).z;
            let hips = rows.entry(holder).or_insert(z..z);
            include(hips, z);
            if hips.end - hips.start > OTHER_ROW * leg.length {
                axials[holder].span = hips.clone();
                // With a back of its own beside it, it is only a handle, and what hangs from it is free to bend.
                axials.iter_mut().filter(|it| it.above == Some(holder)).for_each(|it| it.floats = !back.is_empty());
            }
        }
        for (leg, &holder) in legs.iter().zip(&holders) {
            if let Ok(detached) = joints.binary_search(&leg.foot) {
                axials[detached].span = axials[holder].span.clone();
            }
        }
        (axials, holders)
    }

    /// Where a joint is, on average.
    pub(super) fn at(&self, joint: NodeId) -> DVec3 {
        self.place(joint, DVec3::ZERO)
    }

    fn tip(&self, joint: NodeId) -> DVec3 {
        self.place(joint, self.body.tip(joint).unwrap_or_default())
    }

    fn place(&self, joint: NodeId, local: DVec3) -> DVec3 {
        let places = self.worlds.iter().map(|world| world[joint.index()].transform_point3(local));
        places.sum::<DVec3>() / self.worlds.len() as f64
    }

    /// Some rigs hang the legs, the neck, the tail and the back side by side from one bone, so that the back is on
    /// the way from none of them to another.
    fn is_back(&self, appendage: &Appendage) -> bool {
        let ([first, .., last], Side::Middle) = (&appendage.chain[..], appendage.side) else { return false };
        let (from, to, trunk) = (self.at(*first), self.tip(*last), &self.body.trunk);
        let most = ALONG_THE_BACK * (to.z - from.z).abs();
        let is_level_with = |&joint: &NodeId| (self.at(joint).y - from.y.midpoint(to.y)).abs() < most;
        let is_on_trunk = self.scene[*first].parent.is_some_and(|it| it == self.body.root || trunk.contains(&it));
        is_on_trunk && (to.y - from.y).abs() < most && self.body.line.iter().any(is_level_with)
    }
}

/// From the skull, which is rigid, to the tips of the tails.
pub(super) fn line(body: &Body) -> Vec<NodeId> {
    let skull = body.line.iter().position(|&joint| Some(joint) == body.head).unwrap_or(0);
    body.line[skull..].iter().chain(body.tails.iter().skip(1).flatten()).copied().collect()
}

fn include(span: &mut Range<f64>, z: f64) {
    *span = span.start.min(z)..span.end.max(z);
}
