//! The ball rig.

use stride_scene::{Pose, Scene};

use crate::{Problem, spec};

/// The controls of a ball rig.
pub(crate) struct Ball {}

impl Ball {
    /// Adds the controls, and a sphere or the skin of the meshes that the scene has.
    pub(crate) fn build(_: &spec::Ball, _: &mut Scene, _: &mut Vec<Problem>) -> Option<Self> {
        Some(Self {})
    }

    /// Shapes the ball from its controls, once every layer has moved them.
    pub(crate) fn deform(&self, _: &mut [Pose]) {}
}
