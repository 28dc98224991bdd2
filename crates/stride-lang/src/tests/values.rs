//! Units, expressions and functions.

use std::f64::consts::PI;

use glam::DVec3;
use stride_solver::spec::{Curve, CurveKind, Extent, Pace};

use super::{actor, spec};

#[track_caller]
fn length(text: &str) -> f64 {
    actor(&format!("side: {text}")).side.unwrap().keys[0].1
}

#[track_caller]
fn number(text: &str) -> f64 {
    length(&format!("({text}) * 1m"))
}

fn speed(text: &str) -> f64 {
    let Some(Pace::Speed(speed)) = actor(&format!("let t = 2s\nspeed: {text}")).pace else { panic!() };
    speed.keys[0].1
}

fn string(text: &str) -> String {
    actor(&format!("let i = 3\nprefix: {text}")).prefix
}

#[test]
fn units_have_their_defined_sizes() {
    assert_eq!(
        ["5mm", "16cm", "2m", "1.5km", "1in", "1ft", "0"].map(length),
        [0.005, 0.16, 2.0, 1500.0, 0.0254, 0.3048, 0.0]
    );
    assert_eq!(["250ms", "2s", "2min", "15f"].map(|time| number(&format!("{time} / 1s"))), [0.25, 2.0, 120.0, 0.5]);
    assert_eq!(
        ["180deg", "180°", "2rad", "0.5turn"].map(|angle| number(&format!("{angle} / 1rad"))),
        [PI, PI, 2.0, PI]
    );
    assert_eq!(["3m/s", "144km/h", "1mph", "3m/s2 * t", "3m/s² * t"].map(speed), [3.0, 40.0, 0.44704, 6.0, 6.0]);
}

#[test]
fn a_unit_ends_at_a_words_end() {
    assert_eq!(speed("6m/t"), 3.0);
    assert_eq!(actor("let speed = 2\nside: 6m/speed").side.unwrap().keys[0].1, 3.0);
    assert_eq!(
        actor("let inflate = 2, let min = 3, let in = 5\nside: inflate * min * in * 1m").side.unwrap().keys[0].1,
        30.0
    );
    assert_eq!(length("min(2 in, 1m)"), 0.0508);
}

#[test]
fn operators_bind_as_in_arithmetic() {
    let cases = [
        "1 + 2 * 3",
        "(1 + 2) * 3",
        "8 / 4 / 2",
        "8 - 4 - 2",
        "-2 * -3",
        "2--1",
        "1e-3",
        ".5",
        "5.",
        "50% * 3",
        "[4, 5, 6][1]",
    ];
    assert_eq!(cases.map(number), [7.0, 9.0, 1.0, 2.0, 6.0, 3.0, 0.001, 0.5, 5.0, 1.5, 5.0]);
    assert_eq!(length("0 + 1m - 25cm"), 0.75);
}

#[test]
fn functions_give_known_values() {
    let cases = [
        "sin(90deg)",
        "cos(pi)",
        "cos(0)",
        "sqrt(9)",
        "abs(-2)",
        "min(3, 1, 2)",
        "max(3, 1)",
        "floor(-1.5)",
        "len([7, 8])",
    ];
    assert_eq!(cases.map(number), [1.0, -1.0, 1.0, 3.0, 2.0, 1.0, 3.0, -2.0, 2.0]);
    assert_eq!(["mod(7, 3)", "mod(-1, 3)", "mod(1, -3)", "floor(0.3 / 0.1)"].map(number), [1.0, 2.0, -2.0, 3.0]);
    assert_eq!(["sqrt(2m * 8m)", "mod(7m, 2m)", "max(0, -1m)"].map(length), [4.0, 1.0, 0.0]);
}

