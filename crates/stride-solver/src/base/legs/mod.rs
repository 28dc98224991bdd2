//! Legged motion: cycles, idling and stepping.
//!
//! The travel is padded into a [`Passage`]. Then [`cycles`] or [`step`] gives a base pose for each frame and a plan
//! for each foot, both as if the ground were level. Planting comes later, once the layers have changed the poses.

mod cadence;
mod clock;
mod cycles;
mod footprints;
mod habit;
mod jump;
mod repertoire;
mod sequence;
mod step;
mod stoop;
mod take;
mod trunk;

use std::sync::Arc;

use glam::DVec3;
use stride_anatomy::Cycle;
use stride_motion::legs::{Creature, Limb};
use stride_motion::passage::Passage;
use stride_motion::plant::FootPlan;
use stride_scene::notes::LegNote;
use stride_scene::{NodeId, Pose};

use self::cycles::Cycles;
use self::repertoire::ClipChoice;
pub(crate) use self::repertoire::{Repertoire, Repertoires};
use self::step::Stepper;
pub(crate) use self::take::PlayedTake;
use super::Staging;
use super::jump::Heave;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::StrideSource;
use crate::{Origin, Problem, spec};

/// How one actor walks.
pub(crate) struct Walker {
    repertoire: Arc<Repertoire>,
    means: Means,
}

enum Means {
    Cycles(Cycles),
    Step(Box<Stepper>),
    /// It has only a clip to stand in.
    Idle,
}

/// Base poses and a plan of contacts, over a whole passage. The poses are turned as the repertoire's are.
pub(crate) struct Walk {
    pub(crate) repertoire: Arc<Repertoire>,
    pub(crate) passage: Passage,
    pub(crate) poses: Vec<Pose>,
    /// One for each leg, or none at all if the feet are not planted.
    pub(crate) feet: Vec<FootPlan>,
    /// The block that warnings point at.
    pub(crate) origin: Origin,
    /// A factor on the body's tilt and lean.
    pub(crate) tilt: f64,
    /// Whether the poses bend the knees, and do not leave that to planting.
    pub(crate) keeps_knees: bool,
}

impl Walker {
    /// None if the actor has no cycle, idle or step, or if there is an error.
    pub(super) fn new(
        rig: &Rig,
        repertoires: &Repertoires,
        actor: &spec::Actor,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        // Legs that are directed, and are given no other means, step.
        let has_legs = || repertoires.at_rest(rig).limbs().len() > 1;
        let has_means = !actor.cycles.is_empty() || !actor.wheels.is_empty() || actor.bounce.is_some();
        let has_means = has_means || actor.undulation.is_some();
        let script = actor.script.as_ref().filter(|_| actor.step.is_none() && !has_means && has_legs());
        let step =
            script.map(|script| spec::Step { origin: script.origin, ..spec::Step::default() }).or(actor.step.clone());
        if actor.cycles.is_empty() && step.is_none() && actor.idle.is_none() {
            return None;
        }
        let cycles: Vec<_> = actor.cycles.iter().map(|cycle| cycles::resolve(rig, cycle, problems)).collect();
        let idle = actor.idle.as_ref().map(|name| rig.clip(name).or_report(problems));
        let choice = ClipChoice {
            cycles: cycles.into_iter().collect::<Option<_>>()?,
            first_is_backward: matches!(
                actor.cycles.first(),
                Some(spec::Cycle { stride: StrideSource::Given(..0.0), .. })
            ),
            adapts: actor.cycles.iter().all(|cycle| cycle.plant && matches!(cycle.stride, StrideSource::Measured)),
            idle: idle.map_or(Some(None), |found| found.map(Some))?,
        };
        let repertoire = repertoires.of(rig, choice.clone());
        if !repertoire.problems.is_empty() {
            problems.extend(repertoire.problems.iter().cloned());
            return None;
        }
        let means = match &step {
            Some(step) => Means::Step(Box::new(Stepper::new(rig, &repertoire, step, problems)?)),
            None if actor.cycles.is_empty() => Means::Idle,
            None => Means::Cycles(Cycles::new(rig, &repertoire, &choice, &actor.cycles, problems)?),
        };
        Some(Self { repertoire, means })
    }

    /// One that only stands as the repertoire does.
    pub(super) fn standing(repertoire: Arc<Repertoire>) -> Self {
        Self { repertoire, means: Means::Idle }
    }

