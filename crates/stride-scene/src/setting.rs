//! Animation of materials, cameras and lights, which is carried through but takes no part in a pose.

use std::sync::Arc;

use crate::{CameraId, Interpolation, LightId, MaterialId, NodeId, Property, Track};

/// The keys of one setting, as glTF's `KHR_animation_pointer` has them.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingTrack {
    /// Whose setting it is. An edit may have removed it, so a writer must check.
    pub subject: Subject,
    /// The setting's path in the subject, under glTF's names, such as `perspective/yfov`.
    pub path: String,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// As in a [`Track`](crate::Track).
    pub times: Arc<[f32]>,
    /// As in a [`Track`](crate::Track), from one to four numbers wide.
    pub values: Vec<f32>,
}

impl SettingTrack {
    /// Its keys are any few numbers, as morph weights are, so they are sampled as a track of those.
    pub fn as_weights(&self) -> Track {
        let Self { interpolation, times, values, .. } = self.clone();
        Track { node: NodeId::new(0), property: Property::Weights, interpolation, times, values }
    }
}

/// What has settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A material.
    Material(MaterialId),
    /// A camera.
    Camera(CameraId),
    /// A light.
    Light(LightId),
}
