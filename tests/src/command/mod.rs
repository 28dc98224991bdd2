//! The `stride` command as users run it.

mod bake;
mod batch;
mod edits;
mod engines;
mod manners;
mod safety;
mod text;
mod tools;

use stride_scene::Scene;

use crate::harness::{Folder, Studio};

/// A wheel that rolls six metres.
const HOOP: &str = "\
let pace = 2m/s

path road { through: [(0, 0), (0, 6)]m }

rig hoop { bone rim { at: (0, 0.5, 0)m, shape: torus(0.45m, 0.05m) } }

actor hoop {
  rig: hoop
  follow: road
  speed: pace
  wheel rim { radius: 0.5m }
}
";

/// A folder that holds [`HOOP`] as `hoop.stride`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("hoop.stride", HOOP);
    folder
}

/// The scene in a file that has no side files.
#[track_caller]
fn load(folder: &Folder, name: &str) -> Scene {
    let studio = Studio::new();
    studio.write(name, folder.read(name));
    studio.load(name)
}

/// The length of a file's first clip, to the millisecond.
#[track_caller]
fn seconds(folder: &Folder, name: &str) -> f64 {
    (load(folder, name).clips[0].duration * 1e3).round() / 1e3
}
