//! Playing a clip on a skeleton that has a twin for each of its bones.
//!
//! The two may differ in units, ancestors, proportions, rest pose and the axes of their bones. So a bone takes its
//! twin's rotation in the world, not in its parent, and keeps its own length. Only the bones that carry the body
//! about take their twins' places.

mod axes;
mod copy;
pub(super) mod shape;
mod twins;

use std::collections::BTreeSet;

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track, Transform};

use self::twins::{AnchorLink, Twins};
use super::{Fit, grown};
use crate::space::ParentSpace;
use crate::take::Take;

const MOVES: [Property; 3] = [Property::Translation, Property::Rotation, Property::Scale];

/// A clip, ready to be sampled on another skeleton.
pub(super) struct Kin<'a> {
    source: &'a Scene,
    target: &'a Scene,
    clip: &'a Clip,
    twins: Twins,
    /// For each of the target's nodes, the rotation from its axes to its twin's.
    axes: Vec<DQuat>,
    /// Whether the axes were told from the rest poses, and are not simply the same.
    pub(super) goes_by_rest: bool,
    /// From the source's world to the target's.
    fit: Fit,
}

/// Why bones are twins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bond {
    /// The skeletons have the same names or the same shape, and so perhaps the same axes.
    Likeness,
    /// Only because the user says so.
    Map,
}

/// A pose, with each node's place and rotation in the world.
struct PlacedPose {
    pose: Pose,
    world: Vec<DAffine3>,
    rotations: Vec<DQuat>,
}

impl<'a> Kin<'a> {
    /// `follows` gives a source node for each of the target's. `fit` holds where the skeletons cannot tell better.
    pub(super) fn new(
        (source, clip): (&'a Scene, &'a Clip),
        target: &'a Scene,
        (follows, bond): (&[Option<NodeId>], Bond),
        fit: Fit,
    ) -> Self {
        let [ours, theirs] = [target, source].map(|scene| PlacedPose::new(scene, Pose::rest(scene)));
        let twins = Twins::new((source, &theirs), clip, (target, &ours), follows);
        let factor = twins.leg_ratio(&ours).unwrap_or(fit.factor);
        let found = axes::find(&twins, [&ours, &theirs], Fit { factor, ..fit }, bond);
        let goes_by_rest = found.is_some();
        let (axes, turn) = found.unwrap_or_else(|| (vec![DQuat::IDENTITY; target.nodes.len()], fit.turn));
        Self { source, target, clip, twins, axes, goes_by_rest, fit: Fit { factor, turn } }
    }

    /// Each of the target's nodes that has a twin, and that twin.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.twins.pairs().map(|(node, twin)| (node, twin.node))
    }

    /// The target's size over the source's.
    pub(super) fn factor(&self) -> f64 {
        self.fit.factor
    }

    /// Whether these bones all have twins, and are of the same lengths as those but for one factor.
    pub(super) fn is_proportionate(&self, mut bones: impl Iterator<Item = NodeId>) -> bool {
        /// As a share of the skeleton's size. Bones that differ by less leave no foot sliding.
        const ALIKE: f64 = 0.003;
        let factor = self.fit.factor;
        let fits = |link: AnchorLink| {
            (link.ours.length() - factor * link.theirs.length()).abs()
                <= ALIKE * self.twins.size + 2.0 * factor * link.slide
        };
        bones.all(|bone| self.twins.of(bone).is_some_and(|twin| twin.link.is_none_or(fits)))
    }

    /// A key on each frame, for every bone that has a twin.
    pub(super) fn sampled(&self) -> Vec<Track> {
        let keyed: BTreeSet<_> = self.pairs().flat_map(|(node, _)| MOVES.map(|property| (node, property))).collect();
        Take::sampled(self.clip, |time| self.pose(time)).tracks(self.target, keyed)
    }

    /// The target at a time in the clip.
    fn pose(&self, time: f64) -> Pose {
        let source = PlacedPose::new(self.source, Pose::at(self.source, self.clip, time));
        let mut pose = Pose::rest(self.target);
        let mut world: Vec<(DAffine3, DQuat)> = Vec::with_capacity(pose.locals.len());
        for node in self.target.node_ids() {
            let parent = self.target[node].parent.map_or_else(Default::default, |parent| world[parent.index()]);
            pose[node] = self.local(node, parent, &source).unwrap_or(pose[node]);
            world.push((parent.0 * pose[node].matrix(), parent.1 * pose[node].rotation));
        }
        pose
    }

    /// The transform of a node that has a twin, given its parent's matrix and rotation in the world.
    fn local(&self, node: NodeId, (matrix, rotation): (DAffine3, DQuat), source: &PlacedPose) -> Option<Transform> {
        let (twin, axes, Fit { factor, turn }) = (self.twins.of(node)?, self.axes[node.index()], self.fit);
        let (rest, space) = (self.target[node].rest, ParentSpace::new(matrix));
        let translation = match twin.link {
            None => space.point(turn * source.place(twin.node) * factor),
            Some(AnchorLink { anchor, above, ours, theirs, slide }) => {
                // A difference that the clip's own sliding accounts for is one of rest pose, not of proportions.
                let ours = self.axes[anchor.index()] * ours / factor;
                let from = if ours.distance(theirs) <= 2.0 * slide { ours } else { theirs };
                let slide = source.rotation(above) * (source.offset(above, twin.node) - from);
                rest.translation + space.offset(turn * slide * factor)
            }
        };
        let growth = source.pose[twin.node].scale / self.source[twin.node].rest.scale;
        Some(Transform {
            translation,
            rotation: (rotation.inverse() * turn * source.rotation(twin.node) * axes).normalize(),
            scale: grown(rest.scale, growth, axes),
        })
    }
}

impl PlacedPose {
    fn new(scene: &Scene, pose: Pose) -> Self {
        let mut rotations: Vec<DQuat> = Vec::with_capacity(scene.nodes.len());
        for (node, local) in scene.nodes.iter().zip(&pose.locals) {
            rotations.push(node.parent.map_or(DQuat::IDENTITY, |parent| rotations[parent.index()]) * local.rotation);
        }
        Self { world: pose.world(scene), pose, rotations }
    }

    fn place(&self, node: NodeId) -> DVec3 {
        self.world[node.index()].translation
    }

    fn rotation(&self, node: NodeId) -> DQuat {
        self.rotations[node.index()]
    }

    /// From one node to another, in metres along the first's axes.
    fn offset(&self, from: NodeId, to: NodeId) -> DVec3 {
        self.rotation(from).inverse() * (self.place(to) - self.place(from))
    }
}
