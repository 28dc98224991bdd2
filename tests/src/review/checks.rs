//! What `check` and `inspect` measure in baked scenes, with stride's notes and without.

use stride_review::check::{Check, Kind};
use stride_review::inspect::Inspection;
use stride_scene::Scene;

use super::walker;
use crate::harness::{Studio, bake, examples, without_notes};

fn check(scene: &Scene) -> Check {
    Check::of(scene, &scene.clips)
}

fn kinds(scene: &Scene) -> Vec<Kind> {
    let mut kinds: Vec<Kind> = check(scene).faults.iter().map(|fault| fault.finding.kind).collect();
    kinds.dedup();
    kinds
}

fn shuffling(stride: &str, more: &str) -> Scene {
    bake(&walker(&format!("speed: 1m/s\ncycle {{ clip: shuffle, stride: {stride}, plant: false }}\n{more}")))
}

#[test]
fn every_example_passes() {
    let studio = Studio::with_examples();
    for name in examples() {
        assert_eq!(check(&studio.load(&format!("{name}.stride"))).faults, [], "{name}");
    }
}

#[test]
fn the_right_stride_passes_and_a_wrong_one_slides_by_the_difference() {
    assert_eq!(kinds(&shuffling("1m", "")), []);
    // The body goes 1 m while a foot is down, and the foot goes back half of that.
    for scene in [shuffling("2m", ""), without_notes(shuffling("2m", ""))] {
        let faults = check(&scene).faults;
        let feet: Vec<_> = faults.iter().map(|fault| (fault.finding.kind, &*fault.finding.node)).collect();
        assert_eq!(feet, [(Kind::Slide, "leg_l_tip"), (Kind::Slide, "leg_r_tip")]);
        assert!((faults[0].finding.value - 0.5).abs() < 0.001, "{faults:?}");
        assert_eq!((faults[0].finding.time, faults[1].finding.time), (0.0, 1.0));
    }
}

#[test]
fn planting_mends_a_wrong_stride() {
    let walk = |plant| bake(&walker(&format!("speed: 1m/s\ncycle {{ clip: shuffle, stride: 1.1m, plant: {plant} }}")));
    assert_eq!((kinds(&walk(false)), kinds(&walk(true))), (vec![Kind::Slide], vec![]));
}

#[test]
fn expect_sets_the_limit_and_survives_both_formats() {
    let (lenient, strict) = (shuffling("2m", "expect { slide: 60cm }"), shuffling("1.006m", "expect { slide: 2mm }"));
    assert_eq!(kinds(&shuffling("1.006m", "")), []);
    for ending in ["glb", "fbx"] {
        let kinds = |scene| kinds(&Studio::new().through(scene, ending));
        assert_eq!((kinds(&lenient), kinds(&strict)), (vec![], vec![Kind::Slide]), "{ending}");
    }
}

#[test]
fn feet_that_are_still_on_sparse_keys_slide_between_them() {
    let text = walker("speed: 1.2m/s\nstep {}\nexpect { slide: 0.5mm }");
    let at_rate = |fps: u32| kinds(&bake(&text.replace("duration: 4s", &format!("duration: 4s, fps: {fps}"))));
    assert_eq!((at_rate(120), at_rate(10)), (vec![], vec![Kind::SlideBetweenKeys]));
}

#[test]
fn sinking_and_over_extension_are_measured_with_their_time() {
    let moving = |bone: &str, by: &str| {
        let keys = format!("2s -> (0, 0, 0)m, 2.3s -> {by}, 2.6s -> (0, 0, 0)m");
        check(&shuffling("1m", &format!("animate {bone} {{ move: linear({keys}) }}")))
            .faults
            .into_iter()
            .map(|f| f.finding)
    };
    let sink = moving("hips", "(0, -0.08, 0)m").find(|found| found.kind == Kind::Sink);
    assert!(sink.is_some_and(|sink| (sink.value - 0.08).abs() < 1e-4 && (sink.time - 2.3).abs() < 1e-6));

    let found = moving("leg_r_2", "(0, 0, 0.3)m").find(|found| found.kind == Kind::OverExtension);
    // The thigh grows from 0.462 m to 0.622 m, in a leg of 0.943 m.
    assert!(
        found.is_some_and(|f| f.node == "leg_r_tip" && (f.value - 0.170).abs() < 1e-3 && (f.time - 2.3).abs() < 1e-6)
    );
}

