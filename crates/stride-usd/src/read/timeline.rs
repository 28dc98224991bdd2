//! From samples at time codes to the tracks of a clip.

use std::sync::Arc;

use stride_host::{Limit, Result};
use stride_scene::{Clip, Interpolation, NodeId, Pose, Property, Scene, Track};

use crate::budget::UsdBudget;
use crate::layer::UsdValue;
use crate::losses::UsdLosses;
use crate::stage::{ComposedStage, UsdAttribute};

/// Time codes and frames a second, for a stage that states neither.
const DEFAULT_RATE: f64 = 24.0;
/// The share of a frame within which two moments are the same.
const SAME_FRAME: f64 = 1e-3;
/// The difference, as a share of a value or of 1, that floats leave between a key and the same value in a matrix.
const SAME_VALUE: f32 = 1e-6;

/// Gathers the keys of one clip.
pub(super) struct ClipKeys<'a> {
    budget: &'a UsdBudget<'a>,
    losses: &'a UsdLosses,
    pub(super) codes_per_second: f64,
    frames_per_second: f64,
    /// The first and the last time code, if they are stated.
    pub(super) range: Option<(f64, f64)>,
    groups: Vec<KeyGroup>,
}

/// Keys at the same time codes.
struct KeyGroup {
    codes: Vec<f64>,
    keys: Vec<(NodeId, Property, Vec<f32>)>,
}

impl<'a> ClipKeys<'a> {
    pub(super) fn new(stage: &ComposedStage, budget: &'a UsdBudget<'a>, losses: &'a UsdLosses) -> Self {
        let number = |name| stage.metadata(name).and_then(UsdValue::number).filter(|number| number.is_finite());
        let [codes, frames] = ["timeCodesPerSecond", "framesPerSecond"].map(|name| number(name).filter(|it| *it > 0.0));
        let [codes_per_second, frames_per_second] =
            [codes.or(frames), frames.or(codes)].map(|it| it.unwrap_or(DEFAULT_RATE));
        let range = number("endTimeCode").map(|end| (number("startTimeCode").unwrap_or(0.0), end));
        let range = range.filter(|(start, end)| end > start);
        Self { budget, losses, codes_per_second, frames_per_second, range, groups: Vec::new() }
    }

    /// The time codes at which to key some attributes: their samples within the range and, if `every_frame`, the
    /// frames between those. Empty if none has samples. `width` numbers will be stored for each.
    pub(super) fn codes<'b>(
        &self,
        attributes: impl IntoIterator<Item = UsdAttribute<'b>>,
        every_frame: bool,
        width: usize,
        path: &str,
    ) -> Result<Vec<f64>> {
        let (mut codes, mut read) = (Vec::new(), 0);
        for attribute in attributes {
            self.budget.spend(attribute.codes().len(), size_of::<f64>())?;
            codes.extend(attribute.codes());
            read += attribute.widest();
        }
        let frame = self.codes_per_second / self.frames_per_second;
        if let Some((start, end)) = self.range {
            // Samples for motion blur lie just outside.
            if codes.len() > 1 && codes.iter().any(|code| !(start - frame..=end + frame).contains(code)) {
                self.losses.add("trimmed-keys", "samples outside the stage's start and end were dropped", path);
            }
            codes.iter_mut().for_each(|code| *code = code.clamp(start, end));
        }
        codes.retain(|code| code.is_finite());
        codes.sort_by(f64::total_cmp);
        codes.dedup();
        if let (true, [first, .., last]) = (every_frame, &codes[..]) {
            let (from, frames) = ((first / frame).ceil(), (last - first) / frame);
            self.budget.limits.check(Limit::Frames, frames as u64)?;
            let is_new = |code: &f64| {
                let next = codes.partition_point(|own| *own < code - SAME_FRAME * frame);
                codes.get(next).is_some_and(|own| *own > code + SAME_FRAME * frame)
            };
            let between: Vec<f64> =
                (0..=frames as u64).map(|index| (from + index as f64) * frame).filter(is_new).collect();
            codes.extend(between);
            codes.sort_by(f64::total_cmp);
        }
        // What is read is paid for too, since samples may all share one long array.
        self.budget.spend(codes.len(), width.max(read).saturating_mul(size_of::<f32>()))?;
        Ok(codes)
    }

    /// How many times keys have been added.
    pub(super) fn additions(&self) -> usize {
        self.groups.len()
    }

    /// Adds values for each of `codes` or, if there are none, one that holds throughout. Those that only repeat the
    /// node's rest are left out.
    pub(super) fn add(&mut self, scene: &Scene, codes: Vec<f64>, mut keys: Vec<(NodeId, Property, Vec<f32>)>) {
        let no_pose = Pose::default();
        keys.retain(|(node, property, values)| {
            let rest = &scene[*node].rest;
            let rest: Vec<f32> = match property {
                Property::Translation => rest.translation.as_vec3().to_array().into(),
                Property::Rotation => rest.rotation.as_quat().to_array().into(),
                Property::Scale => rest.scale.as_vec3().to_array().into(),
                Property::Weights => no_pose.weights_of(scene, *node).into(),
            };
            let is_rest = |sign: f32| {
                let rests = rest.iter().chain(rest.is_empty().then_some(&0.0)).cycle();
                values
                    .iter()
                    .zip(rests)
                    .all(|(key, rest)| (key - sign * rest).abs() <= SAME_VALUE * rest.abs().max(1.0))
            };
            !(is_rest(1.0) || (*property == Property::Rotation && is_rest(-1.0)))
        });
        if !keys.is_empty() {
            self.groups.push(KeyGroup { codes, keys });
        }
    }

    /// The clip, which starts at the range's start or else at the first key.
    pub(super) fn finish(self) -> Result<Clip> {
        let codes = || self.groups.iter().flat_map(|group| group.codes.iter().copied());
        let (start, end) = self.range.or(codes().reduce(f64::min).zip(codes().reduce(f64::max))).unwrap_or_default();
        let duration = (end - start) / self.codes_per_second;
        self.budget.limits.check(Limit::Frames, (duration * self.frames_per_second) as u64)?;
        let (mut tracks, mut shared) = (Vec::new(), Arc::<[f32]>::from([]));
        for KeyGroup { mut codes, keys } in self.groups {
            codes.extend(codes.is_empty().then_some(start));
            let times: Vec<f32> = codes.iter().map(|code| ((code - start) / self.codes_per_second) as f32).collect();
            // Of moments that a float cannot tell apart, the last is kept.
            let kept: Vec<usize> = (0..times.len()).filter(|&key| times.get(key + 1) != Some(&times[key])).collect();
            if !kept.iter().map(|&key| times[key]).eq(shared.iter().copied()) {
                shared = kept.iter().map(|&key| times[key]).collect();
            }
            for (node, property, mut values) in keys {
                let width = values.len() / times.len();
                if kept.len() < times.len() {
                    values = kept.iter().flat_map(|key| &values[key * width..][..width]).copied().collect();
                }
                let times = Arc::clone(&shared);
                tracks.push(Track { node, property, interpolation: Interpolation::Linear, times, values });
            }
        }
        tracks.sort_by_key(|track| (track.node, track.property));
        Ok(Clip { duration, rate: Some(self.frames_per_second), tracks, ..Clip::default() })
    }
}
