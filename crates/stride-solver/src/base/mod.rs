//! Base motions, which cover ground: cycles and gaits, bounces and wheels. They make the timeline that later phases
//! change.

mod bounce;
mod hitch;
mod jump;
mod lean;
pub(crate) mod legs;
mod road;
mod staging;
mod undulation;
mod wheels;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use stride_motion::space::Placement;
use stride_scene::notes::WheelNote;
use stride_scene::{NodeId, Pose};

use self::hitch::Hitch;
use self::legs::{PlayedTake, Repertoire, Repertoires, Walk, Walker};
pub(crate) use self::staging::Staging;
pub(crate) use self::undulation::Undulation;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::rig::ball::Squash;
use crate::{Problem, spec};

/// How one actor covers ground.
pub(crate) struct Base<'a> {
    rig: &'a Rig,
    actor: &'a spec::Actor,
    pub(crate) walker: Option<Walker>,
    pub(crate) undulation: Option<Undulation<'a>>,
    pub(crate) hitch: Option<Hitch>,
    /// Its walker's or, if it has none and needs to know its body, that of its rest pose.
    repertoire: Option<Arc<Repertoire>>,
    /// The plays that have the whole body, as [`spec::Actor::cued_plays`] numbers them.
    pub(crate) takes: BTreeMap<usize, PlayedTake>,
}

/// An actor's motion while it is being made.
#[derive(Default)]
pub(crate) struct Timeline {
    /// One of the rig's scene for each of the travel's frames, in the space of the top node. A walk that only
    /// planting changes keeps its own until then, and this is empty.
    pub(crate) poses: Vec<Pose>,
    pub(crate) spins: Vec<Spin>,
    /// For each pose of a ball that bounces, in the rig's axes.
    pub(crate) squashes: Vec<Squash>,
    /// For each pose or for none, a move of the whole rig that comes after the layers, which would else undo it.
    pub(crate) carriage: Vec<Placement>,
    /// For each pose or for none, the factor on the whole rig's height, about its feet and at constant volume.
    pub(crate) statures: Vec<f64>,
    pub(crate) wheels: Vec<(NodeId, WheelNote)>,
    /// The plan of contacts, until it has been planted.
    pub(crate) walk: Option<Walk>,
}

/// How a node gets from each pose to the next. Poses alone cannot tell a turn of 200 degrees from one of -160, so
/// where the turn is large the output has keys between frames.
pub(crate) struct Spin {
    pub(crate) node: NodeId,
    /// For each gap between frames, an axis in the node's own space times an angle of any size.
    pub(crate) turns: Vec<DVec3>,
}

