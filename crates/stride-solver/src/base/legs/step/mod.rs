//! Walking with no clip.

mod appendages;
mod feet;
mod gait;
mod life;
mod reactive;
mod stance;

use glam::DVec3;

use self::appendages::Appendages;
use self::gait::Pattern;
use self::stance::Stance;
use super::creature::{Creature, Limb};
use super::plan::{Footprint, drop_needless_steps};
use super::route::{Route, Underfoot};
use super::signal::{blur, runs, slope};
use super::study::Study;
use super::{Walk, clock};
use crate::Problem;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, Gait};
use crate::stage::Stage;

/// An actor's `step`.
pub(super) struct Stepper {
    spec: spec::Step,
    stance: Stance,
    appendages: Appendages,
    /// The touchdown of each leg that `phases` names.
    phases: Vec<Option<f64>>,
}

/// How the walk is going at one frame.
#[derive(Clone, Copy)]
struct Beat {
    /// Strides a second.
    rate: f64,
    /// The share of a stride for which a foot is down.
    duty: f64,
    /// From 0 in a walk to 1 in a gait that leaves the ground.
    running: f64,
    /// The pace as a share of an ordinary walk's.
    effort: f64,
}

impl Stepper {
    pub(super) fn new(rig: &Rig, study: &Study, spec: &spec::Step, problems: &mut Vec<Problem>) -> Option<Self> {
        let Some(creature) = study.creature.as_ref().filter(|creature| creature.limbs.len() > 1) else {
            let found = if study.creature.is_some() { "has only one" } else { "shows none" };
            let hint = "name each leg in the rig, as in `leg left { hip: \"Thigh.L\", foot: \"Foot.L\" }`";
            problems.push(
                Problem::error(spec.origin, format!("`step` needs two legs or more, and this rig {found}")).hint(hint),
            );
            return None;
        };
        let (scene, mut phases, known) = (&rig.scene, vec![None; creature.limbs.len()], problems.len());
        for (name, phase) in &spec.phases {
            let is_named = |limb: &Limb| limb.name(scene) == name.text || scene[limb.leg.hip()].name == name.text;
            let leg = creature.limbs.iter().position(is_named);
            let all = || creature.limbs.iter().map(|limb| limb.name(scene).to_owned()).collect();
            if let Some(leg) = leg.ok_or_else(|| Problem::unknown("leg", name, all())).or_report(problems) {
                phases[leg] = Some(*phase);
            }
        }
        (problems.len() == known).then(|| Self {
            spec: spec.clone(),
            stance: Stance::new(rig, study, creature),
            appendages: Appendages::find(&rig.scene, &study.rest, creature),
            phases,
        })
    }

    pub(super) fn loop_seconds(&self, creature: &Creature, speed: f64, gravity: f64) -> f64 {
        let froude = self.froude(speed, gravity);
        let pattern = self.pattern(creature, gait::level(creature, froude), froude);
        self.rate(speed.abs(), 0.0, pattern.duty, 0.0, gravity).recip()
    }

    pub(super) fn walk(&self, stage: &Stage, study: &Study, creature: &Creature) -> Walk {
        let gravity = stage.take.gravity;
        let mut route =
            Route::new(stage, if stage.travel.looping { 3.0 } else { 1.5 } / self.slowest_rate(gravity).max(0.4));
        if creature.is_biped() {
            let directions = route.directions();
            route.turn_legs(
                |frame| glam::DVec2::Y * if directions[frame].y < -0.3 { -1.0 } else { 1.0 },
                creature.length,
            );
        }
        let pace = route.pace(&self.stance.homes, creature.length);
        let froudes: Vec<f64> = pace.iter().map(|&pace| self.froude(pace, gravity)).collect();
        let levels: Vec<f64> = froudes.iter().map(|&froude| gait::level(creature, froude)).collect();
        let changing = route.radius(0.35 / self.slowest_rate(gravity));
        let gradual = blur(&levels, changing).into_iter().zip(blur(&froudes, changing));
        let patterns: Vec<Pattern> =
            gradual.map(|(level, froude)| self.pattern(creature, level, froude.max(0.0))).collect();

        let velocities: Vec<_> = self.stance.homes.iter().map(|&home| route.velocities(home)).collect();
        let level = |frame: usize| {
            let sideways =
                velocities.iter().map(|leg| leg[frame].x.abs()).fold(0.0, f64::max) * (1.0 - creature.sprawl());
            self.rate(pace[frame], sideways, patterns[frame].duty, route.time(route.within_take(frame)), gravity)
        };
        let rates = match self.spec.length {
            Some(_) => route.frames().map(level).collect(),
            None => route.hurried(creature, level),
        };
        let beat = |frame: usize| Beat {
            rate: rates[frame].min(route.fps / 4.0),
            duty: patterns[frame].duty,
            running: ((0.55 - patterns[frame].duty) / 0.2).clamp(0.0, 1.0),
            effort: (froudes[frame] / 0.15).sqrt(),
        };
        let mut beats: Vec<Beat> = route.frames().map(beat).collect();

        // A gait with no clock never repeats itself exactly, so a loop takes the clock that it would settle into.
        let prints = match self.spec.gait {
            Gait::Reactive if !route.looping => reactive::footprints(creature, &self.stance, &route, &beats, &pace),
            _ => self.footprints(stage, creature, &route, &patterns, &mut beats),
        };
        let steps: Vec<feet::Steps> = prints
            .iter()
            .enumerate()
            .map(|(leg, prints)| feet::steps(self, creature, &route, &beats, leg, prints))
            .collect();
        let poses = life::poses(self, stage, study, creature, &route, &beats, &steps);
        let feet = steps.into_iter().map(|steps| steps.plan).collect();
        Walk { route, poses, feet, origin: self.spec.origin, tilt: self.spec.tilt.unwrap_or(1.0) }
    }

