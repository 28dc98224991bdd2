//! The clock of an actor's cycles: exactly distance over stride, or adapted to the pace and the stairs.

use glam::DVec3;
use stride_scene::Bounds;

use super::Cycles;
use crate::locomotion::clock;
use crate::locomotion::creature::Creature;
use crate::locomotion::route::{Route, Underfoot};
use crate::stage::Stage;

impl Cycles {
    /// `weights` has each take's weight at each frame, and `senses` is -1 where they play in reverse.
    pub(super) fn exact_clock(&self, route: &Route, weights: &[Vec<f64>], senses: &[f64]) -> Vec<f64> {
        let mut phases = vec![0.0; senses.len()];
        for frame in 1..senses.len() {
            let step = route.spots[frame].distance - route.spots[frame - 1].distance;
            // Across a reversal the two frames disagree, and the step goes the way of the one that it is like.
            let before = route.spots[frame].distance - route.spots[frame.saturating_sub(2)].distance;
            let after = route.spots[(frame + 1).min(senses.len() - 1)].distance - route.spots[frame - 1].distance;
            let sense = if step * before > step * after { senses[frame - 1] } else { senses[frame] };
            phases[frame] = phases[frame - 1] + sense * self.rate(weights.iter().map(|take| take[frame]), step.abs());
        }
        let start = phases[route.take.start];
        phases.iter_mut().for_each(|phase| *phase -= start);
        self.fit_loop(route, &mut phases, weights);
        phases
    }

    pub(super) fn adaptive_clock(
        &self,
        stage: &Stage,
        route: &Route,
        creature: &Creature,
        weights: &[Vec<f64>],
        pace: &[f64],
    ) -> Vec<f64> {
        let sideways = route.velocities(DVec3::ZERO);
        let rate = |frame: usize| {
            let at_frame = || weights.iter().map(|take| take[frame]);
            // What no cycle covers of a sideways speed is taken in short steps.
            let covered: f64 =
                self.takes.iter().zip(at_frame()).map(|(take, weight)| take.direction.x.abs() * weight).sum();
            self.rate(at_frame(), pace[frame]).max(sideways[frame].x.abs() * (1.0 - covered) / (0.6 * creature.length))
        };
        let mut phases = clock::integrate(route, &route.hurried(creature, rate));

        let first = &self.takes[0];
        let leg = (0..creature.limbs.len()).find(|&leg| first.feet[leg].is_some()).unwrap_or(0);
        let event = |frame: usize, index| {
            self.takes.iter().zip(weights).map(|(take, weights)| take.event(leg, index) * weights[frame]).sum()
        };
        let effort: Vec<f64> = pace.iter().map(|pace| pace / first.speed()).collect();
        clock::align_starts(route, &mut phases, &effort, |frame| event(frame, 1));
        if creature.is_biped() {
            let world = self.stand.world(&stage.rig.scene);
            let soles = creature.limbs.iter().flat_map(|limb| limb.leg.sole.points(&world));
            let ahead = Bounds::of(soles).map_or(0.0, |soles| soles.center().z);
            let placing = f64::midpoint(event(route.take.start, 0), event(route.take.start, 1));
            let floor = Underfoot::new(stage, route, creature.length);
            clock::lock_to_treads(route, floor, &mut phases, placing, ahead, creature.length);
        }
        self.fit_loop(route, &mut phases, weights);
        phases
    }

    fn fit_loop(&self, route: &Route, phases: &mut [f64], weights: &[Vec<f64>]) {
        clock::fit_loop(route, phases, self.strides_in_a_round(|take| weights[take][route.take.start] > 1e-6));
    }
}
