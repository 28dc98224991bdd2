//! Parallel projection, in which a metre is the same number of pixels everywhere.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::View;

#[derive(Clone, Copy, Debug)]
pub(super) struct Camera {
    /// The directions of the picture's right, its down, and of depth.
    pub(super) axes: DMat3,
    /// The point that is seen at the top left corner, at depth 0.
    pub(super) corner: DVec3,
    /// Pixels to a metre.
    pub(super) scale: f64,
    pub(super) size: [u32; 2],
}

impl Camera {
    /// One that has `target` in the middle of its picture.
    pub(super) fn aimed(axes: DMat3, target: DVec3, scale: f64, size: [u32; 2]) -> Self {
        let half = DVec2::from(size.map(f64::from)) / (2.0 * scale);
        Self { axes, corner: target - axes * half.extend(0.0), scale, size }
    }

    /// A point's column, row and depth, all in pixels.
    pub(super) fn project(&self, point: DVec3) -> DVec3 {
        self.axes.transpose() * (point - self.corner) * self.scale
    }

    pub(super) fn unproject(&self, pixel: DVec3) -> DVec3 {
        self.corner + self.axes * (pixel / self.scale)
    }
}

impl View {
    /// The axes of a camera on a subject that faces along `heading`.
    pub(super) fn axes(self, heading: DVec3) -> DMat3 {
        // Level views tilt just enough to show the shadows under the feet.
        let (turn, tilt): (f64, f64) = match self {
            Self::Side => (90.0, 7.0),
            Self::Left => (-90.0, 7.0),
            Self::Front => (180.0, 7.0),
            Self::Back => (0.0, 7.0),
            Self::Top => (90.0, 90.0),
            Self::ThreeQuarter => (128.0, 24.0),
        };
        looking(DQuat::from_rotation_y(turn.to_radians()) * heading, tilt.to_radians())
    }

    /// Whether it is so low that a hill could hide the subject.
    pub(super) fn is_level(self) -> bool {
        !matches!(self, Self::Top | Self::ThreeQuarter)
    }
}

/// The axes of a camera that looks along a level direction, tilted down by an angle.
pub(super) fn looking(level: DVec3, tilt: f64) -> DMat3 {
    let (right, depth) = (level.cross(DVec3::Y), level * libm::cos(tilt) - DVec3::Y * libm::sin(tilt));
    DMat3::from_cols(right, depth.cross(right), depth)
}
