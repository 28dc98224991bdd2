//! An actor's poses as tracks. They are made as soon as it is solved, since poses take many times the room.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use stride_motion::keys::{push_rotation, track};
use stride_motion::space::{Handles, renormalized};
use stride_motion::travel::{Spot, Travel};
use stride_scene::{NodeId, Pose, Property, Scene, Track, Transform, rotation_keys};

use crate::base::Spin;
use crate::perform::Performer;

/// The most keys in one frame: enough for 32 revolutions.
const MOST_KEYS_PER_FRAME: f64 = 128.0;

/// The tracks of one actor in one shot, without those that only hold the rest pose.
pub(super) struct Keys {
    /// Of the top node, whose id is not known yet. Its translation is always here, to give the clip its length.
    pub(super) top: Vec<Track>,
    /// Of the rig's nodes.
    pub(super) bones: Vec<Track>,
}

impl Keys {
    pub(super) fn new(
        performer: &Performer,
        times: &KeyTimes,
        travel: &Travel,
        mut poses: Vec<Pose>,
        spins: Vec<Spin>,
    ) -> Self {
        let (scene, root) = (&performer.rig.scene, performer.root);
        let top = if performer.actor.in_place || root.is_some() {
            vec![track(NodeId::new(0), Property::Translation, &times.ends, vec![0.0; 6])]
        } else {
            times.top_tracks(&travel.frames)
        };
        if let Some(root) = root.filter(|_| !performer.actor.in_place) {
            let handles = Handles::level_with(scene, root);
            for (pose, spot) in poses.iter_mut().zip(&travel.frames) {
                handles.carry(scene, pose, spot.rotation(), spot.position);
            }
        }

        let (turns, moving) = (add_up(spins), Pose::moving_nodes(&poses, 0.0));
        let mut bones = Vec::new();
        for node in scene.node_ids() {
            let (rest, turns) = (scene[node].rest, turns.get(&node).map_or(&[][..], Vec::as_slice));
            let is_still = turns.is_empty() && moving.binary_search(&node).is_err();
            bones.extend(times.tracks(node, rest, if is_still { &poses[..1] } else { &poses }, turns));
        }
        let morphed: BTreeSet<NodeId> = poses.iter().flat_map(|pose| pose.weights.keys().copied()).collect();
        bones.extend(morphed.into_iter().filter_map(|node| times.weights(node, scene, &poses)));
        bones.shrink_to_fit();
        Self { top, bones }
    }

    pub(super) fn is_finite(&self) -> bool {
        // No early exit within a track, so that the loop is vectorised.
        let is_finite = |track: &Track| track.values.iter().fold(true, |all, value| all & value.is_finite());
        self.top.iter().chain(&self.bones).all(is_finite)
    }
}

/// A node's value when no clip moves it.
pub(super) fn rest_value(scene: &Scene, node: NodeId, property: Property) -> Vec<f32> {
    let rest = scene[node].rest;
    match property {
        Property::Translation => rest.translation.as_vec3().to_array().into(),
        Property::Rotation => rest.rotation.as_quat().to_array().into(),
        Property::Scale => rest.scale.as_vec3().to_array().into(),
        Property::Weights => weights(scene, node, &Pose::default()).collect(),
    }
}

fn weights<'a>(scene: &'a Scene, node: NodeId, pose: &'a Pose) -> impl Iterator<Item = f32> {
    let count = scene[node].mesh.map_or(0, |mesh| scene[mesh].target_names.len());
    pose.weights_of(scene, node).iter().copied().chain(std::iter::repeat(0.0)).take(count)
}

fn add_up(spins: Vec<Spin>) -> BTreeMap<NodeId, Vec<DVec3>> {
    let mut sums: BTreeMap<NodeId, Vec<DVec3>> = BTreeMap::new();
    for Spin { node, turns } in spins {
        let sum = sums.entry(node).or_insert_with(|| vec![DVec3::ZERO; turns.len()]);
        sum.iter_mut().zip(turns).for_each(|(sum, turn)| *sum += turn);
    }
    sums
}

/// The times of a shot's keys, which all its actors share.
pub(crate) struct KeyTimes {
    fps: f64,
    frames: Arc<[f32]>,
    ends: Arc<[f32]>,
}

impl KeyTimes {
    /// For the start, and the end of each of some frames.
    pub(crate) fn new(frames: usize, fps: f64) -> Self {
        let time = |frame: usize| (frame as f64 / fps) as f32;
        Self { fps, frames: (0..=frames).map(time).collect(), ends: [0.0, time(frames)].into() }
    }

