//! Text and file names as people type and save them.

use crate::harness::Folder;

const BOX: &str = "rig r { bone b { shape: box((1, 1, 1)m) } }\n";

#[test]
fn fmt_passes_a_tidy_file_however_it_was_saved() {
    let (folder, saved) = (Folder::new(), format!("\u{feff}# für\n{BOX}").replace('\n', "\r\n"));
    folder.write("a.stride", &saved);
    folder.stride("fmt --check").exits(0);
    folder.stride("fmt").exits(0);
    assert_eq!(folder.text("a.stride"), saved);
}

#[test]
fn fmt_never_rewrites_what_it_could_only_guess_at() {
    let (folder, mixed) = (Folder::new(), ["# die Hüfte\nlet a=1\n".as_bytes(), b"# caf\xe9\n"].concat());
    folder.write("a.stride", &mixed);
    folder.stride("fmt").exits(2).says("only a guess").says("a.stride");
    folder.stride("fmt --check").exits(1);
    assert_eq!(folder.read("a.stride"), mixed);
}

#[test]
fn a_name_from_a_guessed_encoding_is_a_warning_on_its_own_file() {
    let folder = Folder::new();
    folder.write("rig.stride", b"rig r { bone H\xfcfte { shape: sphere(1m) } }");
    folder.write("a.stride", "use \"rig.stride\"\nactor a { rig: r }");
    folder.stride("bake a.stride").exits(0).says("windows-1252").says("'Hüfte'").says("rig.stride");
}

#[test]
fn what_may_be_a_decimal_comma_is_a_warning_that_fmt_does_not_hide() {
    for (place, is_doubtful) in [("(1,5, 2)", true), ("(2, -0,25)", true), ("(1,5,2)", false), ("(1.5,5, 2)", false)] {
        let folder = Folder::new();
        folder.write("a.stride", format!("{BOX}actor a {{ rig: r, at: {place}m }}"));
        for _ in 0..2 {
            assert_eq!(
                folder.stride("bake a.stride").exits(0).stderr.contains("decimal-comma"),
                is_doubtful,
                "{place}"
            );
            folder.stride("fmt").exits(0);
        }
    }
}

#[test]
fn files_that_a_source_names_are_found_in_any_letter_case() {
    let folder = Folder::new();
    folder.write("Rigs/Box.stride", format!("{BOX}actor a {{ rig: r }}"));
    folder.stride("bake Rigs/Box.stride -o Rigs/Box.GLB").exits(0);
    folder.write("a.stride", "use \"rigs/box.stride\"\nrig s { from: \"RIGS/box.glb\" }\nactor b { rig: s }");
    folder.stride("bake a.stride --strict --depfile a.d").exits(0);
    assert!(folder.text("a.d").to_lowercase().contains("rigs/box.glb"));
}

#[test]
fn a_command_in_a_hint_can_be_pasted() {
    let folder = Folder::new();
    folder.write("shots/my walk.stride", format!("{BOX}actor a {{ rig: r }}"));
    let said = folder.stride("snapshot --check shots").exits(1);
    assert!((said.stdout + &said.stderr).contains("`stride snapshot 'shots/my walk.stride'`"));
}
