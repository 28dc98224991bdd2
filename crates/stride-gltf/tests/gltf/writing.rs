//! Scenes as other formats and the solver make them, which glTF cannot always hold as they are.

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde_json::json;
use stride_host::{Files, picture};
use stride_scene::{
    Camera, Clip, Image, Influences, Interpolation, Light, LightKind, Material, MorphTarget, Node, NodeId, Pose,
    Primitive, Projection, Properties, Property, Scene, Skin, Texture, TextureUse, Track, Transform,
};

use crate::fixture::*;

fn triangle() -> Scene {
    Fixture::triangle().scene()
}

fn primitive(scene: &mut Scene) -> &mut Primitive {
    &mut scene.meshes[0].primitives[0]
}

fn textured(bytes: &[u8]) -> Scene {
    let mut scene = triangle();
    let image = scene.add_image(Image { name: "../skin map.tga".into(), bytes: bytes.into(), ..png() });
    let texture = scene.add_texture(Texture::new(image));
    let material = Material { base_color_texture: Some(TextureUse::new(texture)), ..Material::default() };
    primitive(&mut scene).material = Some(scene.add_material(material));
    scene
}

/// The triangle, bound evenly to some joints, each of which is a root that has moved by its number.
fn skinned(joints: &[usize]) -> Scene {
    let mut scene = triangle();
    for number in 1..=joints.iter().copied().max().unwrap() {
        scene.add_node(Node::new("joint", None, Transform::from_translation(DVec3::Z * number as f64)));
    }
    let inverse_binds = (0..joints.len()).map(|slot| DAffine3::from_translation(DVec3::X * slot as f64)).collect();
    let skin = Skin { name: String::new(), joints: joints.iter().copied().map(NodeId::new).collect(), inverse_binds };
    scene.nodes[0].skin = Some(scene.add_skin(skin));
    let (per_vertex, weight) = (joints.len(), 1.0 / joints.len() as f32);
    let joints = (0..3).flat_map(|_| 0..per_vertex as u16).collect();
    primitive(&mut scene).influences = Influences { per_vertex, joints, weights: vec![weight; 3 * per_vertex] };
    scene
}

fn points(scene: &Scene) -> Vec<DVec3> {
    let pose = Pose::rest(scene);
    scene
        .node_ids()
        .flat_map(|id| scene.surface(id, &pose, &pose.world(scene)))
        .flat_map(|(_, points)| points)
        .collect()
}

fn track(property: Property, interpolation: Interpolation, times: &[f32], values: &[f32]) -> Track {
    Track { node: NodeId::new(0), property, interpolation, times: times.into(), values: values.into() }
}

