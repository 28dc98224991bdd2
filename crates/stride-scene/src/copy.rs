//! Copying parts of one scene into another, where their indices differ.

use std::collections::{BTreeMap, BTreeSet};

use crate::{CameraId, ImageId, LightId, MaterialId, MeshId, Node, NodeId, Scene, Skin, SkinId, TextureId};

/// A scene, with what has been copied from it into one other. Meshes and looks are copied once, however many copies of
/// their nodes there are, so what was shared still is. What nothing asks for stays behind.
pub struct Copier<'a> {
    source: &'a Scene,
    meshes: BTreeMap<MeshId, MeshId>,
    materials: BTreeMap<MaterialId, MaterialId>,
    textures: BTreeMap<TextureId, TextureId>,
    images: BTreeMap<ImageId, ImageId>,
    cameras: BTreeMap<CameraId, CameraId>,
    lights: BTreeMap<LightId, LightId>,
}

impl<'a> Copier<'a> {
    /// One that has copied nothing yet.
    pub fn new(source: &'a Scene) -> Self {
        let (meshes, materials, textures, images, cameras, lights) = Default::default();
        Self { source, meshes, materials, textures, images, cameras, lights }
    }

    /// One that has copied, in their order, all the images, textures, materials, variants, cameras and lights, and
    /// the credit.
    pub fn with_looks(source: &'a Scene, target: &mut Scene) -> Self {
        let mut copier = Self::new(source);
        for index in 0..source.images.len() {
            copier.image(target, ImageId::new(index));
        }
        for index in 0..source.textures.len() {
            copier.texture(target, TextureId::new(index));
        }
        for index in 0..source.materials.len() {
            copier.material(target, MaterialId::new(index));
        }
        for index in 0..source.cameras.len() {
            copier.camera(target, CameraId::new(index));
        }
        for index in 0..source.lights.len() {
            copier.light(target, LightId::new(index));
        }
        for name in &source.variants {
            variant(target, name);
        }
        match (&mut target.copyright, &source.copyright) {
            (Some(credits), Some(credit)) if !credits.contains(credit) => *credits += &format!("; {credit}"),
            (credits @ None, credit) => credits.clone_from(credit),
            _ => {}
        }
        copier
    }

    /// One that has copied all but the nodes, skins and clips.
    pub fn with_assets(source: &'a Scene, target: &mut Scene) -> Self {
        let mut copier = Self::with_looks(source, target);
        for index in 0..source.meshes.len() {
            copier.mesh(target, MeshId::new(index));
        }
        copier
    }

    /// Adds a new copy of every node and skin, in order, with `prefix` before each name. Roots go below `parent`.
    pub fn place(&mut self, target: &mut Scene, parent: Option<NodeId>, prefix: &str) {
        let copies = self.place_some(target, parent, &vec![true; self.source.nodes.len()]);
        for copy in copies.into_iter().flatten() {
            if !target[copy].name.is_empty() {
                target[copy].name.insert_str(0, prefix);
            }
        }
    }

    /// Adds a new copy of the nodes that are `kept`, and of each skin whose joints all are. It gives each node's copy.
    pub fn place_some(&mut self, target: &mut Scene, parent: Option<NodeId>, kept: &[bool]) -> Vec<Option<NodeId>> {
        let nodes: Vec<NodeId> = self.source.node_ids().filter(|node| kept[node.index()]).collect();
        let copy = self.place_with_skins(target, parent, &nodes, (0..self.source.skins.len()).map(SkinId::new));
        self.source.node_ids().map(copy).collect()
    }

    /// Adds a new copy of some nodes, which are in order, and of their own skins. It costs no more than they do.
    pub fn place_listed(&mut self, target: &mut Scene, parent: Option<NodeId>, nodes: &[NodeId]) {
        let skins: BTreeSet<SkinId> = nodes.iter().filter_map(|&node| self.source[node].skin).collect();
        let _ = self.place_with_skins(target, parent, nodes, skins.into_iter());
    }

