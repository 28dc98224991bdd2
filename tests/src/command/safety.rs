//! Nothing that the user had is lost.

use super::{HOOP, folder};
use crate::harness::{Folder, Studio};

#[test]
fn an_input_is_never_overwritten_by_any_of_its_names() {
    let folder = folder();
    folder.stride("bake hoop.stride").exits(0);
    let before = folder.read("hoop.glb");
    for arguments in ["hoop.glb -o hoop.glb", "hoop.glb -o new/../hoop.glb", "hoop.glb -o .", ". --to glb"] {
        folder.stride(&format!("convert {arguments} --scale 2")).exits(2).says("an input would be overwritten");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".", folder.path("link")).unwrap();
        folder.stride("convert hoop.glb -o link/hoop.glb --scale 2").exits(2).says("an input would be overwritten");
    }
    assert!(folder.read("hoop.glb") == before);
}

#[test]
fn nor_is_a_rig_that_this_file_or_a_later_one_imports() {
    let folder = folder();
    folder.stride("bake hoop.stride").exits(0);
    let (before, importer) = (folder.read("hoop.glb"), "rig r { from: \"hoop.glb\" }\nactor a { rig: r, speed: 1m/s }");
    folder.write("hoop.stride", HOOP.replace("2m/s", "3m/s"));
    folder.write("later.stride", importer);
    folder
        .stride("bake hoop.stride later.stride -j 1")
        .exits(2)
        .says("an input would be overwritten")
        .says("wrote later.glb");
    folder.write("hoop.stride", importer);
    folder.stride("bake hoop.stride").exits(2).says("an input would be overwritten");
    assert!(folder.read("hoop.glb") == before);
}

#[test]
fn nor_is_a_side_file() {
    let folder = folder();
    folder.stride("bake hoop.stride --to gltf").exits(0);
    std::fs::rename(folder.path("hoop.gltf"), folder.path("renamed.gltf")).unwrap();
    folder.stride("convert renamed.gltf -o hoop.gltf --scale 2").exits(2).says("hoop.bin");
    assert_eq!(folder.list("."), ["hoop.bin", "hoop.stride", "renamed.gltf"]);
}

#[test]
fn a_read_only_file_is_refused_and_so_is_all_that_goes_with_it() {
    let folder = folder();
    folder.write("untidy.stride", "let   a=1");
    folder.write("hoop.gltf", "old");
    for name in ["hoop.fbx", "hoop.bin", "hoop.svg", "hoop.stride.snap"] {
        folder.write(name, "locked");
    }
    for (name, arguments) in [
        ("hoop.fbx", "bake hoop.stride --to fbx"),
        ("hoop.bin", "bake hoop.stride --to gltf"),
        ("hoop.svg", "preview hoop.stride -o hoop.svg"),
        ("hoop.stride.snap", "snapshot hoop.stride"),
        ("untidy.stride", "fmt untidy.stride"),
    ] {
        let (before, mut permissions) = (folder.read(name), folder.path(name).metadata().unwrap().permissions());
        permissions.set_readonly(true);
        std::fs::set_permissions(folder.path(name), permissions).unwrap();
        folder.stride(arguments).exits(2).says("the file is read-only").says(name);
        assert_eq!(folder.read(name), before);
    }
    assert_eq!(folder.text("hoop.gltf"), "old");
}

/// A cap on the size of files fails a write as a full disk does or, if its signal is not ignored, kills the process
/// in the middle of one.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_old_output_whole() {
    use crate::harness::{Folder, Run};

    let folder = folder();
    folder.stride("bake hoop.stride --to gltf").exits(0);
    let read = || [folder.read("hoop.gltf"), folder.read("hoop.bin")];
    let capped = |prelude: &str| {
        let script = format!("{prelude}; ulimit -c 0; ulimit -f 8; exec \"$0\" bake hoop.stride --to gltf --scale 2");
        Run::of(folder.command("sh").args(["-c", &script, Folder::STRIDE]))
    };
    let before = read();

    capped("trap '' XFSZ").exits(2).says("cannot write");
    assert_eq!(folder.list("."), ["hoop.bin", "hoop.gltf", "hoop.stride"]);
    assert!(read() == before);

    // Whoever runs the tests may already ignore the signal, and then this is an error again.
    assert!(matches!(capped("true").code, None | Some(2)));
    assert!(read() == before);
}

/// Each of these nodes takes three bytes in the file and hundreds in memory, which no reckoning beforehand sees.
#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_with_its_json() {
    use crate::harness::{Folder, Run};

    let folder = Folder::new();
    folder.write("many.gltf", format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{{}}{}]}}"#, ",{}".repeat(900_000)));
    let script = "ulimit -c 0; ulimit -v 250000; exec \"$0\" inspect many.gltf -j 1 --json";
    let run = Run::of(folder.command("sh").args(["-c", script, Folder::STRIDE])).exits(2).says("not enough memory");
    assert_eq!(run.json()["outcome"], "error");
}

#[test]
fn a_large_output_is_the_same_whether_it_is_held_or_spilled() {
    let folder = Folder::new();
    let crowd = "rig r { for i in 0..50 { bone \"b{i}\" { shape: sphere(1m) } } }\n\
                 scene { duration: 0.1s }\nfor i in 0..8 { actor \"a{i}\" { rig: r } }";
    folder.write("crowd.stride", crowd);
    let run = folder.stride("bake crowd.stride -o new/crowd.fbx").exits(0);
    let studio = Studio::new();
    studio.write("crowd.stride", crowd);
    let (stored, options) = (folder.read("new/crowd.fbx"), Default::default());
    let host = stride_engine::host(std::sync::Arc::new(stride_host::Memory::default()));
    let held = host.job(&options).encode(&studio.load("crowd.stride"), "crowd.fbx".as_ref()).unwrap().remove(0).bytes;
    assert!(stored.len() > 40 << 20 && stored == held, "{} bytes", stored.len());
    run.says(&format!("{:.2} MB", stored.len() as f64 / 1e6));
    assert_eq!(folder.list("new"), ["crowd.fbx"]);
}

#[test]
fn spilled_outputs_that_wait_for_their_batch_are_whole() {
    let folder = Folder::new();
    for name in ["a", "b"] {
        let rig = "rig r { for i in 0..40 { bone \"b{i}\" { shape: sphere(1m) } } }";
        folder.write(&format!("{name}.stride"), format!("{rig}\nactor a {{ rig: r }}"));
    }
    folder.stride("bake a.stride b.stride --to fbx").exits(0);
    let first = folder.read("a.fbx");
    folder.stride("bake a.stride b.stride --to fbx").exits(0);
    assert!(first.len() > 3 << 20 && folder.read("a.fbx") == first, "{} bytes", first.len());
}
