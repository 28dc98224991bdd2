//! Asking for the ground's height at many points that lie close together, as those of a sole do.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Face, Ground};

/// Faces that overlap by less than this, in metres, only share an edge.
const ABUTTING: f64 = 1e-7;

/// Gives the heights of [`Ground::under`], and spares most of the search by trying the faces that it last met.
pub struct Feeler<'a> {
    ground: &'a Ground,
    /// Only faces with no other above or below them, the latest first. A sole seldom spans more than two.
    recent: [Option<&'a Face>; 2],
}

impl<'a> Feeler<'a> {
    /// One that has met no face yet.
    pub fn new(ground: &'a Ground) -> Self {
        Self { ground, recent: [None; 2] }
    }

    /// The height of the surface that [`Ground::under`] finds.
    #[inline]
    pub fn height(&mut self, point: DVec3, headroom: f64) -> Option<f64> {
        if self.ground.is_plane() {
            return Some(0.0);
        }
        self.recent.iter().find_map(|face| face.as_ref()?.height(point.xz())).or_else(|| self.search(point, headroom))
    }

    fn search(&mut self, point: DVec3, headroom: f64) -> Option<f64> {
        let (ground, (face, height)) = (self.ground, self.ground.face_under(point, headroom)?);
        let is_alone = || {
            let mut others = ground.grid.around(&face.corners).map(|other| &ground.faces[other]);
            others.all(|other| {
                std::ptr::eq(face, other) || is_beyond_an_edge(face, other) || is_beyond_an_edge(other, face)
            })
        };
        if *face.is_alone.get_or_init(is_alone) {
            self.recent = [Some(face), self.recent[0]];
        }
        Some(height)
    }
}

/// Whether all of `other` lies outside one of a face's edges, in plan.
fn is_beyond_an_edge(face: &Face, other: &Face) -> bool {
    let [a, b, c] = face.corners.map(DVec3::xz);
    let is_beyond = |[from, to, inner]: [DVec2; 3]| {
        let across = (to - from).perp().normalize();
        let inward = across * across.dot(inner - from).signum();
        other.corners.iter().all(|corner| inward.dot(corner.xz() - from) < ABUTTING)
    };
    [[a, b, c], [b, c, a], [c, a, b]].into_iter().any(is_beyond)
}
