//! An avatar through the commands.

use glam::DVec3;
use serde_json::json;
use stride_scene::{Avatar, HumanBone, Node, Pose, Scene, Track, Transform};

use crate::harness::{Folder, Studio, without_notes};

/// A folder with the biped's walk as `walk.fbx`, and the biped as `avatar.vrm`.
fn folder() -> Folder {
    let (folder, studio) = (Folder::new(), Studio::with_examples());
    folder.stride("new biped").exits(0);
    folder.stride("bake biped.stride -o walk.fbx").exits(0);
    let mut scene = Scene { clips: Vec::new(), ..without_notes(studio.load("biped.stride")) };
    let mut bones = json!({});
    let mut map = |bone: String, node: String| bones[bone] = json!({ "node": scene.find_node(&node).unwrap().index() });
    for (bone, node) in [("hips", "hips"), ("spine", "chest"), ("head", "head")] {
        map(bone.into(), node.into());
    }
    for (side, letter) in [("left", "l"), ("right", "r")] {
        for (bone, node) in [("UpperLeg", "thigh"), ("LowerLeg", "shin"), ("Foot", "foot")] {
            map(format!("{side}{bone}"), format!("{node}_{letter}"));
        }
        for (bone, node) in [("UpperArm", "1"), ("LowerArm", "2"), ("Hand", "tip")] {
            map(format!("{side}{bone}"), format!("arm_{letter}_{node}"));
        }
    }
    let own = json!({ "specVersion": "1.0", "meta": { "authors": ["A"] }, "humanoid": { "humanBones": bones } });
    let nodes = scene.nodes.iter().map(|node| (node.name.clone(), Default::default())).collect();
    scene.avatar = Some(Avatar { extensions: [("VRMC_vrm".into(), own)].into_iter().collect(), nodes, scale: 1.0 });
    studio.save(&scene, "avatar.vrm");
    folder.write("avatar.vrm", studio.read("avatar.vrm"));
    folder
}

fn load(folder: &Folder, name: &str) -> Scene {
    let studio = Studio::new();
    studio.write(name, folder.read(name));
    studio.load(name)
}

fn left_foot(scene: &Scene, time: f64) -> DVec3 {
    Pose::at(scene, &scene.clips[0], time).world_of(scene, scene.humanoid()[&HumanBone::LeftFoot]).translation
}

#[test]
fn an_avatar_is_still_one_after_retargeting_and_its_clip_moves_as_it_does() {
    let folder = folder();
    folder.stride("retarget walk.fbx --onto avatar.vrm -o walking.vrm --verify --strict").exits(0);
    folder.stride("retarget walk.fbx --onto avatar.vrm -o walk.vrma --animation-only --verify --strict").exits(0);
    let [avatar, walking, clip] = ["avatar.vrm", "walking.vrm", "walk.vrma"].map(|name| load(&folder, name));
    assert_eq!((&walking.avatar, walking.humanoid().len()), (&avatar.avatar, 15));
    assert!(left_foot(&clip, 3.0).distance(left_foot(&walking, 3.0)) < 1e-4 && left_foot(&clip, 3.0).z > 1.0);
}

#[test]
fn a_clips_expressions_are_not_dropped_in_silence() {
    let (folder, studio) = (folder(), Studio::new());
    folder.stride("retarget walk.fbx --onto avatar.vrm -o walk.vrma").exits(0);
    folder.stride("retarget walk.vrma --onto avatar.vrm -o walking.vrm --strict").exits(0);
    let mut clip = load(&folder, "walk.vrma");
    let node = clip.add_node(Node::new("happy", None, Transform::IDENTITY));
    let weight = Track { node, ..clip.clips[0].tracks[0].clone() };
    clip.clips[0].tracks.push(weight);
    studio.save(&clip, "happy.glb");
    folder.write("happy.glb", studio.read("happy.glb"));
    folder.stride("retarget happy.glb --onto avatar.vrm -o walking.vrm").exits(0).says("expressions and gaze");
}

#[test]
fn the_map_survives_fbx_and_the_rest_is_a_warning() {
    let folder = folder();
    folder.stride("convert avatar.vrm -o avatar.fbx").exits(0).says("warning[dropped-avatar]");
    let [before, after] = ["avatar.vrm", "avatar.fbx"].map(|name| {
        let scene = load(&folder, name);
        scene.humanoid().into_iter().map(|(bone, id)| (bone, scene[id].name.clone())).collect::<Vec<_>>()
    });
    assert_eq!(before, after);
    folder.stride("convert walk.fbx -o walk.vrma").exits(2).says("stride retarget");
}
