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
    /// Any that has an error is left out, and so is a play that `is_take`, which is asked as [`spec::Actor::cued_plays`]
    /// numbers them.
    pub(crate) fn new(
        rig: &'a Rig,
        actor: &'a spec::Actor,
        is_take: impl Fn(usize) -> bool,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let has_script = actor.script.is_some();
        let cued = actor.cued_plays().filter(|&(number, _)| !is_take(number));
        let plays = cued.map(|(number, play)| (has_script.then_some(number), play));
        let plays = plays.chain(actor.plays.iter().filter(|_| has_script).map(|play| (None, play)));
        let plays = plays.filter_map(|(action, play)| Playback::new(rig, play, action, problems)).collect();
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
        self.plays
            .iter()
            .filter(|play| play.action.is_none())
            .map(|play| play.spec.at + play.seconds())
            .chain(offsets)
            .chain(self.stretches.iter().map(|stretch| stretch.by.end()))
    }

    /// The actions of a `do` that play a layer, each with its length in seconds.
    pub(crate) fn cued(&self) -> impl Iterator<Item = (usize, f64)> {
        self.plays.iter().filter_map(|play| Some((play.action?, play.seconds())))
    }

    /// Their order is part of the language.
    pub(crate) fn apply(&self, staging: &Staging, timeline: &mut Timeline) {
        let (Staging { rig, travel, .. }, Timeline { poses, spins, squashes, .. }) = (*staging, timeline);
        self.plays.iter().for_each(|play| play.apply(staging, poses));
        spins.extend(self.offsets.iter().filter_map(|offset| animate::apply(offset, travel, poses)));
        self.stretches.iter().for_each(|spec| stretch::apply(staging, spec, poses));
        if let Some(ball) = &rig.ball {
            ball.deform(squashes, poses);
        }
    }
}
