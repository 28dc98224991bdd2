//! How fast, and which way, a cycle that stays in place would go.

use glam::{DAffine3, DVec2, Vec3Swizzles};

use super::Touch;
use crate::Leg;

/// A foot this near the floor, in leg lengths, bears on it.
const BEARING: f64 = 0.015;
/// A way within this cosine of an axis is along it.
const SQUARE: f64 = 0.97;

/// A first guess at the body's velocity over the ground: the reverse of the median velocity of the lowest feet.
pub(super) fn ground_velocity(touches: &[Vec<Touch>]) -> Option<DVec2> {
    let mut low: Vec<Touch> = touches.iter().flatten().copied().collect();
    low.sort_by(|a, b| a.height.total_cmp(&b.height));
    // Feet that shuffle barely leave the ground, so at most the lower half of all samples counts.
    low.truncate(low.partition_point(|touch| touch.height < BEARING).min(low.len() / 2));
    let direction = (-low.iter().map(|touch| touch.velocity).sum::<DVec2>()).try_normalize()?;
    let mut speeds: Vec<f64> = low.iter().map(|touch| -touch.velocity.dot(direction)).collect();
    speeds.sort_by(f64::total_cmp);
    Some(squared(direction) * speeds[speeds.len() / 2].max(0.0))
}

/// A second guess at the body's velocity, for a stock run whose feet touch for a frame and brush the floor as they
/// swing. All its feet make long strokes along one line, and push the way in which the legs are low and straight.
pub(super) fn stroke_velocity(legs: &[Leg], worlds: &[Vec<DAffine3>], touches: &[Vec<Touch>]) -> Option<DVec2> {
    /// The shortest stroke, and how far above its lowest a foot still pushes, in leg lengths.
    const STROKE: f64 = 0.6;
    const LOW: f64 = 0.06;
    /// A foot counts for the way of the push up to about this height, in leg lengths.
    const COUNTS: f64 = 0.15;
    /// Where the strokes tell less than this, as a stiff leg's do, the clip goes toward +Z as most do.
    const TELLING: f64 = 0.15;
    let all = || touches.iter().flatten();
    // Doubling each angle makes opposite strokes agree.
    let doubled: DVec2 = all().map(|touch| touch.velocity.rotate(touch.velocity)).sum();
    let line = squared(DVec2::from_angle(doubled.try_normalize()?.to_angle() / 2.0));
    let line = if line.y < 0.0 { -line } else { line };
    let (mut push, mut effort) = (0.0, 0.0);
    for (leg, touches) in legs.iter().zip(touches) {
        let along = || worlds.iter().map(|world| leg.foot_at(world).xz().dot(line));
        if along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min) < STROKE * leg.length {
            return None;
        }
        for (touch, world) in touches.iter().zip(worlds) {
            let straight = (leg.foot_at(world).distance(world[leg.hip().index()].translation) / leg.length).min(1.0);
            let weight = straight.powi(4) * libm::exp(-touch.height.max(0.0) / COUNTS);
            (push, effort) =
                (push - weight * touch.velocity.dot(line), effort + weight * touch.velocity.dot(line).abs());
        }
    }
    let direction = if push < -TELLING * effort { -line } else { line };
    let pushing = || all().filter(|touch| touch.velocity.dot(direction) < 0.0);
    let lowest = pushing().map(|touch| touch.height).fold(f64::INFINITY, f64::min).max(0.0);
    let speeds = pushing().filter(|touch| touch.height < lowest + LOW).map(|touch| -touch.velocity.dot(direction));
    let mut speeds: Vec<f64> = speeds.collect();
    speeds.sort_by(f64::total_cmp);
    Some(direction * *speeds.get(2 * speeds.len() / 3)?)
}

/// Nearly along an axis means along it: the rest is noise in the feet.
fn squared(direction: DVec2) -> DVec2 {
    let axis = if direction.x.abs() > direction.y.abs() { direction.with_y(0.0) } else { direction.with_x(0.0) };
    if axis.length() > SQUARE { axis.normalize() } else { direction }
}
