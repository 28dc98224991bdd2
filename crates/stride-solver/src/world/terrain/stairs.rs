//! Stairs, cut into the triangles of the surface under them. So they run any way, cross, and add to any feature.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::spec::Feature;
use crate::world::shapes::{MeshBuilder, PolygonCorner};

/// A vertex this near a cut, in metres, lies on it.
const ON_CUT: f64 = 1e-5;

/// Every flight of one ground.
pub(super) struct Staircases(Vec<Staircase>);

struct Staircase {
    at: DVec2,
    toward: DVec2,
    count: f64,
    rise: f64,
    run: f64,
    half_width: f64,
}

/// A convex outline, counter-clockwise from above.
type FlatPatch = Vec<PolygonCorner>;

impl Staircases {
    pub(super) fn new(features: &[Feature]) -> Self {
        let flight = |feature: &Feature| match *feature {
            Feature::Stairs { at, toward, count, rise, run, width } => {
                let half_width = width.unwrap_or(f64::INFINITY) / 2.0;
                Some(Staircase { at, toward, count: count.into(), rise, run, half_width })
            }
            _ => None,
        };
        Self(features.iter().filter_map(flight).collect())
    }

    /// About the most that cutting adds to a lattice of so many lines.
    pub(super) fn most_triangles(&self, lines: usize) -> f64 {
        const PER_CROSSING: f64 = 6.0;
        let cuts = || self.0.iter().map(|flight| flight.count + 2.0);
        let all: f64 = cuts().sum();
        cuts().map(|own| PER_CROSSING * own * (lines as f64 + all - own)).sum()
    }

    /// Adds a triangle of the surface as treads, with the risers and side walls that they stand on.
    pub(super) fn lay(&self, triangle: &[PolygonCorner; 3], treads: &mut MeshBuilder, walls: &mut MeshBuilder) {
        if self.0.is_empty() {
            return treads.add_polygon(triangle);
        }
        let cut = |pieces: Vec<FlatPatch>, flight: &Staircase| {
            pieces.into_iter().flat_map(|piece| flight.cut(piece)).collect()
        };
        for piece in self.0.iter().fold(vec![triangle.to_vec()], cut) {
            let middle = piece.iter().map(|vertex| vertex.position.xz()).sum::<DVec2>() / piece.len() as f64;
            let level = self.level(middle);
            let tread: FlatPatch = piece.iter().map(|vertex| raised(vertex.position, level, vertex.normal)).collect();
            treads.add_polygon(&tread);
            for (from, to) in edges(&piece) {
                self.add_wall(from.position, to.position, level, walls);
            }
        }
    }

    /// Closes the drop, if there is one, from a tread's edge to what lies beyond it.
    fn add_wall(&self, from: DVec3, to: DVec3, level: f64, sheet: &mut MeshBuilder) {
        let Some(outward) = (to - from).cross(DVec3::Y).try_normalize() else { return };
        let beyond = self.level((from.midpoint(to) + outward * 2.0 * ON_CUT).xz());
        if beyond < level {
            let corners = [(from, level), (from, beyond), (to, beyond), (to, level)];
            sheet.add_polygon(&corners.map(|(point, level)| raised(point, level, outward)));
        }
    }

    fn level(&self, plan: DVec2) -> f64 {
        self.0.iter().map(|flight| flight.level(plan)).sum()
    }
}

impl Staircase {
    fn along(&self, plan: DVec2) -> f64 {
        self.toward.dot(plan - self.at)
    }

    fn across(&self, plan: DVec2) -> f64 {
        self.toward.perp_dot(plan - self.at)
    }

    fn level(&self, plan: DVec2) -> f64 {
        let climbed = ((self.along(plan) / self.run).floor() + 1.0).clamp(0.0, self.count);
        if self.across(plan).abs() <= self.half_width { climbed * self.rise } else { 0.0 }
    }

    /// Cuts along the risers and the sides. A cut crosses the whole ground, so that neighbours share their corners.
    fn cut(&self, piece: FlatPatch) -> Vec<FlatPatch> {
        let treads = || piece.iter().map(|vertex| self.along(vertex.position.xz()) / self.run);
        let first = treads().fold(f64::INFINITY, f64::min).ceil().max(0.0) as i64;
        let last = treads().fold(f64::NEG_INFINITY, f64::max).floor().min(self.count - 1.0) as i64;
        let mut pieces = vec![piece];
        for riser in first..=last {
            let Some(rest) = pieces.pop() else { break };
            pieces.extend(split(rest, |plan| self.along(plan) - riser as f64 * self.run));
        }
        for side in [-self.half_width, self.half_width].into_iter().filter(|side| side.is_finite()) {
            pieces = pieces.into_iter().flat_map(|piece| split(piece, |plan| self.across(plan) - side)).collect();
        }
        pieces
    }
}

/// The part where a signed distance is negative, then the part where it is positive; or the whole.
fn split(piece: FlatPatch, distance: impl Fn(DVec2) -> f64) -> Vec<FlatPatch> {
    let distance =
        |vertex: &PolygonCorner| Some(distance(vertex.position.xz())).filter(|d| d.abs() > ON_CUT).unwrap_or(0.0);
    if piece.iter().all(|vertex| distance(vertex) >= 0.0) || piece.iter().all(|vertex| distance(vertex) <= 0.0) {
        return vec![piece];
    }
    let (mut before, mut after) = (FlatPatch::new(), FlatPatch::new());
    for (from, to) in edges(&piece) {
        let here = distance(from);
        before.extend((here <= 0.0).then_some(*from));
        after.extend((here >= 0.0).then_some(*from));
        if here * distance(to) < 0.0 {
            // Always from the same end, so that both pieces along an edge get the same bits.
            let (low, high) = if here < 0.0 { (from, to) } else { (to, from) };
            let share = distance(low) / (distance(low) - distance(high));
            let normal = low.normal.lerp(high.normal, share).normalize();
            let crossing = PolygonCorner { position: low.position.lerp(high.position, share), normal };
            before.push(crossing);
            after.push(crossing);
        }
    }
    vec![before, after]
}

fn edges(piece: &[PolygonCorner]) -> impl Iterator<Item = (&PolygonCorner, &PolygonCorner)> {
    piece.iter().zip(piece.iter().cycle().skip(1))
}

fn raised(point: DVec3, level: f64, normal: DVec3) -> PolygonCorner {
    PolygonCorner { position: point + DVec3::Y * level, normal }
}
