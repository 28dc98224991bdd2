//! Finding the time at either end of a clip in which nothing moves.

use std::ops::Range;

use stride_scene::{Clip, Interpolation, Property, SettingTrack, Track};

use crate::keys::varies;

/// A track has moved once it is this share of the clip's largest such motion from where it was. Less is the tremor
/// of someone who stands and waits.
const TREMOR: f64 = 0.03;
/// A motion began where it was last slower than this share of its speed on passing that mark.
const SETTING_OFF: f64 = 0.01;

/// From when something first moves to when all is still again. None if nothing ever moves.
pub fn moving(clip: &Clip) -> Option<Range<f64>> {
    let settings: Vec<Track> = clip.settings.iter().map(SettingTrack::as_weights).collect();
    let tracks: Vec<&Track> = clip.tracks.iter().chain(&settings).filter(|track| varies(track)).collect();
    let reach = |track: &&&Track| (0..track.times.len()).map(|key| apart(track, 0, key)).fold(0.0, f64::max);
    let mut range: Option<Range<f64>> = None;
    for property in [Property::Translation, Property::Rotation, Property::Scale, Property::Weights] {
        let alike = || tracks.iter().filter(|track| track.property == property);
        let mark = TREMOR * alike().map(|track| reach(&track)).fold(0.0, f64::max);
        for track in alike() {
            let last = track.times.len() - 1;
            let Some(start) = sets_off(track, mark, |key| key) else { continue };
            let end = sets_off(track, mark, |key| last - key).unwrap_or(last);
            // A step shows only once its key has been held.
            let end = if track.interpolation == Interpolation::Step { (end + 1).min(last) } else { end };
            let own = f64::from(track.times[start.min(end)])..f64::from(track.times[end.max(start)]);
            range = Some(range.map_or(own.clone(), |range| range.start.min(own.start)..range.end.max(own.end)));
        }
    }
    range.filter(|range| !range.is_empty())
}

/// The last key before a track leaves its first value, where `key` puts the keys in order from one end.
fn sets_off(track: &Track, mark: f64, key: impl Fn(usize) -> usize) -> Option<usize> {
    let away = |nth: usize| apart(track, key(0), key(nth));
    let speed =
        |nth: usize| (away(nth) - away(nth - 1)) / f64::from(track.times[key(nth)] - track.times[key(nth - 1)]).abs();
    let past = (1..track.times.len()).find(|&nth| away(nth) > mark)?;
    Some(key((1..past).rfind(|&nth| speed(nth) <= SETTING_OFF * speed(past)).unwrap_or(0)))
}

fn apart(track: &Track, a: usize, b: usize) -> f64 {
    let distance = |sign: f32| {
        track.key(a).iter().zip(track.key(b)).map(|(a, b)| f64::from(a - sign * b).powi(2)).sum::<f64>().sqrt()
    };
    if track.property == Property::Rotation { distance(1.0).min(distance(-1.0)) } else { distance(1.0) }
}
