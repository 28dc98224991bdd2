//! The FBX format, tested on files and scenes that are made here.

mod ascii;
mod curves;
mod damage;
mod importers;
mod looks;
mod round_trip;
mod scenes;
mod shapes;
mod space;
mod structure;
mod takes;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use stride_fbx::Fbx;
use stride_host::{Host, Memory, Options};
use stride_scene::{Pose, Scene};

const PATH: &str = "/art/model.fbx";

/// A host whose only files are these.
fn host(files: &[(&str, &[u8])]) -> Host {
    let memory = Memory::default();
    files.iter().for_each(|&(path, bytes)| memory.insert(path, bytes));
    Host::new(Arc::new(memory), vec![Arc::new(Fbx)])
}

/// The scene in a file, and the names of the warnings.
fn read_with(host: &Host, bytes: &[u8]) -> stride_host::Result<(Scene, Vec<String>)> {
    let options = Options::default();
    let job = host.job(&options);
    let scene = job.decode(Path::new(PATH), bytes)?;
    Ok((scene, job.take_warnings().into_iter().filter_map(|warning| warning.code).collect()))
}

/// The scene in a file that gives no warning.
#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Scene {
    let (scene, warnings) = read_with(&host(&[]), bytes.as_ref()).unwrap();
    assert_eq!(warnings, [""; 0]);
    scene
}

/// A scene's file, and the names of the warnings.
fn write_with(scene: &Scene, options: &[(&str, &str)]) -> (Vec<u8>, Vec<String>) {
    scene.validate().unwrap();
    let formats = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let (host, options) = (host(&[]), Options { formats, ..Options::default() });
    let job = host.job(&options);
    let bytes = job.encode(scene, Path::new(PATH)).unwrap().remove(0).bytes;
    (bytes, job.take_warnings().into_iter().filter_map(|warning| warning.code).collect())
}

fn write(scene: &Scene) -> Vec<u8> {
    write_with(scene, &[]).0
}

/// What a reader that knows nothing of stride's record sees.
fn as_others_read(scene: &Scene) -> Scene {
    without_record(write(scene))
}

fn without_record(mut bytes: Vec<u8>) -> Scene {
    while let Some(start) = bytes.windows(6).position(|word| word == b"stride") {
        bytes[start] = b'S';
    }
    read_with(&host(&[]), &bytes).unwrap().0
}

/// A point of a node's own space, in the scene's.
fn place(scene: &Scene, pose: &Pose, node: &str, point: DVec3) -> DVec3 {
    pose.world_of(scene, scene.find_node(node).unwrap()).transform_point3(point)
}

/// The vertices of a node's mesh, in the scene's space.
fn surface(scene: &Scene, pose: &Pose, node: &str) -> Vec<DVec3> {
    let parts = scene.surface(scene.find_node(node).unwrap(), pose, &pose.world(scene));
    parts.into_iter().flat_map(|(_, points)| points).collect()
}

/// The pose at a time in the first clip.
fn at(scene: &Scene, time: f64) -> Pose {
    Pose::at(scene, &scene.clips[0], time)
}

#[track_caller]
fn assert_near(found: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-5), "{found} is not {expected}");
}

#[track_caller]
fn assert_all_near<const N: usize>(found: &[DVec3], expected: [[f64; 3]; N]) {
    assert_eq!(found.len(), N);
    found.iter().zip(expected).for_each(|(&found, expected)| assert_near(found, expected));
}
