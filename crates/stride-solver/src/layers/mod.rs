//! Layers: motion on top of the base, before the feet are planted.

mod animate;
mod play;
mod stretch;

use stride_scene::Pose;

use self::play::Playback;
use crate::base::{Staging, Timeline};
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::rig::offset::Offset;
use crate::{Problem, spec};

/// An actor's layers, with their names looked up.
pub(crate) struct Layers<'a> {
    plays: Vec<Playback<'a>>,
    offsets: Vec<Offset<'a>>,
    stretches: &'a [spec::Stretch],
}

impl<'a> Layers<'a> {
    /// Any that has an error is left out.
    pub(crate) fn new(rig: &'a Rig, actor: &'a spec::Actor, problems: &mut Vec<Problem>) -> Self {
        let plays = actor.plays.iter().filter_map(|play| Playback::new(rig, play, problems)).collect();
        let rest = Pose::rest(&rig.scene);
        let offsets =
            actor.animate.iter().filter_map(|spec| Offset::new(rig, &rest, spec).or_report(problems)).collect();
        Self { plays, offsets, stretches: &actor.stretches }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.plays.is_empty() && self.offsets.is_empty() && self.stretches.is_empty()
    }

    /// When each is over.
    pub(crate) fn ends(&self) -> impl Iterator<Item = f64> {
        let offsets = self.offsets.iter().map(|offset| offset.spec.end());
        self.plays.iter().map(Playback::end).chain(offsets).chain(self.stretches.iter().map(|stretch| stretch.by.end()))
    }

    /// Their order is part of the language.
    pub(crate) fn apply(&self, staging: &Staging, timeline: &mut Timeline) {
        let (Staging { rig, travel, .. }, Timeline { poses, spins, squashes, .. }) = (*staging, timeline);
        self.plays.iter().for_each(|play| play.apply(&rig.scene, travel, poses));
        spins.extend(self.offsets.iter().filter_map(|offset| animate::apply(offset, travel, poses)));
        self.stretches.iter().for_each(|spec| stretch::apply(staging, spec, poses));
        if let Some(ball) = &rig.ball {
            ball.deform(squashes, poses);
        }
    }
}
