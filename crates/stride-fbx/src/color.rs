//! Conventions of colour and shine. FBX's vertex colours are in sRGB, as Blender takes them; the scene's are linear.

/// The `SpecularFactor` that Blender gives a surface which reflects as glTF's do by default.
pub(crate) const USUAL_SPECULAR: f64 = 0.25;

pub(crate) fn to_linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::pow((srgb + 0.055) / 1.055, 2.4) }
}

pub(crate) fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }
}
