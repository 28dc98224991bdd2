//! What is kept of an actor's performance until the scene is assembled.

use stride_motion::plant::Planted;
use stride_motion::travel::Travel;
use stride_scene::NodeId;
use stride_scene::notes::{ActorNote, WheelNote};

use super::keys::{KeyTimes, Keys};
use crate::Problem;
use crate::base::Timeline;
use crate::perform::{Performance, Performer};

/// A performance with keys in place of its poses. Nodes are its rig's.
pub(crate) struct Recording {
    /// Only if the notes need it.
    pub(super) travel: Option<Travel>,
    pub(super) keys: Keys,
    pub(super) plants: Vec<Planted>,
    pub(super) steps: Vec<usize>,
    pub(super) wheels: Vec<(NodeId, WheelNote)>,
    pub(super) note: ActorNote,
}

impl Recording {
    /// `notes_ground` says that the output has no ground, so that what lies near each actor is to be noted.
    pub(crate) fn new(
        performer: &Performer,
        performance: Performance,
        times: &KeyTimes,
        notes_ground: bool,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let Performance { travel, timeline: Timeline { poses, spins, wheels, .. }, plants, steps, .. } = performance;
        let keys = Keys::new(performer, times, &travel, poses, spins);
        if !keys.is_finite() {
            problems.push(performer.overflow());
        }
        let travel = (notes_ground || performer.actor.in_place).then_some(travel);
        Self { travel, keys, plants, steps, wheels, note: performer.note() }
    }
}
