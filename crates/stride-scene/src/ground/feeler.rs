//! Asking for the ground's height at many points that lie close together, as those of a sole do.

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3Swizzles, Vec4};

use super::{Face, Ground};

/// Faces that overlap by less than this, in metres, only share an edge.
const ABUTTING: f64 = 1e-7;

/// Gives the heights of [`Ground::under`], and spares most of the search by recalling the faces that it last met.
pub struct Feeler<'a> {
    ground: &'a Ground,
    /// Only faces with no other above or below them, the latest first. A sole seldom spans more than two.
    recent: [Patch; 2],
}

/// A face, in the form that is quickest to ask.
#[derive(Clone, Copy)]
struct Patch {
    corner: DVec3,
    /// From an offset in plan to the shares of the two edges that leave the corner.
    to_shares: DMat2,
    /// How much the face falls for each metre.
    gradient: DVec2,
}

impl Patch {
    /// All of the plane y = 0, and nothing at all.
    const EVERYWHERE: Self = Self { corner: DVec3::ZERO, to_shares: DMat2::ZERO, gradient: DVec2::ZERO };
    const NOWHERE: Self = Self { to_shares: DMat2::NAN, ..Self::EVERYWHERE };

    fn of(&Face { corners: [a, b, c], normal, .. }: &Face) -> Self {
        let to_shares = DMat2::from_cols((b - a).xz(), (c - a).xz()).inverse();
        Self { corner: a, to_shares, gradient: normal.xz() / normal.y }
    }

    #[inline]
    fn height(&self, plan: DVec2) -> Option<f64> {
        let offset = plan - self.corner.xz();
        let shares = self.to_shares * offset;
        let is_inside = (shares.x >= 0.0) & (shares.y >= 0.0) & (shares.x + shares.y <= 1.0);
        is_inside.then(|| self.corner.y - offset.dot(self.gradient))
    }

    /// The same for four places at once, with offsets and heights from an origin near them. Off it, they are `otherwise`.
    #[inline]
    fn around(&self, origin: DVec3) -> impl Fn([Vec4; 2], Vec4) -> Vec4 + use<> {
        let offset = origin.xz() - self.corner.xz();
        let (shares, to_shares) = ((self.to_shares * offset).as_vec2(), self.to_shares.as_mat2());
        let (height, gradient) =
            ((self.corner.y - offset.dot(self.gradient) - origin.y) as f32, self.gradient.as_vec2());
        move |[x, z], otherwise| {
            let dot = |vector: Vec2| x * vector.x + z * vector.y;
            let (first, second) = (dot(to_shares.row(0)) + shares.x, dot(to_shares.row(1)) + shares.y);
            let is_inside = first.cmpge(Vec4::ZERO) & second.cmpge(Vec4::ZERO) & (first + second).cmple(Vec4::ONE);
            Vec4::select(is_inside, height - dot(gradient), otherwise)
        }
    }
}

impl<'a> Feeler<'a> {
    /// One that has met no face yet.
    pub fn new(ground: &'a Ground) -> Self {
        Self { ground, recent: [if ground.is_plane() { Patch::EVERYWHERE } else { Patch::NOWHERE }; 2] }
    }

    /// The height at a place, if that is on a face that it has just met.
    #[inline]
    pub fn recall(&self, plan: DVec2) -> Option<f64> {
        self.recent[0].height(plan).or_else(|| self.recent[1].height(plan))
    }

    /// What recalls four places at once, given their x and z. Those and the heights are measured from an origin near
    /// them, and a height that is not recalled is NaN.
    #[inline]
    pub fn recall_around(&self, origin: DVec3) -> impl Fn([Vec4; 2]) -> Vec4 + use<> {
        let (latest, earlier) = (self.recent[0].around(origin), self.recent[1].around(origin));
        move |places| latest(places, earlier(places, Vec4::NAN))
    }

    /// The height of the surface that [`Ground::under`] finds, where none is recalled.
    pub fn search(&mut self, point: DVec3, headroom: f64) -> Option<f64> {
        if self.ground.is_plane() {
            return Some(0.0);
        }
        let (ground, (face, height)) = (self.ground, self.ground.face_under(point, headroom)?);
        let is_alone = || {
            let mut others = ground.grid.around(&face.corners).map(|other| &ground.faces[other]);
            others.all(|other| {
                std::ptr::eq(face, other) || is_beyond_an_edge(face, other) || is_beyond_an_edge(other, face)
            })
        };
        if *face.is_alone.get_or_init(is_alone) {
            self.recent = [Patch::of(face), self.recent[0]];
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
