//! Wheels, measured between frames as a player shows them.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use stride_scene::{Scene, Transform};

use crate::geometry::{assert_near, frames, ground, in_each_format, joint};
use crate::harness::{Folder, bake, example};

const RADIUS: f64 = 0.4;
const WHEELS: [&str; 4] = ["rear_l", "rear_r", "front_l", "front_r"];

/// A car with a track of 1.6m and a wheelbase of 3m, whose rear axle is a metre behind its origin.
fn car(world: &str, driving: &str) -> String {
    format!(
        "{world}
        rig car {{
          bone body {{ at: (0, 0.6, 0)m }}
          mirror {{
            bone rear {{ parent: body, at: (0.8, 0.4, -1)m }}
            bone front {{ parent: body, at: (0.8, 0.4, 2)m, to: (1, 1, 3)m }}
          }}
        }}
        actor car {{
          rig: car, {driving}
          mirror {{ wheel rear {{}}, wheel front {{ steer: true }} }}
        }}"
    )
}

/// What a wheel did in a whole clip.
struct Rolled {
    /// About its axle, in radians.
    spin: f64,
    /// The rubbing of the point that touches, as a share of the hub's distance.
    slip: f64,
    /// The most that the hub is off its radius from the ground, at any frame.
    gap: f64,
}

fn rolled(scene: &Scene, wheel: &str, radius: f64) -> Rolled {
    const PARTS: u32 = 8;
    let ground = ground(scene);
    let at = |time: f64| Transform::from_matrix(joint(scene, wheel, time));
    let rest = Transform::from_matrix(stride_scene::Pose::rest(scene).world_of(scene, scene.find_node(wheel).unwrap()));
    let (mut spin, mut rubbed, mut distance, mut gap) = (0.0, 0.0, 0.0, 0.0_f64);
    for frame in frames(scene).windows(2) {
        let time = |part: u32| frame[0] + (frame[1] - frame[0]) * f64::from(part) / f64::from(PARTS);
        let mut rub = DVec3::ZERO;
        for (from, to) in (0..PARTS).map(|part| (at(time(part)), at(time(part + 1)))) {
            let turn = to.rotation * from.rotation.inverse();
            let (turn, moved) = ((turn * turn.w.signum()).to_scaled_axis(), to.translation - from.translation);
            let normal = ground.nearest(to.translation).unwrap().normal;
            rub += (moved - radius * turn.cross(normal)).reject_from_normalized(normal);
            spin += turn.dot(to.rotation * rest.rotation.inverse() * DVec3::X);
            distance += moved.length();
        }
        rubbed += rub.length();
        let hub = at(frame[1]).translation;
        let under = ground.nearest(hub).unwrap();
        gap = gap.max(((hub.y - under.height) * under.normal.y - radius).abs());
    }
    Rolled { spin, slip: rubbed / distance, gap }
}

#[test]
fn one_wheel_turns_by_the_length_of_the_slope_and_back() {
    let text = "ground { slope { angle: 30deg } }
        rig wheel { bone hub { at: (0, 0.5, 0)m, shape: torus(0.4m, 0.1m) } }
        actor wheel { rig: wheel, distance: smooth(0s -> 0m, 2s -> 9m, 3s -> 6m), wheel hub {} }";
    for scene in in_each_format(text) {
        let rolled = rolled(&scene, "hub", 0.5);
        assert_near(rolled.spin, 6.0 / 0.75_f64.sqrt() / 0.5, 1e-3);
        assert!(rolled.slip < 1e-3 && rolled.gap < 1e-4);
    }
}

#[test]
fn each_wheel_rolls_its_own_circle_even_at_over_half_a_turn_a_frame() {
    let text = car("scene { duration: 1s }\npath ring { circle { radius: 60m } }", "follow: ring, speed: 45m/s");
    let circles = [59.2, 60.8, libm::hypot(59.2, 3.0), libm::hypot(60.8, 3.0)];
    for scene in in_each_format(&text) {
        for (wheel, circle) in WHEELS.into_iter().zip(circles) {
            let rolled = rolled(&scene, wheel, RADIUS);
            assert_near(rolled.spin, 45.0 / 60.0 * circle / RADIUS, 0.02);
            assert!(rolled.slip < 0.005, "{wheel} slips by {}", rolled.slip);
        }
    }
}

