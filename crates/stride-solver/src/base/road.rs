//! Resting round things on the ground: on its faces, and on the edges of its steps.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use stride_motion::signal::hold;
use stride_motion::travel::Travel;
use stride_scene::Ground;

/// A surface this far above an actor's own, in metres, is a step and not a ceiling, however small the actor.
const HEADROOM: f64 = 0.5;
/// It may be higher by this much for each metre from the top node, as the ground may climb.
const CLIMB: f64 = 0.5;
/// Under something so large that it covers more triangles than this, the ground is felt on a coarser lattice.
const MOST_TRIANGLES: usize = 8192;
/// The cells of that lattice, from the middle to the edge.
const COARSE_CELLS: i32 = 12;

/// What one actor rolls on: the ground or, where it is free in space, its own path.
pub(super) struct Road<'a> {
    ground: &'a Ground,
    travel: &'a Travel,
    /// For a free path, its normal at each frame.
    normals: Vec<DVec3>,
}

/// Where something comes to rest when it is lowered straight down.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    /// Of its centre.
    pub(super) height: f64,
    /// Where it touches. On an edge, this is the normal of neither face.
    pub(super) normal: DVec3,
}

impl<'a> Road<'a> {
    pub(super) fn new(ground: &'a Ground, travel: &'a Travel) -> Self {
        let normals = if travel.grounded { Vec::new() } else { path_normals(travel) };
        Self { ground, travel, normals }
    }

    /// The normal of the face under a point.
    pub(super) fn normal(&self, time: f64, plan: DVec2) -> DVec3 {
        self.face(time, plan).1
    }

    /// The height of the face under a point.
    pub(super) fn height(&self, time: f64, plan: DVec2) -> f64 {
        self.face(time, plan).0
    }

    /// Lowers an ellipsoid, which `shape` makes from the unit sphere.
    pub(super) fn seat(&self, time: f64, plan: DVec2, shape: DMat3) -> Seat {
        let (height, normal, ceiling) = self.face(time, plan);
        let on_plane = Seat { height: height + (shape.transpose() * normal).length() / normal.y, normal };
        if !self.travel.grounded {
            return on_plane;
        }
        let extent = DVec3::from([0, 1, 2].map(|axis| shape.row(axis).length()));
        let (origin, inverse) = (DVec3::new(plan.x, height, plan.y), shape.inverse());
        let mut highest: Option<Tangency> = None;
        for corners in self.triangles_near(origin, extent.xz().max_element()) {
            let [a, b, c] = corners.map(|corner| corner - origin);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let beside = low.xz().cmpgt(extent.xz()).any() || high.xz().cmplt(-extent.xz()).any();
            let best = highest.map_or(0.0, |touch| touch.rise);
            if beside || high.y + extent.y <= best {
                continue;
            }
            let touch = touch([a, b, c].map(|corner| inverse * corner), inverse * DVec3::Y, best);
            let in_reach = |touch: &Tangency| {
                // Moved a little inward, so as to be on the face and not on its edge.
                let point = origin + (DVec3::Y * touch.rise - shape * touch.normal).lerp((a + b + c) / 3.0, 1e-4);
                let nothing_beneath =
                    || self.ground.under(point.with_y(ceiling), 0.0).is_some_and(|hit| hit.height > ceiling);
                point.y <= ceiling.max(height) + 2.0 * extent.y || nothing_beneath()
            };
            highest = touch.filter(in_reach).or(highest);
        }
        highest.map_or(on_plane, |touch| Seat {
            height: height + touch.rise,
            normal: (inverse.transpose() * touch.normal).normalize_or(DVec3::Y),
        })
    }

    /// The ground within `reach` of a point on it, in a bounded number of triangles.
    fn triangles_near(&self, origin: DVec3, reach: f64) -> Vec<[DVec3; 3]> {
        let exact: Vec<_> = self.ground.near(origin.xz(), reach).take(MOST_TRIANGLES + 1).collect();
        if exact.len() <= MOST_TRIANGLES {
            return exact;
        }
        // The lattice is fixed to the ground, or it would ripple as the actor moves.
        let cell = libm::exp2(libm::log2(reach / f64::from(COARSE_CELLS)).ceil());
        let vertex = |x: i32, z: i32| {
            let plan = ((origin.xz() / cell).round() + DVec2::new(x.into(), z.into())) * cell;
            let point = DVec3::new(plan.x, origin.y, plan.y);
            Some(point.with_y(self.ground.nearest(point)?.height))
        };
        let lines = || -COARSE_CELLS - 1..=COARSE_CELLS + 1;
        let rows: Vec<Vec<_>> = lines().map(|z| lines().map(|x| vertex(x, z)).collect()).collect();
        let cells = rows.array_windows().flat_map(|[near, far]| near.array_windows().zip(far.array_windows()));
        cells.filter_map(|(&[a, b], &[d, c])| Some([[a?, b?, c?], [a?, c?, d?]])).flatten().collect()
    }

