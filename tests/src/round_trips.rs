//! Each example from its text to a file and back, and on through USD, FBX and glTF in several orders. What
//! comes back must agree with the snapshot beside the example.

use stride_review::diff::worst_error;
use stride_review::snapshot::Snapshot;
use stride_scene::Scene;

use crate::harness::{Studio, examples, repository};

/// The most that storing single-precision keys and Euler angles may move anything, in metres.
const ROUNDING: f64 = 2e-4;

fn check_route(route: &[&str]) {
    for name in examples() {
        let studio = Studio::with_examples();
        let baked = studio.load(&format!("{name}.stride"));
        let back: Scene = route.iter().fold(baked.clone(), |scene, ending| studio.through(&scene, ending));
        let error = worst_error(&baked, &back);
        assert!(error.distance() < ROUNDING && error.missing.is_empty(), "{name} through {route:?}: {error:?}");
        let stored = std::fs::read_to_string(repository(&format!("examples/{name}.stride.snap"))).unwrap();
        let mismatches = Snapshot::of(&back).mismatches(&Snapshot::parse(&stored).unwrap());
        // FBX needs a copy of a mesh for each skeleton that it is bound to.
        let is_copy = |line: &str| {
            route.contains(&"fbx") && (line.starts_with("mesh ") || line.starts_with("skin ")) && stored.contains(line)
        };
        let faults = mismatches.iter().filter(|it| it.stored.is_some() || !it.now.as_deref().is_some_and(is_copy));
        let lines: String = faults.map(ToString::to_string).collect();
        assert!(lines.is_empty(), "{name} through {route:?} differs from its snapshot:\n{lines}");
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

#[test]
fn through_usdz_then_fbx_then_glb() {
    check_route(&["usdz", "fbx", "glb"]);
}

#[test]
fn through_fbx_then_usda() {
    check_route(&["fbx", "usda"]);
}
