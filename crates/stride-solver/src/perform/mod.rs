//! The pipeline of one actor in one take.

use stride_scene::notes::{ActorNote, WheelNote};
use stride_scene::{Ground, NodeId, Pose};

use crate::animate::Offset;
use crate::bounce::Bounced;
use crate::locomotion::{Plant, Studies, Walker};
use crate::output::Keys;
use crate::path::Route;
use crate::play::Playback;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, Animate, Curve, Place};
use crate::stage::Stage;
use crate::travel::{Course, Travel};
use crate::{Problem, bounce, stretch, wheels};

/// An actor whose names have been looked up, and whose clips have been studied.
pub(crate) struct Role<'a> {
    pub(crate) actor: &'a spec::Actor,
    pub(crate) rig: &'a Rig,
    take: &'a spec::Take,
    course: Course<'a>,
    walker: Option<Walker>,
    plays: Vec<Playback<'a>>,
    offsets: Vec<Offset<'a>>,
    root: Option<NodeId>,
}

/// What an actor did in one take. Nodes are its rig's.
pub(crate) struct Performance {
    pub(crate) travel: Travel,
    pub(crate) keys: Keys,
    pub(crate) plants: Vec<Plant>,
    pub(crate) wheels: Vec<(NodeId, WheelNote)>,
    pub(crate) note: ActorNote,
}

impl<'a> Role<'a> {
    /// Whatever has an error is left out, so that the rest can still be checked.
    pub(crate) fn new(
        actor: &'a spec::Actor,
        take: &'a spec::Take,
        (rig, studies): (&'a Rig, &Studies),
        route: Option<&'a Route>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let walker = Walker::new(rig, studies, actor, problems);
        let course = Course::new(actor, route, walker.as_ref().and_then(Walker::own_speed), problems);
        let plays = actor.plays.iter().filter_map(|play| Playback::new(rig, play, problems)).collect();
        let rest = Pose::rest(&rig.scene);
        let offsets =
            actor.animate.iter().filter_map(|spec| Offset::new(rig, &rest, spec).or_report(problems)).collect();
        let root = actor.root.as_ref().and_then(|root| rig.bone(root).or_report(problems));
        problems.extend(standing_cycle(actor));
        Self { actor, rig, take, course, walker, plays, offsets, root }
    }

    /// How long the take must last for its sake; none if nothing about it ends.
    pub(crate) fn seconds(&self) -> Option<f64> {
        let actor = self.actor;
        let steps = actor.step.iter().flat_map(|step| step.length.iter().chain(&step.height));
        let stretches = actor.stretches.iter().map(|stretch| &stretch.by);
        let curves = actor.side.iter().chain(&actor.facing).chain(steps).chain(stretches).map(Curve::end);
        let layers = self.plays.iter().map(Playback::end).chain(actor.animate.iter().map(Animate::end));
        let bouncing = actor.bounce.as_ref().and_then(|bounce| bounce::seconds(bounce, self.take));
        curves.chain(layers).chain(bouncing).chain([self.course.seconds()]).filter(|&end| end > 0.0).reduce(f64::max)
    }

    /// How long one stride lasts, if it walks, or one turn of its wheels.
    pub(crate) fn stride_seconds(&self) -> Option<f64> {
        let seconds = match &self.walker {
            Some(walker) => walker.loop_seconds(self.course.mean_speed(), self.take.gravity),
            None => wheels::stride(self.rig, self.actor)? / self.course.mean_speed(),
        };
        seconds.is_normal().then_some(seconds.abs())
    }

    /// Its travel; on the ground, still at height 0.
    pub(crate) fn travel(&self, frames: usize) -> Result<Travel, Problem> {
        let advance = |distance| self.walker.as_ref().map_or(distance, |walker| walker.advance(distance));
        let travel = self.course.travel(self.take, frames, advance);
        let is_storable = |number: f64| (number as f32).is_finite();
        let numbers = travel.frames.iter().flat_map(|spot| [spot.position.length(), spot.distance, spot.heading]);
        if numbers.into_iter().all(is_storable) { Ok(travel) } else { Err(self.overflow()) }
    }

    /// Layers the motion in its fixed order, and keys it.
    pub(crate) fn perform(&self, mut travel: Travel, ground: &Ground, problems: &mut Vec<Problem>) -> Performance {
        let &Self { actor, rig, take, .. } = self;
        self.settle(&mut travel, ground, problems);
        let stage = Stage { rig, take, actor, travel: &travel, ground };

        let (mut poses, walk) = match &self.walker {
            Some(walker) => {
                let (poses, walk) = walker.base(&stage);
                (poses, Some((walker, walk)))
            }
            None => (vec![Pose::rest(&rig.scene); travel.frames.len()], None),
        };
        let bounced = actor.bounce.as_ref().map(|bounce| bounce::apply(&stage, bounce, &mut poses, problems));
        let Bounced { squashes, spin } = bounced.unwrap_or_default();
        let (mut spins, wheels) = wheels::roll(&stage, &mut poses, problems);
        spins.extend(spin);
        self.plays.iter().for_each(|play| play.apply(&rig.scene, &travel, &mut poses));
        spins.extend(self.offsets.iter().filter_map(|offset| offset.apply(&travel, &mut poses)));
        stretch::apply(&stage, &mut poses);
        if let Some(ball) = &rig.ball {
            ball.deform(&squashes, &mut poses);
        }
        let plants = walk.map(|(walker, walk)| walker.plant(&stage, walk, &mut poses, problems)).unwrap_or_default();

        let keys = Keys::new(&stage, self.root, poses, spins);
        if !keys.is_finite() {
            problems.push(self.overflow());
        }
        Performance { travel, keys, plants, wheels, note: self.note() }
    }

    fn settle(&self, travel: &mut Travel, ground: &Ground, problems: &mut Vec<Problem>) {
        // It steps onto what is about knee high, and passes under the rest.
        let headroom = self.rig.bounds.map_or(0.0, |bounds| 0.4 * bounds.size().y).max(0.25);
        if let Some(time) = travel.settle(ground, self.course.level(), headroom) {
            let message = format!("'{}' is off the edge of the ground at {time:.2}s", self.actor.name.text);
            let hint = "it keeps its height there; enlarge the ground, or move the path";
            problems.push(Problem::warning(self.actor.name.origin, "off-ground", message).hint(hint));
        }
    }

    fn note(&self) -> ActorNote {
        let scales_by_hand = self.actor.animate.iter().any(|animate| animate.scale.is_some());
        ActorNote {
            slide: self.actor.expect_slide,
            sink: self.actor.expect_sink,
            legs: self.walker.as_ref().map(|walker| walker.leg_notes(self.rig)).unwrap_or_default(),
            keeps_volume: self.rig.ball.is_some() && !scales_by_hand,
        }
    }

    fn overflow(&self) -> Problem {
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