    /// The height and normal under a point, and the height above which surfaces belong to another storey.
    fn face(&self, time: f64, plan: DVec2) -> (f64, DVec3, f64) {
        let top = self.travel.at(time).position;
        if !self.travel.grounded {
            let normal = self.normals[((time * self.travel.fps).round() as usize).min(self.normals.len() - 1)];
            return (top.y - (plan - top.xz()).dot(normal.xz()) / normal.y, normal, f64::INFINITY);
        }
        let headroom = HEADROOM + CLIMB * plan.distance(top.xz());
        let hit = self.ground.under(DVec3::new(plan.x, top.y, plan.y), headroom);
        let (height, normal) = hit.map_or((top.y, DVec3::Y), |hit| (hit.height, hit.normal));
        (height, normal, top.y + headroom)
    }
}

/// A free path is a road that climbs and falls but never banks.
fn path_normals(travel: &Travel) -> Vec<DVec3> {
    /// A path that is all but upright is a lift, whose floor is level.
    const STEEPEST: f64 = 0.05;
    let normal = |frame: usize| {
        let [before, after] = [frame.saturating_sub(1), (frame + 1).min(travel.frames.len() - 1)];
        let along = (travel.frames[after].position - travel.frames[before].position).try_normalize()?;
        let normal = DVec3::Y.reject_from_normalized(along);
        Some(if normal.length() > STEEPEST { normal.normalize() } else { DVec3::Y })
    };
    hold((0..travel.frames.len()).map(normal).collect(), DVec3::Y)
}

/// A unit sphere, centred on a multiple of some vector, touching a triangle.
#[derive(Clone, Copy)]
struct Tangency {
    /// The multiple.
    rise: f64,
    /// From the point that it touches to its centre.
    normal: DVec3,
}

/// The first touch of a unit sphere that comes down the line through the origin along `up`, if it is above `least`.
fn touch(corners: [DVec3; 3], up: DVec3, least: f64) -> Option<Tangency> {
    let [a, b, c] = corners;
    let wound = (b - a).cross(c - a).try_normalize()?;
    let normal = wound * wound.dot(up).signum();
    let rise = (1.0 + normal.dot(a)) / normal.dot(up);
    if rise <= least {
        return None;
    }
    let (edges, point) = ([(a, b), (b, c), (c, a)], up * rise - normal);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(wound) >= 0.0) {
        return Some(Tangency { rise, normal });
    }
    let on_edge = |&(from, to): &(DVec3, DVec3)| {
        let (along, length) = (to - from).normalize_and_length();
        let touch = touch_point(from.reject_from_normalized(along), up.reject_from_normalized(along))?;
        (0.0..=length).contains(&(up * touch.rise - from).dot(along)).then_some(touch)
    };
    let touches = edges.iter().filter_map(on_edge).chain(corners.iter().filter_map(|&corner| touch_point(corner, up)));
    touches.filter(|touch| touch.rise > least).max_by(|a, b| a.rise.total_cmp(&b.rise))
}

fn touch_point(point: DVec3, up: DVec3) -> Option<Tangency> {
    let (square, along) = (up.length_squared(), up.dot(point));
    let discriminant = along * along - square * (point.length_squared() - 1.0);
    (discriminant > 0.0).then(|| {
        let rise = (along + discriminant.sqrt()) / square;
        Tangency { rise, normal: up * rise - point }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::travel::fixtures::{level, slope, straight};

    #[test]
    fn a_sphere_rests_on_the_edge_of_a_step_until_it_is_past_it() {
        let ground = Ground::new([level(-5.0..0.0, 0.4), level(0.0..5.0, 0.0)].concat());
        let travel = straight(0.0, 1.0, |_| 0.2);
        let seat = |z| Road::new(&ground, &travel).seat(0.0, DVec2::new(0.3, z), DMat3::IDENTITY * 0.5);
        for (z, height) in [(-0.2, 0.9), (0.3, 0.8), (0.4, 0.7), (0.6, 0.5)] {
            assert!((seat(z).height - height).abs() < 1e-9, "{z}");
        }
        assert!(seat(0.3).normal.abs_diff_eq(DVec3::new(0.0, 0.8, 0.6), 1e-9));
    }

    #[test]
    fn a_sphere_that_covers_a_great_many_triangles_still_rests_on_their_slope() {
        let corner = |x: i32, z: i32| DVec3::new(x.into(), 0.75 * f64::from(z), z.into());
        let cell = |x, z| [[(x, z), (x + 1, z), (x + 1, z + 1)], [(x, z), (x + 1, z + 1), (x, z + 1)]];
        let cells = (-60..60).flat_map(|x| (-60..60).flat_map(move |z| cell(x, z)));
        let ground = Ground::new(cells.map(|triangle| triangle.map(|(x, z)| corner(x, z))));
        let travel = straight(0.0, 1.0, |_| 0.0);
        let road = Road::new(&ground, &travel);
        assert!(road.triangles_near(DVec3::ZERO, 50.0).len() < MOST_TRIANGLES);
        assert!((road.seat(0.0, DVec2::ZERO, DMat3::IDENTITY * 50.0).height - 62.5).abs() < 1e-6);
    }

    #[test]
    fn an_ellipsoid_rests_on_a_slope_and_not_on_the_floor_above() {
        let ground = Ground::new([slope(DVec2::Y), level(-5.0..5.0, 4.0)].concat());
        let travel = straight(0.0, 1.0, |_| 0.0);
        let shape = DMat3::from_diagonal(DVec3::new(1.0, 0.3, 0.4));
        assert!((Road::new(&ground, &travel).seat(0.0, DVec2::ZERO, shape).height - 0.5).abs() < 1e-9);
    }
}
