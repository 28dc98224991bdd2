//! Sound files. Most also check that the scene survives being written and read again.

use glam::DVec3;
use serde_json::{Value, json};
use stride_scene::{
    AlphaMode, Filter, Interpolation, LightKind, MaterialId, Pose, Projection, Property, Subject, Topology, Wrap,
};

use crate::fixture::*;

#[test]
fn interleaved_and_quantized_attributes_are_decoded() {
    let mut file = Fixture::new();
    let view = file.view::<i16>(&[0, 0, 0, 0, 0, -32768, 2, 0, 0, 0, 32767, 0, 0, -3, 0, 0, 0, 32767]);
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    file.json["accessors"] = json!([
        { "bufferView": view, "componentType": SHORT, "count": 3, "type": "VEC3" },
        { "bufferView": view, "byteOffset": 8, "componentType": SHORT, "normalized": true, "count": 3, "type": "VEC2" },
    ]);
    let normals = file.accessor(&[[0_i8, 0, 126]; 3], BYTE, true);
    let colors = file.accessor(&[[255_u8, 51, 0]; 3], UNSIGNED_BYTE, true);
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1, "NORMAL": normals, "COLOR_0": colors });
    file.json["meshes"] = json!([{ "primitives": [{ "attributes": attributes }] }]);
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let primitive = &file.scene().meshes[0].primitives[0];
    assert_eq!(primitive.positions, [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, -3.0, 0.0]]);
    assert_eq!(primitive.uvs, [[[0.0, -1.0], [1.0, 0.0], [0.0, 1.0]]]);
    assert_eq!((primitive.normals[0], primitive.colors[0][0]), ([0.0, 0.0, 1.0], [1.0, 0.2, 0.0, 1.0]));
}

#[test]
fn sparse_morph_targets_keep_their_names_and_weights() {
    let mut file = Fixture::triangle();
    let (places, values) = (file.view(&[2_u8]), file.view(&[0.0_f32, 0.0, 5.0]));
    let indices = json!({ "bufferView": places, "componentType": UNSIGNED_BYTE });
    let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": values } });
    let target =
        file.push("accessors", json!({ "componentType": FLOAT, "count": 3, "type": "VEC3", "sparse": sparse }));
    file.primitive()["targets"] = json!([{ "POSITION": target }, { "POSITION": 0 }]);
    file.json["meshes"][0]["extras"] = json!({ "targetNames": ["smile", "grow"] });
    file.json["nodes"][0]["weights"] = json!([0.5, 0]);
    let scene = file.scene();
    assert_eq!(scene.meshes[0].primitives[0].targets[0].positions, [[0.0; 3], [0.0; 3], [0.0, 0.0, 5.0]]);
    assert_eq!(scene.meshes[0].target_names, ["smile", "grow"]);
    assert_eq!(scene.nodes[0].weights, [0.5, 0.0]);
}

#[test]
fn strips_fans_and_loops_are_unrolled() {
    let cases: [(u32, Topology, &[u32]); 5] = [
        (0, Topology::Points, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, topology, indices) in cases {
        let mut file = Fixture::triangle();
        *file.primitive() = json!({ "attributes": { "POSITION": file.floats(&[[0.0; 3]; 4]) }, "mode": mode });
        let primitive = &file.scene().meshes[0].primitives[0];
        assert_eq!((primitive.topology, &primitive.indices[..]), (topology, indices));
    }
}

#[test]
fn primitives_that_share_vertices_take_only_their_own() {
    let mut file = Fixture::new();
    let positions = file.floats(&[0.0, 1.0, 2.0, 3.0, 4.0].map(|x| [x, 0.0, 0.0]));
    let indices = [[[0_u8], [1], [2]], [[4], [2], [3]]].map(|face| file.accessor(&face, UNSIGNED_BYTE, false));
    let primitives = indices.map(|indices| json!({ "attributes": { "POSITION": positions }, "indices": indices }));
    file.json["meshes"] = json!([{ "primitives": primitives }]);
    let second = &file.scene().meshes[0].primitives[1];
    assert_eq!((second.positions.len(), second.positions[0][0], &second.indices[..]), (3, 2.0, &[2, 0, 1][..]));
}

#[test]
fn every_set_of_influences_is_kept_and_normalised() {
    let mut file = Fixture::triangle();
    for (set, joints, weights) in [(0, [0_u8, 1, 2, 3], [4.0, 1.0, 1.0, 1.0]), (1, [4, 9, 9, 9], [1.0, 0.0, 0.0, 0.0])]
    {
        file.primitive()["attributes"][format!("JOINTS_{set}")] =
            file.accessor(&[joints; 3], UNSIGNED_BYTE, false).into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = file.floats(&[weights; 3]).into();
    }
    file.json["nodes"] = json!([{ "children": [1, 2, 3, 4] }, {}, {}, {}, {}, { "mesh": 0, "skin": 0 }]);
    file.json["skins"] = json!([{ "joints": [0, 1, 2, 3, 4] }]);
    let pulls: Vec<_> = file.scene().meshes[0].primitives[0].influences.of(2).collect();
    assert_eq!(pulls, [(0, 0.5), (1, 0.125), (2, 0.125), (3, 0.125), (4, 0.125)]);
}

#[test]
fn children_that_come_first_are_put_after_their_parents() {
    let mut file = Fixture::new();
    let mirror = [-2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1];
    file.json["nodes"] =
        json!([{ "name": "a", "translation": [1, 0, 0] }, { "name": "a", "children": [0], "matrix": mirror }, {}]);
    file.json["scenes"] = json!([{ "name": "empty" }, { "name": "full", "nodes": [1], "extras": { "take": 2 } }]);
    file.json["scene"] = 1.into();
    let scene = file.scene();
    assert_eq!(Pose::rest(&scene).world(&scene)[1].translation, DVec3::new(3.0, 0.0, 0.0));
    assert_eq!((scene.shown(), &*scene.stages[0].name), (vec![true, true, false], "empty"));
}

#[test]
fn instances_become_nodes() {
    let mut file = Fixture::triangle();
    let attributes = json!({ "TRANSLATION": file.floats(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]) });
    file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    let shown: Vec<_> = file.scene().nodes.iter().map(|node| (node.mesh.is_some(), node.rest.translation.x)).collect();
    assert_eq!(shown, [(false, 0.0), (true, 1.0), (true, 2.0)]);
}

