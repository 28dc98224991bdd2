//! A scene's numbers as `openusd`'s values.

use glam::{DAffine3, DMat4, DQuat};
use openusd::gf;
use openusd::sdf::Value;

pub(super) fn vector(numbers: [f32; 3]) -> Value {
    Value::Vec3f(numbers.into())
}

pub(super) fn vectors(list: impl IntoIterator<Item = [f32; 3]>) -> Value {
    Value::Vec3fVec(list.into_iter().map(gf::Vec3f::from).collect())
}

pub(super) fn quaternion(rotation: DQuat) -> gf::Quatf {
    let [x, y, z, w] = rotation.as_quat().to_array();
    gf::quatf(w, x, y, z)
}

/// USD's rows are glam's columns.
pub(super) fn matrix(matrix: DAffine3) -> gf::Matrix4d {
    gf::Matrix4d(DMat4::from(matrix).to_cols_array())
}

pub(super) fn ints(list: impl IntoIterator<Item = usize>) -> Value {
    Value::IntVec(list.into_iter().map(|int| int as i32).collect())
}
