//! Nodes, each as one translation, rotation and scale in metres.

use glam::{DQuat, DVec3};
use stride_scene::{Node, NodeId, Scene};

use super::{local, math, properties};
use crate::space::{Basis, Rebase, X_TO_MINUS_Z, Y_TO_Z};

/// Where each of the file's nodes went.
pub(super) struct Hierarchy(Vec<NodePlace>);

#[derive(Clone, Copy)]
pub(super) struct NodePlace {
    /// None for the root and for an editor's own cameras.
    pub(super) id: Option<NodeId>,
    pub(super) basis: Basis,
    pub(super) rebase: Rebase,
}

impl Hierarchy {
    /// Adds the file's nodes to the scene, depth first, as outliners list them.
    pub(super) fn read(file: &ufbx::Scene, scene: &mut Scene) -> Self {
        let root = math::transform(file.root_node.local_transform);
        let basis = Basis { turn: root.rotation, factor: root.scale.x };
        let mut hierarchy =
            Self(vec![NodePlace { id: None, basis, rebase: Rebase::new(basis, basis) }; file.nodes.len()]);
        let top_factor = if carries_units_on_top_nodes(file) { 1.0 } else { basis.factor };

        let mut pending: Vec<&ufbx::Node> = vec![&file.root_node];
        while let Some(node) = pending.pop() {
            pending.extend(node.children.iter().rev().map(|child| &**child));
            let Some(parent) = node.parent.as_deref().filter(|_| !is_viewport(node)) else { continue };
            let above = hierarchy.place(parent);
            let inherited = if parent.is_root { top_factor } else { above.basis.factor };
            let scale = math::vector(node.local_transform.scale);
            let factor =
                if properties::is_ours(file) { inherited } else { absorb(scale, above.basis.factor, inherited) };
            let basis = Basis { turn: turn(node), factor };
            let rebase = Rebase::new(above.basis, basis);
            let id = add_node(file, node, above.id, &rebase, scene);
            hierarchy.0[node.element.typed_id as usize] = NodePlace { id, basis, rebase };
        }
        hierarchy
    }

    pub(super) fn place(&self, node: &ufbx::Node) -> NodePlace {
        self.0[node.element.typed_id as usize]
    }

    /// The file's nodes that are in the scene, in the scene's order.
    pub(super) fn nodes<'a>(&self, file: &'a ufbx::Scene) -> Vec<(&'a ufbx::Node, NodeId)> {
        let mut nodes: Vec<_> = file.nodes.iter().filter_map(|node| Some((&**node, self.place(node).id?))).collect();
        nodes.sort_by_key(|&(_, id)| id);
        nodes
    }
}

fn add_node(
    file: &ufbx::Scene,
    node: &ufbx::Node,
    parent: Option<NodeId>,
    rebase: &Rebase,
    scene: &mut Scene,
) -> Option<NodeId> {
    let (properties, record) = properties::read(file, &node.element.props);
    if record.stand_in {
        return parent;
    }
    let mut added = Node::new(
        record.name.as_deref().unwrap_or(&node.element.name),
        parent,
        rebase.transform(local::transform(node, None)),
    );
    // Where children must not inherit a scale that changes or is uneven, ufbx moves it and the attributes to a child.
    let holder = node.scale_helper.as_deref().unwrap_or(node);
    added.bone = holder.bone.is_some() && !record.unmarked_bone;
    added.hidden =
        !node.visible || parent.is_some_and(|parent| scene[parent].hidden) && inherits_visibility(file, node);
    added.properties = properties;
    if let Some(owner) = parent.filter(|_| node.is_scale_helper) {
        added.name = format!("{}_scale", scene[owner].name);
    }
    Some(scene.add_node(added))
}

/// Blender has no such inheritance, but writes the default.
fn inherits_visibility(file: &ufbx::Scene, node: &ufbx::Node) -> bool {
    !is_blenders(file) && node.element.props.find_prop("Visibility Inheritance").is_none_or(|prop| prop.value_int != 0)
}

fn is_blenders(file: &ufbx::Scene) -> bool {
    matches!(file.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii)
}

fn turn(node: &ufbx::Node) -> DQuat {
    match (&node.camera, &node.light) {
        (Some(_), _) => X_TO_MINUS_Z,
        (_, Some(_)) => Y_TO_Z,
        _ => DQuat::IDENTITY,
    }
}

/// By default Blender keeps its data in metres, declares centimetres, and scales every top node by 100.
fn carries_units_on_top_nodes(file: &ufbx::Scene) -> bool {
    let unit = file.root_node.local_transform.scale.x;
    let is_enlarged = |node: &&ufbx::Ref<ufbx::Node>| {
        let size = math::vector(node.local_transform.scale).abs().max_element();
        libm::log(size * unit).abs() < libm::log(size).abs()
    };
    let tops = &file.root_node.children;
    is_blenders(file) && 2 * tops.iter().filter(is_enlarged).count() >= tops.len()
}

/// Metres in a unit of a node's space. A scale of just 100 or 0.01 is some tool's change of units, and goes into the data.
fn absorb(scale: DVec3, parent_factor: f64, inherited: f64) -> f64 {
    let left = scale * (parent_factor / inherited);
    let stray = [100.0, 0.01].into_iter().find(|&stray| (left / stray).abs_diff_eq(DVec3::ONE, 1e-4));
    inherited * stray.unwrap_or(1.0)
}

/// Files before version 7 hold the views of the editor that saved them, under names that the format reserves.
fn is_viewport(node: &ufbx::Node) -> bool {
    let is_view = node.camera.is_some() && node.element.name.starts_with("Producer ");
    node.children.is_empty() && (is_view || node.attrib_type == ufbx::ElementType::CameraSwitcher)
}
