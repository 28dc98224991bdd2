//! The keys of a camera's field of view, as those of its focal length.

use stride_scene::{CameraId, Interpolation, NodeId, Projection, Property, Scene, SettingTrack, Subject, Track};

use super::attachments::focal_length;
use super::keys::{CurveKeys, Frames, ticks};
use crate::FIELD_OF_VIEW;

/// The camera that a track zooms, with its aspect. None for any other setting.
pub(super) fn camera(track: &SettingTrack, scene: &Scene) -> Option<(CameraId, Option<f64>)> {
    let Subject::Camera(id) = track.subject else { return None };
    let Projection::Perspective { aspect, .. } = scene.cameras.get(id.index())?.projection else { return None };
    let is_whole =
        !track.times.is_empty() && track.values.len() == track.times.len() * track.interpolation.values_per_key();
    (track.path == FIELD_OF_VIEW && is_whole).then_some((id, aspect))
}

/// A focal length is not in proportion to its angle, so it is keyed on every frame.
pub(super) fn keys(track: &SettingTrack, aspect: Option<f64>, frames: Frames) -> CurveKeys {
    let (interpolation, times, values) = (track.interpolation, track.times.clone(), track.values.clone());
    let angles = Track { node: NodeId::new(0), property: Property::Weights, interpolation, times, values };
    let times = frames.times(&angles, true);
    let length = |&time: &f64| focal_length(angles.weights_at(time)[0].into(), aspect) as f32;
    let values = times.iter().map(length).collect();
    CurveKeys { ticks: times.into_iter().map(ticks).collect(), values, stepped: interpolation == Interpolation::Step }
}
