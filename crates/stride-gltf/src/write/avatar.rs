//! An avatar's extensions, with the indices and lengths that the file has.

use serde_json::Value;
use stride_scene::notes::NodeNotes;
use stride_scene::{Node, Properties};

use super::meshes::WrittenMesh;
use super::{Writer, extras};
use crate::document::{TARGET_NAMES, json};
use crate::losses::Named;
use crate::vrm;
use crate::vrm::links::{self, VrmLink};

/// `images` and `textures` hold the index that each of the scene's was given.
pub(super) fn write(writer: &mut Writer, meshes: &[WrittenMesh], images: &[Option<usize>], textures: &[Option<usize>]) {
    let Writer { scene, document, losses, .. } = writer;
    // What is left of an avatar with no meshes is a skeleton, whose notes still hold the map.
    let avatar = scene.avatar.as_ref().filter(|avatar| !scene.meshes.is_empty() || !vrm::is_avatar(&avatar.extensions));
    let Some(avatar) = avatar else { return };
    let nodes = links::find_nodes(avatar, scene);
    let mut names = Vec::new();
    let mut renumbered = |extensions: &Properties| {
        let mut extensions = extensions.clone();
        let lost = links::renumber(&mut extensions, |link, index| match link {
            VrmLink::Node => *nodes.get(index)?,
            VrmLink::Mesh => meshes.get(index).and_then(|mesh| mesh.skinned.or(mesh.rigid)),
            VrmLink::Material => (index < scene.materials.len()).then_some(index),
            VrmLink::Texture => *textures.get(index)?,
            VrmLink::Image => *images.get(index)?,
        });
        if lost > 0 {
            losses.add("avatar-link", Named::new("extension", 0, "VRM"), "its links to missing items are dropped");
        }
        gather_names(&extensions, &mut names);
        extensions
    };
    let mut extensions = renumbered(&avatar.extensions);
    links::resize(&mut extensions, avatar.scale);
    for ((_, own), node) in avatar.nodes.iter().zip(&nodes).filter(|((_, own), _)| !own.is_empty()) {
        let Some(node) = node.map(|node| &mut document.nodes[node]) else { continue };
        node.extensions.get_or_insert_with(json::extensions::scene::Node::default).others.extend(renumbered(own));
    }
    // The extension now says what the notes did.
    for (_, index) in vrm::human_bones(&extensions) {
        let mut node = Node { properties: scene.nodes[index].properties.clone(), ..Node::default() };
        node.set_notes(&NodeNotes { human_bone: None, ..node.notes() });
        document.nodes[index].extras = extras(&node.properties);
    }
    document.extensions.append(&mut extensions);
    document.extensions_used.extend(names);
    if avatar.extensions.contains_key(vrm::VERSION_0) {
        name_targets_in_primitives(writer, meshes);
    }
}

/// The names of some extensions, and of those within them.
fn gather_names(extensions: &Properties, names: &mut Vec<String>) {
    names.extend(extensions.keys().cloned());
    let mut waiting: Vec<&Value> = extensions.values().collect();
    while let Some(value) = waiting.pop() {
        names.extend(value["extensions"].as_object().into_iter().flat_map(|inner| inner.keys().cloned()));
        waiting.extend(value.as_array().into_iter().flatten());
        waiting.extend(value.as_object().into_iter().flat_map(|fields| fields.values()));
    }
}

/// Readers of version 0.x look for them there.
fn name_targets_in_primitives(writer: &mut Writer, meshes: &[WrittenMesh]) {
    for (mesh, written) in writer.scene.meshes.iter().zip(meshes).filter(|(mesh, _)| !mesh.target_names.is_empty()) {
        for index in written.skinned.into_iter().chain(written.rigid) {
            for primitive in &mut writer.document.meshes[index].primitives {
                let own = primitive.extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
                let mut properties: Properties = own.unwrap_or_default();
                properties.insert(TARGET_NAMES.into(), mesh.target_names.clone().into());
                primitive.extras = extras(&properties);
            }
        }
    }
}
