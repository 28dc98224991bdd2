//! Values, without the differences of type that mean nothing to a scene.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use openusd::sdf;

/// Vectors, matrices and arrays of them are all flat lists, so `half3`, `float3` and `double3` are read alike.
/// Quaternions are x, y, z, w.
#[derive(Debug, PartialEq)]
pub(crate) enum UsdValue {
    /// `None`, which hides weaker opinions.
    Blocked,
    Bool(bool),
    Number(f64),
    /// A string, a token or an asset's path.
    Text(String),
    Ints(Vec<i32>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Texts(Vec<String>),
    Dictionary(BTreeMap<String, Rc<UsdValue>>),
    /// By time code, rising.
    Samples(Vec<(f64, Rc<UsdValue>)>),
    /// What composition works on: a specifier, a list of edits, offsets of layers or a selection of variants.
    Structure(Box<sdf::Value>),
    /// Of a type that no scene needs.
    Unread,
}

impl UsdValue {
    pub(crate) fn samples(mut samples: Vec<(f64, Rc<Self>)>) -> Self {
        samples.retain(|(code, _)| code.is_finite());
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by(|a, b| a.0 == b.0);
        Self::Samples(samples)
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Bool(flag) => Some(f64::from(*flag)),
            _ => None,
        }
    }

    pub(crate) fn flag(&self) -> Option<bool> {
        self.number().map(|number| number != 0.0)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn structure(&self) -> Option<&sdf::Value> {
        if let Self::Structure(value) = self { Some(value) } else { None }
    }

    /// Empty for any other type, as are the lists below.
    pub(crate) fn texts(&self) -> &[String] {
        if let Self::Texts(texts) = self { texts } else { &[] }
    }

    pub(crate) fn ints(&self) -> &[i32] {
        if let Self::Ints(ints) = self { ints } else { &[] }
    }

    pub(crate) fn floats(&self) -> Cow<'_, [f32]> {
        match self {
            Self::Floats(floats) => floats.into(),
            other => other.doubles().iter().map(|&double| double as f32).collect(),
        }
    }

    pub(crate) fn doubles(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Doubles(doubles) => doubles.into(),
            Self::Floats(floats) => floats.iter().map(|&float| f64::from(float)).collect(),
            Self::Ints(ints) => ints.iter().map(|&int| f64::from(int)).collect(),
            other => other.number().into_iter().collect(),
        }
    }
}
