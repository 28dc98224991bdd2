//! The skin of a chain.

use glam::{DQuat, DVec2, DVec3};
use stride_motion::signal::smoothstep;

use super::lathe::{MIRROR, Ring, dome};

const END_STEPS: usize = 5;
const BEND_STEPS: usize = 8;
/// A bend reaches this many times as far as it must for its inside not to fold over.
const SPARE: f64 = 1.2;
/// The most of a bone that a bend takes, so that the bends at its two ends do not meet.
const MOST_OF_BONE: f64 = 0.49;

/// How a tube ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cap {
    /// A dome that just reaches the joint.
    Round,
    /// A dome centred on the joint, which shows no gap however the joint turns.
    Socket,
    /// A point on the joint, so that a foot stays above the ground however the leg leans.
    Point,
}

/// Rings through at least two points, of which no neighbours coincide.
pub(super) fn rings(points: &[DVec3], radius: f64, [start, end]: [Cap; 2]) -> Vec<Ring> {
    let last = points.len() - 2;
    let length = |bone: usize| points[bone].distance(points[bone + 1]);
    let mut frame = DQuat::from_rotation_arc(DVec3::X, (points[1] - points[0]).normalize_or(DVec3::Y));
    let mut rings: Vec<Ring> = cap(start, radius, length(0)).map(|ring| ring.placed(points[0], frame)).collect();
    for (bone, corner) in points.windows(3).enumerate() {
        rings.extend(bend(corner, radius, bone, &mut frame));
    }
    let front = cap(end, radius, length(last)).rev().map(|ring| {
        let turned =
            Ring { center: -ring.center, normal: ring.normal * MIRROR, band: last, joint: last as f64, ..ring };
        turned.placed(points[last + 1], frame)
    });
    rings.extend(front);
    rings
}

/// The back end of a tube that runs along +X from a joint at the origin. It takes up at most half of its bone.
fn cap(end: Cap, radius: f64, bone: f64) -> impl DoubleEndedIterator<Item = Ring> {
    let depth = match end {
        Cap::Socket => radius,
        Cap::Round => radius.min(bone / 2.0),
        Cap::Point => (4.0 * radius).min(bone / 2.0),
    };
    dome(END_STEPS).map(move |unit| {
        let ellipse = DVec2::new(unit.x * radius, unit.y * depth);
        let (x, across, normal) = match end {
            Cap::Socket => (unit.x, unit.y, ellipse),
            Cap::Round => (1.0 + unit.x, unit.y, ellipse),
            Cap::Point => (1.0 + unit.x, 1.0 - unit.x * unit.x, DVec2::new(2.0 * unit.x * radius, depth)),
        };
        Ring::new(x * depth, across * radius, normal.normalize_or(DVec2::Y), 0)
    })
}

/// Rounds the corner at the end of a bone with a parabola, over which the skin passes to the next bone.
fn bend(corner: &[DVec3], radius: f64, bone: usize, frame: &mut DQuat) -> [Ring; BEND_STEPS + 1] {
    let (arriving, leaving) = (corner[1] - corner[0], corner[2] - corner[1]);
    let (from, to) = (arriving.normalize_or_zero(), leaving.normalize_or_zero());
    let cosine_squared = (1.0 + from.dot(to)) / 2.0;
    // With less, the parabola's tightest bend is tighter than the tube is thick, and the inside folds over.
    let needed = SPARE * radius * (1.0 - cosine_squared).max(0.0).sqrt() / cosine_squared.max(1e-6);
    let reach = needed.max(2.0 * radius).min(MOST_OF_BONE * arriving.length().min(leaving.length()));
    std::array::from_fn(|step| {
        let share = step as f64 / BEND_STEPS as f64;
        let axis = *frame * DVec3::X;
        *frame = (DQuat::from_rotation_arc(axis, from.lerp(to, share).normalize_or(axis)) * *frame).normalize();
        let center = corner[1] + reach * (to * share * share - from * (1.0 - share) * (1.0 - share));
        let (band, joint) = (bone + usize::from(share >= 0.5), bone as f64 + smoothstep(share));
        Ring { center, frame: *frame, radius, normal: DVec2::Y, band, joint }
    })
}
