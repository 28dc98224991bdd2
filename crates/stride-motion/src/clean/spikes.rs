//! Taking out the few frames in which a tracker has lost a joint, and put it somewhere else.

use glam::DVec4;

/// The longest spike, in seconds. Anything longer may be meant. One frame is never too long.
const LONGEST: f64 = 0.035;
/// And in frames, since each length is tried at each frame.
const MOST_FRAMES: usize = 4;
/// A spike's steps out and back both stray this many times farther from the motion than the steps around them do.
/// The turn of a punch is sharp too, but the arm is fast on both sides of it.
const SUDDEN: f64 = 4.0;

/// Bridges each spike in a series, and counts them. None is smaller than `least`.
pub(super) fn bridge(values: &mut [DVec4], fps: f64, least: f64) -> usize {
    let (longest, mut count) = (((LONGEST * fps) as usize).clamp(1, MOST_FRAMES), 0);
    for width in 1..=longest {
        for start in 2..values.len().saturating_sub(width + 1) {
            let end = start + width;
            let (before, after) = (values[start - 1] - values[start - 2], values[end + 1] - values[end]);
            let across = (values[end] - values[start - 1]) / (width + 1) as f64;
            let (out, back) = (values[start] - values[start - 1] - across, values[end] - values[end - 1] - across);
            let around = before.distance(across).midpoint(after.distance(across));
            if out.length().min(back.length()) > least.max(SUDDEN * around) && out.dot(back) < 0.0 {
                (start..end).for_each(|frame| values[frame] = values[frame - 1] + across);
                count += 1;
            }
        }
    }
    // Captures often begin with one frame of a T-pose.
    if let Some(last) = values.len().checked_sub(1).filter(|&last| last > 3) {
        for [end, next, third, fourth] in [[0, 1, 2, 3], [0, 1, 2, 3].map(|back| last - back)] {
            let (step, usual) = (values[next] - values[third], values[third] - values[fourth]);
            let off = (values[end] - values[next]).distance(step);
            if off > least.max(SUDDEN * step.length().max(usual.length())) {
                values[end] = values[next] + step;
                count += 1;
            }
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bridged(values: &[f64], fps: f64) -> (Vec<f64>, usize) {
        let mut values: Vec<DVec4> = values.iter().map(|&x| DVec4::X * x).collect();
        let count = bridge(&mut values, fps, 0.5);
        (values.iter().map(|value| value.x).collect(), count)
    }

    #[test]
    fn spikes_on_a_ramp_and_at_its_start_are_bridged() {
        let ramp: Vec<f64> = (0..12).map(f64::from).collect();
        let mut spiked = ramp.clone();
        (spiked[0], spiked[5], spiked[6]) = (-20.0, 15.0, 16.0);
        assert_eq!(bridged(&spiked, 120.0), (ramp, 2));
    }

    #[test]
    fn a_punch_and_a_step_are_no_spikes() {
        for values in [[0.0, 0.0, 0.0, 3.0, 9.0, 4.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 9.0, 9.0, 9.0, 9.0, 9.0]] {
            assert_eq!(bridged(&values, 30.0), (values.to_vec(), 0));
        }
    }

    #[test]
    fn a_few_frames_are_left_alone() {
        assert_eq!((bridged(&[], 30.0).1, bridged(&[0.0, 9.0, 0.0], 30.0).1), (0, 0));
    }
}
