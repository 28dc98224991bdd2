//! Straight lines with rounded corners.

use std::f64::consts::PI;

use glam::DVec3;

use super::span::PathPiece;
use crate::Problem;
use crate::spec::Name;

/// A corner of this share of the radius that was asked for differs only by rounding.
const AS_ASKED: f64 = 0.999;

/// The turn at one point.
struct Corner {
    point: DVec3,
    /// Of unit length, as is `leaving`.
    arriving: DVec3,
    leaving: DVec3,
    angle: f64,
    /// How much of the line on each side the arc replaces.
    cut: f64,
}

/// The lines through at least two points, of which no neighbours are the same. A corner that has no room for the
/// radius gets the largest that fits.
pub(super) fn round(
    points: &[DVec3],
    closed: bool,
    radius: f64,
    name: &Name,
    problems: &mut Vec<Problem>,
) -> Vec<PathPiece> {
    let count = points.len();
    let mut corners: Vec<Corner> = (0..count).map(|index| Corner::new(points, index, closed, radius)).collect();
    let room = |line: usize| {
        let (from, to) = (&corners[line], &corners[(line + 1) % count]);
        let is_line = closed || line + 1 < count;
        if is_line { (from.point.distance(to.point) / (from.cut + to.cut)).min(1.0) } else { 1.0 }
    };
    let shares: Vec<f64> = (0..count).map(|index| room(index).min(room((index + count - 1) % count))).collect();
    for (corner, share) in corners.iter_mut().zip(shares) {
        corner.cut *= share;
    }

    let turning = corners.iter().enumerate().filter(|(_, corner)| corner.angle > 0.0);
    let tightest = turning.min_by(|a, b| a.1.radius().total_cmp(&b.1.radius()));
    if let Some((index, corner)) = tightest.filter(|(_, corner)| corner.radius() < AS_ASKED * radius) {
        let (name, origin, point, fits) = (&name.text, name.origin, index + 1, corner.radius());
        let message = format!("point {point} of path '{name}' has room for a corner of only {fits:.3}m");
        problems
            .push(Problem::warning(origin, "tight-corner", message).hint("move the points apart, or lower `corners`"));
    }

    let lines = if closed { count } else { count - 1 };
    let line_and_arc = |line: usize| {
        let (from, to) = (&corners[line], &corners[(line + 1) % count]);
        let straight = PathPiece::Line(from.point + from.leaving * from.cut, to.point - to.arriving * to.cut);
        // What rounding leaves of a line between two arcs that meet has no direction.
        (straight.length_to(1.0) > super::SAME_POINT / 2.0).then_some(straight).into_iter().chain(to.arc())
    };
    (0..lines).flat_map(line_and_arc).collect()
}

impl Corner {
    fn new(points: &[DVec3], index: usize, closed: bool, radius: f64) -> Self {
        const NO_ANGLE: f64 = 1e-6;
        let (count, point) = (points.len(), points[index]);
        let arriving = (point - points[(index + count - 1) % count]).normalize_or_zero();
        let leaving = (points[(index + 1) % count] - point).normalize_or_zero();
        let angle = libm::atan2(arriving.cross(leaving).length(), arriving.dot(leaving));
        let is_end = !closed && (index == 0 || index + 1 == count);
        let angle = if is_end || angle < NO_ANGLE { 0.0 } else { angle };
        // No arc joins a line to its own reverse.
        let cut = if angle > PI - NO_ANGLE { 0.0 } else { radius * libm::tan(angle / 2.0) };
        Self { point, arriving, leaving, angle, cut }
    }

    fn radius(&self) -> f64 {
        self.cut / libm::tan(self.angle / 2.0)
    }

    fn arc(&self) -> Option<PathPiece> {
        (self.cut > 0.0).then(|| {
            let spoke = -self.leaving.reject_from_normalized(self.arriving).normalize_or_zero() * self.radius();
            let center = self.point - self.arriving * self.cut - spoke;
            PathPiece::Arc { center, spoke, ahead: self.arriving * self.radius(), angle: self.angle }
        })
    }
}
