//! Cameras and lights. `factor` is the file's units in a metre.

use stride_scene::{Camera, Light, LightKind, Projection};

use super::element::{Element, element};
use super::properties::Props;
use crate::record::Record;

/// The width of full-frame film, in inches.
const FILM_WIDTH: f64 = 36.0 / 25.4;

/// What a camera that follows the viewport is given.
const USUAL_ASPECT: f64 = 16.0 / 9.0;

/// The width of an orthographic view at a zoom of 1, in the file's units, as Maya has it.
const ORTHOGRAPHIC_ZOOM_UNIT: f64 = 30.0;

/// The far plane of a camera that has none, in metres.
const FAR: f64 = 10_000.0;

pub(super) fn camera(camera: &Camera, factor: f64) -> Vec<Element<'_>> {
    let (fov, aspect, half_width) = match camera.projection {
        Projection::Perspective { vertical_fov, aspect } => (vertical_fov, aspect, None),
        Projection::Orthographic { half_width, half_height } => {
            (0.7, Some((half_width / half_height).abs()), Some(half_width))
        }
    };
    let record = Record { any_aspect: aspect.is_none(), endless: camera.far.is_none(), ..Record::default() };
    let aspect = aspect_or_usual(aspect);
    let across = libm::tan(fov / 2.0) * aspect;
    let wide_fov = 2.0 * libm::atan(across).to_degrees();
    // Readers take the lens from different properties, so all of them agree.
    let props = Props::default()
        .choice("CameraProjectionType", half_width.is_some().into())
        // A fixed resolution.
        .choice("AspectRatioMode", 2)
        .double("AspectWidth", 1080.0 * aspect)
        .double("AspectHeight", 1080.0)
        .double("FilmWidth", FILM_WIDTH)
        .double("FilmHeight", FILM_WIDTH / aspect)
        .double("FilmAspectRatio", aspect)
        // The focal length decides, and the film fits across.
        .choice("ApertureMode", 3)
        .choice("GateFit", 2)
        .number("FocalLength", focal_length(fov, Some(aspect)))
        .own_type("FieldOfView", [wide_fov])
        .own_type("FieldOfViewX", [wide_fov])
        .own_type("FieldOfViewY", [fov.to_degrees()])
        .double("OrthoZoom", half_width.map_or(1.0, |half| 2.0 * half.abs() * factor / ORTHOGRAPHIC_ZOOM_UNIT))
        .double("NearPlane", camera.near * factor)
        .double("FarPlane", camera.far.unwrap_or(FAR) * factor)
        .custom(&camera.properties, record);
    vec![props.finish(), element!("TypeFlags", "Camera"), element!("GeometryVersion", 124)]
}

/// In millimetres, on film that fits across the view.
pub(super) fn focal_length(vertical_fov: f64, aspect: Option<f64>) -> f64 {
    25.4 * FILM_WIDTH / 2.0 / (libm::tan(vertical_fov / 2.0) * aspect_or_usual(aspect))
}

fn aspect_or_usual(aspect: Option<f64>) -> f64 {
    aspect.filter(|aspect| aspect.is_normal()).unwrap_or(USUAL_ASPECT)
}

pub(super) fn light(light: &Light, factor: f64) -> Vec<Element<'_>> {
    const QUADRATIC: i32 = 2;
    let props =
        Props::default().own_type("Color", light.color.map(f64::from)).number("Intensity", 100.0 * light.intensity);
    let props = match light.kind {
        LightKind::Point => props.choice("LightType", 0).choice("DecayType", QUADRATIC),
        LightKind::Directional => props.choice("LightType", 1),
        LightKind::Spot { inner, outer } => props
            .choice("LightType", 2)
            .choice("DecayType", QUADRATIC)
            .number("InnerAngle", 2.0 * inner.to_degrees())
            .number("OuterAngle", 2.0 * outer.to_degrees()),
    };
    let props = props
        .flag("EnableFarAttenuation", light.range.is_some())
        .number("FarAttenuationEnd", light.range.unwrap_or(0.0) * factor)
        .custom(&light.properties, Record::default());
    vec![props.finish(), element!("TypeFlags", "Light"), element!("GeometryVersion", 124)]
}
