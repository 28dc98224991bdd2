//! Skins, and the hierarchy that glTF demands of them.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::DMat4;
use gltf::json::accessor::Type;
use stride_scene::{NodeId, Scene, Skin};

use super::binary::AccessorRole;
use super::nodes::add_child;
use super::{Writer, index, name, push};
use crate::document::{Document, json};

pub(super) fn write(writer: &mut Writer) {
    let scene = writer.scene;
    let mut shared = HashMap::new();
    for source in &scene.skins {
        let binds = *shared.entry(source.inverse_binds.as_ptr()).or_insert_with(|| inverse_binds(writer, source));
        // FBX may bind one bone twice, in two poses; glTF needs a node for each.
        let mut seen = HashSet::new();
        let joints = source.joints.iter().map(|joint| {
            if seen.insert(joint) {
                joint.index()
            } else {
                add_child(&mut writer.document.nodes, joint.index(), "again")
            }
        });
        let skin = json::Skin { name: name(&source.name), inverse_bind_matrices: Some(index(binds)), ..skin(joints) };
        writer.document.skins.push(skin);
    }
    writer.document.skins.extend(unbound_skeletons(scene).map(skin));
    let roots = roots(scene);
    show_joints_with_their_meshes(scene, &roots, &mut writer.document);
    give_joints_a_common_root(scene, &roots, &mut writer.document);
}

fn skin(joints: impl IntoIterator<Item = usize>) -> json::Skin {
    let joints = joints.into_iter().map(index).collect();
    json::Skin { joints, name: None, inverse_bind_matrices: None, skeleton: None, extensions: None, extras: None }
}

fn inverse_binds(writer: &mut Writer, skin: &Skin) -> usize {
    let numbers = skin.inverse_binds.iter().flat_map(|&bind| DMat4::from(bind).to_cols_array());
    let numbers = numbers.map(|number| (number as f32).clamp(f32::MIN, f32::MAX));
    writer.binary.numbers(numbers.collect(), Type::Mat4, AccessorRole::Matrices)
}

/// Each tree of bones that has one which no skin uses. Importers make bones only of the joints of skins.
fn unbound_skeletons(scene: &Scene) -> impl Iterator<Item = Vec<usize>> {
    let mut bound = vec![false; scene.nodes.len()];
    scene.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| bound[joint.index()] = true);
    let (mut tops, mut trees) = (vec![None; scene.nodes.len()], BTreeMap::<usize, Vec<usize>>::new());
    for (index, node) in scene.nodes.iter().enumerate().filter(|(index, node)| node.bone || bound[*index]) {
        let top = node.parent.and_then(|parent| tops[parent.index()]).unwrap_or(index);
        tops[index] = Some(top);
        trees.entry(top).or_default().push(index);
    }
    trees.into_values().filter(move |bones| bones.iter().any(|&bone| !bound[bone]))
}

/// The root above each node.
fn roots(scene: &Scene) -> Vec<usize> {
    let mut roots: Vec<usize> = Vec::with_capacity(scene.nodes.len());
    for (index, node) in scene.nodes.iter().enumerate() {
        roots.push(node.parent.map_or(index, |parent: NodeId| roots[parent.index()]));
    }
    roots
}

fn show_joints_with_their_meshes(scene: &Scene, roots: &[usize], document: &mut Document) {
    let mut needs = HashMap::<usize, Vec<usize>>::new();
    for (node, &root) in scene.nodes.iter().zip(roots) {
        needs.entry(root).or_default().extend(node.skin.map(|skin| roots[scene[skin].joints[0].index()]));
    }
    for stage in &mut document.scenes {
        let mut listed = HashSet::new();
        let mut waiting = std::collections::VecDeque::from(std::mem::take(&mut stage.nodes));
        while let Some(root) = waiting.pop_front() {
            if listed.insert(root) {
                stage.nodes.push(root);
                waiting.extend(&needs[&root]);
            }
        }
    }
}

/// Puts a new root over the trees that a skin spans.
fn give_joints_a_common_root(scene: &Scene, roots: &[usize], document: &mut Document) {
    let mut groups = Groups((0..roots.len()).collect());
    for skin in &scene.skins {
        skin.joints.windows(2).for_each(|pair| groups.unite(roots[pair[0].index()], roots[pair[1].index()]));
    }
    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    for root in (0..roots.len()).filter(|&node| roots[node] == node) {
        members.entry(groups.leader(root)).or_default().push(root);
    }
    let mut replaced = HashMap::new();
    for members in members.into_values().filter(|members| members.len() > 1) {
        let children = Some(members.iter().copied().map(index).collect());
        let root = push(&mut document.nodes, json::Node { name: name("skeleton"), children, ..json::Node::default() });
        replaced.extend(members.into_iter().map(|member| (member, root)));
    }
    for stage in &mut document.scenes {
        let mut listed = HashSet::new();
        stage.nodes.iter_mut().for_each(|root| *root = *replaced.get(root).unwrap_or(root));
        stage.nodes.retain(|&root| listed.insert(root));
    }
}

/// Disjoint sets.
struct Groups(Vec<usize>);

impl Groups {
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }
}
