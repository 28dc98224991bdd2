//! A clip as a pose on every frame, and back.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use stride_scene::{Clip, NodeId, Pose, Property, Scene, Track, Transform};

use crate::keys::Recorder;

/// A clip that ends within this share of a frame after one ends on it.
const ON_A_FRAME: f64 = 0.02;
/// Numbers that differ by less are one number, worked out in two ways.
const ROUNDING: f64 = 1e-9;

/// Evenly spaced poses.
#[derive(Clone, Debug)]
pub struct Take {
    /// The time of the first.
    pub start: f64,
    /// Frames a second: the clip's, or a little more so that the last falls on its end.
    pub fps: f64,
    /// At least one.
    pub poses: Vec<Pose>,
}

impl Take {
    /// From the clip's first key to its end.
    pub fn of(scene: &Scene, clip: &Clip) -> Self {
        Self::sampled(clip, |time| Pose::at(scene, clip, time))
    }

    /// Any poses, at the times of a clip's take.
    pub fn sampled(clip: &Clip, pose: impl Fn(f64) -> Pose) -> Self {
        let (start, gaps) = (clip.start(), Self::frames(clip) - 1.0);
        let fps = if gaps > 0.0 { gaps / (clip.duration - start) } else { clip.frame_rate() };
        let mut take = Self { start, fps, poses: Vec::new() };
        take.poses = (0..=gaps as usize).map(|frame| pose(take.time(frame))).collect();
        take
    }

    /// How many poses a clip's take has.
    pub fn frames(clip: &Clip) -> f64 {
        ((clip.duration - clip.start()) * clip.frame_rate() - ON_A_FRAME).ceil().max(0.0) + 1.0
    }

    /// About how much memory it takes to work on so many frames of a scene.
    pub fn bytes(frames: f64, scene: &Scene) -> f64 {
        frames * (scene.nodes.len() * (2 * size_of::<Transform>() + size_of::<DAffine3>())) as f64
    }

    /// The time of a frame.
    pub fn time(&self, frame: usize) -> f64 {
        self.start + frame as f64 / self.fps
    }

    /// The number of frames in a time.
    pub fn frames_in(&self, seconds: f64) -> usize {
        (seconds * self.fps).round() as usize
    }

    /// The world matrices of each pose.
    pub fn worlds(&self, scene: &Scene) -> Vec<Vec<DAffine3>> {
        self.poses.iter().map(|pose| pose.world(scene)).collect()
    }

    /// Keys some properties, and every other that is ever away from rest.
    pub fn tracks(&self, scene: &Scene, mut keyed: BTreeSet<(NodeId, Property)>) -> Vec<Track> {
        keyed.extend(self.away_from_rest(scene));
        self.record(keyed)
    }

    /// Makes a clip play as this take, which was made from it. Tracks that still hold keep their own keys.
    pub fn store(&self, scene: &Scene, clip: &mut Clip) {
        let (rate, end) = (clip.frame_rate(), self.time(self.poses.len() - 1));
        let mut keyed: BTreeSet<_> = self.away_from_rest(scene).collect();
        clip.tracks.retain(|track| {
            let holds = self.poses.iter().enumerate().all(|(frame, pose)| agrees(track, self.time(frame), pose));
            if holds {
                keyed.remove(&(track.node, track.property))
            } else {
                keyed.insert((track.node, track.property))
            };
            holds
        });
        clip.tracks.extend(self.record(keyed));
        clip.tracks.sort_by_key(|track| (track.node, track.property));
        (clip.duration, clip.rate) = (clip.duration.max(end), Some(rate));
    }

    fn away_from_rest(&self, scene: &Scene) -> impl Iterator<Item = (NodeId, Property)> {
        let mut away: BTreeMap<NodeId, [bool; 3]> = BTreeMap::new();
        for node in scene.node_ids() {
            let rest = scene[node].rest;
            let ever = |differs: &dyn Fn(&Transform) -> bool| self.poses.iter().any(|pose| differs(&pose[node]));
            let moves = ever(&|local| !local.translation.abs_diff_eq(rest.translation, ROUNDING));
            let turns = ever(&|local| (local.rotation * rest.rotation.inverse()).xyz().length() > ROUNDING);
            away.insert(node, [moves, turns, ever(&|local| !local.scale.abs_diff_eq(rest.scale, ROUNDING))]);
        }
        let transforms = away.into_iter().flat_map(|(node, away)| {
            let properties = [Property::Translation, Property::Rotation, Property::Scale].into_iter().zip(away);
            properties.filter(|&(_, away)| away).map(move |(property, _)| (node, property))
        });
        transforms.chain(self.poses[0].weights.keys().map(|&node| (node, Property::Weights)))
    }

    fn record(&self, keyed: BTreeSet<(NodeId, Property)>) -> Vec<Track> {
        let mut recorder = Recorder::new(keyed);
        self.poses.iter().enumerate().for_each(|(frame, pose)| recorder.key(self.time(frame), pose));
        recorder.finish()
    }
}

fn agrees(track: &Track, time: f64, pose: &Pose) -> bool {
    let local = &pose[track.node];
    match track.property {
        Property::Translation => track.vector_at(time).abs_diff_eq(local.translation, ROUNDING),
        Property::Rotation => (track.rotation_at(time) * local.rotation.inverse()).xyz().length() <= ROUNDING,
        Property::Scale => track.vector_at(time).abs_diff_eq(local.scale, ROUNDING),
        Property::Weights => pose.weights.get(&track.node) == Some(&track.weights_at(time)),
    }
}
