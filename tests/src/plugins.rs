//! External plugins: the real example, and scripts that misbehave.

#![cfg(unix)]

use std::process::Command;

use stride_host::picture;
use stride_scene::{AlphaMode, Scene};

use crate::harness::{Folder, Run, Studio, example};

const OBJ: &str = include_str!("../../fixtures/plugin/quad.obj");
const MTL: &str = include_str!("../../fixtures/plugin/quad.mtl");
/// One red pixel.
const TGA: &[u8] = b"\0\0\x02\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x18\0\0\0\xff";
const DESCRIPTION: &str =
    r#"{"protocol": 1, "extensions": ["toy"], "signatures": ["TOY!"], "reads": true, "writes": true}"#;

/// A folder whose `bin` is on the command's `PATH`.
struct Shelf(Folder);

impl Shelf {
    fn with_obj() -> Self {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("bin")).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_obj-under-test"), folder.path("bin/stride-format-obj")).unwrap();
        folder.write("in/quad.obj", OBJ);
        folder.write("in/quad.mtl", MTL);
        folder.write("in/maps/red dot.tga", TGA);
        Self(folder)
    }

    /// A plugin named `toy`, given the shell commands with which it describes itself and works.
    fn with_script(describe: &str, work: &str) -> Self {
        let folder = Folder::new();
        folder.write("script", format!("#!/bin/sh\nif [ $1 = describe ]; then {describe}; else {work}; fi\n"));
        // Copied by another process: a file that this one has open, as it forks for another test, cannot be run.
        let install = "mkdir bin && cp script bin/stride-format-toy && chmod +x bin/stride-format-toy";
        Run::of(folder.command("sh").args(["-c", install])).exits(0);
        folder.write("a.toy", "some bytes");
        folder.write("wheel.stride", example("wheel"));
        Self(folder)
    }

    fn working(work: &str) -> Self {
        Self::with_script(&format!("echo '{DESCRIPTION}'"), work)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(Folder::STRIDE);
        command.env("PATH", format!("{}:/usr/bin:/bin", self.0.path("bin").display())).args(arguments.split(' '));
        command
    }

    fn stride(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    fn scene(&self, name: &str) -> Scene {
        let studio = Studio::new();
        studio.write(name, self.0.read(name));
        studio.load(name)
    }
}

