//! Faults of known size, put into a scene that has none.

use glam::{DQuat, DVec3};
use stride_scene::notes::ClipNotes;
use stride_scene::{Property, Transform};

use super::*;
use crate::fixture::{arm, key, nudged, turn};

fn findings(scene: &Scene) -> Vec<Finding> {
    Check::of(scene, &scene.clips).faults.into_iter().map(|fault| fault.finding).collect()
}

#[track_caller]
fn assert_only(scene: &Scene, (kind, node, time, value): (Kind, &str, f64, f64)) {
    let [found] = &findings(scene)[..] else { panic!("{:?}", findings(scene)) };
    assert_eq!((found.kind, &*found.node), (kind, node));
    assert!((found.time - time).abs() < 1e-3 && (found.value / value - 1.0).abs() < 0.03, "{found:?}");
}

#[test]
fn smooth_motion_and_a_sudden_change_of_speed_are_not_pops() {
    let mut scene = arm();
    assert_eq!(findings(&scene), []);
    key(&mut scene, "base", Property::Translation, |time| vec![0.0, (time - 5.01).abs() * 8.0, 0.0]);
    assert_eq!(findings(&scene), []);
}

#[test]
fn a_pop_is_put_on_the_joint_that_jumps_and_not_on_its_children() {
    let scene = nudged(&arm(), "elbow", 4.0, Transform::from_translation(DVec3::X * 0.2));
    assert_only(&scene, (Kind::Pop, "elbow", 4.0, 0.2));
    assert_eq!(findings(&scene)[0].count, 2);
}

#[test]
fn a_wrong_first_frame_and_a_flip_in_place_are_pops() {
    let first_frame = nudged(&arm(), "base", -0.99, Transform::from_translation(DVec3::X * 0.3));
    assert_only(&first_frame, (Kind::Pop, "base", 1.0 / 30.0, 0.3));
    assert_only(&nudged(&arm(), "hand", 19.5, turn(DVec3::Y, std::f64::consts::PI)), (Kind::Pop, "hand", 19.5, 0.239));
}

#[test]
fn setting_off_on_the_last_frame_is_no_pop_if_it_is_no_faster_than_before() {
    let mut scene = arm();
    key(&mut scene, "base", Property::Translation, |time| {
        vec![0.0, 8.0 * (time.min(19.0) + (time - 599.0 / 30.0).max(0.0)), 0.0]
    });
    assert_eq!(findings(&scene), []);
}

#[test]
fn a_loop_may_travel_but_must_end_in_its_first_pose() {
    let mut scene = arm();
    scene.clips[0].tracks.truncate(1);
    scene.clips[0].set_notes(&ClipNotes { looping: true, ..ClipNotes::default() });
    assert_eq!(findings(&scene), []);
    key(&mut scene, "hand", Property::Rotation, |time| DQuat::from_rotation_y(time / 100.0).to_array().into());
    assert_only(&scene, (Kind::Seam, "hand", 20.0, 0.02));
}

#[test]
fn squash_must_keep_the_volume() {
    let squashed = |across: fn(f64) -> f64| {
        let mut scene = arm();
        scene.clips[0].tracks.clear();
        let height = |time: f64| 1.0 - time / 40.0;
        key(&mut scene, "base", Property::Scale, |time| vec![across(height(time)), height(time), across(height(time))]);
        scene
    };
    assert_eq!(findings(&squashed(|height| height.sqrt().recip())), []);
    assert_only(&squashed(|height| height.recip()), (Kind::Volume, "base", 20.0, 1.0));
}
