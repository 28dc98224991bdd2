//! One creature's skeleton and the flesh on it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};
use stride_scene::{Bounds, NodeId, Pose, Scene};

use crate::flesh::{Flesh, MeshHolder};

/// The far end of a joint's flesh is all that is beyond this share of the way to its farthest point.
const FAR_END: f64 = 0.9;

/// The part of a scene that is one creature.
pub struct Skeleton<'a> {
    pub(crate) scene: &'a Scene,
    top: Option<NodeId>,
    /// Parents first.
    pub(crate) nodes: Vec<NodeId>,
    /// Among `nodes`, by node index.
    children: Vec<Vec<NodeId>>,
    /// The world matrices at rest.
    pub(crate) rest: Vec<DAffine3>,
    flesh: BTreeMap<NodeId, Flesh>,
    /// Whether the flesh comes from meshes. If not, each bone stands for itself.
    pub(crate) has_mesh: bool,
}

impl<'a> Skeleton<'a> {
    /// All that is below `top` or, with none, the whole scene less its ground.
    pub fn new(scene: &'a Scene, top: Option<NodeId>) -> Self {
        Self::posed(scene, top, &Pose::rest(scene))
    }

    /// The same skeleton, as if it rested in another pose.
    pub fn in_pose(&self, pose: &Pose) -> Self {
        Self::posed(self.scene, self.top, pose)
    }

    fn posed(scene: &'a Scene, top: Option<NodeId>, pose: &Pose) -> Self {
        let within = match top {
            Some(top) => scene.below(&[top]),
            None => {
                let grounds: Vec<NodeId> = scene.node_ids().filter(|&id| scene[id].notes().ground).collect();
                scene.below(&grounds).into_iter().map(|ground| !ground).collect()
            }
        };
        let mut nodes: Vec<NodeId> = scene.node_ids().filter(|id| within[id.index()]).collect();
        let rest = pose.world(scene);

        // Beside a skinned mesh, a rigid one that no joint carries is scenery.
        let skinned: Vec<NodeId> =
            nodes.iter().filter_map(|&id| scene[id].skin).flat_map(|skin| scene[skin].joints.iter().copied()).collect();
        let joints: BTreeSet<NodeId> =
            nodes.iter().copied().filter(|&id| scene[id].bone).chain(skinned.iter().copied()).collect();
        let carried = scene.below(&joints.iter().copied().collect::<Vec<_>>());
        let is_part = |id: &NodeId| skinned.is_empty() || scene[*id].skin.is_some() || carried[id.index()];
        // A rigid piece that hangs from a joint is that joint's flesh, and no joint itself.
        let parents: BTreeSet<NodeId> = nodes.iter().filter_map(|&id| scene[id].parent).collect();
        let owner = |id: NodeId| {
            let is_piece = scene[id].mesh.is_some() && !joints.contains(&id) && !parents.contains(&id);
            scene[id].parent.filter(|parent| is_piece && joints.contains(parent)).unwrap_or(id)
        };
        let parts: Vec<MeshHolder> =
            nodes.iter().copied().filter(is_part).map(|node| MeshHolder { node, owner: owner(node) }).collect();
        let mut flesh = Flesh::by_joint(scene, &parts, &rest);
        flesh.retain(|joint, _| within[joint.index()]);
        nodes.retain(|&id| owner(id) == id);

        let has_mesh = !flesh.is_empty();
        if !has_mesh {
            let marked = nodes.iter().any(|&id| scene[id].bone);
            for &id in nodes.iter().filter(|&&id| scene[id].bone || !marked) {
                flesh.entry(id).or_default().push(id, DVec3::ZERO);
            }
        }
        let mut children = scene.children();
        children.iter_mut().for_each(|children| children.retain(|child| nodes.binary_search(child).is_ok()));
        Self { scene, top, nodes, children, rest, flesh, has_mesh }
    }

    /// Its nodes, parents first, less the rigid meshes that only hang from a joint.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// The joints that carry flesh, parents first, with what each carries.
    pub fn flesh(&self) -> impl Iterator<Item = (NodeId, &Flesh)> {
        self.flesh.iter().map(|(&joint, flesh)| (joint, flesh))
    }

    /// What one joint carries. Control bones and the ends of chains carry nothing.
    pub fn flesh_of(&self, joint: NodeId) -> Option<&Flesh> {
        self.flesh.get(&joint)
    }

    /// The lowest and the highest that any flesh comes in some poses, given as world matrices.
    pub(crate) fn extent(&self, worlds: &[Vec<DAffine3>]) -> (f64, f64) {
        // A skeleton's root, or a marker that hangs from it, may be anywhere, and says nothing of the floor.
        let is_limb = |joint: NodeId| self.scene.ancestors(joint).nth(2).is_some();
        let has_limbs = !self.has_mesh && self.flesh.keys().copied().any(is_limb);
        let counted: Vec<&Flesh> =
            self.flesh().filter(|&(joint, _)| !has_limbs || is_limb(joint)).map(|(_, flesh)| flesh).collect();
        let heights = worlds.iter().flat_map(|world| counted.iter().flat_map(|flesh| flesh.points(world)));
        heights.fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.y), high.max(point.y)))
    }

    /// The box round a joint's flesh at rest.
    pub(crate) fn bounds_of(&self, joint: NodeId) -> Option<Bounds> {
        Bounds::of(self.flesh_of(joint)?.points(&self.rest))
    }

    /// The middle of the flesh that is farthest from a joint, at rest.
    pub(crate) fn far_end(&self, joint: NodeId) -> Option<DVec3> {
        let points: Vec<DVec3> = self.flesh_of(joint)?.points(&self.rest).collect();
        let farthest = points.iter().map(|point| point.distance(self.at(joint))).reduce(f64::max)?;
        let far: Vec<DVec3> =
            points.into_iter().filter(|point| point.distance(self.at(joint)) >= FAR_END * farthest).collect();
        Some(far.iter().sum::<DVec3>() / far.len() as f64)
    }

    pub(crate) fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        self.children[parent.index()].iter().copied()
    }

    /// A node and its descendants.
    pub(crate) fn family(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        let mut open = vec![top];
        std::iter::from_fn(move || open.pop().inspect(|&node| open.extend(self.children(node))))
    }

    /// Where a joint is at rest.
    pub(crate) fn at(&self, joint: NodeId) -> DVec3 {
        self.rest[joint.index()].translation
    }
}