#[test]
fn random_is_frozen() {
    // The first is the published first output of SplitMix64 for the seed 0.
    assert_eq!(number("random(0, 0, 1)"), (0xe220_a839_7b1d_cdaf_u64 >> 11) as f64 / (1_u64 << 53) as f64);
    let cases =
        ["random(-0, 0, 1)", "random(1, 0, 1)", "random(2.5, -1, 1)", "random(-7, 10, 20)", "random(\"fox3\", 0, 1)"];
    assert_eq!(
        cases.map(number),
        [0.8833108082136426, 0.5345422839126993, -0.237389130844593, 11.584117440115495, 0.23672917480050992]
    );
    assert_eq!(length("random(1, 0, 2m)"), 2.0 * number("random(1, 0, 1)"));
}

#[test]
fn random_is_even_over_neighbouring_seeds() {
    let spec = spec("for i in 0..2000 { path \"p{i}\" { circle { radius: 1m }, level: random(i, 0m, 10m) } }");
    for tenth in 0..10 {
        let count = spec.paths.iter().filter(|path| path.level.unwrap().floor() == f64::from(tenth)).count();
        assert!((155..245).contains(&count), "{count} in tenth {tenth}");
    }
}

#[test]
fn a_unit_after_a_bracket_goes_to_each_number_that_has_none() {
    let moved =
        |text: &str| actor(&format!("let i = 2\nanimate b {{ move: {text} }}")).animate.remove(0).translation.unwrap();
    assert_eq!(moved("(i * 2, 50cm, 0)m"), Curve::constant(DVec3::new(4.0, 0.5, 0.0)));
    assert_eq!(moved("(1, 2, 3)m * 2 - (1m, 0, 0)"), Curve::constant(DVec3::new(1.0, 4.0, 6.0)));
    assert_eq!(moved("hold(0 -> (1, 0, 0), 2s -> (0, 1, 0))m").keys, [(0.0, DVec3::X), (2.0, DVec3::Y)]);
}

#[test]
fn a_share_is_told_from_a_length_key_by_key() {
    let Some(Pace::Distance(distance)) = actor("distance: smooth(0s -> 0, 1s -> 2m, 2s -> 2 * 25%)").pace else {
        panic!()
    };
    let keys = vec![(0.0, Extent::Length(0.0)), (1.0, Extent::Length(2.0)), (2.0, Extent::Share(0.5))];
    assert_eq!(distance, Curve { kind: CurveKind::Smooth, keys });
}

#[test]
fn a_curve_is_a_value() {
    let side = actor("let keys = [0s -> 1m, 1s -> 2m]\nlet sway = spline(keys)\nside: -2 * sway").side.unwrap();
    assert_eq!(side, Curve { kind: CurveKind::Spline, keys: vec![(0.0, -2.0), (1.0, -4.0)] });
}

#[test]
fn for_makes_values_in_brackets() {
    let side = actor("let i = 9\nside: linear(0s -> i * 1m, i * 1s -> 2m * i for i in 1..3, 5s -> 0)").side.unwrap();
    assert_eq!(side.keys, [(0.0, 9.0), (1.0, 2.0), (2.0, 4.0), (5.0, 0.0)]);
    assert_eq!(number("[[10 * i + j for j in 0..3] for i in [4, 5]][1][2]"), 52.0);
    assert_eq!(number("len([i for i in 0..0])"), 0.0);
    let phases = actor("step { phases: [\"leg{i}\" -> i * 25% for i in 0..4] }").step.unwrap().phases;
    assert_eq!((phases[3].0.text.as_str(), phases[3].1), ("leg3", 0.75));
}

#[test]
fn strings_fill_in_values() {
    assert_eq!(string(r#""a{i}_{i / 2}_{i * 0.1}_{ 6 / i }""#), "a3_1.5_0.3_2");
    assert_eq!(string(r#""{{i}} ""q"" # // \n""#), r#"{i} "q" # // \n"#);
    assert_eq!(string(r#""{["l", "r"][mod(i, 2)]}""#), "r");
    assert_eq!(string("\"\""), "");
    assert_eq!(string("i"), "i");
}