#[test]
fn a_gltf_file_has_its_side_files_named_after_it_or_embeds_them() {
    let (scene, mut shelf) = (through(&textured(&png().bytes)), Shelf::new());
    let (text, _) = shelf.write(&scene, "in/my hero.gltf");
    let names = ["my hero.bin", "my hero.gltf", "my hero_0____skin_map.png"];
    assert_eq!(shelf.files.list(Path::new("in")).unwrap(), names.map(Path::new));
    assert!(String::from_utf8_lossy(&text).contains(r#""uri": "my%20hero.bin""#));
    assert_eq!(shelf.read(text).unwrap().0, scene);

    shelf.options.formats.push(("gltf.embed".into(), "true".into()));
    assert_eq!(Shelf::new().read(shelf.write(&scene, "a.gltf").0).unwrap().0, scene);
}

#[test]
fn converting_again_changes_no_byte() {
    let once = glb(&through(&skinned(&[1, 2])));
    assert_eq!(glb(&Shelf::new().read(&once).unwrap().0), once);
}

#[test]
fn an_empty_scene_has_no_empty_lists() {
    let expected = json!({ "asset": { "generator": "stride", "version": "2.0" }, "scene": 0, "scenes": [{}] });
    assert_eq!(written(&Scene::default()).0, expected);
}

#[test]
fn an_image_that_gltf_cannot_hold_becomes_png_or_is_named() {
    let scene = through(&textured(b"\0\0\x02\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x18\0\0\0\xff"));
    assert_eq!(scene.images[0].media_type, "image/png");
    assert_eq!(picture::decode(&scene.images[0].bytes, &Default::default()).unwrap().to_rgb8().into_raw(), [255, 0, 0]);
    let (json, warnings) = written(&textured(b"8BPS"));
    assert_eq!((&json["materials"][0]["pbrMetallicRoughness"], warnings), (&json!({}), vec!["missing-texture".into()]));
}

#[test]
fn a_compressed_texture_keeps_its_extension() {
    let scene = textured(b"\xabKTX 20\xbb\r\n\x1a\n");
    let json = written(&scene).0;
    assert_eq!(json["textures"], json!([{ "sampler": 0, "extensions": { "KHR_texture_basisu": { "source": 0 } } }]));
    assert_eq!(json["extensionsRequired"], json!(["KHR_texture_basisu"]));
    assert_eq!(through(&scene).textures, scene.textures);
}

#[test]
fn a_textured_mesh_with_no_coordinates_is_given_some() {
    assert_eq!(primitive(&mut through(&textured(&png().bytes))).uvs, [[[0.0; 2]; 3]]);
}

#[test]
fn vertices_are_mended() {
    let mut scene = skinned(&[1, 2]);
    let part = primitive(&mut scene);
    part.normals = vec![[0.0; 3], [0.0, 3.0, 0.0], [1.0, 0.0, 0.0]];
    part.tangents = vec![[2.0, 0.0, 0.0, -0.5]; 3];
    part.colors = vec![vec![[-1.0, 0.5, 2.0, 1.0]; 3]];
    (part.influences.joints, part.influences.weights) = (vec![1, 1, 0, 1, 1, 0], vec![0.2, 0.2, 1.0, 3.0, 0.0, 0.0]);
    assert_eq!(written(&scene).1, ["clamped-value", "mended-normals", "unweighted-vertices"]);
    let (mut again, warnings) = Shelf::new().read(glb(&scene)).unwrap();
    let part = primitive(&mut again);
    assert_eq!((warnings.len(), &part.normals[..2]), (0, &[[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]][..]));
    assert_eq!((part.tangents[0], part.colors[0][0]), ([1.0, 0.0, 0.0, -1.0], [0.0, 0.5, 1.0, 1.0]));
    let pulls: Vec<_> = (0..3).flat_map(|vertex| part.influences.of(vertex)).collect();
    assert_eq!(pulls, [(1, 1.0), (1, 0.75), (0, 0.25), (1, 1.0)]);
}

#[test]
fn settings_are_brought_within_range() {
    let (mut scene, name, properties) = (Scene::default(), String::new, Properties::new);
    scene.add_material(Material {
        roughness: f32::NAN,
        metallic: 2.0,
        emissive: [4.0, 2.0, 0.0],
        ..Material::default()
    });
    let projection = Projection::Perspective { vertical_fov: 1.0, aspect: None };
    scene.add_camera(Camera { name: name(), projection, near: 2.0, far: Some(1.0), properties: properties() });
    let kind = LightKind::Spot { inner: 0.5, outer: 0.5 };
    scene.add_light(Light {
        name: name(),
        kind,
        color: [1.0; 3],
        intensity: -1.0,
        range: Some(0.0),
        properties: properties(),
    });
    assert_eq!(written(&scene).1, ["clamped-value"; 4]);
    let again = through(&scene);
    let (material, light) = (&again.materials[0], &again.lights[0]);
    assert_eq!((material.roughness, material.metallic, material.emissive), (0.0, 1.0, [1.0, 0.5, 0.0]));
    assert_eq!(material.extensions["KHR_materials_emissive_strength"].values["emissiveStrength"], 4.0);
    assert_eq!((again.cameras[0].far, light.intensity, light.range), (Some(5.0), 0.0, None));
    assert!(matches!(light.kind, LightKind::Spot { inner, outer: 0.5 } if (0.499..0.5).contains(&inner)));
}

#[test]
fn joints_get_one_root_and_a_node_each() {
    let scene = skinned(&[1, 2, 1, 3]);
    let json = written(&scene).0;
    assert_eq!(json["skins"][0]["joints"], json!([1, 2, 4, 3]));
    assert_eq!((&json["scenes"][0]["nodes"], &json["nodes"][5]["children"]), (&json!([0, 5]), &json!([1, 2, 3])));
    assert_eq!(points(&through(&scene)), points(&scene));
}

#[test]
fn the_rigid_parts_of_a_skinned_mesh_get_a_node_that_follows_the_weights() {
    let mut scene = skinned(&[1]);
    scene.nodes[0].rest.translation.y = 5.0;
    scene.meshes[0].target_names.push("still".into());
    primitive(&mut scene).targets.push(MorphTarget::default());
    let rigid = Primitive { influences: Influences::default(), ..primitive(&mut scene).clone() };
    scene.meshes[0].primitives.push(rigid);
    let tracks = vec![track(Property::Weights, Interpolation::Linear, &[0.0], &[1.0])];
    scene.clips.push(Clip { tracks, ..Clip::default() });
    let again = through(&scene);
    assert_eq!((again.meshes.len(), again.clips[0].tracks.len(), points(&again)), (2, 2, points(&scene)));
}

#[test]
fn a_hidden_mesh_does_not_hide_its_children() {
    let mut scene = triangle();
    scene.add_node(Node { name: "child".into(), parent: Some(NodeId::new(0)), ..scene.nodes[0].clone() });
    scene.nodes[0].hidden = true;
    let meshes =
        through(&scene).nodes.into_iter().filter(|node| node.mesh.is_some()).map(|node| (node.name, node.hidden));
    assert_eq!(meshes.collect::<Vec<_>>(), [("child".into(), false), ("shape.hidden".into(), true)]);
}

#[test]
fn bones_with_no_mesh_stay_bones() {
    let mut scene = Scene::default();
    let holder = scene.add_node(Node::default());
    scene.add_node(Node { bone: true, parent: Some(holder), ..Node::default() });
    assert_eq!(written(&scene).0["skins"], json!([{ "joints": [1] }]));
    assert_eq!(through(&scene), scene);
}

#[test]
fn equal_times_and_shared_binds_are_stored_once() {
    let mut scene = skinned(&[1]);
    scene.add_skin(scene.skins[0].clone());
    let tracks =
        [Property::Translation, Property::Scale].map(|it| track(it, Interpolation::Step, &[0.0, 1.0], &[1.0; 6]));
    scene.clips.push(Clip { duration: 1.0, tracks: tracks.into(), ..Clip::default() });
    let again = through(&scene);
    assert!(Arc::ptr_eq(&again.skins[0].inverse_binds, &again.skins[1].inverse_binds));
    assert!(Arc::ptr_eq(&again.clips[0].tracks[0].times, &again.clips[0].tracks[1].times));
}

#[test]
fn tracks_that_hold_the_same_value_share_their_keys() {
    let mut scene = skinned(&[1, 2]);
    let held = |(node, x): (usize, f32)| Track {
        node: NodeId::new(node),
        ..track(Property::Translation, Interpolation::Linear, &[0.0, 1.0], &[x, 0.0, 0.0].repeat(2))
    };
    let tracks = [(0, 5.0), (1, 7.0), (2, 5.0)].map(held).into();
    scene.clips.push(Clip { duration: 1.0, tracks, ..Clip::default() });
    let file: serde_json::Value = serde_json::from_slice(&Shelf::new().write(&scene, "a.gltf").0).unwrap();
    let [first, second, third] = [0, 1, 2].map(|index| &file["animations"][0]["samplers"][index]["output"]);
    assert!(first == third && first != second);
    let values = |scene: &Scene| scene.clips[0].tracks.iter().map(|track| track.values.clone()).collect::<Vec<_>>();
    assert_eq!(values(&through(&scene)), values(&scene));
}

#[test]
fn a_clip_keeps_its_length_and_rate_though_its_keys_end_early() {
    let moving = |interpolation, times: &[f32], xs: &[f32]| {
        vec![track(
            Property::Translation,
            interpolation,
            times,
            &xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>(),
        )]
    };
    let cases = [
        Vec::new(),
        moving(Interpolation::Linear, &[0.0, 1.0], &[0.0, 1.0]),
        moving(Interpolation::Cubic, &[0.0, 1.0], &[9.0, 0.0, 2.0, 3.0, 1.0, 9.0]),
        moving(Interpolation::Cubic, &[0.5], &[9.0, 1.0, 9.0]),
    ];
    for tracks in cases {
        let mut scene = triangle();
        scene.clips.push(Clip { duration: 2.5, rate: Some(12.0), tracks, ..Clip::default() });
        let again = through(&scene);
        assert_eq!((again.clips[0].duration, again.clips[0].rate), (2.5, Some(12.0)));
        for time in [0.25, 1.0, 1.5, 2.5] {
            let [before, after] =
                [&scene, &again].map(|scene| Pose::at(scene, &scene.clips[0], time).locals[0].translation);
            assert!(before.abs_diff_eq(after, 1e-12), "{before} became {after}");
        }
    }
}

#[test]
fn the_index_that_means_restart_is_never_written() {
    for (vertices, component) in [(65_535, UNSIGNED_SHORT), (65_536, 5125)] {
        let mut scene = triangle();
        primitive(&mut scene).positions.resize(vertices, [0.0; 3]);
        assert_eq!(written(&scene).0["accessors"][1]["componentType"], component);
    }
}
