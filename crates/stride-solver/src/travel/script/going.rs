//! `go`: where it leads, and the way there.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Planner;
use crate::Problem;
use crate::travel::route::{NoWay, Terminus};
use crate::travel::whereabouts::Thing;
use crate::world::path::{Knot, Path};

/// It stops this far short of a prop or an actor, in its own sizes, which is an easy reach.
const STANDOFF: f64 = 0.4;
/// Something that is up to this many sizes above the ground is on that storey, as on a shelf.
const SHELF: f64 = 2.3;
/// A path is followed through points that are this far apart, in sizes, and no more than so many.
const PATH_STEP: f64 = 0.25;
pub(super) const MOST_PATH_POINTS: f64 = 20_000.0;

impl Planner<'_> {
    /// `facing` is a place to be heading for on arrival.
    pub(super) fn go_to(&mut self, thing: Thing, speed: f64, facing: Option<DVec2>) -> Result<(), Problem> {
        let (from, mut sighting) = (self.bound_for().0, self.sight(thing, 0.0));
        // It makes for where the other will be.
        for _ in 0..3 {
            sighting = self.sight(thing, sighting.origin.xz().distance(from.xz()) / speed);
        }
        let (size, mut mark) = (self.mover.size, Terminus { plan: sighting.middle.xz(), storey: None, within: 0.0 });
        match thing {
            Thing::Point(point) => mark.storey = (!point.grounded).then_some((point.at.y - size, point.at.y + size)),
            Thing::Prop(_) | Thing::Actor(_) => {
                mark.storey = Some((sighting.origin.y - SHELF * size, sighting.origin.y + size));
                mark.within = self.standoff(sighting.middle, sighting.radius);
            }
        }
        let height = if matches!(thing, Thing::Point(point) if point.grounded) { from.y } else { sighting.origin.y };
        let mut corners = self.route(mark, height)?;
        let onward = if mark.within > 0.0 { Some(mark.plan) } else { facing };
        if let Some(onward) = onward {
            let heading = heading_of(onward - corners[corners.len() - 1].at.xz());
            self.arrive(&mut corners, heading);
        }
        self.extend(corners, speed)
    }

    /// Goes up to a point that a hand is to reach.
    pub(super) fn approach(&mut self, point: DVec3) -> Result<(), Problem> {
        let size = self.mover.size;
        let storey = Some((point.y - SHELF * size, point.y + size));
        let corners =
            self.route(Terminus { plan: point.xz(), storey, within: self.standoff(point, 0.0) }, self.level)?;
        self.extend(corners, self.mover.speed)
    }

    pub(super) fn go_along(&mut self, path: &Path, speed: f64) -> Result<(), Problem> {
        let count = (path.length / (PATH_STEP * self.mover.size)).ceil().clamp(1.0, MOST_PATH_POINTS);
        let (start, heading) = path.at(0.0);
        let level = if path.grounded { path.level } else { start.y };
        // With no storey named, any will do.
        let storey = (level != 0.0).then_some((level - self.mover.size, level + self.mover.size));
        let height = if path.grounded { self.bound_for().0.y } else { start.y };
        let mut corners = self.route(Terminus { plan: start.xz(), storey, within: 0.0 }, height)?;
        self.arrive(&mut corners, heading);
        self.extend(corners, speed)?;

        let mut height = self.bound_for().0.y;
        let point = |sample: usize| {
            let (point, heading) = path.at(path.length * sample as f64 / count);
            height = match self.grounded {
                true => self
                    .router
                    .ground
                    .under(point.with_y(height), self.mover.bulk.step)
                    .map_or(height, |hit| hit.height),
                false if path.grounded => height,
                false => point.y,
            };
            Knot { at: point.with_y(height), heading: Some(heading) }
        };
        let points = (0..=count as usize).map(point).collect();
        self.extend(points, speed)
    }

    /// How far from a thing's middle to stop: an easy reach or, if it lies on a table, the nearest that there is room.
    fn standoff(&self, middle: DVec3, radius: f64) -> f64 {
        const BEARINGS: u8 = 24;
        const FARTHER: [f64; 6] = [0.0, 0.15, 0.3, 0.6, 1.2, 2.4];
        let easy = radius + self.mover.nose + STANDOFF * self.mover.size;
        let has_room = |&distance: &f64| {
            let beside = |bearing: u8| DVec2::from_angle(TAU * f64::from(bearing) / f64::from(BEARINGS)) * distance;
            let foot = |offset: DVec2| middle + DVec3::new(offset.x, -self.mover.size, offset.y);
            (0..BEARINGS).map(beside).map(foot).any(|point| self.router.has_room(point))
        };
        FARTHER.iter().map(|more| easy + more * self.mover.size).find(has_room).unwrap_or(easy)
    }

    /// `height` is where it ends if it is free in space.
    fn route(&self, mark: Terminus, height: f64) -> Result<Vec<Knot>, Problem> {
        let from = self.bound_for().0;
        let free = |corners: Vec<DVec3>| corners.into_iter().map(|at| Knot { at, heading: None }).collect();
        if !self.grounded || self.router.is_open() {
            let end = mark.plan + (from.xz() - mark.plan).clamp_length_max(mark.within);
            return Ok(free(vec![from, DVec3::new(end.x, if self.grounded { from.y } else { height }, end.y)]));
        }
        self.router.route(from, mark).map(free).map_err(|cause| {
            let (bulk, [x, z]) = (self.mover.bulk, mark.plan.to_array());
            let hint = match cause {
                NoWay::OffTheGround => "there is no ground where it starts".into(),
                NoWay::NoGroundThere => "there is no ground there".into(),
                NoWay::TooFar(places) => format!("{places} places were searched; give it a nearer `go` on the way"),
                NoWay::Blocked => format!(
                    "it is {:.2}m wide and {:.2}m tall, and steps up or down {:.2}m at most; a `jump` gets further",
                    2.0 * bulk.radius,
                    bulk.height,
                    bulk.step
                ),
            };
            self.error(&format!("finds no way from ({:.2}, {:.2})m to ({x:.2}, {z:.2})m", from.x, from.z)).hint(hint)
        })
    }
}

/// The heading of a direction in plan, to the left of +Z.
pub(super) fn heading_of(way: DVec2) -> f64 {
    libm::atan2(way.x, way.y)
}

pub(super) fn forward(heading: f64) -> DVec2 {
    DVec2::new(libm::sin(heading), libm::cos(heading))
}

/// The same turn, the short way round.
pub(super) fn wrapped(angle: f64) -> f64 {
    angle - (angle / TAU).round_ties_even() * TAU
}
