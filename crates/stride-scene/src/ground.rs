//! The height and slope of a surface under a point.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{Bounds, NodeId, Pose, Scene};

/// Triangles to stand on, indexed in plan view. With none, it is the plane y = 0.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    faces: Vec<Face>,
    grid: Grid,
}

/// The surface at one place in plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundHit {
    /// In metres.
    pub height: f64,
    /// Of unit length, pointing up.
    pub normal: DVec3,
}

impl GroundHit {
    const LEVEL: Self = Self { height: 0.0, normal: DVec3::Y };
}

#[derive(Clone, Debug)]
struct Face {
    corners: [DVec3; 3],
    normal: DVec3,
}

/// Square cells in plan. The faces over cell `i` are `members[starts[i]..starts[i + 1]]`.
#[derive(Clone, Debug, Default)]
struct Grid {
    origin: DVec2,
    cells_per_metre: f64,
    columns: usize,
    rows: usize,
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Ground {
    /// Indexes triangles of either winding. Upright ones, such as risers, cannot be stood on and are left out.
    pub fn new(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Self {
        let face = |corners: [DVec3; 3]| {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()?;
            (normal.y.abs() > 1e-4).then(|| Face { corners, normal: normal * normal.y.signum() })
        };
        let faces: Vec<Face> = triangles.into_iter().filter_map(face).collect();
        Self { grid: Grid::new(&faces), faces }
    }

    /// The meshes at rest of some nodes and their descendants.
    pub fn of_nodes(scene: &Scene, tops: &[NodeId]) -> Self {
        let (pose, below) = (Pose::rest(scene), scene.below(tops));
        let world = pose.world(scene);
        let parts = scene.node_ids().filter(|id| below[id.index()]).flat_map(|id| scene.surface(id, &pose, &world));
        Self::new(parts.flat_map(|(primitive, points)| {
            primitive.triangles().iter().map(move |corners| corners.map(|corner| points[corner as usize]))
        }))
    }

    /// Whether it is the plane y = 0.
    pub fn is_plane(&self) -> bool {
        self.faces.is_empty()
    }

    /// The triangles that can be stood on.
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.faces.iter().map(|face| face.corners)
    }

    /// The triangles within `reach` of a place in plan, with some that are farther and some repeated.
    pub fn near(&self, plan: DVec2, reach: f64) -> impl Iterator<Item = [DVec3; 3]> {
        let cells = (!self.is_plane()).then(|| self.grid.cells_in(plan - reach, plan + reach));
        let faces = cells.into_iter().flatten().flat_map(|cell| self.grid.members_of(cell));
        faces.map(|&face| self.faces[face as usize].corners)
    }

    /// Of the surfaces above or below a point, the one nearest in height, which keeps an actor on its own storey.
    /// None off the mesh.
    pub fn nearest(&self, point: DVec3) -> Option<GroundHit> {
        self.best(point.xz(), |height| (height - point.y).abs())
    }

    /// The highest surface that is at most `headroom` above a point or, failing that, the lowest of those above.
    /// This is what a foot meets: the top of a crate, though the floor runs on beneath it. None off the mesh.
    pub fn under(&self, point: DVec3, headroom: f64) -> Option<GroundHit> {
        const OVERHEAD: f64 = 1e9;
        let ceiling = point.y + headroom;
        self.best(point.xz(), |height| if height <= ceiling { ceiling - height } else { OVERHEAD + height - ceiling })
    }

    fn best(&self, plan: DVec2, cost: impl Fn(f64) -> f64) -> Option<GroundHit> {
        if self.is_plane() {
            return Some(GroundHit::LEVEL);
        }
        let hits = self.grid.at(plan).iter().filter_map(|&face| self.faces[face as usize].hit(plan));
        hits.min_by(|a, b| cost(a.height).total_cmp(&cost(b.height)))
    }
}

impl Face {
    fn hit(&self, plan: DVec2) -> Option<GroundHit> {
        const ON_EDGE: f64 = 1e-10;
        let [a, b, c] = self.corners.map(|corner| corner.xz() - plan);
        let sides = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        let inside = sides.min_element() >= -ON_EDGE || sides.max_element() <= ON_EDGE;
        inside.then(|| GroundHit {
            height: self.corners[0].y + a.dot(self.normal.xz()) / self.normal.y,
            normal: self.normal,
        })
    }
}

impl Grid {
    fn new(faces: &[Face]) -> Self {
        let Some(bounds) = Bounds::of(faces.iter().flat_map(|face| face.corners)) else { return Self::default() };
        let (origin, size) = (bounds.min.xz(), bounds.size().xz());
        let count = faces.len() as f64;
        let mut cell = (size.element_product() / count).sqrt().max(size.max_element() / count);
        // Many large faces would each fill a fine grid, so coarsen it until the index is in proportion.
        let covered = |cell: f64| -> f64 {
            let sizes = faces.iter().filter_map(|face| Bounds::of(face.corners)).map(|bounds| bounds.size().xz());
            sizes.map(|size| (size / cell + 1.0).element_product()).sum()
        };
        while covered(cell) > 16.0 * count {
            cell *= 2.0;
        }
        let cells = (size / cell).floor() + 1.0;
        let (columns, rows) = (cells.x as usize, cells.y as usize);
        let mut grid = Self { origin, cells_per_metre: cell.recip(), columns, rows, ..Self::default() };

        let mut starts = vec![0_u32; columns * rows + 1];
        for cell in faces.iter().flat_map(|face| grid.cells_of(face)) {
            starts[cell] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        let mut members = vec![0; starts[columns * rows] as usize];
        for (index, face) in faces.iter().enumerate() {
            for cell in grid.cells_of(face) {
                starts[cell] -= 1;
                members[starts[cell] as usize] = index as u32;
            }
        }
        (grid.starts, grid.members) = (starts, members);
        grid
    }

    fn cell(&self, plan: DVec2) -> (usize, usize) {
        let place = (plan - self.origin) * self.cells_per_metre;
        ((place.x as usize).min(self.columns - 1), (place.y as usize).min(self.rows - 1))
    }

    fn cells_of(&self, face: &Face) -> impl Iterator<Item = usize> + use<> {
        let [a, b, c] = face.corners.map(DVec3::xz);
        self.cells_in(a.min(b).min(c), a.max(b).max(c))
    }

    fn cells_in(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = usize> + use<> {
        let (low, high, columns) = (self.cell(min), self.cell(max), self.columns);
        (low.1..=high.1).flat_map(move |row| (low.0..=high.0).map(move |column| row * columns + column))
    }

    fn at(&self, plan: DVec2) -> &[u32] {
        let (column, row) = self.cell(plan);
        self.members_of(row * self.columns + column)
    }

    fn members_of(&self, cell: usize) -> &[u32] {
        &self.members[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(size: f64, height: impl Fn(f64) -> f64) -> [[DVec3; 3]; 2] {
        let [a, b, c, d] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, z)| DVec3::new(x * size, height(z * size), z * size));
        [[a, b, c], [a, d, c]]
    }

    #[test]
    fn a_slope_gives_its_height_and_normal_and_nothing_beyond_its_edge() {
        let ground = Ground::new(square(2.0, |z| z));
        let hit = ground.nearest(DVec3::new(0.3, 0.0, 1.5)).unwrap();
        assert!((hit.height - 1.5).abs() < 1e-12);
        assert!(hit.normal.abs_diff_eq(DVec3::new(0.0, 1.0, -1.0).normalize(), 1e-12));
        assert_eq!(ground.nearest(DVec3::new(2.1, 0.0, 0.0)), None);
    }

    #[test]
    fn a_foot_meets_the_crate_and_not_the_floor_above() {
        let ground = Ground::new([square(5.0, |_| 0.0), square(1.0, |_| 0.3), square(5.0, |_| 3.0)].concat());
        assert_eq!(ground.under(DVec3::ZERO, 0.5).unwrap().height, 0.3);
        assert_eq!(ground.under(DVec3::NEG_Y, 0.5).unwrap().height, 0.0);
        assert_eq!(ground.nearest(DVec3::Y * 2.0).unwrap().height, 3.0);
    }
}
