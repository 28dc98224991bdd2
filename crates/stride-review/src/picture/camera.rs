//! Projection: parallel, in which a metre is the same number of pixels everywhere, or through a point.

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::View;
use super::raster::shares;

#[derive(Clone, Copy, Debug)]
pub(super) struct PictureCamera {
    /// The directions of the picture's right, its down, and of depth.
    pub(super) axes: DMat3,
    /// The point that is seen at the top left corner, at depth 0.
    pub(super) corner: DVec3,
    /// Pixels to a metre.
    pub(super) scale: f64,
    pub(super) size: [u32; 2],
    /// With perspective, the depth in pixels at which `scale` holds. The eye is in the middle, at depth 0.
    pub(super) focal: Option<f64>,
    /// The depth in pixels before which nothing is seen.
    pub(super) near: f64,
}

impl PictureCamera {
    /// One that has `target` in the middle of its picture.
    pub(super) fn aimed(axes: DMat3, target: DVec3, scale: f64, size: [u32; 2]) -> Self {
        let half = DVec2::from(size.map(f64::from)) / (2.0 * scale);
        Self { axes, corner: target - axes * half.extend(0.0), scale, size, focal: None, near: f64::NEG_INFINITY }
    }

    /// A point's column, row and depth, all in pixels, before any perspective.
    pub(super) fn project(&self, point: DVec3) -> DVec3 {
        self.axes.transpose() * (point - self.corner) * self.scale
    }

    pub(super) fn unproject(&self, pixel: DVec3) -> DVec3 {
        self.corner + self.axes * (pixel / self.scale)
    }

    /// Where a projected point is in the picture, with a depth that changes evenly across a triangle there.
    pub(super) fn foreshorten(&self, point: DVec3) -> DVec3 {
        let Some(focal) = self.focal else { return point };
        (self.middle() + (point.xy() - self.middle()) * focal / point.z).extend(-focal * focal / point.z)
    }

    /// Gives `draw` the pieces of a projected triangle that are not too near, as they are in the picture.
    pub(super) fn clip(&self, corners: [DVec3; 3], mut draw: impl FnMut([DVec3; 3])) {
        let is_near = |corner: DVec3| corner.z < self.near;
        if !corners.into_iter().any(is_near) {
            return draw(corners.map(|corner| self.foreshorten(corner)));
        }
        let mut kept = Vec::new();
        for (from, to) in corners.into_iter().zip([corners[1], corners[2], corners[0]]) {
            kept.extend((!is_near(from)).then_some(from));
            kept.extend((is_near(from) != is_near(to)).then(|| from.lerp(to, (self.near - from.z) / (to.z - from.z))));
        }
        for last in 2..kept.len() {
            draw([0, last - 1, last].map(|corner| self.foreshorten(kept[corner])));
        }
    }

    /// The share of each corner of a projected triangle in the point of it that is seen at a place in the picture.
    pub(super) fn shares(&self, corners: [DVec3; 3], at: DVec2) -> DVec3 {
        let Some(focal) = self.focal else { return shares(corners, at.x, at.y) };
        let [a, b, c] = corners.map(|corner| corner - self.middle().extend(0.0));
        let ray = (at - self.middle()).extend(focal);
        let volumes = DVec3::new(ray.dot(b.cross(c)), ray.dot(c.cross(a)), ray.dot(a.cross(b)));
        volumes / volumes.element_sum()
    }

    /// The direction in which a point is seen, and the pixels to a metre there.
    pub(super) fn sight(&self, point: DVec3) -> (DVec3, f64) {
        let Some(focal) = self.focal else { return (self.axes.z_axis, self.scale) };
        let from_eye = point - self.unproject(self.middle().extend(0.0));
        (from_eye.normalize_or(self.axes.z_axis), focal / from_eye.dot(self.axes.z_axis))
    }

    fn middle(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0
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
