//! Skeletons, and the binding of meshes to them.

use std::collections::{BTreeMap, HashSet};

use glam::DAffine3;
use openusd::sdf::Value;
use stride_host::Result;
use stride_scene::{NodeId, Pose, Property};

use super::document::PrimNames;
use super::nodes::PARTS;
use super::{UsdWriter, values};
use crate::note::Note;

/// What meshes and clips need to know of a skeleton's prim.
#[derive(Default)]
pub(super) struct WrittenSkeleton {
    path: String,
    /// Empty if nothing moves it.
    pub(super) animation: String,
    /// The path of each joint.
    pub(super) joints: Vec<String>,
    /// The animation's name for each morph target of each node.
    channels: BTreeMap<NodeId, Vec<String>>,
}

impl UsdWriter<'_> {
    pub(super) fn write_skeleton(&mut self, index: usize, moved: &HashSet<(NodeId, Property)>) -> Result<()> {
        let (scene, skeleton) = (self.scene, &self.plan.skeletons[index]);
        let path = self.document.define(&self.path(skeleton.anchor), "Skeleton", "Skeleton");
        let mut written = WrittenSkeleton { path: path.clone(), ..WrittenSkeleton::default() };
        // Blender names a bone by the last part of its path, so those differ throughout.
        let (mut names, mut note) = (PrimNames::default(), Note { helper: true, ..Note::default() });
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let name = names.claim(joint.node.map_or("helper", |node| &scene[node].name), "joint");
            let own = joint.node.map_or(Note { helper: true, ..Note::default() }, |id| Note {
                name: (scene[id].name != name).then(|| scene[id].name.clone()),
                plain: !scene[id].bone,
                hidden: scene[id].hidden || !self.plan.shown[id.index()],
                properties: scene[id].properties.clone(),
                ..Note::default()
            });
            note.joints.extend((own != Note::default()).then_some((index, own)));
            let above = joint.parent.map_or_else(String::new, |parent| format!("{}/", written.joints[parent]));
            // It is stored here, in the animation and in the encoded file.
            self.budget.spend(above.len() + name.len(), 4)?;
            written.joints.push(above + &name);
        }
        let binds = skeleton.joints.iter().map(|joint| joint.bind.unwrap_or_default());
        let rests =
            skeleton.joints.iter().map(|joint| joint.node.map_or(DAffine3::IDENTITY, |id| scene[id].rest.matrix()));
        let document = &mut self.document;
        document.describe(&path, None, &Default::default(), note);
        document.set(&path, "uniform token[]", "joints", Value::token_vec(&written.joints));
        document.set(&path, "uniform matrix4d[]", "bindTransforms", binds.map(values::matrix).collect::<Vec<_>>());
        document.set(&path, "uniform matrix4d[]", "restTransforms", rests.map(values::matrix).collect::<Vec<_>>());

        let mut nodes = skeleton.joints.iter().filter_map(|joint| joint.node);
        if !skeleton.morphed.is_empty() || nodes.any(|node| PARTS.iter().any(|&part| moved.contains(&(node, part)))) {
            written.animation = document.define(&path, "Animation", "SkelAnimation");
            document.apply(&path, "SkelBindingAPI");
            document.relate(&path, "skel:animationSource", [&written.animation]);
        }
        if !skeleton.morphed.is_empty() {
            let mut names = PrimNames::default();
            for (&node, mesh) in skeleton.morphed.iter().filter_map(|node| Some((node, scene[*node].mesh?))) {
                written.channels.insert(
                    node,
                    scene[mesh].target_names.iter().map(|name| names.claim(name, "BlendShape")).collect(),
                );
            }
            let channels = Value::token_vec(written.channels.values().flatten());
            document.set(&written.animation, "uniform token[]", "blendShapes", channels);
            let (owner, weights) = (self.rest_owner(&written.animation, true), self.weights(index, &Pose::default()));
            self.document.set(&owner, "float[]", "blendShapeWeights", weights);
        }
        self.skeletons[index] = written;
        Ok(())
    }

    /// The weights of all the morph targets of a skeleton's meshes.
    pub(super) fn weights(&self, skeleton: usize, pose: &Pose) -> Vec<f32> {
        let of_node = |&node: &NodeId| {
            let count = self.scene[node].mesh.map_or(0, |mesh| self.scene[mesh].target_names.len());
            pose.weights_of(self.scene, node).iter().copied().chain(std::iter::repeat(0.0)).take(count)
        };
        self.plan.skeletons[skeleton].morphed.iter().flat_map(of_node).collect()
    }

    /// Binds a prim of a node's mesh, if it needs a skeleton. One that is not skinned follows its joint rigidly.
    pub(super) fn bind(&mut self, path: &str, id: NodeId, is_skinned: bool, note: &mut Note) {
        let Some(skeleton) = self.plan.skeleton_of(self.scene, id, is_skinned) else { return };
        let (document, written) = (&mut self.document, &self.skeletons[skeleton]);
        document.apply(path, "SkelBindingAPI");
        document.relate(path, "skel:skeleton", [&written.path]);
        if let Some(channels) = written.channels.get(&id) {
            document.set(path, "uniform token[]", "skel:blendShapes", Value::token_vec(channels));
        }
        let matrix = match (self.scene[id].skin.filter(|_| is_skinned), note.joint) {
            (Some(skin), _) => {
                let binding = &self.plan.bindings[skin.index()];
                if !binding.joints.iter().copied().eq(0..written.joints.len()) {
                    let joints = binding.joints.iter().map(|&joint| &written.joints[joint]);
                    document.set(path, "uniform token[]", "skel:joints", Value::token_vec(joints));
                }
                note.skin = self.scene[skin].name.clone();
                binding.matrix
            }
            (None, Some(joint)) => {
                write_influences(document, path, "constant", 1, values::ints([joint]), vec![1.0]);
                note.rigid = true;
                self.plan.skeletons[skeleton].joints[joint].bind.unwrap_or_default()
            }
            (None, None) => return,
        };
        document.set(path, "matrix4d", "primvars:skel:geomBindTransform", values::matrix(matrix));
    }
}

/// `slots` joints and weights for each point, or for the whole mesh.
pub(super) fn write_influences(
    document: &mut super::UsdDocument,
    path: &str,
    interpolation: &str,
    slots: usize,
    joints: Value,
    weights: Vec<f32>,
) {
    for (kind, name, value) in [("int[]", "jointIndices", joints), ("float[]", "jointWeights", weights.into())] {
        let primvar = document.set(path, kind, &format!("primvars:skel:{name}"), value);
        document.metadata(&primvar, "interpolation", Value::token(interpolation));
        document.metadata(&primvar, "elementSize", slots as i32);
    }
}
