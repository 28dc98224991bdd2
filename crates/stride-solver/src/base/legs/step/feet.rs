//! The path of a foot from footprint to footprint, and its roll.

use glam::{DQuat, DVec2, DVec3};
use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::plant::FootPlan;
use stride_motion::signal::{arch, smoothstep};
use stride_motion::space::Placement;

use super::{Beat, Stepper};
use crate::base::legs::footprints::Footprint;
use crate::base::legs::habit::Habit;

/// How a kind of foot goes through a swing. Each pair is the value in a walk, and what a run adds to it.
struct Footwork {
    /// In a full step forward, in radians with the toes down: the pitch at lift-off, the most that is added in the
    /// air, and the pitch at landing.
    peel: f64,
    curl: [f64; 2],
    strike: [f64; 2],
    /// The pitches at lift-off and at landing in a full step backward.
    backward: [f64; 2],
    /// How much the lift is skewed toward the start, as a heel kicks up behind.
    early: [f64; 2],
}
/// A long foot lands on its heel or, going backward, on its toes.
const FLAT: Footwork =
    Footwork { peel: 0.85, curl: [0.25, 0.6], strike: [-0.3, 0.21], backward: [-0.15, 0.4], early: [0.25, 0.35] };
/// A hoof or a paw flicks back, and lands level.
const TIPTOE: Footwork =
    Footwork { peel: 0.55, curl: [0.9, 0.0], strike: [0.0; 2], backward: [0.0; 2], early: [0.2, 0.0] };

/// The height of a swing in leg lengths: in a walk, and what a run adds. A person's foot skims the ground.
const SKIMMING: [f64; 2] = [0.045, 0.1];
const HIGH_STEPPING: [f64; 2] = [0.13, 0.1];
/// A runner's heel rises by this much more for each unit of effort, up to that of a sprint.
const HEEL_KICK: f64 = 0.05;
const SPRINT: f64 = 6.0;
/// A full step, from one footprint to the next, in leg lengths.
const FULL_STEP: f64 = 1.3;
/// A short step lifts less, and so does one with less than this share of its usual time, but each by half at most.
const HURRIED: f64 = 1.0 / 1.2;
/// The shares of an ordinary contact, and of this one at most, that go to peeling the heel and to lowering the toes.
const PEELING: [f64; 2] = [0.45, 0.6];
const LOWERING: [f64; 2] = [0.2, 0.4];
/// A runner's foot leaves and lands at this share of its mean speed: the leg is too short to wait for it.
const ON_THE_MOVE: f64 = 0.45;
/// The share of a swing in which the toes straighten.
const STRAIGHTENING: f64 = 0.35;

/// All that one foot does.
pub(super) struct Steps {
    pub(super) plan: FootPlan,
    /// For each frame, the bend at the ball of the foot that keeps the toes on the ground.
    pub(super) toe_bends: Vec<f64>,
}

/// A foot at one frame, in the world.
#[derive(Clone, Copy, Default)]
struct FootState {
    plan: DVec2,
    heading: f64,
    lift: f64,
    /// Positive with the toes down.
    pitch: f64,
    toe_bend: f64,
}

pub(super) fn steps(
    stepper: &Stepper,
    creature: &Creature,
    passage: &Passage,
    beats: &[Beat],
    leg: usize,
    prints: &[Footprint],
) -> Steps {
    let (foot, home) = (&stepper.stance.feet[leg], stepper.stance.homes[leg]);
    let standing = |print: &Footprint| FootState { plan: print.plan, heading: print.heading, ..FootState::default() };
    // Before its first footprint and after its last, which are far outside the shot, it goes along with the body.
    let carried = |frame: usize| {
        let (plan, heading) = passage.carried(frame as f64, home);
        FootState { plan, heading, ..FootState::default() }
    };
    let mut states: Vec<FootState> = passage.frames().map(carried).collect();
    for print in prints {
        states[print.frames.clone()].fill(standing(print));
    }
    for pair in prints.windows(2) {
        let swing = Swing::new(stepper, creature, passage, beats[pair[0].frames.end], leg, &pair[0], &pair[1]);
        swing.roll(&mut states);
        swing.fly(&mut states);
    }

    let place = |(frame, state): (usize, &FootState)| {
        let (pitch, turn) =
            (DQuat::from_rotation_x(state.pitch), DQuat::from_rotation_y(state.heading - passage.spots[frame].heading));
        let pivot = if state.pitch > 0.0 { foot.ball } else { foot.heel };
        let ground = passage.to_local(frame, DVec3::new(state.plan.x, 0.0, state.plan.y));
        let position = ground.with_y(home.y + state.lift) + turn * (pivot - pitch * pivot);
        let pointed = creature.limbs[leg].leg.pointed;
        Placement { position, rotation: if pointed { DQuat::IDENTITY } else { turn * pitch * foot.rotation } }
    };
    let free = states.iter().enumerate().map(place).collect();
    let contacts = prints.iter().map(|print| print.frames.clone()).collect();
    Steps {
        plan: FootPlan { free, contacts, clearance: 0.0 },
        toe_bends: states.iter().map(|state| state.toe_bend).collect(),
    }
}

