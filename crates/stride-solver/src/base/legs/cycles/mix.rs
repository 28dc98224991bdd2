//! What plays at each frame, and the pose that it gives.

use smallvec::SmallVec;
use stride_motion::passage::Passage;
use stride_motion::signal::{blur, slope, smoothstep};
use stride_scene::{NodeId, Pose};

use super::Cycles;
use super::clocked::Clocked;
use crate::base::legs::{Repertoire, idle_pose};

/// At this share of the slowest clip's speed, nothing shows of the idle clip.
const UNDER_WAY: f64 = 0.3;
/// Steps of this share of the clip's own length lift and roll in full.
const FULL_STEP: f64 = 0.95;
/// How long the idle clip takes to fade, and the steps to change their size, in seconds: about half a step.
const FADING: f64 = 0.35;
const RESIZING: f64 = 0.25;

/// What plays at one frame.
pub(super) struct Mix<'a> {
    /// Those with some weight.
    pub(super) clips: SmallVec<[(&'a Clocked, f64); 2]>,
    pub(super) clock: f64,
    /// How much of the clips' motion shows, the rest being the standing pose.
    pub(super) amplitude: f64,
    /// How much of that shows, the rest being the idle clip.
    pub(super) moving: f64,
}

/// Where one leg is in its stride: after which of its events, and how far toward the next.
#[derive(Clone, Copy)]
pub(super) struct StridePoint {
    pub(super) event: i64,
    share: f64,
}

impl Cycles {
    pub(super) fn mixes(
        &self,
        repertoire: &Repertoire,
        passage: &Passage,
        weights: &[Vec<f64>],
        pace: &[f64],
        phases: &[f64],
    ) -> Vec<Mix<'_>> {
        let slowest = self.clips.iter().map(Clocked::speed).fold(f64::INFINITY, f64::min);
        let moving =
            |pace: &f64| if repertoire.idle.is_some() { smoothstep(pace / (UNDER_WAY * slowest)) } else { 1.0 };
        let moving = blur(&pace.iter().map(moving).collect::<Vec<_>>(), passage.radius(FADING));
        let amplitude = |(frame, rate): (usize, f64)| {
            let own: f64 = self.clips.iter().zip(weights).map(|(clip, weights)| clip.stride * weights[frame]).sum();
            let share = pace[frame] / (rate * passage.fps * own).max(1e-9);
            // Short steps lift and roll less, but not in proportion.
            if self.exact { 1.0 } else { 1.0 - (1.0 - (share / FULL_STEP).min(1.0)).powi(2) }
        };
        let amplitude =
            blur(&slope(phases).into_iter().enumerate().map(amplitude).collect::<Vec<_>>(), passage.radius(RESIZING));
        let mix = |frame: usize| Mix {
            clips: self
                .clips
                .iter()
                .zip(weights)
                .map(|(clip, weights)| (clip, weights[frame]))
                .filter(|(_, weight)| *weight > 1e-6)
                .collect(),
            clock: phases[frame],
            amplitude: amplitude[frame],
            moving: moving[frame],
        };
        passage.frames().map(mix).collect()
    }

    /// In a blend, each leg is sampled at its own time in each clip, so that stance is only ever mixed with stance.
    pub(super) fn pose(
        &self,
        repertoire: &Repertoire,
        stand: &Pose,
        passage: &Passage,
        frame: usize,
        mix: &Mix,
    ) -> Pose {
        let (limbs, moving) = (repertoire.limbs().iter(), &repertoire.moving);
        let sample = |clip: &Clocked| {
            let cycle = &repertoire.cycles[clip.cycle].0;
            let (index, share) = cycle.locate(clip.clip_phase(mix.clock));
            let mut pose = cycle.poses[index].clone();
            pose.blend_among(moving, &cycle.poses[index + 1], share);
            for (leg, limb) in limbs.clone().enumerate().filter(|_| mix.clips.len() > 1) {
                let (index, share) = cycle.locate(clip.clip_phase(mix.progress(leg).clock_in(clip, leg)));
                let between = |node: NodeId| cycle.poses[index][node].mix(&cycle.poses[index + 1][node], share);
                limb.nodes.iter().for_each(|&node| pose[node] = between(node));
            }
            pose
        };
        let (mut pose, mut total) = (sample(mix.clips[0].0), mix.clips[0].1);
        for &(clip, weight) in &mix.clips[1..] {
            total += weight;
            pose.blend_among(moving, &sample(clip), weight / total);
        }
        if mix.amplitude < 1.0 - 1e-9 {
            pose.blend_among(moving, stand, 1.0 - mix.amplitude);
        }
        if let Some(idle) = repertoire.idle.as_ref().filter(|_| mix.moving < 1.0 - 1e-9) {
            pose.blend_among(moving, &idle_pose(idle, passage, frame), 1.0 - mix.moving);
        }
        pose
    }
}

impl Mix<'_> {
    pub(super) fn progress(&self, leg: usize) -> StridePoint {
        let total: f64 = self.clips.iter().map(|(_, weight)| weight).sum();
        let at =
            |event: i64| self.clips.iter().map(|(clip, weight)| clip.event(leg, event) * weight).sum::<f64>() / total;
        // Uneven strides in one clip put the first guess a few events out at most.
        let guess = (2.0 * (self.clock - at(0))).clamp(-1e15, 1e15) as i64;
        let reach = 2 * self.clips.iter().map(|(clip, _)| clip.strides as i64).max().unwrap_or(1);
        let (mut event, mut from, mut to) = (guess, at(guess), at(guess + 1));
        while to <= self.clock && event < guess + reach {
            (event, from, to) = (event + 1, to, at(event + 2));
        }
        while from > self.clock && event > guess - reach {
            (event, from, to) = (event - 1, at(event - 1), from);
        }
        StridePoint { event, share: (self.clock - from) / (to - from).max(1e-9) }
    }
}

impl StridePoint {
    /// What the clock would read if this clip played alone.
    pub(super) fn clock_in(self, clip: &Clocked, leg: usize) -> f64 {
        let (from, to) = (clip.event(leg, self.event), clip.event(leg, self.event + 1));
        from + (to - from) * self.share
    }
}
