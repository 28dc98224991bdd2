//! What plays at each frame, and the pose that it gives.

use stride_scene::{NodeId, Pose};

use super::Cycles;
use super::take::Take;
use crate::curve::smoothstep;
use crate::locomotion::idle_pose;
use crate::locomotion::route::Route;
use crate::locomotion::signal::{blur, slope};
use crate::locomotion::study::Study;

/// What plays at one frame.
pub(super) struct Mix<'a> {
    /// Those with some weight.
    pub(super) takes: Vec<(&'a Take, f64)>,
    pub(super) clock: f64,
    /// How much of the clips' motion shows, the rest being the standing pose.
    pub(super) amplitude: f64,
    /// How much of that shows, the rest being the idle clip.
    pub(super) moving: f64,
}

/// Where one leg is in its stride: after which of its events, and how far toward the next.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) event: i64,
    share: f64,
}

impl Cycles {
    pub(super) fn mixes(
        &self,
        study: &Study,
        route: &Route,
        weights: &[Vec<f64>],
        pace: &[f64],
        phases: &[f64],
    ) -> Vec<Mix<'_>> {
        let slowest = self.takes.iter().map(Take::speed).fold(f64::INFINITY, f64::min);
        let moving = |pace: &f64| if study.idle.is_some() { smoothstep(pace / (0.3 * slowest)) } else { 1.0 };
        let moving = blur(&pace.iter().map(moving).collect::<Vec<_>>(), route.radius(0.35));
        let amplitude = |(frame, rate): (usize, f64)| {
            let own: f64 = self.takes.iter().zip(weights).map(|(take, weights)| take.stride * weights[frame]).sum();
            let share = pace[frame] / (rate * route.fps * own).max(1e-9);
            // Short steps lift and roll less, but not in proportion.
            if self.exact { 1.0 } else { 1.0 - (1.0 - (share / 0.95).min(1.0)).powi(2) }
        };
        let amplitude =
            blur(&slope(phases).into_iter().enumerate().map(amplitude).collect::<Vec<_>>(), route.radius(0.25));
        let mix = |frame: usize| Mix {
            takes: self
                .takes
                .iter()
                .zip(weights)
                .map(|(take, weights)| (take, weights[frame]))
                .filter(|(_, weight)| *weight > 1e-6)
                .collect(),
            clock: phases[frame],
            amplitude: amplitude[frame],
            moving: moving[frame],
        };
        route.frames().map(mix).collect()
    }

    /// In a blend, each leg is sampled at its own time in each clip, so that stance is only ever mixed with stance.
    pub(super) fn pose(&self, study: &Study, route: &Route, frame: usize, mix: &Mix) -> Pose {
        let limbs = study.creature.iter().flat_map(|creature| &creature.limbs);
        let sample = |take: &Take| {
            let cycle = &study.cycles[take.cycle].0;
            let mut pose = cycle.pose(take.clip_phase(mix.clock));
            for (leg, limb) in limbs.clone().enumerate().filter(|_| mix.takes.len() > 1) {
                let (index, share) = cycle.locate(take.clip_phase(mix.progress(leg).clock_in(take, leg)));
                let between = |node: NodeId| cycle.poses[index][node].mix(&cycle.poses[index + 1][node], share);
                limb.nodes.iter().for_each(|&node| pose[node] = between(node));
            }
            pose
        };
        let (mut pose, mut total) = (sample(mix.takes[0].0), mix.takes[0].1);
        for &(take, weight) in &mix.takes[1..] {
            total += weight;
            pose.blend(&sample(take), weight / total);
        }
        if mix.amplitude < 1.0 - 1e-9 {
            pose.blend(&self.stand, 1.0 - mix.amplitude);
        }
        if let Some(idle) = study.idle.as_ref().filter(|_| mix.moving < 1.0 - 1e-9) {
            pose.blend(&idle_pose(idle, route, frame), 1.0 - mix.moving);
        }
        pose
    }
}

impl Mix<'_> {
    pub(super) fn progress(&self, leg: usize) -> Progress {
        let total: f64 = self.takes.iter().map(|(_, weight)| weight).sum();
        let at =
            |event: i64| self.takes.iter().map(|(take, weight)| take.event(leg, event) * weight).sum::<f64>() / total;
        // Uneven strides in one clip put the first guess a few events out at most.
        let guess = (2.0 * (self.clock - at(0))).clamp(-1e15, 1e15) as i64;
        let reach = 2 * self.takes.iter().map(|(take, _)| take.strides as i64).max().unwrap_or(1);
        let event = (guess - reach..=guess + reach).rfind(|&event| at(event) <= self.clock).unwrap_or(guess);
        Progress { event, share: (self.clock - at(event)) / (at(event + 1) - at(event)).max(1e-9) }
    }
}

impl Progress {
    /// What the clock would read if this take played alone.
    pub(super) fn clock_in(self, take: &Take, leg: usize) -> f64 {
        let (from, to) = (take.event(leg, self.event), take.event(leg, self.event + 1));
        from + (to - from) * self.share
    }
}
