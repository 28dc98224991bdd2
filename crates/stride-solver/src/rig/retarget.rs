//! Playing a clip of one skeleton on another whose bones have the same names.
//!
//! The two may differ in units, ancestors, proportions, rest pose and the axes of their bones. So a bone takes its
//! twin's rotation in the world, not in its parent, and keeps its own length. Only the bones that carry the body
//! about take their twins' places.

use std::collections::{BTreeSet, HashMap};
use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{Bounds, Clip, NodeId, Pose, Property, Scene};

use super::clips::{Fit, varies};
use super::names::without_namespace;
use crate::space::ParentSpace;

/// A clip, ready to be sampled on another skeleton.
pub(super) struct Retarget<'a> {
    source: Skeleton<'a>,
    target: Skeleton<'a>,
    clip: &'a Clip,
    /// By the target's node index.
    twins: Vec<Option<Twin>>,
    /// From the source's world to the target's.
    fit: Fit,
    /// The source at the clip's start.
    first: Posed,
}

/// A target bone's counterpart in the source.
#[derive(Clone, Copy)]
struct Twin {
    node: NodeId,
    /// The target bone's nearest ancestor that has a twin.
    anchor: Option<NodeId>,
    /// From the target bone's axes to its twin's.
    axes: DQuat,
    /// Whether it goes where its twin goes, as hips do, and does not keep its length.
    is_free: bool,
}

struct Skeleton<'a> {
    scene: &'a Scene,
    rest: Posed,
}

/// A pose, with each node's place and rotation in the world.
struct Posed {
    pose: Pose,
    world: Vec<DAffine3>,
    rotations: Vec<DQuat>,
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

    /// From one node to another, in metres along the first's axes.
    fn offset(&self, from: NodeId, to: NodeId) -> DVec3 {
        self.rotations[from.index()].inverse() * (self.place(to) - self.place(from))
    }
}

impl<'a> Retarget<'a> {
    /// None if the clip keys no bone that the target has.
    pub(super) fn new(source: &'a Scene, clip: &'a Clip, target: &'a Scene, fit: Fit) -> Option<Self> {
        let skeleton = |scene| Skeleton { scene, rest: Posed::new(scene, Pose::rest(scene)) };
        let twins = match_names(source, clip, target);
        let keyed: BTreeSet<NodeId> = clip.tracks.iter().map(|track| track.node).collect();
        twins.iter().flatten().find(|twin| keyed.contains(&twin.node))?;
        let first = Posed::new(source, Pose::at(source, clip, clip.start()));
        let mut retarget = Self { source: skeleton(source), target: skeleton(target), clip, twins, fit, first };
        retarget.free_the_carriers();
        retarget.fit.factor = retarget.leg_ratio().unwrap_or(fit.factor);
        if !retarget.axes_agree() {
            retarget.align_rest_poses();
        }
        Some(retarget)
    }

    /// What [`Self::pose`] sets.
    pub(super) fn targets(&self) -> BTreeSet<(NodeId, Property)> {
        let moves = [Property::Translation, Property::Rotation, Property::Scale];
        let bones = self.pairs().flat_map(|(node, _)| moves.map(|property| (node, property)));
        bones.chain(self.morphs().map(|(node, _)| (node, Property::Weights))).collect()
    }

