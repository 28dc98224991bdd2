//! How much room there is round something that stands on the ground.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Grid, Ground};

/// A face whose normal is less upright than this is a wall.
const WALL: f64 = 0.6;

/// Something that stands, as an upright cylinder. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bulk {
    /// In plan.
    pub radius: f64,
    /// It steps over or onto what is no higher.
    pub step: f64,
    /// It passes under what is higher.
    pub height: f64,
}

impl Ground {
    /// The distance in plan, up to `most`, from a point on ground of some normal to what would be in a bulk's way.
    pub fn room(&self, point: DVec3, normal: DVec3, bulk: Bulk, most: f64) -> f64 {
        let walls = self.wall_grid.get_or_init(|| Grid::new(&self.walls)).near(point.xz(), most);
        let faces = self.grid.near(point.xz(), most).map(|face| &self.faces[face]);
        let distance = faces.chain(walls.map(|wall| &self.walls[wall])).map(|face| {
            // In plan from the point, and in height from the plane that it stands on.
            let corners = face.corners.map(|corner| (corner - point).with_y((corner - point).dot(normal) / normal.y));
            // Open ground may rise ahead, and be no obstacle.
            let low = bulk.step + if face.normal.y < WALL { 0.0 } else { bulk.radius };
            if corners.iter().all(|corner| corner.y <= low) || corners.iter().all(|corner| corner.y >= bulk.height) {
                return most;
            }
            distance_in_plan(&clipped(&clipped(&corners, |it| it.y - low), |it| bulk.height - it.y))
        });
        distance.fold(most, f64::min)
    }
}

/// The part of a convex outline where a linear function is not negative.
fn clipped(outline: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::with_capacity(outline.len() + 1);
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let (above, next) = (height(from), height(to));
        kept.extend((above >= 0.0).then_some(from));
        kept.extend((above * next < 0.0).then(|| from.lerp(to, above / (above - next))));
    }
    kept
}

/// From the origin to a convex outline, seen from above.
fn distance_in_plan(outline: &[DVec3]) -> f64 {
    let edges = || outline.iter().zip(outline.iter().cycle().skip(1)).map(|(from, to)| (from.xz(), to.xz()));
    let surrounds = |sense: f64| outline.len() > 2 && edges().all(|(from, to)| sense * from.perp_dot(to) > 0.0);
    let to_edge = |(from, to): (DVec2, DVec2)| {
        from.lerp(to, (from.dot(from - to) / from.distance_squared(to).max(1e-18)).clamp(0.0, 1.0)).length()
    };
    if surrounds(1.0) || surrounds(-1.0) { 0.0 } else { edges().map(to_edge).fold(f64::INFINITY, f64::min) }
}
