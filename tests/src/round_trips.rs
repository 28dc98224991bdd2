//! Each example from its text to a file and back, and on through FBX and glTF in both orders.

use stride_review::diff::worst_error;
use stride_review::snapshot::Snapshot;
use stride_scene::Scene;

use crate::harness::{Studio, examples};

/// The most that storing single-precision keys and Euler angles may move anything, in metres.
const ROUNDING: f64 = 2e-4;

fn check_route(route: &[&str]) {
    for name in examples() {
        let studio = Studio::with_examples();
        let baked = studio.load(&format!("{name}.stride"));
        let back: Scene = route.iter().fold(baked.clone(), |scene, ending| studio.through(&scene, ending));
        let error = worst_error(&baked, &back);
        assert!(error.distance() < ROUNDING && error.missing.is_empty(), "{name} through {route:?}: {error:?}");
        insta::assert_snapshot!(format!("{name}-{}", route.join("-")), Snapshot::of(&back).to_string());
    }
}

#[test]
fn through_glb() {
    check_route(&["glb"]);
}

#[test]
fn through_fbx_then_gltf() {
    check_route(&["fbx", "gltf"]);
}

#[test]
fn through_gltf_then_fbx() {
    check_route(&["gltf", "fbx"]);
}
