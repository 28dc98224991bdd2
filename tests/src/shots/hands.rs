//! `look`, `reach`, `grab` and `drop`.

use super::*;
use crate::geometry::assert_near;

#[test]
fn a_prop_is_taken_with_no_jump_stays_in_the_hand_and_lies_where_it_is_put() {
    for height in [0.06, 0.9, 1.6] {
        let steps = "grab { prop: cup, hand: right, time: 2s }, go { to: (2, 1)m }, drop { at: (2.5, 0.8, 1)m }";
        let scene = shoot(&format!(
            "prop cup {{ shape: cylinder(4cm, 12cm), at: (-0.1, {height}, 0.45)m }}\nactor a {{ {WALKS}, do {{ {steps} }} }}"
        ));
        assert_at(at(&scene, "cup", 1.0), [-0.1, height, 0.45], 1e-5);
        assert!(at(&scene, "cup", 1.0).distance(at(&scene, "arm_r_tip", 1.0)) < 0.12);
        let in_hand = |time: f64| (joint(&scene, "arm_r_tip", time).inverse() * joint(&scene, "cup", time)).translation;
        for time in frames(&scene).into_iter().filter(|time| (1.0..starts(&scene)[2]).contains(time)) {
            assert_at(in_hand(time), in_hand(1.0).into(), 1e-4);
        }
        assert!(track(&scene, "cup").array_windows().all(|[a, b]| a.distance(*b) < 0.1));
        assert_at(at(&scene, "cup", end(&scene)), [2.5, 0.8, 1.0], 1e-4);
        assert_near(joint(&scene, "cup", end(&scene)).y_axis.y, 1.0, 1e-4);
    }
}

#[test]
fn it_steps_up_to_what_is_far_and_warns_of_what_is_too_high() {
    let text = |height: f64| format!("actor a {{ {WALKS}, do {{ reach {{ to: (2, {height}, -2)m, hand: left }} }} }}");
    let scene = shoot(&text(1.2));
    let nearest =
        track(&scene, "arm_l_tip").iter().map(|at| at.distance(DVec3::new(2.0, 1.2, -2.0))).fold(9.0, f64::min);
    assert!(nearest < 0.2, "{nearest}");
    assert_eq!(try_shoot(&Studio::with_examples(), &text(2.6)).unwrap().1, ["out-of-reach"]);
}

#[test]
fn one_actor_takes_what_another_has_put_down() {
    let scene = shoot(&format!(
        "prop cup {{ shape: sphere(5cm), at: (0, 1, 0.4)m }}
        actor a {{ {WALKS}, do {{ grab {{ prop: cup }}, go {{ to: (0, 2)m }}, drop {{ at: (0, 1, 2.4)m }}, go {{ to: (-3, 2)m }} }} }}
        actor b {{ {WALKS}, prefix: b, at: (3, 2.4)m, do {{ wait {{ until: 9s }}, grab {{ prop: cup }}, go {{ to: (3, 5)m }} }} }}"
    ));
    assert_at(at(&scene, "cup", 9.0), [0.0, 1.0, 2.4], 1e-4);
    assert_at(at(&scene, "cup", end(&scene)), [3.0, 1.0, 5.0], 0.6);
}

#[test]
fn the_head_turns_to_what_it_looks_at_within_its_limits_and_comes_back() {
    let looking = |point: &str| {
        let scene = shoot(&format!(
            "scene {{ duration: 4s }}\nactor a {{ {WALKS}, look {{ at: {point}, from: 1s, until: 3s }} }}"
        ));
        assert_near(heading(&scene, "head", 0.9), 0.0, 1.0);
        assert_near(heading(&scene, "head", 4.0), 0.0, 1.0);
        [heading(&scene, "chest", 2.0), heading(&scene, "head", 2.0)]
    };
    let [chest, head] = looking("(5, 1.6, 5)m");
    assert!((head - 45.0).abs() < 0.5 && (5.0..20.0).contains(&chest), "{chest} {head}");
    assert_near(looking("(-5, 1.6, -3)m")[1], -100.0, 1.0);
}
