//! Bones that roll.

use stride_scene::notes::WheelNote;
use stride_scene::{NodeId, Pose};

use crate::Problem;
use crate::stage::{Spin, Stage};

/// Sets the body on its wheels, and rolls them.
pub(crate) fn roll(_: &Stage, _: &mut [Pose], _: &mut Vec<Problem>) -> (Vec<Spin>, Vec<(NodeId, WheelNote)>) {
    (Vec::new(), Vec::new())
}
