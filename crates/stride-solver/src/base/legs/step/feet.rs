//! The path of a foot from footprint to footprint, and its roll.

use glam::{DQuat, DVec2, DVec3};

use super::{Beat, Stepper};
use crate::curve::smoothstep;
use crate::locomotion::creature::Creature;
use crate::locomotion::plan::{FootPlan, Footprint, Placement};
use crate::locomotion::route::Route;
use crate::locomotion::signal::arch;

/// All that one foot does.
pub(super) struct Steps {
    pub(super) plan: FootPlan,
    /// For each frame, the bend at the ball of the foot that keeps the toes on the ground.
    pub(super) toe_bends: Vec<f64>,
}

/// A foot at one frame, in the world.
#[derive(Clone, Copy, Default)]
struct State {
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
    route: &Route,
    beats: &[Beat],
    leg: usize,
    prints: &[Footprint],
) -> Steps {
    let (foot, home) = (&stepper.stance.feet[leg], stepper.stance.homes[leg]);
    let standing = |print: &Footprint| State { plan: print.plan, heading: print.heading, ..State::default() };
    // Before its first footprint and after its last, which are far outside the take, it goes along with the body.
    let carried = |frame: usize| {
        let (plan, heading) = route.carried(frame as f64, home);
        State { plan, heading, ..State::default() }
    };
    let mut states: Vec<State> = route.frames().map(carried).collect();
    for print in prints {
        states[print.frames.clone()].fill(standing(print));
    }
    for pair in prints.windows(2) {
        let step = Step::new(stepper, creature, route, beats[pair[0].frames.end], leg, &pair[0], &pair[1]);
        step.roll(&mut states);
        step.swing(&mut states);
    }

    let place = |(frame, state): (usize, &State)| {
        let (pitch, turn) =
            (DQuat::from_rotation_x(state.pitch), DQuat::from_rotation_y(state.heading - route.spots[frame].heading));
        let pivot = if state.pitch > 0.0 { foot.ball } else { foot.heel };
        let ground = route.to_local(frame, DVec3::new(state.plan.x, 0.0, state.plan.y));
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
struct Step<'a> {
    stepper: &'a Stepper,
    from: &'a Footprint,
    to: &'a Footprint,
    running: f64,
    flat: bool,
    /// The frames that an ordinary contact lasts at this beat.
    stance: f64,
    height: f64,
    /// The pitch at lift-off, the most that is added in the air, and the pitch at landing.
    peel: f64,
    curl: f64,
    strike: f64,
}

impl<'a> Step<'a> {
    fn new(
        stepper: &'a Stepper,
        creature: &Creature,
        route: &Route,
        beat: Beat,
        leg: usize,
        from: &'a Footprint,
        to: &'a Footprint,
    ) -> Self {
        let (limb, flat, running) = (&creature.limbs[leg], stepper.stance.feet[leg].flat, beat.running);
        let (moved, length) = (to.plan - from.plan, limb.leg.length);
        let forward = (moved.dot(DVec2::from_angle(-from.heading).rotate(DVec2::Y)) / (1.3 * length)).clamp(-1.0, 1.0);
        // A short step lifts less, and so does a hurried one.
        let leisure = (to.frames.start - from.frames.end + 1) as f64 / ((1.0 - beat.duty) / beat.rate * route.fps);
        let size = (0.5 + 0.5 * moved.length() / stepper.stance.sweep).min(1.0) * (1.2 * leisure).clamp(0.5, 1.0);
        let usual = match (creature.is_biped(), flat) {
            (true, true) => 0.045 + (0.1 + 0.05 * beat.effort.min(6.0)) * running,
            _ => 0.13 + 0.1 * running,
        };
        let time = route.time(route.within_take(from.frames.end));
        let (peel, curl, strike) = match flat {
            // Going backward, a foot lands on its toes.
            true if forward < 0.0 => (0.15 * forward, 0.0, -0.4 * forward),
            true => (0.85 * forward, (0.25 + 0.6 * running) * forward, -0.3 * forward * (1.0 - 0.7 * running)),
            false => (0.55 * forward.max(0.0), 0.9 * forward.max(0.0), 0.0),
        };
        let height = stepper.spec.height.as_ref().map_or(usual * length * size, |height| height.at(time));
        Self { stepper, from, to, running, flat, stance: beat.duty / beat.rate * route.fps, height, peel, curl, strike }
    }

    /// Peels the heel before the swing, and lowers the foot after it.
    fn roll(&self, states: &mut [State]) {
        let (last, first) = (self.from.frames.end - 1, self.to.frames.start);
        let peeling = (0.45 * self.stance).min(0.6 * self.from.frames.len() as f64);
        for frame in self.from.frames.clone() {
            states[frame].pitch += self.peel * (1.0 - (last - frame) as f64 / peeling).max(0.0).powi(2);
            states[frame].toe_bend = states[frame].pitch.max(0.0) * f64::from(self.flat);
        }
        let lowering = (0.2 * self.stance).min(0.4 * self.to.frames.len() as f64);
        for frame in self.to.frames.clone() {
            states[frame].pitch = self.strike * (1.0 - smoothstep((frame - first) as f64 / lowering));
        }
    }

    fn swing(&self, states: &mut [State]) {
        let (spec, last, first) = (&self.stepper.spec, self.from.frames.end - 1, self.to.frames.start);
        for (frame, state) in states.iter_mut().enumerate().take(first).skip(last + 1) {
            let share = (frame - last) as f64 / (first - last) as f64;
            // A runner's foot leaves and lands on the move: the leg is too short to wait for it.
            let eased = smoothstep(share) + (share - smoothstep(share)) * 0.45 * self.running;
            let progress = spec.swing.as_ref().map_or(eased, |swing| swing.at(share));
            // The lift peaks early, as a heel kicks up behind.
            let early = share + (if self.flat { 0.25 + 0.35 * self.running } else { 0.2 }) * share * (1.0 - share);
            let kick = 6.75 * share * (1.0 - share).powi(2);
            *state = State {
                plan: self.from.plan.lerp(self.to.plan, progress),
                heading: self.from.heading + (self.to.heading - self.from.heading) * smoothstep(share),
                lift: self.height * spec.lift.as_ref().map_or_else(|| arch(early), |lift| lift.at(share)),
                pitch: self.peel + (self.strike - self.peel) * smoothstep(share) + self.curl * kick * (1.0 - share),
                toe_bend: self.peel.max(0.0) * f64::from(self.flat) * (1.0 - smoothstep(share / 0.35)),
            };
        }
    }
}
