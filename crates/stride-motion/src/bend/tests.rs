use glam::{DQuat, DVec3, Vec3Swizzles};
use stride_anatomy::{Body, Given, Skeleton};
use stride_scene::{Ground, Pose, Scene};

use super::*;
use crate::fixtures::{chain, strip, travel};
use crate::travel::Travel;

const HEIGHT: f64 = 0.05;
const WAVE: Wave = Wave { length: 0.8, width: 0.25 };

/// Two metres of bones that hang from the front or, if `way` is 1, from the back.
fn rod(way: f64) -> Scene {
    chain((-10..=10).map(|joint| DVec3::new(0.0, HEIGHT, way * f64::from(joint) / 10.0)))
}

fn body_of(scene: &Scene) -> Body {
    Body::of(&Skeleton::new(scene, None), &Given { forward: Some(DVec3::Z), ..Given::default() }).unwrap()
}

/// For each frame, where each joint is in the world.
fn joints(scene: &Scene, travel: &Travel, ground: &Ground, bend: impl Fn(&Following, &mut [Pose])) -> Vec<Vec<DVec3>> {
    let (body, frames) = (body_of(scene), travel.frames.len());
    let mut poses = vec![straightened(scene, &body); frames];
    let spine = Spine::new(scene, &body, &[], &[poses[0].world(scene)]).unwrap();
    bend(&Following { scene, spine: &spine, travel, ground, amounts: &vec![1.0; frames] }, &mut poses);
    let places = |(pose, spot): (&Pose, &crate::travel::Spot)| {
        pose.world(scene).iter().map(|joint| spot.matrix().transform_point3(joint.translation)).collect()
    };
    poses.iter().zip(&travel.frames).map(places).collect()
}

fn slithering(following: &Following, poses: &mut [Pose]) {
    following.spine.bend(following.scene, poses, &slither(following, WAVE, 0.0));
}

/// This far round a circle of 2m about the origin.
fn on_circle(distance: f64) -> (DVec3, f64) {
    (DQuat::from_rotation_y(distance / 2.0) * DVec3::NEG_X * 2.0, distance / 2.0)
}

#[test]
fn a_body_lies_on_a_circle_from_the_first_frame_and_as_it_backs_up() {
    let there_and_back = travel(30.0, 4.0, |time| on_circle(2.0 * time - 0.75 * time * time));
    for way in [1.0, -1.0] {
        let joints = joints(&rod(way), &there_and_back, &Ground::default(), |it, poses| it.glide(poses));
        let off = joints.concat().iter().map(|joint| (joint.xz().length() - 2.0).abs()).fold(0.0, f64::max);
        assert!(off < 0.002, "{off}");
    }
}

#[test]
fn a_turn_on_the_spot_curls_a_body_and_leaves_it_straight() {
    let turn = travel(30.0, 4.0, |time| (DVec3::ZERO, 1.5 * time.min(2.0)));
    let joints = joints(&rod(1.0), &turn, &Ground::default(), |it, poses| it.glide(poses));
    let curl = |joints: &[DVec3]| (joints[1] - joints[0]).cross(joints[20] - joints[19]).y / 0.01;
    assert!(curl(&joints[30]) > 0.2 && curl(&joints[120]).abs() < 1e-9);
}

#[test]
fn a_snake_keeps_to_one_track_through_a_stop_and_over_a_step() {
    let ground = Ground::new([strip(-9.0..2.0, 0.0), strip(2.0..9.0, 0.1)].concat());
    let distance = |time: f64| time.min(2.0) + (time - 3.0).max(0.0);
    let halting =
        travel(30.0, 5.0, |time| (DVec3::new(0.0, if distance(time) < 2.0 { 0.0 } else { 0.1 }, distance(time)), 0.0));
    for way in [1.0, -1.0] {
        let joints = joints(&rod(way), &halting, &ground, slithering);
        for joint in joints.concat() {
            let track = WAVE.width / 2.0 * libm::sin(std::f64::consts::TAU * joint.z / WAVE.length);
            let clearance = joint.y - ground.nearest(joint).unwrap().height;
            assert!(
                (joint.z > 1.7 || (joint.x - track).abs() < 0.005) && (0.8 * HEIGHT..0.25).contains(&clearance),
                "{joint}"
            );
        }
        assert_eq!(joints[62], joints[88]);
    }
}

#[test]
fn a_coiled_body_is_laid_straight() {
    let coil = chain((0..20).map(|joint| on_circle(-0.2 * f64::from(joint)).0 + DVec3::Y * HEIGHT));
    let world = straightened(&coil, &body_of(&coil)).world(&coil);
    assert!(world.iter().all(|joint| joint.translation.x.abs() < 1e-9 && (joint.translation.y - HEIGHT).abs() < 1e-9));
}

#[test]
fn loops_of_any_length_close() {
    let swimming = |following: &Following, poses: &mut [Pose]| {
        following.spine.bend(following.scene, poses, &swim(following, WAVE, DVec3::X, 1.0));
    };
    let arc = Travel { looping: true, ..travel(30.0, 1.1, on_circle) };
    let back = arc.frames[0].matrix() * arc.frames[33].matrix().inverse();
    let ground = Ground::default();
    for joints in [joints(&rod(1.0), &arc, &ground, slithering), joints(&rod(1.0), &arc, &ground, swimming)] {
        assert!(
            joints[0].iter().zip(&joints[33]).all(|(first, last)| first.distance(back.transform_point3(*last)) < 1e-5)
        );
    }
}

#[test]
fn a_lean_balances_a_turn_either_way_round() {
    for speed in [3.0, -3.0] {
        let leans = leans(&travel(30.0, 1.0, |time| on_circle(speed * time)), 9.0, 1.0);
        assert!(leans.iter().all(|lean| (lean - libm::atan(0.5)).abs() < 1e-3), "{leans:?}");
    }
}
