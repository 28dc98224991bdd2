//! Text as people save it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use stride_scene::Scene;

use crate::Diagnostic;

/// The bytes after the first that is not ASCII by which an encoding is told. The detector is slow.
const SAMPLE: usize = 16 << 10;

/// The detector takes a country to lean to. A few short names say little, and are most often in Windows-1252.
const WESTERN: &[u8] = b"fr";

/// Bytes as text, less any byte order mark, and the name of their encoding if it could only be guessed.
pub fn decode_with_guess(bytes: &[u8]) -> (Cow<'_, str>, Option<&'static str>) {
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let (text, encoding, is_damaged) = detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes);
    // UTF-16 is written as UTF-8, and is only ever known by its mark.
    (text, (is_damaged || encoding.output_encoding() != UTF_8).then(|| encoding.name()))
}

/// Bytes as text, less any byte order mark. A format's reader calls [`ReadContext::text`](crate::ReadContext::text).
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_with_guess(bytes).0
}

/// The first words of a file, to recognise its format by.
pub fn start(bytes: &[u8]) -> String {
    /// In bytes: room for a few lines of comment.
    const START: usize = 1024;
    UTF_8.decode(&bytes[..bytes.len().min(START)]).0.trim_start().into()
}

/// The warning for a scene whose text was guessed to be in an encoding. None if no name depends on the guess.
pub(crate) fn doubt(scene: &Scene, encoding: &str) -> Option<Diagnostic> {
    let mut names = (scene.nodes.iter().map(|node| &node.name))
        .chain(scene.clips.iter().map(|clip| &clip.name))
        .chain(scene.meshes.iter().flat_map(|mesh| mesh.target_names.iter().chain([&mesh.name])))
        .chain(scene.materials.iter().map(|material| &material.name))
        .chain(scene.images.iter().map(|image| &image.name))
        .chain(scene.cameras.iter().map(|camera| &camera.name))
        .chain(scene.lights.iter().map(|light| &light.name))
        .chain(scene.stages.iter().map(|stage| &stage.name))
        .chain(scene.variants.iter().chain(&scene.copyright));
    let name = names.find(|name| !name.is_ascii())?;
    let message =
        format!("the text is not sound UTF-8, and was read as {encoding}, which gives names such as '{name}'");
    Some(Diagnostic::warning("guessed-encoding", message).hint("save it as UTF-8"))
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn unicode_is_no_guess() {
        let units = || "\u{feff}a: 90°".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little, &big, "\u{feff}a: 90°".as_bytes(), "a: 90°".as_bytes()] {
            assert_eq!(decode_with_guess(bytes), ("a: 90°".into(), None));
        }
    }

    #[test]
    fn names_come_out_of_older_encodings_as_they_were_typed() {
        let western = ["turn: 90°\n", "(0, 90, 0)° }", "bone Hüfte {", "bone Tête {", "# café\n", "“señor”", "5µm"];
        let others = [
            (SHIFT_JIS, "ROOT センター\nJOINT 上半身\n"),
            (WINDOWS_1251, "ROOT Левое плечо\n"),
            (GBK, "ROOT 左手的手指\n"),
        ];
        for (encoding, text) in western.map(|text| (WINDOWS_1252, text)).into_iter().chain(others) {
            assert_eq!(decode_with_guess(&encoding.encode(text).0), (text.into(), Some(encoding.name())));
        }
    }

    #[test]
    fn a_stray_byte_far_into_utf_8_is_not_passed_over() {
        let bytes = ["ü".as_bytes(), &[b' '; 2 * SAMPLE], b"\xe9"].concat();
        assert_eq!(decode_with_guess(&bytes).1, Some("UTF-8"));
    }
}