#[test]
fn the_rear_axle_follows_the_path_and_the_front_wheels_steer_about_one_centre() {
    let scene = bake(&car("path ring { circle { radius: 6m } }", "follow: ring, speed: 6m/s"));
    let hub = |wheel: &str| joint(&scene, wheel, 1.0).translation;
    assert_near(hub("rear_l").midpoint(hub("rear_r")).with_y(0.0).length(), 6.0, 1e-4);
    let aim =
        Transform::from_matrix(stride_scene::Pose::rest(&scene).world_of(&scene, scene.find_node("front_l").unwrap()));
    let axle = joint(&scene, "front_l", 1.0).transform_vector3(aim.rotation.inverse() * DVec3::X);
    assert_near(axle.dot(hub("front_l").with_y(0.0).normalize()).abs(), 1.0, 1e-6);
}

#[test]
fn a_car_keeps_all_four_wheels_on_hills_forward_and_in_reverse() {
    for scene in in_each_format(&example("car")) {
        for wheel in WHEELS {
            let Rolled { slip, gap, .. } = rolled(&scene, wheel, 0.36);
            assert!(slip < 0.005 && gap < 0.002, "{wheel}: slip {slip}, gap {gap}");
        }
    }
}

#[test]
fn a_bicycle_stays_upright_and_its_loop_ends_on_a_whole_turn() {
    let scene = bake(&example("bicycle"));
    for time in frames(&scene) {
        assert_near(joint(&scene, "saddle", time).x_axis.y, 0.0, 1e-4);
    }
    for wheel in ["rear", "front"] {
        assert!(joint(&scene, wheel, 8.0).abs_diff_eq(joint(&scene, wheel, 0.0), 1e-3));
        assert!(rolled(&scene, wheel, 0.34).slip < 0.04);
    }
}

#[test]
fn a_loop_with_no_end_lasts_one_revolution() {
    let scene = bake(&car("scene { loop: true }", &format!("speed: {}m/s", TAU * RADIUS)));
    assert_near(scene.clips[0].duration, 1.0, 1e-6);
    assert_near(rolled(&scene, "rear_l", RADIUS).spin, TAU, 1e-3);
}

#[test]
fn a_free_path_is_a_road_in_the_air() {
    let scene = bake(&car("path ramp { through: [(0, 1, 0), (0, 4, 4)]m }", "follow: ramp, speed: 5m/s"));
    let body = Transform::from_matrix(joint(&scene, "body", 0.5));
    assert_near(body.rotation.angle_between(DQuat::from_rotation_x(-libm::atan(0.75))), 0.0, 1e-3);
    assert_near(rolled(&scene, "rear_l", RADIUS).spin, 5.0 / RADIUS, 1e-2);
}

#[test]
fn a_wheel_that_cannot_roll_says_why() {
    let folder = Folder::new();
    folder.write(
        "a.stride",
        "rig r { bone low { at: (0, 0, 0)m }, bone flat { at: (0, 1, 0)m } }
         actor a { rig: r, distance: linear(0s -> 0m, 1s -> 1m), wheel low {}, wheel flat { axle: y } }",
    );
    folder.stride("bake a.stride").exits(2).says("its radius is unknown").says("the axle of 'flat' is upright");
}

#[test]
fn a_changing_side_is_a_change_of_lane_and_not_a_skid() {
    let scene = bake(&car("", "speed: 8m/s, side: smooth(0s -> 0m, 3s -> 3m)"));
    assert!(WHEELS.iter().all(|wheel| rolled(&scene, wheel, RADIUS).slip < 0.005));
}

#[test]
fn a_roller_leans_with_a_hillside_and_a_thin_wheel_does_not() {
    for (width, lean) in [(2.0, 0.5), (0.1, 0.0)] {
        let scene = bake(&format!(
            "scene {{ duration: 1s }}
            ground {{ slope {{ angle: 30deg, toward: (1, 0) }} }}
            rig r {{ bone hub {{ at: (0, 0.5, 0)m, shape: cylinder(0.5m, {width}m) }} }}
            actor a {{ rig: r, speed: 1m/s, wheel hub {{}} }}"
        ));
        assert_near(joint(&scene, "hub", 0.5).x_axis.y, lean, 1e-5);
    }
}