    /// The target at a time in the clip.
    pub(super) fn pose(&self, time: f64) -> Pose {
        let (scene, Fit { factor, turn }) = (self.target.scene, self.fit);
        let source = Posed::new(self.source.scene, Pose::at(self.source.scene, self.clip, time));
        let mut pose = self.target.rest.pose.clone();
        let mut world: Vec<(DAffine3, DQuat)> = Vec::with_capacity(scene.nodes.len());
        for node in scene.node_ids() {
            let (matrix, rotation) =
                scene[node].parent.map_or((DAffine3::IDENTITY, DQuat::IDENTITY), |it| world[it.index()]);
            if let Some(twin) = self.twins[node.index()] {
                let (local, space) = (&mut pose[node], ParentSpace::new(matrix));
                local.rotation =
                    (rotation.inverse() * turn * source.rotations[twin.node.index()] * twin.axes).normalize();
                local.translation = match self.anchor_twin(twin).filter(|_| !twin.is_free) {
                    None => space.point(turn * source.place(twin.node) * factor),
                    Some(above) => {
                        let slide = source.offset(above, twin.node) - self.first.offset(above, twin.node);
                        local.translation + space.offset(turn * source.rotations[above.index()] * slide * factor)
                    }
                };
                let growth = source.pose[twin.node].scale / self.source.scene[twin.node].rest.scale;
                if growth.is_finite() {
                    local.scale *=
                        DVec3::from(DVec3::AXES.map(|axis| (twin.axes * axis).map(|it| it * it).dot(growth)));
                }
            }
            world.push((matrix * pose[node].matrix(), rotation * pose[node].rotation));
        }
        pose.weights = self.morphs().map(|(node, twin)| (node, self.weights(node, twin, &source.pose))).collect();
        pose
    }

    fn pairs(&self) -> impl Iterator<Item = (NodeId, Twin)> {
        self.target.scene.node_ids().filter_map(|node| Some((node, self.twins[node.index()]?)))
    }

    fn anchor_twin(&self, twin: Twin) -> Option<NodeId> {
        Some(self.twins[twin.anchor?.index()]?.node)
    }

    /// The links from each matched bone's anchor to it that keep their lengths: the anchor, and the offset in its axes
    /// in the target and in the source.
    fn links(&self) -> impl Iterator<Item = (NodeId, DVec3, DVec3)> {
        self.pairs().filter(|(_, twin)| !twin.is_free).filter_map(|(node, twin)| {
            let theirs = self.first.offset(self.anchor_twin(twin)?, twin.node);
            Some((twin.anchor?, self.target.rest.offset(twin.anchor?, node), theirs))
        })
    }

    /// Frees the top bones, those that hang from a root on the floor, and those that the clip moves far.
    fn free_the_carriers(&mut self) {
        const SAMPLES: u32 = 24;
        let size = |posed: &Posed, nodes: Vec<NodeId>| {
            Bounds::of(nodes.iter().map(|&node| posed.place(node))).map_or(0.0, |bounds| bounds.size().length())
        };
        let (ours, theirs) = self.pairs().map(|(node, twin)| (node, twin.node)).unzip();
        let (our_size, their_size) = (size(&self.target.rest, ours), size(&self.first, theirs));
        let at = |sample| {
            Pose::at(self.source.scene, self.clip, self.clip.duration * f64::from(sample) / f64::from(SAMPLES))
        };
        let samples: Vec<Posed> = (0..=SAMPLES).map(|sample| Posed::new(self.source.scene, at(sample))).collect();
        for (node, twin) in self.pairs().collect::<Vec<_>>() {
            let is_free = twin.anchor.zip(self.anchor_twin(twin)).is_none_or(|(anchor, above)| {
                let is_root = self.twins[anchor.index()].is_some_and(|twin| twin.is_free)
                    && self.target.rest.place(anchor).length() <= 0.02 * our_size;
                let slide =
                    |posed: &Posed| posed.offset(above, twin.node).distance(self.first.offset(above, twin.node));
                is_root || samples.iter().any(|posed| slide(posed) > 0.1 * their_size)
            });
            self.twins[node.index()] = Some(Twin { is_free, ..twin });
        }
    }

