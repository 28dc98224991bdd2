//! The clock of an actor's cycles: exactly distance over stride, or adapted to the pace and the stairs.

use glam::DVec3;
use stride_motion::passage::Passage;
use stride_scene::{Bounds, Pose};

use super::Cycles;
use crate::base::Staging;
use crate::base::legs::cadence::Cadence;
use crate::base::legs::clock;
use crate::base::legs::footprints::LONGEST_SIDESTEP;
use crate::base::legs::habit::Habit;

impl Cycles {
    /// `weights` has each clip's weight at each frame, and `senses` is -1 where they play in reverse.
    pub(super) fn exact_clock(&self, passage: &Passage, weights: &[Vec<f64>], senses: &[f64]) -> Vec<f64> {
        let mut phases = vec![0.0; senses.len()];
        for frame in 1..senses.len() {
            let step = passage.spots[frame].distance - passage.spots[frame - 1].distance;
            // Across a reversal the two frames disagree, and the step goes the way of the one that it is like.
            let before = passage.spots[frame].distance - passage.spots[frame.saturating_sub(2)].distance;
            let after = passage.spots[(frame + 1).min(senses.len() - 1)].distance - passage.spots[frame - 1].distance;
            let sense = if step * before > step * after { senses[frame - 1] } else { senses[frame] };
            phases[frame] = phases[frame - 1] + sense * self.rate(weights.iter().map(|clip| clip[frame]), step.abs());
        }
        let start = phases[passage.shown.start];
        phases.iter_mut().for_each(|phase| *phase -= start);
        self.fit_loop(passage, &mut phases, weights);
        phases
    }

    pub(super) fn adaptive_clock(
        &self,
        staging: &Staging,
        cadence: Cadence,
        stand: &Pose,
        weights: &[Vec<f64>],
        pace: &[f64],
    ) -> Vec<f64> {
        let Cadence { passage, creature, .. } = cadence;
        let sideways = passage.velocities(DVec3::ZERO);
        let rate = |frame: usize| {
            let at_frame = || weights.iter().map(|clip| clip[frame]);
            // What no cycle covers of a sideways speed is taken in short steps.
            let covered: f64 =
                self.clips.iter().zip(at_frame()).map(|(clip, weight)| clip.direction.x.abs() * weight).sum();
            self.rate(at_frame(), pace[frame])
                .max(sideways[frame].x.abs() * (1.0 - covered) / (LONGEST_SIDESTEP * creature.length))
        };
        let mut phases = clock::integrate(passage, &cadence.hurried(rate));

        let first = &self.clips[0];
        let leg = (0..creature.limbs.len()).find(|&leg| first.feet[leg].is_some()).unwrap_or(0);
        let event = |frame: usize, index| {
            self.clips.iter().zip(weights).map(|(clip, weights)| clip.event(leg, index) * weights[frame]).sum()
        };
        let effort: Vec<f64> = pace.iter().map(|pace| pace / first.speed()).collect();
        clock::align_starts(passage, &mut phases, &effort, |frame| event(frame, 1));
        if Habit::of(creature).keeps_to_treads {
            let world = stand.world(&staging.rig.scene);
            let soles = creature.limbs.iter().flat_map(|limb| limb.leg.sole.points(&world));
            let ahead = Bounds::of(soles).map_or(0.0, |soles| soles.center().z);
            let placing = f64::midpoint(event(passage.shown.start, 0), event(passage.shown.start, 1));
            clock::lock_to_treads(staging.floor(passage, creature.length), &mut phases, placing, ahead);
        }
        self.fit_loop(passage, &mut phases, weights);
        phases
    }

    fn fit_loop(&self, passage: &Passage, phases: &mut [f64], weights: &[Vec<f64>]) {
        clock::fit_loop(passage, phases, self.strides_in_a_round(|clip| weights[clip][passage.shown.start] > 1e-6));
    }
}
