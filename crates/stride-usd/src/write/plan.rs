//! Which nodes become the joints of which skeletons.
//!
//! A scene's joints are any nodes, but USD's are a list within one prim, which nothing can be a child of. So the nodes
//! between the joints of a skin become joints, and so do all nodes below a joint.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use stride_scene::{NodeId, Pose, Scene, Skin};

use crate::losses::UsdLosses;

/// Nodes that are deeper become joints, which unlike prims may be nested without limit.
const DEEPEST_PRIM: usize = 200;
/// Bind matrices that differ by less than this share of their size are the same, but for the rounding of floats.
const SAME_BIND: f64 = 1e-5;

pub(super) struct PrimPlan {
    /// For each node, whether it is in the scene that is shown.
    pub(super) shown: Vec<bool>,
    /// For each node that is a joint, its skeleton and its index in that.
    pub(super) joints: Vec<Option<(usize, usize)>>,
    pub(super) skeletons: Vec<PlannedSkeleton>,
    /// The skeleton directly below each node, or at the top.
    pub(super) below: BTreeMap<Option<NodeId>, usize>,
    /// For each skin.
    pub(super) bindings: Vec<SkinBinding>,
    /// The nodes, or the top, that hold a skeleton with all its meshes. None is below another.
    pub(super) skel_roots: BTreeSet<Option<NodeId>>,
}

#[derive(Default)]
pub(super) struct PlannedSkeleton {
    /// The node that it is below.
    pub(super) anchor: Option<NodeId>,
    /// Parents first.
    pub(super) joints: Vec<PlannedJoint>,
    /// The nodes whose morph targets its animation weighs.
    pub(super) morphed: BTreeSet<NodeId>,
}

pub(super) struct PlannedJoint {
    /// None for a helper, which stays where its parent is.
    pub(super) node: Option<NodeId>,
    pub(super) parent: Option<usize>,
    /// In the world. Every joint has one once the plan is made.
    pub(super) bind: Option<DAffine3>,
}

/// How a skin's meshes are bound.
pub(super) struct SkinBinding {
    pub(super) skeleton: usize,
    /// The skeleton's joint for each of the skin's.
    pub(super) joints: Vec<usize>,
    /// From the mesh's space to that of the bind matrices.
    pub(super) matrix: DAffine3,
}

impl PrimPlan {
    pub(super) fn of(scene: &Scene, losses: &UsdLosses) -> Self {
        let (joints, skeletons, below, bindings, skel_roots) = Default::default();
        let mut plan = Self { shown: scene.shown(), joints, skeletons, below, bindings, skel_roots };
        for (id, is_joint) in scene.node_ids().zip(joint_nodes(scene)) {
            let parent = scene[id].parent;
            let above = parent.and_then(|parent| plan.joints[parent.index()]);
            let joint = is_joint.then(|| {
                let skeleton = above.map_or_else(|| plan.skeleton_below(parent), |(skeleton, _)| skeleton);
                (skeleton, plan.skeletons[skeleton].add(Some(id), above.map(|(_, joint)| joint), None))
            });
            plan.joints.push(joint);
        }
        plan.bindings = scene.skins.iter().map(|skin| plan.bind(skin, losses)).collect();
        plan.place_meshes(scene);
        plan.bind_the_rest(scene);
        plan
    }

    fn skeleton_below(&mut self, anchor: Option<NodeId>) -> usize {
        *self.below.entry(anchor).or_insert_with(|| {
            self.skeletons.push(PlannedSkeleton { anchor, ..PlannedSkeleton::default() });
            self.skeletons.len() - 1
        })
    }

    /// A skeleton has one bind matrix for each joint. A skin that needs another gets a helper below that joint.
    fn bind(&mut self, skin: &Skin, losses: &UsdLosses) -> SkinBinding {
        let places: Vec<(usize, usize)> = skin.joints.iter().filter_map(|joint| self.joints[joint.index()]).collect();
        let skeleton = &mut self.skeletons[places[0].0];
        let pairs = || places.iter().map(|&(_, joint)| joint).zip(skin.inverse_binds.iter().copied());
        let matrix = pairs().find_map(|(joint, inverse)| Some(skeleton.joints[joint].bind? * inverse));
        let matrix =
            matrix.filter(|it| it.inverse().is_finite() && !is_same(*it, DAffine3::IDENTITY)).unwrap_or_default();
        let mut used = BTreeSet::new();
        let joints = pairs().map(|(joint, inverse)| {
            let bind = Some(matrix * inverse.inverse()).filter(DAffine3::is_finite).unwrap_or_else(|| {
                losses.add("flat-bind", "bind matrices that have no inverse were replaced", format!("'{}'", skin.name));
                matrix
            });
            let fits = is_same(*skeleton.joints[joint].bind.get_or_insert(bind), bind);
            if fits && used.insert(joint) { joint } else { skeleton.add(None, Some(joint), Some(bind)) }
        });
        SkinBinding { skeleton: places[0].0, joints: joints.collect(), matrix }
    }

