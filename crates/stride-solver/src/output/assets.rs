//! Adding one scene to another, with its meshes and materials stored once however many copies of its nodes there are.

use stride_scene::{CameraId, ImageId, LightId, MaterialId, MeshId, Node, NodeId, Scene, Skin, SkinId, TextureId};

/// A scene whose assets are in the output, with the index at which each kind begins there.
pub(super) struct Assets<'a> {
    source: &'a Scene,
    meshes: usize,
    cameras: usize,
    lights: usize,
}

impl<'a> Assets<'a> {
    pub(super) fn add(output: &mut Scene, source: &'a Scene) -> Self {
        let added =
            Self { source, meshes: output.meshes.len(), cameras: output.cameras.len(), lights: output.lights.len() };
        let (images, textures, materials) = (output.images.len(), output.textures.len(), output.materials.len());
        let variants: Vec<usize> = source.variants.iter().map(|name| variant(output, name)).collect();
        output.images.extend_from_slice(&source.images);
        output.textures.extend_from_slice(&source.textures);
        output.materials.extend_from_slice(&source.materials);
        output.meshes.extend_from_slice(&source.meshes);
        output.cameras.extend_from_slice(&source.cameras);
        output.lights.extend_from_slice(&source.lights);

        for texture in &mut output.textures[textures..] {
            texture.image = ImageId::new(images + texture.image.index());
        }
        for slot in output.materials[materials..].iter_mut().flat_map(|material| material.textures_mut()) {
            slot.texture = TextureId::new(textures + slot.texture.index());
        }
        let material = |id: MaterialId| MaterialId::new(materials + id.index());
        for primitive in output.meshes[added.meshes..].iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            primitive.material = primitive.material.map(material);
            primitive.variants.iter_mut().for_each(|(index, id)| (*index, *id) = (variants[*index], material(*id)));
        }
        match (&mut output.copyright, &source.copyright) {
            (Some(credits), Some(credit)) if !credits.contains(credit) => *credits += &format!("; {credit}"),
            (credits @ None, credit) => credits.clone_from(credit),
            _ => {}
        }
        added
    }

    /// Adds a copy of the nodes, in their order, and of the skins.
    pub(super) fn place(&self, output: &mut Scene, parent: Option<NodeId>, prefix: &str) {
        let (nodes, skins) = (output.nodes.len(), output.skins.len());
        let moved = |id: NodeId| NodeId::new(nodes + id.index());
        output.nodes.extend(self.source.nodes.iter().map(|node| Node {
            name: if node.name.is_empty() { String::new() } else { format!("{prefix}{}", node.name) },
            parent: node.parent.map(moved).or(parent),
            mesh: node.mesh.map(|id| MeshId::new(self.meshes + id.index())),
            skin: node.skin.map(|id| SkinId::new(skins + id.index())),
            camera: node.camera.map(|id| CameraId::new(self.cameras + id.index())),
            light: node.light.map(|id| LightId::new(self.lights + id.index())),
            ..node.clone()
        }));
        let skin = |skin: &Skin| Skin { joints: skin.joints.iter().copied().map(moved).collect(), ..skin.clone() };
        output.skins.extend(self.source.skins.iter().map(skin));
    }
}

/// Variants of one name are one variant, so that a viewer switches every rig at once.
fn variant(output: &mut Scene, name: &str) -> usize {
    output.variants.iter().position(|known| known == name).unwrap_or_else(|| {
        output.variants.push(name.into());
        output.variants.len() - 1
    })
}
