//! Legged motion: cycles, idling and stepping.
//!
//! All of it shares one pipeline. The travel is padded into a [`Route`]. Then [`cycles`] or [`step`] gives a base
//! pose for each frame and a plan for each foot, both as if the ground were level. Other layers change the poses.
//! Last, [`plant`] fixes the footprints on the real ground, fits the body to them, and bends the legs.

mod clock;
mod creature;
mod cycles;
mod ik;
mod plan;
mod plant;
mod route;
mod signal;
mod step;
mod study;
mod trunk;

use std::sync::Arc;

use glam::DVec3;
use stride_anatomy::Cycle;
use stride_scene::notes::LegNote;
use stride_scene::{NodeId, Pose};

use self::creature::{Creature, reorient};
use self::cycles::Cycles;
use self::plan::FootPlan;
use self::route::Route;
use self::step::Stepper;
pub(crate) use self::study::Studies;
use self::study::{Study, Subject};
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::StrideSource;
use crate::stage::Stage;
use crate::{Origin, Problem, spec};

/// How one actor walks.
pub(crate) struct Walker {
    study: Arc<Study>,
    source: Source,
}

enum Source {
    Cycles(Cycles),
    Step(Box<Stepper>),
    /// It has only a clip to stand in.
    Idle,
}

/// The base motion, over a padded route.
pub(crate) struct Walk {
    route: Route,
    poses: Vec<Pose>,
    /// One for each leg, or none at all if the feet are not planted. A leg with no contacts is left alone.
    feet: Vec<FootPlan>,
    /// The block that warnings point at.
    origin: Origin,
    /// A factor on the body's tilt and lean.
    tilt: f64,
}

/// One plant of one foot.
pub(crate) struct Plant {
    pub(crate) foot: NodeId,
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) place: DVec3,
}

impl Walker {
    /// None if the actor has no cycle, idle or step, or if there is an error.
    pub(crate) fn new(rig: &Rig, studies: &Studies, actor: &spec::Actor, problems: &mut Vec<Problem>) -> Option<Self> {
        if actor.cycles.is_empty() && actor.step.is_none() && actor.idle.is_none() {
            return None;
        }
        let cycles: Vec<_> = actor.cycles.iter().map(|cycle| cycles::resolve(rig, cycle, problems)).collect();
        let idle = actor.idle.as_ref().map(|name| rig.clip(name).or_report(problems));
        let subject = Subject {
            cycles: cycles.into_iter().collect::<Option<_>>()?,
            first_is_backward: matches!(
                actor.cycles.first(),
                Some(spec::Cycle { stride: StrideSource::Given(..0.0), .. })
            ),
            idle: idle.map_or(Some(None), |found| found.map(Some))?,
        };
        let study = studies.of(rig, subject.clone());
        if !study.problems.is_empty() {
            problems.extend(study.problems.iter().cloned());
            return None;
        }
        let source = match &actor.step {
            Some(step) => Source::Step(Box::new(Stepper::new(rig, &study, step, problems)?)),
            None if actor.cycles.is_empty() => Source::Idle,
            None => Source::Cycles(Cycles::new(rig, &study, &subject, &actor.cycles, problems)?),
        };
        Some(Self { study, source })
    }

    /// The speed of its first cycle.
    pub(crate) fn own_speed(&self) -> Option<f64> {
        match &self.source {
            Source::Cycles(cycles) => Some(cycles.own_speed()),
            Source::Step(_) | Source::Idle => None,
        }
    }

    /// How long one stride lasts at a steady speed or, standing, one round of the idle clip.
    pub(crate) fn loop_seconds(&self, speed: f64, gravity: f64) -> f64 {
        let idle = self.study.idle.as_ref().map(|idle| idle.period);
        match (&self.source, &self.study.creature, idle) {
            (_, _, Some(idle)) if speed == 0.0 => idle,
            (Source::Cycles(cycles), ..) => cycles.loop_seconds(speed),
            (Source::Step(stepper), Some(creature), _) => stepper.loop_seconds(creature, speed, gravity),
            _ => idle.unwrap_or(1.0),
        }
    }

    /// Where the actor is when its even distance is this. They differ only with a stride bone.
    pub(crate) fn advance(&self, distance: f64) -> f64 {
        match &self.source {
            Source::Cycles(cycles) => cycles.advance(&self.study, distance),
            Source::Step(_) | Source::Idle => distance,
        }
    }

    pub(crate) fn leg_notes(&self, rig: &Rig) -> Vec<LegNote> {
        let name = |node: NodeId| rig.scene[node].name.clone();
        let limbs = self.study.creature.iter().flat_map(|creature| &creature.limbs);
        let note = |limb: &creature::Limb| LegNote {
            hip: name(limb.leg.hip()),
            foot: name(limb.leg.foot),
            stretch: limb.stretch.map(|(factor, _)| factor),
        };
        limbs.map(note).collect()
    }

    /// A pose for each frame of the take, for other layers to change, and all that planting them needs.
    pub(crate) fn base(&self, stage: &Stage) -> (Vec<Pose>, Walk) {
        let walk = match (&self.source, &self.study.creature) {
            (Source::Cycles(cycles), _) => cycles.walk(stage, &self.study),
            (Source::Step(stepper), Some(creature)) => stepper.walk(stage, &self.study, creature),
            _ => self.stand(stage),
        };
        // The other layers know the rig only as it was made.
        let mut poses = walk.poses[walk.route.take.clone()].to_vec();
        poses.iter_mut().for_each(|pose| reorient(&stage.rig.scene, pose, -self.study.yaw, DVec3::ZERO));
        (poses, walk)
    }

    /// Plants the feet of the finished poses.
    pub(crate) fn plant(
        &self,
        stage: &Stage,
        walk: Walk,
        poses: &mut [Pose],
        problems: &mut Vec<Problem>,
    ) -> Vec<Plant> {
        poses.iter_mut().for_each(|pose| reorient(&stage.rig.scene, pose, self.study.yaw, DVec3::ZERO));
        match &self.study.creature {
            Some(creature) if !walk.feet.is_empty() => plant::plant(stage, creature, walk, poses, problems),
            _ => Vec::new(),
        }
    }

    /// The idle clip alone. Its feet are planted if the actor stays where it is.
    fn stand(&self, stage: &Stage) -> Walk {
        let route = Route::new(stage, 0.0);
        let pose = |frame: usize| self.study.idle.as_ref().map(|idle| idle_pose(idle, &route, frame));
        let poses: Vec<Pose> =
            route.frames().map(|frame| pose(frame).unwrap_or_else(|| self.study.rest.clone())).collect();
        let stays = route.spots.iter().all(|spot| *spot == route.spots[0]);
        let feet = |creature: &Creature| {
            let plan = |free| FootPlan { free, contacts: vec![route.frames()], clearance: 0.0 };
            plant::placements(stage, creature, &poses).into_iter().map(plan).collect()
        };
        let feet = self.study.creature.as_ref().filter(|_| stays).map_or_else(Vec::new, feet);
        Walk { route, poses, feet, origin: stage.actor.name.origin, tilt: 1.0 }
    }
}

/// The idle clip plays by time, and a loop holds a whole number of it.
fn idle_pose(idle: &Cycle, route: &Route, frame: usize) -> Pose {
    let duration = route.time(route.take.end - 1);
    let period = if route.looping { duration / (duration / idle.period).round().max(1.0) } else { idle.period };
    idle.pose(route.time(frame) / period)
}
