//! `stride convert` on many files.

use serde_json::json;

use super::{folder, seconds};
use crate::harness::Folder;

/// A folder that also holds `hoop.glb` and `hoop.fbx`.
fn baked() -> Folder {
    let folder = folder();
    folder.stride("bake hoop.stride").exits(0);
    folder.stride("bake hoop.stride --to fbx").exits(0);
    folder
}

#[test]
fn a_folder_keeps_its_layout_and_a_bad_file_stops_no_other() {
    let folder = baked();
    folder.write("in/a.fbx", &folder.read("hoop.fbx")[..200]);
    folder.write("in/b.FBX", folder.read("hoop.fbx"));
    folder.write("in/more/c.glb", folder.read("hoop.glb"));
    folder.write("in/notes.txt", "not a model");
    folder.write("in/._b.fbx", "what macOS leaves in an archive");
    let report = folder.stride("convert in -o out --json").exits(2).says("2 of 3 files written").json();
    assert_eq!(folder.list("out"), ["b.glb", "more"]);
    assert_eq!(seconds(&folder, "out/more/c.glb"), 3.0);
    let outcomes: Vec<_> = report["files"].as_array().unwrap().iter().map(|file| &file["outcome"]).collect();
    assert_eq!(json!(outcomes), json!(["error", "done", "done"]));
}

#[test]
fn an_output_folder_inside_the_input_is_not_searched() {
    let folder = folder();
    for _ in 0..2 {
        folder.stride("convert . -o out").exits(0);
        assert_eq!(folder.list("out"), ["hoop.glb"]);
    }
}

#[test]
fn a_format_is_known_by_its_content() {
    let folder = baked();
    folder.write("download", folder.read("hoop.fbx"));
    folder.write("wrong.fbx", folder.read("hoop.glb"));
    folder.stride("convert download wrong.fbx -o out").exits(0);
    assert_eq!([seconds(&folder, "out/download.glb"), seconds(&folder, "out/wrong.glb")], [3.0; 2]);
}

#[test]
fn files_that_would_share_a_name_both_survive() {
    let folder = baked();
    folder.stride("convert hoop.glb hoop.fbx ./hoop.fbx -o out --to gltf").exits(0).says("output-renamed");
    assert_eq!(folder.list("out"), ["hoop.fbx.bin", "hoop.fbx.gltf", "hoop.glb.bin", "hoop.glb.gltf"]);
}

#[test]
fn an_unclear_destination_is_refused_before_any_work() {
    let folder = baked();
    folder.stride("convert hoop.glb hoop.fbx -o both.glb").exits(2).says("several files cannot go to one");
    folder.stride("convert hoop.glb -o x.gltf --to fbx").exits(2).says("disagrees");
    folder.stride("convert hoop.glb -o x.gbl").exits(2).says("unknown file format");
    folder.stride("convert hoop.glb -o out --to stride").exits(2).says("not written");
    folder.stride("convert hoop.glb").exits(2).says("--output");
    assert_eq!(folder.list("."), ["hoop.fbx", "hoop.glb", "hoop.stride"]);
}
