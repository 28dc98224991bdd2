//! Dropping the keys that matter least, within a bound on the error in the world.
//!
//! Errors add up along a chain of nodes. So each track may use an even share of what its ancestors left, counted
//! over the longest chain below it, and its own error is weighed by how far it can move anything.

use glam::{DQuat, DVec4, Vec4};
use rayon::prelude::*;
use stride_scene::{Clip, Interpolation, Property, Scene, Track};

use super::reach::{Leverage, own_radii};

/// The part of the tolerance that goes to morph weights, in a clip that has any.
const MORPH_SHARE: f64 = 0.25;

/// Drops linear and step keys, so that no vertex or joint moves by more than `tolerance` metres. Cubic keys are
/// few already, and stay. So do the first and last keys of each track, which set a clip's range.
pub fn reduce_keys(scene: &mut Scene, tolerance: f64) {
    let (radii, mut clips) = (own_radii(scene), std::mem::take(&mut scene.clips));
    clips.par_iter_mut().for_each(|clip| reduce_clip(scene, clip, &radii, tolerance));
    scene.clips = clips;
}

fn reduce_clip(scene: &Scene, clip: &mut Clip, radii: &[f64], tolerance: f64) {
    let reach = Leverage::new(scene, clip, radii);
    let mut moving: Vec<Vec<&mut Track>> = scene.nodes.iter().map(|_| Vec::new()).collect();
    let mut for_morphs = 0.0;
    for track in clip.tracks.iter_mut().filter(|track| track.interpolation != Interpolation::Cubic) {
        if (1..track.times.len()).all(|key| track.key(key) == track.key(0)) {
            reduce_track(track, 1.0, tolerance);
        } else if track.property == Property::Weights {
            for_morphs = MORPH_SHARE * tolerance;
            reduce_track(track, reach.leverage(track), for_morphs);
        } else {
            moving[track.node.index()].push(track);
        }
    }

    let mut tracks_below = vec![0; scene.nodes.len()];
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            tracks_below[parent.index()] = tracks_below[parent.index()].max(tracks_below[index] + moving[index].len());
        }
    }
    let mut unspent: Vec<f64> = Vec::with_capacity(scene.nodes.len());
    for ((node, mut tracks), below) in scene.nodes.iter().zip(moving).zip(tracks_below) {
        let mut left = node.parent.map_or(tolerance - for_morphs, |parent| unspent[parent.index()]);
        while let Some(track) = tracks.pop() {
            left -= reduce_track(track, reach.leverage(track), left / (1 + tracks.len() + below) as f64);
        }
        unspent.push(left);
    }
}

/// Reduces one track by at most `budget` metres, and gives what it used.
fn reduce_track(track: &mut Track, leverage: f64, budget: f64) -> f64 {
    let (mut kept, mut from, mut used) = (vec![0], 0, 0.0_f64);
    while from + 1 < track.times.len() {
        let error = |to: usize| leverage * span_error(track, from, to);
        let to = farthest(from + 1, track.times.len(), |to| error(to) <= budget);
        used = used.max(error(to));
        kept.push(to);
        from = to;
    }
    if kept.len() < track.times.len() {
        track.values = kept.iter().flat_map(|&key| track.key(key)).copied().collect();
        track.times = kept.iter().map(|&key| track.times[key]).collect();
    }
    used
}

/// A key from `good` up to `end` that fits and whose next does not, found by doubling and then halving.
fn farthest(mut good: usize, end: usize, fits: impl Fn(usize) -> bool) -> usize {
    let mut step = 1;
    while good + step < end && fits(good + step) {
        (good, step) = (good + step, step * 2);
    }
    while step > 1 {
        step /= 2;
        if good + step < end && fits(good + step) {
            good += step;
        }
    }
    good
}

