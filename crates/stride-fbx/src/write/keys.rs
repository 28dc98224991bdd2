//! From a track to straight or stepped curves, one for each number.

use glam::{DQuat, DVec3, DVec4, Vec3, Vec4};
use stride_scene::{Clip, Interpolation, Property, Track};

use super::euler;
use super::models::FbxModel;

/// How far a straight line may stray from a track between keys: in radians, and in metres or shares.
const ANGLE_TOLERANCE: f64 = 1e-3;
const TOLERANCE: f64 = 1e-4;

/// A key this close to a frame, in seconds, is on it.
const SNAP: f64 = 1e-6;

/// How many times a gap between keys may be halved. Only passing through gimbal lock takes them all.
const MOST_HALVINGS: u32 = 8;

const TICKS_IN_SECOND: f64 = 46_186_158_000.0;

pub(super) fn ticks(seconds: f64) -> i64 {
    (seconds * TICKS_IN_SECOND + 0.5) as i64
}

/// The keys of a track's curves, in the file's units.
pub(super) struct CurveKeys {
    pub(super) ticks: Vec<i64>,
    /// The same number for each key.
    pub(super) values: Vec<f32>,
    pub(super) stepped: bool,
}

/// A clip's length and rate.
#[derive(Clone, Copy)]
pub(super) struct Frames {
    pub(super) duration: f64,
    pub(super) rate: f64,
}

impl CurveKeys {
    pub(super) fn new(track: &Track, model: &FbxModel, frames: Frames) -> Self {
        let times = frames.times(track, track.property == Property::Rotation);
        let stepped = track.interpolation == Interpolation::Step;
        let mut keys = Self { ticks: Vec::with_capacity(times.len()), values: Vec::new(), stepped };
        keys.values.reserve(times.len() * track.width());
        match track.property {
            Property::Translation => {
                keys.follow(track, &times, &Vectors { track, convert: |value| model.rebase.translation(value) })
            }
            Property::Scale => {
                keys.follow(track, &times, &Vectors { track, convert: |value| model.rebase.scale(value) })
            }
            Property::Rotation => keys.follow(track, &times, &Angles { track, model }),
            Property::Weights => keys.follow(track, &times, &Weights(track)),
        }
        keys
    }

    pub(super) fn width(&self) -> usize {
        self.values.len() / self.ticks.len()
    }

    /// In centimetres or percent, a number may pass what 32 bits hold.
    pub(super) fn are_finite(&self) -> bool {
        // No early exit, so that the loop is vectorised.
        self.values.iter().fold(true, |all, value| all & value.is_finite())
    }

    fn follow<C: FbxCurve>(&mut self, track: &Track, times: &[f64], curve: &C) {
        // The key of a step may have been moved a hair early, to its frame.
        let lateness = if self.stepped { SNAP } else { 0.0 };
        // Most tracks are baked, and their keys need not be looked for.
        let (is_linear, late_start) = (track.interpolation == Interpolation::Linear, usize::from(track.times[0] > 0.0));
        let sample = |(index, &time): (usize, &f64)| match index + 1 - late_start {
            key if is_linear && track.times.get(key) == Some(&(time as f32)) => curve.of_key(track.key(key)),
            _ => curve.sample(time + lateness),
        };
        // Each stage has a loop of its own, in which the processor works on several keys at once.
        let samples: Vec<C::Sample> = times[1..].iter().enumerate().map(sample).collect();
        let mut direct = Vec::with_capacity(times.len());
        direct.push(curve.value(&curve.sample(times[0]), None));
        samples.iter().for_each(|sample| direct.push(curve.value(sample, direct.last())));

        self.push(curve, times[0], &direct[0]);
        // Keys that are added on the way may lead to other numbers for the same value.
        let mut diverted = None;
        for (index, sample) in samples.iter().enumerate() {
            let (from, end) = ((times[index], diverted.as_ref().unwrap_or(&direct[index])), times[index + 1]);
            if diverted.is_none() && (self.stepped || !curve.strays(from, (end, &direct[index + 1]))) {
                self.push(curve, end, &direct[index + 1]);
            } else {
                let reached = self.reach(curve, from, (end, sample), MOST_HALVINGS);
                diverted = Some(reached).filter(|reached| *reached != direct[index + 1]);
            }
        }
    }

