//! Recognising and transcoding texture images, which several formats need.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use stride_scene::Image;

use crate::{Diagnostic, Limit, Limits, Result};

const KTX2: &[u8] = b"\xabKTX 20\xbb";

/// The media type of an image, by its content; none if it is not an image.
pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(KTX2) {
        return Some("image/ktx2");
    }
    reader(bytes).map(|(format, _)| format.to_mime_type())
}

/// The pixels of an image.
pub fn decode(bytes: &[u8], limits: &Limits) -> Result<DynamicImage> {
    let (_, mut reader) = reader(bytes).ok_or_else(|| Diagnostic::error("it is not an image that can be decoded"))?;
    let mut allowed = image::Limits::no_limits();
    allowed.max_alloc = Some(limits.get(Limit::DecodedSize));
    reader.limits(allowed);
    let failed = |error| Diagnostic::error(format!("the image cannot be decoded: {error}"));
    let decoder = reader.into_decoder().map_err(failed)?;
    // Callers make RGBA of it, which is four times the size of a grey picture.
    let (width, height) = decoder.dimensions();
    limits.check(
        Limit::DecodedSize,
        decoder.total_bytes().max((u64::from(width) * u64::from(height)).saturating_mul(4)),
    )?;
    Ok(DynamicImage::from_decoder(decoder).map_err(failed)?)
}

/// Pixels as a PNG image.
pub fn encode_png(name: &str, pixels: &DynamicImage) -> Result<Image> {
    let mut bytes = Cursor::new(Vec::new());
    let failed = |error| Diagnostic::error(format!("image '{name}' cannot be stored as PNG: {error}"));
    // PNG has no floating point.
    let whole = matches!(pixels.color(), ColorType::Rgb32F | ColorType::Rgba32F).then(|| pixels.to_rgba16().into());
    whole.as_ref().unwrap_or(pixels).write_to(&mut bytes, ImageFormat::Png).map_err(failed)?;
    Ok(Image { name: name.into(), media_type: "image/png".into(), bytes: bytes.into_inner().into() })
}

/// A reader for bytes whose header is sound. TGA has no signature, so it is tried last.
fn reader(bytes: &[u8]) -> Option<(ImageFormat, ImageReader<Cursor<&[u8]>>)> {
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let open = || ImageReader::with_format(Cursor::new(bytes), format);
    open().into_dimensions().ok().map(|_| (format, open()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grey_picture_counts_as_the_colour_one_that_it_becomes() {
        let (grey, mut limits) = (encode_png("", &DynamicImage::new_luma8(1000, 100)).unwrap(), Limits::default());
        limits.set(Limit::DecodedSize, 400_000);
        assert_eq!(decode(&grey.bytes, &limits).unwrap().width(), 1000);
        limits.set(Limit::DecodedSize, 399_999);
        assert!(decode(&grey.bytes, &limits).unwrap_err().0[0].message.contains("over the limit"));
    }
}
