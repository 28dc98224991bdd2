//! Legged motion: cycles, idling and stepping.

use glam::DVec3;
use stride_scene::notes::LegNote;
use stride_scene::{NodeId, Pose};

use crate::rig::Rig;
use crate::stage::Stage;
use crate::{Problem, spec};

/// What is known of one rig's clips, shared by its actors.
#[derive(Default)]
pub(crate) struct Studies {}

/// How one actor walks.
pub(crate) struct Walker {}

/// What the base pose leaves for planting.
pub(crate) struct Walk {}

/// One plant of one foot.
pub(crate) struct Plant {
    pub(crate) foot: NodeId,
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) place: DVec3,
}

impl Walker {
    pub(crate) fn new(_: &Rig, _: &Studies, _: &spec::Actor, _: &mut Vec<Problem>) -> Option<Self> {
        None
    }

    pub(crate) fn own_speed(&self) -> Option<f64> {
        None
    }

    pub(crate) fn loop_seconds(&self, _speed: f64, _gravity: f64) -> f64 {
        1.0
    }

    pub(crate) fn advance(&self, distance: f64) -> f64 {
        distance
    }

    pub(crate) fn leg_notes(&self, _: &Rig) -> Vec<LegNote> {
        Vec::new()
    }

    pub(crate) fn base(&self, stage: &Stage, _: &mut Vec<Problem>) -> (Vec<Pose>, Walk) {
        (vec![Pose::rest(&stage.rig.scene); stage.travel.frames.len()], Walk {})
    }

    pub(crate) fn plant(&self, _: &Stage, _: Walk, _: &mut [Pose], _: &mut Vec<Problem>) -> Vec<Plant> {
        Vec::new()
    }
}
