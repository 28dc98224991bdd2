//! The shape of `hills`. Version 1 of the language promises it for ever, so no number here may change.

use std::f64::consts::{FRAC_PI_3, TAU};

use glam::DVec2;
use stride_scene::SplitMix;

/// Three trains of waves, 60 degrees apart, would show a pattern. So each is turned by a share of that angle, has a share
/// of the wavelength, and meanders at a share of its frequency, drawn from these ranges.
const TURN: (f64, f64) = (-0.2, 0.2);
const LENGTH: (f64, f64) = (0.8, 1.0);
const MEANDER: (f64, f64) = (0.2, 0.35);

/// Three trains of waves that cross at about 60 degrees. Their crests meander, so the land never repeats.
pub(super) struct Hills {
    amplitude: f64,
    trains: [Train; 3],
}

struct Train {
    /// In radians a metre, at right angles to the crests.
    wave: DVec2,
    phase: f64,
    /// In radians a metre, along the crests.
    meander: DVec2,
    meander_phase: f64,
}

impl Hills {
    /// It lies within half its height of y = 0.
    pub(super) fn new(height: f64, wavelength: f64, seed: i64) -> Self {
        let mut source = SplitMix(seed.cast_unsigned());
        let mut random = |(low, high): (f64, f64)| low + (high - low) * source.share();
        let first = random((0.0, TAU));
        let trains = [0.0, 1.0, 2.0].map(|index| {
            let angle = first + FRAC_PI_3 * (index + random(TURN));
            let wave = DVec2::new(libm::cos(angle), libm::sin(angle)) * TAU / (wavelength * random(LENGTH));
            let meander = wave.perp() * random(MEANDER);
            Train { wave, meander, phase: random((0.0, TAU)), meander_phase: random((0.0, TAU)) }
        });
        Self { amplitude: height / 6.0, trains }
    }

    /// The height and its gradient.
    pub(super) fn at(&self, plan: DVec2) -> (f64, DVec2) {
        let (mut height, mut gradient) = (0.0, DVec2::ZERO);
        for train in &self.trains {
            let (shift, shift_rate) = libm::sincos(train.meander.dot(plan) + train.meander_phase);
            let (sine, cosine) = libm::sincos(train.wave.dot(plan) + train.phase + shift);
            height += self.amplitude * sine;
            gradient += self.amplitude * cosine * (train.wave + train.meander * shift_rate);
        }
        (height, gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shape_is_frozen() {
        let height = |seed, x, z| Hills::new(1.0, 8.0, seed).at(DVec2::new(x, z)).0;
        let heights = [height(0, 0.0, 0.0), height(0, 3.0, -7.5), height(3, 2.0, 9.0), height(-1, 250.0, 100.0)];
        let promised = [0.061_680_808_321_895, 0.134_261_046_602_940, -0.128_216_908_131_124, 0.159_579_096_213_713];
        assert!(
            heights.iter().zip(promised).all(|(height, promised)| (height - promised).abs() < 1e-12),
            "{heights:?}"
        );
    }

    #[test]
    fn the_height_is_from_lowest_to_highest_and_crests_are_about_a_wavelength_apart() {
        for seed in 0..4 {
            let hills = Hills::new(2.0, 5.0, seed);
            let height = |x: i32, z: i32| hills.at(DVec2::new(x.into(), z.into()) * 0.25).0;
            let places = || (0..200).flat_map(|x| (0..200).map(move |z| (x, z)));
            let (low, high) =
                places().map(|(x, z)| height(x, z)).fold((0.0, 0.0), |(low, high), y| (y.min(low), y.max(high)));
            assert!((1.9..=2.0).contains(&(high - low)), "{}", high - low);
            let crests = places().filter(|&(x, z)| height(x, z) > height(x, z - 1).max(height(x, z + 1))).count();
            let apart = 200.0 * 50.0 / crests as f64;
            assert!((4.0..6.5).contains(&apart), "{apart}");
        }
    }
}
