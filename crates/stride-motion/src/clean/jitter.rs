//! Taking out jitter, without blunting what is fast and meant.
//!
//! A fixed filter cannot tell the two apart. So the motion is split into octaves, the noise in each is measured, and
//! an octave is kept at those times when it stands well above its noise: wavelet shrinkage, after Donoho and
//! Johnstone (1994). A clean take has no noise, and so loses nothing.

use glam::DVec4;

use crate::signal::{blur, median};

/// No octave that lies wholly below this is touched, in hertz. Walking and dancing are there.
const SLOWEST: f64 = 3.0;
/// A body does nothing steadily above this, in hertz, so whatever an octave there usually holds is noise.
const FASTEST_STEADY: f64 = 7.0;
/// An octave is dropped where its power is within this many times its noise, and is soon whole above that.
const MARGIN: f64 = 4.0;
/// Below `FASTEST_STEADY` there is usually motion under the noise, and less is lost by keeping both.
const MARGIN_IN_MOTION: f64 = 2.0;
/// The shares of white noise's power in the first octave and in the second. Each next has half of the one before.
const WHITE: [f64; 2] = [0.410, 0.132];
/// The ends of an octave are judged by this many of its samples.
const END: usize = 4;

/// Smooths a series by as much as its noise asks.
pub(super) fn smooth(values: &mut [DVec4], fps: f64) {
    let (mut rest, mut white) = (values.to_vec(), 0.0);
    let mut kept = vec![DVec4::ZERO; values.len()];
    for octave in 0.. {
        let (spacing, top) = (1 << octave, fps / f64::from(2 << octave));
        if top < SLOWEST || 6 * spacing >= values.len() {
            break;
        }
        let lower = lower_half(&rest, spacing);
        let band: Vec<DVec4> = rest.iter().zip(&lower).map(|(all, lower)| all - lower).collect();
        let powers = blur(&band.iter().map(|value| value.length_squared()).collect::<Vec<_>>(), 2 * spacing);
        let usual = median(powers.iter().copied()).unwrap_or(0.0);
        white = match octave {
            0 => usual,
            1 => white * WHITE[1] / WHITE[0],
            _ => white / 2.0,
        };
        let noise = if top / 2.0 > FASTEST_STEADY { MARGIN * usual } else { MARGIN_IN_MOTION * white.min(usual) };
        for ((kept, band), power) in kept.iter_mut().zip(band).zip(powers) {
            *kept += band * (1.0 - (noise / power.max(1e-30)).powi(2)).max(0.0);
        }
        rest = lower;
    }
    values.iter_mut().zip(rest.into_iter().zip(kept)).for_each(|(value, (rest, kept))| *value = rest + kept);
}

/// The lower half of the frequencies that samples so far apart can hold. It leaves a cubic as it is.
fn lower_half(values: &[DVec4], spacing: usize) -> Vec<DVec4> {
    let last = values.len() as isize - 1;
    // Beyond its ends the series goes on as it was going, from where it would end if it had no noise.
    let reach = (END * spacing).min(values.len());
    let ends = [line_start(values.iter().take(reach)), line_start(values.iter().rev().take(reach))];
    let at = |index: isize| match index {
        ..0 => 2.0 * ends[0] - values[-index as usize],
        _ if index > last => 2.0 * ends[1] - values[(2 * last - index) as usize],
        _ => values[index as usize],
    };
    let own = |index: isize| {
        if index == 0 {
            ends[0]
        } else if index == last {
            ends[1]
        } else {
            at(index)
        }
    };
    let around =
        |index: isize, steps: isize| at(index - steps * spacing as isize) + at(index + steps * spacing as isize);
    (0..=last).map(|index| (16.0 * own(index) + 9.0 * around(index, 1) - around(index, 3)) / 32.0).collect()
}

/// Where the straight line that best fits some evenly spaced values begins.
fn line_start<'a>(values: impl ExactSizeIterator<Item = &'a DVec4>) -> DVec4 {
    let count = values.len() as f64;
    let weighted = values.enumerate().map(|(index, value)| value * (4.0 * count - 2.0 - 6.0 * index as f64));
    weighted.sum::<DVec4>() / (count * (count + 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A slow sway with one jab in it, at 60 frames a second.
    fn jab(frame: u32) -> DVec4 {
        let time = f64::from(frame) / 60.0;
        DVec4::X * (0.3 * libm::sin(4.0 * time) + libm::exp(-((time - 2.0) / 0.04).powi(2)))
    }

    #[test]
    fn noise_goes_and_a_jab_stays() {
        let noise =
            |frame: u32, seed: f64| 0.02 * ((libm::sin(f64::from(frame) * seed) * 43758.5).rem_euclid(1.0) - 0.5);
        let noisy = |frame| jab(frame) + DVec4::new(noise(frame, 12.9), noise(frame, 78.2), noise(frame, 37.7), 0.0);
        let before: Vec<DVec4> = (0..240).map(noisy).collect();
        let mut after = before.clone();
        smooth(&mut after, 60.0);
        let jitter =
            |values: &[DVec4]| values[10..90].array_windows().map(|[a, b, c]| (a + c - 2.0 * b).length()).sum::<f64>();
        assert!(jitter(&after) < 0.15 * jitter(&before), "{} of {}", jitter(&after), jitter(&before));
        assert!(after[120].distance(jab(120)) < 0.02);
        let at_ends = |values: &[DVec4]| values[0].distance(jab(0)) + values[239].distance(jab(239));
        assert!(at_ends(&after) < 0.7 * at_ends(&before), "{} of {}", at_ends(&after), at_ends(&before));
    }

    #[test]
    fn a_clean_series_of_any_length_is_left_as_it_is() {
        for count in [0, 1, 7, 240] {
            let mut values: Vec<DVec4> = (0..count).map(jab).collect();
            smooth(&mut values, 60.0);
            assert!(values.iter().zip(0..).all(|(value, frame)| value.distance(jab(frame)) < 1e-4));
        }
    }
}
