//! Cameras and lights.

use openusd::gf;
use openusd::sdf::Value;
use stride_scene::{Camera, Light, LightKind, Projection};

use super::{UsdWriter, values};
use crate::note::Note;

/// The height of 35 mm film, in USD's tenths of a metre.
const FILM_HEIGHT: f64 = 0.24;
/// For a camera that leaves these to the viewer: that film's aspect, and USD's own far plane in metres.
const FILM_ASPECT: f64 = 1.5;
const FAR: f64 = 1e6;
/// In metres. Renderers that cannot treat a light as a point need a size.
const LIGHT_RADIUS: f32 = 0.01;

impl UsdWriter<'_> {
    pub(super) fn write_camera(&mut self, camera: &Camera, parent: &str, mut note: Note) -> String {
        let (path, document) = (self.document.define(parent, &camera.name, "Camera"), &mut self.document);
        let (projection, width, height) = match camera.projection {
            Projection::Perspective { vertical_fov, aspect } => {
                document.set(&path, "float", "focalLength", (FILM_HEIGHT / 2.0 / libm::tan(vertical_fov / 2.0)) as f32);
                note.any_aspect = aspect.is_none();
                ("perspective", FILM_HEIGHT * aspect.unwrap_or(FILM_ASPECT), FILM_HEIGHT)
            }
            Projection::Orthographic { half_width, half_height } => {
                ("orthographic", 20.0 * half_width, 20.0 * half_height)
            }
        };
        document.set(&path, "token", "projection", Value::token(projection));
        document.set(&path, "float", "horizontalAperture", width as f32);
        document.set(&path, "float", "verticalAperture", height as f32);
        document.set(&path, "float2", "clippingRange", gf::vec2f(camera.near as f32, camera.far.unwrap_or(FAR) as f32));
        document.describe(
            &path,
            Some(&camera.name),
            &camera.properties,
            Note { endless: camera.far.is_none(), ..note },
        );
        path
    }

    /// A normalised sphere sends a quarter of its intensity each way, and a normalised distant light all of it.
    pub(super) fn write_light(&mut self, light: &Light, parent: &str, note: Note) -> String {
        let is_distant = light.kind == LightKind::Directional;
        let path = self.document.define(parent, &light.name, if is_distant { "DistantLight" } else { "SphereLight" });
        let document = &mut self.document;
        document.set(&path, "color3f", "inputs:color", values::vector(light.color));
        document.set(&path, "float", "inputs:intensity", (light.intensity * if is_distant { 1.0 } else { 4.0 }) as f32);
        document.set(&path, "bool", "inputs:normalize", true);
        if !is_distant {
            document.set(&path, "float", "inputs:radius", LIGHT_RADIUS);
            document.set(&path, "bool", "treatAsPoint", true);
        }
        if let LightKind::Spot { inner, outer } = light.kind {
            document.apply(&path, "ShapingAPI");
            document.set(&path, "float", "inputs:shaping:cone:angle", outer.to_degrees() as f32);
            document.set(&path, "float", "inputs:shaping:cone:softness", (1.0 - inner / outer).max(0.0) as f32);
        }
        document.describe(&path, Some(&light.name), &light.properties, Note { range: light.range, ..note });
        path
    }
}
