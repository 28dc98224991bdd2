//! The flags that change or check what is written.

use serde_json::json;
use stride_scene::{Pose, Scene};

use super::{folder, load};
use crate::harness::{Folder, Studio, bake};

fn keys(scene: &Scene) -> usize {
    scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.times.len()).sum()
}

/// A folder with `hoop.glb`, changed before it is saved.
fn with_changed(change: impl FnOnce(&mut Scene)) -> Folder {
    let (folder, studio, mut scene) = (folder(), Studio::new(), bake(super::HOOP));
    change(&mut scene);
    studio.save(&scene, "hoop.glb");
    folder.write("hoop.glb", studio.read("hoop.glb"));
    folder
}

#[test]
fn clips_are_picked_and_then_renamed() {
    let folder = with_changed(|scene| {
        let named = |name: &str| stride_scene::Clip { name: name.into(), ..scene.clips[0].clone() };
        scene.clips = ["Idle", "Rig|Walk", "Run"].map(named).into();
    });
    folder.stride("convert hoop.glb -o out.glb --clip Run --clip walk --rename-clip Walk={file}_walk").exits(0);
    let names: Vec<String> = load(&folder, "out.glb").clips.into_iter().map(|clip| clip.name).collect();
    assert_eq!(names, ["Run", "hoop_walk"]);
    folder.stride("convert hoop.glb -o out.glb --clip Idel").exits(2).says("did you mean 'Idle'");
}

#[test]
fn scale_and_rate_change_the_data_and_animation_only_drops_the_mesh() {
    let folder = folder();
    for name in ["out.glb", "out.fbx"] {
        folder.stride(&format!("bake hoop.stride -o {name} --scale 2 --fps 24 --animation-only --verify")).exits(0);
        let scene = load(&folder, name);
        let (rim, clip) = (scene.find_node("rim").unwrap(), &scene.clips[0]);
        let hub = Pose::at(&scene, clip, 3.0).world_of(&scene, rim);
        assert!(hub.translation.abs_diff_eq([0.0, 1.0, 12.0].into(), 1e-4), "{name}: {hub}");
        assert!((hub.matrix3.determinant() - 1.0).abs() < 1e-5, "{name}: {hub}");
        assert_eq!((clip.frame_rate(), scene.meshes.len()), (24.0, 0), "{name}");
    }
}

#[test]
fn influences_are_cut_to_the_number_asked_for() {
    let folder = with_changed(|scene| {
        let skin = &mut scene.skins[0];
        skin.inverse_binds = vec![skin.inverse_binds[0]; 6].into();
        let parent = scene.nodes[skin.joints[0].index()].clone();
        let extra: Vec<_> = (0..5).map(|_| scene.add_node(parent.clone())).collect();
        scene.skins[0].joints = [&scene.skins[0].joints[..1], &extra].concat();
        for part in &mut scene.meshes[0].primitives {
            let (count, weights) = (part.positions.len(), [0.3, 0.1, 0.2, 0.1, 0.15, 0.15]);
            let (joints, weights) = ([0, 1, 2, 3, 4, 5].repeat(count), weights.repeat(count));
            part.influences = stride_scene::Influences { per_vertex: 6, joints, weights };
        }
    });
    folder.stride("convert hoop.glb -o four.glb --max-influences 4").exits(0);
    let scene = load(&folder, "four.glb");
    let (joints, weights): (Vec<_>, Vec<_>) = scene.meshes[0].primitives[0].influences.of(0).unzip();
    assert_eq!(joints, [0, 2, 4, 5]);
    assert!((weights[0] - 0.375).abs() < 1e-5, "{weights:?}");
}

#[test]
fn reduction_keeps_within_its_bound_and_verify_measures_it() {
    let folder = Folder::new();
    folder.stride("new biped").exits(0);
    folder.stride("bake biped.stride -o all.glb").exits(0);
    let report = folder.stride("convert all.glb -o few.glb --reduce 1cm --verify --json").exits(0).json();
    let error = report["files"][0]["verify"]["error"].as_f64().unwrap();
    assert!((0.0005..=0.01).contains(&error), "{error}");
    assert!(keys(&load(&folder, "few.glb")) < keys(&load(&folder, "all.glb")));

    let failed = folder.stride("convert all.glb -o few.glb --reduce 1cm --verify=0.1mm").exits(1);
    assert!(failed.stdout.contains("over the 0.100 mm allowed: FAILED"), "{}", failed.stdout);
}

#[test]
fn a_scene_of_no_size_verifies() {
    let folder = with_changed(|scene| scene.nodes.iter_mut().for_each(|node| node.rest.translation *= 0.0));
    let report = folder.stride("convert hoop.glb -o hoop.fbx --animation-only --verify --json").exits(0).json();
    assert_eq!(report["files"][0]["verify"]["size"], 0.0);
}

#[test]
fn bvh_verifies_though_it_has_no_unit_and_no_rest_rotation() {
    let folder = with_changed(|scene| {
        scene.nodes.iter_mut().for_each(|node| node.rest.rotation = glam::DQuat::from_rotation_z(0.5));
        scene.resize(20.0);
    });
    let report = folder.stride("convert hoop.glb -o hoop.bvh --verify=0.1mm --json").exits(0).json();
    assert!(report["files"][0]["verify"]["error"].as_f64().unwrap() < 1e-4);
    // In so large a unit, the file's six decimals round to whole metres.
    folder.stride("convert hoop.glb -o hoop.bvh -O bvh.units=1e6 --verify=0.1mm").exits(1);
}

#[test]
fn strict_turns_a_named_loss_into_an_error_and_writes_nothing() {
    let folder = folder();
    let strict = folder.stride("bake hoop.stride -o hoop.bvh --strict --json").exits(2).json();
    assert_eq!(folder.list("."), ["hoop.stride"]);
    let lenient = folder.stride("bake hoop.stride -o hoop.bvh --json").exits(0).json();
    let (error, warning) = (&strict["messages"][0], &lenient["messages"][0]);
    assert_eq!([&error["severity"], &warning["severity"]], [&json!("error"), &json!("warning")]);
    assert!(error["name"].is_string() && error["name"] == warning["name"], "{error} {warning}");
}

#[test]
fn options_reach_their_format_and_a_slip_is_an_error() {
    let folder = folder();
    folder.stride("bake hoop.stride -o m.fbx -O fbx.units=m --verify").exits(0);
    folder.stride("bake hoop.stride -o cm.fbx -O fbx.units=cm --verify").exits(0);
    assert!(folder.read("m.fbx") != folder.read("cm.fbx"));
    folder.stride("bake hoop.stride -o x.fbx -O fbx.unit=m").exits(2).says("units");
    folder.stride("bake hoop.stride -o x.fbx -O fbx.units=furlong").exits(2).says("furlong");
}
