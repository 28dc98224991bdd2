//! Cameras and lights.

use std::f32::consts::PI;
use std::f64::consts::FRAC_PI_2;

use gltf::json::camera::{Orthographic, Perspective, Type};
use gltf::json::validation::Checked::Valid;
use stride_scene::{Camera, Light, LightKind, Projection};

use super::{Clamp, Writer, extension, extras, name, unless};
use crate::document::{self, LIGHTS, Lights, Spot, json};
use crate::losses::Named;

pub(super) fn write(writer: &mut Writer) {
    let Writer { scene, document, losses, extensions, .. } = writer;
    let cameras = scene.cameras.iter().enumerate();
    document.cameras = cameras.map(|(at, it)| camera(it, Clamp(losses, Named::new("camera", at, &*it.name)))).collect();
    if !scene.lights.is_empty() {
        let lights = scene.lights.iter().enumerate();
        let lights = lights.map(|(at, it)| light(it, Clamp(losses, Named::new("light", at, &*it.name)))).collect();
        document.extensions.extend(extension(LIGHTS, Lights { lights }));
        extensions.insert(LIGHTS);
    }
}

fn camera(source: &Camera, clamp: Clamp) -> json::Camera {
    /// In metres, for a parallel view that has no far plane, which glTF does not allow.
    const FAR: f64 = 1e4;
    let positive = |what: &str, number: f64| clamp.to(Clamp::POSITIVE, what, number as f32);
    let near = |least: f32| clamp.to(least..=1e30, "near plane", source.near as f32);
    let beyond = |near: f32, far: f64| {
        let least = if far as f32 > near { near } else { 2.0 * near + 1.0 };
        clamp.to(least..=f32::MAX, "far plane", far as f32)
    };
    let (type_, perspective, orthographic) = match source.projection {
        Projection::Perspective { vertical_fov, aspect } => {
            let (yfov, znear) = (clamp.to(1e-6..=PI - 1e-4, "field of view", vertical_fov as f32), near(1e-6));
            let (aspect_ratio, zfar) =
                (aspect.map(|it| positive("aspect", it)), source.far.map(|far| beyond(znear, far)));
            let lens = Perspective { aspect_ratio, yfov, zfar, znear, extensions: None, extras: None };
            (Type::Perspective, Some(lens), None)
        }
        Projection::Orthographic { half_width, half_height } => {
            let (xmag, ymag, znear) = (positive("width", half_width), positive("height", half_height), near(0.0));
            let zfar = beyond(znear, source.far.unwrap_or(FAR));
            (Type::Orthographic, None, Some(Orthographic { xmag, ymag, zfar, znear, extensions: None, extras: None }))
        }
    };
    let (name, extras) = (name(&source.name), extras(&source.properties));
    json::Camera { name, orthographic, perspective, type_: Valid(type_), extensions: None, extras }
}

fn light(source: &Light, clamp: Clamp) -> document::Light {
    let (kind, spot) = match source.kind {
        LightKind::Directional => ("directional", None),
        LightKind::Point => ("point", None),
        LightKind::Spot { inner, outer } => {
            let outer = exact(clamp.to(1e-4..=FRAC_PI_2 as f32, "cone", outer as f32), outer).min(FRAC_PI_2);
            // A hard edge is common, and glTF needs the inner angle to be the smaller.
            let inner = exact(clamp.to(0.0..=outer as f32 - 1e-5, "cone", inner as f32), inner);
            ("spot", Some(Spot { inner_cone_angle: Some(inner), outer_cone_angle: Some(outer) }))
        }
    };
    document::Light {
        name: source.name.clone(),
        r#type: kind.into(),
        color: unless([1.0; 3], source.color.map(|channel| clamp.to(0.0..=1.0, "colour", channel))),
        intensity: Some(exact(clamp.to(0.0..=f32::MAX, "intensity", source.intensity as f32), source.intensity)),
        range: source.range.filter(|range| range.is_finite() && *range > 0.0 && source.kind != LightKind::Directional),
        spot,
        extras: (!source.properties.is_empty()).then(|| source.properties.clone().into()),
    }
}

/// The number with all its digits, if clamping left it alone.
fn exact(clamped: f32, number: f64) -> f64 {
    if clamped == number as f32 { number } else { clamped.into() }
}
