//! A prim's stack of transform operations.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use stride_scene::Transform;

use crate::losses::UsdLosses;
use crate::stage::{Prim, UsdAttribute};

/// The shear that counts as a loss, as a share of a matrix's size. Floats leave a hundredth of this.
const SHEAR: f64 = 1e-4;
/// Enough for a double's precision, as each round of three squares the error.
const JACOBI_TURNS: usize = 24;

/// The operations of `xformOpOrder`, outermost first.
pub(super) struct Stack<'a> {
    path: &'a str,
    operations: Vec<XformOp<'a>>,
    /// The prim's parents do not move it.
    pub(super) resets: bool,
}

struct XformOp<'a> {
    /// Such as `rotateXYZ`.
    kind: &'a str,
    attribute: UsdAttribute<'a>,
    inverted: bool,
}

impl<'a> Stack<'a> {
    pub(super) fn of(prim: &'a Prim) -> Self {
        let order = prim.texts("xformOpOrder");
        let reset = order.iter().rposition(|name| name == "!resetXformStack!");
        let operation = |listed: &'a String| {
            let name = listed.strip_prefix("!invert!").unwrap_or(listed);
            let kind = name.strip_prefix("xformOp:")?.split(':').next()?;
            Some(XformOp { kind, attribute: prim.attribute(name)?, inverted: name.len() < listed.len() })
        };
        let operations = order[reset.map_or(0, |reset| reset + 1)..].iter().filter_map(operation).collect();
        Self { path: &prim.path, operations, resets: reset.is_some() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.operations.is_empty() && !self.resets
    }

    pub(super) fn attributes(&self) -> impl Iterator<Item = UsdAttribute<'a>> {
        self.operations.iter().map(|operation| operation.attribute)
    }

    /// Whether it moves between its samples as a node does between keys.
    pub(super) fn moves_as_keyed(&self) -> bool {
        let mut moving = self.operations.iter().filter(|operation| operation.attribute.codes().len() > 1);
        let kinds: Vec<&str> = self.operations.iter().map(|operation| operation.kind).collect();
        moving.all(|operation| operation.kind.starts_with("translate"))
            || ["translate", "orient", "scale"].iter().filter(|kind| kinds.contains(kind)).eq(&kinds)
    }

    /// At a time code, or at rest.
    pub(super) fn transform(&self, code: Option<f64>, losses: &UsdLosses) -> Transform {
        self.combined(code).unwrap_or_else(|matrix| split(matrix, self.path, losses))
    }

    /// For a stack that shears and never moves, an outer transform and an inner rotation that are exactly it.
    pub(super) fn unsheared(&self) -> Option<(Transform, DQuat)> {
        let is_still = self.attributes().all(|attribute| attribute.codes().len() <= 1);
        let matrix = is_still.then(|| self.combined(Some(0.0)).err())?.filter(|&matrix| shears(matrix))?;
        // Jacobi's method: pairs of columns are turned until all are at right angles.
        let mut turn = DQuat::IDENTITY;
        for axis in (0..3).cycle().take(JACOBI_TURNS) {
            let columns = matrix.matrix3 * DMat3::from_quat(turn);
            let (a, b) = (columns.col((axis + 1) % 3), columns.col((axis + 2) % 3));
            let angle = libm::atan(2.0 * a.dot(b) / (a.length_squared() - b.length_squared())) / 2.0;
            turn *= DQuat::from_axis_angle(DVec3::AXES[axis], if angle.is_nan() { 0.0 } else { angle });
        }
        Some((Transform::from_matrix(matrix * DAffine3::from_quat(turn)), turn.inverse().normalize()))
    }

    /// All the operations in one transform or, if that may not hold them, in a matrix.
    fn combined(&self, code: Option<f64>) -> Result<Transform, DAffine3> {
        // Parts are kept apart for as long as they can be, as a matrix forgets which axis was mirrored or flattened.
        let mut whole = Transform::IDENTITY;
        for (index, operation) in self.operations.iter().enumerate() {
            let Some(part) =
                operation.part(code).filter(|it| it.rotation == DQuat::IDENTITY || whole.scale == DVec3::ONE)
            else {
                let rest = self.operations[index..].iter().map(|operation| operation.matrix(code));
                return Err(rest.fold(whole.matrix(), |outer, inner| outer * inner));
            };
            whole.translation += whole.rotation * (whole.scale * part.translation);
            (whole.rotation, whole.scale) = (whole.rotation * part.rotation, whole.scale * part.scale);
        }
        Ok(Transform { rotation: whole.rotation.normalize(), ..whole })
    }
}

impl XformOp<'_> {
    /// None for a matrix.
    fn part(&self, code: Option<f64>) -> Option<Transform> {
        let mut part = Transform::IDENTITY;
        let numbers = || self.attribute.numbers_at(code);
        let axis = |letter: char| "XYZ".find(letter);
        // One number for the axis that is named, or three.
        let vector = |axes: &str, mut vector: DVec3| {
            match (axes.chars().next().and_then(axis), &numbers()[..]) {
                (Some(axis), &[number]) => vector[axis] = number,
                (_, &[x, y, z]) => vector = DVec3::new(x, y, z),
                _ => {}
            }
            vector
        };
        if let Some(axes) = self.kind.strip_prefix("translate") {
            part.translation = vector(axes, DVec3::ZERO);
        } else if let Some(axes) = self.kind.strip_prefix("scale") {
            part.scale = vector(axes, DVec3::ONE);
        } else if let Some(axes) = self.kind.strip_prefix("rotate") {
            let degrees = vector(axes, DVec3::ZERO);
            let turn = |axis: usize| DQuat::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians());
            part.rotation = axes.chars().filter_map(axis).fold(DQuat::IDENTITY, |first, axis| turn(axis) * first);
        } else if self.kind == "orient" {
            part.rotation = self.attribute.rotations_at(code).first().copied().unwrap_or_default();
        } else {
            return None;
        }
        if self.inverted {
            let scale = DVec3::select(part.scale.cmpeq(DVec3::ZERO), DVec3::ONE, part.scale.recip());
            part = Transform { translation: -part.translation, rotation: part.rotation.inverse(), scale };
        }
        Some(part)
    }

    fn matrix(&self, code: Option<f64>) -> DAffine3 {
        self.part(code).map(|part| part.matrix()).unwrap_or_else(|| {
            let matrix = matrices(&self.attribute.numbers_at(code)).next().unwrap_or_default();
            if self.inverted { inverse(matrix) } else { matrix }
        })
    }
}

/// USD's rows are glam's columns.
pub(super) fn matrices(numbers: &[f64]) -> impl ExactSizeIterator<Item = DAffine3> {
    numbers.as_chunks().0.iter().map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(matrix)))
}

/// The identity, for a matrix that has no inverse.
pub(super) fn inverse(matrix: DAffine3) -> DAffine3 {
    Some(matrix.inverse()).filter(DAffine3::is_finite).unwrap_or_default()
}

/// A matrix as a transform, with a warning if it shears.
pub(super) fn split(matrix: DAffine3, path: &str, losses: &UsdLosses) -> Transform {
    if shears(matrix) {
        losses.add("shear", "the shear of joints and of moving prims was dropped", path);
    }
    Transform::from_matrix(matrix)
}

fn shears(matrix: DAffine3) -> bool {
    let transform = Transform::from_matrix(matrix);
    !transform.matrix().matrix3.abs_diff_eq(matrix.matrix3, SHEAR * transform.scale.abs().max_element())
}
