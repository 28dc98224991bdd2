//! Planted cycles and procedural steps, measured from the baked scene.

mod cycles;
mod downloads;
mod gaits;
mod quirks;
mod random;
mod stepping;
mod warnings;

use glam::DVec3;
use stride_review::check::Check;
use stride_review::motion::FootMotion;
use stride_scene::Scene;

use crate::geometry::{frames, joint};
use crate::harness::Studio;

/// An actor `a` of an example's rig, in a file that begins with `world`.
fn text(rig: &str, world: &str, actor: &str) -> String {
    format!("use \"{rig}.stride\"\n{world}\nactor a {{\n rig: {rig}\n {actor}\n}}\n")
}

/// The scene of [`text`], which must have no warning.
#[track_caller]
fn walk(rig: &str, world: &str, actor: &str) -> Scene {
    bake_cleanly(&Studio::with_examples(), &text(rig, world, actor))
}

#[track_caller]
fn bake_cleanly(studio: &Studio, text: &str) -> Scene {
    studio.write("walk.stride", text);
    let (scene, warnings) = studio.try_load("walk.stride").unwrap_or_else(|error| panic!("{error}"));
    assert!(warnings.is_empty(), "{}", stride_host::Error(warnings));
    scene
}

/// The feet in the first clip, once it is known that nothing pops, and that no foot slides, sinks or stretches.
#[track_caller]
fn planted_feet(scene: &Scene) -> Vec<FootMotion> {
    let mut check = Check::of(scene, &scene.clips);
    assert_eq!(check.faults, []);
    let actor = check.actors.remove(0);
    for foot in &actor.feet {
        let slide: f64 = foot.plants.iter().map(|plant| plant.slide).sum();
        assert!(slide < 0.002 * actor.travel.max(1.0), "{} slides {slide} m in {} m", foot.name, actor.travel);
    }
    actor.feet
}

/// Where a joint is at each frame.
fn track(scene: &Scene, name: &str) -> Vec<DVec3> {
    frames(scene).into_iter().map(|time| joint(scene, name, time).translation).collect()
}

/// The same, as seen from the actor.
fn track_in_actor(scene: &Scene, name: &str) -> Vec<DVec3> {
    let relative = |time| (joint(scene, "a", time).inverse() * joint(scene, name, time)).translation;
    frames(scene).into_iter().map(relative).collect()
}

/// The number of feet that are down at each frame.
fn feet_down(scene: &Scene, feet: &[FootMotion]) -> Vec<usize> {
    let is_down = |foot: &FootMotion, time| {
        foot.plants.iter().any(|plant| (plant.start - 1e-4..plant.end + 1e-4).contains(&time))
    };
    frames(scene).into_iter().map(|time| feet.iter().filter(|foot| is_down(foot, time)).count()).collect()
}

/// The least distance, in any frame, between two bones, each given by the joints at its ends.
fn closest(scene: &Scene, bones: [[&str; 2]; 2]) -> f64 {
    let [one, other] = bones.map(|ends| ends.map(|end| track(scene, end)));
    let points = |[from, to]: &[Vec<DVec3>; 2], frame: usize| {
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| from[frame].lerp(to[frame], share))
    };
    let gaps = |frame: usize| points(&one, frame).map(|a| points(&other, frame).map(|b| a.distance(b)));
    extent((0..one[0].len()).flat_map(gaps).flatten()).0
}

/// The least and the most of some values.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

/// The mean distance from one whole footprint to the next.
fn stride(foot: &FootMotion) -> f64 {
    let whole = &foot.plants[1..foot.plants.len() - 1];
    whole[0].place.distance(whole[whole.len() - 1].place) / (whole.len() - 1) as f64
}
