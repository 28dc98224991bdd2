//! Cameras and lights.

use std::f64::consts::FRAC_PI_4;

use stride_host::Result;
use stride_scene::{Camera, Light, LightKind, Projection, Scene};

use super::{Reader, as_properties, extension, name, properties};
use crate::document::{self, LIGHTS, Lights, json};
use crate::fault;

pub(super) fn read(reader: &Reader, scene: &mut Scene) -> Result<()> {
    scene.cameras = reader.document.cameras.iter().enumerate().map(camera).collect::<Result<_>>()?;
    let lights = extension::<Lights>(&reader.document.extensions, LIGHTS)?.unwrap_or_default().lights;
    scene.lights = lights.into_iter().enumerate().map(light).collect::<Result<_>>()?;
    Ok(())
}

fn camera((index, source): (usize, &json::Camera)) -> Result<Camera> {
    let (projection, near, far) = match (&source.perspective, &source.orthographic) {
        (Some(lens), _) => {
            let aspect = lens.aspect_ratio.map(f64::from);
            (Projection::Perspective { vertical_fov: lens.yfov.into(), aspect }, lens.znear, lens.zfar)
        }
        (None, Some(lens)) => {
            let projection = Projection::Orthographic { half_width: lens.xmag.into(), half_height: lens.ymag.into() };
            (projection, lens.znear, Some(lens.zfar))
        }
        (None, None) => return Err(fault(format!("camera {index} has no projection"))),
    };
    let (name, properties) = (name(&source.name), properties(&source.extras)?);
    Ok(Camera { name, projection, near: near.into(), far: far.map(f64::from), properties })
}

fn light((index, source): (usize, document::Light)) -> Result<Light> {
    let cone = source.spot.unwrap_or_default();
    let kind = match source.r#type.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot {
            inner: cone.inner_cone_angle.unwrap_or(0.0),
            outer: cone.outer_cone_angle.unwrap_or(FRAC_PI_4),
        },
        other => return Err(fault(format!("light {index} has the unknown type '{other}'"))),
    };
    Ok(Light {
        name: source.name,
        kind,
        color: source.color.unwrap_or([1.0; 3]),
        intensity: source.intensity.unwrap_or(1.0),
        range: source.range,
        properties: as_properties(source.extras),
    })
}
