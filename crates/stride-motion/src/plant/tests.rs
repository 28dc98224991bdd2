use std::ops::Range;

use glam::Vec3Swizzles;

use super::*;
use crate::fixtures::{biped, strip};
use crate::travel::{Spot, Travel};

/// Plants a biped that glides along +Z in its rest pose, and gives where its left toe is in the world at each frame.
fn glide(ground: &Ground, speed: f64, contacts: [&[Range<usize>]; 2]) -> (Vec<DVec3>, PlantingResult) {
    let (scene, creature) = biped();
    let spot = |frame: u8| Spot { position: DVec3::Z * speed * f64::from(frame) / 30.0, ..Spot::default() };
    let travel = Travel { frames: (0..=40).map(spot).collect(), ..Travel::none(30.0, 0) };
    let passage = Passage::new(&travel, ground, 0.0);
    let mut poses = vec![Pose::rest(&scene); passage.spots.len()];
    let plan = |(free, contacts): (_, &[_])| FootPlan { free, contacts: contacts.to_vec(), clearance: 0.05 };
    let feet: Vec<_> = creature.placements(&scene, &poses).into_iter().zip(contacts).map(plan).collect();
    let outcome = Planting::new(&scene, &creature, &passage, ground).plant(&mut poses, &feet);
    let toe = scene.find_node("toe_1").unwrap();
    let place = |frame: usize| passage.to_world(frame, poses[frame].world_of(&scene, toe).translation);
    (passage.frames().map(place).collect(), outcome)
}

const WALK: [&[Range<usize>]; 2] = [&[0..16, 24..41], &[0..4, 12..28, 36..41]];

#[test]
fn poses_with_no_steps_in_them_walk_by_their_plan() {
    let (toes, outcome) = glide(&Ground::default(), 0.5, WALK);
    for contact in WALK[0] {
        assert!(toes[contact.clone()].iter().all(|toe| toe.abs_diff_eq(toes[contact.start], 1e-7)));
    }
    // Each ankle is under the middle of its contact, at frames 7.5 and 32.
    assert!((toes[0].z - 0.15 - 7.5 / 60.0).abs() < 1e-6 && (toes[40].z - 0.15 - 32.0 / 60.0).abs() < 1e-6, "{toes:?}");
    assert!(toes[20].y > toes[0].y + 0.045);
    assert_eq!((outcome.plants.len(), outcome.shortfalls.len()), (5, 0));
}

#[test]
fn a_foot_stands_on_the_real_ground() {
    let level = glide(&Ground::default(), 0.5, WALK).0;
    let (toes, _) = glide(&Ground::new([strip(-5.0..0.4, 0.0), strip(0.4..5.0, 0.15)].concat()), 0.5, WALK);
    assert!((toes[0].y - level[0].y).abs() < 1e-7 && (toes[40].y - level[40].y - 0.15).abs() < 1e-7);
}

#[test]
fn a_leg_with_no_contacts_is_left_alone() {
    for other in [WALK[1], &[]] {
        let (toes, outcome) = glide(&Ground::default(), 0.5, [&[], other]);
        assert!((toes[30].xz() - toes[0].xz()).abs_diff_eq(glam::DVec2::new(0.0, 0.5), 1e-9));
        assert_eq!(outcome.plants.len(), other.len());
    }
}

#[test]
fn contacts_of_one_frame_are_plants_too() {
    let (toes, outcome) = glide(&Ground::default(), 0.5, [&[0..1, 20..21, 40..41], &[10..11, 30..31]]);
    assert!(toes.iter().all(|toe| toe.is_finite()));
    assert_eq!(outcome.plants.iter().filter(|plant| plant.start == plant.end).count(), 5);
}

#[test]
fn a_footprint_that_is_left_far_behind_is_reported() {
    let whole = std::slice::from_ref(&(0..41));
    let (toes, outcome) = glide(&Ground::default(), 5.0, [whole, whole]);
    assert!(toes.iter().all(|toe| toe.is_finite()));
    assert!(matches!(outcome.shortfalls[..], [Shortfall { fault: LegFault::OutOfReach, amount: 1.0.., .. }]));
}

#[test]
fn the_body_rises_over_a_foot_that_is_higher_than_its_knee_folds() {
    let (scene, creature) = biped();
    let (travel, ground) = (Travel::none(30.0, 10), Ground::default());
    let passage = Passage::new(&travel, &ground, 0.0);
    let mut poses = vec![Pose::rest(&scene); passage.spots.len()];
    let plan = |free| FootPlan { free, contacts: vec![passage.frames()], clearance: 0.0 };
    let feet: Vec<_> = creature.placements(&scene, &poses).into_iter().map(plan).collect();
    let pelvis = scene.find_node("pelvis").unwrap();
    poses.iter_mut().for_each(|pose| pose[pelvis].translation.y = 0.2);
    let outcome = Planting::new(&scene, &creature, &passage, &ground).plant(&mut poses, &feet);
    // The ankles are 0.1 m up, and the legs fold to 0.145 m.
    assert!((0.245..0.35).contains(&poses[5][pelvis].translation.y) && outcome.shortfalls.is_empty());
}