    /// It gives a way to find each node's copy.
    fn place_with_skins<'n, S: Iterator<Item = SkinId>>(
        &mut self,
        target: &mut Scene,
        parent: Option<NodeId>,
        nodes: &'n [NodeId],
        skins: S,
    ) -> impl Fn(NodeId) -> Option<NodeId> + use<'n, S> {
        let (source, first) = (self.source, target.nodes.len());
        let copy_of = move |node: NodeId| Some(NodeId::new(first + nodes.binary_search(&node).ok()?));
        let skin = |id: SkinId| {
            let joints = source[id].joints.iter().copied().map(copy_of).collect::<Option<_>>()?;
            Some((id, target.add_skin(Skin { joints, ..source[id].clone() })))
        };
        let skins: BTreeMap<SkinId, SkinId> = skins.filter_map(skin).collect();
        // In their own order, which the nodes' may not be.
        for mesh in nodes.iter().filter_map(|&node| source[node].mesh).collect::<BTreeSet<_>>() {
            self.mesh(target, mesh);
        }
        for node in nodes.iter().map(|&node| &source[node]) {
            let copy = Node {
                parent: node.parent.and_then(copy_of).or(parent),
                mesh: node.mesh.map(|mesh| self.meshes[&mesh]),
                skin: node.skin.and_then(|skin| skins.get(&skin).copied()),
                camera: node.camera.map(|camera| self.camera(target, camera)),
                light: node.light.map(|light| self.light(target, light)),
                ..node.clone()
            };
            target.add_node(copy);
        }
        copy_of
    }

    /// The copy of a material, with its textures and their images.
    pub fn material(&mut self, target: &mut Scene, id: MaterialId) -> MaterialId {
        if !self.materials.contains_key(&id) {
            let mut material = self.source[id].clone();
            material.textures_mut().for_each(|slot| slot.texture = self.texture(target, slot.texture));
            self.materials.insert(id, target.add_material(material));
        }
        self.materials[&id]
    }

    fn mesh(&mut self, target: &mut Scene, id: MeshId) -> MeshId {
        if !self.meshes.contains_key(&id) {
            let mut mesh = self.source[id].clone();
            for primitive in &mut mesh.primitives {
                primitive.material = primitive.material.map(|material| self.material(target, material));
                for (index, material) in &mut primitive.variants {
                    *index = variant(target, &self.source.variants[*index]);
                    *material = self.material(target, *material);
                }
            }
            self.meshes.insert(id, target.add_mesh(mesh));
        }
        self.meshes[&id]
    }

    fn texture(&mut self, target: &mut Scene, id: TextureId) -> TextureId {
        if !self.textures.contains_key(&id) {
            let mut texture = self.source[id].clone();
            texture.image = self.image(target, texture.image);
            self.textures.insert(id, target.add_texture(texture));
        }
        self.textures[&id]
    }

    fn image(&mut self, target: &mut Scene, id: ImageId) -> ImageId {
        *self.images.entry(id).or_insert_with(|| target.add_image(self.source[id].clone()))
    }

    fn camera(&mut self, target: &mut Scene, id: CameraId) -> CameraId {
        *self.cameras.entry(id).or_insert_with(|| target.add_camera(self.source[id].clone()))
    }

    fn light(&mut self, target: &mut Scene, id: LightId) -> LightId {
        *self.lights.entry(id).or_insert_with(|| target.add_light(self.source[id].clone()))
    }
}

/// Variants of one name are one variant, so that a viewer switches every rig at once.
fn variant(target: &mut Scene, name: &str) -> usize {
    target.variants.iter().position(|known| known == name).unwrap_or_else(|| {
        target.variants.push(name.into());
        target.variants.len() - 1
    })
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;
    use crate::{Material, Mesh, Primitive, Transform};

    /// A floor, and a bone with a skinned coat. Each has a mesh and a material of its name.
    fn source() -> Scene {
        let mut scene = Scene::default();
        let [floor, coat] = ["floor", "coat"].map(|name| {
            let material = Some(scene.add_material(Material { name: name.into(), ..Material::default() }));
            let primitives = vec![Primitive { material, ..Primitive::default() }];
            Some(scene.add_mesh(Mesh { name: name.into(), primitives, ..Mesh::default() }))
        });
        scene.add_node(Node { mesh: floor, ..Node::new("floor", None, Transform::IDENTITY) });
        let bone = scene.add_node(Node::new("bone", None, Transform::IDENTITY));
        let skin = Skin { name: String::new(), joints: vec![bone], inverse_binds: [DAffine3::IDENTITY].into() };
        let skin = Some(scene.add_skin(skin));
        scene.add_node(Node { mesh: coat, skin, ..Node::new("coat", Some(bone), Transform::IDENTITY) });
        scene
    }

    #[test]
    fn copies_share_their_meshes_but_not_their_skins() {
        let (source, mut target) = (source(), source());
        let mut copier = Copier::with_assets(&source, &mut target);
        copier.place(&mut target, None, "a:");
        copier.place(&mut target, Some(NodeId::new(0)), "b:");
        let [a, b] = ["a:coat", "b:coat"].map(|name| &target[target.find_node(name).unwrap()]);
        assert_eq!((a.mesh, b.mesh, target.meshes.len()), (Some(MeshId::new(3)), Some(MeshId::new(3)), 4));
        assert_eq!(target.meshes[3].primitives[0].material, Some(MaterialId::new(3)));
        let joint = target[b.skin.unwrap()].joints[0];
        assert_eq!((&*target[joint].name, target[joint].parent), ("b:bone", Some(NodeId::new(0))));
    }

    #[test]
    fn what_no_kept_node_uses_stays_behind() {
        let (source, mut target) = (source(), Scene::default());
        let copies = Copier::new(&source).place_some(&mut target, None, &[false, true, true]);
        assert_eq!(copies, [None, Some(NodeId::new(0)), Some(NodeId::new(1))]);
        assert_eq!((target.meshes.len(), &*target.materials[0].name), (1, "coat"));
        assert_eq!(target.skins[0].joints, [NodeId::new(0)]);
    }
}
