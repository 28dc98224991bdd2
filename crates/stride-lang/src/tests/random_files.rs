//! Properties that hold for any file.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use stride_host::Limits;

use super::{format, meaning};

/// A file with every kind of syntax. `~` stands where a space may be, `^` where a line may end too, and `$` between items.
const TEMPLATE: &str = r##"^stride 1$let~ n~=~2$let far~:~[^(^0^,^0^)^,^(^n^*^-^1.5^,^.5^+^n^)^,^(^9,~Pi^) ^for Pi in ^[^1e1^,^11^]^]~m$
scene~"s{~n~}{{"^{^fps~:~24$loop~=~False^}$path p^{^through:^far$level:~far[^1^][0]~/~n^}$
rig r^{^mirror^{^for i in 0~..~n^{^bone~"b{i}"~{^at:~(^i^,^PI^,^random(^i^,^0^,^1^)^)~cm^}^}^}$bone c {^}$
clip k {~range:~0~..~10~f~}^}$actor a^{^rig:~r$follow:~p$step~{~gait:~Trot$phases:~[^x^->^50~%^]~}$
speed:~smooth(^0s^->^1~m/s^,^1~min^->^min(^2km/h^,^3mph^)^,^2min->0,^3min->0,^4min->0,^5min->0,^6min->0,^7min->0,^8min->0,^9min->0,^10min->1m/s^)^}^"##;

const SPACES: &[&str] = &["", " ", "\t ", "\u{a0}"];
const BREAKS: &[&str] = &["", "", "", "", "", " ", "\n", "\n\n\n  ", " # @\n", "\n// @ \n", "\n\n#@\n# @\n\n"];
const SEPARATORS: &[&str] = &[", ", "; ", "\n", ",\n\n", " # @\n", "\n#@\n"];
const SCRAPS: &[&str] = &[
    "", "{", "}", "(", ")", "[", "]", "\"", "'", ",", ":", "\n", "#", "-", "..", "é", "0", "1e999", "m", " x ", "%",
    "mirror{",
];

/// The template, spaced at random, with numbered comments.
fn spaced() -> impl Strategy<Value = String> {
    (prop::collection::vec(any::<Index>(), 200), 1..6_usize).prop_map(|(picks, rarity)| {
        let mut picks = picks.iter().cycle();
        let mut pick = |options: &[&'static str]| {
            *options.get(picks.next().unwrap().index(options.len() * rarity)).unwrap_or(&options[0])
        };
        let filled = TEMPLATE.replace('\n', "").chars().fold(String::new(), |text, c| match c {
            '~' => text + pick(SPACES),
            '^' => text + pick(BREAKS),
            '$' => text + pick(SEPARATORS),
            _ => text + c.encode_utf8(&mut [0; 4]),
        });
        filled
            .split('@')
            .enumerate()
            .map(|(number, part)| if number == 0 { part.into() } else { format!("@{number}{part}") })
            .collect()
    })
}

fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line.split_once('@')?.1.trim_end())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn formatting_keeps_meaning_and_comments_and_is_final(text in spaced()) {
        let tidy = format(&text);
        prop_assert!(meaning(&text).starts_with("Spec"), "{}", meaning(&text));
        prop_assert_eq!(meaning(&tidy), meaning(&text));
        prop_assert_eq!(comments(&tidy), comments(&text));
        prop_assert_eq!(format(&tidy), tidy);
    }

    #[test]
    fn a_damaged_file_is_refused_or_keeps_its_meaning(
        text in spaced(),
        edits in prop::collection::vec((any::<Index>(), 0..3_usize, select(SCRAPS)), 1..3),
    ) {
        let mut text = text;
        for (at, length, scrap) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), scrap);
        }
        let before = meaning(&text);
        match crate::format(Path::new("main.stride"), text.as_bytes(), &Limits::default()) {
            Ok(tidy) => prop_assert_eq!((meaning(&tidy), format(&tidy)), (before, tidy)),
            Err(error) => prop_assert!(error.to_string().starts_with("error") && !before.starts_with("Spec")),
        }
    }
}
