//! The USD format, tested on files and scenes that are made here.

mod composition;
mod damage;
mod looks;
mod reading;
mod scenes;
mod writing;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use stride_host::{Host, Memory, Options, Result};
use stride_scene::{Node, Pose, Scene};
use stride_usd::Usd;

/// A file of `fixtures/usd`. Each `.usdc` there is its `.usda` as Pixar's library saves it.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/usd").join(name)).unwrap()
}

/// A text layer in metres.
fn layer(body: &str) -> Vec<u8> {
    format!("#usda 1.0\n(metersPerUnit = 1)\n{body}").into()
}

/// Files in memory, in and around the folder `/art`.
struct Folder {
    files: Arc<Memory>,
    host: Host,
    options: Options,
}

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let memory = Arc::new(Memory::default());
        files.iter().for_each(|&(name, bytes)| memory.insert(Path::new("/art").join(name), bytes));
        let host = Host::new(memory.clone(), vec![Arc::new(Usd::default())]);
        Self { files: memory, host, options: Options::default() }
    }

    /// The scene in some bytes, and the names of the warnings.
    fn read(&self, bytes: &[u8]) -> Result<(Scene, Vec<String>)> {
        let job = self.host.job(&self.options);
        let scene = job.decode(Path::new("/art/model.usd"), bytes)?;
        Ok((scene, job.take_warnings().into_iter().filter_map(|warning| warning.code).collect()))
    }

    /// A scene's file, and the names of the warnings. Its textures are stored.
    fn write(&self, scene: &Scene, ending: &str) -> (Vec<u8>, Vec<String>) {
        scene.validate().unwrap();
        let job = self.host.job(&self.options);
        let mut outputs = job.encode(scene, &Path::new("/art/model").with_extension(ending)).unwrap();
        let bytes = outputs.pop().unwrap().bytes;
        outputs.into_iter().for_each(|output| self.files.insert(output.path, output.bytes));
        (bytes, job.take_warnings().into_iter().filter_map(|warning| warning.code).collect())
    }
}

/// The scene in a file that gives just these warnings.
#[track_caller]
fn read(bytes: &[u8], expected: &[&str]) -> Scene {
    let (scene, warnings) = Folder::with(&[]).read(bytes).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(warnings, expected);
    scene
}

/// The scene in a fixture, which must be the same as text and as binary.
#[track_caller]
fn read_both(name: &str, warnings: &[&str]) -> Scene {
    let [text, binary] = ["usda", "usdc"].map(|ending| read(&fixture(&format!("{name}.{ending}")), warnings));
    assert_eq!(text, binary);
    text
}

/// A scene after it is written with just these warnings and read again, which must be the same in every encoding.
#[track_caller]
fn through(scene: &Scene, expected: &[&str]) -> Scene {
    let [text, binary, package] = ["usda", "usdc", "usdz"].map(|ending| {
        let folder = Folder::with(&[]);
        let (bytes, warnings) = folder.write(scene, ending);
        assert_eq!(warnings, expected);
        assert_eq!(folder.write(scene, ending).0, bytes, "{ending} is not reproducible");
        let (mut back, warnings) = folder.read(&bytes).unwrap_or_else(|error| panic!("{ending}: {error}"));
        assert_eq!(warnings, [""; 0], "{ending}");
        back.images.iter_mut().for_each(|image| image.name.clear());
        back
    });
    assert_eq!(text, binary);
    assert_eq!(binary, package);
    text
}

#[track_caller]
fn node<'a>(scene: &'a Scene, name: &str) -> &'a Node {
    &scene[scene.find_node(name).unwrap_or_else(|| panic!("no node '{name}'"))]
}

/// The vertices of a node's mesh, in the scene's space.
#[track_caller]
fn surface(scene: &Scene, pose: &Pose, node: &str) -> Vec<DVec3> {
    let parts = scene.surface(scene.find_node(node).unwrap(), pose, &pose.world(scene));
    parts.into_iter().flat_map(|(_, points)| points).collect()
}

/// The pose at a time in the first clip.
fn at(scene: &Scene, time: f64) -> Pose {
    Pose::at(scene, &scene.clips[0], time)
}

#[track_caller]
fn assert_near<P: Into<DVec3> + Copy>(found: &[DVec3], expected: &[P]) {
    let expected: Vec<DVec3> = expected.iter().map(|&point| point.into()).collect();
    let near = found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-5));
    assert!(near, "{found:?} is not {expected:?}");
}
