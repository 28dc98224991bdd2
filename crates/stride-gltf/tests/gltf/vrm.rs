//! Avatars, and their clips.

use std::path::Path;

use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use stride_scene::{
    Clip, HumanBone, Interpolation, Node, NodeId, Pose, Property, Scene, Track, Transform, rotation_keys,
};

use crate::fixture::{Fixture, Shelf, data_uri, png};

/// A figure whose left is at `left` in X. Its nodes come before their parents, and its first image is no image, so
/// that reading changes every index.
fn figure(left: f64, extensions: Value) -> Fixture {
    let mut file = Fixture::triangle();
    file.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    file.json["meshes"][0]["extras"] = json!({ "targetNames": ["smile"] });
    file.json["nodes"] = json!([
        { "name": "face", "mesh": 0 },
        { "name": "hair", "extensions": { "VRMC_node_constraint": { "constraint": { "roll": { "source": 2 } } } } },
        { "name": "thumb", "translation": [left, 0.5, 0] },
        { "name": "left", "translation": [left, 0, 0] },
        { "name": "right", "translation": [-left, 0, 0] },
        { "name": "twist", "children": [2] },
        { "name": "hips", "translation": [0, 1, 0], "children": [1, 3, 4, 5] },
        { "name": "root", "children": [6, 0] },
    ]);
    file.json["images"] = json!([{ "uri": data_uri(b"junk") }, { "name": "portrait", "uri": data_uri(&png().bytes) }]);
    file.json["textures"] = json!([{ "source": 0 }, { "name": "portrait", "source": 1 }]);
    file.json["extensionsUsed"] = extensions.as_object().unwrap().keys().cloned().collect();
    file.json["extensions"] = extensions;
    file
}

fn version_0() -> Scene {
    let bones = [("hips", 6), ("leftUpperLeg", 3), ("rightUpperLeg", 4), ("leftThumbProximal", 2)];
    let extension = json!({
        "meta": { "licenseName": "CC_BY", "texture": 1 },
        "humanoid": { "humanBones": bones.map(|(bone, node)| json!({ "bone": bone, "node": node })) },
        "blendShapeMaster": { "blendShapeGroups": [{ "name": "Joy", "binds": [{ "mesh": 0, "index": 0 }] }] },
        "secondaryAnimation": { "boneGroups": [{ "center": -1, "bones": [1], "hitRadius": 0.25 }] },
    });
    figure(-0.1, json!({ "VRM": extension })).read().0
}

fn version_1() -> Scene {
    let bones = json!({
        "hips": { "node": 6 }, "leftUpperLeg": { "node": 3 }, "rightUpperLeg": { "node": 4 },
        "leftThumbMetacarpal": { "node": 2 },
    });
    let shape = json!({ "sphere": { "radius": 0.5, "offset": [0, 1, 0] } });
    let collider = json!({ "node": 6, "shape": shape, "extensions": { "VRMC_springBone_extended_collider": {} } });
    let extensions = json!({
        "VRMC_vrm": {
            "meta": { "authors": ["A"], "thumbnailImage": 1 },
            "humanoid": { "humanBones": bones },
            "expressions": { "preset": { "happy": { "morphTargetBinds": [{ "node": 0, "index": 0 }] } } },
        },
        "VRMC_springBone": { "colliders": [collider], "springs": [{ "joints": [{ "node": 1 }] }] },
    });
    figure(0.1, extensions).read().0
}

/// The JSON of a written file, the scene that it reads as, and the names of the writer's warnings.
fn stored(scene: &Scene, path: &str) -> (Value, Scene, Vec<String>) {
    let (bytes, warnings) = Shelf::new().write(scene, path);
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), Shelf::new().read(&bytes).unwrap().0, warnings)
}

/// The name of the item of a list whose index is at a pointer.
fn named<'a>(json: &'a Value, list: &str, pointer: &str) -> &'a Value {
    &json[list][json.pointer(pointer).and_then(Value::as_u64).unwrap() as usize]["name"]
}

#[test]
fn both_versions_give_the_same_map() {
    use HumanBone::{Hips, LeftThumbMetacarpal, LeftUpperLeg, RightUpperLeg};
    for scene in [version_0(), version_1()] {
        let map: Vec<_> = scene.humanoid().into_iter().map(|(bone, id)| (bone, &*scene[id].name)).collect();
        assert_eq!(
            map,
            [(Hips, "hips"), (LeftUpperLeg, "left"), (LeftThumbMetacarpal, "thumb"), (RightUpperLeg, "right")]
        );
    }
}

#[test]
fn an_avatar_of_version_0_keeps_its_links_and_its_lengths_follow_its_size() {
    let mut scene = version_0();
    assert_eq!(stored(&scene, "a.glb").1, scene);
    scene.resize(2.0);
    let (json, _, warnings) = stored(&scene, "a.vrm");
    let (own, springs) = (&json["extensions"]["VRM"], "/extensions/VRM/secondaryAnimation/boneGroups/0");
    assert_eq!((&own["meta"]["licenseName"], warnings.len()), (&json!("CC_BY"), 0));
    assert_eq!(named(&json, "textures", "/extensions/VRM/meta/texture"), "portrait");
    assert_eq!(named(&json, "nodes", &format!("{springs}/bones/0")), "hair");
    let spring = json.pointer(springs).unwrap();
    assert_eq!([&spring["center"], &spring["hitRadius"]], [&json!(-1), &json!(0.5)]);
    assert_eq!(json["meshes"][0]["primitives"][0]["extras"]["targetNames"], json!(["smile"]));
    assert!(json["nodes"].as_array().unwrap().iter().all(|node| node["extras"].is_null()));
}