    /// The target's leg length over the source's. The leg is the run of bones that drops farthest at rest.
    fn leg_ratio(&self) -> Option<f64> {
        // For each bone: the drop to it, and the run's length in the target and in the source.
        let mut runs = vec![DVec3::ZERO; self.twins.len()];
        let mut total = DVec3::ZERO;
        for (node, twin) in self.pairs().filter(|(_, twin)| !twin.is_free) {
            let (anchor, above) = (twin.anchor?, self.anchor_twin(twin)?);
            let link = self.target.rest.place(node) - self.target.rest.place(anchor);
            let measures = DVec3::new(-link.y, link.length(), self.first.offset(above, twin.node).length());
            total += measures;
            if -link.y > 0.5 * link.length() {
                runs[node.index()] = runs[anchor.index()] + measures;
            }
        }
        let leg = runs.into_iter().max_by(|a, b| a.x.total_cmp(&b.x)).filter(|leg| leg.x > 0.0).unwrap_or(total);
        Some(leg.y / leg.z).filter(|ratio| ratio.is_normal())
    }

    /// Whether twins have the same axes, whatever the two rest poses are. That is so if each bone has its children in
    /// the directions that its twin has, and if the rest poses do not prove that one is rolled about its length.
    fn axes_agree(&self) -> bool {
        let has_length = |ours: DVec3, theirs: DVec3| ours.length() > 1e-6 && theirs.length() > 1e-6;
        let links: Vec<_> = self.links().filter(|&(_, ours, theirs)| has_length(ours, theirs)).collect();
        let is_along = |a: DVec3, b: DVec3, cosine: f64| a.normalize().dot(b.normalize()) > cosine;
        let agreeing = links.iter().filter(|&&(_, ours, theirs)| is_along(ours, theirs, 0.9)).count();
        let same_rest = links.iter().all(|&(anchor, ours, theirs)| {
            let above = self.twins[anchor.index()].map_or(0, |twin| twin.node.index());
            let theirs = self.fit.turn * self.source.rest.rotations[above] * theirs;
            is_along(self.target.rest.rotations[anchor.index()] * ours, theirs, 0.9999)
        });
        10 * agreeing >= 9 * links.len() && !same_rest
    }

    /// Finds the axes from the rest poses, having bent the target's into the source's, as from an A to a T.
    fn align_rest_poses(&mut self) {
        let mut links: Vec<Vec<(DVec3, DVec3)>> = vec![Vec::new(); self.twins.len()];
        for (anchor, ours, theirs) in self.links() {
            let above = self.twins[anchor.index()].map_or(0, |twin| twin.node.index());
            links[anchor.index()]
                .push((self.target.rest.rotations[anchor.index()] * ours, self.source.rest.rotations[above] * theirs));
        }
        // The clip is to face the way that the target does, and files differ in that by quarter turns.
        let (sine, cosine) = links.iter().flatten().fold((0.0, 0.0), |(sine, cosine), (ours, theirs)| {
            (sine + theirs.cross(*ours).y, cosine + theirs.with_y(0.0).dot(*ours))
        });
        if sine != 0.0 || cosine != 0.0 {
            self.fit.turn = DQuat::from_rotation_y((libm::atan2(sine, cosine) / FRAC_PI_2).round() * FRAC_PI_2);
        }

        let mut bends = vec![DQuat::IDENTITY; self.twins.len()];
        for (node, twin) in self.pairs().collect::<Vec<_>>() {
            let inherited = twin.anchor.map_or(self.fit.turn.inverse(), |anchor| bends[anchor.index()]);
            bends[node.index()] = bend(inherited, &links[node.index()]);
            let ours = bends[node.index()] * self.target.rest.rotations[node.index()];
            self.twins[node.index()] =
                Some(Twin { axes: self.source.rest.rotations[twin.node.index()].inverse() * ours, ..twin });
        }
    }

