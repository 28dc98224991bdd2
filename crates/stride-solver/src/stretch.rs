//! Changes of length at constant volume.

use stride_scene::Pose;

use crate::rig::Rig;
use crate::stage::Stage;
use crate::{Problem, spec};

/// The leaf joints that carry a scale which children must not inherit.
#[derive(Default)]
pub(crate) struct Carriers {}

/// Readies a finished rig for the stretching of its legs, and for that of all its actors in all takes.
pub(crate) fn prepare(_: &mut Rig, _: &[&spec::Stretch], _: &mut Vec<Problem>) {}

/// Applies the actor's `stretch` blocks.
pub(crate) fn apply(_: &Stage, _: &mut [Pose], _: &mut Vec<Problem>) {}