    pub(super) fn repertoire(&self) -> Arc<Repertoire> {
        self.repertoire.clone()
    }

    /// The speed of its first cycle.
    pub(super) fn own_speed(&self) -> Option<f64> {
        match &self.means {
            Means::Cycles(cycles) => Some(cycles.own_speed()),
            Means::Step(_) | Means::Idle => None,
        }
    }

    /// How long one stride lasts at a steady speed or, standing, one round of the idle clip.
    pub(super) fn loop_seconds(&self, speed: f64, gravity: f64) -> f64 {
        let idle = self.repertoire.idle.as_ref().map(|idle| idle.period);
        match (&self.means, &self.repertoire.creature, idle) {
            (_, _, Some(idle)) if speed == 0.0 => idle,
            (Means::Cycles(cycles), ..) => cycles.loop_seconds(speed),
            (Means::Step(stepper), Some(creature), _) => stepper.loop_seconds(creature, speed, gravity),
            _ => idle.unwrap_or(1.0),
        }
    }

    /// Where the actor is when its even distance is this. They differ only with a stride bone.
    pub(crate) fn advance(&self, distance: f64) -> f64 {
        match &self.means {
            Means::Cycles(cycles) => cycles.advance(&self.repertoire, distance),
            Means::Step(_) | Means::Idle => distance,
        }
    }

    pub(crate) fn leg_notes(&self, rig: &Rig) -> Vec<LegNote> {
        let name = |node: NodeId| rig.scene[node].name.clone();
        let note = |(limb, &own): (&Limb, &Option<f64>)| {
            let stretch = [limb.stretch, own].into_iter().flatten().reduce(|a, b| a * b);
            LegNote { hip: name(limb.leg.hip()), foot: name(limb.leg.foot), stretch }
        };
        self.repertoire.limbs().iter().zip(&self.repertoire.own_stretches).map(note).collect()
    }

    fn walk(&self, staging: &Staging) -> Walk {
        match (&self.means, &self.repertoire.creature) {
            (Means::Cycles(cycles), _) => cycles.walk(staging, &self.repertoire),
            (Means::Step(stepper), Some(creature)) => stepper.walk(staging, &self.repertoire, creature),
            _ => self.stand(staging),
        }
    }

    /// The idle clip alone. Its feet are planted if the actor stays where it is.
    fn stand(&self, staging: &Staging) -> Walk {
        let (passage, repertoire) = (staging.passage(0.0), self.repertoire.clone());
        let poses: Vec<Pose> = passage.frames().map(|frame| repertoire.standing(&passage, frame)).collect();
        let stays = passage.spots.iter().all(|spot| *spot == passage.spots[0]);
        let feet = |creature: &Creature| {
            let plan = |free| FootPlan { free, contacts: vec![passage.frames()], clearance: 0.0 };
            creature.placements(&staging.rig.scene, &poses).into_iter().map(plan).collect()
        };
        let feet = repertoire.creature.as_ref().filter(|_| stays).map_or_else(Vec::new, feet);
        Walk { repertoire, passage, poses, feet, origin: staging.actor.name.origin, tilt: 1.0, keeps_knees: true }
    }
}

impl Walk {
    /// Whether it has feet to plant, so that planting gives the poses that are shown.
    pub(crate) fn is_planted(&self) -> bool {
        !self.feet.is_empty() && self.repertoire.creature.is_some()
    }

    /// With what a `do` asks of the body over its feet.
    pub(super) fn directed(mut self, staging: &Staging, heaves: &[Heave]) -> Self {
        if staging.actor.script.is_some() {
            stoop::before_starts(staging, &mut self);
            jump::heave(staging, &mut self, heaves);
            stoop::for_gestures(staging, &mut self);
        }
        self
    }

    /// The poses that are shown, turned back: the layers know the rig only as it was made.
    pub(super) fn shown(&self, rig: &Rig) -> Vec<Pose> {
        let mut poses = self.poses[self.passage.shown.clone()].to_vec();
        poses.iter_mut().for_each(|pose| rig.reorient(pose, -self.repertoire.yaw, DVec3::ZERO));
        poses
    }
}

/// The idle clip plays by time, and a loop holds a whole number of it.
fn idle_pose(idle: &Cycle, passage: &Passage, frame: usize) -> Pose {
    let duration = passage.time(passage.shown.end - 1);
    let period = if passage.looping { duration / (duration / idle.period).round().max(1.0) } else { idle.period };
    idle.pose(passage.time(frame) / period)
}
