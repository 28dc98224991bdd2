//! `jump`.

use super::*;
use crate::geometry::{Skin, assert_near};

/// The frames in which no foot is down.
fn flight(scene: &Scene) -> std::ops::Range<usize> {
    let falls = scene.clips[0].notes().footfalls;
    let is_aloft = |time: &f64| falls.iter().all(|fall| !(fall.start - 1e-4..fall.end + 1e-4).contains(time));
    let first = frames(scene).iter().position(is_aloft).unwrap();
    first..first + frames(scene)[first..].iter().take_while(|time| is_aloft(time)).count()
}

#[test]
fn it_falls_as_gravity_has_it_and_lands_on_its_mark() {
    let ledge = "ground { stairs { at: (0, 0.5)m, count: 1, rise: -60cm, run: 1m } }";
    for (body, gravity) in [(WALKS, 9.81), ("rig: biped", 4.0)] {
        let scene = shoot(&format!(
            "scene {{ gravity: {gravity}m/s2 }}\n{ledge}\nactor a {{ {body}, do {{ jump {{ to: (0, 1.5)m, height: 30cm }} }} }}"
        ));
        assert_at(at(&scene, "a", end(&scene)), [0.0, -0.6, 1.5], 1e-4);
        let (hips, aloft) = (track(&scene, "hips"), flight(&scene));
        assert_near(aloft.len() as f64 / 30.0, (0.6_f64 / gravity).sqrt() + (1.8_f64 / gravity).sqrt(), 0.05);
        let [first, middle, last] = [0, 1, 2].map(|part| hips[aloft.start + part * (aloft.len() / 2 - 1)].y);
        let step = (aloft.len() / 2 - 1) as f64 / 30.0;
        assert_near((2.0 * middle - first - last) / (step * step), gravity, 0.1 * gravity);
        let lowest = |frames: &[DVec3]| frames.iter().map(|at| at.y).fold(f64::MAX, f64::min);
        assert!(lowest(&hips[..aloft.start]) < 0.85 && lowest(&hips[aloft.end..]) < 0.15, "it must crouch, and absorb");
    }
}

#[test]
fn between_two_goes_it_keeps_its_pace_and_clears_what_is_in_the_way() {
    let steps = "go { to: (0, 4)m, speed: 2.5m/s }, jump { to: (0, 6)m }, go { to: (0, 10)m, speed: 2.5m/s }";
    let text = |steps: &str| {
        format!(
            "prop log {{ shape: box((2, 0.6, 0.3)m), at: (0, 5)m }}\nactor a {{ {WALKS}, cycle {{ clip: run }}, do {{ {steps} }} }}"
        )
    };
    let scene = shoot(&text(steps));
    assert!(
        track(&scene, "a")
            .array_windows()
            .filter(|[at, _]| (2.5..7.5).contains(&at.z))
            .all(|[a, b]| b.z - a.z > 2.0 / 30.0)
    );
    assert!(track(&scene, "shoe_l").iter().filter(|at| (at.z - 5.0).abs() < 0.15).all(|at| at.y > 0.6));
    let low = text(&steps.replace("6)m }", "6)m, height: 10cm }"));
    assert_eq!(try_shoot(&Studio::with_examples(), &low).unwrap().1, ["jump-too-low"]);
}

#[test]
fn four_legs_and_a_ball_jump_too() {
    for (rig, text) in [("dog", ""), ("pea", "rig pea { ball { radius: 20cm } }")] {
        let scene = shoot(&format!("{text}\nactor a {{ rig: {rig}, do {{ jump {{ to: (0, 1)m, height: 50cm }} }} }}"));
        let highest = frames(&scene).into_iter().map(|time| Skin::at(&scene, time).bounds().max.y).fold(0.0, f64::max);
        assert_near(highest - Skin::at(&scene, 0.0).bounds().max.y, 0.5, 0.08);
        assert_at(at(&scene, "a", end(&scene)), [0.0, 0.0, 1.0], 1e-4);
    }
}

#[test]
fn a_squash_keeps_the_volume() {
    let scene = shoot(&format!("actor a {{ {WALKS}, do {{ jump {{ squash: 80% }} }} }}"));
    let scales = frames(&scene).into_iter().map(|time| joint(&scene, "hips", time).matrix3);
    let heights: Vec<f64> = scales
        .inspect(|matrix| assert_near(matrix.determinant(), 1.0, 1e-4))
        .map(|matrix| matrix.row(1).length())
        .collect();
    assert_near(heights.iter().copied().fold(f64::MAX, f64::min), 0.8, 1e-3);
    assert_near(heights.iter().copied().fold(0.0, f64::max), 1.25, 1e-3);
}
