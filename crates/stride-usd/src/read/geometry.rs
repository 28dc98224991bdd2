//! The points and faces of meshes, curves and point clouds.

use glam::Vec3;
use stride_host::Result;
use stride_scene::Topology;

use super::primvar::{FaceCorner, Sizes};
use super::{UsdReader, malformed, shapes};
use crate::stage::Prim;

/// The most corners of a face that is cut with care if it is concave. That takes up to the square of their number.
const MOST_CORNERS: usize = 4096;

/// Triangles, lines or points, with the corner of a face or a curve that each of their own corners is.
pub(super) struct Geometry {
    pub(super) topology: Topology,
    pub(super) points: Vec<[f32; 3]>,
    pub(super) elements: Vec<FaceCorner>,
    pub(super) sizes: Sizes,
    /// It stands for a curved surface, so it is shaded smoothly if it has no normals.
    pub(super) is_smooth: bool,
}

impl UsdReader<'_> {
    pub(super) fn geometry(&self, prim: &Prim) -> Result<Geometry> {
        if let Some(shape) = shapes::polygons(prim) {
            let geometry = self.faces(prim, shape.points, &shape.counts, &shape.indices)?;
            return Ok(Geometry { is_smooth: shape.is_smooth, ..geometry });
        }
        let points = prim.floats("points").as_chunks().0.to_vec();
        self.budget.spend(points.len(), size_of::<([f32; 3], FaceCorner, FaceCorner)>())?;
        if prim.kind() == "Mesh" {
            let is_smooth = !matches!(prim.text("subdivisionScheme"), Some("none" | "bilinear"));
            if is_smooth && prim.attribute("normals").or(prim.attribute("primvars:normals")).is_none() {
                self.losses.add("subdivision", "subdivision surfaces became their control meshes", &prim.path);
            }
            let geometry = self.faces(prim, points, prim.ints("faceVertexCounts"), prim.ints("faceVertexIndices"))?;
            return Ok(Geometry { is_smooth, ..geometry });
        }
        let element =
            |face: usize, point: usize| FaceCorner { face: face as u32, corner: point as u32, point: point as u32 };
        let (topology, faces, elements) = if prim.kind() == "Points" {
            (Topology::Points, 1, (0..points.len()).map(|point| element(0, point)).collect())
        } else {
            if prim.text("type") != Some("linear") {
                self.losses.add("subdivision", "curves became lines through their control points", &prim.path);
            }
            let (counts, mut elements) = (prim.ints("curveVertexCounts"), Vec::new());
            for (curve, range) in ranges(prim, counts, points.len())?.enumerate() {
                let is_closed = prim.text("wrap") == Some("periodic") && range.len() > 2;
                let ends = range.clone().skip(1).chain(is_closed.then_some(range.start));
                elements.extend(range.zip(ends).flat_map(|(from, to)| [element(curve, from), element(curve, to)]));
            }
            (Topology::Lines, counts.len(), elements)
        };
        let sizes = Sizes { faces, corners: points.len(), points: points.len() };
        Ok(Geometry { topology, points, elements, sizes, is_smooth: false })
    }

    fn faces(&self, prim: &Prim, points: Vec<[f32; 3]>, counts: &[i32], indices: &[i32]) -> Result<Geometry> {
        if let Some(index) = indices.iter().find(|&&index| index as usize >= points.len()) {
            return Err(malformed(prim, format!("has {} points, but a face uses point {index}", points.len())));
        }
        self.budget.spend(indices.len(), 3 * size_of::<FaceCorner>())?;
        let mut is_hole = vec![false; counts.len()];
        for &hole in prim.ints("holeIndices") {
            is_hole.get_mut(hole as usize).into_iter().for_each(|is_hole| *is_hole = true);
        }
        let order = if prim.text("orientation") == Some("leftHanded") { [0, 2, 1] } else { [0, 1, 2] };
        let (mut elements, mut cutter) = (Vec::with_capacity(indices.len()), Cutter::default());
        for (face, corners) in ranges(prim, counts, indices.len())?.enumerate().filter(|(face, _)| !is_hole[*face]) {
            for triangle in cutter.cut(indices[corners.clone()].iter().map(|&point| points[point as usize])) {
                elements.extend(order.map(|side| corners.start + triangle[side] as usize).map(|corner| FaceCorner {
                    face: face as u32,
                    corner: corner as u32,
                    point: indices[corner] as u32,
                }));
            }
        }
        let sizes = Sizes { faces: counts.len(), corners: indices.len(), points: points.len() };
        Ok(Geometry { topology: Topology::Triangles, points, elements, sizes, is_smooth: false })
    }
}

/// The corners of each face or curve, which must be `total` in all.
fn ranges<'a>(
    prim: &Prim,
    counts: &'a [i32],
    total: usize,
) -> Result<impl Iterator<Item = std::ops::Range<usize>> + use<'a>> {
    let sum = counts.iter().fold(0_usize, |sum, &count| sum.saturating_add(count as usize));
    if sum != total {
        return Err(malformed(prim, format!("has {total} corners, which its counts of them do not add up to")));
    }
    Ok(counts.iter().scan(0, |end, &count| Some(std::mem::replace(end, *end + count as usize)..*end)))
}

/// Cuts polygons into triangles, and keeps its buffers.
#[derive(Default)]
struct Cutter {
    corners: Vec<Vec3>,
    triangles: Vec<u32>,
    earcut: earcut::Earcut<f64>,
}

impl Cutter {
    /// Convex polygons become fans, as in Pixar's renderer.
    fn cut(&mut self, corners: impl ExactSizeIterator<Item = [f32; 3]>) -> &[[u32; 3]] {
        let count = corners.len();
        self.triangles.clear();
        if (4..=MOST_CORNERS).contains(&count) {
            self.corners.clear();
            self.corners.extend(corners.map(Vec3::from));
            self.cut_concave();
        }
        if self.triangles.is_empty() {
            self.triangles.extend((2..count as u32).flat_map(|last| [0, last - 1, last]));
        }
        self.triangles.as_chunks().0
    }

    /// Does nothing if a fan would do.
    fn cut_concave(&mut self) {
        let origin = self.corners[0];
        let blades = || self.corners[1..].windows(2).map(|pair| (pair[0] - origin).cross(pair[1] - origin));
        let Some(normal) = blades().sum::<Vec3>().try_normalize() else { return };
        if blades().all(|blade| blade.dot(normal) >= 0.0) {
            return;
        }
        let (across, up) = normal.any_orthonormal_pair();
        let flat = self.corners.iter().map(|&corner| [across, up].map(|axis| f64::from((corner - origin).dot(axis))));
        self.earcut.earcut(flat, &[] as &[u32], &mut self.triangles);
        for triangle in self.triangles.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| self.corners[corner as usize]);
            if (b - a).cross(c - a).dot(normal) < 0.0 {
                triangle.swap(1, 2);
            }
        }
    }
}
