//! Curves, and their values.

use glam::DVec3;
use stride_motion::signal::smoothstep;

/// A value that changes with one input, and is constant outside its keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// What happens between keys.
    pub kind: CurveKind,
    /// At least one, with inputs strictly rising.
    pub keys: Vec<(f64, T)>,
}

impl<T> Curve<T> {
    /// The same value for every input.
    pub fn constant(value: T) -> Self {
        Self { kind: CurveKind::Hold, keys: vec![(0.0, value)] }
    }
}

/// What a curve does between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveKind {
    /// Straight lines.
    Linear,
    /// A monotone cubic, flat at its ends and turning points.
    Smooth,
    /// A cubic that is already moving at its ends.
    Spline,
    /// Each key holds until the next.
    Hold,
}

impl Curve<f64> {
    /// The value for an input.
    pub(crate) fn at(&self, input: f64) -> f64 {
        self.component_at(input, |value| value)
    }
}

impl Curve<DVec3> {
    /// The value for an input. Each component is a curve of its own.
    pub(crate) fn at(&self, input: f64) -> DVec3 {
        DVec3::from(std::array::from_fn(|axis| self.component_at(input, |value| value[axis])))
    }
}

impl<T: Copy> Curve<T> {
    /// The input of the last key.
    pub(crate) fn end(&self) -> f64 {
        self.keys[self.keys.len() - 1].0
    }

    /// The same keys with other values.
    pub(crate) fn map<U>(&self, convert: impl Fn(T) -> U) -> Curve<U> {
        Curve { kind: self.kind, keys: self.keys.iter().map(|&(input, value)| (input, convert(value))).collect() }
    }

    fn component_at(&self, input: f64, component: impl Fn(T) -> f64) -> f64 {
        // A key on frame 7 and the time of frame 7 may differ in their last bit, and a hold must still change there.
        const SAME_INPUT: f64 = 1e-9;
        let key = |index: usize| (self.keys[index].0, component(self.keys[index].1));
        let next = self.keys.partition_point(|&(at, _)| at <= input + SAME_INPUT);
        if next == 0 || next == self.keys.len() || self.kind == CurveKind::Hold {
            return key(next.saturating_sub(1)).1;
        }
        let ((start, from), (end, to)) = (key(next - 1), key(next));
        let t = ((input - start) / (end - start)).max(0.0);
        if self.kind == CurveKind::Linear {
            return from + (to - from) * t;
        }
        let slopes = (t - 1.0) * self.slope(next - 1, key) + t * self.slope(next, key);
        from + (to - from) * smoothstep(t) + (end - start) * t * (t - 1.0) * slopes
    }

    /// The slope of a cubic curve at one of its keys.
    fn slope(&self, index: usize, key: impl Fn(usize) -> (f64, f64)) -> f64 {
        let chord = |first: usize| {
            let ((start, from), (end, to)) = (key(first), key(first + 1));
            (end - start, (to - from) / (end - start))
        };
        let smooth = self.kind == CurveKind::Smooth;
        if index == 0 || index + 1 == self.keys.len() {
            return if smooth { 0.0 } else { chord(index.saturating_sub(1)).1 };
        }
        let ((before, rise_before), (after, rise_after)) = (chord(index - 1), chord(index));
        if !smooth {
            // That of the parabola through the three keys.
            (rise_before * after + rise_after * before) / (before + after)
        } else if rise_before * rise_after > 0.0 {
            // Fritsch and Butland's weighted harmonic mean, which cannot overshoot.
            3.0 * (before + after) / ((before + 2.0 * after) / rise_before + (2.0 * before + after) / rise_after)
        } else {
            0.0
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::math::testing::{assert_near, seeded};

    fn values<const N: usize>(kind: CurveKind, keys: &[(f64, f64)], inputs: [f64; N]) -> [f64; N] {
        let curve = Curve { kind, keys: keys.to_vec() };
        inputs.map(|input| curve.at(input))
    }

    #[test]
    fn each_kind_has_its_shape_and_is_constant_outside_its_keys() {
        let shape = |kind| values(kind, &[(1.0, 0.0), (5.0, 32.0)], [0.0, 2.0, 3.0, 9.0]);
        assert_near(shape(CurveKind::Linear), [0.0, 8.0, 16.0, 32.0]);
        assert_near(shape(CurveKind::Smooth), [0.0, 5.0, 16.0, 32.0]);
        assert_near(shape(CurveKind::Spline), [0.0, 8.0, 16.0, 32.0]);
        assert_near(shape(CurveKind::Hold), [0.0, 0.0, 0.0, 32.0]);
    }

    #[test]
    fn a_spline_follows_a_parabola_between_uneven_keys() {
        let squares = [0.0, 1.0, 4.0, 5.0].map(|input| (input, input * input));
        assert_near(values(CurveKind::Spline, &squares, [1.5, 3.0]), [2.25, 9.0]);
    }

    #[test]
    fn a_hold_changes_on_its_frame_despite_rounding() {
        assert_near(values(CurveKind::Hold, &[(0.0, 1.0), (0.1 + 0.2, 2.0)], [0.299, 9.0 / 30.0]), [1.0, 2.0]);
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn smooth_goes_one_way_from_each_key_to_the_next(gaps in prop::collection::vec((0.01..5.0, -9.0..9.0), 2..8)) {
            let mut input = 0.0;
            let keys = gaps.into_iter().map(|(gap, value): (f64, f64)| ({ input += gap; input }, value)).collect();
            let curve = Curve { kind: CurveKind::Smooth, keys };
            for &[(start, from), (end, to)] in curve.keys.array_windows() {
                let samples: Vec<f64> = (0..=40).map(|step| curve.at(start + (end - start) * f64::from(step) / 40.0)).collect();
                assert_near([samples[0], samples[40]], [from, to]);
                prop_assert!(samples.array_windows().all(|[a, b]| (b - a) * (to - from) > -1e-12));
            }
        }
    }
}
