//! Each gait's order of footfalls and its duty, against the figures that biomechanics gives.

use std::ops::RangeInclusive;

use super::{bake_cleanly, feet_down, planted_feet, walk};
use crate::geometry::assert_near;
use crate::harness::Studio;

/// Fine frames, so that rounding to them does not count.
const TAKE: &str = "scene { duration: 6s, fps: 120 }";

/// A body on pairs of legs, numbered from the back.
fn beast(pairs: usize, spread: f64) -> String {
    format!(
        "rig beast {{
           bone body {{ at: (0, 0.6, 0)m, shape: box((0.2, 0.1, 0.6 * {pairs})m) }}
           for i in 0..{pairs} {{
             let z = 0.7 * (i - ({pairs} - 1) / 2)
             mirror {{
               leg \"leg{{i}}\" {{
                 parent: body
                 through: [(0.1, 0.6, z), (0.1 + 0.6 * {spread}, 0.3 + 0.6 * {spread}, z + 0.12), (0.1 + {spread}, 0, z)]m
               }}
             }}
           }}
         }}"
    )
}

/// `touchdowns` has the left legs from back to front, and then the right.
#[track_caller]
fn assert_gait(step: &str, speed: f64, touchdowns: &[f64], duty: RangeInclusive<f64>) {
    let pairs = touchdowns.len() / 2;
    let rig = beast(pairs, if pairs > 2 { 0.7 } else { 0.0 });
    let text = format!("{TAKE}\n{rig}\nactor a {{ rig: beast, speed: {speed}m/s, step {{ {step} }} }}");
    let feet = planted_feet(&bake_cleanly(&Studio::new(), &text));
    let names = ["l", "r"].into_iter().flat_map(|side| (0..pairs).map(move |row| format!("leg{row}_{side}_tip")));
    let plants: Vec<_> = names.map(|name| &feet.iter().find(|foot| foot.name == name).unwrap().plants).collect();

    let (first, period) = (plants[0][1].start, plants[0][2].start - plants[0][1].start);
    for (plants, touchdown) in plants.iter().zip(touchdowns) {
        let late = (plants[1].start - first) / period - (touchdown - touchdowns[0]);
        assert_near(late - late.round(), 0.0, 0.03);
        let down = (plants[1].end - plants[1].start + 1.0 / 120.0) / period;
        assert!((duty.start() - 0.025..duty.end() + 0.025).contains(&down), "{step}: the duty is {down}");
    }
}

#[test]
fn two_legs() {
    assert_gait("gait: walk", 0.9, &[0.0, 0.5], 0.6..=0.6);
    assert_gait("gait: run", 3.0, &[0.0, 0.5], 0.35..=0.35);
}

#[test]
fn four_legs() {
    assert_gait("gait: walk", 0.7, &[0.0, 0.25, 0.5, 0.75], 0.6..=0.75);
    assert_gait("gait: trot", 2.0, &[0.0, 0.5, 0.5, 0.0], 0.35..=0.55);
    assert_gait("gait: pace", 2.0, &[0.0, 0.0, 0.5, 0.5], 0.35..=0.5);
    assert_gait("gait: canter", 3.0, &[0.3, 0.6, 0.0, 0.3], 0.35..=0.45);
    assert_gait("gait: gallop", 4.5, &[0.0, 0.5, 0.1, 0.6], 0.2..=0.35);
    assert_gait("gait: bound", 4.0, &[0.0, 0.5, 0.0, 0.5], 0.2..=0.4);
}

#[test]
fn six_legs_and_eight() {
    assert_gait("gait: tripod", 0.7, &[0.0, 0.5, 0.0, 0.5, 0.0, 0.5], 0.5..=0.56);
    assert_gait("gait: tripod", 0.7, &[0.0, 0.5, 0.0, 0.5, 0.5, 0.0, 0.5, 0.0], 0.5..=0.56);
    assert_gait("gait: ripple", 0.5, &[0, 2, 4, 3, 5, 1].map(|sixths| f64::from(sixths) / 6.0), 0.667..=0.667);
    assert_gait("gait: wave", 0.4, &[0, 1, 2, 3, 4, 5].map(|sixths| f64::from(sixths) / 6.0), 0.833..=0.833);
}

#[test]
fn auto_picks_by_leg_count_and_speed() {
    assert_gait("", 0.9, &[0.0, 0.5], 0.6..=0.6);
    assert_gait("", 3.0, &[0.0, 0.5], 0.35..=0.35);
    assert_gait("", 0.7, &[0.0, 0.25, 0.5, 0.75], 0.6..=0.75);
    assert_gait("", 2.0, &[0.0, 0.5, 0.5, 0.0], 0.35..=0.55);
    assert_gait("", 4.5, &[0.0, 0.5, 0.1, 0.6], 0.2..=0.35);
    assert_gait("", 0.7, &[0.0, 0.5, 0.0, 0.5, 0.0, 0.5], 0.5..=0.56);
}

#[test]
fn phases_and_duty_are_as_given() {
    let phases = "phases: [leg0_l -> 0%, leg1_l -> 70%, leg0_r -> 40%, leg1_r -> 15%], duty: 55%";
    assert_gait(phases, 0.8, &[0.0, 0.7, 0.4, 0.15], 0.55..=0.55);
}

#[test]
fn a_dog_changes_from_a_walk_to_a_gallop_with_no_pop() {
    let scene = walk("dog", "scene { duration: 10s }", "speed: linear(2s -> 0.6m/s, 8s -> 5m/s), step {}");
    let down = feet_down(&scene, &planted_feet(&scene));
    assert!(down[..60].iter().all(|&feet| feet >= 2) && down[240..].contains(&0));
}

#[test]
fn in_the_reactive_gait_no_leg_of_a_long_body_is_left_behind_on_a_bend() {
    let world = "scene { duration: 5s }\npath way { through: [(0, 0), (1.2, 4), (-1.2, 8)]m }";
    let actor = "actor a { rig: beast, follow: way, speed: 1m/s, step { gait: reactive } }";
    let feet = planted_feet(&bake_cleanly(&Studio::new(), &format!("{world}\n{}\n{actor}", beast(4, 0.0))));
    assert!(feet.iter().all(|foot| foot.plants.len() >= 5));
}

#[test]
fn in_the_reactive_gait_neighbours_wait_and_steps_have_their_length() {
    let actor = "actor a { rig: beast, speed: 0.5m/s, step { gait: reactive, length: 0.5m } }";
    let scene =
        bake_cleanly(&Studio::with_examples(), &format!("scene {{ duration: 8s }}\n{}\n{actor}", beast(3, 0.7)));
    let feet = planted_feet(&scene);
    let foot = |name: &str| feet.iter().find(|foot| foot.name == format!("leg{name}_tip")).unwrap().clone();
    for pair in [["0_l", "0_r"], ["1_l", "1_r"], ["0_l", "1_l"], ["1_r", "2_r"]] {
        assert!(!feet_down(&scene, &pair.map(foot)).contains(&0), "{pair:?} are both in the air");
    }
    feet.iter().for_each(|foot| assert_near(super::stride(foot), 0.5, 0.05));
}
