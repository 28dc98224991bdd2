//! What cannot be done is said on the line that asked for it, and the bake still ends.

use super::text;
use crate::harness::{Studio, example};

/// All that is said of some text.
fn messages(text: &str) -> String {
    let studio = Studio::with_examples();
    studio.write("walk.stride", text);
    let messages = studio.try_load("walk.stride").map_or_else(|error| error.0, |(_, warnings)| warnings);
    stride_host::Error(messages).to_string()
}

#[test]
fn a_step_that_is_too_high() {
    let world = "scene { duration: 4s }\nground { stairs { at: (0, 2)m, count: 1, rise: 60cm, run: 1m } }";
    insta::assert_snapshot!(messages(&text("biped", world, "speed: 1m/s\n cycle { clip: walk }")));
}

#[test]
fn a_bend_that_is_too_tight() {
    let world = "path hairpin { through: [(0, 0), (0, 2), (0.2, 2), (0.2, 0)]m, corners: 0.1m }";
    insta::assert_snapshot!(messages(&text("biped", world, "follow: hairpin\n cycle { clip: walk }")));
}

#[test]
fn steps_that_are_too_long() {
    insta::assert_snapshot!(messages(&text("dog", "scene { duration: 4s }", "speed: 1m/s\n step { length: 3m }")));
}

#[test]
fn a_loop_over_ground_that_does_not_repeat() {
    let world = "scene { loop: true, duration: 3s }\nground { hills { height: 0.6m, wavelength: 5m } }";
    insta::assert_snapshot!(messages(&text("dog", world, "speed: 0.6m/s\n step {}")));
}

#[test]
fn a_stride_bone_that_overshoots() {
    insta::assert_snapshot!(messages(
        &example("stride_bone").replace("0.6s -> (0, 0, -0.333)m", "0.6s -> (0, 0, -1.1)m")
    ));
}

#[test]
fn a_failed_guess_says_what_to_write() {
    let rig = "rig slug {\n  bone body { at: (0, 0.1, 0)m, shape: sphere(0.1m) }\n  clip nod { length: 1s }\n}";
    let actors = "actor a { rig: slug, speed: 1m/s, cycle {} }\nactor b { rig: slug, speed: 1m/s, step {} }";
    insta::assert_snapshot!(messages(&format!("{rig}\n{actors}")));
}
