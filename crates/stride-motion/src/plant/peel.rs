//! Raising the heel of a trailing foot, so that its knee need not straighten nor the hips drop.

use glam::{DQuat, DVec3};

use super::contact::Plant;
use super::leg::LegMotion;
use crate::passage::Passage;
use crate::space::turn_about;

/// The most that is added to the plan's own roll, in radians.
const MOST: f64 = 0.4;
/// The longest that it takes, in seconds.
const LONGEST: f64 = 0.4;
/// Before this share of the peel is there, it could help a leg only by being far too large at the end.
const UNDER_WAY: f64 = 0.3;
/// A foot whose peel brings the ankle nearer the hip by less than this, in leg lengths a radian, stays flat.
const LEAST_GAIN: f64 = 0.03;

/// A turn that is added to a foot's roll, late in its contact.
#[derive(Default)]
pub(super) struct Peel {
    axis: DVec3,
    /// At lift-off, in radians.
    angle: f64,
    /// The frames at which it begins and is whole.
    start: usize,
    end: usize,
}

impl Peel {
    pub(super) fn at(&self, frame: usize) -> DQuat {
        turn_about(self.axis, self.angle * self.share(frame))
    }

    /// As much as keeps the leg at ease through the end of a contact.
    fn needed(leg: &LegMotion, plant: &Plant, passage: &Passage) -> Self {
        let end = plant.frames.end - 1;
        let start = end - (plant.frames.len() / 2).min(passage.radius(LONGEST));
        let ahead = (leg.hips[end] - leg.placed[end].position).with_y(0.0).normalize_or_zero();
        let axis = DVec3::Y.cross(ahead);
        let mut peel = Self { axis, angle: 0.0, start, end };
        let angle = |frame: usize| {
            let (foot, share) = (leg.placed[frame], Some(peel.share(frame)).filter(|&share| share > UNDER_WAY)?);
            let span = leg.hips[frame] - foot.position;
            let toe = foot.rotation * leg.soles.at(frame).lowest(foot.rotation.inverse() * -ahead);
            // How much nearer the hip the ankle comes for each radian.
            let gain = toe.cross(axis).dot(span.normalize_or_zero());
            (gain > LEAST_GAIN * leg.length()).then(|| (span.length() - leg.reaches[frame].easy) / (gain * share))
        };
        peel.angle = (start..=end).filter_map(angle).fold(0.0, f64::max).min(MOST);
        peel
    }

    fn share(&self, frame: usize) -> f64 {
        (frame.saturating_sub(self.start) as f64 / (self.end - self.start).max(1) as f64).powi(3)
    }
}

/// Sets the peel of each contact that ends in a step, once the hips are placed.
pub(super) fn heels(leg: &mut LegMotion, passage: &Passage) {
    for index in 0..leg.plants.len() {
        if !leg.limb.leg.pointed && leg.plants[index].frames.end < leg.free.len() {
            leg.plants[index].peel = Peel::needed(leg, &leg.plants[index], passage);
        }
    }
}