#[test]
fn an_avatar_of_version_1_keeps_its_links_when_an_edit_adds_a_node() {
    let mut scene = version_1();
    for node in &mut scene.nodes {
        node.parent = Some(NodeId::new(node.parent.map_or(0, |parent| parent.index() + 1)));
    }
    scene.nodes.insert(0, Node::new("added", None, Transform::IDENTITY));
    let (json, again, _) = stored(&scene, "a.vrm");
    for (list, pointer, name) in [
        ("images", "VRMC_vrm/meta/thumbnailImage", "portrait"),
        ("nodes", "VRMC_vrm/humanoid/humanBones/hips/node", "hips"),
        ("nodes", "VRMC_vrm/expressions/preset/happy/morphTargetBinds/0/node", "face"),
        ("nodes", "VRMC_springBone/colliders/0/node", "hips"),
        ("nodes", "VRMC_springBone/springs/0/joints/0/node", "hair"),
    ] {
        assert_eq!(named(&json, list, &format!("/extensions/{pointer}")), name);
    }
    let hair = again.find_node("hair").unwrap().index();
    assert_eq!(
        named(&json, "nodes", &format!("/nodes/{hair}/extensions/VRMC_node_constraint/constraint/roll/source")),
        "thumb"
    );
    let used = ["VRMC_node_constraint", "VRMC_springBone", "VRMC_springBone_extended_collider", "VRMC_vrm"];
    assert_eq!(json["extensionsUsed"], json!(used));
}

#[test]
fn a_link_to_nothing_is_dropped_with_a_warning() {
    let (scene, warnings) =
        figure(0.1, json!({ "VRMC_vrm": { "humanoid": { "humanBones": { "hips": { "node": 99 } } } } })).read();
    assert!(scene.humanoid().is_empty() && warnings.contains(&"avatar-link".into()));
}

#[test]
fn what_is_no_avatar_is_refused() {
    let plain = Fixture::triangle().scene();
    for (scene, path, cause) in
        [(&plain, "a.vrm", "not an avatar"), (&plain, "a.vrma", "humanoid map"), (&version_1(), "a.vrma", "no clip")]
    {
        let error = Shelf::new().run(|job| job.encode(scene, Path::new(path))).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Gives a scene a second in which its root walks a metre and a bone that is not mapped turns the thumb over.
fn walk(scene: &mut Scene, ahead: f32) {
    let track = |name, property, values| Track {
        node: scene.find_node(name).unwrap(),
        property,
        interpolation: Interpolation::Linear,
        times: [0.0, 1.0].into(),
        values,
    };
    let roll = rotation_keys(
        [
            DQuat::IDENTITY,
            DQuat::from_axis_angle(scene[scene.find_node("thumb").unwrap()].rest.translation.normalize(), 1.0),
        ]
        .into_iter(),
    );
    let tracks = vec![
        track("root", Property::Translation, vec![0.0, 0.0, 0.0, 0.0, 0.0, ahead]),
        track("twist", Property::Rotation, roll),
    ];
    scene.clips.push(Clip { name: "walk".into(), duration: 1.0, tracks, ..Clip::default() });
}

#[test]
fn a_clip_faces_z_and_has_all_its_motion_in_the_mapped_bones() {
    for (mut scene, ahead) in [(version_0(), -1.0), (version_1(), 1.0)] {
        walk(&mut scene, ahead);
        let (json, clip, warnings) = stored(&scene, "a.vrma");
        assert_eq!((warnings, clip.nodes.len()), (vec!["skeleton-only".into()], 4));
        assert_eq!(json["extensionsUsed"], json!(["VRMC_vrm_animation"]));
        assert_eq!(
            named(&json, "nodes", "/extensions/VRMC_vrm_animation/humanoid/humanBones/leftThumbMetacarpal/node"),
            "thumb"
        );
        let keyed: Vec<_> =
            clip.clips[0].tracks.iter().map(|track| (&*clip[track.node].name, track.property)).collect();
        assert_eq!(keyed, [("hips", Property::Translation), ("thumb", Property::Rotation)]);
        let thumb = |time| Pose::at(&clip, &clip.clips[0], time).world_of(&clip, clip.find_node("thumb").unwrap());
        assert!(thumb(1.0).translation.abs_diff_eq(DVec3::new(0.1, 1.5, 1.0), 1e-6), "{}", thumb(1.0));
        let [from, to] = [0.0, 1.0].map(|time| Transform::from_matrix(thumb(time)).rotation);
        assert!((to * from.inverse()).to_scaled_axis().abs_diff_eq(DVec3::new(0.1, 0.5, 0.0).normalize(), 1e-5));
    }
}

#[test]
fn a_clips_expressions_stay_at_any_size_and_other_motion_is_a_warning() {
    let extension = json!({ "humanoid": { "humanBones": { "hips": { "node": 6 } } }, "expressions": { "preset": { "happy": { "node": 0 } } } });
    let mut scene = figure(0.1, json!({ "VRMC_vrm_animation": extension })).read().0;
    walk(&mut scene, 0.75);
    scene.clips[0].tracks[0].node = scene.find_node("face").unwrap();
    scene.resize(2.0);
    let (json, clip, warnings) = stored(&scene, "a.vrma");
    assert_eq!(named(&json, "nodes", "/extensions/VRMC_vrm_animation/expressions/preset/happy/node"), "face");
    assert_eq!(clip.clips[0].tracks[0].vector_at(1.0).z, 0.75);
    assert_eq!(warnings, ["skeleton-only", "dropped-channel"]);
}
