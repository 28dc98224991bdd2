//! Playing a clip of one skeleton on another whose bones have the same names.
//!
//! The two may differ in units, ancestors, proportions, rest pose and the axes of their bones. So a bone takes its
//! twin's rotation in the world, not in its parent, and keeps its own length. Only the bones that carry the body
//! about take their twins' places.

mod axes;
mod morphs;
mod twins;

use std::collections::BTreeSet;

use glam::{DAffine3, DQuat, DVec3};
use stride_motion::space::ParentSpace;
use stride_scene::{Clip, NodeId, Pose, Property, Scene, Transform};

use super::clips::Fit;
use morphs::Morph;
use twins::{Link, Twins};

/// A clip, ready to be sampled on another skeleton.
pub(super) struct Retarget<'a> {
    source: &'a Scene,
    target: &'a Scene,
    clip: &'a Clip,
    twins: Twins,
    /// For each of the target's nodes, the rotation from its axes to its twin's.
    axes: Vec<DQuat>,
    /// From the source's world to the target's.
    fit: Fit,
    morphs: Vec<Morph<'a>>,
}

/// A pose, with each node's place and rotation in the world.
struct Posed {
    pose: Pose,
    world: Vec<DAffine3>,
    rotations: Vec<DQuat>,
}

impl<'a> Retarget<'a> {
    /// `fit` is what was done to the target's data, and holds where the skeletons cannot tell better. None if the clip
    /// keys nothing that the target has.
    pub(super) fn new(source: &'a Scene, clip: &'a Clip, target: &'a Scene, fit: Fit) -> Option<Self> {
        let [ours, theirs] = [target, source].map(|scene| Posed::new(scene, Pose::rest(scene)));
        let twins = Twins::find((source, &theirs), clip, (target, &ours));
        let morphs = morphs::find(source, clip, target);
        let keyed: BTreeSet<NodeId> = clip.tracks.iter().map(|track| track.node).collect();
        if morphs.is_empty() && !twins.pairs().any(|(_, twin)| keyed.contains(&twin.node)) {
            return None;
        }
        let factor = twins.leg_ratio(&ours).unwrap_or(fit.factor);
        let (axes, turn) = axes::find(&twins, &ours, &theirs, Fit { factor, ..fit });
        Some(Self { source, target, clip, twins, axes, fit: Fit { factor, turn }, morphs })
    }

    /// The names of the bones that the clip moves and the target lacks, if that is most of them and most of the target
    /// is left still. A rig with no fingers, or a clip of one arm, is as it should be.
    pub(super) fn strangers(&self) -> Option<Vec<&str>> {
        let matched: BTreeSet<NodeId> = self.twins.pairs().map(|(_, twin)| twin.node).collect();
        let moving = twins::moving(self.clip);
        let names: Vec<&str> = moving.difference(&matched).map(|&node| self.source[node].name.as_str()).collect();
        let bones = self.target.nodes.iter().filter(|node| node.bone).count();
        (2 * names.len() > moving.len() && 2 * matched.len() < bones).then_some(names)
    }

    /// What [`Self::pose`] sets.
    pub(super) fn targets(&self) -> BTreeSet<(NodeId, Property)> {
        let moves = [Property::Translation, Property::Rotation, Property::Scale];
        let bones = self.twins.pairs().flat_map(|(node, _)| moves.map(|property| (node, property)));
        bones.chain(self.morphs.iter().map(|morph| (morph.node, Property::Weights))).collect()
    }

    /// The target at a time in the clip.
    pub(super) fn pose(&self, time: f64) -> Pose {
        let source = Posed::new(self.source, Pose::at(self.source, self.clip, time));
        let mut pose = Pose::rest(self.target);
        let mut world: Vec<(DAffine3, DQuat)> = Vec::with_capacity(pose.locals.len());
        for node in self.target.node_ids() {
            let parent = self.target[node].parent.map_or_else(Default::default, |parent| world[parent.index()]);
            pose[node] = self.local(node, parent, &source).unwrap_or(pose[node]);
            world.push((parent.0 * pose[node].matrix(), parent.1 * pose[node].rotation));
        }
        pose.weights = self.morphs.iter().map(|morph| (morph.node, morph.weights_at(time))).collect();
        pose
    }

    /// The transform of a node that has a twin, given its parent's matrix and rotation in the world.
    fn local(&self, node: NodeId, (matrix, rotation): (DAffine3, DQuat), source: &Posed) -> Option<Transform> {
        let (twin, axes, Fit { factor, turn }) = (self.twins.of(node)?, self.axes[node.index()], self.fit);
        let (rest, space) = (self.target[node].rest, ParentSpace::new(matrix));
        let translation = match twin.link {
            None => space.point(turn * source.place(twin.node) * factor),
            Some(Link { anchor, above, ours, theirs, slide }) => {
                // A difference that the clip's own sliding accounts for is one of rest pose, not of proportions.
                let ours = self.axes[anchor.index()] * ours / factor;
                let from = if ours.distance(theirs) <= 2.0 * slide { ours } else { theirs };
                let slide = source.rotation(above) * (source.offset(above, twin.node) - from);
                rest.translation + space.offset(turn * slide * factor)
            }
        };
        let growth = source.pose[twin.node].scale / self.source[twin.node].rest.scale;
        let growth = DVec3::from(DVec3::AXES.map(|axis| (axes * axis).map(|along| along * along).dot(growth)));
        Some(Transform {
            translation,
            rotation: (rotation.inverse() * turn * source.rotation(twin.node) * axes).normalize(),
            scale: if growth.is_finite() { rest.scale * growth } else { rest.scale },
        })
    }
}

impl Posed {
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
