use std::f64::consts::PI;

use glam::DVec3;
use stride_scene::Scene;

use super::{DOT, assert_at, assert_vector, complaints, world};
use crate::harness::{Studio, bake, example};

const WORLD: &str = "path line { through: [(0, 0), (0, 10)]m }\npath ring { circle { radius: 2m } }\n";

fn text(scene: &str, actor: &str) -> String {
    format!("{DOT}{WORLD}{scene}\nactor a {{ rig: dot, {actor} }}")
}

fn travel(actor: &str) -> Scene {
    bake(&text("", actor))
}

#[test]
fn a_take_lasts_until_the_last_thing_ends() {
    for (actor, frames) in [
        ("follow: line", 300),
        ("follow: line, speed: 4m/s, start: 20%", 60),
        ("follow: line, speed: -2m/s, start: 100%", 150),
        ("follow: line, speed: 2m/s, ease: 1s", 180),
        ("follow: line, speed: linear(0s -> 1m/s, 3s -> 0m/s)", 90),
        ("follow: line, distance: smooth(1s -> 0m, 4s -> 50%)", 120),
        ("follow: line, speed: 10m/s, facing: linear(0s -> 0deg, 2s -> 9deg)", 60),
        ("follow: ring, speed: 2m/s", 189),
        ("animate body { move: linear(0f -> (0, 0, 0)m, 7f -> (0, 1, 0)m) }", 7),
        ("at: (1, 2)m", 30),
    ] {
        assert_eq!(travel(actor).clips[0].duration, f64::from(frames) / 30.0, "{actor}");
    }
}

#[test]
fn an_open_path_stops_its_actor_and_a_closed_one_wraps() {
    let distance = "distance: linear(0s -> 0%, 1s -> 125%, 2s -> -25%)";
    let (line, ring) = (travel(&format!("follow: line, {distance}")), travel(&format!("follow: ring, {distance}")));
    assert_at(&line, "a", 1.0, [0.0, 0.0, 10.0]);
    assert_at(&line, "a", 2.0, [0.0, 0.0, 0.0]);
    assert_at(&ring, "a", 1.0, [0.0, 0.0, -2.0]);
    assert_at(&ring, "a", 2.0, [0.0, 0.0, 2.0]);
}

#[test]
fn side_and_facing_are_to_the_left() {
    let scene = travel("follow: ring, side: 0.5m, facing: 90deg");
    assert_at(&scene, "a", 0.0, [1.5, 0.0, 0.0]);
    assert_vector(world(&scene, "a", 0.0).matrix3.z_axis, [-1.0, 0.0, 0.0]);
}

#[test]
fn with_no_path_an_actor_goes_along_z_from_its_point() {
    assert_at(&travel("at: (1, 2)m, speed: 3m/s"), "a", 1.0, [1.0, 0.0, 5.0]);
    assert_at(&bake(&text("ground { slope { angle: 45deg } }", "at: (1, 2)m")), "a", 0.0, [1.0, 2.0, 2.0]);
    assert_at(&bake(&text("ground { slope { angle: 45deg } }", "at: (1, 7, 2)m")), "a", 0.0, [1.0, 7.0, 2.0]);
}

#[test]
fn the_ground_changes_the_height_and_never_the_timing() {
    let stairs = "ground { stairs { at: (0, 2)m, count: 8, rise: 20cm, run: 50cm } }";
    let scene = bake(&text(stairs, "follow: line"));
    for (time, height) in [(1.0, 0.0), (3.0, 0.5), (3.2, 0.58), (4.4, 1.06), (10.0, 1.6)] {
        assert_at(&scene, "a", time, [0.0, height, time]);
    }
}

#[test]
fn a_looping_lap_is_fitted_to_its_frames() {
    let scene = bake(&text("scene { loop: true }", "follow: ring, speed: 2m/s"));
    assert_eq!(scene.clips[0].duration, (2.0 * PI * 30.0).round() / 30.0);
    assert!(world(&scene, "a", 0.0).abs_diff_eq(world(&scene, "a", 99.0), 1e-6));
    assert!(scene.clips[0].notes().looping);
}

#[test]
fn a_vehicle_that_changes_lane_points_where_it_goes() {
    let scene = travel("follow: line, side: linear(0s -> 0m, 10s -> 7.5m), wheel body {}");
    assert_vector(world(&scene, "a", 5.0).matrix3.z_axis, [0.6, 0.0, 0.8]);
}

#[test]
fn what_cannot_be_done_as_written_is_named() {
    let said = |scene: &str, actor: &str| complaints(&Studio::new(), &text(scene, actor));
    assert_eq!(said("", "follow: line, start: 11m"), ["start-off-path"]);
    assert_eq!(said("ground { size: (4, 4)m }", "follow: line"), ["off-ground"]);
    assert!(said("", "follow: line, speed: 1e-9m/s")[0].contains("frames in a clip is over the limit"));
    assert_eq!(said("", "follow: line, speed: -1m/s"), ["goes-nowhere"]);
}

#[test]
fn a_level_picks_the_storey_of_an_imported_ground() {
    let studio = Studio::new();
    let floors =
        "rig floors { for i in 0..2 { bone \"f{i}\" { at: (0m, i * 3m - 0.1m, 5m), shape: box((4, 0.2, 12)m) } } }";
    studio.save(&bake(&format!("{floors}\nactor house {{ rig: floors }}")), "house.glb");
    for (level, height) in [("0m", 0.0), ("3.2m", 3.0)] {
        let world =
            format!("ground {{ from: \"house.glb\" }}\npath hall {{ through: [(0, 0), (0, 9)]m, level: {level} }}");
        assert_at(&studio.bake(&text(&world, "follow: hall")), "a", 9.0, [0.0, height, 9.0]);
    }
}

#[test]
fn the_stride_bone_example_holds_its_foot_still() {
    let scene = bake(&example("stride_bone"));
    for frame in 60..=78 {
        let foot = world(&scene, "shin", f64::from(frame) / 30.0).transform_point3(DVec3::Y * 0.96);
        assert!(foot.abs_diff_eq(DVec3::new(0.0, 0.04, 2.1667), 0.003), "{foot} in frame {frame}");
    }
}
