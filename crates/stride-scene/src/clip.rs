//! Animation clips and the sampling of their keys.

use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4};

use crate::{NodeId, Properties, SettingTrack};

/// An animation. Its time runs from 0, though its first key may come later.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// May be empty.
    pub name: String,
    /// In seconds. No key is later.
    pub duration: f64,
    /// Frames a second, where the source says.
    pub rate: Option<f64>,
    /// At most one for each node and property.
    pub tracks: Vec<Track>,
    /// Keys of materials, cameras and lights.
    pub settings: Vec<SettingTrack>,
    /// Its tracks all came through glTF's `KHR_animation_pointer`, and go back the same way.
    pub by_pointer: bool,
    /// Custom properties.
    pub properties: Properties,
}

impl Clip {
    /// The time of the earliest key.
    pub fn start(&self) -> f64 {
        self.tracks.iter().map(|track| f64::from(track.times[0])).reduce(f64::min).unwrap_or(0.0)
    }

    /// The stated rate or, failing that, the one that the keys show.
    pub fn frame_rate(&self) -> f64 {
        let densest = || self.tracks.iter().map(|track| &*track.times).max_by_key(|times| times.len());
        self.rate.unwrap_or_else(|| rate_of_keys(densest().unwrap_or_default()))
    }
}

/// The frames a second that are called 29.97, 23.976, 59.94 and 119.88.
pub const NTSC_RATES: [f64; 4] = [30.0 / 1.001, 24.0 / 1.001, 60.0 / 1.001, 120.0 / 1.001];

/// The first likely rate that has every key on a frame or, failing that, the common rate that has most near one.
fn rate_of_keys(times: &[f32]) -> f64 {
    const COMMON: [f64; 7] = [30.0, 24.0, 25.0, 60.0, 48.0, 50.0, 120.0];
    /// In frames: how far off a key is that was only rounded to 32 bits, and one that was rounded to a millisecond.
    const ON: f64 = 2e-4;
    const NEAR: f64 = 0.02;
    let misses = |rate: f64, allowed: f64| {
        let frames = times.iter().map(move |&time| f64::from(time) * rate);
        frames.filter(move |frame| (frame - frame.round()).abs() > allowed + frame * f64::from(f32::EPSILON))
    };
    let mut likely = COMMON.into_iter().chain(NTSC_RATES);
    let nearest = || COMMON.into_iter().min_by_key(|&rate| misses(rate, NEAR).count());
    likely.find(|&rate| misses(rate, ON).next().is_none()).or_else(nearest).unwrap_or(COMMON[0])
}

/// The keys of one property of one node. It is constant before its first key and after its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// What moves.
    pub node: NodeId,
    /// How it moves.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// At least one, strictly rising, in seconds. Shared by tracks that are keyed together.
    pub times: Arc<[f32]>,
    /// [`Track::width`] numbers for each key; for cubic keys an in-tangent, a value and an out-tangent, each so wide.
    pub values: Vec<f32>,
}

/// What a track sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    /// Three numbers.
    Translation,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target of the node's mesh.
    Weights,
}

/// What happens between keys, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier key holds.
    Step,
    /// A straight line, or the shortest arc.
    Linear,
    /// A Hermite spline, with tangents in units a second.
    Cubic,
}

