//! Skins. Bind poses come from the clusters: a file's Pose records and its nodes may both say otherwise.

use std::collections::HashMap;

use glam::DAffine3;
use stride_host::{Diagnostic, Result};
use stride_scene::{Influences, Node, NodeId, Scene, Skin, SkinId, Transform};

use super::{Hierarchy, math};

/// A mesh's skin, as one node uses it.
pub(super) struct Binding<'a> {
    source: &'a ufbx::SkinDeformer,
    joints: Vec<NodeId>,
    inverse_binds: Vec<DAffine3>,
    slots: HashMap<NodeId, u16>,
    /// The joint of each cluster that has one.
    clusters: Vec<Option<u16>>,
    /// The joint of vertices that no cluster weights.
    fallback: u16,
}

impl<'a> Binding<'a> {
    /// None if the mesh follows no bone.
    pub(super) fn read(
        mesh: &'a ufbx::Mesh,
        node: &ufbx::Node,
        hierarchy: &Hierarchy,
        scene: &mut Scene,
    ) -> Result<Option<Self>> {
        let Some(source) = mesh.skin_deformers.first() else { return Ok(None) };
        let (joints, inverse_binds, clusters) = Default::default();
        let mut binding = Self { source, joints, inverse_binds, slots: HashMap::new(), clusters, fallback: 0 };
        let from_mesh = hierarchy.place(node).basis.matrix().inverse();
        let mut bind = |binding: &mut Self, bone: &ufbx::Node, to_bone: &ufbx::Matrix| {
            let place = hierarchy.place(bone);
            let inverse_bind = place.basis.matrix() * math::matrix(to_bone) * from_mesh;
            place.id.map(|joint| binding.slot(joint, inverse_bind, scene)).transpose()
        };
        for cluster in &source.clusters {
            let slot = match &cluster.bone_node {
                Some(bone) => bind(&mut binding, bone, &cluster.geometry_to_bone)?,
                None => None,
            };
            binding.clusters.push(slot);
        }
        if binding.joints.is_empty() {
            return Ok(None);
        }
        let is_loose =
            |point: usize| mesh.vertex_first_index[point] != u32::MAX && binding.pulls(point).next().is_none();
        if (0..mesh.vertex_first_index.len()).any(is_loose) {
            binding.fallback = bind(&mut binding, node, &node.geometry_to_node)?.unwrap_or(0);
        }
        Ok(Some(binding))
    }

    /// A skin lists a node once, so a second bind pose of one bone goes on a new child of it.
    fn slot(&mut self, mut joint: NodeId, inverse_bind: DAffine3, scene: &mut Scene) -> Result<u16> {
        if let Some(&slot) = self.slots.get(&joint) {
            if self.inverse_binds[usize::from(slot)].abs_diff_eq(inverse_bind, 1e-6) {
                return Ok(slot);
            }
            joint = scene.add_node(Node::new(format!("{}_bind", scene[joint].name), Some(joint), Transform::IDENTITY));
        }
        let slot = u16::try_from(self.joints.len())
            .map_err(|_| Diagnostic::error(format!("skin '{}' has over 65536 joints", self.source.element.name)))?;
        self.slots.insert(joint, slot);
        self.joints.push(joint);
        self.inverse_binds.push(inverse_bind);
        Ok(slot)
    }

    /// The joints that weight a control point, heaviest first.
    fn pulls(&self, point: usize) -> impl Iterator<Item = (u16, f64)> {
        let vertex = self.source.vertices.get(point);
        let weights =
            vertex.map(|vertex| &(*self.source.weights)[vertex.weight_begin as usize..][..vertex.num_weights as usize]);
        let sound = weights.unwrap_or_default().iter().filter(|pull| pull.weight > 0.0 && pull.weight.is_finite());
        sound.filter_map(|pull| Some((self.clusters[pull.cluster_index as usize]?, pull.weight)))
    }

    pub(super) fn most_influences(&self) -> usize {
        self.source.max_weights_per_vertex.max(1)
    }

    /// Every influence on vertices that lie on these control points, normalised.
    pub(super) fn influences(&self, points: &[u32]) -> Influences {
        let per_vertex = points.iter().map(|&point| self.pulls(point as usize).count()).fold(1, usize::max);
        let (mut joints, mut weights) = (vec![0; points.len() * per_vertex], vec![0.0; points.len() * per_vertex]);
        let rows = joints.chunks_exact_mut(per_vertex).zip(weights.chunks_exact_mut(per_vertex));
        for (&point, (joints, weights)) in points.iter().zip(rows) {
            let total: f64 = self.pulls(point as usize).map(|(_, weight)| weight).sum();
            let mut used = 0;
            for (joint, weight) in self.pulls(point as usize) {
                let slot = joints[..used].iter().position(|&other| other == joint).unwrap_or(used);
                joints[slot] = joint;
                weights[slot] += (weight / total) as f32;
                used = used.max(slot + 1);
            }
            if used == 0 {
                (joints[0], weights[0]) = (self.fallback, 1.0);
            }
        }
        Influences { per_vertex, joints, weights }
    }

    /// FBX gives each mesh a skin of its own; those that are the same become one.
    pub(super) fn add_to(self, scene: &mut Scene) -> SkinId {
        let same = |skin: &Skin| skin.joints == self.joints && *skin.inverse_binds == *self.inverse_binds;
        scene.skins.iter().rposition(same).map(SkinId::new).unwrap_or_else(|| {
            let name = self.source.element.name.to_string();
            scene.add_skin(Skin { name, joints: self.joints, inverse_binds: self.inverse_binds.into() })
        })
    }
}
