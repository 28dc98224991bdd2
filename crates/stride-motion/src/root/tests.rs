use std::f64::consts::TAU;

use glam::DQuat;

use super::*;
use crate::fixtures::biped;

/// The travel of a biped whose pelvis has a place and a heading at each time, and the most that it then strays.
fn extracted(seconds: f64, at: impl Fn(f64) -> (DVec3, f64)) -> (Vec<Spot>, f64) {
    let (scene, creature) = biped();
    let (node, rest) = (scene.find_node("pelvis").unwrap(), Pose::rest(&scene));
    let posed = |frame: usize| {
        let (mut pose, (place, heading)) = (rest.clone(), at(frame as f64 / 30.0));
        pose[node].translation += place;
        pose[node].rotation = DQuat::from_rotation_y(heading);
        pose
    };
    let before: Vec<Pose> = (0..=(seconds * 30.0) as usize).map(posed).collect();
    let mut poses = before.clone();
    let travel = extract(&scene, &Pelvis::of(&scene, &creature, &rest.world(&scene)), &mut poses, 30.0);
    for ((before, after), spot) in before.iter().zip(&poses).zip(&travel.frames) {
        assert!((spot.matrix() * after[node].matrix()).abs_diff_eq(before[node].matrix(), 1e-9));
    }
    (travel.frames, poses.iter().map(|pose| pose[node].translation.with_y(0.0).length()).fold(0.0, f64::max))
}

#[test]
fn a_cycle_travels_evenly_and_keeps_all_its_sway() {
    let sway = |time: f64| libm::sin(TAU * time);
    let (spots, strays) = extracted(1.0, |time| (DVec3::new(0.04 * sway(time), 0.0, 1.5 * time), 0.1 * sway(time)));
    assert!(spots[10].position.abs_diff_eq(DVec3::Z * 0.5, 1e-9) && spots[10].heading.abs() < 1e-9);
    assert!((strays - 0.04).abs() < 1e-3 && (spots[30].distance - 1.5).abs() < 1e-9);
}

#[test]
fn a_lunge_that_comes_back_is_no_travel() {
    let there_and_back = |time: f64| libm::sin(TAU * time / 2.0);
    let (spots, _) = extracted(1.0, |time| (DVec3::Z * 0.4 * there_and_back(time), 0.5 + there_and_back(time)));
    assert!(spots.iter().all(|spot| *spot == Spot::default()), "{spots:?}");
}

#[test]
fn laps_of_a_circle_far_from_the_origin_are_taken_out_with_their_turning() {
    let round = |time: f64| {
        let angle = 0.2 * time * time.sqrt();
        (DVec3::X * 9.0 + DQuat::from_rotation_y(angle) * DVec3::NEG_X * 2.0, angle)
    };
    let (spots, strays) = extracted(12.0, round);
    assert!(strays < 0.1 && (spots[360].heading - round(12.0).1).abs() < 0.05, "{strays}");
}

#[test]
fn one_pose_goes_nowhere() {
    assert_eq!(extracted(0.0, |_| (DVec3::ZERO, 0.0)).0, [Spot::default(); 2]);
}
