//! How far to bend each joint of a chain so that it spans a distance.
//!
//! Straightening takes the same share off every joint's bend, and folding adds to each in proportion to its
//! usual bend. So a chain keeps its shape, and a joint never bends the wrong way.

use glam::{DAffine3, DQuat, DVec2, DVec3};
use smallvec::smallvec;

use super::PerBone;
use crate::signal::smoothstep;

/// No joint folds further, in radians: flesh would meet.
const MOST_FOLDED: f64 = 2.8;
/// A joint that is bent by less than this, in radians, has no plane of its own, and one that is locked must not fold
/// backward. So it folds about its hinge.
const NEARLY_STRAIGHT: f64 = 0.25;
/// Over this much more bend, in radians, its own plane takes over.
const OWN_PLANE: f64 = 0.4;

/// The way that the joint after a bone folds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hinge {
    /// Of unit length. A positive turn about it folds the joint further.
    pub(super) axis: DVec3,
    /// Its part in folding the chain, from 0 to 1.
    pub(super) share: f64,
}

impl Hinge {
    /// The same hinge in the space that a matrix leads to.
    pub(super) fn carried_by(&self, matrix: &DAffine3) -> Self {
        let axis = matrix.transform_vector3(self.axis) * matrix.matrix3.determinant().signum();
        Self { axis: axis.normalize_or(DVec3::X), ..*self }
    }

    /// What its joint folds about, given the normal of the joint's own plane and the cosine of its bend.
    fn axis_when(&self, own: DVec3, cosine: f64) -> DVec3 {
        // For so slight a bend, the chord is as good as the angle.
        let share = ((2.0 - 2.0 * cosine).max(0.0).sqrt() - NEARLY_STRAIGHT) / OWN_PLANE;
        if share >= 1.0 { own } else { self.axis.lerp(own, smoothstep(share)).normalize_or(own) }
    }
}

/// A turn for each joint between the bones, such that [`span`] is as near `distance` as it can be.
pub(super) fn bend(bones: &[DVec3], hinges: &[Hinge], distance: f64) -> PerBone<DQuat> {
    if let (&[upper, lower], [hinge]) = (bones, hinges) {
        return smallvec![knee(upper, lower, hinge, distance)];
    }
    let joints: PerBone<Freedom> =
        bones.windows(2).zip(hinges).map(|(pair, hinge)| Freedom::new(pair[0], pair[1], hinge)).collect();
    let folding = distance < bones.iter().sum::<DVec3>().length();
    let turns = |share: f64| -> PerBone<DQuat> {
        let turn = |joint: &Freedom| if folding { joint.axis * joint.room } else { joint.straightening };
        joints.iter().map(|joint| DQuat::from_scaled_axis(turn(joint) * share)).collect()
    };
    turns(first_root(|share| (span(bones, &turns(share)).length() - distance) * if folding { 1.0 } else { -1.0 }))
}

/// What one joint can do from where it is.
struct Freedom {
    /// What it folds about, and by how much it may.
    axis: DVec3,
    room: f64,
    /// The axis times the angle that makes it straight.
    straightening: DVec3,
}

impl Freedom {
    fn new(upper: DVec3, lower: DVec3, hinge: &Hinge) -> Self {
        let (upper, lower) = (upper.normalize_or_zero(), lower.normalize_or_zero());
        let normal = upper.cross(lower);
        let (bent, own) = (libm::atan2(normal.length(), upper.dot(lower)), normal.normalize_or(hinge.axis));
        let axis = hinge.axis_when(own, upper.dot(lower));
        Self { axis, room: (MOST_FOLDED - bent).max(0.0) * hinge.share, straightening: own * -bent }
    }
}

/// From the chain's root to its tip, after turning the joints.
pub(super) fn span(bones: &[DVec3], turns: &[DQuat]) -> DVec3 {
    let below = bones[1..].iter().zip(turns).rev().fold(DVec3::ZERO, |below, (bone, turn)| *turn * (*bone + below));
    bones[0] + below
}

