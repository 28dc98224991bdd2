//! From `.stride` text to motion: travel, rigs, layers and the scene that holds them.

mod layers;
mod output;
mod retargeting;
mod rigs;
mod travel;

use glam::{DAffine3, DVec3};
use stride_scene::{NodeId, Pose, Scene};

use crate::harness::Studio;

/// A rig of one bone, for tests that are not about the rig.
const DOT: &str = "rig dot { bone body { at: (0, 1, 0)m, shape: box((0.2, 0.2, 0.2)m) } }\n";

/// A rig whose arm points along +X.
const ARM: &str = "
    bone chest { at: (0, 1, 0)m, shape: box((0.4, 2, 0.2)m) }
    bone arm { parent: chest, at: (0, 1, 0)m, to: (1, 1, 0)m, shape: capsule(5cm) }
    bone hand { parent: arm, at: (1, 1, 0)m }
";

#[track_caller]
fn node(scene: &Scene, name: &str) -> NodeId {
    scene.find_node(name).unwrap_or_else(|| panic!("no node '{name}'"))
}

/// Where a node is at a time in the first clip.
#[track_caller]
fn world(scene: &Scene, name: &str, time: f64) -> DAffine3 {
    Pose::at(scene, &scene.clips[0], time).world_of(scene, node(scene, name))
}

#[track_caller]
fn assert_vector(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}

#[track_caller]
fn assert_at(scene: &Scene, name: &str, time: f64, expected: [f64; 3]) {
    assert_vector(world(scene, name, time).translation, expected);
}

/// The message of every error in some text or, if it has none, the name of every warning.
fn complaints(studio: &Studio, text: &str) -> Vec<String> {
    studio.write("scene.stride", text);
    match studio.try_load("scene.stride") {
        Ok((_, warnings)) => warnings.iter().filter_map(|warning| warning.code.clone()).collect(),
        Err(errors) => errors.0.into_iter().map(|error| error.message).collect(),
    }
}
