//! Translation, rotation and scale.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

/// A node's place in its parent: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In metres.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// May be zero or negative.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// Only moves.
    pub fn from_translation(translation: DVec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Splits a matrix, dropping any shear. Unlike glam's own, it gives no NaN where an axis is scaled to zero.
    pub fn from_matrix(matrix: DAffine3) -> Self {
        let linear = matrix.matrix3;
        let mirror = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        let columns = [linear.x_axis * mirror, linear.y_axis, linear.z_axis];
        let lengths = DVec3::from(columns.map(DVec3::length));

        // Start from the longest axis, whose direction is the best known.
        let first = lengths.max_position();
        let (second, third) = ((first + 1) % 3, (first + 2) % 3);
        let mut axes = [DVec3::X, DVec3::Y, DVec3::Z];
        if let Some(along) = columns[first].try_normalize() {
            axes[first] = along;
            let across = [columns[second].reject_from_normalized(along), columns[third].cross(along)];
            axes[second] = (across.into_iter().find(|axis| axis.length() > 1e-12 * lengths[first]))
                .map_or_else(|| along.any_orthonormal_vector(), DVec3::normalize);
            axes[third] = along.cross(axes[second]);
        }
        Self {
            translation: matrix.translation,
            rotation: DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])).normalize(),
            scale: lengths * DVec3::new(mirror, 1.0, 1.0),
        }
    }

    /// The same as a matrix.
    #[inline]
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The transform `share` of the way to `other`, turning the short way. The rotation is a normalised
    /// straight mix, which is quick and suits blending; keys are sampled with a true slerp.
    #[inline(always)]
    pub fn mix(&self, other: &Self, share: f64) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            // Many joints hold still, and normalising is most of the cost.
            rotation: if self.rotation == other.rotation {
                self.rotation
            } else {
                self.rotation.lerp(other.rotation, share)
            },
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// The sum of the differences between their ten numbers.
    #[inline]
    pub(crate) fn difference(&self, other: &Self) -> f64 {
        let vectors = (self.translation - other.translation).abs() + (self.scale - other.scale).abs();
        vectors.element_sum() + DVec4::from(self.rotation - other.rotation).abs().element_sum()
    }

    /// Whether it holds no NaN and no infinity.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_flattened_matrices_split_exactly() {
        let rotation = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 1.1);
        for scale in [[1.0, 2.0, 3.0], [1.0, -2.0, 3.0], [0.0, 2.0, 3.0], [1.0, 0.0, 0.5], [0.0, 0.0, 3.0], [0.0; 3]] {
            let matrix = Transform { translation: DVec3::ONE, rotation, scale: scale.into() }.matrix();
            assert!(Transform::from_matrix(matrix).matrix().abs_diff_eq(matrix, 1e-12), "{scale:?}");
        }
    }
}
