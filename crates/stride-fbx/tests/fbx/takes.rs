//! Reading time and motion.

use glam::DVec3;
use stride_scene::{Interpolation, Pose, Scene};

use crate::ascii::{Ascii, EASED, LINEAR, ROOT, STEP, prop};
use crate::{assert_near, at, host, place, read, read_with};

/// A file in which one channel of one node is keyed, in a take from 0 to `end`.
fn keyed(channel: &str, flags: u32, keys: &[(f64, f64)], end: f64) -> Ascii {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    let (_, layer) = file.take("take", 0.0, end);
    file.key(layer, node, channel, flags, keys);
    file
}

fn origin(scene: &Scene, time: f64) -> DVec3 {
    place(scene, &at(scene, time), "node", DVec3::ZERO)
}

fn x_axis(scene: &Scene, time: f64) -> DVec3 {
    place(scene, &at(scene, time), "node", DVec3::X)
}

#[test]
fn each_take_starts_at_zero_and_keeps_its_own_range_whatever_its_keys_do() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    for (name, begin, end) in [("short", 2.0, 2.5), ("long", -1.0, 9.0)] {
        let (_, layer) = file.take(name, begin, end);
        file.key(layer, node, "Lcl Translation.X", LINEAR, &[(0.0, 0.0), (4.0, 4.0)]);
    }
    let scene = read(file.text());
    let ranges: Vec<_> = scene.clips.iter().map(|clip| (&*clip.name, clip.start(), clip.duration)).collect();
    assert_eq!(ranges, [("short", 0.0, 0.5), ("long", 0.0, 10.0)]);
    assert_near(origin(&scene, 0.0), [2.0, 0.0, 0.0]);
    assert_near(origin(&scene, 0.5), [2.5, 0.0, 0.0]);
    assert_near(Pose::at(&scene, &scene.clips[1], 2.0).locals[0].translation, [1.0, 0.0, 0.0]);
}

#[test]
fn a_curve_is_sampled_on_each_of_the_files_frames_with_both_ends() {
    let mut file = keyed("Lcl Translation.X", EASED, &[(0.0, 0.0), (1.0, 1.0)], 1.0);
    file.time_mode = 10;
    let scene = read(file.text());
    assert_eq!((scene.clips[0].rate, scene.clips[0].tracks[0].times.len()), (Some(25.0), 26));
    assert_near(origin(&scene, 0.2), [0.104, 0.0, 0.0]);
}

#[test]
fn a_take_captured_faster_than_the_file_keeps_its_rate() {
    let keys: Vec<_> = (0..=120).map(|key| (f64::from(key) / 120.0, f64::from(key % 2))).collect();
    let scene = read(keyed("Lcl Translation.X", LINEAR, &keys, 1.0).text());
    assert_eq!((scene.clips[0].rate, scene.clips[0].tracks[0].times.len()), (Some(120.0), 121));
}

#[test]
fn a_take_with_no_range_lasts_as_long_as_its_keys() {
    let scene = read(keyed("Lcl Translation.X", LINEAR, &[(1.0, 0.0), (3.0, 2.0)], 0.0).text());
    assert_eq!(scene.clips[0].duration, 2.0);
}

#[test]
fn a_whole_turn_in_two_keys_is_a_whole_turn() {
    let scene = read(keyed("Lcl Rotation.Z", LINEAR, &[(0.0, 0.0), (1.0, 360.0)], 1.0).text());
    assert_near(x_axis(&scene, 0.25), DVec3::Y);
    assert_near(x_axis(&scene, 0.5), -DVec3::X);
}

#[test]
fn a_turn_in_every_frame_is_not_mistaken_for_stillness() {
    let scene = read(keyed("Lcl Rotation.Z", LINEAR, &[(0.0, 0.0), (1.0, 30.0 * 360.0)], 1.0).text());
    assert_near(x_axis(&scene, 0.25 / 30.0), DVec3::Y);
}

