//! The formatter, and the spellings that it tidies.

use super::{format, meaning, spec};

const TIDY: &str = r##"stride 1
# A "test".
let turn = -0.5 * pi * 1rad

scene Main { fps: 24, loop: true }

path Loop { through: [(0, 0), (3, -5)]m } # "Trailing"

rig R {
  bone B { color: "#cc4433", shape: sphere(0.5m) }
  forward: -z
}

actor A {
  rig: R
  facing: linear(0s -> 90deg, 1s -> turn)
  speed: 3km/h
  for i in 0..1 { step { gait: trot } }
}
"##;

#[test]
fn every_spelling_means_the_same_and_is_tidied() {
    let spellings: &[&[(&str, &str)]] = &[
        &[("\n", "\r\n")],
        &[("\n", "\r")],
        &[("\n", " \t\n")],
        &[("  ", "\t")],
        &[(": ", "\u{a0}=\u{202f}"), (", ", ",\u{200b}")],
        &[
            ("let turn =", "LET turn:"),
            ("actor", "Actor"),
            ("speed", "SPEED"),
            ("for i in", "For i IN"),
            ("stride", "Stride"),
        ],
        &[
            ("km/h", " KM/H"),
            ("deg", "°"),
            ("]m", "] M"),
            ("trot", "Trot"),
            ("-z", "-Z"),
            ("true", "TRUE"),
            ("pi", "PI"),
            ("linear", "Linear "),
        ],
        &[("24,", "24;"), ("R\n", "R;\n"), ("true }", "true, }"), (")]", "),]"), ("(0, 0)", "(0; 0)")],
        &[("# ", "// ")],
        &[("0.5", ".5"), ("24", "24."), ("->", "→"), ("-", "\u{2212}")],
        &[("\"#cc4433\"", "“#cc4433”")],
        &[("\"#cc4433\"", "'#cc4433'")],
        &[("A {", "A\n{\n\n"), ("\n\nrig", "\n\n\n\nrig"), ("facing: ", "facing:\n    ")],
        &[("stride 1", "\u{feff}\n\nstride 1"), ("} }\n}\n", "}}}")],
    ];
    spec(TIDY);
    assert_eq!(format(TIDY), TIDY);
    let utf16: Vec<u8> = format!("\u{feff}{TIDY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let respell =
        |changes: &&[(&str, &str)]| changes.iter().fold(TIDY.to_owned(), |text, (old, new)| text.replace(old, new));
    for typed in spellings.iter().map(respell).map(String::into_bytes).chain([utf16]) {
        assert_ne!(typed, TIDY.as_bytes());
        assert_eq!((format(&typed), meaning(&typed)), (TIDY.into(), meaning(TIDY)));
    }
}

#[test]
fn names_keep_their_letter_case() {
    let text = "use \"a.stride\"\nactor PI { rig: True, side: PI, unknown: TRUE, step { phases: [FALSE -> 0] } }\n";
    assert_eq!(format(text), text);
}

#[test]
fn only_file_names_lose_their_backslashes() {
    let typed = r#"use "a\b.stride"; rig "a\b" { from: 'c\"d"}.glb' }"#;
    assert_eq!(format(typed), "use \"a/b.stride\"\nrig \"a\\b\" { from: \"c/\"\"d\"\"}}.glb\" }\n");
}

#[test]
fn layout() {
    let tidy = format(
        "
# First.


path a { # Opens.

through: [ # Points.
(0,0),(1,1), # Row.

   # Own line.
(2,2)
# Last.
]m, closed: true

# Ends.

}
path b{through:[(0,0),
(1,1)]m}
path c { through: [(0, 0), (1000, 1000), (2000, 2000), (3000, 3000), (4000, 4000), (5000, 5000), (6000, 6000), (7000, 7000), (8000, 8000)]m }
rig r { bone wheel_rear { parent: body, at: (0.8, 0.35, 0)m, shape: cylinder(0.35m, 0.2m), color: \"#cc4433\", to: (0, 0, 1)m }
bone empty {
}
bone noted { # Nothing.
}
bone odd { at: # Why.
  (1 + # Sum.
   2, 3, 4)m }
}
# Final.",
);
    insta::assert_snapshot!(tidy);
}

#[test]
fn nothing_stays_nothing() {
    assert_eq!([format(""), format("\n \n"), format("#")], ["", "", "#\n"]);
}