    /// Adds a key at `end`, after any that are needed on the way.
    fn reach<C: FbxCurve>(
        &mut self,
        curve: &C,
        from: (f64, &C::Value),
        end: (f64, &C::Sample),
        halvings: u32,
    ) -> C::Value {
        let to = curve.value(end.1, Some(from.1));
        if halvings > 0 && curve.strays(from, (end.0, &to)) {
            let middle = from.0.midpoint(end.0);
            let halfway = self.reach(curve, from, (middle, &curve.sample(middle)), halvings - 1);
            return self.reach(curve, (middle, &halfway), end, halvings - 1);
        }
        self.push(curve, end.0, &to);
        to
    }

    #[inline]
    fn push<C: FbxCurve>(&mut self, curve: &C, time: f64, value: &C::Value) {
        let is_late_step = self.stepped && ticks(time) as f64 / TICKS_IN_SECOND > time;
        let tick = ticks(time) - i64::from(is_late_step);
        if self.ticks.last().is_none_or(|&last| last < tick) {
            self.ticks.push(tick);
            self.values.extend(curve.numbers(value));
        }
    }
}

impl Frames {
    pub(super) fn of(clip: &Clip) -> Self {
        let rate = clip.frame_rate();
        Self { duration: on_frame(clip.duration, rate), rate }
    }

    /// Holds the last pose until the next of the file's frames, as Unreal refuses a take that ends between two.
    pub(super) fn ending_on_a_frame(self, file_rate: f64) -> Self {
        /// A take that is this share of a frame too long is only rounded.
        const OVERRUN: f64 = 0.01;
        Self { duration: (self.duration * file_rate - OVERRUN).ceil().abs() / file_rate, ..self }
    }

    /// The clip's ends, the track's keys, and every frame on which a line between the keys would not do.
    /// Importers take a clip's length from its keys, and resample Euler angles in ways of their own.
    /// A track `is_curved` if a line between two of its values is not one between FBX's.
    pub(super) fn times(&self, track: &Track, is_curved: bool) -> Vec<f64> {
        let mut times = Vec::with_capacity(track.times.len() + 2);
        times.push(0.0);
        let mut push = |time: f64| {
            if times.last().is_some_and(|&last| time > last) {
                times.push(time);
            }
        };
        let mut previous = 0.0;
        for (key, &time) in track.times.iter().enumerate() {
            let (stored, time) = (f64::from(time), on_frame(time.into(), self.rate));
            if track.interpolation == Interpolation::Step {
                // It must have happened by its frame, and by its time as stored, whichever a player asks for.
                push(time.min(stored));
                continue;
            }
            let frames = (previous * self.rate + 1.01) as i64..(time * self.rate + 0.99) as i64;
            let turns = || is_curved && track.key(key) != track.key(key - 1);
            if key > 0 && !frames.is_empty() && (track.interpolation == Interpolation::Cubic || turns()) {
                frames.for_each(|frame| push(frame as f64 / self.rate));
            }
            push(time);
            previous = time;
        }
        push(self.duration);
        times
    }
}

/// The exact time of the frame that a time was rounded from, if there is one. Importers count whole frames, and lose
/// the last if it is a hair early.
fn on_frame(time: f64, rate: f64) -> f64 {
    let frame = (time * rate + 0.5) as i64 as f64 / rate;
    if frame as f32 == time as f32 || (frame - time).abs() < SNAP { frame } else { time }
}

/// A track as FBX's numbers.
trait FbxCurve {
    /// What is known of a key without the one before it.
    type Sample;
    type Value: PartialEq;

    fn sample(&self, time: f64) -> Self::Sample;

    fn of_key(&self, key: &[f32]) -> Self::Sample;

    fn value(&self, sample: &Self::Sample, before: Option<&Self::Value>) -> Self::Value;

    /// Whether a straight line between two keys leaves the track.
    fn strays(&self, from: (f64, &Self::Value), to: (f64, &Self::Value)) -> bool;

    fn numbers(&self, value: &Self::Value) -> impl Iterator<Item = f32>;
}

/// Where a line is compared with a spline. The middle alone would miss an S.
const PROBES: [f64; 3] = [0.5, 0.25, 0.75];

fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

struct Vectors<'a, F> {
    track: &'a Track,
    convert: F,
}

