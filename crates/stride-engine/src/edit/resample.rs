//! Keying every clip again at another frame rate.

use std::sync::Arc;

use rayon::prelude::*;
use stride_host::{Limit, Limits, Result};
use stride_scene::{Clip, Interpolation, Property, Scene, Track, rotation_keys};

/// Puts a key on every frame of a `rate` of at least 1, at the same speed of playing.
///
/// Engines want whole frames, so a clip's length goes to the nearest one. Its last frame takes the last pose,
/// so a loop stays closed.
pub fn resample(scene: &mut Scene, rate: f64, limits: &Limits) -> Result<()> {
    let mut bytes = 0_u64;
    for clip in &scene.clips {
        let keys = frames(clip, rate).saturating_add(1);
        limits.check(Limit::Frames, keys)?;
        let width = clip.tracks.iter().map(Track::width).sum::<usize>() + 4 * clip.settings.len();
        bytes = bytes.saturating_add(keys.saturating_mul(4 * width as u64));
    }
    limits.check(Limit::DecodedSize, bytes)?;
    scene.clips.par_iter_mut().for_each(|clip| resample_clip(clip, rate));
    Ok(())
}

fn frames(clip: &Clip, rate: f64) -> u64 {
    ((clip.duration * rate).round() as u64).max(u64::from(clip.duration > 0.0))
}

fn resample_clip(clip: &mut Clip, rate: f64) {
    let frames = frames(clip, rate);
    let mut times: Vec<f32> = (0..=frames).map(|frame| (frame as f64 / rate) as f32).collect();
    // Far enough from 0, neighbouring frames round to the same time.
    times.dedup();
    let moments: Vec<f64> = times[..times.len() - 1].iter().map(|&time| time.into()).chain([clip.duration]).collect();
    let times: Arc<[f32]> = times.into();
    let rekey = |track: &mut Track| {
        track.values = sample(track, &moments);
        track.times = Arc::clone(&times);
        if track.interpolation == Interpolation::Cubic {
            track.interpolation = Interpolation::Linear;
        }
    };
    clip.tracks.par_iter_mut().for_each(rekey);
    for setting in &mut clip.settings {
        let mut track = setting.as_weights();
        rekey(&mut track);
        (setting.interpolation, setting.times, setting.values) = (track.interpolation, track.times, track.values);
    }
    (clip.duration, clip.rate) = (frames as f64 / rate, Some(rate));
}

fn sample(track: &Track, moments: &[f64]) -> Vec<f32> {
    let moments = moments.iter().copied();
    match track.property {
        Property::Translation | Property::Scale => {
            moments.flat_map(|time| track.vector_at(time).as_vec3().to_array()).collect()
        }
        Property::Weights => moments.flat_map(|time| track.weights_at(time)).collect(),
        Property::Rotation => rotation_keys(moments.map(|time| track.rotation_at(time))),
    }
}

#[cfg(test)]
mod tests {
    use stride_scene::{LightId, NodeId, SettingTrack, Subject};

    use super::*;
    use crate::edit::fixture::{arm, track};

    /// Slides along X at a metre a second, for 31 frames at 30 a second.
    fn slide() -> Scene {
        let tracks = vec![track(NodeId::new(0), Property::Translation, 31, |time| vec![time, 0.0, 0.0])];
        Scene { clips: vec![Clip { duration: 31.0 / 30.0, tracks, ..Clip::default() }], ..arm(1) }
    }

    #[test]
    fn frames_keep_their_timing_and_the_last_takes_the_last_pose() {
        let mut scene = slide();
        resample(&mut scene, 4.0, &Limits::default()).unwrap();
        scene.validate().unwrap();
        let clip = &scene.clips[0];
        assert_eq!((clip.duration, clip.rate), (1.0, Some(4.0)));
        assert_eq!(*clip.tracks[0].times, [0.0, 0.25, 0.5, 0.75, 1.0]);
        for (key, x) in [0.0, 0.25, 0.5, 0.75, 31.0 / 30.0].into_iter().enumerate() {
            assert!((clip.tracks[0].key(key)[0] - x).abs() < 1e-6, "key {key}");
        }
    }

    #[test]
    fn every_kind_of_track_keeps_its_values_at_twice_the_rate() {
        let (before, mut after) = (arm(2), arm(2));
        resample(&mut after, 60.0, &Limits::default()).unwrap();
        after.validate().unwrap();
        for (old, new) in before.clips[0].tracks.iter().zip(&after.clips[0].tracks) {
            assert!(old.key(50).iter().zip(new.key(100)).all(|(a, b)| (a - b).abs() < 1e-6), "{:?}", old.property);
        }
    }

    #[test]
    fn a_light_is_keyed_again_with_the_rest() {
        let mut scene = slide();
        let Track { interpolation, times, values, .. } =
            track(NodeId::new(0), Property::Weights, 31, |time| vec![time]);
        let subject = Subject::Light(LightId::new(0));
        scene.clips[0].settings.push(SettingTrack { subject, path: "intensity".into(), interpolation, times, values });
        resample(&mut scene, 2.0, &Limits::default()).unwrap();
        let setting = &scene.clips[0].settings[0];
        assert_eq!((&*setting.times, &*setting.values), (&[0.0, 0.5, 1.0][..], &[0.0, 0.5, 31.0 / 30.0][..]));
    }

    #[test]
    fn too_many_frames_are_refused() {
        let error = resample(&mut slide(), 1e300, &Limits::default()).unwrap_err();
        assert!(error.0[0].message.contains("frames in a clip is over the limit"));
    }
}
