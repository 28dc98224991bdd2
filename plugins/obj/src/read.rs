//! From OBJ to GLB.

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serde_json::{Value, json};
use tobj::{LoadOptions, MTLLoadResult, Material, Mesh};

use crate::glb::Glb;
use crate::link::{Link, Request};

pub(crate) fn to_glb(request: &Request, link: &mut Link) -> Result<Vec<u8>> {
    let options = LoadOptions { single_index: true, triangulate: true, ignore_points: true, ignore_lines: true };
    let text = text(&request.bytes, link)?;
    let shared = RefCell::new(&mut *link);
    let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &options, |path| library(path, &mut shared.borrow_mut()));
    let (models, materials) = loaded.context("this is not a sound OBJ file")?;
    ensure!(models.iter().any(|model| !model.mesh.indices.is_empty()), "the file has no faces");
    if text.lines().any(|line| line.starts_with("l ") || line.starts_with("p ")) {
        link.warn("dropped-lines", "lines and points are dropped")?;
    }

    let (mut glb, materials) = (Glb::new(), materials.unwrap_or_default());
    let has_other_maps =
        |it: &Material| it.normal_texture.is_some() || it.specular_texture.is_some() || it.dissolve_texture.is_some();
    if materials.iter().any(has_other_maps) {
        link.warn("dropped-textures", "only the textures of base colour are kept")?;
    }
    for source in materials {
        let material = material(&source, &mut glb);
        glb.push("materials", material);
    }
    // An object is split wherever its material changes.
    for parts in models.chunk_by(|a, b| a.name == b.name) {
        let faced = parts.iter().filter(|part| !part.mesh.indices.is_empty());
        let primitives: Vec<Value> = faced.map(|part| primitive(&part.mesh, request.unit, &mut glb)).collect();
        let mesh = glb.push("meshes", json!({ "name": parts[0].name, "primitives": primitives }));
        glb.push("nodes", json!({ "name": parts[0].name, "mesh": mesh }));
    }
    Ok(glb.into_bytes())
}

/// OBJ states no encoding, so a name in any but Unicode is a guess, and a warning.
fn text(bytes: &[u8], link: &mut Link) -> Result<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It is slow, and the numbers tell it nothing.
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    // Where a few short names leave it open, it leans to the encoding of this country, Windows-1252.
    let (text, encoding, _) = detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes);
    let has_name = |line: &str| !line.is_ascii() && !line.starts_with('#');
    if !encoding.name().starts_with("UTF") && text.lines().any(has_name) {
        link.warn("guessed-encoding", &format!("names that are not UTF-8 were read as {}", encoding.name()))?;
    }
    Ok(text.into())
}

/// The materials in an MTL file. Without them the shapes are still of use, so a failure is only a warning.
fn library(path: &Path, link: &mut Link) -> MTLLoadResult {
    let name = path.to_string_lossy();
    let loaded = link.need(&name).and_then(|bytes| Ok(tobj::load_mtl_buf(&mut text(&bytes, link)?.as_bytes())?));
    loaded.or_else(|error| {
        let warned = link.warn("missing-materials", &format!("the materials in '{name}' are dropped: {error}"));
        warned.map(|()| Default::default()).map_err(|_| tobj::LoadError::ReadError)
    })
}

fn material(source: &Material, glb: &mut Glb) -> Value {
    let ([red, green, blue], alpha) = (source.diffuse.unwrap_or([1.0; 3]), source.dissolve.unwrap_or(1.0));
    // Blender's rule, which the writer turns round.
    let roughness = 1.0 - (source.shininess.unwrap_or(0.0).clamp(0.0, 1000.0) / 1000.0).sqrt();
    // Stride finds an image by its URI, beside the OBJ file.
    let texture = source.diffuse_texture.as_ref().map(|path| {
        let image = glb.push("images", json!({ "uri": path.replace('%', "%25") }));
        json!({ "index": glb.push("textures", json!({ "source": image })) })
    });
    let mut pbr =
        json!({ "baseColorFactor": [red, green, blue, alpha], "metallicFactor": 0, "roughnessFactor": roughness });
    texture.into_iter().for_each(|texture| pbr["baseColorTexture"] = texture);
    json!({
        "name": source.name,
        "pbrMetallicRoughness": pbr,
        "emissiveFactor": source.emissive.unwrap_or_default(),
        "alphaMode": if alpha < 1.0 { "BLEND" } else { "OPAQUE" },
    })
}

fn primitive(mesh: &Mesh, unit: f32, glb: &mut Glb) -> Value {
    let count = mesh.positions.len() / 3;
    let mut attributes = json!({ "POSITION": glb.push_vectors(mesh.positions.iter().map(|length| length * unit), 3) });
    for (semantic, numbers) in [("NORMAL", &mesh.normals), ("COLOR_0", &mesh.vertex_color)] {
        if numbers.len() == 3 * count {
            attributes[semantic] = glb.push_vectors(numbers.iter().copied(), 3).into();
        }
    }
    if mesh.texcoords.len() == 2 * count {
        // OBJ counts up from the bottom of an image, and glTF down from its top.
        let flipped = mesh.texcoords.as_chunks().0.iter().flat_map(|&[u, v]| [u, 1.0 - v]);
        attributes["TEXCOORD_0"] = glb.push_vectors(flipped, 2).into();
    }
    let mut primitive = json!({ "attributes": attributes, "indices": glb.push_indices(&mesh.indices) });
    mesh.material_id.into_iter().for_each(|material| primitive["material"] = material.into());
    primitive
}