    /// The target's meshes whose shapes the clip keys, with their nodes in the source.
    fn morphs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        let scene = self.target.scene;
        self.clip.tracks.iter().filter(|track| track.property == Property::Weights).filter_map(move |track| {
            let name = without_namespace(&self.source.scene[track.node].name);
            let has_shapes = |node: NodeId| scene[node].mesh.is_some_and(|mesh| !scene[mesh].target_names.is_empty());
            Some((
                scene.node_ids().find(|&node| has_shapes(node) && without_namespace(&scene[node].name) == name)?,
                track.node,
            ))
        })
    }

    /// Shapes are matched by name or, where they have none, by order.
    fn weights(&self, node: NodeId, twin: NodeId, source: &Pose) -> Vec<f32> {
        let names = |scene: &'a Scene, node: NodeId| scene[node].mesh.map_or(&[][..], |mesh| &scene[mesh].target_names);
        let (keyed, rest) =
            (source.weights_of(self.source.scene, twin), self.target.rest.pose.weights_of(self.target.scene, node));
        let weight = |(index, name): (usize, &String)| {
            let theirs = if name.is_empty() {
                Some(index)
            } else {
                names(self.source.scene, twin).iter().position(|it| it == name)
            };
            theirs.and_then(|index| keyed.get(index)).or(rest.get(index)).copied().unwrap_or(0.0)
        };
        names(self.target.scene, node).iter().enumerate().map(weight).collect()
    }
}

/// Each target node's twin. Groups and meshes that stand still have none, since their axes are the exporter's whim.
fn match_names(source: &Scene, clip: &Clip, target: &Scene) -> Vec<Option<Twin>> {
    let key = |name: &str| -> String {
        // Exporters put an underscore for a space or a point, or nothing.
        without_namespace(name).chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let mut nodes: Vec<NodeId> = source.node_ids().rev().filter(|&node| !key(&source[node].name).is_empty()).collect();
    nodes.sort_by_key(|&node| source[node].mesh.is_none());
    let exact: HashMap<&str, NodeId> =
        nodes.iter().map(|&node| (without_namespace(&source[node].name), node)).collect();
    let loose: HashMap<String, NodeId> = nodes.iter().map(|&node| (key(&source[node].name), node)).collect();

    let moves = clip.tracks.iter().filter(|track| track.property != Property::Weights && varies(track));
    let moving: BTreeSet<NodeId> = moves.map(|track| track.node).collect();
    let joints: BTreeSet<NodeId> = target.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
    let mut twins: Vec<Option<Twin>> = Vec::with_capacity(target.nodes.len());
    for id in target.node_ids() {
        let node = &target[id];
        let found = exact.get(without_namespace(&node.name)).or_else(|| loose.get(&key(&node.name)));
        let found =
            found.filter(|twin| node.skin.is_none() && (node.bone || joints.contains(&id) || moving.contains(twin)));
        let anchor = found.and_then(|_| target.ancestors(id).find(|above| twins[above.index()].is_some()));
        twins.push(found.map(|&node| Twin { node, anchor, axes: DQuat::IDENTITY, is_free: false }));
    }
    twins
}

/// The rotation, as near an inherited one as it can be, that turns a bone's links to their twins' directions.
fn bend(inherited: DQuat, links: &[(DVec3, DVec3)]) -> DQuat {
    let directions = |&(ours, theirs): &(DVec3, DVec3)| (inherited * ours).try_normalize().zip(theirs.try_normalize());
    match links.iter().filter_map(directions).collect::<Vec<_>>()[..] {
        [] => inherited,
        [(ours, theirs)] => DQuat::from_rotation_arc(ours, theirs) * inherited,
        ref several => {
            // Müller's iteration for the rotation that fits best. A hub's links differ with its proportions, so a
            // small misfit is not a difference of pose.
            let step = |fit: DQuat, _| {
                let (torque, agreement) =
                    several.iter().fold((DVec3::ZERO, 1e-9), |(torque, agreement), &(ours, theirs)| {
                        (torque + (fit * ours).cross(theirs), agreement + (fit * ours).dot(theirs).abs())
                    });
                (DQuat::from_scaled_axis((torque / agreement).clamp_length_max(0.5)) * fit).normalize()
            };
            let fit = (0..64).fold(DQuat::IDENTITY, step);
            if fit.w.abs() > 0.99 { inherited } else { fit * inherited }
        }
    }
}
