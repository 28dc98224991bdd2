//! Which two states of a repository `stride review` compares, and which files it takes for the same.

use super::repository::{REPORT, baked, cart, command, commit, git, repository, review, rows, run};
use super::walker;
use crate::harness::{Folder, Run};

/// A walk whose feet slide, for so many seconds.
fn sliding(seconds: u32) -> String {
    walker("speed: 1m/s\ncycle { clip: shuffle, stride: 2m, plant: false }").replace("4s }", &format!("{seconds}s }}"))
}

fn rename(folder: &Folder, from: &str, to: &str, bytes: impl AsRef<[u8]>) {
    std::fs::remove_file(folder.path(from)).unwrap();
    folder.write(to, bytes);
}

/// The first two cells of each row.
fn changes(report: &str) -> Vec<String> {
    rows(report)
        .iter()
        .map(|row| row.split(" | ").take(2).collect::<Vec<_>>().join(" ").replace(['|', '`'], "").trim().into())
        .collect()
}

/// `main` has changed `theirs.stride` since `topic`, which is checked out, left it to change `ours.stride`.
fn forked() -> Folder {
    let folder = repository(&[("ours.stride", &cart(1.0)), ("theirs.stride", &cart(1.0))]);
    git(&folder, "branch topic");
    folder.write("theirs.stride", cart(2.0));
    commit(&folder);
    git(&folder, "checkout topic");
    folder.write("ours.stride", cart(3.0));
    commit(&folder);
    folder
}

#[test]
fn a_branch_is_compared_with_where_it_left_its_base() {
    let folder = forked();
    let report = review(&folder, "--base main", 0);
    assert_eq!(changes(&report), ["ours.stride modified"]);
    assert!(report.contains(&format!("since leaving `main` at `{}`", &git(&folder, "rev-parse main^")[..10])));
    git(&folder, "merge --no-commit main");
    assert_eq!(changes(&review(&folder, "--base main", 0)), ["ours.stride modified"]);
}

#[test]
fn a_clone_too_shallow_to_show_that_place_is_a_warning() {
    let folder = forked();
    std::fs::write(folder.path(".git/shallow"), git(&folder, "rev-parse main topic")).unwrap();
    run(&folder, Folder::STRIDE, "review --base main").exits(0).says("no-merge-base");
    let report = folder.text(REPORT);
    assert!(report.contains("git fetch --unshallow") && rows(&report).len() == 2, "{report}");
    run(&folder, Folder::STRIDE, "review --head topic").exits(2).says("git knows no commit 'topic^'");
}

#[test]
fn any_revision_can_be_reviewed_whatever_the_work_tree_holds() {
    let user = "scene { duration: 1s }\nrig r { from: \"rig.glb\" }\nactor a { rig: r }";
    let folder = repository(&[("user.stride", user), ("cart.stride", &cart(1.0))]);
    folder.write("rig.glb", baked(&cart(0.0)));
    commit(&folder);
    folder.write("rig.glb", baked(&cart(0.0).replace("0.5", "0.75")));
    folder.write("cart.stride", cart(2.0));
    commit(&folder);
    git(&folder, "tag it");
    git(&folder, "rm user.stride rig.glb");
    commit(&folder);
    folder.write("cart.stride", "broken");
    folder.write("new.stride", cart(1.0));
    let report = review(&folder, "--head it", 0);
    assert_eq!(changes(&report), ["cart.stride modified", "rig.glb modified", "user.stride imports changed"]);
    assert!(report.contains("in `it` since `it^`") && report.contains("travels 4.00 m, was 2.00 m"), "{report}");
    assert_eq!(changes(&review(&folder, "--base it~2 --head it rig.glb", 0)), ["rig.glb added"]);
}

#[test]
fn before_the_first_commit_all_is_new() {
    let folder = Folder::new();
    git(&folder, "init");
    folder.write("cart.stride", cart(1.0));
    assert_eq!(changes(&review(&folder, "", 0)), ["cart.stride added"]);
}

