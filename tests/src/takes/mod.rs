//! Retargeting, cleaning and the edits of a take, through the command. The oracle is a bake's own list of footfalls.

mod clean;
mod edits;
mod retarget;

use std::sync::LazyLock;

use glam::DVec3;
use stride_scene::notes::Footfall;
use stride_scene::{Pose, Scene};

use crate::harness::{Folder, Studio, bake, example, without_notes};

const OGRE: &str = include_str!("../../../fixtures/rigs/ogre.stride");
const FPS: f64 = 30.0;

/// The examples' biped on its winding path, as another program would have it, and its footfalls.
static STROLL: LazyLock<(Scene, Vec<Footfall>)> = LazyLock::new(|| {
    let baked = bake(&example("biped"));
    let footfalls = baked.clips[0].notes().footfalls;
    (without_notes(baked), footfalls)
});

/// A folder with `stroll.glb`, `ogre.glb`, and `character.glb`, whose clips are in place.
fn folder() -> Folder {
    let folder = Folder::new();
    save(&folder, "stroll.glb", &STROLL.0);
    save(&folder, "ogre.glb", &without_notes(bake(OGRE)));
    save(&folder, "character.glb", &without_notes(Studio::with_examples().load("character.stride")));
    folder
}

fn save(folder: &Folder, name: &str, scene: &Scene) {
    let studio = Studio::new();
    studio.save(scene, name);
    folder.write(name, studio.read(name));
}

#[track_caller]
fn load(folder: &Folder, name: &str) -> Scene {
    let studio = Studio::new();
    studio.write(name, folder.read(name));
    studio.load(name)
}

/// The scene that a command writes as `out.glb`.
#[track_caller]
fn made(folder: &Folder, arguments: &str) -> Scene {
    folder.stride(&format!("{arguments} -o out.glb")).exits(0);
    load(folder, "out.glb")
}

/// Where a point of a node's own space is in each frame of the first clip.
#[track_caller]
fn track_of(scene: &Scene, name: &str, point: DVec3) -> Vec<DVec3> {
    let (node, clip) = (scene.find_node(name).unwrap_or_else(|| panic!("no node '{name}'")), &scene.clips[0]);
    let at = |frame: u32| Pose::at(scene, clip, f64::from(frame) / FPS).world_of(scene, node).transform_point3(point);
    (0..=(clip.duration * FPS).round() as u32).map(at).collect()
}

#[track_caller]
fn track(scene: &Scene, name: &str) -> Vec<DVec3> {
    track_of(scene, name, DVec3::ZERO)
}

/// The farthest that two tracks are apart.
fn apart(a: &[DVec3], b: &[DVec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

/// Through the middle of each of the stroll's footfalls, the most that the lowest corner of a box-shaped shoe slides,
/// and the farthest that it is from the ground.
fn footing(scene: &Scene, shoe: &str, size: DVec3) -> (f64, f64) {
    let (mut slide, mut height) = (0.0_f64, 0.0_f64);
    for side in ["_l", "_r"] {
        let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)];
        let corners = corners.map(|(x, z)| track_of(scene, &format!("{shoe}{side}"), DVec3::new(x, -0.5, z) * size));
        for footfall in STROLL.1.iter().filter(|footfall| footfall.foot.ends_with(side)) {
            let frames = (footfall.start * FPS) as usize + 3..((footfall.end * FPS) as usize).saturating_sub(3);
            let lowest = |frame: usize| corners.iter().map(|it| it[frame].y).fold(f64::MAX, f64::min);
            let step = |frame: usize| {
                let low = corners.iter().filter(|it| it[frame].y < lowest(frame) + 0.01);
                low.map(|it| (it[frame + 1] - it[frame]).with_y(0.0).length()).fold(f64::MAX, f64::min)
            };
            slide = slide.max(frames.clone().map(step).sum());
            height = frames.map(|frame| lowest(frame).abs()).fold(height, f64::max);
        }
    }
    (slide, height)
}
