//! What VRM's extensions say of an avatar.

use stride_scene::notes::NodeNotes;
use stride_scene::{Avatar, ImageId, NodeId, Properties, Scene, TextureId};

use super::Reader;
use super::nodes::NodeCopies;
use crate::losses::Named;
use crate::vrm;
use crate::vrm::links::{self, VrmLink};

/// `images` and `textures` hold what each of the file's became.
pub(super) fn read(
    reader: &Reader,
    placed: &[NodeCopies],
    images: &[Option<ImageId>],
    textures: &[Option<TextureId>],
    scene: &mut Scene,
) {
    let of_vrm = |all: &Properties| {
        let own = all.iter().filter(|(name, _)| vrm::is_extension(name));
        let mut own: Properties = own.map(|(name, body)| (name.clone(), body.clone())).collect();
        let lost = links::renumber(&mut own, |link, index| match link {
            VrmLink::Node => Some(placed.get(index)?.id.index()),
            VrmLink::Mesh => (index < scene.meshes.len()).then_some(index),
            VrmLink::Material => (index < scene.materials.len()).then_some(index),
            VrmLink::Texture => textures.get(index)?.map(TextureId::index),
            VrmLink::Image => images.get(index)?.map(ImageId::index),
        });
        if lost > 0 {
            reader.losses.add(
                "avatar-link",
                Named::new("extension", 0, "VRM"),
                "its links to missing items are dropped",
            );
        }
        own
    };
    let extensions = of_vrm(&reader.document.extensions);
    let constraints = reader.document.nodes.iter().zip(placed);
    let constraints =
        constraints.filter_map(|(node, placed)| Some((placed.id, of_vrm(&node.extensions.as_ref()?.others))));
    let constraints: Vec<(NodeId, Properties)> = constraints.filter(|(_, own)| !own.is_empty()).collect();
    if extensions.is_empty() && constraints.is_empty() {
        return;
    }
    let mut nodes: Vec<_> = scene.nodes.iter().map(|node| (node.name.clone(), Properties::new())).collect();
    constraints.into_iter().for_each(|(id, own)| nodes[id.index()].1 = own);
    for (bone, index) in vrm::human_bones(&extensions) {
        let node = &mut scene.nodes[index];
        // A clip has no skin to say which nodes are bones.
        node.bone |= scene.skins.is_empty();
        node.set_notes(&NodeNotes { human_bone: Some(bone), ..node.notes() });
    }
    scene.avatar = Some(Avatar { extensions, nodes, scale: 1.0 });
}
