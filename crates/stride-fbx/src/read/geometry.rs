//! From polygons, whose corners each have their own attributes, to triangles that share vertices.

use glam::{DAffine3, DMat3, DVec3};
use stride_scene::{Primitive, face_normals, srgb};

use super::math;
use crate::record::MeshRun;

const NONE: u32 = u32::MAX;

/// The vertices and triangles of some faces.
pub(super) struct Corners {
    /// For each vertex, the control point that it lies on. Never falling.
    pub(super) points: Vec<u32>,
    /// For each vertex, a corner that has its attributes.
    pub(super) corners: Vec<u32>,
    /// Three vertices each.
    pub(super) triangles: Vec<u32>,
}

/// Makes the primitives of one mesh.
pub(super) struct Splitter<'a> {
    mesh: &'a ufbx::Mesh,
    placement: DAffine3,
    normals: Option<&'a ufbx::VertexVec3>,
    /// Tangents and bitangents.
    frames: Option<[&'a ufbx::VertexVec3; 2]>,
    /// For each control point, the latest vertex on it. All `NONE` between calls.
    latest: Vec<u32>,
    /// Whether a number that was not finite has been replaced.
    pub(super) mended: bool,
}

/// What carries normals through a linear map, up to their length. It is defined even where the map flattens.
pub(super) fn normal_matrix(linear: DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if linear.determinant() < 0.0 { -1.0 } else { 1.0 }
}

impl<'a> Splitter<'a> {
    pub(super) fn new(mesh: &'a ufbx::Mesh, placement: DAffine3) -> Self {
        // With nothing to say what is smooth, a mesh is faceted, which having no normals says in fewer vertices.
        let is_faceted = mesh.generated_normals && mesh.edge_smoothing.is_empty() && mesh.face_smoothing.is_empty();
        let normals = Some(&mesh.vertex_normal).filter(|normals| normals.exists && !is_faceted);
        let frames = Some([&mesh.vertex_tangent, &mesh.vertex_bitangent])
            .filter(|frames| normals.is_some() && frames.iter().all(|axis| axis.exists));
        Self { mesh, placement, normals, frames, latest: vec![NONE; mesh.vertices.len()], mended: false }
    }

