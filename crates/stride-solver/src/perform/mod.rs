//! Making one actor's motion in one shot, phase by phase.

mod figure;
mod plant;
mod springs;

use stride_motion::plant::Planted;
use stride_motion::travel::Travel;
use stride_scene::notes::ActorNote;
use stride_scene::{Ground, NodeId};

use self::springs::Springs;
use crate::base::legs::{Repertoires, Walker};
use crate::base::{Base, Staging, Timeline};
use crate::layers::Layers;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, Curve, Place};
use crate::travel::Course;
use crate::world::path::Path;
use crate::{Problem, travel};

/// An actor steps onto what is this share of its height above it, about the knee, and passes under the rest.
const KNEE_HIGH: f64 = 0.4;
/// However small, it takes an ordinary stair, in metres, for a step.
const A_STAIR: f64 = 0.25;

/// An actor whose names have been looked up, and whose clips have been measured.
pub(crate) struct Performer<'a> {
    pub(crate) actor: &'a spec::Actor,
    pub(crate) rig: &'a Rig,
    /// The bone that carries the travel instead of the top node.
    pub(crate) root: Option<NodeId>,
    shot: &'a spec::Shot,
    course: Course<'a>,
    base: Base<'a>,
    layers: Layers<'a>,
    springs: Springs<'a>,
}

/// What an actor did in one shot. Nodes are its rig's.
pub(crate) struct Performance {
    pub(crate) travel: Travel,
    pub(crate) timeline: Timeline,
    pub(crate) plants: Vec<Planted>,
}

impl<'a> Performer<'a> {
    /// The phases after the first, which is [`Performer::travel`].
    pub(crate) fn perform(&self, mut travel: Travel, ground: &Ground, problems: &mut Vec<Problem>) -> Performance {
        self.settle(&mut travel, ground, problems);
        let staging = Staging { rig: self.rig, shot: self.shot, actor: self.actor, travel: &travel, ground };
        let mut timeline = self.base.timeline(&staging, problems);
        self.layers.apply(&staging, &mut timeline);
        let repertoire = timeline.walk.as_ref().map(|walk| walk.repertoire.clone());
        let plants = plant::feet(&staging, &self.layers, &mut timeline, problems);
        let planted = repertoire.as_ref().and_then(|it| it.creature.as_ref()).filter(|_| !plants.is_empty());
        figure::apply(self.rig, planted, &mut timeline);
        self.springs.apply(&staging, &plants, &mut timeline.poses, problems);
        Performance { travel, timeline, plants }
    }

    /// Whatever has an error is left out, so that the rest can still be checked.
    pub(crate) fn new(
        actor: &'a spec::Actor,
        shot: &'a spec::Shot,
        (rig, repertoires): (&'a Rig, &Repertoires),
        path: Option<&'a Path>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let base = Base::new(rig, repertoires, actor, problems);
        let course = Course::new(actor, path, base.walker.as_ref().and_then(Walker::own_speed), problems);
        let layers = Layers::new(rig, actor, problems);
        let springs = Springs::new(rig, actor, problems);
        let root = actor.root.as_ref().and_then(|root| rig.bone(root).or_report(problems));
        problems.extend(standing_cycle(actor));
        Self { actor, rig, root, shot, course, base, layers, springs }
    }

    /// How long the shot must last for its sake; none if nothing about it ends.
    pub(crate) fn seconds(&self) -> Option<f64> {
        let actor = self.actor;
        let steps = actor.step.iter().flat_map(|step| step.length.iter().chain(&step.height));
        let curves = actor.side.iter().chain(&actor.facing).chain(steps).map(Curve::end);
        let ends = curves.chain(self.layers.ends()).chain(self.base.seconds(self.shot)).chain([self.course.seconds()]);
        ends.filter(|&end| end > 0.0).reduce(f64::max)
    }

    /// How long one stride lasts, if it walks, or one turn of its wheels.
    pub(crate) fn stride_seconds(&self) -> Option<f64> {
        self.base.stride_seconds(self.course.mean_speed(), self.shot)
    }

    /// Its travel; on the ground, still at height 0, since the ground is made to fit the travel of all.
    pub(crate) fn travel(&self, frames: usize) -> Result<Travel, Problem> {
        let advance = |distance| self.base.walker.as_ref().map_or(distance, |walker| walker.advance(distance));
        let travel = self.course.travel(self.shot, frames, advance);
        let is_storable = |number: f64| (number as f32).is_finite();
        let numbers = travel.frames.iter().flat_map(|spot| [spot.position.length(), spot.distance, spot.heading]);
        if numbers.into_iter().all(is_storable) { Ok(travel) } else { Err(self.overflow()) }
    }

    fn settle(&self, travel: &mut Travel, ground: &Ground, problems: &mut Vec<Problem>) {
        let headroom = self.rig.bounds.map_or(0.0, |bounds| KNEE_HIGH * bounds.size().y).max(A_STAIR);
        if let Some(time) = travel::settle(travel, ground, self.course.level(), headroom) {
            let message = format!("'{}' is off the edge of the ground at {time:.2}s", self.actor.name.text);
            let hint = "it keeps its height there; enlarge the ground, or move the path";
            problems.push(Problem::warning(self.actor.name.origin, "off-ground", message).hint(hint));
        }
    }

    /// What a check cannot see of it.
    pub(crate) fn note(&self) -> ActorNote {
        let scales_by_hand = self.actor.animate.iter().any(|animate| animate.scale.is_some());
        ActorNote {
            slide: self.actor.expect_slide,
            sink: self.actor.expect_sink,
            legs: self.base.walker.as_ref().map(|walker| walker.leg_notes(self.rig)).unwrap_or_default(),
            keeps_volume: (self.rig.ball.is_some() || self.actor.squashes()) && !scales_by_hand,
        }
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
    let cycle = actor.cycles.first().filter(|_| !moves && actor.facing.is_none() && actor.idle.is_none())?;
    let message = format!("'{}' goes nowhere, so its cycle does not play", actor.name.text);
    Some(
        Problem::warning(cycle.origin, "goes-nowhere", message)
            .hint("give the actor a `speed:`, or a path to `follow:`"),
    )
}