#[test]
fn feet_are_held_to_a_ground_that_was_left_out_and_to_travel_that_was_taken_out() {
    for (export, in_place) in [(true, false), (false, false), (false, true)] {
        let ground = format!("ground {{ slope {{ angle: 10deg }}, export: {export} }}\n");
        let check = check(&bake(&(ground + &walker(&format!("speed: 1m/s\nstep {{}}\nin_place: {in_place}")))));
        assert_eq!(check.faults, []);
        let actor = &check.actors[0];
        assert!((actor.travel - 4.0).abs() < 1e-3 && actor.in_place == in_place);
        assert!(actor.feet.iter().all(|foot| foot.plants.iter().any(|plant| plant.place.y > 0.5)));
    }
}

#[test]
fn with_no_notes_the_ground_is_inferred() {
    let on_slope = bake(&format!("ground {{ slope {{ angle: -10deg }} }}\n{}", walker("speed: 1m/s\nstep {}")));
    let check = check(&without_notes(on_slope));
    assert_eq!(check.faults, []);
    assert!(check.actors[0].feet.iter().filter(|foot| foot.plants.len() >= 3).count() == 2);
}

#[test]
fn with_no_notes_every_footfall_is_found_on_a_floor_that_is_not_quite_level() {
    let footfalls =
        |scene: &Scene| -> Vec<usize> { check(scene).actors[0].feet.iter().map(|foot| foot.plants.len()).collect() };
    let tilted =
        bake(&format!("ground {{ slope {{ angle: 0.4deg }}, export: false }}\n{}", walker("speed: 1m/s\nstep {}")));
    let noted = footfalls(&tilted);
    assert!(noted.iter().all(|&plants| plants >= 3));
    assert_eq!(footfalls(&without_notes(tilted)), noted);
}

#[test]
fn with_no_notes_the_travel_of_a_cycle_in_place_is_inferred() {
    let text = walker("speed: 1m/s\ncycle { clip: shuffle, stride: 1m, plant: false }\nin_place: true");
    let scene = without_notes(bake(&text.replace("duration: 4s", "duration: 1s")));
    assert_eq!(kinds(&scene), []);
    insta::assert_snapshot!(Inspection::of(&scene).to_string());
}

#[test]
fn an_axle_that_straddles_a_ridge_does_not_sink() {
    let ridge = "ground { stairs { at: (0, -5)m, count: 1, rise: 10cm, run: 1m, width: 1m } }";
    let rig = "rig axle { bone hub { at: (0, 0.4, 0)m, shape: cylinder(0.4m, 2m) } }";
    let scene = bake(&format!("{ridge}\n{rig}\nactor axle {{ rig: axle, speed: 2m/s, wheel hub {{}} }}"));
    assert_eq!(kinds(&scene), []);
}

#[test]
fn a_cycle_whose_feet_drag_as_they_swing_is_still_a_walk() {
    let text = walker("speed: 1m/s\ncycle { clip: shuffle, stride: 1m, plant: false }\nin_place: true");
    let scene = without_notes(bake(&text.replace("duration: 4s", "duration: 1s").replace("0.03,", "0.002,")));
    assert!(Inspection::of(&scene).to_string().contains("stride 1.000 m"), "{}", Inspection::of(&scene));
    assert_eq!(kinds(&scene), [Kind::Slide]);
}

#[test]
fn a_wheel_that_turns_too_slowly_slips_by_that_share() {
    let wheel = |stride: &str| {
        bake(&format!(
            "scene {{ duration: 4s }}
            rig wheel {{
              bone hub {{ at: (0, 1, 0)m, shape: cylinder(1m, 0.2m) }}
              clip roll {{ length: 1s, animate hub {{ turn: linear(0s -> (0, 0, 0)deg, 1s -> (360, 0, 0)deg) }} }}
            }}
            actor wheel {{ rig: wheel, speed: 3m/s, cycle {{ stride: {stride} }} }}"
        ))
    };
    assert_eq!(kinds(&wheel("2 * pi * 1m")), []);
    let slip = check(&wheel("2.5 * pi * 1m")).faults.remove(0).finding;
    assert!(slip.kind == Kind::Slip && slip.node == "hub" && (slip.value - 0.2).abs() < 1e-3, "{slip:?}");
}