#[test]
fn a_hidden_node_hides_all_below_it() {
    let mut file = Fixture::triangle();
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    file.json["nodes"] = json!([{ "children": [1], "extensions": hidden }, { "mesh": 0 }, { "mesh": 0 }]);
    assert_eq!(file.scene().nodes.iter().map(|node| node.hidden).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn materials_keep_their_textures_extensions_and_variants() {
    let mut file = Fixture::triangle();
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats(&[[0.0; 2]; 3]).into();
    file.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [1] }] } });
    file.json["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "day" }, { "name": "night" }] } });
    file.json["images"] = json!([{ "uri": data_uri(&png().bytes) }]);
    file.json["samplers"] = json!([{ "wrapS": 33071, "minFilter": 9985 }]);
    file.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    file.json["materials"] = json!([{
        "alphaMode": "MASK",
        "occlusionTexture": { "index": 0, "strength": 0.5, "extensions": { "KHR_texture_transform": { "scale": [2, 3] } } },
        "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatNormalTexture": { "index": 0, "scale": 4 } } },
    }]);
    let scene = file.scene();
    let (material, texture) = (&scene.materials[0], &scene.textures[0]);
    let (occlusion, coat) =
        (material.occlusion_texture.as_ref().unwrap(), &material.extensions["KHR_materials_clearcoat"]);
    assert_eq!(
        (material.alpha, occlusion.strength, occlusion.transform.unwrap().scale),
        (AlphaMode::Mask(0.5), 0.5, [2.0, 3.0])
    );
    assert_eq!((&coat.values["clearcoatFactor"], coat.textures["clearcoatNormalTexture"].strength), (&json!(1), 4.0));
    assert_eq!((texture.wrap, texture.mipmap), ([Wrap::Clamp, Wrap::Repeat], Some(Filter::Nearest)));
    assert_eq!((&scene.images[0], &*scene.variants[1]), (&png(), "night"));
    assert_eq!(scene.meshes[0].primitives[0].variants, [(1, MaterialId::new(0))]);
}

#[test]
fn a_material_with_only_glossiness_gets_its_colour() {
    let mut file = Fixture::new();
    let glossy = json!({ "diffuseFactor": [1, 0, 0, 1], "glossinessFactor": 0.25 });
    file.json["materials"] = json!([{ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }]);
    let material = &file.scene().materials[0];
    assert_eq!((material.base_color, material.metallic, material.roughness), ([1.0, 0.0, 0.0, 1.0], 0.0, 0.75));
}

