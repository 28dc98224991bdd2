//! `new`, `fmt`, `formats` and `completions`.

use serde_json::json;

use super::{HOOP, folder};
use crate::harness::{Folder, Run, example, examples};

#[test]
fn every_example_is_a_tidy_template_that_bakes_alone_with_no_warning() {
    let listing = Folder::new().stride("new --json").exits(0).json();
    let templates = listing["templates"].as_array().unwrap();
    assert_eq!(json!(templates.iter().map(|template| &template["name"]).collect::<Vec<_>>()), json!(examples()));
    assert!(templates.iter().all(|template| template["summary"] != ""), "{listing}");
    for name in examples() {
        let folder = Folder::new();
        folder.stride(&format!("new {name}")).exits(0);
        assert_eq!(folder.text(&format!("{name}.stride")), example(&name));
        folder.stride("fmt --check").exits(0);
        folder.stride(&format!("bake {name}.stride --strict")).exits(0);
    }
}

#[test]
fn a_template_brings_the_files_that_it_uses_unless_they_are_there() {
    let folder = Folder::new();
    folder.stride("new biped_stairs -o biped.stride").exits(2).says("uses a file of this name");
    folder.stride("new biped_stairs -o shots/").exits(0);
    assert_eq!(folder.list("shots"), ["biped.stride", "biped_stairs.stride"]);
    folder.write("shots/biped.stride", "# edited");
    assert_eq!(folder.stride("new clip_set -o shots --json").exits(0).json()["written"].as_array().unwrap().len(), 1);
    assert_eq!(folder.text("shots/biped.stride"), "# edited");
}

#[test]
fn new_replaces_nothing_and_suggests_a_name() {
    let folder = folder();
    folder.stride("new spider -o hoop.stride").exits(2).says("exists");
    assert_eq!(folder.text("hoop.stride"), HOOP);
    folder.stride("new spidre").exits(2).says("did you mean 'spider'");
}

#[test]
fn fmt_checks_then_tidies_and_leaves_a_faulty_file_alone() {
    let (folder, untidy, tidy) = (Folder::new(), "// fast\r\nlet  pace=2 m/s;\r\n", "# fast\nlet pace = 2m/s\n");
    folder.write("deep/a.stride", untidy);
    assert_eq!(folder.stride("fmt --check").exits(1).stdout.replace('\\', "/"), "./deep/a.stride\n");
    assert_eq!(folder.text("deep/a.stride"), untidy);

    let source = std::fs::File::open(folder.path("deep/a.stride")).unwrap();
    assert_eq!(Run::of(folder.command(Folder::STRIDE).args(["fmt", "-"]).stdin(source)).exits(0).stdout, tidy);

    folder.write("bad.stride", "path  {");
    folder.stride("fmt").exits(2).says("bad.stride");
    assert_eq!([folder.text("deep/a.stride"), folder.text("bad.stride")], [tidy, "path  {"]);
    folder.stride("fmt --check deep").exits(0);
}

#[test]
fn formats_lists_endings_options_and_limits() {
    let folder = Folder::new();
    let text = folder.stride("formats").exits(0).stdout;
    for word in [".glb", ".bvh", ".stride", "fbx.units", "file-size"] {
        assert!(text.contains(word), "{word}: {text}");
    }
    let report = folder.stride("formats --json").exits(0).json();
    let language = report["formats"].as_array().unwrap().iter().find(|format| format["name"] == "stride").unwrap();
    assert_eq!([&language["reads"], &language["writes"]], [&json!(true), &json!(false)]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(Folder::new().stride(&format!("completions {shell}")).exits(0).stdout.contains("max-influences"));
    }
}
