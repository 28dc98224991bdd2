//! Turning poses into the keys of tracks.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DQuat, Quat};
use stride_scene::{Interpolation, NodeId, Pose, Property, Track};

use crate::space::renormalized;

/// Keys some properties of a series of poses.
pub struct Recorder {
    times: Vec<f32>,
    channels: Vec<(NodeId, Property, Vec<f32>)>,
}

impl Recorder {
    /// Only these properties are keyed.
    pub fn new(targets: BTreeSet<(NodeId, Property)>) -> Self {
        let channels = targets.into_iter().map(|(node, property)| (node, property, Vec::new())).collect();
        Self { times: Vec::new(), channels }
    }

    /// About how much one pose adds.
    pub fn bytes_per_key(&self) -> usize {
        self.channels.len() * size_of::<[f32; 4]>()
    }

    /// Adds a key, unless its time cannot be told from the one before.
    pub fn key(&mut self, time: f64, pose: &Pose) {
        if self.times.last().is_some_and(|&last| last >= time as f32) {
            return;
        }
        self.times.push(time as f32);
        for (node, property, values) in &mut self.channels {
            match property {
                Property::Translation => values.extend(pose[*node].translation.as_vec3().to_array()),
                Property::Rotation => push_rotation(values, pose[*node].rotation),
                Property::Scale => values.extend(pose[*node].scale.as_vec3().to_array()),
                Property::Weights => values.extend(pose.weights.get(node).into_iter().flatten()),
            }
        }
    }

    /// The tracks, which share their times.
    pub fn finish(self) -> Vec<Track> {
        let times: Arc<[f32]> = self.times.into();
        self.channels.into_iter().map(|(node, property, values)| track(node, property, &times, values)).collect()
    }
}

/// A track whose keys are joined by straight lines.
pub fn track(node: NodeId, property: Property, times: &Arc<[f32]>, values: Vec<f32>) -> Track {
    Track { node, property, interpolation: Interpolation::Linear, times: times.clone(), values }
}

/// Adds whichever of a rotation's two quaternions is nearer the key before, for players that mix them as they are.
pub fn push_rotation(values: &mut Vec<f32>, rotation: DQuat) {
    let key = renormalized(rotation).as_quat();
    let before = values.last_chunk().map_or(Quat::IDENTITY, |&before| Quat::from_array(before));
    values.extend((if key.dot(before) < 0.0 { -key } else { key }).to_array());
}

/// Whether a track's keys differ by more than an exporter's rounding.
pub fn varies(track: &Track) -> bool {
    let first = track.key(0);
    let size = first.iter().fold(0.0_f32, |size, value| size.max(value.abs()));
    let differs = |key: usize, sign: f32| {
        track.key(key).iter().zip(first).any(|(value, first)| (sign * value - first).abs() > 1e-5 + 1e-4 * size)
    };
    (1..track.times.len()).any(|key| differs(key, 1.0) && (track.property != Property::Rotation || differs(key, -1.0)))
}