#[test]
fn cameras_lights_credits_and_extras_are_kept() {
    let mut file = Fixture::new();
    file.json["asset"] = json!({ "version": "2.0", "copyright": "CC0", "extras": { "license": "CC0" } });
    file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } }]);
    let spot = json!({ "type": "spot", "intensity": 0.1, "spot": { "outerConeAngle": 0.3 } });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot] } });
    file.json["nodes"] = json!([{ "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } }, "extras": 7 }]);
    let scene = file.scene();
    let node = &scene.nodes[0];
    assert_eq!(scene[node.camera.unwrap()].projection, Projection::Perspective { vertical_fov: 0.5, aspect: None });
    assert_eq!(scene[node.light.unwrap()].kind, LightKind::Spot { inner: 0.0, outer: 0.3 });
    assert_eq!(node.properties["extras"], 7);
    assert_eq!(written(&scene).0["asset"]["extras"]["license"], "CC0");
}

/// A triangle with a clip of one sampler, which drives each of some targets.
pub(crate) fn animated(times: &[f32], interpolation: &str, values: &[[f32; 3]], targets: &[Value]) -> Fixture {
    let mut file = Fixture::triangle();
    let (input, output) = (file.floats(times.as_chunks::<1>().0), file.floats(values));
    let channels: Vec<_> = targets.iter().map(|target| json!({ "sampler": 0, "target": target })).collect();
    let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
    file.json["animations"] = json!([{ "samplers": [sampler], "channels": channels }]);
    file
}

pub(crate) fn slide() -> Value {
    json!({ "node": 0, "path": "translation" })
}

fn pointer(to: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": to } } })
}

#[test]
fn cubic_keys_and_a_late_start_are_kept() {
    let keys = [0.0, 0.0, 0.0, 4.0, 4.0, 4.0].map(|x| [x, 0.0, 0.0]);
    let clip = &animated(&[1.0, 3.0], "CUBICSPLINE", &keys, &[slide()]).scene().clips[0];
    assert_eq!((clip.start(), clip.duration, clip.tracks[0].interpolation), (1.0, 3.0, Interpolation::Cubic));
    assert_eq!(clip.tracks[0].vector_at(2.5).x, 2.25);
}

#[test]
fn two_keys_at_one_time_make_a_jump() {
    let clip = &animated(&[0.0, 1.0, 1.0], "LINEAR", &CORNERS, &[slide()]).scene().clips[0];
    assert_eq!([1.0, 1.001].map(|time| clip.tracks[0].vector_at(time)), [DVec3::X, DVec3::Y]);
}

#[test]
fn pointers_move_nodes_and_keep_settings() {
    let targets = [pointer("/nodes/0/scale"), pointer("/materials/0/emissiveFactor")];
    let mut file = animated(&[0.0, 1.0, 2.0], "STEP", &CORNERS, &targets);
    file.json["materials"] = json!([{}]);
    let scene = file.scene();
    let (track, setting) = (&scene.clips[0].tracks[0], &scene.clips[0].settings[0]);
    assert_eq!((track.property, track.vector_at(1.5)), (Property::Scale, DVec3::X));
    assert_eq!((setting.subject, &*setting.path), (Subject::Material(MaterialId::new(0)), "emissiveFactor"));
    let json = written(&scene).0;
    assert_eq!([0, 1].map(|at| json["animations"][0]["channels"][at]["target"].clone()), targets);
    assert_eq!(json["extensionsUsed"], json!(["KHR_animation_pointer"]));
}

#[test]
fn side_files_are_found_by_escaped_and_plain_names() {
    for (uri, name) in
        [("my%20data/%E2%9D%A4.bin", "my data/❤.bin"), ("my data.bin", "my data.bin"), ("50%25.bin", "50%25.bin")]
    {
        let (mut file, shelf) = (Fixture::triangle(), Shelf::new());
        file.json["buffers"] = json!([{ "byteLength": 36, "uri": uri }]);
        shelf.files.insert(format!("in/{name}"), file.buffer.clone());
        assert_eq!(shelf.read(file.text()).unwrap().0.meshes[0].primitives[0].positions, CORNERS);
    }
}

#[test]
fn text_as_editors_save_it_gives_the_same_scene() {
    let (file, shelf) = (Fixture::triangle(), Shelf::new());
    let marked = format!("\u{feff}{}\r\n\0", file.text().replace(",\"", ",\r\n\t\""));
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &wide] {
        assert_eq!(shelf.read(bytes).unwrap(), file.read());
    }
}

#[test]
fn an_index_of_minus_one_is_an_item_that_is_absent() {
    let mut file = Fixture::triangle();
    file.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    file.json["materials"] = json!([{ "extras": { "index": -1 } }]);
    let clean = file.scene();
    file.primitive()["targets"][0]["NORMAL"] = (-1).into();
    file.primitive()["attributes"]["TEXCOORD_0"] = (-1).into();
    file.primitive()["material"] = (-1).into();
    file.json["nodes"][0]["skin"] = (-1).into();
    file.json["materials"][0]["normalTexture"] = json!({ "index": -1 });
    assert_eq!(file.scene(), clean);
}

#[test]
fn morphs_are_named_by_their_mesh_or_else_their_primitive_or_else_their_accessor() {
    let mut file = Fixture::triangle();
    file.primitive()["targets"] = json!([{ "POSITION": 0 }, { "POSITION": 0 }, { "POSITION": 0 }]);
    file.json["meshes"][0]["extras"] = json!({ "targetNames": ["smile"] });
    file.primitive()["extras"] = json!({ "targetNames": ["grin", "blink"] });
    file.json["accessors"][0]["name"] = "frown".into();
    let mesh = file.scene().meshes.remove(0);
    assert_eq!(mesh.target_names, ["smile", "blink", "frown"]);
    assert!(mesh.primitives[0].properties.is_empty());
}
