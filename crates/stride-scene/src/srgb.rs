//! Between linear light, which a scene's colours are in, and sRGB, which pictures and people use.

/// A channel in sRGB, from 0 to 1, as linear light.
pub fn to_linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::pow((srgb + 0.055) / 1.055, 2.4) }
}

/// A channel of linear light, from 0 to 1, in sRGB.
pub fn from_linear(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn middle_grey_is_a_fifth_of_the_light_and_every_byte_comes_back() {
        assert!((to_linear(0.5) - 0.214_041).abs() < 1e-6);
        for channel in (0..=255).map(|byte| f64::from(byte) / 255.0) {
            assert!((from_linear(to_linear(channel)) - channel).abs() < 1e-12);
        }
    }
}
