//! Bodies that bend, wind, follow through, lean and are towed.

mod spines;
mod springs;
mod vehicles;
mod waves;

use glam::DVec3;
use stride_review::check::{Check, Kind};
use stride_scene::Scene;

use crate::geometry::{frames, joint};
use crate::harness::Studio;

/// The scene of some text that may `use` the examples, and must have no warning.
#[track_caller]
fn bake(text: &str) -> Scene {
    let studio = Studio::with_examples();
    studio.write("body.stride", text);
    let (scene, warnings) = studio.try_load("body.stride").unwrap_or_else(|error| panic!("{error}"));
    assert!(warnings.is_empty(), "{}", stride_host::Error(warnings));
    scene
}

/// All that is said of some text.
fn messages(text: &str) -> String {
    let studio = Studio::with_examples();
    studio.write("body.stride", text);
    stride_host::Error(studio.try_load("body.stride").map_or_else(|error| error.0, |(_, warnings)| warnings))
        .to_string()
}

fn faults(scene: &Scene) -> Vec<Kind> {
    Check::of(scene, &scene.clips).faults.iter().map(|fault| fault.finding.kind).collect()
}

/// Where a joint is at each frame.
fn track(scene: &Scene, name: &str) -> Vec<DVec3> {
    frames(scene).into_iter().map(|time| joint(scene, name, time).translation).collect()
}

/// The same, as seen from an actor.
fn track_in(scene: &Scene, actor: &str, name: &str) -> Vec<DVec3> {
    frames(scene)
        .into_iter()
        .map(|time| (joint(scene, actor, time).inverse() * joint(scene, name, time)).translation)
        .collect()
}

/// From the least of some values to the most.
fn range(values: impl IntoIterator<Item = f64>) -> f64 {
    let (least, most) = values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
    most - least
}
