//! Filters over one value for each frame. All look as far ahead as back, so nothing lags.

use std::ops::{Add, Mul, Range, Sub};

/// A triangular blur that reaches at most `radius` frames each way. The ends are held.
pub fn blur<T>(values: &[T], radius: usize) -> Vec<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    let boxed = |values: &[T], radius: usize| -> Vec<T> {
        let Some(last) = values.len().checked_sub(1) else { return Vec::new() };
        let at = |index: usize| values[index.saturating_sub(radius).min(last)];
        let mut sum = (1..=2 * radius).fold(at(0), |sum, index| sum + at(index));
        let mean = |index: usize| {
            let mean = sum * ((2 * radius + 1) as f64).recip();
            sum = sum + (at(index + 2 * radius + 1) - at(index));
            mean
        };
        (0..=last).map(mean).collect()
    };
    boxed(&boxed(values, radius / 2), radius.div_ceil(2))
}

/// The same blur, of values that go on beyond their ends as they were going. The ends stay where they are.
pub fn blur_onward<T>(values: &[T], radius: usize) -> Vec<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    let Some(last) = values.len().checked_sub(1) else { return Vec::new() };
    let radius = radius.min(last);
    let before = (1..=radius).rev().map(|back| values[0] * 2.0 - values[back]);
    let after = (1..=radius).map(|on| values[last] * 2.0 - values[last - on]);
    let padded: Vec<T> = before.chain(values.iter().copied()).chain(after).collect();
    blur(&padded, radius)[radius..=radius + last].to_vec()
}

/// A smooth curve that is nowhere below the values, and hugs them. Values that are far from any peak stay at 0.
pub fn envelope(values: &[f64], radius: usize) -> Vec<f64> {
    /// Each round covers about half of what is left, so that little remains to be covered loosely.
    const ROUNDS: usize = 6;
    let shortfall =
        |cover: &[f64]| values.iter().zip(cover).map(|(value, cover)| (value - cover).max(0.0)).collect::<Vec<_>>();
    let mut cover = vec![0.0; values.len()];
    for _ in 0..ROUNDS {
        let more = blur(&shortfall(&cover), radius);
        cover.iter_mut().zip(more).for_each(|(cover, more)| *cover += more);
    }
    // Widening what is left before blurring it makes sure of every peak.
    let left = shortfall(&cover);
    let widened = |index: usize| {
        left[index.saturating_sub(radius)..left.len().min(index + radius + 1)].iter().copied().fold(0.0, f64::max)
    };
    let more = blur(&(0..left.len()).map(widened).collect::<Vec<_>>(), radius);
    cover.iter().zip(more).map(|(cover, more)| cover + more).collect()
}

/// The change for each frame, taken across its neighbours.
pub fn slope<T: Copy + Sub<Output = T> + Mul<f64, Output = T>>(values: &[T]) -> Vec<T> {
    let across = |index: usize| {
        let (before, after) = (index.saturating_sub(1), (index + 1).min(values.len() - 1));
        (values[after] - values[before]) * ((after - before).max(1) as f64).recip()
    };
    (0..values.len()).map(across).collect()
}

/// The middle one of some values, or the upper of the two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The runs of frames for which something holds.
pub fn runs(holds: impl IntoIterator<Item = bool>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (frame, _) in holds.into_iter().enumerate().filter(|&(_, holds)| holds) {
        match runs.last_mut() {
            Some(run) if run.end == frame => run.end += 1,
            _ => runs.push(frame..frame + 1),
        }
    }
    runs
}

/// Fills each gap with the value before it, and one at the start with the value after it.
pub fn hold<T: Copy>(values: Vec<Option<T>>, otherwise: T) -> Vec<T> {
    let mut last = values.iter().find_map(|&value| value).unwrap_or(otherwise);
    let fill = |value: Option<T>| {
        last = value.unwrap_or(last);
        last
    };
    values.into_iter().map(fill).collect()
}

/// Fills each gap with a straight line between the values on either side, and one at an end with the nearest.
pub fn bridge<T: Copy + Add<Output = T> + Mul<f64, Output = T>>(values: &[Option<T>], otherwise: T) -> Vec<T> {
    let mut filled = hold(values.to_vec(), otherwise);
    for gap in runs(values.iter().map(Option::is_none)).into_iter().filter(|it| it.start > 0 && it.end < values.len()) {
        let (from, to) = (filled[gap.start - 1], filled[gap.end]);
        for frame in gap.clone() {
            let share = (frame + 1 - gap.start) as f64 / (gap.len() + 1) as f64;
            filled[frame] = from * (1.0 - share) + to * share;
        }
    }
    filled
}

/// Rises from 0 to 1 as its input does, flat at both ends and beyond them.
#[inline]
pub fn smoothstep(share: f64) -> f64 {
    let t = share.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A half sine wave: 0 at both ends of a share from 0 to 1, and 1 in the middle.
pub fn arch(share: f64) -> f64 {
    libm::sin(std::f64::consts::PI * share.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blur_leaves_a_ramp_alone_away_from_its_ends() {
        let ramp: Vec<f64> = (0..20).map(f64::from).collect();
        assert!(blur(&ramp, 5)[5..15].iter().zip(&ramp[5..15]).all(|(a, b)| (a - b).abs() < 1e-12));
    }

    #[test]
    fn an_envelope_covers_a_spike_and_is_flat_far_from_it() {
        let spike: Vec<f64> = (0..30).map(|frame| f64::from(frame == 15)).collect();
        let cover = envelope(&spike, 5);
        assert!((cover[15] - 1.0).abs() < 1e-12);
        assert!(cover[4].abs() < 1e-12 && cover[26].abs() < 1e-12);
    }

    #[test]
    fn no_frames_and_one_frame_pass_through_every_filter() {
        for values in [&[][..], &[2.0]] {
            assert_eq!((blur(values, 3), slope(values)), (values.to_vec(), vec![0.0; values.len()]));
            assert_eq!(envelope(values, 0), values);
        }
    }

    #[test]
    fn gaps_are_bridged_and_ends_are_held() {
        assert_eq!(bridge(&[None, Some(1.0), None, Some(3.0), None], 0.0), [1.0, 1.0, 2.0, 3.0, 3.0]);
    }

    #[test]
    fn runs_reach_both_ends() {
        assert_eq!(runs([true, true, false, true]), [0..2, 3..4]);
    }
}
