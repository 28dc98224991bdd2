//! An attribute's value, at rest and in time.

use std::borrow::Cow;
use std::rc::Rc;

use glam::{DQuat, DVec4};
use openusd::sdf::LayerOffset;

use super::Prim;
use crate::layer::UsdValue;

/// The strongest opinion on an attribute. It has a default, or samples, or both.
#[derive(Clone, Copy)]
pub(crate) struct UsdAttribute<'a> {
    /// The value when no time is asked for.
    pub(crate) default: Option<&'a UsdValue>,
    samples: &'a [(f64, Rc<UsdValue>)],
    offset: LayerOffset,
    /// The layer that its asset paths start from.
    pub(crate) layer: usize,
}

impl Prim {
    /// None if it has no value.
    pub(crate) fn attribute(&self, name: &str) -> Option<UsdAttribute<'_>> {
        let mut found = UsdAttribute { default: None, samples: &[], offset: LayerOffset::IDENTITY, layer: 0 };
        for (site, fields) in self.opinions(name) {
            if found.samples.is_empty() {
                (found.layer, found.offset) = (site.layer, site.offset);
                if let Some(UsdValue::Samples(samples)) = fields.get("timeSamples").map(|samples| &**samples) {
                    found.samples = samples;
                }
            }
            // A default hides the samples of weaker layers.
            if let Some(default) = fields.get("default") {
                found.default = Some(&**default).filter(|default| !matches!(default, UsdValue::Blocked));
                break;
            }
        }
        (found.default.is_some() || !found.samples.is_empty()).then_some(found)
    }

    /// The first value that an attribute shows, for those that are not animated here.
    pub(crate) fn value(&self, name: &str) -> Option<&UsdValue> {
        Some(self.attribute(name)?.first()).filter(|value| !matches!(value, UsdValue::Blocked))
    }

    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.value(name)?.number()
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.text()
    }

    /// Empty if it has no value, as are the lists below.
    pub(crate) fn texts(&self, name: &str) -> &[String] {
        self.value(name).map_or(&[], UsdValue::texts)
    }

    pub(crate) fn ints(&self, name: &str) -> &[i32] {
        self.value(name).map_or(&[], UsdValue::ints)
    }

    pub(crate) fn floats(&self, name: &str) -> Cow<'_, [f32]> {
        self.value(name).map(UsdValue::floats).unwrap_or_default()
    }
}

impl<'a> UsdAttribute<'a> {
    /// The stage's time code of each sample.
    pub(crate) fn codes(&self) -> impl ExactSizeIterator<Item = f64> + use<'a> {
        let offset = self.offset;
        self.samples.iter().map(move |(code, _)| offset.apply(*code))
    }

    /// The most numbers in any of its values.
    pub(crate) fn widest(&self) -> usize {
        let width = |value: &UsdValue| match value {
            UsdValue::Ints(list) => list.len(),
            UsdValue::Floats(list) => list.len(),
            UsdValue::Doubles(list) => list.len(),
            _ => 1,
        };
        self.samples.iter().map(|(_, value)| &**value).chain(self.default).map(width).max().unwrap_or(1)
    }

    pub(crate) fn first(&self) -> &'a UsdValue {
        self.samples.first().map(|(_, value)| &**value).or(self.default).unwrap_or(&UsdValue::Blocked)
    }

    /// The values on either side of a time code, and how far it is between them. With no code, the value at rest.
    pub(crate) fn around(&self, code: Option<f64>) -> (&'a UsdValue, &'a UsdValue, f64) {
        let rest = self.default.unwrap_or(self.first());
        let (Some(code), Some(last)) = (code, self.samples.len().checked_sub(1)) else { return (rest, rest, 0.0) };
        let on_stage = |index: usize| self.offset.apply(self.samples[index].0);
        let before = self.samples.partition_point(|(own, _)| self.offset.apply(*own) <= code).saturating_sub(1);
        let after = (before + 1).min(last);
        let moving = after > before && code > on_stage(before);
        let share = if moving { (code - on_stage(before)) / (on_stage(after) - on_stage(before)) } else { 0.0 };
        (&self.samples[before].1, &self.samples[after].1, share)
    }

    /// Its numbers at a time code. They hold between samples of different lengths.
    pub(crate) fn numbers_at(&self, code: Option<f64>) -> Vec<f64> {
        self.mixed(code, |before, after, share| {
            before.iter_mut().zip(after).for_each(|(before, after)| *before += (after - *before) * share);
        })
    }

    /// Its quaternions at a time code, each of unit length.
    pub(crate) fn rotations_at(&self, code: Option<f64>) -> Vec<DQuat> {
        let unit = |numbers: &[f64; 4]| DQuat::from_vec4(DVec4::from(*numbers).normalize_or(DVec4::W));
        let numbers = self.mixed(code, |before, after, share| {
            for (before, after) in before.as_chunks_mut().0.iter_mut().zip(after.as_chunks().0) {
                *before = unit(before).slerp(unit(after), share).to_array();
            }
        });
        numbers.as_chunks().0.iter().map(unit).collect()
    }

    fn mixed(&self, code: Option<f64>, mix: impl Fn(&mut [f64], &[f64], f64)) -> Vec<f64> {
        let (before, after, share) = self.around(code);
        let mut numbers = before.doubles().into_owned();
        if let Some(after) = (share > 0.0).then(|| after.doubles()).filter(|after| after.len() == numbers.len()) {
            mix(&mut numbers, &after, share);
        }
        numbers
    }
}
