//! How hard legs must work to keep up with a passage.

use glam::{DVec3, Vec3Swizzles};
use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::signal::{blur, slope};

use super::habit::Habit;

/// Gaits are timed as if there were at least this much gravity, in metres a second squared, or they would stop.
pub(super) const LEAST_GRAVITY: f64 = 0.1;

/// One creature on one passage.
#[derive(Clone, Copy)]
pub(super) struct Cadence<'a> {
    pub(super) passage: &'a Passage,
    pub(super) creature: &'a Creature,
    pub(super) gravity: f64,
}

impl Cadence<'_> {
    /// How fast feet with these homes have to walk, in metres a second. Turning on the spot is walking too.
    pub(super) fn pace(&self, homes: &[DVec3]) -> Vec<f64> {
        /// As if the feet were at least this far from the middle, in leg lengths.
        const TURNING_RADIUS: f64 = 0.4;
        let mut sums = vec![0.0; self.passage.spots.len()];
        for &home in homes {
            sums.iter_mut().zip(self.passage.velocities(home)).for_each(|(sum, velocity)| *sum += velocity.length());
        }
        let radius = TURNING_RADIUS * self.creature.length;
        let pace = |(sum, turning): (f64, f64)| (sum / homes.len().max(1) as f64).max(radius * turning);
        sums.into_iter().zip(self.turning()).map(pace).collect()
    }

    /// Strides a second, from what they would be on the level and the straight. Anyone's shorten where it is steep, so
    /// that the hips need not dip, and none turns or climbs more than the body's habit allows.
    pub(super) fn hurried(&self, level: impl Fn(usize) -> f64) -> Vec<f64> {
        /// Strides quicken by this for each unit of the gradient, up to that of ordinary stairs.
        const QUICKENING: f64 = 0.8;
        const STEEPEST: f64 = 0.5;
        /// They change over about a step, in seconds.
        const EASE: f64 = 0.5;
        let (passage, habit, steps) = (self.passage, Habit::of(self.creature), self.passage.steps());
        let grades: Vec<f64> =
            steps.iter().map(|step| (step.y.abs() / step.xz().length().max(1e-6)).min(STEEPEST)).collect();
        let least = |(step, turning): (&DVec3, f64)| {
            (turning / habit.most_turn).max(step.y.abs() * passage.fps / (habit.most_climb * self.creature.length))
        };
        let least: Vec<f64> = steps.iter().zip(self.turning()).map(least).collect();
        let [grades, least] = [grades, least].map(|signal| blur(&signal, passage.radius(EASE)));
        passage.frames().map(|frame| (level(frame) * (1.0 + QUICKENING * grades[frame])).max(least[frame])).collect()
    }

    /// Radians a second, but no more than the legs can swing, or feet would flutter in a hairpin.
    fn turning(&self) -> Vec<f64> {
        let pendulum = (self.gravity.max(LEAST_GRAVITY) / self.creature.length).sqrt();
        let turns = slope(&self.passage.spots.iter().map(|spot| spot.heading).collect::<Vec<_>>());
        turns.iter().map(|turn| (turn.abs() * self.passage.fps).min(pendulum)).collect()
    }
}
