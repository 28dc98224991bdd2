//! Paths, measured by arc length. Version 1 of the language freezes their shapes.

mod corners;
mod drawn;
mod span;
mod spline;
#[cfg(test)]
mod tests;

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec3;

use crate::Problem;
use crate::problem::OrReport;
use crate::spec::{self, PathShape};
use span::PathPiece;

/// Points nearer than this, in metres, are one point.
const SAME_POINT: f64 = 1e-7;
/// So are those within this share of the longest gap between two, or a slip of the hand would be a hairpin.
const SLIP: f64 = 1e-4;

/// A path that can be asked what lies at a distance along it.
#[derive(Debug)]
pub(crate) struct Path {
    pub(crate) length: f64,
    pub(crate) closed: bool,
    /// Whether it lies on the ground. Its own y is then 0.
    pub(crate) grounded: bool,
    /// The height of the storey that its actors start on.
    pub(crate) level: f64,
    sections: Vec<Section>,
    /// The angle that one lap turns through: a whole number of turns.
    lap_turn: f64,
}

/// A point for a curve to go through.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Knot {
    pub(crate) at: DVec3,
    /// The way that it must be going there, if that matters.
    pub(crate) heading: Option<f64>,
}

/// A span, in its place along the path.
#[derive(Debug)]
struct Section {
    span: PathPiece,
    start: f64,
    length: f64,
    /// At its middle, continuing from the section before.
    heading: f64,
}

impl Path {
    /// None if the path has an error.
    pub(crate) fn new(path: &spec::Path, problems: &mut Vec<Problem>) -> Option<Self> {
        let fault = |(message, hint): (&str, Option<&str>)| {
            let problem = Problem::error(path.name.origin, format!("path '{}' {message}", path.name.text));
            Problem { hint: hint.map(str::to_owned), ..problem }
        };
        let mut level = path.level;
        let (points, corners, closed, grounded) = match &path.shape {
            &PathShape::Circle { center, grounded, radius } => {
                return Self::of(circle(center, radius), true, grounded, level).map_err(fault).or_report(problems);
            }
            PathShape::Through { points, grounded, corners, closed } => (points.clone(), *corners, *closed, *grounded),
            &PathShape::Drawn { ref from, ref node, grounded, corners, closed } => {
                let points = drawn::points(from, node.as_ref()).or_report(problems)?;
                level = level.or(Some(points[0].y));
                let closed = closed || points.len() > 3 && points[0].distance(points[points.len() - 1]) < SAME_POINT;
                (
                    points.iter().map(|&point| if grounded { point.with_y(0.0) } else { point }).collect(),
                    corners,
                    closed,
                    grounded,
                )
            }
        };
        let points = distinct(&points, closed);
        let spans = match corners {
            _ if closed && points.len() == 2 => {
                return Err(fault(("is closed, and has only two different points", Some("add a third"))))
                    .or_report(problems);
            }
            _ if points.len() < 2 => Vec::new(),
            Some(radius) => corners::round(&points, closed, radius, &path.name, problems),
            None => spline::through(&points, closed),
        };
        Self::of(spans, closed, grounded, level).map_err(fault).or_report(problems)
    }

    /// The open curve through some knots, of which no neighbours are in one place, and how far along it each of them is.
    pub(crate) fn through(knots: &[Knot], grounded: bool) -> Option<(Self, Vec<f64>)> {
        let (spans, mut stations) = (spline::guided(knots), vec![0.0]);
        for spans in spans.chunks(spline::SPANS) {
            stations.push(stations[stations.len() - 1] + spans.iter().map(|span| span.length_to(1.0)).sum::<f64>());
        }
        Some((Self::of(spans, false, grounded, None).ok()?, stations))
    }

    /// Else what is wrong with it, and what to do.
    fn of(
        spans: Vec<PathPiece>,
        closed: bool,
        grounded: bool,
        level: Option<f64>,
    ) -> Result<Self, (&'static str, Option<&'static str>)> {
        let sections = measure(spans);
        let Some((first, last)) = sections.first().zip(sections.last()) else {
            return Err(("has no length", Some("to stand at one point, give the actor `at:` and no path")));
        };
        let (length, lap_turn) = (last.start + last.length, unwrap(first.heading, last.heading) - first.heading);
        if !(length as f32).is_finite() {
            return Err(("is too long to measure", None));
        }
        Ok(Self { length, closed, grounded, level: level.unwrap_or(0.0), sections, lap_turn })
    }

    /// The point at a distance from the start, and the heading there: about +Y, to the left of +Z, and with no jump
    /// of a whole turn from one distance to the next. A closed path wraps, and an open one stops at its ends.
    pub(crate) fn at(&self, distance: f64) -> (DVec3, f64) {
        let laps = if self.closed { (distance / self.length).floor() } else { 0.0 };
        let distance = distance - laps * self.length;
        let section = &self.sections[self.sections.partition_point(|it| it.start <= distance).saturating_sub(1)];
        let t = section.span.parameter((distance - section.start).clamp(0.0, section.length), section.length);
        let heading = heading(section.span.velocity(t), section.heading).unwrap_or(section.heading);
        (section.span.point(t), heading + laps * self.lap_turn)
    }
}

fn circle(center: DVec3, radius: f64) -> Vec<PathPiece> {
    let spokes = [DVec3::X, DVec3::NEG_Z, DVec3::NEG_X, DVec3::Z].map(|spoke| spoke * radius);
    let quarter = |i: usize| PathPiece::Arc { center, spoke: spokes[i], ahead: spokes[(i + 1) % 4], angle: FRAC_PI_2 };
    (0..4).map(quarter).collect()
}

/// The points without those typed twice, as the first often is at the end of a closed path.
fn distinct(points: &[DVec3], closed: bool) -> Vec<DVec3> {
    let mut points = points.to_vec();
    let same = SAME_POINT.max(SLIP * points.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max));
    points.dedup_by(|a, b| a.distance(*b) < same);
    if closed && points.len() > 1 && points[0].distance(points[points.len() - 1]) < same {
        points.pop();
    }
    points
}

fn measure(spans: Vec<PathPiece>) -> Vec<Section> {
    // A path that starts straight up takes the first heading that it has.
    let mut latest = spans.iter().find_map(|span| heading(span.velocity(0.0), 0.0)).unwrap_or(0.0);
    let (mut sections, mut start) = (Vec::new(), 0.0);
    for span in spans {
        let length = span.length_to(1.0);
        if length < 1e-12 {
            continue;
        }
        latest = heading(span.velocity(0.5), latest).unwrap_or(latest);
        sections.push(Section { span, start, length, heading: latest });
        start += length;
    }
    sections
}

/// The heading of a direction, as near as it can be to another. What is upright has none.
fn heading(direction: DVec3, near: f64) -> Option<f64> {
    let is_upright = direction.with_y(0.0).length() <= 1e-6 * direction.length() + 1e-13;
    (!is_upright).then(|| unwrap(libm::atan2(direction.x, direction.z), near))
}

/// The angle, give or take whole turns, that is nearest another.
fn unwrap(angle: f64, near: f64) -> f64 {
    angle + ((near - angle) / TAU).round_ties_even() * TAU
}
