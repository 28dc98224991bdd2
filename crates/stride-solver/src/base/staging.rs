//! What every phase of an actor's motion reads.

use stride_motion::floor::Floor;
use stride_motion::passage::Passage;
use stride_motion::travel::Travel;
use stride_scene::Ground;

use crate::rig::Rig;
use crate::spec;
use crate::travel::Cue;

/// One actor in one shot.
#[derive(Clone, Copy)]
pub(crate) struct Staging<'a> {
    pub(crate) rig: &'a Rig,
    pub(crate) shot: &'a spec::Shot,
    pub(crate) actor: &'a spec::Actor,
    pub(crate) travel: &'a Travel,
    pub(crate) cues: &'a [Cue],
    pub(crate) ground: &'a Ground,
    /// The shot's time at the travel's first frame.
    pub(crate) begins: f64,
}

impl<'a> Staging<'a> {
    /// The travel, padded by at least `seconds`.
    pub(crate) fn passage(&self, seconds: f64) -> Passage {
        Passage::new(self.travel, self.ground, seconds).beginning_at(self.begins)
    }

    /// The ground as legs of this length meet it.
    pub(crate) fn floor(&self, passage: &'a Passage, leg_length: f64) -> Floor<'a> {
        Floor { ground: self.ground, passage, leg_length }
    }
}
