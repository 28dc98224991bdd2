//! Cameras and lights.

use std::f64::consts::{FRAC_PI_2, PI};

use stride_scene::{Camera, Light, LightKind, Projection, Properties};

use crate::losses::UsdLosses;
use crate::note::Note;
use crate::stage::Prim;

/// Lenses and apertures are in tenths of the stage's unit. The defaults are USD's.
pub(super) fn camera(prim: &Prim, name: String, note: &Note, properties: Properties) -> Camera {
    let length = |name, default| prim.number(name).filter(|it| it.is_normal()).map_or(default, f64::abs);
    let (width, height) = (length("horizontalAperture", 20.955), length("verticalAperture", 15.2908));
    let projection = if prim.text("projection") == Some("orthographic") {
        Projection::Orthographic { half_width: width / 20.0, half_height: height / 20.0 }
    } else {
        let vertical_fov = 2.0 * libm::atan(height / 2.0 / length("focalLength", 50.0));
        Projection::Perspective { vertical_fov, aspect: (!note.any_aspect).then_some(width / height) }
    };
    let (near, far) = match prim.floats("clippingRange")[..] {
        [near, far] if near.is_finite() => (near.into(), far.into()),
        _ => (1.0, 1e6),
    };
    Camera { name, projection, near, far: Some(far).filter(|far: &f64| far.is_finite() && !note.endless), properties }
}

/// None if the prim is no light that a scene can hold. `unit` is in metres, and the defaults are USD's.
///
/// USD's intensity is a luminance, so what reaches a surface grows with the light's size unless it is normalised.
pub(super) fn light(
    prim: &Prim,
    name: String,
    note: &Note,
    properties: Properties,
    unit: f64,
    losses: &UsdLosses,
) -> Option<Light> {
    // Inputs had no namespace before 2021.
    let value = |name: &str| prim.value(&format!("inputs:{name}")).or(prim.value(name));
    let input = |name, default| value(name).and_then(|it| it.number()).filter(|it| it.is_finite()).unwrap_or(default);
    let (radius, is_normalised) = (input("radius", 0.5), input("normalize", 0.0) != 0.0);
    // The area that is seen from the front, and the whole.
    let (facing, area) = match prim.kind() {
        "SphereLight" => (PI * radius * radius, 4.0),
        "DiskLight" => (PI * radius * radius, 1.0),
        "RectLight" => (input("width", 1.0) * input("height", 1.0), 1.0),
        "CylinderLight" => (2.0 * radius * input("length", 1.0), PI),
        "DistantLight" => (0.0, 1.0),
        _ => return None,
    };
    let (kind, intensity) = if prim.kind() == "DistantLight" {
        let sine = libm::sin((input("angle", 0.53) / 2.0).to_radians());
        let size = if is_normalised || sine == 0.0 { 1.0 } else { PI * sine * sine };
        (LightKind::Directional, input("intensity", 50_000.0) * size)
    } else {
        let is_flat = matches!(prim.kind(), "DiskLight" | "RectLight");
        let cone = value("shaping:cone:angle").and_then(|angle| angle.number()).map(f64::to_radians);
        let kind = match cone.filter(|angle| (0.0..=FRAC_PI_2 + 1e-6).contains(angle)).or(is_flat.then_some(FRAC_PI_2))
        {
            Some(outer) => {
                let softness = input("shaping:cone:softness", if cone.is_some() { 0.0 } else { 1.0 }).clamp(0.0, 1.0);
                LightKind::Spot { inner: outer.min(FRAC_PI_2) * (1.0 - softness), outer: outer.min(FRAC_PI_2) }
            }
            None => LightKind::Point,
        };
        if prim.kind() != "SphereLight" {
            losses.add("area-light", "lights with an area became points or spots", &prim.path);
        }
        (kind, input("intensity", 1.0) * if is_normalised { 1.0 / area } else { facing } * unit * unit)
    };
    if input("enableColorTemperature", 0.0) != 0.0 {
        losses.add("dropped-attribute", "the colour temperatures of lights were dropped", &prim.path);
    }
    let color = value("color").and_then(|color| <[f32; 3]>::try_from(&*color.floats()).ok()).unwrap_or([1.0; 3]);
    let intensity = intensity * libm::exp2(input("exposure", 0.0));
    Some(Light { name, kind, color, intensity, range: note.range.map(|metres| metres / unit), properties })
}
