//! The height and slope of a surface under a point.

mod feeler;
mod grid;
mod room;

use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3Swizzles};

pub use self::feeler::Feeler;
use self::grid::Grid;
pub use self::room::Bulk;
use crate::{NodeId, Scene};

/// Triangles to stand on, indexed in plan view. With none, it is the plane y = 0.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    faces: Vec<Face>,
    grid: Grid,
    /// Those that are upright, which are indexed only once something asks for them.
    walls: Vec<Face>,
    wall_grid: OnceLock<Grid>,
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
    /// Whether no other is above or below it, once a [`Feeler`] has asked.
    is_alone: OnceLock<bool>,
}

impl Ground {
    /// Indexes triangles of either winding. Upright ones, such as risers, cannot be stood on and are only walls.
    pub fn new(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Self {
        let face = |corners: [DVec3; 3]| {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()?;
            Some(Face { corners, normal: normal * normal.y.signum(), is_alone: OnceLock::new() })
        };
        let (faces, walls): (Vec<Face>, _) =
            triangles.into_iter().filter_map(face).partition(|face| face.normal.y > 1e-4);
        Self { grid: Grid::new(&faces), faces, walls, wall_grid: OnceLock::new() }
    }

    /// The meshes at rest of some nodes and their descendants.
    pub fn of_nodes(scene: &Scene, tops: &[NodeId]) -> Self {
        Self::new(scene.triangles(tops))
    }

    /// Whether it is the plane y = 0.
    pub fn is_plane(&self) -> bool {
        self.faces.is_empty()
    }

    /// Whether it has no walls either.
    pub fn is_empty(&self) -> bool {
        self.is_plane() && self.walls.is_empty()
    }

    /// The triangles that can be stood on.
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.faces.iter().map(|face| face.corners)
    }

    /// The triangles within `reach` of a place in plan, with some that are farther and some repeated.
    pub fn near(&self, plan: DVec2, reach: f64) -> impl Iterator<Item = [DVec3; 3]> {
        self.grid.near(plan, reach).map(|face| self.faces[face].corners)
    }

    /// Of the surfaces above or below a point, the one nearest in height, which keeps an actor on its own storey.
    /// None off the mesh.
    pub fn nearest(&self, point: DVec3) -> Option<GroundHit> {
        self.hit(|| self.best(point.xz(), |height| (height - point.y).abs()))
    }

    /// The highest surface that is at most `headroom` above a point or, failing that, the lowest of those above.
    /// This is what a foot meets: the top of a crate, though the floor runs on beneath it. None off the mesh.
    pub fn under(&self, point: DVec3, headroom: f64) -> Option<GroundHit> {
        self.hit(|| self.face_under(point, headroom))
    }

    fn hit<'a>(&self, find: impl FnOnce() -> Option<(&'a Face, f64)>) -> Option<GroundHit> {
        if self.is_plane() {
            return Some(GroundHit::LEVEL);
        }
        find().map(|(face, height)| GroundHit { height, normal: face.normal })
    }

    fn face_under(&self, point: DVec3, headroom: f64) -> Option<(&Face, f64)> {
        const OVERHEAD: f64 = 1e9;
        let ceiling = point.y + headroom;
        self.best(point.xz(), |height| if height <= ceiling { ceiling - height } else { OVERHEAD + height - ceiling })
    }

    /// Of the faces over a place, the one whose height there costs least, with that height.
    fn best(&self, plan: DVec2, cost: impl Fn(f64) -> f64) -> Option<(&Face, f64)> {
        let faces = self.grid.at(plan).iter().map(|&face| &self.faces[face as usize]);
        faces.filter_map(|face| Some((face, face.height(plan)?))).min_by(|a, b| cost(a.1).total_cmp(&cost(b.1)))
    }
}

impl AsRef<[DVec3; 3]> for Face {
    fn as_ref(&self) -> &[DVec3; 3] {
        &self.corners
    }
}

impl Face {
    #[inline]
    fn height(&self, plan: DVec2) -> Option<f64> {
        const ON_EDGE: f64 = 1e-10;
        let [a, b, c] = self.corners.map(|corner| corner.xz() - plan);
        let sides = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        let inside = sides.min_element() >= -ON_EDGE || sides.max_element() <= ON_EDGE;
        inside.then(|| self.corners[0].y + a.dot(self.normal.xz()) / self.normal.y)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec4;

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

    #[test]
    fn a_feeler_finds_what_a_search_does_whatever_it_met_before() {
        let beside = square(1.0, |z| 0.1 * z).map(|face| face.map(|corner| corner + DVec3::X * 6.0));
        let ground = Ground::new([square(5.0, |_| 0.0), square(1.0, |_| 0.3), beside].concat());
        let mut feeler = Feeler::new(&ground);
        for step in (-80..80).chain((-80..80).rev()).map(f64::from) {
            let point = DVec3::new(0.1 * step + 0.03, 0.0, 0.4);
            let felt = feeler.recall(point.xz()).or_else(|| feeler.search(point, 0.5));
            let near = feeler.recall_around(point - 0.25)([Vec4::splat(0.25); 2]).x;
            assert!(near.is_nan() || (f64::from(near) - 0.25 - felt.unwrap()).abs() < 1e-6, "{point}");
            let nanometres = |height: f64| (height * 1e9).round();
            assert_eq!(felt.map(nanometres), ground.under(point, 0.5).map(|hit| nanometres(hit.height)), "{point}");
        }
    }
}
