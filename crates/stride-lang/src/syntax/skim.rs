//! Picking a few strings out of a text, at a small part of the cost of parsing it.

use super::token::{self, is_space};

/// Each string that follows one of some words, with that word. None if a value there may be computed, or is not as it
/// is written, so that only running the text can tell.
pub(crate) fn strings_after<'t>(mut text: &'t str, words: &[&'static str]) -> Option<Vec<(&'static str, &'t str)>> {
    let mut found = Vec::new();
    while let Some(first) = text.chars().next() {
        // Most of a text is numbers and marks, which need no closer look.
        let is_plain = first.is_ascii() && !first.is_ascii_alphabetic() && !"_#/\"'".contains(first);
        if is_plain {
            text = &text[1..];
        } else if let Ok((rest, word)) = token::word(text) {
            text = rest;
            let Some(&word) = words.iter().find(|wanted| wanted.eq_ignore_ascii_case(word)) else { continue };
            let value = rest.trim_start_matches(|c| is_space(c) || ":=".contains(c));
            // The same key may take a time.
            if token::number(value).is_err() {
                let (rest, string) = token::quoted(value).ok()?;
                if string.contains(['{', '}']) || !token::at_item_end(rest) {
                    return None;
                }
                found.push((word, string));
                text = rest;
            }
        } else {
            let passed = token::comment(text).or_else(|_| token::quoted(text));
            text = passed.map_or(&text[first.len_utf8()..], |(rest, _)| rest);
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skim(text: &str) -> Option<Vec<(&'static str, &str)>> {
        strings_after(text, &["use", "from"])
    }

    #[test]
    fn strings_are_found_in_any_spelling_but_not_in_comments_or_other_strings() {
        let text =
            "USE 'a b' # from here\nrig \"use {i}\" { From = \u{201c}é.glb\u{201d} }\nlook { from: 2s } // use x";
        assert_eq!(skim(text), Some(vec![("use", "a b"), ("from", "é.glb")]));
    }

    #[test]
    fn what_must_be_worked_out_is_not_guessed() {
        for text in ["use name", "from: \"walk{i}.glb\"", "from: \"a\"\"b\"", "from: [\"a\"][0]", "from:\n\"a\""] {
            assert_eq!(skim(text), None, "{text}");
        }
    }
}
