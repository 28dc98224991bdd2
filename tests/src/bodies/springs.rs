//! Springs, and whole characters that squash.

use super::*;
use crate::geometry::{Skin, assert_near, in_each_format};
use crate::harness::{example, without_notes};

#[test]
fn a_rabbit_squashes_at_constant_volume_on_the_spot_where_it_lands_in_every_format() {
    for scene in in_each_format(&example("rabbit").replace("mirror { spring ear { lag: 0.15s } }", "")) {
        let (rest, skins) = (Skin::at_rest(&scene), frames(&scene).into_iter().map(|time| Skin::at(&scene, time)));
        let mut statures = Vec::new();
        for skin in skins {
            assert_near(skin.volume() / rest.volume(), 1.0, 1e-4);
            assert!(skin.bounds().min.y > -1e-4);
            statures.push((skin.bounds().size().y / rest.bounds().size().y, skin.bounds().min.y));
        }
        let (flattest, underside) = statures.iter().copied().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        assert_near(flattest, 0.7, 1e-3);
        assert_near(underside, 0.0, 1e-4);
        assert_near(statures.iter().map(|it| it.0).fold(0.0, f64::max), 1.2, 1e-3);
        let squashed = track(&scene, "foot_l").into_iter().zip(&statures).take(15).filter(|(_, it)| it.0 < 0.99);
        assert!(range(squashed.map(|(at, _)| at.z)) < 0.02);
    }
}

#[test]
fn an_imported_character_keeps_its_skeleton_and_clips_as_it_bounces() {
    let studio = Studio::with_examples();
    let waving = "use \"rabbit.stride\"\nactor r { rig: rabbit, animate head { move: linear(0s -> (0, 0, 0)m, 1s -> (0, 0, 1)m) } }";
    studio.save(&without_notes(studio.bake(waving)), "rabbit.glb");
    let scene = studio.bake(
        "scene { duration: 1s }\nrig r { from: \"rabbit.glb\" }
        actor a { rig: r, play { clip: scene, fade: 0s }, bounce { height: 2m, stretch: 100% } }",
    );
    assert_near(joint(&scene, "head", 0.5).translation.z, 0.13 + 0.5, 1e-4);
    assert_near(joint(&scene, "head", 0.5).translation.y, 0.34 + 2.0 - 9.81 / 8.0, 0.005);
    assert_eq!(faults(&scene), []);
}

#[test]
fn a_jump_that_squashes_keeps_its_feet_still_and_its_volume() {
    let actor = "rig: dog, step {}, spring tail {}, do { jump { to: (0, 1)m, squash: 75% } }";
    let scene = bake(&format!("use \"dog.stride\"\nactor a {{ {actor} }}"));
    let statures = frames(&scene).into_iter().map(|time| joint(&scene, "squash", time).y_axis.y);
    assert_near(statures.fold(1.0, f64::min), 0.75, 0.02);
    assert!(faults(&scene).iter().all(|kind| ![Kind::Slide, Kind::Sink, Kind::Volume].contains(kind)));
}

#[test]
fn ears_in_a_mirror_trail_alike_keep_their_length_and_close_the_loop() {
    let scene = bake(&example("rabbit").replace("squash: 70%, stretch: 120%", "squash: 100%, stretch: 100%"));
    let [left, right, below] = ["ear_l_tip", "ear_r_tip", "ear_l_4"].map(|name| track_in(&scene, "head", name));
    assert!(range(left.iter().map(|at| at.y)) > 0.05 && left[0].distance(left[60]) < 1e-5);
    for ((left, right), below) in left.iter().zip(right).zip(below) {
        assert!(left.with_x(-left.x).distance(right) < 1e-5);
        assert_near(left.distance(below), 0.0042_f64.sqrt(), 1e-5);
    }
    assert_eq!(faults(&bake(&example("rabbit"))), []);
}

#[test]
fn a_tail_swings_much_the_same_at_24_and_at_120_frames_a_second() {
    let tip = |fps: u32| {
        let actor = "rig: dog, speed: smooth(0s -> 0m/s, 1s -> 4m/s, 2s -> 0m/s), spring tail { lag: 0.2s }";
        track_in(
            &bake(&format!("use \"dog.stride\"\nscene {{ fps: {fps}, duration: 3s }}\nactor a {{ {actor} }}")),
            "a",
            "tail_tip",
        )
    };
    let (coarse, fine) = (tip(24), tip(120));
    assert!(range(coarse.iter().map(|at| at.z)) > 0.08);
    assert!(coarse.iter().zip(fine.iter().step_by(5)).all(|(a, b)| a.distance(*b) < 0.002));
}

#[test]
fn a_spring_that_cannot_swing_or_that_moves_a_foot_says_so() {
    let dog = |spring: &str| {
        messages(&format!("use \"dog.stride\"\nactor a {{ rig: dog, speed: 1m/s, step {{}}, spring {spring} {{}} }}"))
    };
    assert!(dog("muzzle").contains("'muzzle' has no length"));
    assert!(dog("body").contains("moves the planted foot"));
    assert!(dog("tial").contains("did you mean 'tail'?"));
}
