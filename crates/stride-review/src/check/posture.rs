//! Faults of a whole body that walks: it floats, is torn apart or lies on its side.
//!
//! A clip that does not walk may fly, fall to pieces or lie down as it likes.

use glam::{DAffine3, DVec3};
use stride_anatomy::Body;
use stride_scene::Pose;

use super::{Examination, Finding, Kind};
use crate::motion::Peak;

/// Feet that all stay this far off the ground float, in leg lengths.
const FLOAT: f64 = 0.05;
/// The same for a bare skeleton, whose joints are above the soles that it lacks.
const BARE_FLOAT: f64 = 0.2;
/// Feet that keep within this band of heights, in leg lengths, for this many seconds are in no jump.
const HOVERING: (f64, f64) = (0.25, 1.5);
/// A bone is torn once it is longer than when it stands by this share of a leg, and by its own length.
const TORN: f64 = 0.25;
/// The most that a body leans over its feet, in radians.
const TOPPLED: f64 = 1.1;
/// A body that is down for a while is judged only if it goes this many leg lengths.
const GOING: f64 = 2.0;
/// So many frames show what a body is like for most of a clip.
const SAMPLES: usize = 32;

impl Examination<'_> {
    pub(super) fn posture(&self) -> Vec<Finding> {
        let is_baked_walk = self.actor.note.as_ref().is_some_and(|note| !note.legs.is_empty());
        let walks = is_baked_walk || self.moved.stride.is_some();
        let Some(body) = self.actor.anatomy.as_ref().filter(|body| walks && !body.legs.is_empty()) else {
            return Vec::new();
        };
        let times = self.motion.times.iter().step_by(self.motion.times.len().div_ceil(SAMPLES));
        let samples: Vec<(f64, Vec<DAffine3>)> = times
            .map(|&time| (time, Pose::at(self.player.scene, &self.moved.clip, time).world(self.player.scene)))
            .collect();
        let stand = body.stand.world(self.player.scene);
        [self.float(body), self.torn(body, &stand, &samples), self.toppled(body, &stand, &samples)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn float(&self, body: &Body) -> Option<Finding> {
        let (times, feet) = (&self.motion.times, &self.moved.feet);
        let lowest = |frame: usize| feet.iter().map(|foot| foot.heights[frame]).fold(f64::INFINITY, f64::min);
        let heights: Vec<f64> = (0..times.len()).map(lowest).collect();
        let span = times.partition_point(|&time| time < times[0] + HOVERING.1);
        let mut worst = Peak::default();
        for (frame, heights) in heights.windows(span).enumerate().step_by(span.div_ceil(8)) {
            let (low, high) = heights.iter().fold((f64::MAX, f64::MIN), |(low, high), &at| (low.min(at), high.max(at)));
            if high - low < HOVERING.0 * body.scale() || span == times.len() {
                worst.raise(low, times[frame]);
            }
        }
        let limit = if self.actor.bare { BARE_FLOAT } else { FLOAT } * body.scale();
        Some(Finding::new(Kind::Float, &self.actor.name, worst, limit))
    }

    fn torn(&self, body: &Body, stand: &[DAffine3], samples: &[(f64, Vec<DAffine3>)]) -> Option<Finding> {
        let is_limb =
            |joint: &_| *joint != body.root && !self.player.scene.ancestors(body.root).any(|above| above == *joint);
        let tears = body.joints().filter(is_limb).filter_map(|joint| {
            let parent = body.parent(joint)?;
            let length =
                |world: &[DAffine3]| world[joint.index()].translation.distance(world[parent.index()].translation);
            let peak = median(samples, |world| length(world) - length(stand));
            Some(Finding::new(
                Kind::Torn,
                &self.player.scene[joint].name,
                peak,
                (TORN * body.scale()).max(length(stand)),
            ))
        });
        let is_stretchy = self.keeps_volume() || self.actor.legs.iter().any(|limb| limb.stretch.is_some());
        tears.filter(|_| !is_stretchy).max_by(|a, b| (a.value - a.limit).total_cmp(&(b.value - b.limit)))
    }

    fn toppled(&self, body: &Body, stand: &[DAffine3], samples: &[(f64, Vec<DAffine3>)]) -> Option<Finding> {
        let rise = |world: &[DAffine3]| {
            body.legs.iter().map(|leg| world[leg.hip().index()].translation - leg.foot_at(world)).sum::<DVec3>()
        };
        // The hips of a body that is slung between its legs say little of the way up, and a crawl's legs trail.
        let stands_tall = rise(stand).y > 0.3 * body.scale() * body.legs.len() as f64;
        let tilt = |world: &[DAffine3]| rise(world).normalize_or(DVec3::Y).angle_between(DVec3::Y);
        let is_always = samples.iter().all(|(_, world)| tilt(world) > TOPPLED);
        let is_judged = self.actor.note.is_some() && (is_always || self.moved.distance() > GOING * body.scale());
        (stands_tall && is_judged)
            .then(|| Finding::new(Kind::Toppled, &self.actor.name, median(samples, tilt), TOPPLED))
    }
}

fn median(samples: &[(f64, Vec<DAffine3>)], measure: impl Fn(&[DAffine3]) -> f64) -> Peak {
    let mut peaks: Vec<Peak> =
        samples.iter().map(|(time, world)| Peak { value: measure(world), time: *time }).collect();
    peaks.sort_by(|a, b| a.value.total_cmp(&b.value));
    peaks[peaks.len() / 2]
}
