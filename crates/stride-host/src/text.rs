//! Text as people save it.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, and drops the mark.
/// Anything else is taken as Windows-1252, which is what an editor's "ANSI" means.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [first, 0, ..] if *first != 0 => encoding_rs::UTF_16LE,
        [0, second, ..] if *second != 0 => encoding_rs::UTF_16BE,
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => return text.trim_start_matches('\u{feff}').into(),
            Err(_) => encoding_rs::WINDOWS_1252,
        },
    };
    // A byte order mark overrides the guess.
    encoding.decode(bytes).0
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let units = || "\u{feff}a: 90°".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little, &little[2..], &big, &big[2..], "\u{feff}a: 90°".as_bytes(), b"a: 90\xb0"] {
            assert_eq!(decode(bytes), "a: 90°");
        }
    }
}