    /// Each leg's footprints by the clock: where its home will be part of the way through each contact.
    fn footprints(
        &self,
        stage: &Stage,
        creature: &Creature,
        route: &Route,
        patterns: &[Pattern],
        beats: &mut [Beat],
    ) -> Vec<Vec<Footprint>> {
        let mut phases = clock::integrate(route, &beats.iter().map(|beat| beat.rate).collect::<Vec<_>>());
        let effort: Vec<f64> = beats.iter().map(|beat| beat.effort).collect();
        clock::align_starts(route, &mut phases, &effort, |frame| patterns[frame].touchdowns[0] + patterns[frame].duty);
        if creature.is_biped() && self.spec.length.is_none() {
            let (floor, first) = (Underfoot::new(stage, route, creature.length), &patterns[route.take.start]);
            let placing = first.touchdowns[0] + self.stance.placing * first.duty;
            clock::lock_to_treads(route, floor, &mut phases, placing, self.stance.sole_ahead, creature.length);
        }
        clock::fit_loop(route, &mut phases, 1.0);
        beats.iter_mut().zip(slope(&phases)).for_each(|(beat, rate)| beat.rate = (rate * route.fps).max(1e-6));

        let shortest = self.spec.length.iter().flat_map(|length| &length.keys).map(|key| 0.3 * key.1);
        let least = shortest.fold(0.04 * creature.length, f64::min);
        let prints = |(leg, &home): (usize, &DVec3)| {
            let velocities = blur(&route.velocities(home), route.radius(0.3));
            // The small offset keeps a frame that falls exactly on a touchdown on one side of it, lap after lap.
            let is_down = |frame: usize| {
                let duty = patterns[frame].duty.max(beats[frame].rate / route.fps);
                (phases[frame] - patterns[frame].touchdowns[leg] + 1e-6).rem_euclid(1.0) < duty
            };
            let print = |frames: std::ops::Range<usize>| {
                let when = frames.start as f64 + self.stance.placing * (frames.len() - 1) as f64;
                let sideways = velocities[when as usize].x / beats[when as usize].rate;
                let (plan, heading) =
                    route.carried(when, home + DVec3::X * creature.widening(&self.stance.homes, leg, sideways));
                Footprint { frames, plan, heading }
            };
            drop_needless_steps(runs(route.frames().map(is_down)).into_iter().map(print), least)
        };
        self.stance.homes.iter().enumerate().map(prints).collect()
    }

    fn pattern(&self, creature: &Creature, level: f64, froude: f64) -> Pattern {
        let mut pattern = gait::pattern(creature, self.spec.gait, level, froude);
        pattern.duty = self.spec.duty.map_or(pattern.duty, |duty| duty.clamp(0.05, 0.95));
        pattern.touchdowns.iter_mut().zip(&self.phases).for_each(|(own, given)| *own = given.unwrap_or(*own));
        pattern
    }

    /// Animals of any size move alike when this is the same.
    fn froude(&self, speed: f64, gravity: f64) -> f64 {
        speed * speed / (gravity.max(0.1) * self.stance.height)
    }

    /// Strides a second when barely moving, which is about half as fast as the leg would swing by itself.
    fn slowest_rate(&self, gravity: f64) -> f64 {
        0.2 * (gravity.max(0.1) / self.stance.height).sqrt()
    }

    /// Strides a second. The stride is Alexander's, as far as the legs can reach.
    fn rate(&self, pace: f64, sideways: f64, duty: f64, time: f64, gravity: f64) -> f64 {
        let (slowest, froude) = (self.slowest_rate(gravity), self.froude(pace, gravity));
        if let Some(length) = &self.spec.length {
            // The clock runs on at a standstill, so that the feet can settle.
            return (pace / length.at(time).max(1e-6)).max(slowest * (1.0 - froude.sqrt() / 0.02));
        }
        let stride = (2.3 * self.stance.height * libm::pow(froude, 0.3)).min(self.stance.sweep / duty);
        (pace / stride.max(1e-9)).max(sideways / (0.6 * self.stance.height)).max(slowest)
    }
}
