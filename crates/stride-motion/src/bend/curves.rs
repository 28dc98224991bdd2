//! The turns and climbs of a trail, as one body takes them.

use std::ops::Range;

use super::{Following, Trail};
use crate::signal::{blur, slope};

/// Corners are rounded over this share of the trunk.
const ROUNDING: f64 = 0.3;
/// In a turn that is too sharp to follow, each end curls into it by up to this, in radians. That is well under way at
/// this rate, in radians a second, and takes this many seconds to change.
const CURL: f64 = 0.25;
const BRISK_TURN: f64 = 1.5;
const CURLING: f64 = 0.5;
/// The padding that the filters over time need, in seconds.
pub(super) const PADDING: f64 = 1.0;

/// The angles of a way, for each mark, as one body takes them.
pub(super) struct Curves<'a> {
    pub(super) trail: Trail<'a>,
    turned: Vec<f64>,
    pitches: Vec<f64>,
    /// For each frame of the trail's passage, and each metre ahead of the trunk's middle.
    curls: Vec<f64>,
    trunk: Range<f64>,
}

impl<'a> Curves<'a> {
    /// For a trunk with this span of z, which can follow a curve of radius `tightest`. It covers `seconds` more each way.
    pub(super) fn new(following: &Following<'a>, trunk: Range<f64>, tightest: f64, seconds: f64) -> Self {
        let Following { spine, travel, ground, .. } = *following;
        let (trail, length) = (Trail::new(spine, travel, ground, tightest, seconds + PADDING), trunk.end - trunk.start);
        let turned: Vec<f64> = trail.marks.iter().map(|mark| mark.turned).collect();
        let spots = trail.passage.spots.iter().zip(&trail.along);
        let unfollowed: Vec<f64> = spots.map(|(spot, &along)| spot.heading - trail.read(&turned, along)).collect();
        let rates = blur(&slope(&unfollowed), trail.passage.radius(CURLING));
        let curls = rates.iter().map(|rate| CURL * libm::tanh(rate * travel.fps / BRISK_TURN) * 2.0 / length).collect();
        // A high back spans what a low one has to follow.
        let detail =
            if travel.grounded { spine.height.max(spine.length() / spine.links() as f64) } else { ROUNDING * length };
        let turned = blur(&turned, trail.radius((ROUNDING * length).min(tightest)));
        Self { pitches: trail.pitches(detail), turned, curls, trunk, trail }
    }

    /// What gives how far the way is turned from the top node, at a z of the body.
    #[inline]
    pub(super) fn yaws(&self, frame: usize) -> impl Fn(f64) -> f64 {
        let (along, curl, Range { start, end }) = (self.trail.along[frame], self.curls[frame], self.trunk.clone());
        let own = self.trail.read(&self.turned, along);
        move |z| {
            self.trail.read(&self.turned, along + z) - own
                + curl * (z - start.midpoint(end)).clamp(start - end, end - start)
        }
    }

    /// How steeply the way climbs at a z of the body.
    #[inline]
    pub(super) fn pitch(&self, frame: usize, z: f64) -> f64 {
        self.trail.read(&self.pitches, self.trail.along[frame] + z)
    }

    /// Over the trunk.
    pub(super) fn mean_pitch(&self, frame: usize) -> f64 {
        const PLACES: u8 = 6;
        let z = |place: u8| {
            self.trunk.start + (self.trunk.end - self.trunk.start) * (f64::from(place) + 0.5) / f64::from(PLACES)
        };
        (0..PLACES).map(|place| self.pitch(frame, z(place))).sum::<f64>() / f64::from(PLACES)
    }

    /// For each mark, the ground's roll under a body that reaches `aside`, smoothed over `detail`.
    pub(super) fn banks(&self, aside: f64, detail: f64) -> Vec<f64> {
        let banks: Vec<f64> =
            self.trail.marks.iter().map(|mark| self.trail.bank(mark.position, mark.heading, aside)).collect();
        blur(&banks, self.trail.radius(detail.max(aside)))
    }
}
