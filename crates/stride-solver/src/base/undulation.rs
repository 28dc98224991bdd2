//! `slither` and `swim`. As a base they only lay the body out straight; the wave comes with the bend, over the layers.

use stride_motion::bend::{Wave, beat_seconds};

use super::Timeline;
use crate::rig::Rig;
use crate::rig::outstretched::Outstretched;
use crate::spec::Medium;
use crate::{Problem, spec};

/// A snake's wavelength is this share of its length, but spans at least so many bones and so many times its girth.
const WINDING: f64 = 0.4;
const FEWEST_BONES: f64 = 5.0;
const FEWEST_GIRTHS: f64 = 7.0;
/// Its track is this share of a wavelength wide, and so crosses its way at about 45 degrees.
const TRACK: f64 = 0.33;
/// A fish carries one wave. An eel, whose girth is under this share of its length, has a wave of this share.
const SLENDER: f64 = 0.08;
const EEL_WAVE: f64 = 0.65;
/// A tail sweeps this share of a wavelength.
const SWEEP: f64 = 0.2;

/// An actor's `slither` or `swim`, with all that was left out filled in.
pub(crate) struct Undulation<'a> {
    pub(crate) medium: Medium,
    pub(crate) body: &'a Outstretched,
    pub(crate) wave: Wave,
}

impl<'a> Undulation<'a> {
    pub(super) fn new(rig: &'a Rig, spec: &spec::Undulation) -> Result<Self, Problem> {
        let body = rig.outstretched().ok_or_else(|| {
            let word = if spec.medium == Medium::Ground { "slither" } else { "swim" };
            Problem::error(
                spec.origin,
                format!("`{word}` needs a chain of bones that lies level, and this rig has none"),
            )
            .hint("declare one from nose to tail, as in `chain body { through: [(0, 0.1m, -i * 0.2m) for i in 0..9] }`")
        })?;
        let (length, bones) = (body.spine.length(), body.spine.links() as f64);
        let (usual, width) = match spec.medium {
            Medium::Ground => {
                let shortest = (FEWEST_BONES * length / bones).max(FEWEST_GIRTHS * body.girth);
                (shortest.clamp(WINDING * length, length), TRACK)
            }
            Medium::Water => (length * if body.girth < SLENDER * length { EEL_WAVE } else { 1.0 }, SWEEP),
        };
        let wavelength = spec.wavelength.unwrap_or(usual);
        let wave = Wave { length: wavelength, width: spec.width.unwrap_or(width * wavelength.min(length)) };
        if wavelength < 2.0 * length / bones {
            let message = format!("a wave of {wavelength:.3}m is too short for bones of {:.3}m", length / bones);
            return Err(Problem::error(spec.origin, message).hint("a wavelength must span two bones or more"));
        }
        Ok(Self { medium: spec.medium, body, wave })
    }

    /// How long it takes to repeat at a steady speed.
    pub(super) fn seconds(&self, speed: f64) -> f64 {
        match self.medium {
            Medium::Ground => self.wave.length / speed,
            Medium::Water => beat_seconds(self.body.spine.length(), self.wave, speed),
        }
    }

    /// An idle clip keeps all but the body's length: a jaw, a tongue or fins.
    pub(super) fn straighten(&self, timeline: &mut Timeline) {
        let Outstretched { pose: straight, joints, .. } = self.body;
        match timeline.walk.take() {
            Some(_) => timeline.poses.iter_mut().for_each(|pose| joints.iter().for_each(|&it| pose[it] = straight[it])),
            None => timeline.poses.fill(straight.clone()),
        }
    }
}
