//! Directed shots, measured from the baked scene.

mod cameras;
mod crowds;
mod going;
mod hands;
mod jumps;
mod plays;
mod sets;

use glam::{DVec3, Vec3Swizzles};
use stride_review::check::Check;
use stride_scene::Scene;

use crate::geometry::{frames, joint};
use crate::harness::Studio;

/// How the examples' biped walks and stands.
const WALKS: &str = "rig: biped, cycle { clip: walk }, idle { clip: idle }";

/// The scene of some text, which may use the examples' rigs, and the names of its warnings.
#[track_caller]
fn try_shoot(studio: &Studio, text: &str) -> Result<(Scene, Vec<String>), String> {
    let rigs: String = ["biped", "dog", "car"].map(|rig| format!("use \"{rig}.stride\"\n")).concat();
    studio.write("shot.stride", rigs + text);
    let (scene, warnings) = studio.try_load("shot.stride").map_err(|error| error.to_string())?;
    Ok((scene, warnings.iter().flat_map(|warning| warning.code.iter().map(ToString::to_string)).collect()))
}

/// The same, once it is known to have no warning and no fault.
#[track_caller]
fn shoot(text: &str) -> Scene {
    shoot_in(&Studio::with_examples(), text)
}

#[track_caller]
fn shoot_in(studio: &Studio, text: &str) -> Scene {
    let (scene, warnings) = try_shoot(studio, text).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!((warnings, Check::of(&scene, &scene.clips).faults), (vec![], vec![]));
    scene
}

#[track_caller]
fn error(text: &str) -> String {
    try_shoot(&Studio::with_examples(), text).map(|(_, warnings)| warnings).unwrap_err()
}

fn at(scene: &Scene, name: &str, time: f64) -> DVec3 {
    joint(scene, name, time).translation
}

fn end(scene: &Scene) -> f64 {
    scene.clips[0].duration
}

fn track(scene: &Scene, name: &str) -> Vec<DVec3> {
    frames(scene).into_iter().map(|time| at(scene, name, time)).collect()
}

/// In degrees to the left of +Z.
fn heading(scene: &Scene, name: &str, time: f64) -> f64 {
    let ahead = joint(scene, name, time).transform_vector3(DVec3::Z).xz();
    libm::atan2(ahead.x, ahead.y).to_degrees()
}

/// When each step begins.
fn starts(scene: &Scene) -> Vec<f64> {
    scene.clips[0].notes().steps.iter().map(|step| step.start).collect()
}

#[track_caller]
fn assert_at(found: DVec3, expected: [f64; 3], within: f64) {
    assert!(found.distance(expected.into()) <= within, "{found} is not within {within} of {expected:?}");
}