impl<'a> Base<'a> {
    /// `is_level` says that there is no ground.
    pub(crate) fn new(
        (rig, repertoires): (&'a Rig, &Repertoires),
        actor: &'a spec::Actor,
        (shot, is_level): (&spec::Shot, bool),
        problems: &mut Vec<Problem>,
    ) -> Self {
        let walker = Walker::new(rig, repertoires, actor, problems);
        let needs_body = actor.script.is_some() || !actor.looks.is_empty() || !actor.plays.is_empty();
        let repertoire =
            walker.as_ref().map(Walker::repertoire).or_else(|| needs_body.then(|| repertoires.at_rest(rig)));
        let take = |(number, play): (usize, &spec::Play)| {
            let is_whole =
                play.only.is_none() && actor.wheels.is_empty() && actor.bounce.is_none() && actor.undulation.is_none();
            let clip = &rig.scene.clips[rig.clip(&play.clip).ok().filter(|_| is_whole)?];
            let (is_cued, at) = (actor.script.is_some(), if actor.script.is_some() { 0.0 } else { play.at });
            let is_play = |number: usize| matches!(actor.deeds().nth(number), Some(spec::Deed::Play(_)));
            // One take runs on into the next.
            let fades = match is_cued {
                true => [!is_play(number.wrapping_sub(1)), !is_play(number + 1)],
                false => [at > 0.0, walker.is_some()],
            };
            let take = PlayedTake::new((rig, repertoire.as_ref()?), (clip, play), (-at).max(0.0), fades, shot.fps)?;
            // One that stays where it is is only a layer, on a walk or on level ground.
            (is_cued || take.travels() || walker.is_none() && play.plant && !is_level).then_some((number, take))
        };
        let takes: BTreeMap<usize, PlayedTake> = actor.cued_plays().filter_map(take).collect();
        let walker = walker.or_else(|| repertoire.clone().filter(|_| !takes.is_empty()).map(Walker::standing));
        let undulation = actor.undulation.as_ref().and_then(|spec| Undulation::new(rig, spec).or_report(problems));
        let hitch =
            actor.hitch.as_ref().and_then(|it| Hitch::new(rig, actor, it, walker.is_some()).or_report(problems));
        Self { rig, actor, walker, undulation, hitch, repertoire, takes }
    }

    pub(crate) fn repertoire(&self) -> Option<&Repertoire> {
        self.repertoire.as_deref()
    }

    /// The speed of its first cycle.
    pub(crate) fn own_speed(&self) -> Option<f64> {
        self.walker.as_ref()?.own_speed()
    }

    /// The radius of its largest wheel, and the distance from its last axle to its first.
    pub(crate) fn wheel_sizes(&self) -> Option<(f64, f64)> {
        wheels::sizes(self.rig, self.actor)
    }

    /// When it is over, if it ends by itself.
    pub(crate) fn seconds(&self, shot: &spec::Shot) -> Option<f64> {
        bounce::seconds(self.actor.bounce.as_ref()?, shot)
    }

    /// How long one stride lasts at a steady speed, if it walks, or one turn of its wheels.
    pub(crate) fn stride_seconds(&self, speed: f64, shot: &spec::Shot) -> Option<f64> {
        let seconds = match &self.walker {
            _ if let Some(undulation) = &self.undulation => undulation.seconds(speed),
            Some(walker) => walker.loop_seconds(speed, shot.gravity),
            None => std::f64::consts::TAU * self.wheel_sizes()?.0 / speed,
        };
        seconds.is_normal().then_some(seconds.abs())
    }

    pub(crate) fn timeline(&self, staging: &Staging, is_layered: bool, problems: &mut Vec<Problem>) -> Timeline {
        let heaves = jump::heaves(staging);
        let walk = self.walker.as_ref().map(|walker| walker.sequence(staging, &self.takes).directed(staging, &heaves));
        let poses = match &walk {
            Some(walk) if walk.is_planted() && !is_layered && self.only_walks() => Vec::new(),
            Some(walk) => walk.shown(self.rig),
            None => vec![Pose::rest(&self.rig.scene); staging.travel.frames.len()],
        };
        let mut timeline = Timeline { poses, walk, ..Timeline::default() };
        self.undulation.iter().for_each(|undulation| undulation.straighten(&mut timeline));
        jump::apply(staging, &heaves, &mut timeline);
        if let Some(bounce) = &self.actor.bounce {
            bounce::apply(staging, bounce, &mut timeline, problems);
        }
        wheels::roll(staging, self.hitch.as_ref(), &mut timeline, problems);
        if self.actor.wheels.is_empty() && self.undulation.is_none() {
            if let Some(hitch) = self.hitch.as_ref().filter(|_| self.walker.is_none()) {
                timeline.carriage = hitch.drag(staging.travel);
            }
            self.actor.lean.iter().for_each(|lean| lean::bank(staging, lean, &mut timeline, problems));
        }
        timeline
    }

    fn only_walks(&self) -> bool {
        let Self { actor, rig, undulation, .. } = self;
        actor.bounce.is_none()
            && actor.wheels.is_empty()
            && actor.lean.is_none()
            && undulation.is_none()
            && rig.ball.is_none()
    }
}
