use std::f64::consts::TAU;

use super::*;
use crate::fixtures::{chain, travel};

/// A metre of bones from a point, along a direction.
fn rod(from: DVec3, along: DVec3, bones: u32) -> (Scene, Spring) {
    let scene = chain((0..=bones).map(|joint| from + along * f64::from(joint) / f64::from(bones)));
    let spring = Spring::new(&scene, &BTreeMap::new(), NodeId::new(0), |_| true).unwrap();
    (scene, spring)
}

/// Where its tip is at each frame, under the top node.
fn tips(scene: &Scene, spring: &Spring, travel: &Travel) -> Vec<DVec3> {
    let mut poses = vec![Pose::rest(scene); travel.frames.len()];
    spring.apply(scene, travel, &Ground::default(), &mut poses);
    poses.iter().map(|pose| pose.world(scene).last().unwrap().translation).collect()
}

/// Speeds up by 2 m/s² for a second, and goes on.
fn setting_off(fps: f64) -> Travel {
    travel(fps, 6.0, |time| (DVec3::Z * if time < 1.0 { time * time } else { 2.0 * time - 1.0 }, 0.0))
}

#[test]
fn it_trails_overshoots_and_comes_upright_at_a_steady_speed() {
    let (scene, spring) = rod(DVec3::Y, DVec3::Y, 5);
    let tips = tips(&scene, &spring, &setting_off(30.0));
    let steady = -2.0 * (spring.lag / FRAC_PI_2).powi(2);
    assert!((tips[30].z / steady - 1.0).abs() < 0.25, "{} against {steady}", tips[30].z);
    assert!(tips[30..].iter().any(|tip| tip.z > -0.2 * steady));
    assert!(tips[180].distance(DVec3::Y * 2.0) < 1e-4);
}

#[test]
fn neither_the_frame_rate_nor_the_number_of_bones_matters_much() {
    let tips = |bones, fps| {
        let (scene, spring) = rod(DVec3::Y, DVec3::Y, bones);
        tips(&scene, &spring, &setting_off(fps))
    };
    let usual = tips(5, 24.0);
    assert!(usual.iter().zip(tips(5, 120.0).iter().step_by(5)).all(|(a, b)| a.distance(*b) < 0.001));
    assert!(usual.iter().zip(tips(40, 24.0)).all(|(a, b)| a.distance(b) < 0.002));
}

#[test]
fn a_stiff_undamped_spring_is_stable_at_two_frames_a_second() {
    let (scene, spring) = rod(DVec3::Y, DVec3::Y, 5);
    let tips = tips(&scene, &Spring { lag: 0.01, damping: 0.0, ..spring }, &setting_off(2.0));
    assert!(tips.iter().all(|tip| tip.distance(DVec3::Y * 2.0) < 0.001));
}

#[test]
fn a_loop_closes_though_it_turns_and_is_shorter_than_the_delay() {
    let (scene, spring) = rod(DVec3::Y, DVec3::NEG_Z, 4);
    let arc = |time: f64| {
        let bob = DVec3::Y * 0.05 * libm::sin(TAU * time * 2.0);
        (DQuat::from_rotation_y(time) * DVec3::NEG_X * 3.0 + bob, time)
    };
    let tips = tips(&scene, &Spring { lag: 1.0, ..spring }, &Travel { looping: true, ..travel(30.0, 0.5, arc) });
    assert!(tips[0].distance(tips[15]) < 1e-9 && tips[3].distance(tips[11]) > 0.01, "{tips:?}");
}

#[test]
fn gravity_lets_it_hang_but_not_through_the_ground() {
    let tip = |height: f64| {
        let (scene, spring) = rod(DVec3::Y * height, DVec3::NEG_Z, 8);
        tips(&scene, &Spring { gravity: 1.0, ..spring }, &Travel::none(30.0, 2))[1]
    };
    assert!(tip(2.0).y < 1.25);
    assert!(tip(0.3).y.abs() < 1e-9 && tip(0.3).z < -0.7);
}

#[test]
fn a_lone_joint_has_nothing_to_swing() {
    let scene = chain([DVec3::Y]);
    assert!(Spring::new(&scene, &BTreeMap::new(), NodeId::new(0), |_| true).is_none());
}