/// The greatest error, in the track's own units, of dropping every key between two.
fn span_error(track: &Track, from: usize, to: usize) -> f64 {
    let time = |key: usize| f64::from(track.times[key]);
    let linear = track.interpolation == Interpolation::Linear;
    let share = |key: usize| if linear { (time(key) - time(from)) / (time(to) - time(from)) } else { 0.0 };
    let error = |key: usize| {
        let values = track.key(from).iter().zip(track.key(to)).zip(track.key(key));
        let gaps = values.map(|((&a, &b), &real)| f64::from(a) - f64::from(real) + f64::from(b - a) * share(key));
        match track.property {
            Property::Translation => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
            Property::Scale => gaps.map(f64::abs).fold(0.0, f64::max),
            Property::Weights => gaps.map(f64::abs).sum(),
            Property::Rotation => {
                let [a, b, before, real, after] = [from, to, key - 1, key, key + 1].map(|key| rotation(track, key));
                let chord = 2.0 * (a.slerp(b, share(key)).normalize() * real.inverse()).xyz().length();
                // Two arcs bow apart between keys, by up to this factor for keys a half turn apart.
                let turn = real.dot(before).abs().min(real.dot(after).abs());
                chord * (2.0 / (1.0 + turn)).sqrt()
            }
        }
    };
    (from + 1..to).map(error).fold(0.0, f64::max)
}

fn rotation(track: &Track, key: usize) -> DQuat {
    DQuat::from_vec4(Vec4::from_slice(track.key(key)).as_dvec4().normalize_or(DVec4::W))
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use stride_scene::{NodeId, Pose};

    use super::*;
    use crate::edit::fixture::{arm, track};

    fn points(scene: &Scene, time: f64) -> Vec<DVec3> {
        let pose = Pose::at(scene, &scene.clips[0], time);
        let world = pose.world(scene);
        let vertices = scene.node_ids().flat_map(|id| scene.surface(id, &pose, &world)).flat_map(|(_, points)| points);
        vertices.chain(world.iter().map(|matrix| matrix.translation)).collect()
    }

    fn keys(scene: &Scene) -> usize {
        scene.clips[0].tracks.iter().map(|track| track.times.len()).sum()
    }

    fn reduced(track: Track) -> Vec<f32> {
        let mut scene = arm(1);
        scene.clips[0].tracks = vec![track];
        reduce_keys(&mut scene, 1e-4);
        scene.clips[0].tracks[0].times.iter().map(|time| (time * 30.0).round()).collect()
    }

    #[test]
    fn nothing_moves_by_more_than_the_tolerance_on_keys_or_between() {
        for (bones, tolerance) in [(1, 0.01), (3, 0.05), (8, 0.1)] {
            let (before, mut after) = (arm(bones), arm(bones));
            reduce_keys(&mut after, tolerance);
            after.validate().unwrap();
            let times = (0..=360).map(|step| f64::from(step) / 90.0);
            let pairs = times.flat_map(|time| points(&before, time).into_iter().zip(points(&after, time)));
            let worst = pairs.map(|(a, b)| a.distance(b)).fold(0.0, f64::max);
            assert!((tolerance / 10.0..=tolerance).contains(&worst), "{bones} bones: {worst}");
            assert!(keys(&after) * 2 < keys(&before), "{bones} bones: {} keys", keys(&after));
        }
    }

    #[test]
    fn a_corner_and_a_step_keep_their_keys() {
        let node = NodeId::new(0);
        let corner = track(node, Property::Translation, 60, |time| vec![(time - 0.5).abs(), 0.0, 0.0]);
        assert_eq!(reduced(corner), [0.0, 15.0, 60.0]);
        let jump = track(node, Property::Translation, 60, |time| vec![f64::from(time > 0.99), 0.0, 0.0]);
        assert_eq!(reduced(Track { interpolation: Interpolation::Step, ..jump }), [0.0, 30.0, 60.0]);
    }

    #[test]
    fn a_full_turn_is_not_taken_for_standing_still() {
        let spin = |time: f64| DQuat::from_rotation_x(time * std::f64::consts::TAU * 30.0 / 31.0).to_array().to_vec();
        assert_eq!(reduced(track(NodeId::new(0), Property::Rotation, 31, spin)), [0.0, 15.0, 30.0, 31.0]);
    }
}
