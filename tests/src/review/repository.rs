//! `stride review` in real git repositories.

use std::process::Command;

use super::{RIG, walker};
use crate::harness::{Folder, Run};

pub(super) const REPORT: &str = ".git/stride-review/review.md";

/// Git or stride, away from this machine's git settings.
pub(super) fn command(folder: &Folder, program: &str) -> Command {
    let mut command = folder.command(program);
    command.env("GIT_CONFIG_GLOBAL", folder.path(".git/none")).env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(inherited);
    }
    command
}

/// Runs one of them with arguments that are split at spaces.
pub(super) fn run(folder: &Folder, program: &str, arguments: &str) -> Run {
    Run::of(command(folder, program).args(arguments.split_whitespace()))
}

#[track_caller]
pub(super) fn git(folder: &Folder, arguments: &str) -> String {
    run(folder, "git", arguments).exits(0).stdout
}

pub(super) fn commit(folder: &Folder) {
    git(folder, "add --all");
    git(folder, "commit --message change");
}

#[track_caller]
pub(super) fn review(folder: &Folder, arguments: &str, code: i32) -> String {
    run(folder, Folder::STRIDE, &format!("review {arguments}")).exits(code);
    folder.text(REPORT)
}

pub(super) fn rows(report: &str) -> Vec<&str> {
    report.lines().filter(|line| line.starts_with("| `")).collect()
}

pub(super) fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    git(&folder, "init --initial-branch main");
    files.iter().for_each(|(name, text)| folder.write(name, text));
    commit(&folder);
    folder
}

/// A box that slides along for two seconds.
pub(super) fn cart(speed: f64) -> String {
    let rig = "rig cart { bone body { at: (0, 0.5, 0)m, shape: box((1, 1, 1)m) } }";
    format!("scene go {{ duration: 2s }}\n{rig}\nactor cart {{ rig: cart, speed: {speed}m/s }}\n")
}

pub(super) fn baked(text: &str) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("a.stride", text);
    folder.stride("bake a.stride").exits(0);
    folder.read("a.glb")
}

#[test]
fn a_change_of_speed_is_reported_with_pictures_and_the_work_tree_is_left_alone() {
    let folder = repository(&[("walk.stride", &walker("speed: 1m/s\nstep {}")), ("cart.stride", &cart(1.0))]);
    assert!(review(&folder, "", 0).contains("No animation file changed since `HEAD`."));

    folder.write("walk.stride", walker("speed: 1.25m/s\nstep {}"));
    let state = || (git(&folder, "--no-optional-locks status --porcelain --ignored"), folder.read(".git/index"));
    let before = state();
    let report = review(&folder, "", 0);
    assert_eq!(state(), before);
    assert!(report.contains("- clip `walk`: `ann` travels 5.00 m, was 4.00 m"), "{report}");
    assert!(report.contains("because of `ann`") && report.contains("![before](1-before.png)"), "{report}");
    assert!(
        matches!(rows(&report)[..], [row] if row.starts_with("| `walk.stride` | modified |") && row.ends_with("| pass |"))
    );
    let [old, new] = ["before", "after"].map(|side| folder.read(&format!(".git/stride-review/1-{side}.png")));
    // The first 24 bytes of a PNG end with its size.
    assert!(old.starts_with(b"\x89PNG") && old[..24] == new[..24] && old != new);

    commit(&folder);
    assert_eq!(review(&folder, "--base HEAD~1", 0), report.replace("`HEAD`", "`HEAD~1`"));
}

#[test]
fn added_deleted_renamed_and_broken_files_each_have_their_section() {
    let folder = repository(&[("gone.stride", &cart(1.0)), ("old.stride", &walker("")), ("bad.stride", &cart(2.0))]);
    git(&folder, "mv old.stride moved.stride");
    git(&folder, "rm gone.stride");
    folder.write("new/cart.glb", baked(&cart(3.0)));
    folder.write("bad.stride", cart(2.0).replace("rig: cart", "rig: kart"));
    insta::assert_snapshot!(review(&folder, "", 2));
    assert_eq!(rows(&review(&folder, "new", 0)), ["| `new/cart.glb` | added |  | pass |"]);
}

#[test]
fn a_file_whose_imports_changed_counts_though_it_did_not() {
    let hero = "use \"../rigs/biped.stride\"\nscene { duration: 1s }\nactor ann { rig: biped }";
    let prop = "scene { duration: 1s }\nrig cart { from: \"../ignored/cart.glb\" }\nactor a { rig: cart, speed: 1m/s }";
    let files = [
        ("rigs/biped.stride", RIG),
        ("shots/hero.stride", hero),
        ("shots/prop.stride", prop),
        (".gitignore", "ignored"),
    ];
    let folder = repository(&files);
    folder.write("ignored/cart.glb", baked(&cart(0.0)));
    folder.write("rigs/biped.stride", RIG.replace("(0, 1.3, 0)m", "(0, 1.35, 0)m"));
    let report = review(&folder, "shots", 0);
    assert_eq!(rows(&report), ["| `shots/hero.stride` | imports changed | 50.0 mm, by `head` at 0.00 s | pass |"]);
    assert!(report.contains("It loads `rigs/biped.stride`, which changed."));

    // What git ignores is the same on both sides.
    folder.write("shots/prop.stride", prop.replace("1m/s", "2m/s"));
    assert!(review(&folder, "shots/prop.stride", 0).contains("`a` travels 2.00 m, was 1.00 m"));
}

