//! Making one actor's motion in one shot, phase by phase.

mod bend;
mod company;
mod convoy;
mod figure;
mod hands;
mod look;
mod mover;
mod plant;
mod props;
mod springs;
mod travel;

use stride_motion::plant::Planted;
use stride_motion::travel::Travel;
use stride_scene::NodeId;
use stride_scene::notes::ActorNote;

pub(crate) use self::company::{Blocking, Company, Footage};
use self::hands::Hold;
use self::springs::Springs;
use crate::Problem;
use crate::base::legs::Repertoires;
use crate::base::{Base, Staging, Timeline};
use crate::layers::Layers;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, Curve, Deed, Place};
use crate::travel::{Course, Cue, Itinerary, Roll, Whereabouts};
use crate::world::path::Path;

/// An actor whose names have been looked up, and whose clips have been measured.
pub(crate) struct Performer<'a> {
    pub(crate) actor: &'a spec::Actor,
    pub(crate) rig: &'a Rig,
    /// The bone that carries the travel instead of the top node.
    pub(crate) root: Option<NodeId>,
    shot: &'a spec::Shot,
    course: Course<'a>,
    /// In place of the course, once its `do` has been worked out.
    itinerary: Option<Itinerary>,
    base: Base<'a>,
    layers: Layers<'a>,
    springs: Springs<'a>,
}

/// What an actor did in one shot. Nodes are its rig's.
pub(crate) struct Performance {
    pub(crate) travel: Travel,
    pub(crate) timeline: Timeline,
    pub(crate) plants: Vec<Planted>,
    /// The frame at which each step of its `do` begins.
    pub(crate) steps: Vec<usize>,
    holds: Vec<Hold>,
}

impl<'a> Performer<'a> {
    /// The phases after its travel, which its [`Company`] has worked out and set on the ground.
    fn perform(
        &self,
        (travel, cues): (Travel, Vec<Cue>),
        (roll, whereabouts): (&Roll, &Whereabouts),
        problems: &mut Vec<Problem>,
    ) -> Performance {
        let (&Self { rig, shot, actor, .. }, repertoire) = (self, self.base.repertoire());
        let staging =
            Staging { rig, shot, actor, travel: &travel, cues: &cues, ground: whereabouts.ground, begins: 0.0 };
        let mut timeline = self.base.timeline(&staging, !self.layers.is_empty(), problems);
        self.layers.apply(&staging, &mut timeline);
        plant::prepare(&staging, &self.layers, &mut timeline);
        let bent = bend::apply(&staging, self.base.undulation.as_ref(), &mut timeline);
        let plants = plant::feet(&staging, bent.as_ref(), &mut timeline, problems);
        look::apply(&staging, repertoire, (roll, whereabouts), &mut timeline.poses, problems);
        let grips = hands::work(&staging, repertoire, whereabouts.props, &mut timeline.poses, problems);
        figure::apply(
            rig,
            repertoire.and_then(|it| it.creature.as_ref()).filter(|_| !plants.is_empty()),
            &mut timeline,
        );
        self.springs.apply(&staging, &plants, &mut timeline.poses, problems);

        let holds = grips.iter().map(|grip| grip.hold(&staging, &timeline.poses)).collect();
        let steps = cues.chunk_by(|a, b| a.action == b.action).map(|cues| cues[0].frames.start).collect();
        Performance { travel, timeline, plants, steps, holds }
    }

