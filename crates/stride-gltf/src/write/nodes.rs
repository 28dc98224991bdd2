//! The hierarchy and its scenes. Nodes keep their indices; any that glTF needs besides come after them.

use glam::DVec3;
use serde_json::json;
use stride_scene::{Node, NodeId, Properties, Scene};

use super::meshes::WrittenMesh;
use super::{Clamp, Writer, extension, extras, index, name, push, unless};
use crate::document::{LIGHTS, Stage, VISIBILITY, json};
use crate::losses::Named;

/// The nodes that show one node's mesh, and so take its morph weights.
pub(super) type MeshNodes = [Option<usize>; 2];

pub(super) fn write(writer: &mut Writer, meshes: &[WrittenMesh]) -> Vec<MeshNodes> {
    let scene = writer.scene;
    let nodes = scene.nodes.iter().enumerate();
    let nodes = nodes.map(|(at, source)| node(source, Clamp(&writer.losses, Named::new("node", at, &*source.name))));
    writer.document.nodes = nodes.collect();
    for id in scene.node_ids() {
        if let Some(parent) = scene[id].parent {
            writer.document.nodes[parent.index()].children.get_or_insert_default().push(index(id.index()));
        }
    }
    write_stages(writer);
    let above_visible = above_visible(scene);
    scene.node_ids().map(|id| furnish(writer, id, meshes, above_visible[id.index()])).collect()
}

fn node(source: &Node, clamp: Clamp) -> json::Node {
    let narrow = |vector: DVec3| vector.as_vec3().to_array().map(|number| clamp.to(Clamp::ANY, "transform", number));
    let rotation = source.rest.rotation.normalize().as_quat().to_array();
    json::Node {
        name: name(&source.name),
        translation: unless([0.0; 3], narrow(source.rest.translation)),
        rotation: unless([0.0, 0.0, 0.0, 1.0], rotation).map(json::scene::UnitQuaternion),
        scale: unless([1.0; 3], narrow(source.rest.scale)),
        camera: source.camera.map(|camera| index(camera.index())),
        extras: extras(&source.properties),
        ..json::Node::default()
    }
}

/// For each node, whether something below it is drawn.
fn above_visible(scene: &Scene) -> Vec<bool> {
    let mut above = vec![false; scene.nodes.len()];
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            above[parent.index()] |= above[index] || (!node.hidden && (node.mesh.is_some() || node.light.is_some()));
        }
    }
    above
}

/// Gives a node its mesh, skin, light and visibility.
fn furnish(writer: &mut Writer, id: NodeId, meshes: &[WrittenMesh], above_visible: bool) -> MeshNodes {
    let (source, nodes) = (&writer.scene[id], &mut writer.document.nodes);
    let WrittenMesh { skinned, rigid } =
        source.mesh.map_or(WrittenMesh { skinned: None, rigid: None }, |id| meshes[id.index()]);
    let mut holder = id.index();
    let mut others = Properties::new();
    others.extend(source.light.into_iter().flat_map(|light| extension(LIGHTS, json!({ "light": light.index() }))));
    if source.hidden && (!above_visible || source.mesh.is_some() || source.light.is_some()) {
        // Hiding a node hides all below it, so what it holds moves to a leaf.
        if above_visible {
            holder = add_child(nodes, holder, "hidden");
        }
        others.extend(extension(VISIBILITY, json!({ "visible": false })));
        writer.extensions.insert(VISIBILITY);
    }
    nodes[holder].extensions = (!others.is_empty()).then_some(json::extensions::scene::Node { others });

    let rigid_holder = if skinned.and(rigid).is_some() { add_child(nodes, holder, "unskinned") } else { holder };
    [(skinned, holder, source.skin), (rigid, rigid_holder, None)].map(|(mesh, holder, skin)| {
        nodes[holder].mesh = Some(index(mesh?));
        nodes[holder].skin = skin.map(|skin| index(skin.index()));
        nodes[holder].weights = (!source.weights.is_empty()).then(|| source.weights.clone());
        Some(holder)
    })
}

/// Adds a node at the same place as its parent, named for it and for its `purpose`. Godot takes some endings
/// for orders, such as `rigid`, so a purpose must be none of those.
pub(super) fn add_child(nodes: &mut Vec<json::Node>, parent: usize, purpose: &str) -> usize {
    let name = nodes[parent].name.as_ref().map(|name| format!("{name}.{purpose}"));
    let child = push(nodes, json::Node { name, ..json::Node::default() });
    nodes[parent].children.get_or_insert_default().push(index(child));
    child
}

fn write_stages(writer: &mut Writer) {
    let Writer { scene, document, .. } = writer;
    let stages = scene.stages.iter().map(|stage| Stage {
        name: name(&stage.name),
        nodes: stage.roots.iter().map(|root| root.index()).collect(),
        extras: extras(&stage.properties),
    });
    document.scenes = stages.collect();
    document.scene = Some(if scene.shown_stage < scene.stages.len() {
        scene.shown_stage
    } else {
        let nodes = scene.node_ids().filter(|&id| scene[id].parent.is_none()).map(NodeId::index).collect();
        push(&mut document.scenes, Stage { nodes, ..Stage::default() })
    });
}
