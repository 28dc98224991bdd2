//! Euler angles in FBX's default order, X then Y then Z, in radians.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DQuat, DVec3, EulerRot};

pub(super) fn rotation(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z)
}

/// Of all the angles that make a rotation, those nearest to some others.
///
/// The quaternion gives x - z and x + z apart from each other. At gimbal lock one of the two has no effect, and
/// keeps its value instead of following the rounding.
#[inline]
pub(super) fn nearest(rotation: DQuat, near: DVec3) -> DVec3 {
    /// Above the rounding of a 32-bit key. The rotation is wrong by at most about twice this.
    const LOCKED: f64 = 2e-6;
    let [x, y, z, w] = rotation.to_array();
    let length = |sine: f64, cosine: f64| (sine * sine + cosine * cosine).sqrt();
    let (up, down) = (length(x - z, w + y), length(x + z, w - y));
    let difference = if up < LOCKED { near.x - near.z } else { 2.0 * angle(x - z, w + y) };
    let sum = if down < LOCKED { near.x + near.z } else { 2.0 * angle(x + z, w - y) };
    let pitch = 2.0 * angle(up, down) - FRAC_PI_2;

    let plain = DVec3::new((sum + difference) / 2.0, pitch, (sum - difference) / 2.0);
    // The usual case. Any other angles for this rotation are over twice as far from these.
    if plain.distance_squared(near) < 4.0 {
        return plain;
    }
    let unwrap = |angles: DVec3| angles + ((near - angles) / TAU).round() * TAU;
    let first = unwrap(plain);
    let second = unwrap(DVec3::new(first.x + PI, PI - pitch, first.z + PI));
    if second.distance_squared(near) < first.distance_squared(near) { second } else { first }
}

/// `atan2`, by the shorter way where there is one. Three of these are most of the cost of a key.
#[inline]
fn angle(sine: f64, cosine: f64) -> f64 {
    if cosine > 0.0 { libm::atan(sine / cosine) } else { libm::atan2(sine, cosine) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_come_back_beyond_a_turn_and_past_the_pole() {
        for angles in [[0.3, -0.4, 0.5], [7.0, 0.2, -9.0], [0.1, 2.0, 0.2], [-3.0, -4.0, 3.0]].map(DVec3::from) {
            assert!(nearest(rotation(angles), angles + 0.3).abs_diff_eq(angles, 1e-12), "{angles}");
        }
    }

    #[test]
    fn at_gimbal_lock_the_angles_stay_where_they_were() {
        for pitch in [FRAC_PI_2, -FRAC_PI_2] {
            let angles = DVec3::new(0.7, pitch, -0.2);
            let rounded = rotation(angles).as_quat().as_dquat();
            assert!(nearest(rounded, angles).abs_diff_eq(angles, 1e-6), "{pitch}");
        }
    }
}
