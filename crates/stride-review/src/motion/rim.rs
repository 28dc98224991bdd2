//! Where a wheel touches the ground when it leans, and the rubbing that its place in a vehicle makes unavoidable.

use glam::{DMat3, DQuat, DVec3};
use stride_scene::Transform;

/// The axle is found from no more frames than this.
const MOST_SAMPLES: usize = 512;
/// A wheel must turn enough to show its axle: about a tenth of a turn gives this spread.
const LEAST_SPREAD: f64 = 1e-5;
/// One whose rim is less upright than this cosine has fallen over.
const FALLEN: f64 = 0.3;
/// Wheels in line that are within this many radii are those of a track or a bogie.
const COUPLED: f64 = 3.2;

/// A wheel in one clip.
pub(super) struct Rim {
    pub(super) radius: f64,
    /// In its own space; zero if it never turns enough to show it.
    axle: DVec3,
    /// At the start.
    start: Transform,
}

/// The sideways rubbing of a wheel that cannot be steered.
#[derive(Clone, Copy)]
pub(super) struct Scrub {
    /// To the farthest wheel of its vehicle.
    span: f64,
    /// Whether another runs just before or behind it, so that the two cannot both follow a curve.
    is_coupled: bool,
}

impl Rim {
    /// `frames` are its transforms in the world. As it spins, the upright goes round its axle, whatever its lean.
    pub(super) fn new(radius: f64, frames: impl ExactSizeIterator<Item = Transform>) -> Self {
        /// Each squaring of the matrix squares the lead of its greatest axis.
        const SQUARINGS: usize = 5;
        let step = frames.len().div_ceil(MOST_SAMPLES).max(1);
        let frames: Vec<Transform> = frames.step_by(step).collect();
        let (ups, count) = (|| frames.iter().map(|frame| frame.rotation.inverse() * DVec3::Y), frames.len() as f64);
        let mean = ups().sum::<DVec3>() / count;
        let outer = |off: DVec3| DMat3::from_cols(off * off.x, off * off.y, off * off.z);
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = ups().map(|up| outer(up - mean)).sum::<DMat3>() / count;
        // The adjugate of their covariance is greatest along the axis on which they vary least.
        let adjugate = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let trace = |matrix: DMat3| matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        let squared = (0..SQUARINGS).fold(adjugate, |matrix, _| matrix * matrix / trace(matrix).powi(2));
        let longest = (0..3).map(|axis| squared.col(axis)).max_by(|a, b| a.length().total_cmp(&b.length()));
        let axle = longest.filter(|_| trace(adjugate) > LEAST_SPREAD).unwrap_or_default().normalize_or_zero();
        Self { radius, axle, start: frames.first().copied().unwrap_or_default() }
    }

    /// In the world, when it has this rotation.
    pub(super) fn axle_under(&self, rotation: DQuat) -> DVec3 {
        rotation * self.axle
    }

    /// From the point that touches to the hub: for a tyre as thin as a knife, and for one as round as the hub's
    /// height over the ground allows. They differ only when it leans.
    pub(super) fn spokes(&self, rotation: DQuat, normal: DVec3, height: f64) -> [DVec3; 2] {
        let (up, upright) = normal.reject_from_normalized(self.axle_under(rotation)).normalize_and_length();
        if upright < FALLEN {
            return [normal * self.radius; 2];
        }
        let crown = ((height - self.radius * upright) / (1.0 - upright).max(f64::MIN_POSITIVE)).clamp(0.0, self.radius);
        [up * self.radius, up * (self.radius - crown) + normal * crown]
    }

    /// `all` are the wheels of its vehicle.
    pub(super) fn scrub(&self, all: &[Self]) -> Scrub {
        let (offsets, axle) =
            (|| all.iter().map(|it| it.start.translation - self.start.translation), self.start.rotation * self.axle);
        let is_next = |offset: DVec3| {
            let along = offset.reject_from_normalized(axle).length();
            offset.dot(axle).abs() < self.radius && (self.radius..COUPLED * self.radius).contains(&along)
        };
        // A bicycle's wheels are as near, but it has no others beside them.
        let is_beside = |offset: DVec3| offset.dot(axle).abs() > self.radius;
        let is_coupled = offsets().any(is_next) && offsets().any(is_beside);
        Scrub { span: offsets().map(DVec3::length).fold(0.0, f64::max), is_coupled }
    }
}

impl Scrub {
    /// A rub, less what the wheel could not help as it went some way and turned by `yaw`. Any wheel is dragged
    /// sideways when its vehicle pivots within its own length.
    pub(super) fn less(self, rub: DVec3, axle: DVec3, moved: f64, yaw: f64) -> DVec3 {
        let most = self.span * yaw.abs();
        if self.is_coupled || moved < most { rub - axle * rub.dot(axle).clamp(-most, most) } else { rub }
    }
}
