//! Walking with no clip.

mod appendages;
mod feet;
mod gait;
mod reactive;
mod rhythm;
mod stance;
mod sway;

use std::sync::Arc;

use glam::{DVec2, DVec3};
use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::signal::{blur, runs, slope};

use self::appendages::Appendages;
use self::gait::Pattern;
use self::stance::RestStance;
use super::cadence::{Cadence, LEAST_GRAVITY};
use super::footprints::{Footprint, LEAST_STEP, LONGEST_SIDESTEP, drop_needless_steps, widening};
use super::habit::Habit;
use super::{Repertoire, Walk, clock};
use crate::Problem;
use crate::base::Staging;
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::spec::{self, Gait};

/// The padding of a passage, in the slowest strides: enough for a whole plant and, in a loop, for the filters to
/// settle too. A giant's strides count as no fewer than this many a second.
const PADDING: f64 = 1.5;
const LOOP_PADDING: f64 = 3.0;
const GIANT_RATE: f64 = 0.4;
/// The travel is backward if its cosine with the body's front is below this.
const BACKWARD: f64 = -0.3;
/// One gait gives way to the next over this share of the slowest stride, each way.
const CHANGING: f64 = 0.35;
/// A stride needs this many frames to show.
const FEWEST_FRAMES: f64 = 4.0;
/// A gait begins to be a run when its duty is below the first of these, and is wholly one this much lower.
const RUNNING: (f64, f64) = (0.55, 0.2);
/// The Froude number of an ordinary walk.
const ORDINARY_WALK: f64 = 0.15;

/// An actor's `step`.
pub(super) struct Stepper {
    spec: spec::Step,
    stance: RestStance,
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
    pub(super) fn new(
        rig: &Rig,
        repertoire: &Repertoire,
        spec: &spec::Step,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let Some(creature) = repertoire.creature.as_ref().filter(|creature| creature.limbs.len() > 1) else {
            let found = if repertoire.creature.is_some() { "has only one" } else { "shows none" };
            let hint = "name each leg in the rig, as in `leg left { hip: \"Thigh.L\", foot: \"Foot.L\" }`";
            problems.push(
                Problem::error(spec.origin, format!("`step` needs two legs or more, and this rig {found}")).hint(hint),
            );
            return None;
        };
        let (mut phases, known) = (vec![None; creature.limbs.len()], problems.len());
        for (name, phase) in &spec.phases {
            if let Some(leg) = repertoire.leg(rig, name).or_report(problems) {
                phases[leg] = Some(*phase);
            }
        }
        (problems.len() == known).then(|| Self {
            spec: spec.clone(),
            stance: RestStance::new(rig, repertoire, creature),
            appendages: rig.body().map(|body| Appendages::of(body, creature)).unwrap_or_default(),
            phases,
        })
    }

    pub(super) fn loop_seconds(&self, creature: &Creature, speed: f64, gravity: f64) -> f64 {
        let froude = self.froude(speed, gravity);
        let pattern = self.pattern(creature, gait::level(creature, froude), froude);
        self.rate(speed.abs(), 0.0, pattern.duty, 0.0, gravity).recip()
    }

    pub(super) fn walk(&self, staging: &Staging, repertoire: &Arc<Repertoire>, creature: &Creature) -> Walk {
        let gravity = staging.shot.gravity;
        let mut passage = staging.passage(
            if staging.travel.looping { LOOP_PADDING } else { PADDING } / self.slowest_rate(gravity).max(GIANT_RATE),
        );
        if Habit::of(creature).twists_at_waist {
            let directions = passage.directions();
            passage
                .turn_legs(|frame| DVec2::Y * if directions[frame].y < BACKWARD { -1.0 } else { 1.0 }, creature.length);
        }
        let cadence = Cadence { passage: &passage, creature, gravity };
        let pace = cadence.pace(&self.stance.homes);
        let froudes: Vec<f64> = pace.iter().map(|&pace| self.froude(pace, gravity)).collect();
        let levels: Vec<f64> = froudes.iter().map(|&froude| gait::level(creature, froude)).collect();
        let changing = passage.radius(CHANGING / self.slowest_rate(gravity));
        let gradual = blur(&levels, changing).into_iter().zip(blur(&froudes, changing));
        let patterns: Vec<Pattern> =
            gradual.map(|(level, froude)| self.pattern(creature, level, froude.max(0.0))).collect();

        let velocities: Vec<_> = self.stance.homes.iter().map(|&home| passage.velocities(home)).collect();
        let level = |frame: usize| {
            let sideways =
                velocities.iter().map(|leg| leg[frame].x.abs()).fold(0.0, f64::max) * (1.0 - creature.sprawl());
            self.rate(pace[frame], sideways, patterns[frame].duty, passage.time(passage.as_shown(frame)), gravity)
        };
        let rates = match self.spec.length {
            Some(_) => passage.frames().map(level).collect(),
            None => cadence.hurried(level),
        };
        let beat = |frame: usize| Beat {
            rate: rates[frame].min(passage.fps / FEWEST_FRAMES),
            duty: patterns[frame].duty,
            running: ((RUNNING.0 - patterns[frame].duty) / RUNNING.1).clamp(0.0, 1.0),
            effort: (froudes[frame] / ORDINARY_WALK).sqrt(),
        };
        let mut beats: Vec<Beat> = passage.frames().map(beat).collect();

        // A gait with no clock never repeats itself exactly, so a loop takes the clock that it would settle into.
        let prints = match self.spec.gait {
            Gait::Reactive if !passage.looping => reactive::footprints(creature, &self.stance, &passage, &beats, &pace),
            _ => self.footprints(staging, creature, &passage, &patterns, &mut beats),
        };
        let steps: Vec<feet::Steps> = prints
            .iter()
            .enumerate()
            .map(|(leg, prints)| feet::steps(self, creature, &passage, &beats, leg, prints))
            .collect();
        let poses = sway::poses(self, staging, repertoire, creature, &passage, &beats, &steps);
        let feet = steps.into_iter().map(|steps| steps.plan).collect();
        Walk {
            repertoire: repertoire.clone(),
            passage,
            poses,
            feet,
            origin: self.spec.origin,
            tilt: self.spec.tilt.unwrap_or(1.0),
            keeps_knees: false,
        }
    }

