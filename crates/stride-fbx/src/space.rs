//! Changes of unit and axes, applied to the data so that no node is left to carry them.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_scene::Transform;

/// A quarter turn that takes +Y to +Z: from a Y-up scene to a Z-up one, and from FBX's light, which shines down -Y,
/// to the scene's.
pub(crate) const Y_TO_Z: DQuat = DQuat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// A quarter turn from FBX's camera, which looks down +X, to the scene's.
pub(crate) const X_TO_MINUS_Z: DQuat = DQuat::from_xyzw(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);

/// From one node's space in the source to the same node's space in the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Basis {
    /// Only swaps and reverses axes, so that a scale along them stays one.
    pub(crate) turn: DQuat,
    pub(crate) factor: f64,
}

impl Basis {
    pub(crate) fn matrix(self) -> DAffine3 {
        DAffine3::from_mat3(self.axes() * self.factor)
    }

    fn axes(self) -> DMat3 {
        DMat3::from_cols_array(&DMat3::from_quat(self.turn).to_cols_array().map(f64::round))
    }
}

/// Restates a node's local transform when its parent's space and its own both change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rebase {
    translation: DMat3,
    before: DQuat,
    after: DQuat,
    scale: DMat3,
}

impl Rebase {
    pub(crate) fn new(parent: Basis, own: Basis) -> Self {
        Self {
            translation: parent.matrix().matrix3,
            before: parent.turn,
            after: own.turn.inverse(),
            scale: own.axes().abs() * (parent.factor / own.factor),
        }
    }

    pub(crate) fn translation(&self, translation: DVec3) -> DVec3 {
        self.translation * translation
    }

    pub(crate) fn rotation(&self, rotation: DQuat) -> DQuat {
        self.before * rotation * self.after
    }

    pub(crate) fn scale(&self, scale: DVec3) -> DVec3 {
        self.scale * scale
    }

    pub(crate) fn transform(&self, local: Transform) -> Transform {
        Transform {
            translation: self.translation(local.translation),
            rotation: self.rotation(local.rotation).normalize(),
            scale: self.scale(local.scale),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rebased_transform_is_the_same_map_between_the_new_spaces() {
        let (parent, own) = (Basis { turn: Y_TO_Z, factor: 0.01 }, Basis { turn: X_TO_MINUS_Z, factor: 2.54 });
        let local = Transform {
            translation: DVec3::new(1.0, 2.0, 3.0),
            rotation: DQuat::from_scaled_axis(DVec3::new(0.3, -0.8, 0.5)),
            scale: DVec3::new(2.0, -3.0, 4.0),
        };
        let expected = parent.matrix() * local.matrix() * own.matrix().inverse();
        assert!(Rebase::new(parent, own).transform(local).matrix().abs_diff_eq(expected, 1e-12));
    }
}
