//! What is written, and what comes back.

use glam::{DAffine3, DVec3};
use serde_json::json;
use stride_scene::{
    Camera, Interpolation, Light, LightKind, Mesh, Node, NodeId, Pose, Primitive, Projection, Property, Scene,
    Topology, Transform,
};

use crate::scenes::{add_puppet, clip, puppet, track, triangle};
use crate::{Folder, assert_near, node, read, surface, through};

/// Every node has the same parent, place and surface, at rest and throughout every clip.
#[track_caller]
fn assert_same_motion(scene: &Scene, back: &Scene) {
    let clips =
        |scene: &Scene| scene.clips.iter().map(|it| (it.name.clone(), it.duration, it.rate)).collect::<Vec<_>>();
    assert_eq!((back.nodes.len(), clips(back)), (scene.nodes.len(), clips(scene)));
    let poses = |scene: &Scene| {
        let moments = scene
            .clips
            .iter()
            .flat_map(|clip| (0..=10).map(move |step| (clip, clip.duration * f64::from(step) / 10.0)));
        moments.map(|(clip, time)| Pose::at(scene, clip, time)).chain([Pose::rest(scene)]).collect::<Vec<_>>()
    };
    for (pose, again) in poses(scene).iter().zip(&poses(back)) {
        for id in scene.node_ids() {
            let (name, other) = (&scene[id].name, back.find_node(&scene[id].name).unwrap());
            assert_eq!(back[other].parent.map(|it| &back[it].name), scene[id].parent.map(|it| &scene[it].name));
            assert!(again.world_of(back, other).abs_diff_eq(pose.world_of(scene, id), 1e-5), "{name}");
            assert_near(&surface(back, again, name), &surface(scene, pose, name));
        }
    }
}

fn text(scene: &Scene) -> String {
    String::from_utf8(Folder::with(&[]).write(scene, "usda").0).unwrap()
}

#[test]
fn a_character_keeps_its_motion_and_its_names() {
    let (scene, back) = (puppet(), through(&puppet(), &[]));
    assert_same_motion(&scene, &back);
    let (body, sword) = (node(&back, "body"), node(&back, "sword"));
    let mesh = &back[body.mesh.unwrap()];
    assert_eq!(
        (&*mesh.name, &*mesh.target_names[0], &*back[body.skin.unwrap()].name),
        ("skin.001", "big smile", "limb")
    );
    assert_eq!((node(&back, "手").bone, sword.bone, sword.skin), (true, false, None));
}

/// Pixar's library poses this text as the scene is posed.
#[test]
fn a_character_as_text() {
    insta::assert_snapshot!(text(&puppet()));
}

#[test]
fn several_clips_are_variants_with_the_first_selected() {
    let mut scene = puppet();
    let [top, arm] = ["1st puppet", "rig:arm.L"].map(|name| scene.find_node(name).unwrap());
    scene.clips.push(clip("", vec![track(arm, Property::Translation, &[0.0, 2.0], &[0.0, 1.0, 0.0, 0.0, 1.0, 5.0])]));
    scene.clips.push(clip("A pose", vec![track(top, Property::Scale, &[0.0], &[2.0, -1.0, 0.5])]));
    scene.clips[1].properties.insert("loops".into(), json!(true));
    let back = through(&scene, &[]);
    assert_same_motion(&scene, &back);
    assert_eq!(back.clips[1].properties, scene.clips[1].properties);
    assert!(text(&scene).contains("string \"clip\" = \"Swing___fast\""));
}

#[test]
fn time_codes_need_not_be_frames() {
    let mut folder = Folder::with(&[]);
    folder.options.formats.push(("usd.timecodes".into(), "24".into()));
    let (bytes, _) = folder.write(&puppet(), "usda");
    assert!(str::from_utf8(&bytes).unwrap().contains("endTimeCode = 24.0\n    timeCodesPerSecond = 24.0"));
    assert_same_motion(&puppet(), &read(&bytes, &[]));
}

#[test]
fn a_crowd_shares_one_mesh() {
    let mut scene = Scene::default();
    (0..5).for_each(|actor| add_puppet(&mut scene, &actor.to_string()));
    assert_eq!((text(&scene).matches(" points = ").count(), text(&scene).matches("def SkelRoot").count()), (2, 5));
    let back = through(&scene, &[]);
    assert_same_motion(&scene, &back);
    assert_eq!(back.meshes.len(), 2);
}

#[test]
fn skins_that_disagree_on_a_joint_s_bind_both_hold() {
    let mut scene = puppet();
    let (body, mut skin) = (node(&scene, "body").clone(), scene.skins[0].clone());
    skin.inverse_binds = [DAffine3::from_rotation_y(1.0), DAffine3::from_scale(DVec3::splat(2.0))].into();
    let twice = stride_scene::Skin { joints: vec![skin.joints[1]; 2], ..skin.clone() };
    for (name, skin) in [("other", skin), ("twice", twice)] {
        let skin = Some(scene.add_skin(skin));
        scene.add_node(Node { name: name.into(), parent: None, skin, ..body.clone() });
    }
    assert_same_motion(&scene, &through(&scene, &[]));
}

#[test]
fn morph_targets_need_no_skin_and_keep_their_rest() {
    let mut scene = puppet();
    let body = scene.find_node("body").unwrap();
    (scene[body].skin, scene[body].weights) = (None, vec![0.25]);
    assert_same_motion(&scene, &through(&scene, &[]));
}

