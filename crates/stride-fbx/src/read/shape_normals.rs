//! Normals for blend shapes that have none. Tools that read FBX work them out on each frame, and glTF players do not.

use glam::{DMat3, DQuat, DVec3, Vec3};
use stride_scene::Primitive;
use ufbx::BlendShape;

use super::geometry::normal_matrix;
use super::math;

/// The corners on one control point that have one normal are a fan. A shape turns that normal as it turns the fan's
/// faces, so hard edges stay hard, and the seams of UVs and materials stay smooth.
pub(super) struct Fans<'a> {
    mesh: &'a ufbx::Mesh,
    /// The fan of each corner.
    of_corner: Vec<u32>,
    /// For each fan, the sum of its faces' area vectors.
    areas: Vec<DVec3>,
}

impl<'a> Fans<'a> {
    pub(super) fn new(mesh: &'a ufbx::Mesh) -> Self {
        let key = |&corner: &u32| {
            let normal = math::vector(mesh.vertex_normal[corner as usize]).as_vec3() + 0.0;
            (mesh.vertex_indices[corner as usize], normal.to_array().map(f32::to_bits))
        };
        let mut corners: Vec<u32> = (0..mesh.vertex_indices.len() as u32).collect();
        corners.sort_by_cached_key(key);
        let (mut of_corner, mut areas) = (vec![0; corners.len()], Vec::new());
        for fan in corners.chunk_by(|a, b| key(a) == key(b)) {
            fan.iter().for_each(|&corner| of_corner[corner as usize] = areas.len() as u32);
            areas.push(DVec3::ZERO);
        }
        for face in &mesh.faces {
            let area = area(mesh, face, |_| DVec3::ZERO);
            of_corner[corners_of(face)].iter().for_each(|&fan| areas[fan as usize] += area);
        }
        Self { mesh, of_corner, areas }
    }

    /// Gives one of the primitives' targets the normals of its shape. `corners` has those of each one's vertices.
    pub(super) fn fill(
        &self,
        target: usize,
        shape: &BlendShape,
        primitives: &mut [Primitive],
        corners: &[Vec<u32>],
        linear: DMat3,
    ) {
        /// A normal that moves less, about a hundredth of a degree, was only rounded.
        const STILL: f32 = 2e-4;
        let (areas, matrix) = (self.areas_under(shape), normal_matrix(linear));
        let offset = |(&corner, &normal): (&u32, &[f32; 3])| {
            let (fan, normal) = (self.of_corner[corner as usize] as usize, Vec3::from(normal).as_dvec3());
            let direction = |areas: &[DVec3]| (matrix * areas[fan]).try_normalize();
            let ends = (areas[fan] != self.areas[fan]).then(|| direction(&self.areas).zip(direction(&areas))).flatten();
            let offset = ends.map(|(from, to)| (DQuat::from_rotation_arc(from, to) * normal - normal).as_vec3());
            offset.filter(|offset| offset.length() > STILL).unwrap_or_default().to_array()
        };
        for (primitive, corners) in primitives.iter_mut().zip(corners) {
            let offsets: Vec<[f32; 3]> = corners.iter().zip(&primitive.normals).map(offset).collect();
            if offsets.iter().any(|offset| *offset != [0.0; 3]) {
                primitive.targets[target].normals = offsets;
            }
        }
    }

    fn areas_under(&self, shape: &BlendShape) -> Vec<DVec3> {
        let (mesh, mut areas) = (self.mesh, self.areas.clone());
        let mut moves = vec![DVec3::ZERO; mesh.vertices.len()];
        for (index, (&point, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
            if let Some(moved) = moves.get_mut(point as usize) {
                *moved += math::vector(offset) * shape.offset_weights.get(index).copied().unwrap_or(1.0);
            }
        }
        let is_moved =
            |face: &&ufbx::Face| corners_of(face).any(|at| moves[mesh.vertex_indices[at] as usize] != DVec3::ZERO);
        for face in mesh.faces.iter().filter(is_moved) {
            let change = area(mesh, face, |point| moves[point]) - area(mesh, face, |_| DVec3::ZERO);
            self.of_corner[corners_of(face)].iter().for_each(|&fan| areas[fan as usize] += change);
        }
        areas
    }
}

fn corners_of(face: &ufbx::Face) -> std::ops::Range<usize> {
    face.index_begin as usize..(face.index_begin + face.num_indices) as usize
}

/// A vector out of a face's front that is twice as long as its area, with its control points moved.
fn area(mesh: &ufbx::Mesh, face: &ufbx::Face, moved: impl Fn(usize) -> DVec3) -> DVec3 {
    let points = corners_of(face).map(|corner| mesh.vertex_indices[corner] as usize);
    let mut places = points.map(|point| math::vector(mesh.vertices[point]) + moved(point));
    let first = places.next().unwrap_or_default();
    let spokes = places.map(|place| place - first);
    spokes.fold((DVec3::ZERO, DVec3::ZERO), |(sum, last), spoke| (sum + last.cross(spoke), spoke)).0
}