impl<F: Fn(DVec3) -> DVec3> FbxCurve for Vectors<'_, F> {
    type Sample = DVec3;
    type Value = DVec3;

    fn sample(&self, time: f64) -> DVec3 {
        self.track.vector_at(time)
    }

    fn of_key(&self, key: &[f32]) -> DVec3 {
        Vec3::from_slice(key).as_dvec3()
    }

    fn value(&self, sample: &DVec3, _: Option<&DVec3>) -> DVec3 {
        *sample
    }

    fn strays(&self, from: (f64, &DVec3), to: (f64, &DVec3)) -> bool {
        let is_off = |share| self.sample(mix(from.0, to.0, share)).distance(from.1.lerp(*to.1, share)) > TOLERANCE;
        self.track.interpolation == Interpolation::Cubic && PROBES.into_iter().any(is_off)
    }

    fn numbers(&self, value: &DVec3) -> impl Iterator<Item = f32> {
        (self.convert)(*value).as_vec3().to_array().into_iter()
    }
}

struct Weights<'a>(&'a Track);

impl FbxCurve for Weights<'_> {
    type Sample = Vec<f32>;
    type Value = Vec<f32>;

    fn sample(&self, time: f64) -> Vec<f32> {
        self.0.weights_at(time)
    }

    fn of_key(&self, key: &[f32]) -> Vec<f32> {
        key.to_vec()
    }

    fn value(&self, sample: &Vec<f32>, _: Option<&Vec<f32>>) -> Vec<f32> {
        sample.clone()
    }

    fn strays(&self, from: (f64, &Vec<f32>), to: (f64, &Vec<f32>)) -> bool {
        let is_off = |share| {
            let line = from.1.iter().zip(to.1).map(|(&from, &to)| mix(from.into(), to.into(), share));
            line.zip(self.sample(mix(from.0, to.0, share)))
                .any(|(line, weight)| (line - f64::from(weight)).abs() > TOLERANCE)
        };
        self.0.interpolation == Interpolation::Cubic && PROBES.into_iter().any(is_off)
    }

    fn numbers(&self, value: &Vec<f32>) -> impl Iterator<Item = f32> {
        value.iter().map(|weight| weight * 100.0)
    }
}

struct Angles<'a> {
    track: &'a Track,
    model: &'a FbxModel,
}

impl Angles<'_> {
    fn leaves_line(&self, from: (f64, &DVec3), to: (f64, &DVec3)) -> bool {
        let tolerance = if self.track.interpolation == Interpolation::Cubic { TOLERANCE } else { ANGLE_TOLERANCE };
        PROBES.into_iter().any(|share| {
            let apart = self.sample(mix(from.0, to.0, share)).inverse() * euler::rotation(from.1.lerp(*to.1, share));
            2.0 * apart.xyz().length() > tolerance
        })
    }
}

impl FbxCurve for Angles<'_> {
    type Sample = DQuat;
    type Value = DVec3;

    fn sample(&self, time: f64) -> DQuat {
        self.model.rebase.rotation(self.track.rotation_at(time))
    }

    #[inline]
    fn of_key(&self, key: &[f32]) -> DQuat {
        // Angles do not depend on a quaternion's length, if it has one, and normalising is slow.
        let stored = Vec4::from_slice(key).as_dvec4();
        let rotation = if stored.length_squared() > 0.5 { stored } else { stored.normalize_or(DVec4::W) };
        self.model.rebase.rotation(DQuat::from_vec4(rotation))
    }

    #[inline]
    fn value(&self, sample: &DQuat, before: Option<&DVec3>) -> DVec3 {
        euler::nearest(*sample, *before.unwrap_or(&self.model.angles))
    }

    #[inline]
    fn strays(&self, from: (f64, &DVec3), to: (f64, &DVec3)) -> bool {
        /// A turn of this much between keys is one that an importer could take the wrong way round.
        const WIDEST: f64 = std::f64::consts::FRAC_PI_2;
        let step = (to.1 - from.1).abs();
        // Angles that change together leave the shortest arc by at most an eighth of their products.
        let bound = (step.x * step.y + step.y * step.z + step.z * step.x) / 8.0;
        let may_stray = bound > ANGLE_TOLERANCE || self.track.interpolation == Interpolation::Cubic;
        step.max_element() > WIDEST || may_stray && self.leaves_line(from, to)
    }

    fn numbers(&self, value: &DVec3) -> impl Iterator<Item = f32> {
        value.to_array().into_iter().map(|angle| angle.to_degrees() as f32)
    }
}