#[test]
fn a_baked_angle_that_wraps_does_not_spin_back() {
    let keys: Vec<_> =
        (0..).zip([150.0, 170.0, -170.0, -150.0]).map(|(key, angle)| (f64::from(key) / 30.0, angle)).collect();
    let scene = read(keyed("Lcl Rotation.Z", LINEAR, &keys, 0.1).text());
    assert_near(x_axis(&scene, 1.5 / 30.0), -DVec3::X);
}

#[test]
fn steps_stay_sharp() {
    let keys = [(0.0, 0.0), (0.5, 1.0), (1.0, 2.0)];
    let scene = read(keyed("Lcl Translation.X", STEP, &keys, 1.0).text());
    assert_eq!(scene.clips[0].tracks[0].interpolation, Interpolation::Step);
    assert_eq!([0.499, 0.5].map(|time| origin(&scene, time).x), [0.0, 1.0]);
}

#[test]
fn a_curve_that_repeats_goes_on_past_its_keys() {
    let text = keyed("Lcl Translation.X", LINEAR, &[(0.0, 0.0), (1.0, 1.0)], 3.0).text();
    let repeating = text.replace("KeyTime:", "Post-Extrapolation: {\nType: R\nRepetition: -1\n}\nKeyTime:");
    assert_near(origin(&read(repeating), 2.4), [0.4, 0.0, 0.0]);
}

#[test]
fn layers_are_added_by_their_weights() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[]);
    let (stack, base) = file.take("take", 0.0, 1.0);
    let above = file.layer(stack, &[prop("Weight", [50.0]), prop("BlendMode", [0.0])]);
    file.key(base, node, "Lcl Translation.X", LINEAR, &[(0.0, 0.0), (1.0, 1.0)]);
    file.key(above, node, "Lcl Translation.Y", LINEAR, &[(0.0, 0.0), (1.0, 4.0)]);
    assert_near(origin(&read(file.text()), 1.0), [1.0, 2.0, 0.0]);
}

#[test]
fn of_two_nodes_with_one_name_the_keyed_one_moves() {
    let mut file = Ascii::new();
    let twins = [(); 2].map(|()| file.model("twin", ROOT, &[]));
    let (_, layer) = file.take("take", 0.0, 1.0);
    file.key(layer, twins[1], "Lcl Translation.X", LINEAR, &[(0.0, 0.0), (1.0, 1.0)]);
    let pose = at(&read(file.text()), 1.0);
    assert_eq!([0, 1].map(|node| pose.locals[node].translation.x), [0.0, 1.0]);
}

#[test]
fn curves_that_move_no_node_are_skipped_with_a_warning() {
    let mut file = Ascii::new();
    let node = file.model("node", ROOT, &[prop("Visibility", [1.0])]);
    let (_, layer) = file.take("take", 0.0, 1.0);
    file.key(layer, node, "Visibility", STEP, &[(0.0, 1.0), (0.5, 0.0)]);
    file.key(layer, 999, "Lcl Translation.X", LINEAR, &[(0.0, 0.0), (1.0, 1.0)]);
    let (scene, warnings) = read_with(&host(&[]), file.text().as_bytes()).unwrap();
    assert!(scene.clips.is_empty());
    assert_eq!(warnings, ["dropped-channel"; 2]);
}

#[test]
fn a_take_of_days_is_refused_by_the_limit_on_frames() {
    let file = keyed("Lcl Rotation.X", EASED, &[(0.0, 0.0), (3e5, 1.0)], 3e5);
    let error = read_with(&host(&[]), file.text().as_bytes()).unwrap_err().to_string();
    assert!(error.contains("--limit frames=9000000"), "{error}");
}

#[test]
fn curves_that_no_take_plays_are_no_loss() {
    let mut file = keyed("Lcl Rotation.X", LINEAR, &[(0.0, 0.0), (1.0, 1.0)], 1.0);
    let clean = read(file.text());
    file.key(998, 999, "Lcl Rotation.X", LINEAR, &[(0.0, 0.0), (1.0, 30.0)]);
    assert_eq!(read(file.text()), clean);
}
