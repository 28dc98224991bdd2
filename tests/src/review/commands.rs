//! `check`, `snapshot` and `diff` as users run them.

use super::walker;
use crate::harness::Folder;

const STEPPING: &str = "speed: 1m/s\nstep {}";

fn folder_with(lines: &str) -> Folder {
    let folder = Folder::new();
    folder.write("walk.stride", walker(lines));
    folder
}

#[test]
fn check_names_the_foot_and_the_time_and_goes_on_past_a_bad_file() {
    let folder = folder_with("speed: 1m/s\ncycle { clip: shuffle, stride: 2m, plant: false }");
    insta::assert_snapshot!(folder.stride("check walk.stride").exits(1).stdout);
    let fault = &folder.stride("check walk.stride --json").exits(1).json()["files"][0]["faults"][1];
    assert_eq!((&fault["kind"], &fault["node"], &fault["time"]), (&"slide".into(), &"leg_r_tip".into(), &1.0.into()));
    folder.stride("check walk.stride --clip wlak").exits(2).says("did you mean 'walk'");

    folder.write("bad.stride", "actor a { rig: nobody }");
    assert!(folder.stride("check .").exits(2).says("nobody").stdout.contains("walk.stride: 2 faults"));
}

#[test]
fn a_snapshot_is_missing_then_written_then_fails_on_a_centimetre_for_a_second() {
    let folder = Folder::new();
    let write = |lines: &str| folder.write("walk.stride", walker(lines).replace("duration: 4s", "duration: 20s"));
    write(STEPPING);
    assert!(folder.stride("snapshot --check walk.stride").exits(1).stdout.contains("is missing"));
    folder.stride("snapshot walk.stride").exits(0);
    let text = folder.text("walk.stride.snap");
    assert_eq!(folder.stride("snapshot --stdout walk.stride").exits(0).stdout, text);
    assert!(text.contains("~ actor \"ann\" travels 20.00 m") && text.contains("~ foot \"leg_l_tip\" slides 0 mm"));
    folder.stride("snapshot --check walk.stride").exits(0);

    write(&format!(
        "{STEPPING}\nanimate head {{ move: hold(0s -> (0, 0, 0)m, 11s -> (0, 1, 0)cm, 12s -> (0, 0, 0)m) }}"
    ));
    let failure = folder.stride("snapshot --check walk.stride").exits(1).stdout;
    assert!(failure.contains("joint \"head\" move") && failure.contains("differs in 1 line:"), "{failure}");
    assert_eq!(folder.text("walk.stride.snap"), text);
}

#[test]
fn a_snapshot_that_agrees_is_left_alone_and_a_newer_one_is_never_replaced() {
    let folder = folder_with(STEPPING);
    let edited = folder.stride("snapshot --stdout walk.stride").stdout.replace('\n', "\r\n");
    folder.write("walk.stride.snap", &edited);
    folder.stride("snapshot walk.stride").exits(0).says("up to date");
    assert_eq!(folder.text("walk.stride.snap"), edited);

    folder.write("walk.stride.snap", "stride snapshot 1\n<<<<<<< HEAD\n");
    folder.stride("snapshot --check walk.stride").exits(2).says("merge conflict");
    folder.stride("snapshot walk.stride").exits(0).says("wrote");
    folder.write("walk.stride.snap", "stride snapshot 2\n");
    folder.stride("snapshot walk.stride").exits(2).says("needs a newer stride");
}

#[test]
fn a_glb_and_its_fbx_are_equal_and_another_speed_is_not() {
    let folder = folder_with(STEPPING);
    folder.stride("bake walk.stride").exits(0);
    folder.stride("convert walk.glb -o walk.fbx").exits(0);
    assert_eq!(folder.stride("diff walk.glb walk.fbx --tolerance 0.1mm").exits(0).stdout, "no differences\n");

    folder.write("walk.stride", walker("speed: 1.25m/s\nstep {}"));
    let movement = &folder.stride("diff walk.fbx walk.stride --json").exits(1).json()["diff"]["clips"][0]["movement"];
    assert_eq!(movement["cause"], "ann");
    assert!((movement["travel"][1].as_f64().unwrap() - 5.0).abs() < 1e-4);
    folder.stride("diff walk.fbx walk.stride --tolerance 3m").exits(0);
}
