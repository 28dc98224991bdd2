//! The value of a curve, and the area under it.

use glam::DVec3;

use crate::spec::{Curve, CurveKind};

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

/// Rises from 0 to 1 as its input does, flat at both ends and beyond them.
pub(crate) fn smoothstep(share: f64) -> f64 {
    let t = share.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
