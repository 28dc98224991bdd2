//! A piece of a path, short enough to turn through less than half a turn.

use glam::DVec3;

use crate::math::numeric::integral;

/// A piece of a path. Its parameter runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) enum PathPiece {
    Line(DVec3, DVec3),
    /// It begins at `center + spoke`, and would be at `center + ahead` after a quarter turn.
    Arc {
        center: DVec3,
        spoke: DVec3,
        ahead: DVec3,
        angle: f64,
    },
    /// The coefficients of 1, t, t² and t³.
    Cubic([DVec3; 4]),
}

impl PathPiece {
    pub(super) fn point(&self, t: f64) -> DVec3 {
        match *self {
            Self::Line(from, to) => from.lerp(to, t),
            Self::Arc { center, spoke, ahead, angle } => {
                let (sin, cos) = libm::sincos(angle * t);
                center + spoke * cos + ahead * sin
            }
            Self::Cubic([a, b, c, d]) => a + (b + (c + d * t) * t) * t,
        }
    }

    pub(super) fn velocity(&self, t: f64) -> DVec3 {
        match *self {
            Self::Line(from, to) => to - from,
            Self::Arc { spoke, ahead, angle, .. } => {
                let (sin, cos) = libm::sincos(angle * t);
                (ahead * cos - spoke * sin) * angle
            }
            Self::Cubic([_, b, c, d]) => b + (2.0 * c + 3.0 * d * t) * t,
        }
    }

    /// The length from its start to a parameter.
    pub(super) fn length_to(&self, t: f64) -> f64 {
        match self {
            Self::Cubic(_) => integral(0.0, t, |t| self.velocity(t).length()),
            Self::Line(..) | Self::Arc { .. } => self.velocity(0.0).length() * t,
        }
    }

    /// The parameter at a distance from its start, given its whole length.
    pub(super) fn parameter(&self, distance: f64, length: f64) -> f64 {
        // Newton's method, with bisection where a cusp would throw it out of the span.
        let (mut low, mut t, mut high) = (0.0, distance / length, 1.0);
        for _ in 0..48 {
            let excess = self.length_to(t) - distance;
            if excess.abs() <= 1e-11 * length {
                break;
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = t;
            let next = t - excess / self.velocity(t).length();
            t = if low < next && next < high { next } else { low.midpoint(high) };
        }
        t
    }
}