#[test]
fn a_touched_file_is_no_change_and_the_index_is_not_rewritten() {
    let folder = repository(&[("cart.stride", &cart(1.0))]);
    let file = std::fs::File::options().append(true).open(folder.path("cart.stride")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    let index = folder.read(".git/index");
    assert!(review(&folder, "", 0).contains("No animation file changed"));
    assert!(folder.read(".git/index") == index);
}

#[test]
fn a_file_that_was_moved_and_edited_without_git_keeps_its_old_faults() {
    let folder = repository(&[("a/walk.stride", &sliding(4)), ("cart.stride", &cart(1.0))]);
    folder.stride("bake a/walk.stride --to fbx").exits(0);
    commit(&folder);
    rename(&folder, "a/walk.stride", "b/amble.stride", sliding(5).replace("actor ann", "actor anna"));
    rename(&folder, "a/walk.fbx", "c/stroll.fbx", "");
    folder.stride("bake b/amble.stride -o c/stroll.fbx").exits(0);
    // This one has nothing of the file that went.
    rename(&folder, "cart.stride", "rest.stride", "rig lid { bone lid { at: (0, 1, 0)m } }\nactor pot { rig: lid }");
    let report = review(&folder, "", 0);
    let moved = ["b/amble.stride renamed from a/walk.stride", "c/stroll.fbx renamed from a/walk.fbx"];
    assert_eq!(changes(&report), [moved[0], moved[1], "cart.stride deleted", "rest.stride added"]);
    assert_eq!(report.matches("2 faults, as before").count(), 2, "{report}");
    assert_eq!(changes(&review(&folder, "c", 0)), [moved[1]]);
}

#[test]
fn so_does_one_in_git_lfs_and_each_of_several_finds_its_own_past() {
    let folder = repository(&[(".gitignore", "")]);
    let store = |name: &str, id: &str, text: &str| {
        let (bytes, id) = (baked(text), id.repeat(32));
        folder.write(
            name,
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {}\n", bytes.len()),
        );
        folder.write(&format!(".git/lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]), bytes);
    };
    let named = |clip: &str, seconds| sliding(seconds).replace("scene walk", &format!("scene {clip}"));
    store("a.glb", "a1", &named("walk", 3));
    store("b.glb", "b2", &named("march", 4));
    commit(&folder);
    git(&folder, "rm a.glb b.glb");
    store("x.glb", "c3", &named("march", 5));
    store("y.glb", "d4", &named("walk", 6));
    commit(&folder);
    // With no Git LFS to fill them in, the files here are only pointers.
    git(&folder, "rm x.glb y.glb");
    let report = review(&folder, "--head HEAD", 0);
    assert_eq!(changes(&report), ["x.glb renamed from b.glb", "y.glb renamed from a.glb"]);
}

/// A repository that has just been given the submodule `art`, whose `cart.stride` has had two versions.
fn with_submodule() -> (Folder, Folder) {
    let art = repository(&[("cart.stride", &cart(1.0)), ("user.stride", "use \"cart.stride\"\nactor a { rig: cart }")]);
    art.write("cart.stride", cart(2.0).replace("0.5", "0.75"));
    commit(&art);
    let folder = repository(&[(".gitignore", "")]);
    git(&folder, &format!("-c protocol.file.allow=always submodule add {} art", art.path("").display()));
    (folder, art)
}

#[test]
fn a_submodule_is_reviewed_when_it_is_new_changed_or_moved() {
    let (folder, _origin) = with_submodule();
    let added = ["art/cart.stride added", "art/user.stride added"];
    assert_eq!(changes(&review(&folder, "", 0)), added);
    commit(&folder);
    assert_eq!(changes(&review(&folder, "--head HEAD", 0)), added);
    git(&folder, "-C art checkout HEAD^");
    assert_eq!(changes(&review(&folder, "", 0)), ["art/cart.stride modified", "art/user.stride imports changed"]);
    commit(&folder);
    git(&folder, "mv art props");
    assert_eq!(changes(&review(&folder, "", 0))[0], "props/cart.stride renamed from art/cart.stride");
}

#[test]
fn one_that_lacks_the_old_commit_or_is_not_checked_out_is_a_warning() {
    let (folder, _origin) = with_submodule();
    commit(&folder);
    git(&folder, &format!("update-index --cacheinfo 160000,{},art", "1".repeat(40)));
    git(&folder, "commit --message older");
    folder.write("cart.stride", cart(1.0));
    run(&folder, Folder::STRIDE, "review").exits(0).says("shallow-submodule");
    let report = folder.text(REPORT);
    assert!(report.contains("the submodule 'art' changed") && changes(&report) == ["cart.stride added"], "{report}");
    git(&folder, "submodule deinit --force art");
    run(&folder, Folder::STRIDE, "review --base HEAD^").exits(0).says("missing-submodule");
}

#[cfg(unix)]
#[test]
fn it_works_in_a_pre_commit_hook_from_any_folder_of_any_work_tree() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, _origin) = with_submodule();
    folder.write("shots/walk.stride", walker(""));
    commit(&folder);
    let out = Folder::new();
    let hook = format!("#!/bin/sh\ncd shots && '{}' review -o '{}'\n", Folder::STRIDE, out.path("").display());
    folder.write(".git/hooks/pre-commit", hook);
    std::fs::set_permissions(folder.path(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();

    git(&folder, "-C art checkout HEAD^");
    git(&folder, "commit --all --message older");
    assert_eq!(changes(&out.text("review.md")), ["art/cart.stride modified", "art/user.stride imports changed"]);

    git(&folder, &format!("worktree add {}", out.path("linked").display()));
    out.write("linked/shots/walk.stride", sliding(4));
    let mut commit = command(&folder, "git");
    commit.current_dir(out.path("linked")).args(["commit", "--message", "slide", "shots"]);
    Run::of(&mut commit).exits(1);
    assert_eq!(changes(&out.text("review.md")), ["shots/walk.stride modified"]);
}
