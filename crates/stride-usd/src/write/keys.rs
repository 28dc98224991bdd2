//! When to sample tracks, so that USD's straight lines between samples follow them.

use std::collections::HashSet;

use stride_host::{Limit, Limits, Result};
use stride_scene::{Interpolation, Track};

/// The share of a frame within which a key is on it.
const ON_FRAME: f64 = 1e-3;
/// The share of a frame that a step takes, as samples cannot hold.
const STEP: f64 = 0.01;
/// Samples of a cubic curve in each frame.
const CURVE_SAMPLES: f64 = 2.0;

/// A moment of a clip.
#[derive(Clone, Copy)]
pub(super) struct KeyMoment {
    pub(super) seconds: f64,
    /// A whole number if it is on one.
    pub(super) frame: f64,
}

impl KeyMoment {
    /// `rate` is in frames a second.
    pub(super) fn new(seconds: f64, rate: f64) -> Self {
        let frame = seconds * rate;
        let is_on_frame = (frame - frame.round()).abs() <= ON_FRAME + frame * f64::from(f32::EPSILON);
        Self { seconds, frame: if is_on_frame { frame.round() } else { frame } }
    }
}

/// The moments at which to sample some tracks together. `curves` if what is made of them bends between their keys.
pub(super) fn moments<'a>(
    tracks: impl IntoIterator<Item = &'a Track>,
    curves: bool,
    rate: f64,
    limits: &Limits,
) -> Result<Vec<KeyMoment>> {
    let (mut moments, mut seen, mut curved) = (Vec::new(), HashSet::new(), None::<(f64, f64)>);
    for track in tracks.into_iter().filter(|track| seen.insert((track.times.as_ptr(), track.interpolation as u8))) {
        let keys = track.times.iter().map(|&time| KeyMoment::new(time.into(), rate));
        moments.extend(keys.clone());
        if track.interpolation == Interpolation::Step {
            let held = keys.skip(1).zip(track.times.iter()).map(|(key, &before)| KeyMoment {
                seconds: (key.seconds - STEP / rate).min((key.seconds as f32).next_down().into()).max(before.into()),
                frame: key.frame - STEP,
            });
            moments.extend(held.filter(|moment| moment.frame > 0.0));
        }
        if let (true, [first, .., last]) = (curves || track.interpolation == Interpolation::Cubic, &track.times[..]) {
            let (first, last) = (f64::from(*first), f64::from(*last));
            curved = Some(curved.map_or((first, last), |(from, to)| (from.min(first), to.max(last))));
        }
    }
    if let Some((from, to)) = curved {
        limits.check(Limit::Frames, (to * rate) as u64)?;
        let density = rate * CURVE_SAMPLES;
        let samples = (from * density).ceil() as u64..=(to * density) as u64;
        moments.extend(samples.map(|sample| KeyMoment::new(sample as f64 / density, rate)));
    }
    // Of two on one frame the later is kept, which is after any step there.
    moments.sort_by(|a, b| a.frame.total_cmp(&b.frame).then(b.seconds.total_cmp(&a.seconds)));
    moments.dedup_by_key(|moment| moment.frame);
    Ok(moments)
}