    /// Triangulates faces, with one vertex for all the corners that are alike in what `part` lists.
    pub(super) fn split(&mut self, faces: &[u32], part: Option<MeshRun>) -> Corners {
        let (mesh, normals) = (self.mesh, self.normals.filter(|_| part.is_none_or(|part| part.normals)));
        let mirrored = self.placement.matrix3.determinant() < 0.0;
        // For each vertex: its corner, and the vertex before it on the same control point.
        let mut found: Vec<(u32, u32)> = Vec::new();
        let mut triangles = Vec::with_capacity(3 * mesh.num_triangles * faces.len() / mesh.faces.len().max(1));
        let (mut vertices, mut cut) = (Vec::new(), vec![0; 3 * mesh.max_face_triangles]);
        for face in faces.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3) {
            let first = face.index_begin;
            vertices.clear();
            vertices.extend((first..first + face.num_indices).map(|corner| self.vertex(corner, normals, &mut found)));
            let count = ufbx::triangulate_face(&mut cut, mesh, face) as usize;
            for &[a, b, c] in &cut.as_chunks().0[..count] {
                let corners = if mirrored { [a, c, b] } else { [a, b, c] };
                triangles.extend(corners.map(|corner| vertices[(corner - first) as usize]));
            }
        }
        self.sort(&found, triangles)
    }

    fn vertex(&mut self, corner: u32, normals: Option<&ufbx::VertexVec3>, found: &mut Vec<(u32, u32)>) -> u32 {
        /// Looking no further back keeps a fan of thousands of facets from taking time by their square.
        const MOST_COMPARED: usize = 32;
        let point = self.mesh.vertex_indices[corner as usize] as usize;
        let mut vertex = self.latest[point];
        for _ in 0..MOST_COMPARED {
            let Some(&(other, before)) = found.get(vertex as usize) else { break };
            if self.alike(corner as usize, other as usize, normals) {
                return vertex;
            }
            vertex = before;
        }
        found.push((corner, self.latest[point]));
        self.latest[point] = found.len() as u32 - 1;
        self.latest[point]
    }

    fn alike(&self, a: usize, b: usize, normals: Option<&ufbx::VertexVec3>) -> bool {
        macro_rules! same {
            ($attribute:expr, $($field:ident)+) => {
                !$attribute.exists || $attribute.indices[a] == $attribute.indices[b] || {
                    let (a, b) = ($attribute[a], $attribute[b]);
                    $(a.$field == b.$field)&&+
                }
            };
        }
        normals.is_none_or(|normals| same!(normals, x y z))
            && self.mesh.uv_sets.iter().all(|set| same!(set.vertex_uv, x y))
            && self.mesh.color_sets.iter().all(|set| same!(set.vertex_color, x y z w))
            && self.frames.iter().flatten().all(|axis| same!(axis, x y z))
    }

    /// Puts vertices in the order of their control points, so that a round trip keeps their numbers.
    fn sort(&mut self, found: &[(u32, u32)], mut triangles: Vec<u32>) -> Corners {
        let point = |corner: u32| self.mesh.vertex_indices[corner as usize];
        let firsts = found.iter().filter(|&&(_, before)| before == NONE);
        let mut used: Vec<u32> = firsts.map(|&(corner, _)| point(corner)).collect();
        used.sort_unstable();

        let (mut points, mut corners) = (Vec::with_capacity(found.len()), Vec::with_capacity(found.len()));
        let mut numbers = vec![0; found.len()];
        for point in used {
            let mut vertex = std::mem::replace(&mut self.latest[point as usize], NONE);
            while let Some(&(corner, before)) = found.get(vertex as usize) {
                numbers[vertex as usize] = points.len() as u32;
                points.push(point);
                corners.push(corner);
                vertex = before;
            }
        }
        triangles.iter_mut().for_each(|vertex| *vertex = numbers[*vertex as usize]);
        Corners { points, corners, triangles }
    }

    /// The attributes of the vertices: all that the mesh has, or those that `part` lists.
    pub(super) fn primitive(&mut self, split: &Corners, part: Option<MeshRun>) -> Primitive {
        let mesh = self.mesh;
        let corners = || split.corners.iter().map(|&corner| corner as usize);
        let place = |&point: &u32| self.placement.transform_point3(math::vector(mesh.vertices[point as usize]));
        let mut positions: Vec<[f32; 3]> = split.points.iter().map(|point| place(point).as_vec3().into()).collect();
        self.mend(positions.as_flattened_mut());

        let mut primitive = Primitive::default();
        if let Some(normals) = self.normals.filter(|_| part.is_none_or(|part| part.normals)) {
            primitive.normals = self.unit_normals(normals, split, &positions);
            if let Some(frames) = self.frames.filter(|_| part.is_none_or(|part| part.tangents)) {
                let pairs = corners().zip(&primitive.normals);
                primitive.tangents = pairs.map(|(corner, &normal)| self.tangent(frames, corner, normal)).collect();
            }
        }
        let uv_sets = mesh.uv_sets.iter().map(|set| &set.vertex_uv).filter(|set| set.exists);
        for set in uv_sets.take(part.map_or(usize::MAX, |part| part.uvs)) {
            let mut uvs: Vec<_> =
                corners().map(|corner| set[corner]).map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]).collect();
            self.mend(uvs.as_flattened_mut());
            primitive.uvs.push(uvs);
        }
        let color_sets = mesh.color_sets.iter().map(|set| &set.vertex_color).filter(|set| set.exists);
        for set in color_sets.take(part.map_or(usize::MAX, |part| part.colors)) {
            let linear = |c: ufbx::Vec4| [srgb::to_linear(c.x), srgb::to_linear(c.y), srgb::to_linear(c.z), c.w];
            primitive.colors.push(corners().map(|corner| linear(set[corner]).map(math::unit)).collect());
        }
        Primitive { positions, ..primitive }
    }

    /// A normal of no length becomes that of the triangles which use it.
    fn unit_normals(&self, source: &ufbx::VertexVec3, split: &Corners, positions: &[[f32; 3]]) -> Vec<[f32; 3]> {
        let matrix = normal_matrix(self.placement.matrix3);
        let unit = |&corner: &u32| (matrix * math::vector(source[corner as usize])).normalize_or_zero();
        let mut normals: Vec<[f32; 3]> = split.corners.iter().map(|corner| unit(corner).as_vec3().into()).collect();
        if normals.contains(&[0.0; 3]) {
            let made = face_normals(positions, split.triangles.as_chunks().0);
            normals.iter_mut().zip(made).filter(|(own, _)| **own == [0.0; 3]).for_each(|(own, made)| *own = made);
        }
        normals
    }

    fn tangent(&self, frames: [&ufbx::VertexVec3; 2], corner: usize, normal: [f32; 3]) -> [f32; 4] {
        let normal = DVec3::from(normal.map(f64::from));
        let [tangent, bitangent] = frames.map(|axis| self.placement.matrix3 * math::vector(axis[corner]));
        let tangent = tangent.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        tangent.as_vec3().extend(if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 }).into()
    }

    fn mend(&mut self, numbers: &mut [f32]) {
        for number in numbers.iter_mut().filter(|number| !number.is_finite()) {
            (*number, self.mended) = (0.0, true);
        }
    }
}