    /// Each leg's footprints by the clock: where its home will be part of the way through each contact.
    fn footprints(
        &self,
        staging: &Staging,
        creature: &Creature,
        passage: &Passage,
        patterns: &[Pattern],
        beats: &mut [Beat],
    ) -> Vec<Vec<Footprint>> {
        /// Steps that are asked to be tiny are still taken, down to this share of their length.
        const WORTH_TAKING: f64 = 0.3;
        /// The feet move apart for a sidestep over this, in seconds.
        const WIDENING: f64 = 0.3;
        let mut phases = clock::integrate(passage, &beats.iter().map(|beat| beat.rate).collect::<Vec<_>>());
        let effort: Vec<f64> = beats.iter().map(|beat| beat.effort).collect();
        clock::align_starts(passage, &mut phases, &effort, |frame| {
            patterns[frame].touchdowns[0] + patterns[frame].duty
        });
        if Habit::of(creature).keeps_to_treads && self.spec.length.is_none() {
            let (floor, first) = (staging.floor(passage, creature.length), &patterns[passage.shown.start]);
            let placing = first.touchdowns[0] + self.stance.placing * first.duty;
            clock::lock_to_treads(floor, &mut phases, placing, self.stance.sole_ahead);
        }
        clock::fit_loop(passage, &mut phases, 1.0);
        beats.iter_mut().zip(slope(&phases)).for_each(|(beat, rate)| beat.rate = (rate * passage.fps).max(1e-6));

        let shortest = self.spec.length.iter().flat_map(|length| &length.keys).map(|key| WORTH_TAKING * key.1);
        let least = shortest.fold(LEAST_STEP * creature.length, f64::min);
        let prints = |(leg, &home): (usize, &DVec3)| {
            let velocities = blur(&passage.velocities(home), passage.radius(WIDENING));
            // The small offset keeps a frame that falls exactly on a touchdown on one side of it, lap after lap.
            let is_down = |frame: usize| {
                let duty = patterns[frame].duty.max(beats[frame].rate / passage.fps);
                (phases[frame] - patterns[frame].touchdowns[leg] + 1e-6).rem_euclid(1.0) < duty
            };
            let print = |frames: std::ops::Range<usize>| {
                let when = frames.start as f64 + self.stance.placing * (frames.len() - 1) as f64;
                let sideways = velocities[when as usize].x / beats[when as usize].rate;
                let (plan, heading) =
                    passage.carried(when, home + DVec3::X * widening(creature, &self.stance.homes, leg, sideways));
                Footprint { frames, plan, heading }
            };
            drop_needless_steps(runs(passage.frames().map(is_down)).into_iter().map(print), least)
        };
        self.stance.homes.iter().enumerate().map(prints).collect()
    }

    fn pattern(&self, creature: &Creature, level: f64, froude: f64) -> Pattern {
        /// Every foot must both land and lift.
        const LEAST_DUTY: f64 = 0.05;
        let mut pattern = gait::pattern(creature, self.spec.gait, level, froude);
        pattern.duty = self.spec.duty.map_or(pattern.duty, |duty| duty.clamp(LEAST_DUTY, 1.0 - LEAST_DUTY));
        pattern.touchdowns.iter_mut().zip(&self.phases).for_each(|(own, given)| *own = given.unwrap_or(*own));
        pattern
    }

    /// Animals of any size move alike when this is the same.
    fn froude(&self, speed: f64, gravity: f64) -> f64 {
        speed * speed / (gravity.max(LEAST_GRAVITY) * self.stance.height)
    }

    /// Strides a second when barely moving.
    fn slowest_rate(&self, gravity: f64) -> f64 {
        /// Strides for each radian of a pendulum of the hips' height: about half as fast as the leg swings by itself.
        const AMBLE: f64 = 0.2;
        AMBLE * (gravity.max(LEAST_GRAVITY) / self.stance.height).sqrt()
    }

    /// Strides a second. The stride is Alexander's, as far as the legs can reach.
    fn rate(&self, pace: f64, sideways: f64, duty: f64, time: f64, gravity: f64) -> f64 {
        /// A stride is this many hip heights, times this power of the Froude number.
        const ALEXANDER: (f64, f64) = (2.3, 0.3);
        /// Below this root of the Froude number, it is at a standstill.
        const STANDSTILL: f64 = 0.02;
        let (slowest, froude) = (self.slowest_rate(gravity), self.froude(pace, gravity));
        if let Some(length) = &self.spec.length {
            // The clock runs on at a standstill, so that the feet can settle.
            return (pace / length.at(time).max(1e-6)).max(slowest * (1.0 - froude.sqrt() / STANDSTILL));
        }
        let stride = (ALEXANDER.0 * self.stance.height * libm::pow(froude, ALEXANDER.1)).min(self.stance.sweep / duty);
        (pace / stride.max(1e-9)).max(sideways / (LONGEST_SIDESTEP * self.stance.height)).max(slowest)
    }
}
