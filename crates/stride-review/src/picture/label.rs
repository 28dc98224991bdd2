//! Text on pictures.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};
use tiny_skia::{Pixmap, PremultipliedColorU8};

const INK: [u8; 3] = [70, 78, 92];

/// Writes one line on an opaque picture, from its top left corner. What the font lacks becomes `?`.
pub(super) fn write(picture: &mut Pixmap, [mut left, top]: [usize; 2], text: &str) {
    let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let width = picture.width() as usize;
    for glyph in text.chars().take(width).filter_map(|letter| glyph(letter).or_else(|| glyph('?'))) {
        for (pixels, covers) in picture.pixels_mut().chunks_mut(width).skip(top).zip(glyph.rows()) {
            for (pixel, &cover) in pixels.iter_mut().skip(left).zip(covers) {
                let mix = |paper: u8, ink: u8| {
                    ((u32::from(paper) * u32::from(255 - cover) + u32::from(ink) * u32::from(cover)) / 255) as u8
                };
                let [red, green, blue] =
                    [mix(pixel.red(), INK[0]), mix(pixel.green(), INK[1]), mix(pixel.blue(), INK[2])];
                *pixel = PremultipliedColorU8::from_rgba(red, green, blue, 255).unwrap_or(*pixel);
            }
        }
        left += glyph.width();
    }
}

/// A length in the unit that suits it, such as `20 cm`.
pub(super) fn length(metres: f64) -> String {
    let (factor, unit) =
        [(1.0, "m"), (100.0, "cm")].into_iter().find(|(factor, _)| metres * factor >= 0.999).unwrap_or((1e3, "mm"));
    format!("{} {unit}", (metres * factor * 1e3).round() / 1e3)
}
