//! How fast to go at each point of a path: as asked, but slower in bends, and easing from rest and to it.

use stride_motion::signal::blur;

use super::Mover;
use crate::world::path::Path;

/// The path is looked at this often, in the body's sizes, and no more than so many times.
const GRAIN: f64 = 0.1;
const MOST_SAMPLES: f64 = 200_000.0;
/// However tight a bend, it keeps this share of its speed.
const CRAWL: f64 = 0.15;
/// However fast it is to go, it gets there in this many beats.
const LONGEST_RUN_UP: f64 = 5.0;
/// Acceleration itself comes on over this many beats each way, so that nothing jerks.
const SOFTENING: f64 = 1.0;
/// The shortest way still has room to speed up and to slow down.
const FEWEST_SAMPLES: f64 = 8.0;

/// A path to be gone along.
pub(super) struct Pacing<'a> {
    pub(super) path: &'a Path,
    pub(super) mover: &'a Mover,
    /// The distance from which each speed is wanted, in order. The first is 0.
    pub(super) speeds: &'a [(f64, f64)],
    /// Whether it is moving at its start, and at its end.
    pub(super) moving: [bool; 2],
}

impl Pacing<'_> {
    /// The distance at each frame, from 0 to the path's length. With more than `most` frames, how many there would be.
    pub(super) fn distances(&self, fps: f64, most: f64) -> Result<Vec<f64>, f64> {
        let (speeds, length) = (self.profile(), self.path.length);
        let gap = length / (speeds.len() - 1) as f64;
        let mut times = vec![0.0];
        for [from, to] in speeds.array_windows() {
            times.push(times[times.len() - 1] + gap / from.midpoint(*to));
        }
        let (seconds, radius) = (times[times.len() - 1], (SOFTENING * self.mover.beat() * fps).round());
        let frames = (seconds * fps).round().max(1.0);
        if frames + 4.0 * radius > most {
            return Err(frames + 4.0 * radius);
        }
        let at = |frame: f64| {
            let time = frame / frames * seconds;
            let sample = times.partition_point(|&at| at <= time).clamp(1, times.len() - 1) - 1;
            let (span, within) = (times[sample + 1] - times[sample], time.clamp(0.0, seconds) - times[sample]);
            let (from, to) = (speeds[sample], speeds[sample + 1]);
            // Beyond an end, it goes on at its speed there.
            let beyond = (time - time.clamp(0.0, seconds)) * if time < 0.0 { from } else { to };
            gap * sample as f64 + within * (from + (to - from) * within / span / 2.0) + beyond
        };
        let pad = radius as usize;
        let rough: Vec<f64> = (0..=frames as usize + 4 * pad).map(|frame| at(frame as f64 - 2.0 * radius)).collect();
        let [lead, tail] = self.moving.map(|is_moving| if is_moving { 2 * pad } else { pad });
        let soft = &blur(&rough, pad)[lead..rough.len() - tail];
        let (first, last) = (soft[0], soft[soft.len() - 1]);
        Ok(soft.iter().map(|distance| (distance - first) / (last - first) * length).collect())
    }

    /// The speed at even distances, with both ends.
    fn profile(&self) -> Vec<f64> {
        let Self { path, mover, .. } = *self;
        let count = (path.length / (GRAIN * mover.size)).ceil().clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        let (gap, agility) = (path.length / count, mover.agility);
        let limit = |sample: usize| {
            let distance = gap * sample as f64;
            let wanted = self.speeds[self.speeds.partition_point(|&(from, _)| from <= distance).max(1) - 1].1;
            // Over about a step, as a kink that is shorter is stepped across.
            let [behind, ahead] = [-0.5, 0.5].map(|way| path.at(distance + way * mover.size).1);
            let radius = mover.size / (ahead - behind).abs().max(1e-9);
            let bend = (agility.grip * mover.gravity * radius).sqrt().min(agility.turn_rate / mover.beat() * radius);
            wanted.min(bend.max(CRAWL * wanted))
        };
        let mut speeds: Vec<f64> = (0..=count as usize).map(limit).collect();
        let fastest = speeds.iter().copied().fold(0.0, f64::max);
        let thrust = (agility.thrust * mover.gravity).max(fastest / (LONGEST_RUN_UP * mover.beat()));
        for is_moving in self.moving {
            speeds[0] *= f64::from(is_moving);
            for sample in 1..speeds.len() {
                speeds[sample] = speeds[sample].min((speeds[sample - 1].powi(2) + 2.0 * thrust * gap).sqrt());
            }
            speeds.reverse();
        }
        speeds
    }
}
