//! Shadows on the ground, which darken where something is about to touch it.

use glam::{DMat3, DVec3, Vec2, Vec3Swizzles};
use stride_scene::Bounds;

use super::camera::{PictureCamera, looking};
use super::raster::Raster;
use super::stage::StagePart;

/// The casters seen from below, along the light.
pub(super) struct Shadow {
    camera: PictureCamera,
    undersides: Raster,
    /// The gap, in the camera's pixels, at which half of the darkening of a contact is left.
    near: f32,
}

impl Shadow {
    /// `size` is that of one actor. None if there is nothing to cast a shadow.
    pub(super) fn cast(casters: &[&StagePart], viewer: &PictureCamera, size: f64) -> Option<Self> {
        const MOST_TEXELS: f64 = 1500.0;
        // The light is nearly overhead, so that a shadow tells where a foot will land.
        let light = looking(viewer.axes.x_axis.cross(DVec3::NEG_Y), 78_f64.to_radians());
        let axes = DMat3::from_cols(light.x_axis, light.y_axis, -light.z_axis);
        let bounds = Bounds::of(casters.iter().flat_map(|part| &part.points).map(|&point| axes.transpose() * point))?;
        let extent = bounds.size().xy();
        let scale = (0.8 * viewer.scale).min(MOST_TEXELS / extent.max_element());
        let texels = (extent * scale).to_array().map(|side| side.min(MOST_TEXELS) as u32 + 8);
        let camera = PictureCamera::aimed(axes, axes * bounds.center(), scale, texels);
        let mut undersides = Raster::new(texels[0] as usize, texels[1] as usize);
        for part in casters {
            let seen: Vec<DVec3> = part.points.iter().map(|&point| camera.project(point)).collect();
            for corners in part.primitive.triangles() {
                undersides.fill(corners.map(|corner| seen[corner as usize]), 0, |_, _, _| true);
            }
        }
        Some(Self { camera, undersides, near: (0.02 * size * scale) as f32 })
    }

    /// The share of the light that is kept from a point on the ground.
    pub(super) fn darkness(&self, point: DVec3) -> f32 {
        let seen = self.camera.project(point).as_vec3();
        let [width, height] = self.camera.size.map(|side| side as f32);
        if !((1.0..width - 1.0).contains(&seen.x) && (1.0..height - 1.0).contains(&seen.y)) {
            return 0.0;
        }
        // A quadratic B-spline over three texels each way.
        let within = seen.xy().fract();
        let (before, after) = (0.5 * (1.0 - within) * (1.0 - within), 0.5 * within * within);
        let weights = [before, Vec2::ONE - before - after, after];
        let mut darkness = 0.0;
        for (y, row) in (seen.y as usize - 1..).zip(weights) {
            for (x, column) in (seen.x as usize - 1..).zip(weights) {
                let gap = (self.undersides.depth(x, y) - seen.z) / self.near;
                if gap.is_finite() {
                    darkness += row.y * column.x * (0.36 + 0.42 / (1.0 + gap.max(0.0)));
                }
            }
        }
        darkness
    }
}
