//! Files that are broken, or that hold what a scene cannot.

use serde_json::{Value, json};

use crate::fixture::*;
use crate::reading::{animated, slide};

/// The triangle, with the value at a JSON pointer set.
fn triangle_with(pointer: &str, value: Value) -> Fixture {
    fn step<'a>(json: &'a mut Value, key: &str) -> &'a mut Value {
        match key.parse::<usize>() {
            Ok(index) => &mut json[index],
            Err(_) => &mut json[key],
        }
    }
    let mut file = Fixture::triangle();
    *pointer.split('/').skip(1).fold(&mut file.json, step) = value;
    file
}

#[test]
fn each_fault_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "this is glTF 1.0, and only glTF 2 can be read"),
        ("/asset", Value::Null, "this JSON is not glTF: it has no 'asset'"),
        ("/nodes/0/children", json!([0]), "the nodes form a cycle: node 'shape' is its own ancestor"),
        ("/nodes", json!([{ "children": [2] }, { "children": [2] }, {}]), "node 2 is a child more than once"),
        ("/nodes/0/mesh", json!(7), "mesh 7 is used, but the file has only 1"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9 is used, but the file has only 1"),
        ("/accessors/0/count", json!(4), "accessor 0 runs past the end of buffer view 0"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0 has 2 numbers to an element, and needs 3"),
        ("/accessors/0/componentType", json!(1), "accessor 0 has an unknown type"),
        ("/bufferViews/0/byteLength", json!(40), "buffer 0 is cut short: it has 36 bytes, and needs 40"),
        ("/buffers", json!([{ "uri": "file:///a.bin" }]), "the buffer 'file:///a.bin' is not a relative path"),
        ("/extensionsRequired", json!(["A_b"]), "the file cannot be read without the unknown extension A_b"),
    ];
    for (pointer, value, message) in cases {
        assert_eq!(triangle_with(pointer, value).error(), message);
    }
}

#[test]
fn numbers_that_are_not_sound_are_named() {
    let mut file = Fixture::triangle();
    file.primitive()["indices"] = file.accessor(&[[0_u8], [1], [3]], UNSIGNED_BYTE, false).into();
    assert_eq!(file.error(), "mesh 0 has an index past its last vertex");
    *file.primitive() = json!({ "attributes": { "POSITION": file.floats(&[[f32::NAN; 3]; 3]) } });
    assert_eq!(file.error(), "mesh 0 has a vertex that is not a finite number");
    let backwards = animated(&[0.0, 2.0, 1.0], "LINEAR", &CORNERS, &[slide()]);
    assert_eq!(backwards.error(), "clip 0 has key times that fall or are not finite numbers");
}

#[test]
fn a_file_cut_anywhere_says_so() {
    let file = Fixture::triangle();
    for whole in [glb(&file.scene()), file.text().into_bytes()] {
        for length in 4..whole.len() {
            let message = Shelf::new().read(&whole[..length]).unwrap_err().0.remove(0).message;
            assert!(message.starts_with("the file is cut short"), "{length}: {message}");
        }
    }
}

#[test]
fn a_small_file_cannot_ask_for_a_great_deal() {
    let mut file = Fixture::triangle();
    file.json["accessors"][0] = json!({ "componentType": FLOAT, "count": 10_000_000, "type": "VEC3" });
    file.json["meshes"] = vec![file.json["meshes"][0].clone(); 100].into();
    assert!(file.error().ends_with("bytes of decoded data is over the limit of 4294967296"));
    file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 0 } } });
    assert_eq!(file.error(), "10000001 nodes is over the limit of 1000000");
}

#[test]
fn a_buffer_cannot_come_from_outside_the_folder() {
    let (file, shelf) = (triangle_with("/buffers", json!([{ "byteLength": 36, "uri": "..%2Fsecret" }])), Shelf::new());
    shelf.files.insert("secret", [0; 36]);
    assert_eq!(shelf.read(file.text()).unwrap_err().0[0].message, "'../secret' is outside this file's folder");
}

#[test]
fn all_that_is_dropped_is_named() {
    let shear = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    let cases = [
        ("/extensionsUsed", json!(["VENDOR_physics"]), "unknown-extension"),
        ("/meshes/0/primitives/0/attributes/_HEAT", json!(0), "dropped-attribute"),
        ("/meshes/0/primitives/0/attributes", json!({}), "empty-mesh"),
        ("/meshes/0/primitives/0/attributes/NORMAL", json!(0), "mended-normals"),
        ("/nodes/0/matrix", shear, "shear"),
        ("/skins", json!([{ "joints": [0], "extras": { "a": 1 } }]), "dropped-extras"),
        ("/images", json!([{ "uri": "gone.png" }]), "missing-texture"),
        ("/images", json!([{ "uri": data_uri(b"text") }]), "missing-texture"),
        ("/textures", json!([{}]), "missing-texture"),
    ];
    for (pointer, value, code) in cases {
        assert_eq!(triangle_with(pointer, value).read().1, [code]);
    }
}

#[test]
fn a_channel_that_cannot_be_used_is_skipped() {
    let unusable = [
        json!({ "path": "translation" }),
        json!({ "node": 5, "path": "scale" }),
        json!({ "node": 0, "path": "weights" }),
        json!({ "node": 0, "path": "colour" }),
        slide(),
    ];
    for target in unusable {
        let (scene, warnings) = animated(&[0.0, 1.0, 2.0], "LINEAR", &CORNERS, &[slide(), target]).read();
        assert_eq!((scene.clips[0].tracks.len(), warnings), (1, vec!["dropped-channel".into()]));
    }
}

#[test]
fn a_clip_that_starts_before_zero_is_moved() {
    let (scene, warnings) = animated(&[-1.0, 0.0, 2.0], "LINEAR", &CORNERS, &[slide()]).read();
    assert_eq!((&*scene.clips[0].tracks[0].times, warnings), (&[0.0, 1.0, 3.0][..], vec!["shifted-clip".into()]));
}
