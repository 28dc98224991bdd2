//! meshopt and Draco, on data from their own encoders.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, FaceIndex, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute,
    PointIndex,
};
use serde_json::{Value, json};

use crate::fixture::*;

/// Adds an accessor of three elements, whose view is compressed.
fn packed(file: &mut Fixture, bytes: &[u8], mut extension: Value, mut accessor: Value) -> usize {
    (extension["buffer"], extension["count"]) = (0.into(), 3.into());
    (extension["byteOffset"], extension["byteLength"]) = (file.buffer.len().into(), bytes.len().into());
    file.buffer.extend(bytes);
    let view = json!({ "buffer": 1, "byteLength": 0, "extensions": { "EXT_meshopt_compression": extension } });
    (accessor["bufferView"], accessor["count"]) = (file.push("bufferViews", view).into(), 3.into());
    file.push("accessors", accessor)
}

fn meshopt_triangle() -> Fixture {
    let mut file = Fixture::triangle();
    let positions = packed(
        &mut file,
        &meshopt::encode_vertex_buffer(&CORNERS).unwrap(),
        json!({ "mode": "ATTRIBUTES", "byteStride": 12 }),
        json!({ "componentType": FLOAT, "type": "VEC3" }),
    );
    let tangents = packed(
        &mut file,
        &meshopt::encode_vertex_buffer(&meshopt::encode_filter_oct::<i8>(&[[0.0, -1.0, 0.0, 1.0]; 3], 8)).unwrap(),
        json!({ "mode": "ATTRIBUTES", "byteStride": 4, "filter": "OCTAHEDRAL" }),
        json!({ "componentType": BYTE, "normalized": true, "type": "VEC4" }),
    );
    let indices = packed(
        &mut file,
        &meshopt::encode_index_buffer(&[0, 2, 1], 3).unwrap(),
        json!({ "mode": "TRIANGLES", "byteStride": 2 }),
        json!({ "componentType": UNSIGNED_SHORT, "type": "SCALAR" }),
    );
    *file.primitive() = json!({ "attributes": { "POSITION": positions, "TANGENT": tangents }, "indices": indices });
    let fallback = json!({ "uri": "absent.bin", "extensions": { "EXT_meshopt_compression": { "fallback": true } } });
    file.json["buffers"] = json!([{ "byteLength": file.buffer.len(), "uri": data_uri(&file.buffer) }, fallback]);
    file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    file
}

#[test]
fn meshopt_is_decoded() {
    let primitive = &meshopt_triangle().scene().meshes[0].primitives[0];
    assert_eq!((&primitive.positions[..], &primitive.indices[..]), (&CORNERS[..], &[0, 2, 1][..]));
    assert_eq!(primitive.tangents, [[0.0, -1.0, 0.0, 1.0]; 3]);
}

#[test]
fn sizes_that_meshopt_would_abort_on_are_errors() {
    for (view, key, value) in [(1, "byteStride", 6), (1, "byteStride", 260), (2, "byteStride", 12), (3, "count", 4)] {
        let mut file = meshopt_triangle();
        file.json["bufferViews"][view]["extensions"]["EXT_meshopt_compression"][key] = value.into();
        assert_eq!(file.error(), format!("the meshopt data of buffer view {view} is corrupt"));
    }
}

fn draco_triangle(keep_bytes: usize) -> Fixture {
    let (mut mesh, mut positions) = (Mesh::new(), PointAttribute::new());
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 3);
    positions.buffer_mut().write(0, bytemuck::cast_slice(&CORNERS));
    mesh.add_attribute(positions);
    mesh.set_num_faces(1);
    mesh.set_face(FaceIndex(0), [0, 1, 2].map(PointIndex));
    let (mut encoder, mut stream) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut stream).unwrap();

    let mut file = Fixture::triangle();
    let view = file.view(&stream.data()[..keep_bytes.min(stream.data().len())]);
    file.json["accessors"][0] = json!({ "componentType": FLOAT, "count": 3, "type": "VEC3" });
    let extension = json!({ "bufferView": view, "attributes": { "POSITION": 0 } });
    file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": extension });
    file
}

#[test]
fn draco_is_decoded() {
    let primitive = &draco_triangle(usize::MAX).scene().meshes[0].primitives[0];
    let mut corners = primitive.triangles()[0].map(|corner| primitive.positions[corner as usize]);
    let first = corners.iter().position(|corner| *corner == CORNERS[0]).unwrap();
    corners.rotate_left(first);
    assert_eq!(corners, CORNERS);
}

#[test]
fn draco_that_is_cut_short_is_an_error() {
    assert!(draco_triangle(20).error().starts_with("the Draco data of buffer view 1 is corrupt"));
}
