use glam::DVec3;
use stride_scene::Scene;

use super::{ARM, assert_at, assert_vector, world};
use crate::harness::bake;

const CLIPS: &str = "
    clip raise { length: 1s, animate arm { turn: (0, 0, 90)deg }, animate chest { move: (0, 0, 2)m } }
    clip blink { animate chest { move: hold(0s -> (0, 0, 0)m, 10f -> (0, 5, 0)m, 20f -> (0, 0, 0)m) } }
";

fn layered(actor: &str) -> Scene {
    bake(&format!("scene {{ duration: 3s }}\nrig r {{ {ARM}{CLIPS} }}\nactor a {{ rig: r, {actor} }}"))
}

#[test]
fn offsets_are_in_the_rigs_axes_and_not_the_bones() {
    assert_at(&layered("animate hand { move: (1, 2, 3)m }"), "hand", 0.0, [2.0, 3.0, 3.0]);
    assert_at(&layered("animate arm { turn: (0, 90, 0)deg }"), "hand", 0.0, [0.0, 1.0, -1.0]);
    assert_at(&layered("animate arm { scale: (3, 1, 1) }"), "hand", 0.0, [3.0, 1.0, 0.0]);
}

#[test]
fn a_turn_is_about_x_then_y_then_z() {
    let chest = world(&layered("animate chest { turn: (90, 90, 90)deg }"), "chest", 0.0);
    assert_vector(chest.matrix3.x_axis, [0.0, 0.0, -1.0]);
    assert_vector(chest.matrix3.y_axis, [0.0, 1.0, 0.0]);
}

#[test]
fn a_turn_that_is_faster_than_the_frames_keeps_its_way_round() {
    // 300 degrees in each frame, which keys on the frames alone would show as 60 backward.
    let bone = layered("animate arm { turn: linear(0f -> (0, 0, 0)deg, 6f -> (0, 1800, 0)deg) }");
    let whole = layered("facing: linear(0f -> 0deg, 6f -> 1800deg)");
    for scene in [bone, whole] {
        assert_at(&scene, "hand", 0.3 / 30.0, [0.0, 1.0, -1.0]);
        assert_at(&scene, "hand", 1.8 / 30.0, [-1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_played_clip_fades_in_and_out() {
    let scene = layered("play { clip: raise, at: 1s }");
    for (time, share) in [(0.9, 0.0), (1.1, 0.5), (1.5, 1.0), (1.9, 0.5), (2.1, 0.0)] {
        assert_at(&scene, "chest", time, [0.0, 1.0, 2.0 * share]);
    }
}

#[test]
fn a_clip_that_opens_the_take_has_nothing_to_fade_from() {
    assert_at(&layered("play { clip: raise, at: 0s }"), "hand", 0.0, [0.0, 2.0, 2.0]);
}

#[test]
fn only_keeps_a_clip_to_a_bone_and_offsets_go_on_top() {
    let scene = layered("play { clip: raise, at: 1s, only: arm }, animate arm { turn: (90, 0, 0)deg }");
    assert_at(&scene, "hand", 1.5, [0.0, 1.0, 1.0]);
}

#[test]
fn a_held_key_of_a_clip_changes_on_its_own_frame() {
    let scene = layered("play { clip: blink, at: 1s, fade: 0s }");
    let heights = [39.0, 40.0, 49.0].map(|frame| world(&scene, "chest", frame / 30.0).translation.y);
    assert_vector(DVec3::from(heights), [1.0, 6.0, 6.0]);
}
