//! Falling and rebounding.

use stride_scene::Pose;

use crate::stage::{Spin, Stage};
use crate::{Problem, spec};

/// The time until it comes to rest or, in a loop, of one bounce.
pub(crate) fn seconds(_: &spec::Bounce, _: &spec::Take) -> Option<f64> {
    None
}

/// The poses come at rest.
pub(crate) fn apply(_: &Stage, _: &spec::Bounce, _: &mut [Pose], _: &mut Vec<Problem>) -> Vec<Spin> {
    Vec::new()
}