#[test]
fn an_import_is_followed_through_computed_names_other_scenes_and_their_side_files() {
    let user = |file: &str| format!("let n = 1\nrig r {{ from: \"{file}\" }}\nactor a {{ rig: r }}");
    let files = [("near.stride", user("rigs/cart{n}.gltf")), ("shots/far.stride", user("../near.stride"))];
    let folder = repository(&[(files[0].0, &files[0].1), (files[1].0, &files[1].1), ("cart.stride", &cart(1.0))]);
    // These load each other, and are never baked.
    folder.write("ping.stride", user("shots/pong.stride"));
    folder.write("shots/pong.stride", user("../ping.stride"));
    folder.stride("bake cart.stride -o rigs/cart1.gltf").exits(0);
    commit(&folder);
    folder.stride("bake cart.stride -o rigs/cart1.gltf --scale 2").exits(0);
    git(&folder, "checkout rigs/cart1.gltf");
    let report = review(&folder, "", 0);
    let names: Vec<&str> = rows(&report).iter().filter_map(|row| row.split('`').nth(1)).collect();
    assert_eq!(names, ["near.stride", "rigs/cart1.gltf", "shots/far.stride"]);
}

#[test]
fn a_gltf_counts_when_only_its_buffer_changed() {
    let folder = repository(&[("cart.stride", &cart(1.0))]);
    folder.stride("bake cart.stride -o out/cart.gltf").exits(0);
    commit(&folder);
    folder.write("cart.stride", cart(1.5));
    folder.stride("bake cart.stride -o out/cart.gltf").exits(0);
    git(&folder, "checkout out/cart.gltf");
    assert_eq!(
        rows(&review(&folder, "out", 0)),
        ["| `out/cart.gltf` | imports changed | 1.00 m, by `cart` at 2.00 s | pass |"]
    );
}

#[test]
fn only_a_fault_that_is_new_fails_the_review() {
    let shuffling =
        |stride: f64| walker(&format!("speed: 1m/s\ncycle {{ clip: shuffle, stride: {stride}m, plant: false }}"));
    let folder = repository(&[("walk.stride", &shuffling(1.0))]);
    folder.write("walk.stride", shuffling(2.0));
    assert!(
        review(&folder, "", 1).contains("**Failed checks**\n\n- clip `walk`, actor `ann`: `leg_l_tip` slides 500.0 mm")
    );
    commit(&folder);
    folder.write("walk.stride", shuffling(2.0) + "# tidied\n");
    assert_eq!(rows(&review(&folder, "", 0)), ["| `walk.stride` | modified | none | 2 faults, as before |"]);
}

#[test]
fn an_old_version_in_git_lfs_is_read_from_its_store() {
    let (old, id) = (baked(&cart(1.0)), "ab".repeat(32));
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {}\n", old.len());
    let folder = repository(&[("cart.glb", &pointer)]);
    folder.write("cart.glb", baked(&cart(2.0)));
    assert!(review(&folder, "", 0).contains("git lfs fetch"));
    folder.write(&format!(".git/lfs/objects/ab/ab/{id}"), old);
    assert!(review(&folder, "", 0).contains("`cart` travels 4.00 m, was 2.00 m"));
    folder.write("cart.glb", pointer.replace("abab", "cdcd"));
    assert!(review(&folder, "", 2).contains("git lfs pull"));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_as_it_was_and_a_name_stays_text() {
    let folder = repository(&[("slow.txt", &cart(1.0)), ("fast.txt", &cart(2.0))]);
    let link = folder.path("<b>|`a`.stride");
    std::os::unix::fs::symlink("slow.txt", &link).unwrap();
    commit(&folder);
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("fast.txt", &link).unwrap();
    assert_eq!(
        rows(&review(&folder, "", 0)),
        ["| `` <b>\\|`a`.stride `` | modified | 2.00 m, by `cart` at 2.00 s | pass |"]
    );
}

#[test]
fn the_report_goes_where_it_is_told_and_an_unknown_base_is_an_error() {
    let folder = repository(&[("cart.stride", &cart(1.0))]);
    folder.write("cart.stride", cart(2.0));
    let report =
        run(&folder, Folder::STRIDE, "review -o out --picture-url https://example.com/7 --json").exits(0).json();
    assert_eq!(report["files"][0]["pictures"][0]["after"], "1-after.png");
    assert_eq!(folder.list("out"), ["1-after.png", "1-before.png", "review.md"]);
    assert!(folder.text("out/review.md").contains("![after](https://example.com/7/1-after.png)"));
    Run::of(command(&folder, Folder::STRIDE).args(["review", "--picture-url", "my%20art/(é) <b>\n/"])).exits(0);
    assert!(folder.text(REPORT).contains("![after](my%20art/%28%C3%A9%29%20%3Cb%3E%0A/1-after.png)"));
    run(&folder, Folder::STRIDE, "review --base nowhere").exits(2).says("git knows no commit 'nowhere'");
}

#[test]
fn git_diff_shows_a_glb_as_text() {
    let folder = repository(&[(".gitattributes", "*.glb diff=stride")]);
    folder.write("cart.glb", baked(&cart(1.0)));
    commit(&folder);
    folder.write("cart.glb", baked(&cart(2.0)));
    let mut textconv = folder.command("git");
    textconv.arg("-c").arg(format!("diff.stride.textconv='{}' snapshot --quiet --stdout", Folder::STRIDE)).arg("diff");
    let diff = Run::of(&mut textconv).exits(0).stdout;
    assert!(
        diff.contains("- ~ actor \"cart\" travels 2.00 m") && diff.contains("+ ~ actor \"cart\" travels 4.00 m"),
        "{diff}"
    );
}