/// One swing, with the rolls before and after it.
struct Swing<'a> {
    stepper: &'a Stepper,
    from: &'a Footprint,
    to: &'a Footprint,
    running: f64,
    flat: bool,
    /// The frames that an ordinary contact lasts at this beat.
    stance: f64,
    height: f64,
    early: f64,
    /// The pitch at lift-off, the most that is added in the air, and the pitch at landing.
    peel: f64,
    curl: f64,
    strike: f64,
}

impl<'a> Swing<'a> {
    fn new(
        stepper: &'a Stepper,
        creature: &Creature,
        passage: &Passage,
        beat: Beat,
        leg: usize,
        from: &'a Footprint,
        to: &'a Footprint,
    ) -> Self {
        let (limb, flat, running) = (&creature.limbs[leg], stepper.stance.feet[leg].flat, beat.running);
        let (moved, length) = (to.plan - from.plan, limb.leg.length);
        let forward =
            (moved.dot(DVec2::from_angle(-from.heading).rotate(DVec2::Y)) / (FULL_STEP * length)).clamp(-1.0, 1.0);
        let leisure = (to.frames.start - from.frames.end + 1) as f64 / ((1.0 - beat.duty) / beat.rate * passage.fps);
        let size = (0.5 + 0.5 * moved.length() / stepper.stance.sweep).min(1.0) * (leisure / HURRIED).clamp(0.5, 1.0);
        let usual = match flat && Habit::of(creature).walks_on_a_line {
            true => SKIMMING[0] + (SKIMMING[1] + HEEL_KICK * beat.effort.min(SPRINT)) * running,
            false => HIGH_STEPPING[0] + HIGH_STEPPING[1] * running,
        };
        let time = passage.time(passage.as_shown(from.frames.end));
        let (work, at_pace) = (if flat { FLAT } else { TIPTOE }, |[walk, run]: [f64; 2]| walk + run * running);
        let pitches = match forward < 0.0 {
            true => [work.backward[0], 0.0, work.backward[1]],
            false => [work.peel, at_pace(work.curl), at_pace(work.strike)],
        };
        let ([peel, curl, strike], early) = (pitches.map(|pitch| pitch * forward.abs()), at_pace(work.early));
        let height = stepper.spec.height.as_ref().map_or(usual * length * size, |height| height.at(time));
        Self {
            stepper,
            from,
            to,
            running,
            flat,
            stance: beat.duty / beat.rate * passage.fps,
            height,
            early,
            peel,
            curl,
            strike,
        }
    }

    /// Peels the heel before the swing, and lowers the foot after it.
    fn roll(&self, states: &mut [FootState]) {
        let (last, first) = (self.from.frames.end - 1, self.to.frames.start);
        let peeling = (PEELING[0] * self.stance).min(PEELING[1] * self.from.frames.len() as f64);
        for frame in self.from.frames.clone() {
            states[frame].pitch += self.peel * (1.0 - (last - frame) as f64 / peeling).max(0.0).powi(2);
            states[frame].toe_bend = states[frame].pitch.max(0.0) * f64::from(self.flat);
        }
        let lowering = (LOWERING[0] * self.stance).min(LOWERING[1] * self.to.frames.len() as f64);
        for frame in self.to.frames.clone() {
            states[frame].pitch = self.strike * (1.0 - smoothstep((frame - first) as f64 / lowering));
        }
    }

    fn fly(&self, states: &mut [FootState]) {
        let (spec, last, first) = (&self.stepper.spec, self.from.frames.end - 1, self.to.frames.start);
        for (frame, state) in states.iter_mut().enumerate().take(first).skip(last + 1) {
            let share = (frame - last) as f64 / (first - last) as f64;
            let eased = smoothstep(share) + (share - smoothstep(share)) * ON_THE_MOVE * self.running;
            let progress = spec.swing.as_ref().map_or(eased, |swing| swing.at(share));
            let early = share + self.early * share * (1.0 - share);
            // It peaks at 1, a third of the way.
            let kick = 6.75 * share * (1.0 - share).powi(2);
            *state = FootState {
                plan: self.from.plan.lerp(self.to.plan, progress),
                heading: self.from.heading + (self.to.heading - self.from.heading) * smoothstep(share),
                lift: self.height * spec.lift.as_ref().map_or_else(|| arch(early), |lift| lift.at(share)),
                pitch: self.peel + (self.strike - self.peel) * smoothstep(share) + self.curl * kick * (1.0 - share),
                toe_bend: self.peel.max(0.0) * f64::from(self.flat) * (1.0 - smoothstep(share / STRAIGHTENING)),
            };
        }
    }
}
