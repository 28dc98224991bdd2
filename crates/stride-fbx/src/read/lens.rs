//! The keys of a camera's lens, as its vertical field of view.

use stride_scene::{Projection, Scene, SettingTrack, Subject};
use ufbx::{AnimCurve, AnimStack, ApertureMode};

use super::timeline::{self, Response, TakeSpan};
use super::{Hierarchy, motion};
use crate::FIELD_OF_VIEW;

/// The properties that state a lens. Exporters key several, and the camera's mode says which one counts.
pub(super) const PROPERTIES: [&str; 4] = ["FocalLength", "FieldOfView", "FieldOfViewX", "FieldOfViewY"];

/// A track for each camera that zooms in a take.
pub(super) fn tracks(
    file: &ufbx::Scene,
    stack: &AnimStack,
    span: &TakeSpan,
    hierarchy: &Hierarchy,
    scene: &Scene,
) -> Vec<SettingTrack> {
    let track = |camera: &ufbx::Camera| {
        let id = camera.element.instances.iter().find_map(|node| scene[hierarchy.place(node).id?].camera)?;
        let Projection::Perspective { vertical_fov, .. } = scene[id].projection else { return None };
        let name = match camera.aperture_mode {
            ApertureMode::FocalLength => "FocalLength",
            ApertureMode::HorizontalAndVertical => "FieldOfViewY",
            ApertureMode::Horizontal | ApertureMode::Vertical => "FieldOfView",
        };
        let keyed = motion::animated(stack, &camera.element).filter(|(own, _)| *own == name);
        let curves: Vec<&AnimCurve> =
            keyed.flat_map(|(_, prop)| prop.anim_value.curves.iter().flatten()).map(|it| &**it).collect();
        // How wide the view is, in a measure that is in proportion to its height.
        let width =
            |value: f64| if name == "FocalLength" { value.recip() } else { libm::tan(value.to_radians() / 2.0) };
        let at_rest = camera.element.props.find_prop(name)?.value_vec4.x;
        let is_held = |curve: &&AnimCurve| {
            !timeline::moves(curve) && curve.keyframes.iter().all(|key| key.value as f32 == at_rest as f32)
        };
        if curves.iter().all(is_held) {
            return None;
        }
        let (moments, interpolation) = span.moments(&curves, Response::Curved);
        let fov = |&moment: &f64| {
            let value = ufbx::evaluate_prop(&stack.anim, &camera.element, name, moment).value_vec4.x;
            let fov = 2.0 * libm::atan(libm::tan(vertical_fov / 2.0) * width(value) / width(at_rest));
            (if fov > 0.0 { fov } else { vertical_fov }) as f32
        };
        let (times, values) =
            (moments.iter().map(|&moment| span.key_time(moment)).collect(), moments.iter().map(fov).collect());
        Some(SettingTrack { subject: Subject::Camera(id), path: FIELD_OF_VIEW.into(), interpolation, times, values })
    };
    file.cameras.iter().filter_map(|camera| track(camera)).collect()
}
