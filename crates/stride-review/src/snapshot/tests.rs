//! What a snapshot must catch, and what it must let pass.

use glam::{DQuat, DVec3};
use stride_scene::{Property, Transform};

use super::*;
use crate::fixture::{JOINTS, arm, key, node, nudged, turn};

/// Written by the first release. It is never to be edited or written again.
const FROZEN: &str = include_str!("../../../../fixtures/released/1/arm.snap");

fn stored(scene: &Scene) -> Snapshot {
    Snapshot::parse(&Snapshot::of(scene).to_string()).unwrap()
}

fn mismatches(before: &Snapshot, after: &Scene) -> usize {
    Snapshot::of(after).mismatches(before).len()
}

#[test]
fn a_snapshot_of_version_1_still_matches_its_scene() {
    assert_eq!(Snapshot::of(&arm()).mismatches(&Snapshot::parse(FROZEN).unwrap()), []);
}

#[test]
fn it_prints_as_it_was_read() {
    assert_eq!(Snapshot::parse(FROZEN).unwrap().to_string(), FROZEN);
}

#[test]
fn a_centimetre_for_a_second_changes_one_line_whichever_joint_way_and_time() {
    let (scene, before) = (arm(), stored(&arm()));
    for joint in JOINTS {
        for (from, way) in [(0.0, DVec3::X), (2.8, DVec3::ONE), (9.5, DVec3::new(1.0, -1.0, 1.0)), (19.0, DVec3::Z)] {
            let nudge = Transform::from_translation(way.normalize() * 0.01);
            assert_eq!(mismatches(&before, &nudged(&scene, joint, from, nudge)), 1, "{joint} from {from}");
        }
    }
}

#[test]
fn a_turn_that_moves_the_hand_or_the_skin_a_centimetre_is_caught() {
    let (scene, before) = (arm(), stored(&arm()));
    let sideways = DVec3::new(1.0, 0.0, 1.0).normalize();
    for (joint, nudge) in
        [("base", turn(sideways, 0.01 / 1.5)), ("elbow", turn(sideways, 0.02)), ("hand", turn(DVec3::Y, 0.1))]
    {
        assert_eq!(mismatches(&before, &nudged(&scene, joint, 9.5, nudge)), 1, "{joint}");
    }
}

#[test]
fn a_gesture_that_comes_a_little_later_is_caught() {
    let gesture = |from| nudged(&arm(), "hand", from, turn(DVec3::X, 0.5));
    assert_eq!(mismatches(&stored(&gesture(2.0)), &gesture(2.3)), 1);
}

#[test]
fn noise_at_a_rounding_boundary_changes_the_text_but_passes() {
    // The hand's offset rounds to nothing on one side, so that a fact and even a line come and go.
    let with_noise = |noise: f64| {
        let mut scene = arm();
        scene.clips[0].tracks.retain(|track| track.property != Property::Scale);
        key(&mut scene, "hand", Property::Translation, |_| vec![0.000_05 + noise, 0.5, 0.0]);
        scene.nodes[1].rest.translation.z = 0.012_35 + noise;
        let camera = scene.nodes.last_mut().unwrap();
        camera.rest.rotation = DQuat::from_xyzw(0.0, 1.0, 0.0, noise).normalize();
        scene
    };
    let (low, high) = (with_noise(-1e-7), with_noise(1e-7));
    assert_ne!(Snapshot::of(&low).to_string().lines().count(), Snapshot::of(&high).to_string().lines().count());
    assert_eq!((mismatches(&stored(&low), &high), mismatches(&stored(&high), &low)), (0, 0));
}

#[test]
fn a_change_to_anything_at_rest_is_caught() {
    let edits: [fn(&mut Scene); 8] = [
        |scene| scene.nodes[3].name = "paw".into(),
        |scene| scene.nodes[3].parent = Some(node(scene, "shoulder")),
        |scene| scene.meshes[0].primitives[0].positions[5][0] += 0.002,
        |scene| scene.meshes[0].primitives[0].uvs[0][5][0] += 0.01,
        |scene| scene.meshes[0].primitives[0].influences.joints[5] = 2,
        |scene| scene.materials[0].roughness = 0.99,
        |scene| scene.images[0].bytes = [1, 2, 4].into(),
        |scene| scene.clips.clear(),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let mut scene = arm();
        edit(&mut scene);
        assert!(mismatches(&stored(&arm()), &scene) > 0, "edit {index}");
    }
}

#[test]
fn editors_may_change_line_ends_and_spacing() {
    let now = Snapshot::of(&arm());
    let variants =
        [FROZEN.replace('\n', "\r\n"), FROZEN.replace('\n', " \r"), format!("\n{}", FROZEN.replace("\n ", "\n\t"))];
    for text in variants {
        assert_eq!(now.mismatches(&Snapshot::parse(&text).unwrap()), []);
    }
}

#[test]
fn a_bad_text_says_what_is_wrong_with_it() {
    let error = |text: &str| Snapshot::parse(text).unwrap_err();
    assert_eq!(error(""), ParseError::NoHeader);
    assert_eq!(error("stride snapshot 2\n"), ParseError::Version(2));
    assert_eq!(error("stride snapshot 1\n<<<<<<< HEAD\n"), ParseError::Conflict(2));
    assert_eq!(error("stride snapshot 1\n\n node \"é\" at 1,5\n"), ParseError::Syntax { line: 3, column: 15 });
}

#[test]
fn no_truncation_panics_or_passes_with_a_line_missing() {
    let now = Snapshot::of(&arm());
    let last_line = FROZEN.trim_end().rfind('\n').unwrap();
    for end in (0..last_line).filter(|&end| FROZEN.is_char_boundary(end)) {
        assert!(Snapshot::parse(&FROZEN[..end]).ok().is_none_or(|cut| !now.mismatches(&cut).is_empty()), "{end}");
    }
}