    fn top_tracks(&self, spots: &[Spot]) -> Vec<Track> {
        let node = NodeId::new(0);
        let turns: Vec<DVec3> =
            spots.array_windows().map(|[from, to]| DVec3::Y * (to.heading - from.heading)).collect();
        let places = spots.iter().flat_map(|spot| spot.position.as_vec3().to_array()).collect();
        let rotation = self.rotation(node, DQuat::IDENTITY, spots.iter().map(Spot::rotation), &turns);
        [track(node, Property::Translation, &self.frames, places)].into_iter().chain(rotation).collect()
    }

    /// `poses` are one for each key or, for a node that holds still, any of them.
    fn tracks(&self, node: NodeId, rest: Transform, poses: &[Pose], turns: &[DVec3]) -> impl Iterator<Item = Track> {
        let locals = || poses.iter().map(|pose| &pose[node]);
        [
            self.vector(node, Property::Translation, rest.translation, locals().map(|local| local.translation)),
            self.rotation(node, rest.rotation, locals().map(|local| local.rotation), turns),
            self.vector(node, Property::Scale, rest.scale, locals().map(|local| local.scale)),
        ]
        .into_iter()
        .flatten()
    }

    fn vector(
        &self,
        node: NodeId,
        property: Property,
        rest: DVec3,
        values: impl Iterator<Item = DVec3> + Clone,
    ) -> Option<Track> {
        // Imported keys that are meant to be constant differ in their last few bits.
        let first = values.clone().next()?;
        let tolerance = 1e-7 + (2e-6 * first.abs().max_element()).min(1e-4);
        let key = |value: DVec3| value.as_vec3().to_array();
        if values.clone().all(|value| value.abs_diff_eq(first, tolerance)) {
            return (!first.abs_diff_eq(rest, tolerance))
                .then(|| track(node, property, &self.ends, key(first).repeat(2)));
        }
        Some(track(node, property, &self.frames, values.map(key).collect::<Vec<_>>().into_flattened()))
    }

    fn rotation(
        &self,
        node: NodeId,
        rest: DQuat,
        values: impl Iterator<Item = DQuat> + Clone,
        turns: &[DVec3],
    ) -> Option<Track> {
        if turns.iter().any(|turn| turn.length() > FRAC_PI_2) {
            return Some(self.fast_rotation(node, &values.collect::<Vec<_>>(), turns));
        }
        let is_same = |a: DQuat, b: DQuat| a.abs_diff_eq(b, 3e-7) || a.abs_diff_eq(-b, 3e-7);
        let first = values.clone().next()?;
        if values.clone().all(|value| is_same(value, first)) {
            let held =
                || track(node, Property::Rotation, &self.ends, rotation_keys([renormalized(first); 2].into_iter()));
            return (!is_same(first, rest)).then(held);
        }
        Some(track(node, Property::Rotation, &self.frames, rotation_keys(values.map(renormalized))))
    }

    /// Keys that are at most a quarter turn apart. Every frame gets as many as the fastest needs, since some importers
    /// take a track's rate from its keys.
    fn fast_rotation(&self, node: NodeId, rotations: &[DQuat], turns: &[DVec3]) -> Track {
        let fastest = turns.iter().map(|turn| turn.length()).fold(0.0, f64::max);
        let parts = (fastest / FRAC_PI_2).ceil().min(MOST_KEYS_PER_FRAME);
        let (mut times, mut values) = (vec![0.0], Vec::new());
        push_rotation(&mut values, rotations[0]);
        for (frame, &turn) in turns.iter().enumerate() {
            let unspun = rotations[frame + 1] * DQuat::from_scaled_axis(-turn);
            for share in (1..=parts as usize).map(|part| part as f64 / parts) {
                let time = ((frame as f64 + share) / self.fps) as f32;
                if times.last() < Some(&time) {
                    times.push(time);
                    push_rotation(
                        &mut values,
                        rotations[frame].lerp(unspun, share) * DQuat::from_scaled_axis(turn * share),
                    );
                }
            }
        }
        track(node, Property::Rotation, &times.into(), values)
    }

    fn weights(&self, node: NodeId, scene: &Scene, poses: &[Pose]) -> Option<Track> {
        let rest = rest_value(scene, node, Property::Weights);
        let values: Vec<f32> = poses.iter().flat_map(|pose| weights(scene, node, pose)).collect();
        let moves = values.iter().zip(rest.iter().cycle()).any(|(value, rest)| value != rest);
        moves.then(|| track(node, Property::Weights, &self.frames, values))
    }
}