/// The turn of `lower` that makes two bones span a distance, on the side where they are folding. Most legs have two, so
/// angles are kept as their cosines and sines, which spares all trigonometry.
fn knee(upper: DVec3, lower: DVec3, hinge: &Hinge, distance: f64) -> DQuat {
    /// That of `MOST_FOLDED`.
    const LEAST_COSINE: f64 = -0.9422;
    let (squares, now) = (DVec2::new(upper.length_squared(), lower.length_squared()), upper.dot(lower));
    let lengths = squares.element_product().sqrt();
    let axis = hinge.axis_when(upper.cross(lower).normalize_or(hinge.axis), now / lengths);
    // upper . turned(lower) = fixed + varying . (cos(angle), sin(angle))
    let fixed = upper.dot(axis) * lower.dot(axis);
    let varying = DVec2::new(now - fixed, upper.dot(axis.cross(lower)));
    let wanted = ((distance * distance - squares.element_sum()) / 2.0).max((LEAST_COSINE * lengths).min(now));
    let (most, along) = (varying.length(), wanted - fixed);
    let along = along.max(-most).min(most);
    let angle = varying.rotate(DVec2::new(along, (most * most - along * along).sqrt()));
    let half = (angle + DVec2::X * most * most).normalize_or(DVec2::X);
    DQuat::from_vec4((axis * half.y).extend(half.x))
}

/// The least share at which a function that starts positive reaches zero or, failing that, where it is least.
fn first_root(excess: impl Fn(f64) -> f64) -> f64 {
    /// The shares that are tried for a bracket, closest together where most answers lie.
    const PROBES: [f64; 7] = [0.05, 0.15, 0.3, 0.45, 0.6, 0.8, 1.0];
    /// Up to this share the function may rise, as a locked knee passes through straight.
    const UNLOCKING: f64 = 0.3;
    const MOST_STEPS: usize = 30;
    let mut low = (0.0, excess(0.0));
    let mut high = low;
    for share in PROBES {
        if high.1 <= 0.0 {
            break;
        }
        (low, high) = (high, (share, excess(share)));
        if high.1 > low.1 && share > UNLOCKING {
            return low.0;
        }
    }
    // The Illinois form of false position: halving the stale end's value keeps it from sticking.
    for _ in 0..MOST_STEPS {
        if high.1.abs() < 1e-9 || low.1 * high.1 >= 0.0 {
            break;
        }
        let share = high.0 - high.1 * (high.0 - low.0) / (high.1 - low.1);
        let next = (share, excess(share));
        low = if next.1 * high.1 < 0.0 { high } else { (low.0, low.1 / 2.0) };
        high = next;
    }
    high.0
}

#[cfg(test)]
mod tests {
    use super::*;

    const KNEE: Hinge = Hinge { axis: DVec3::X, share: 1.0 };

    fn spanned(bones: &[DVec3], hinges: &[Hinge], distance: f64) -> f64 {
        span(bones, &bend(bones, hinges, distance)).length()
    }

    #[test]
    fn two_bones_span_any_distance_within_reach() {
        let bones = [DVec3::new(0.02, -0.4, 0.1), DVec3::new(0.0, -0.4, -0.15)];
        for distance in [0.3, 0.6, 0.8, 0.83] {
            assert!((spanned(&bones, &[KNEE], distance) - distance).abs() < 1e-9, "{distance}");
        }
    }

    #[test]
    fn out_of_reach_leaves_the_leg_straight() {
        let bones = [DVec3::new(0.0, -0.3, 0.4), DVec3::new(0.0, -0.3, -0.4)];
        assert!((spanned(&bones, &[KNEE], 5.0) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_straight_or_locked_knee_folds_the_way_of_its_hinge() {
        for lock in [0.0, 0.02] {
            let bones = [DVec3::new(0.0, -0.5, -lock), DVec3::new(0.0, -0.5, lock)];
            let reached = span(&bones, &bend(&bones, &[KNEE], 0.7));
            assert!(reached.z < -0.3 && (reached.length() - 0.7).abs() < 1e-9, "{reached}");
        }
    }

    #[test]
    fn a_zigzag_keeps_its_shape() {
        let bones = [DVec3::new(0.0, -0.2, 0.1), DVec3::new(0.0, -0.2, -0.2), DVec3::new(0.0, -0.2, 0.05)];
        let hinges = [KNEE, Hinge { axis: DVec3::NEG_X, share: 0.9 }];
        for distance in [0.3, 0.5, 0.7] {
            let turns = bend(&bones, &hinges, distance);
            assert!((span(&bones, &turns).length() - distance).abs() < 1e-8, "{distance}");
            assert!(bones[0].cross(turns[0] * bones[1]).x > 0.0 && bones[1].cross(turns[1] * bones[2]).x < 0.0);
        }
    }

    #[test]
    fn one_bone_and_bones_of_no_length_give_no_nan() {
        assert!(bend(&[DVec3::NEG_Y], &[], 0.5).is_empty());
        assert!(bend(&[DVec3::ZERO, DVec3::NEG_Y], &[KNEE], 0.5)[0].is_finite());
    }
}
