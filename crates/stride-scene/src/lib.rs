//! The neutral scene that every format reads into and writes from.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! A [`Scene`] is plain data in metres, right-handed, with +Y up. Parents come before their children, and
//! [`Scene::validate`] runs after every read and solve, so later code may index without checking.

mod avatar;
mod clip;
mod clip_names;
mod copy;
mod ground;
mod id;
mod material;
mod mesh;
mod node;
pub mod notes;
mod pose;
mod random;
mod resize;
mod setting;
pub mod srgb;
mod surface;
mod transform;
mod validate;

pub use avatar::{Avatar, HumanBone};
pub use clip::{Clip, Interpolation, NTSC_RATES, Property, Track, rotation_keys};
pub use clip_names::clips_named;
pub use copy::Copier;
pub use ground::{Bulk, Feeler, Ground, GroundHit};
pub use id::{CameraId, ImageId, LightId, MaterialId, MeshId, NodeId, SkinId, TextureId};
pub use material::{AlphaMode, Filter, Image, Material, MaterialExtension, Texture, TextureUse, UvTransform, Wrap};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive, Skin, Topology, face_normals};
pub use node::{Camera, Light, LightKind, Node, Projection};
pub use pose::Pose;
pub use random::SplitMix;
pub use setting::{SettingTrack, Subject};
pub use surface::Bounds;
pub use transform::Transform;
pub use validate::Invalid;

/// Custom properties: glTF's extras and FBX's user properties. Sorted by name, so output is reproducible.
pub type Properties = serde_json::Map<String, serde_json::Value>;

/// All that one file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The hierarchy at rest, parents before children.
    pub nodes: Vec<Node>,
    /// Geometry, which several nodes may share.
    pub meshes: Vec<Mesh>,
    /// Bindings of meshes to joints.
    pub skins: Vec<Skin>,
    /// Surface descriptions.
    pub materials: Vec<Material>,
    /// Images with their sampling.
    pub textures: Vec<Texture>,
    /// Encoded pictures.
    pub images: Vec<Image>,
    /// Cameras, placed by nodes.
    pub cameras: Vec<Camera>,
    /// Lights, placed by nodes.
    pub lights: Vec<Light>,
    /// Animations.
    pub clips: Vec<Clip>,
    /// glTF's scenes. With none, every root is shown.
    pub stages: Vec<Stage>,
    /// Which of `stages` is shown.
    pub shown_stage: usize,
    /// The names of the material variants that [`Primitive::variants`] refers to.
    pub variants: Vec<String>,
    /// The credit that the source asks for.
    pub copyright: Option<String>,
    /// What a VRM file says of its avatar.
    pub avatar: Option<Avatar>,
    /// Custom properties of the whole file.
    pub properties: Properties,
}

/// A set of root nodes that are shown together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage {
    /// May be empty.
    pub name: String,
    /// Nodes with no parent.
    pub roots: Vec<NodeId>,
    /// Custom properties.
    pub properties: Properties,
}

impl Scene {
    /// Every node, parents first.
    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    /// The first node of this name.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.name == name).map(NodeId::new)
    }

    /// The node's parent, its parent's parent, and so on.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self[node].parent, |&node| self[node].parent)
    }

    /// The children of each node, by node index.
    pub fn children(&self) -> Vec<Vec<NodeId>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for id in self.node_ids() {
            if let Some(parent) = self[id].parent {
                children[parent.index()].push(id);
            }
        }
        children
    }

    /// For each node, whether it is one of `tops` or below one.
    pub fn below(&self, tops: &[NodeId]) -> Vec<bool> {
        let mut below = vec![false; self.nodes.len()];
        for top in tops {
            below[top.index()] = true;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            below[index] |= node.parent.is_some_and(|parent| below[parent.index()]);
        }
        below
    }

    /// For each node, whether it belongs to the stage that is shown.
    pub fn shown(&self) -> Vec<bool> {
        match self.stages.get(self.shown_stage) {
            Some(stage) => self.below(&stage.roots),
            None => vec![true; self.nodes.len()],
        }
    }
}