    /// Gives a skeleton to each mesh with morph targets, as only a skeleton's animation can weigh them, and finds the roots.
    fn place_meshes(&mut self, scene: &Scene) {
        let mut members: BTreeMap<usize, BTreeSet<Option<NodeId>>> = BTreeMap::new();
        for id in scene.node_ids() {
            let Some(mesh) = scene[id].mesh.filter(|_| self.shown[id.index()]).map(|mesh| &scene[mesh]) else {
                continue;
            };
            let has_targets = !mesh.target_names.is_empty();
            for part in &mesh.primitives {
                let is_skinned = scene[id].skin.is_some() && part.influences.per_vertex > 0;
                if has_targets && !is_skinned && self.joints[id.index()].is_none() {
                    self.skeleton_below(Some(id));
                }
                if let Some(skeleton) = self.skeleton_of(scene, id, is_skinned) {
                    members.entry(skeleton).or_default().insert(self.holder(id));
                    self.skeletons[skeleton].morphed.extend(has_targets.then_some(id));
                }
            }
        }
        for (index, skeleton) in self.skeletons.iter_mut().enumerate() {
            let mut members = members.remove(&index).unwrap_or_default();
            members.insert(skeleton.anchor);
            self.skel_roots.insert(meet(scene, members, |_| ()));
            if skeleton.joints.is_empty() {
                skeleton.add(None, None, Some(DAffine3::IDENTITY));
            }
        }
        let all = self.skel_roots.clone();
        let is_inner = |id: NodeId| all.contains(&None) || scene.ancestors(id).any(|above| all.contains(&Some(above)));
        self.skel_roots.retain(|root| !root.is_some_and(is_inner));
    }

    /// Joints that no skin uses are bound where their parents put them, as Blender builds its bones from these.
    fn bind_the_rest(&mut self, scene: &Scene) {
        let world = Pose::rest(scene).world(scene);
        for PlannedSkeleton { joints, .. } in &mut self.skeletons {
            for index in 0..joints.len() {
                let PlannedJoint { node: Some(node), parent, bind: None } = joints[index] else { continue };
                let outer = parent.and_then(|parent| joints[parent].bind);
                let bind = outer.map_or(world[node.index()], |outer| outer * scene[node].rest.matrix());
                joints[index].bind = Some(if bind.inverse().is_finite() { bind } else { outer.unwrap_or_default() });
            }
        }
    }

    /// The skeleton that a part of a node's mesh is bound to: its skin's, its joint's, or one for its morph targets.
    pub(super) fn skeleton_of(&self, scene: &Scene, id: NodeId, is_skinned: bool) -> Option<usize> {
        let of_skin = scene[id].skin.filter(|_| is_skinned).map(|skin| self.bindings[skin.index()].skeleton);
        let has_targets = scene[id].mesh.is_some_and(|mesh| !scene[mesh].target_names.is_empty());
        let for_targets = || self.below.get(&Some(id)).copied().filter(|_| has_targets);
        of_skin.or(self.joints[id.index()].map(|(skeleton, _)| skeleton)).or_else(for_targets)
    }

    /// The node whose prim holds a node's mesh, camera and light: itself or, for a joint, its skeleton's anchor.
    pub(super) fn holder(&self, id: NodeId) -> Option<NodeId> {
        self.joints[id.index()].map_or(Some(id), |(skeleton, _)| self.skeletons[skeleton].anchor)
    }
}

impl PlannedSkeleton {
    fn add(&mut self, node: Option<NodeId>, parent: Option<usize>, bind: Option<DAffine3>) -> usize {
        self.joints.push(PlannedJoint { node, parent, bind });
        self.joints.len() - 1
    }
}

/// For each node, whether it becomes a joint.
fn joint_nodes(scene: &Scene) -> Vec<bool> {
    let mut tops: Vec<NodeId> = scene.node_ids().filter(|&id| scene[id].bone).collect();
    for skin in &scene.skins {
        tops.extend(&skin.joints);
        meet(scene, skin.joints.iter().map(|&joint| scene[joint].parent).collect(), |between| tops.push(between));
    }
    let mut depths: Vec<usize> = Vec::with_capacity(scene.nodes.len());
    for id in scene.node_ids() {
        depths.push(scene[id].parent.map_or(0, |parent| depths[parent.index()] + 1));
        tops.extend((depths[id.index()] == DEEPEST_PRIM).then_some(id));
    }
    scene.below(&tops)
}

/// The lowest node that is, or is above, all of some nodes; none for the top. `pass` is told of those on the way.
fn meet(scene: &Scene, mut nodes: BTreeSet<Option<NodeId>>, mut pass: impl FnMut(NodeId)) -> Option<NodeId> {
    // Parents come first, so the last is above none of the others.
    while nodes.len() > 1
        && let Some(Some(last)) = nodes.pop_last()
    {
        pass(last);
        nodes.insert(scene[last].parent);
    }
    nodes.pop_first().flatten()
}

fn is_same(a: DAffine3, b: DAffine3) -> bool {
    let size = a.matrix3.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
    a.matrix3.abs_diff_eq(b.matrix3, SAME_BIND * size)
        && a.translation.abs_diff_eq(b.translation, SAME_BIND * a.translation.length().max(size.min(1.0)))
}