#[test]
fn steps_and_curves_are_followed() {
    let mut scene = puppet();
    scene.clips[0].tracks[1].interpolation = Interpolation::Step;
    let travel = &mut scene.clips[0].tracks[0];
    (travel.interpolation, travel.values) =
        (Interpolation::Cubic, [[0.0; 3], [0.0; 3], [9.0; 3], [0.0; 3], [1.0; 3], [0.0; 3]].concat());
    assert_same_motion(&scene, &through(&scene, &["sampled-curves"]));
}

#[test]
fn scales_that_halves_round_come_back_exactly() {
    let mut scene = puppet();
    let arm = scene.find_node("rig:arm.L").unwrap();
    scene.clips[0].tracks.push(track(arm, Property::Scale, &[0.0, 1.0], &[1.0, 1.0, 1.0, 1.0004, 1.0, 1.0]));
    assert_same_motion(&scene, &through(&scene, &["rounded-scale"]));
    // Another program's edit of the halves wins.
    let edited = text(&scene).replace("half3[] scales = [(1.0, 1.0, 1.0)", "half3[] scales = [(2, 2, 2)");
    let edited = read(edited.as_bytes(), &[]);
    assert_eq!(
        Pose::at(&edited, &edited.clips[0], 0.5)[edited.find_node("rig:arm.L").unwrap()].scale,
        DVec3::splat(2.0)
    );
}

#[test]
fn every_attribute_and_topology_comes_back() {
    let full = Primitive {
        normals: vec![[0.0, 0.0, 1.0]; 3],
        tangents: vec![[1.0, 0.0, 0.0, -1.0]; 3],
        uvs: vec![vec![[0.0, 0.25], [1.0, 0.5], [0.5, 1.0]], vec![[0.5; 2]; 3]],
        colors: vec![vec![[1.0, 0.5, 0.0, 0.5]; 3], vec![[0.1, 0.2, 0.3, 1.0]; 3]],
        ..triangle()
    };
    // Pixar's library reads arrays of these lengths differently from `openusd`.
    let faces = Primitive { indices: vec![0, 1, 2, 2, 1, 0], ..triangle() };
    let lines =
        Primitive { topology: Topology::Lines, indices: vec![0, 1], positions: vec![[0.0; 3], [1.0; 3]], ..triangle() };
    let primitives = vec![full, faces, lines, Primitive { topology: Topology::Points, ..triangle() }];
    let mut scene = Scene::default();
    let mesh = Some(scene.add_mesh(Mesh { primitives, ..Mesh::default() }));
    scene.add_node(Node { mesh, hidden: true, ..Node::default() });
    scene.add_node(Node::new("shown", Some(NodeId::new(0)), Transform::IDENTITY));
    assert_eq!(through(&scene, &[]), scene);
}

#[test]
fn names_and_properties_stay_text() {
    let awkward = "a \"b\" 'c' \\d\n\"\"\" } @e@";
    let properties =
        json!({"text": awkward, "whole": 2.0, "count": 3, "two words": [1, null], "stride": {"ground": true}});
    let properties = properties.as_object().unwrap();
    let mut scene = puppet();
    for node in &mut scene.nodes {
        (node.name, node.properties) = (awkward.into(), properties.clone());
    }
    (scene.properties, scene.copyright) = (properties.clone(), Some(awkward.into()));
    let back = through(&scene, &[]);
    assert!(back.nodes.iter().all(|node| node.name == awkward && node.properties == *properties), "{:?}", back.nodes);
    assert_eq!((back.properties, back.copyright), (scene.properties, scene.copyright));
}

#[test]
fn cameras_and_lights_come_back_even_on_a_joint() {
    let mut scene = puppet();
    let [top, hand] = ["1st puppet", "手"].map(|name| scene.find_node(name).unwrap());
    let projection = Projection::Orthographic { half_width: 2.0, half_height: 1.0 };
    let camera = Camera { name: "eye 1".into(), projection, near: 0.5, far: None, properties: Default::default() };
    let (kind, properties) = (LightKind::Point, Default::default());
    let light = Light { name: "torch".into(), kind, color: [1.0, 0.5, 0.0], intensity: 7.0, range: None, properties };
    (scene[top].camera, scene[hand].light) = (Some(scene.add_camera(camera)), Some(scene.add_light(light)));
    let back = through(&scene, &[]);
    assert_same_motion(&scene, &back);
    assert_eq!((&back.cameras, &back.lights), (&scene.cameras, &scene.lights));
    assert!(node(&back, "1st puppet").camera.is_some() && node(&back, "手").light.is_some());
}

#[test]
fn a_chain_too_deep_for_prims_comes_back() {
    let mut scene = Scene::default();
    let link =
        |parent, at| Some(scene.add_node(Node::new(format!("n{at}"), parent, Transform::from_translation(DVec3::X))));
    (0..1100).fold(None, link);
    assert_eq!(through(&scene, &[]).nodes, scene.nodes);
}

#[test]
fn a_package_is_stored_and_aligned_and_its_layer_is_of_version_0_8() {
    let (bytes, _) = Folder::with(&[]).write(&puppet(), "usdz");
    let start = bytes.windows(8).position(|window| window == b"PXR-USDC").unwrap();
    assert_eq!((start % 64, &bytes[start + 8..start + 11]), (0, &[0, 8, 0][..]));
}
