//! Geometry and its binding to joints.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use crate::{MaterialId, NodeId, Properties};

/// Geometry in one or more materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// May be empty.
    pub name: String,
    /// Its parts.
    pub primitives: Vec<Primitive>,
    /// A name, perhaps empty, for each morph target. Every primitive has this many targets.
    pub target_names: Vec<String>,
    /// The rest weight of each morph target. Empty means all zero.
    pub weights: Vec<f32>,
    /// Custom properties.
    pub properties: Properties,
}

/// Vertices that share a material. Every list of attributes is empty or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    /// What `indices` describes.
    pub topology: Topology,
    /// Always given. Triangles run counter-clockwise seen from the front.
    pub indices: Vec<u32>,
    /// In metres.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length.
    pub normals: Vec<[f32; 3]>,
    /// Of unit length, then the bitangent's sign.
    pub tangents: Vec<[f32; 4]>,
    /// Sets of texture coordinates, with the origin at the image's top left.
    pub uvs: Vec<Vec<[f32; 2]>>,
    /// Sets of linear RGBA.
    pub colors: Vec<Vec<[f32; 4]>>,
    /// The joints that move each vertex.
    pub influences: Influences,
    /// Blend shapes.
    pub targets: Vec<MorphTarget>,
    /// None is glTF's default material.
    pub material: Option<MaterialId>,
    /// The material to use in each of [`Scene::variants`](crate::Scene::variants) that changes it.
    pub variants: Vec<(usize, MaterialId)>,
    /// Custom properties.
    pub properties: Properties,
}

impl Primitive {
    /// The corners of each triangle; none for points and lines.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }
}

/// A unit normal for each vertex, from the triangles round it; +Y where they have no area.
pub fn face_normals(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| Vec3::from(positions[corner as usize]));
        triangle.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y).into()).collect()
}

/// What a primitive's indices describe. Strips, fans and loops are unrolled on reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// One index each.
    Points,
    /// Two indices each.
    Lines,
    /// Three indices each.
    #[default]
    Triangles,
}

impl Topology {
    /// The number of indices in one element.
    pub fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

/// The same number of joint slots for every vertex. Unused slots weigh 0, and a vertex's weights add up to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    /// Slots for each vertex; 0 when the primitive is not skinned.
    pub per_vertex: usize,
    /// Indices into [`Skin::joints`].
    pub joints: Vec<u16>,
    /// One for each of `joints`.
    pub weights: Vec<f32>,
}

impl Influences {
    /// The joints that move a vertex, as indices into [`Skin::joints`], with their weights.
    pub fn of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let slots = vertex * self.per_vertex..(vertex + 1) * self.per_vertex;
        let pairs = self.joints[slots.clone()].iter().zip(&self.weights[slots]);
        pairs.filter(|(_, weight)| **weight > 0.0).map(|(&joint, &weight)| (usize::from(joint), weight))
    }
}

/// Offsets added to a primitive's vertices at full weight. Each list is empty or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to positions.
    pub positions: Vec<[f32; 3]>,
    /// Added to normals.
    pub normals: Vec<[f32; 3]>,
    /// Added to tangents.
    pub tangents: Vec<[f32; 3]>,
}

/// The joints that a mesh follows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// May be empty.
    pub name: String,
    /// What [`Influences::joints`] indexes.
    pub joints: Vec<NodeId>,
    /// From the mesh's space to each joint's. Shared, so that a crowd of one rig stores them once.
    pub inverse_binds: Arc<[DAffine3]>,
}