    /// Whatever has an error is left out, so that the rest can still be checked. `is_level` says that there is no ground.
    pub(crate) fn new(
        actor: &'a spec::Actor,
        (shot, is_level): (&'a spec::Shot, bool),
        (rig, repertoires): (&'a Rig, &Repertoires),
        path: Option<&'a Path>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let base = Base::new((rig, repertoires), actor, (shot, is_level), problems);
        let course = Course::new(actor, path, base.own_speed(), problems);
        let layers = Layers::new(rig, actor, |play| base.takes.contains_key(&play), problems);
        let springs = Springs::new(rig, actor, problems);
        let root = actor.root.as_ref().and_then(|root| rig.bone(root).or_report(problems));
        problems.extend(standing_cycle(actor));
        Self { actor, rig, root, shot, course, itinerary: None, base, layers, springs }
    }

    /// How long the shot must last for its sake; none if nothing about it ends.
    fn seconds(&self) -> Option<f64> {
        let actor = self.actor;
        let steps = actor.step.iter().flat_map(|step| step.length.iter().chain(&step.height));
        let curves = [&actor.side, &actor.facing, &actor.turning].into_iter().flatten().chain(steps).map(Curve::end);
        let frames = match &self.itinerary {
            Some(itinerary) => Some(itinerary.spots.len() - 1),
            None => self.take_cues().last().map(|cue| cue.frames.end),
        };
        let curves = curves.chain(frames.map(|frames| frames as f64 / self.shot.fps));
        let ends = curves.chain(self.layers.ends()).chain(self.base.seconds(self.shot)).chain([self.course.seconds()]);
        ends.filter(|&end| end > 0.0).reduce(f64::max)
    }

    /// How long one stride lasts, if it walks, or one turn of its wheels.
    fn stride_seconds(&self) -> Option<f64> {
        self.base.stride_seconds(self.course.mean_speed(), self.shot)
    }

    /// What a check cannot see of it.
    pub(crate) fn note(&self) -> ActorNote {
        let scales_by_hand = self.actor.animate.iter().any(|animate| animate.scale.is_some());
        // One that bounces stands on its whole underside, which spreads as it squashes.
        let walker = self.base.walker.as_ref().filter(|_| self.actor.bounce.is_none());
        ActorNote {
            slide: self.actor.expect_slide.or_else(|| self.spreading()),
            sink: self.actor.expect_sink,
            legs: walker.map(|walker| walker.leg_notes(self.rig)).unwrap_or_default(),
            keeps_clear: self.actor.avoid.is_some() || self.actor.script.is_some(),
            keeps_volume: (self.rig.ball.is_some() || self.actor.squashes()) && !scales_by_hand,
        }
    }

    /// How far the edge of a planted foot may move, if a jump squashes it wider.
    fn spreading(&self) -> Option<f64> {
        /// Half a foot's length, and the slide that a check always allows, in leg lengths.
        const HALF_A_FOOT: f64 = 0.2;
        const USUAL: f64 = 0.01;
        let squash = |deed: &Deed| if let Deed::Jump(jump) = deed { jump.squash } else { None };
        let flattest = self.actor.deeds().filter_map(squash).reduce(f64::min)?;
        let spread = flattest.sqrt().recip() - flattest.sqrt();
        Some((USUAL + HALF_A_FOOT * spread) * self.base.repertoire()?.creature.as_ref()?.length)
    }

    pub(crate) fn overflow(&self) -> Problem {
        let message = format!("the motion of '{}' is too large to store", self.actor.name.text);
        Problem::error(self.actor.name.origin, message)
            .hint("look for a length, a speed or a factor that is far too big")
    }
}

/// A cycle is played by distance, so one that is never moved shows a single pose.
fn standing_cycle(actor: &spec::Actor) -> Option<Problem> {
    let moves = matches!(actor.place, Place::Path(_)) || actor.pace.is_some() || actor.side.is_some();
    let moves =
        moves || actor.hitch.is_some() || actor.turning.is_some() || actor.script.is_some() || !actor.plays.is_empty();
    let cycle = actor.cycles.first().filter(|_| !moves && actor.facing.is_none() && actor.idle.is_none())?;
    let message = format!("'{}' goes nowhere, so its cycle does not play", actor.name.text);
    Some(
        Problem::warning(cycle.origin, "goes-nowhere", message)
            .hint("give the actor a `speed:`, or a path to `follow:`"),
    )
}
