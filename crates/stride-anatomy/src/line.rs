//! Distance from a stretch of a line.

use glam::DVec3;

/// How far a point is from the nearest one between two others.
///
/// Of three steps in a row, this is how far the middle one jumps: a bounce or a footfall changes velocity at once, and
/// yet gives a step between its neighbours.
pub fn distance_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-18);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
