//! Cameras and lights.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use stride_host::{Diagnostic, ReadContext};
use stride_scene::{Camera, Light, LightKind, Projection, Scene};
use ufbx::LightType;

use super::{Hierarchy, math, properties};

pub(super) fn read(file: &ufbx::Scene, hierarchy: &Hierarchy, scene: &mut Scene, context: &ReadContext) {
    let (mut cameras, mut lights) = (HashMap::new(), HashMap::new());
    let metres = file.root_node.local_transform.scale.x;
    for (node, id) in hierarchy.nodes(file) {
        if let Some(source) = &node.camera {
            let add = || scene.add_camera(camera(file, source, metres));
            scene[id].camera = Some(*cameras.entry(source.element.typed_id).or_insert_with(add));
        } else if let Some(source) = &node.light {
            if matches!(source.type_, LightType::Area | LightType::Volume) {
                let message = format!("light '{}' has an area or a volume, and became a point", node.element.name);
                context.warn(Diagnostic::warning("area-light", message));
            }
            let add = || scene.add_light(light(file, source, metres));
            scene[id].light = Some(*lights.entry(source.element.typed_id).or_insert_with(add));
        }
    }
}

fn positive(value: f64) -> Option<f64> {
    (value.is_finite() && value > 0.0).then_some(value)
}

fn camera(file: &ufbx::Scene, source: &ufbx::Camera, metres: f64) -> Camera {
    let (properties, record) = properties::read(file, &source.element.props);
    let projection = if source.projection_mode == ufbx::ProjectionMode::Orthographic {
        // Blender writes this one length in metres, whatever the file's unit.
        let metres = if file.metadata.exporter == ufbx::Exporter::BlenderBinary { 1.0 } else { metres };
        let half = |size: f64| positive(size * metres / 2.0).unwrap_or(1.0);
        let size = source.orthographic_size;
        Projection::Orthographic { half_width: half(size.x), half_height: half(size.y) }
    } else {
        let fov = positive(source.field_of_view_deg.y.to_radians()).filter(|&fov| fov < PI);
        let aspect = positive(source.field_of_view_tan.x / source.field_of_view_tan.y);
        Projection::Perspective {
            vertical_fov: fov.unwrap_or(FRAC_PI_4),
            aspect: aspect.filter(|_| !record.any_aspect),
        }
    };
    let is_flat = matches!(projection, Projection::Orthographic { .. });
    let near = positive(source.near_plane * metres).unwrap_or(if is_flat { 0.0 } else { 0.01 });
    let far = positive(source.far_plane * metres).filter(|&far| far > near && !record.endless);
    // Parallel rays need a far plane.
    let far = far.or(is_flat.then_some(near + 1000.0));
    Camera { name: source.element.name.to_string(), projection, near, far, properties }
}

fn light(file: &ufbx::Scene, source: &ufbx::Light, metres: f64) -> Light {
    let kind = match source.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Spot => {
            // FBX measures across the cone, and the scene from its axis.
            let half = |degrees: f64| positive(degrees.to_radians() / 2.0);
            let outer = half(source.outer_angle).unwrap_or(FRAC_PI_4).min(FRAC_PI_2);
            LightKind::Spot { inner: half(source.inner_angle).unwrap_or(0.0).min(outer * 0.999), outer }
        }
        _ => LightKind::Point,
    };
    let props = &source.element.props;
    let fades = props.find_prop("EnableFarAttenuation").is_some_and(|prop| prop.value_int != 0);
    let end = props.find_prop("FarAttenuationEnd").filter(|_| fades && kind != LightKind::Directional);
    let color = math::vector(source.color);
    let excess = color.max_element().max(1.0);
    Light {
        name: source.element.name.to_string(),
        kind,
        color: (color / excess).to_array().map(math::unit),
        intensity: positive(source.intensity * excess).filter(|_| source.cast_light).unwrap_or(0.0),
        range: end.and_then(|prop| positive(prop.value_vec4.x * metres)),
        properties: properties::read(file, props).0,
    }
}
