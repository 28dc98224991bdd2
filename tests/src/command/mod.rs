//! The `stride` command as users run it.

mod avatars;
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
const HOOP: &str = include_str!("../../../fixtures/scenes/hoop.stride");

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
