//! ufbx's numbers as glam's.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::Transform;

pub(super) fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

/// The first three numbers of a property or a material's map.
pub(super) fn triple(v: ufbx::Vec4) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub(super) fn transform(t: ufbx::Transform) -> Transform {
    let rotation = DQuat::from_xyzw(t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w);
    Transform { translation: vector(t.translation), rotation, scale: vector(t.scale) }
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

/// A share or a colour's component, forced between 0 and 1.
pub(super) fn unit(value: f64) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) as f32 }
}
