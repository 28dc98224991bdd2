//! Keeping part of a clip. The keys inside the part stay as they are.

mod still;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use glam::DVec4;
use stride_scene::{Clip, Interpolation, Property, SettingTrack, Track};

pub use self::still::moving;

/// A range may run this many frames past its clip, as one does that counts the last frame in.
const OVERRUN: f64 = 1.01;
/// A key that is nearer than this to a cut, in seconds, is on it.
const ON_THE_CUT: f64 = 1e-4;

/// A time in a clip: the sum of some seconds and some frames at the clip's own rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// Seconds.
    pub seconds: f64,
    /// Frames.
    pub frames: f64,
}

/// Why a range is no part of a clip.
#[derive(Clone, Debug, PartialEq)]
pub struct BadRange {
    /// To follow "the range".
    pub fault: &'static str,
    /// Says which ranges there are.
    pub hint: String,
}

/// A range in seconds. An end that is infinite is the clip's.
pub fn seconds(clip: &Clip, range: &Range<Moment>) -> Result<Range<f64>, BadRange> {
    let (rate, seconds) = (clip.frame_rate(), clip.duration);
    let [start, end] = [range.start, range.end].map(|moment| moment.seconds + moment.frames / rate);
    if 0.0 <= start && start < end.min(seconds) && (end <= seconds + OVERRUN / rate || end == f64::INFINITY) {
        return Ok(start..end.min(seconds));
    }
    let frames = (seconds * rate).round();
    Err(BadRange {
        fault: if start < end { "is not within its take" } else { "is empty" },
        hint: format!("the take runs from 0s to {seconds:.3}s, which is 0f..{frames}f at {rate} frames a second"),
    })
}

/// That part of a clip, from time 0.
pub fn part(clip: &Clip, range: Range<f64>) -> Clip {
    let mut times: Arc<[f32]> = Arc::new([]);
    let mut cut = |track: &Track| {
        let mut track = part_of_track(track, &range);
        if track.times == times {
            track.times = times.clone();
        }
        times = track.times.clone();
        track
    };
    let tracks = clip.tracks.iter().map(&mut cut).collect();
    let setting = |setting: &SettingTrack| {
        let Track { times, values, .. } = cut(&setting.as_weights());
        SettingTrack { times, values, path: setting.path.clone(), ..*setting }
    };
    let mut part = Clip {
        name: clip.name.clone(),
        duration: range.end - range.start,
        rate: Some(clip.frame_rate()),
        tracks,
        settings: clip.settings.iter().map(setting).collect(),
        by_pointer: clip.by_pointer,
        properties: clip.properties.clone(),
    };
    cut_notes(&mut part, &range, clip.duration);
    part
}

fn part_of_track(track: &Track, range: &Range<f64>) -> Track {
    let inside = |&time: &f32| range.start + ON_THE_CUT < f64::from(time);
    let keys = track.times.partition_point(|time| !inside(time))
        ..track.times.partition_point(|&time| f64::from(time) < range.end - ON_THE_CUT);
    let each = track.width() * track.interpolation.values_per_key();
    let (mut times, mut values) = (vec![0.0], key_at(track, range.start));
    let mut push = |time: f64, key: &[f32]| {
        let time = (time - range.start) as f32;
        if times.last() < Some(&time) {
            times.push(time);
            values.extend(key);
        }
    };
    keys.for_each(|key| push(track.times[key].into(), &track.values[key * each..][..each]));
    push(range.end, &key_at(track, range.end));
    Track { times: times.into(), values, ..*track }
}

/// The numbers of a key that leaves a track's curve as it is.
fn key_at(track: &Track, time: f64) -> Vec<f32> {
    let each = track.width() * track.interpolation.values_per_key();
    let next = track.times.partition_point(|&key| f64::from(key) < time - ON_THE_CUT);
    if track.times.get(next).is_some_and(|&key| f64::from(key) < time + ON_THE_CUT) {
        return track.values[next * each..][..each].to_vec();
    }
    let value = track.weights_at(time);
    match track.interpolation {
        Interpolation::Linear if track.property == Property::Rotation => {
            track.rotation_at(time).as_quat().to_array().into()
        }
        Interpolation::Step | Interpolation::Linear => value,
        Interpolation::Cubic => {
            let mut key = [slope(track, next, time), value, slope(track, next, time)].concat();
            if let (Property::Rotation, &[_, value, _]) = (track.property, key.as_chunks::<4>().0) {
                let length = DVec4::from(value.map(f64::from)).length().max(1e-9) as f32;
                key.iter_mut().for_each(|number| *number /= length);
            }
            key
        }
    }
}

/// That of a cubic track at a time before its key `next`.
fn slope(track: &Track, next: usize, time: f64) -> Vec<f32> {
    let width = track.width();
    if next == 0 || next == track.times.len() {
        return vec![0.0; width];
    }
    let seconds = track.times[next] - track.times[next - 1];
    let t = (time as f32 - track.times[next - 1]) / seconds;
    let slope = |component: usize| {
        let [from, out, into, to] = [0, 1, 2, 3].map(|slot| track.values[(3 * next - 2 + slot) * width + component]);
        6.0 * t * (1.0 - t) * (to - from) / seconds + (1.0 - t) * (1.0 - 3.0 * t) * out + t * (3.0 * t - 2.0) * into
    };
    (0..width).map(slope).collect()
}

/// Keeps the footfalls and the travel of the part. `whole` is the duration of the clip that it is cut from.
fn cut_notes(part: &mut Clip, range: &Range<f64>, whole: f64) {
    let mut notes = part.notes();
    notes.looping &= part.duration >= whole;
    notes.footfalls.retain(|footfall| footfall.start <= range.end && footfall.end >= range.start);
    for footfall in &mut notes.footfalls {
        footfall.start = footfall.start.max(range.start) - range.start;
        footfall.end = footfall.end.min(range.end) - range.start;
    }
    for travel in notes.travel.iter_mut().filter(|travel| travel.frames.len() > 1 && whole > 0.0) {
        let last = travel.frames.len() - 1;
        let gaps = (part.duration / whole * last as f64).round().max(1.0);
        let at = |step: usize| {
            let frame = (range.start + part.duration * step as f64 / gaps) / whole * last as f64;
            let before = (frame as usize).min(last - 1);
            DVec4::from(travel.frames[before]).lerp(travel.frames[before + 1].into(), frame - before as f64).to_array()
        };
        travel.frames = (0..=gaps as usize).map(at).collect();
    }
    part.set_notes(&notes);
}
