//! The centripetal Catmull-Rom curve, which makes no loop or cusp between two of its points.

use glam::DVec3;

use super::Knot;
use super::span::PathPiece;

/// How many spans lie between two points. Each is nearly straight, so that a fixed rule measures it well.
pub(super) const SPANS: usize = 16;

/// The curve through at least two points, of which no neighbours are the same.
pub(super) fn through(points: &[DVec3], closed: bool) -> Vec<PathPiece> {
    let count = points.len();
    // An open curve goes on in a straight line beyond each end.
    let padding = if closed {
        (points[count - 1], vec![points[0], points[1]])
    } else {
        (2.0 * points[0] - points[1], vec![2.0 * points[count - 1] - points[count - 2]])
    };
    let padded = [&[padding.0], points, &padding.1].concat();
    padded.array_windows().flat_map(|&four| split(middle_cubic(four))).collect()
}

/// The curve through some knots. Where one has no heading, it takes one between its neighbours, as [`through`] would.
pub(super) fn guided(knots: &[Knot]) -> Vec<PathPiece> {
    let tangent = |index: usize| {
        let beside = |other: Option<&Knot>| other.map_or(DVec3::ZERO, |other| other.at - knots[index].at);
        let weighed = |chord: DVec3| chord.normalize_or_zero() / chord.length().sqrt().max(1e-9);
        let free = (weighed(beside(knots.get(index + 1))) - weighed(beside(knots.get(index.wrapping_sub(1)))))
            .normalize_or_zero();
        let level = (1.0 - free.y * free.y).sqrt();
        knots[index]
            .heading
            .map_or(free, |heading| DVec3::new(libm::sin(heading) * level, free.y, libm::cos(heading) * level))
    };
    let between = |(index, [from, to]): (usize, &[Knot; 2])| {
        let [leaving, arriving] = [index, index + 1].map(|index| tangent(index) * from.at.distance(to.at));
        split(hermite(from.at, to.at, leaving, arriving))
    };
    knots.array_windows().enumerate().flat_map(between).collect()
}

/// The coefficients of the cubic from the second of four points to the third.
fn middle_cubic([before, from, to, after]: [DVec3; 4]) -> [DVec3; 4] {
    let knot = |a: DVec3, b: DVec3| a.distance(b).sqrt();
    let tangent = |a: DVec3, b: DVec3, c: DVec3| {
        let (first, second) = (knot(a, b), knot(b, c));
        ((b - a) / first - (c - a) / (first + second) + (c - b) / second) * knot(from, to)
    };
    hermite(from, to, tangent(before, from, to), tangent(from, to, after))
}

fn hermite(from: DVec3, to: DVec3, leaving: DVec3, arriving: DVec3) -> [DVec3; 4] {
    let chord = to - from;
    [from, leaving, 3.0 * chord - 2.0 * leaving - arriving, leaving + arriving - 2.0 * chord]
}

fn split(cubic: [DVec3; 4]) -> impl Iterator<Item = PathPiece> {
    let (whole, [_, _, c, d], step) = (PathPiece::Cubic(cubic), cubic, 1.0 / SPANS as f64);
    (0..SPANS).map(move |index| {
        let t = index as f64 * step;
        PathPiece::Cubic([
            whole.point(t),
            whole.velocity(t) * step,
            (c + 3.0 * t * d) * step * step,
            d * step * step * step,
        ])
    })
}