impl Interpolation {
    /// How many values each key stores.
    pub fn values_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

/// Rotations as a track's values. Each is kept on the side of the one before, for players that mix them as they stand.
pub fn rotation_keys(rotations: impl Iterator<Item = DQuat>) -> Vec<f32> {
    let mut last = DQuat::IDENTITY;
    let keys = rotations.map(|rotation| {
        last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
        last.as_quat().to_array()
    });
    keys.collect::<Vec<_>>().into_flattened()
}

/// Where a time falls among a track's keys.
struct Between {
    before: usize,
    after: usize,
    share: f64,
    seconds: f64,
}

impl Track {
    /// How many numbers one value has.
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.interpolation.values_per_key()).max(1)
    }

    /// The value at a key, without tangents.
    pub fn key(&self, key: usize) -> &[f32] {
        let (width, parts) = (self.width(), self.interpolation.values_per_key());
        &self.values[(key * parts + parts / 2) * width..][..width]
    }

    /// A translation or a scale at this time.
    #[inline]
    pub fn vector_at(&self, time: f64) -> DVec3 {
        let between = self.locate(time);
        DVec3::from(std::array::from_fn(|component| self.component(&between, 3, component)))
    }

    /// A rotation at this time.
    #[inline]
    pub fn rotation_at(&self, time: f64) -> DQuat {
        let unit = |value: [f64; 4]| DQuat::from_vec4(DVec4::from(value).normalize_or(DVec4::W));
        let between = self.locate(time);
        let key = |key: usize| unit(self.values.as_chunks().0[key].map(f64::from));
        match self.interpolation {
            Interpolation::Cubic => unit(std::array::from_fn(|component| self.component(&between, 4, component))),
            Interpolation::Linear if between.share != 0.0 => {
                key(between.before).slerp(key(between.after), between.share).normalize()
            }
            _ => key(between.before),
        }
    }

    /// Morph weights at this time.
    pub fn weights_at(&self, time: f64) -> Vec<f32> {
        let (between, width) = (self.locate(time), self.width());
        (0..width).map(|component| self.component(&between, width, component) as f32).collect()
    }

    #[inline]
    fn locate(&self, time: f64) -> Between {
        // Compared in f32, so that a frame's exact time finds the key that was rounded from it.
        let rounded = time as f32;
        let before = self.key_before(rounded);
        let after = (before + 1).min(self.times.len() - 1);
        let seconds = f64::from(self.times[after]) - f64::from(self.times[before]);
        let moving = seconds > 0.0 && rounded > self.times[before];
        let share = if moving { ((time - f64::from(self.times[before])) / seconds).min(1.0) } else { 0.0 };
        Between { before, after, share, seconds }
    }

    /// The last key that is not after a time, or else the first.
    #[inline]
    fn key_before(&self, time: f32) -> usize {
        // Baked keys are evenly spaced, and so need no search.
        let (times, last) = (&*self.times, self.times.len() - 1);
        let nearest = (((time - times[0]) / (times[last] - times[0]) * last as f32 + 0.5) as usize).min(last);
        let guess = nearest.saturating_sub(usize::from(times[nearest] > time));
        if times[guess] <= time && times.get(guess + 1).is_none_or(|&next| next > time) {
            return guess;
        }
        times.partition_point(|&key| key <= time).saturating_sub(1)
    }

    fn component(&self, between: &Between, width: usize, component: usize) -> f64 {
        let &Between { before, after, share: t, seconds } = between;
        let value = |slot: usize| f64::from(self.values[slot * width + component]);
        match self.interpolation {
            Interpolation::Step => value(before),
            Interpolation::Linear => value(before) + (value(after) - value(before)) * t,
            Interpolation::Cubic => {
                let ease = t * t * (3.0 - 2.0 * t);
                let tangents = t * (t - 1.0) * ((t - 1.0) * value(3 * before + 2) + t * value(3 * after));
                (1.0 - ease) * value(3 * before + 1) + ease * value(3 * after + 1) + seconds * tangents
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(interpolation: Interpolation, times: &[f32], values: &[f32]) -> Track {
        let (node, property) = (NodeId::new(0), Property::Weights);
        Track { node, property, interpolation, times: times.into(), values: values.to_vec() }
    }

    #[test]
    fn a_step_happens_on_its_own_frame() {
        let steps = track(Interpolation::Step, &[0.0, 1.0 / 30.0], &[1.0, 2.0]);
        assert_eq!(steps.weights_at(0.03), [1.0]);
        assert_eq!(steps.weights_at(1.0 / 30.0), [2.0]);
    }

    #[test]
    fn keys_hold_beyond_both_ends() {
        let line = track(Interpolation::Linear, &[1.0, 3.0], &[10.0, 20.0]);
        assert_eq!([0.0, 2.0, 9.0].map(|time| line.weights_at(time)[0]), [10.0, 15.0, 20.0]);
    }

    #[test]
    fn keys_are_found_however_they_are_spaced() {
        for times in [&[2.0][..], &[0.0, 1.0, 2.0, 3.0], &[0.0, 0.1, 0.2, 3.0], &[0.5, 2.8, 2.9, 3.0]] {
            let steps = track(Interpolation::Step, times, times);
            for time in (-5..40_i8).map(|tenth| f32::from(tenth) / 10.0) {
                let expected = times.iter().rfind(|&&key| key <= time).unwrap_or(&times[0]);
                assert_eq!(steps.weights_at(time.into()), [*expected], "{time} in {times:?}");
            }
        }
    }

    #[test]
    fn cubic_keys_follow_a_parabola() {
        let square = track(Interpolation::Cubic, &[0.0, 2.0], &[0.0, 0.0, 0.0, 4.0, 4.0, 4.0]);
        assert_eq!(square.weights_at(1.5), [2.25]);
    }

    #[test]
    fn the_rate_is_guessed_from_the_keys() {
        let tracks = vec![track(Interpolation::Linear, &[1.0 / 24.0, 2.0 / 24.0, 1.0], &[0.0; 3])];
        assert_eq!(Clip { tracks, ..Clip::default() }.frame_rate(), 24.0);
    }

    #[test]
    fn a_key_on_every_frame_tells_ntsc_from_its_whole_rate() {
        for (rate, frames) in NTSC_RATES.into_iter().chain([25.0, 30.0]).flat_map(|it| [(it, 12), (it, 90_000)]) {
            let times: Vec<f32> = (0..=frames).map(|frame| (f64::from(frame) / rate) as f32).collect();
            assert_eq!(rate_of_keys(&times), rate, "{frames} frames");
        }
    }
}