#[track_caller]
fn assert_is_the_quad(scene: &Scene) {
    let quad = &scene.meshes[0].primitives[0];
    assert_eq!(scene.nodes[0].name, "Quad");
    assert_eq!(quad.positions, [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
    assert_eq!(quad.uvs[0], [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    assert_eq!((&quad.indices[..], quad.normals[0]), (&[0, 1, 2, 0, 2, 3][..], [0.0, 0.0, 1.0]));
    let glass = &scene[quad.material.unwrap()];
    assert_eq!((glass.base_color, glass.roughness, glass.alpha), ([1.0, 0.5, 0.25, 0.5], 0.5, AlphaMode::Blend));
    let image = &scene[scene[glass.base_color_texture.as_ref().unwrap().texture].image];
    assert_eq!(picture::decode(&image.bytes, &Default::default()).unwrap().to_rgb8().into_raw(), [255, 0, 0]);
}

#[test]
fn the_example_reads_and_writes_with_options_and_side_files() {
    let shelf = Shelf::with_obj();
    assert!(shelf.stride("formats").exits(0).stdout.contains("Wavefront OBJ"));
    shelf.stride("convert in/quad.obj -o quad.glb -O obj.units=cm --strict").exits(0);
    assert_is_the_quad(&shelf.scene("quad.glb"));

    shelf.stride("convert quad.glb -o out/again.obj --strict").exits(0);
    assert_eq!(shelf.0.list("out"), ["again.mtl", "again.obj", "again_0.png"]);
    shelf.stride("convert out/again.obj -o again.glb --strict").exits(0);
    assert_is_the_quad(&shelf.scene("again.glb"));
}

#[test]
fn the_example_reads_names_as_they_were_typed() {
    let shelf = Shelf::with_obj();
    let typed = OBJ.replace("Quad", "Tür");
    let wide: Vec<u8> = format!("\u{feff}{typed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, is_guess) in [(wide, false), (typed.chars().map(|letter| letter as u8).collect(), true)] {
        shelf.0.write("in/quad.obj", bytes);
        assert_eq!(shelf.stride("convert in/quad.obj -o quad.glb").exits(0).stderr.contains("windows-1252"), is_guess);
        assert_eq!(shelf.scene("quad.glb").nodes[0].name, "Tür");
    }
}

#[test]
fn a_plugin_has_its_options_checked_and_its_messages_shown() {
    let shelf = Shelf::with_obj();
    shelf.stride("convert in/quad.obj -o a.glb -O obj.unit=cm").exits(2).says("did you mean 'obj.units'?");
    shelf.0.write("empty.obj", "# nothing\n");
    shelf.stride("convert empty.obj -o a.glb").exits(2).says("the file has no faces").says("empty.obj");
    shelf.0.write("wheel.stride", example("wheel"));
    shelf.stride("bake wheel.stride -o wheel.obj").exits(0).says("warning[meshes-only]");
}

#[test]
fn a_plugin_is_given_no_side_file_from_outside_the_folder() {
    let shelf = Shelf::with_obj();
    shelf.0.write("private.mtl", MTL);
    shelf.0.write("in/quad.obj", OBJ.replace("quad.mtl", "../private.mtl"));
    shelf.stride("convert in/quad.obj -o quad.glb").exits(0).says("is outside this file's folder");
    assert!(shelf.scene("quad.glb").materials.is_empty());
}

#[test]
fn no_plugin_is_started_while_a_built_in_format_fits() {
    let shelf = Shelf::with_script("touch started", "touch started");
    shelf.stride("bake wheel.stride -o wheel.glb -O gltf.embed=true").exits(0);
    shelf.stride("convert wheel.glb -o wheel.fbx").exits(0);
    assert!(!shelf.0.path("started").exists());
    shelf.stride("formats").exits(0).says("warning[broken-plugin]");
    assert!(shelf.0.path("started").exists());
}

#[test]
fn a_plugin_in_a_relative_folder_of_the_path_is_not_run() {
    let shelf = Shelf::working("exit 0");
    Run::of(shelf.command("convert a.toy -o a.glb").env("PATH", "bin")).exits(2).says("unknown file format");
}

#[test]
fn a_plugin_recognises_its_files_by_content() {
    let shelf = Shelf::working(r#"echo '{"type": "error", "message": "the toy was asked"}'"#);
    shelf.0.write("a.dat", "TOY! and more");
    shelf.stride("convert a.dat -o a.glb").exits(2).says("the toy was asked");
}

#[test]
fn a_plugin_that_misbehaves_gives_a_clear_error_and_leaves_no_file() {
    let result = |size: u64| format!(r#"echo '{{"type": "result", "size": {size}}}'"#);
    let side_file = |name: &str| format!(r#"echo '{{"type": "side-file", "name": "{name}", "size": 0}}'"#);
    let cases = [
        ("echo out of luck >&2; exit 3".to_owned(), "stride-format-toy failed (exit status: 3): out of luck"),
        (format!("{}; kill -9 $$", side_file("left.txt")), "failed (signal: 9"),
        ("exec yes >&2".into(), "flooded its standard error with more than 16 MiB"),
        ("exit 0".into(), "ended before it gave its whole result"),
        (format!("{}; printf abc", result(9)), "ended before it gave its whole result"),
        (format!("{}; printf abc; exit 1", result(3)), "failed (exit status: 1)"),
        ("echo Loading...".into(), r#"sent "Loading...", which is not a message"#),
        ("exec cat /dev/zero".into(), "which is not a message"),
        (format!("{}; exec yes", result(3)), "kept writing after its result"),
        (format!("{}; exec yes", result(1 << 50)), "sent too much"),
        (r#"exec yes '{"type": "warning", "code": "a", "message": "b"}'"#.into(), "messages and no result"),
        (side_file("../up.txt"), "is not a bare file name"),
    ];
    for (work, message) in cases {
        let shelf = Shelf::working(&work);
        shelf.stride("bake wheel.stride -o out/wheel.toy").exits(2).says(message);
        assert!(!shelf.0.path("out").exists() && !shelf.0.path("up.txt").exists(), "{work}");
    }
    let shelf = Shelf::working(&format!("{}; printf abc", result(3)));
    shelf.stride("convert a.toy -o a.glb").exits(2).says("stride-format-toy gave a bad GLB");
}

#[test]
fn a_plugin_that_hangs_is_stopped() {
    let shelf = Shelf::working("echo $$ > pid; exec sleep 600");
    shelf.stride("convert a.toy -o a.glb --limit plugin-seconds=2").exits(2).says("did not finish within 2 s");
    Run::of(shelf.0.command("sh").args(["-c", "! kill -0 $(cat pid)"])).exits(0);
    assert!(!shelf.0.path("a.glb").exists());
}

#[test]
fn a_plugin_that_cannot_describe_itself_is_named() {
    let cases = [
        (r#"echo '{"protocol": 2}'"#, "speaks protocol 2, and this stride speaks 1"),
        ("echo hello", "does not describe itself as the protocol asks"),
        ("exec yes", "describes itself without end"),
    ];
    for (describe, message) in cases {
        Shelf::with_script(describe, "exit 0").stride("convert a.toy -o a.glb").exits(2).says(message);
    }
}
