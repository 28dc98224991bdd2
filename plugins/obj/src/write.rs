//! From GLB to OBJ.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use serde_json::Value;

use crate::glb::{Glb, items};
use crate::link::{Link, Request};

pub(crate) fn from_glb(request: &Request, link: &mut Link) -> Result<Vec<u8>> {
    let glb = Glb::parse(&request.bytes).context("stride sent no GLB")?;
    warn_of_losses(&glb, link)?;
    let mut obj = Obj::default();
    if !glb.json["materials"].is_null() {
        let stem = word(request.name.rsplit_once('.').map_or(&*request.name, |(stem, _)| stem));
        let library = library(&glb, &stem, link)?;
        link.side_file(&format!("{stem}.mtl"), library.as_bytes())?;
        writeln!(obj.text, "mtllib {stem}.mtl")?;
    }
    let to_file = DAffine3::from_scale(DVec3::splat(f64::from(request.unit).recip()));
    let roots = items(&glb.item("scenes", &glb.json["scene"])["nodes"]);
    let mut waiting: Vec<(&Value, DAffine3)> = roots.iter().rev().map(|root| (root, to_file)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = glb.item("nodes", index);
        let world = parent * local(node);
        waiting.extend(items(&node["children"]).iter().rev().map(|child| (child, world)));
        if !node["mesh"].is_null() {
            writeln!(obj.text, "o {}", word(node["name"].as_str().unwrap_or("object")))?;
        }
        for primitive in items(&glb.item("meshes", &node["mesh"])["primitives"]) {
            // A skinned mesh is written as it was bound, and its node does not place it.
            obj.add(primitive, if node["skin"].is_null() { world } else { to_file }, &glb)?;
        }
    }
    Ok(obj.text.into_bytes())
}

fn warn_of_losses(glb: &Glb, link: &mut Link) -> Result<()> {
    let lists = ["/animations", "/skins", "/cameras", "/extensions/KHR_lights_punctual/lights"];
    let held = lists.into_iter().filter(|list| glb.json.pointer(list).is_some()).filter_map(|it| it.rsplit('/').next());
    let morphs = items(&glb.json["meshes"]).iter().any(|mesh| !mesh["primitives"][0]["targets"].is_null());
    let dropped: Vec<&str> = held.chain(morphs.then_some("morph targets")).collect();
    if !dropped.is_empty() {
        link.warn("meshes-only", &format!("OBJ holds only still meshes, so {} are dropped", dropped.join(", ")))?;
    }
    let others =
        ["/normalTexture", "/occlusionTexture", "/emissiveTexture", "/pbrMetallicRoughness/metallicRoughnessTexture"];
    if items(&glb.json["materials"]).iter().any(|material| others.iter().any(|slot| material.pointer(slot).is_some())) {
        link.warn("dropped-textures", "only the textures of base colour are kept")?;
    }
    Ok(())
}

#[derive(Default)]
struct Obj {
    text: String,
    /// How many positions, texture coordinates and normals there are so far.
    counts: [usize; 3],
}

impl Obj {
    fn add(&mut self, primitive: &Value, world: DAffine3, glb: &Glb) -> Result<()> {
        let [positions, uvs, normals] =
            ["POSITION", "TEXCOORD_0", "NORMAL"].map(|it| glb.numbers(&primitive["attributes"][it]));
        for &position in positions.as_chunks().0 {
            let Vec3 { x, y, z } = world.transform_point3(position.into()).as_vec3();
            writeln!(self.text, "v {x} {y} {z}")?;
        }
        for &[u, v] in uvs.as_chunks().0 {
            writeln!(self.text, "vt {} {}", u as f32, (1.0 - v) as f32)?;
        }
        let turn = world.matrix3.inverse().transpose();
        for &normal in normals.as_chunks().0 {
            let Vec3 { x, y, z } = (turn * DVec3::from(normal)).normalize_or(DVec3::Y).as_vec3();
            writeln!(self.text, "vn {x} {y} {z}")?;
        }
        if !glb.json["materials"].is_null() {
            writeln!(self.text, "usemtl {}", material_name(glb, &primitive["material"]))?;
        }
        let added = [positions.len() / 3, uvs.len() / 2, normals.len() / 3];
        let (keyword, corners) = match primitive["mode"].as_u64() {
            Some(0) => ("p", 1),
            Some(1) => ("l", 2),
            _ => ("f", 3),
        };
        for element in glb.numbers(&primitive["indices"]).chunks_mut(corners) {
            // A mirror turns faces inside out.
            if world.matrix3.determinant() < 0.0 {
                element.reverse();
            }
            let corners: Vec<String> =
                element.iter().map(|&index| self.corner(index as usize, &added[..corners])).collect();
            writeln!(self.text, "{keyword} {}", corners.join(" "))?;
        }
        self.counts = std::array::from_fn(|list| self.counts[list] + added[list]);
        Ok(())
    }

    /// Such as `7/7/7`, `7//7` or `7`, by which lists the vertex was `added` to.
    fn corner(&self, vertex: usize, added: &[usize]) -> String {
        let number = |(&added, before): (&usize, usize)| {
            if added > 0 { (before + vertex + 1).to_string() } else { String::new() }
        };
        added.iter().zip(self.counts).map(number).collect::<Vec<_>>().join("/").trim_end_matches('/').into()
    }
}

/// The text of the MTL file. Its images are sent as side files.
fn library(glb: &Glb, stem: &str, link: &mut Link) -> Result<String> {
    let (mut text, mut sent) = (format!("newmtl {}\nKd 1 1 1\n", material_name(glb, &Value::Null)), BTreeSet::new());
    for (index, material) in items(&glb.json["materials"]).iter().enumerate() {
        let pbr = &material["pbrMetallicRoughness"];
        let [red, green, blue, alpha] = vector(&pbr["baseColorFactor"], [1.0; 4]);
        let smoothness = 1.0 - pbr["roughnessFactor"].as_f64().unwrap_or(1.0);
        writeln!(text, "\nnewmtl {}\nKd {red} {green} {blue}\nd {alpha}", material_name(glb, &index.into()))?;
        let [red, green, blue] = vector(&material["emissiveFactor"], [0.0; 3]);
        writeln!(text, "Ke {red} {green} {blue}\nNs {:.3}", 1000.0 * smoothness * smoothness)?;
        let source = &glb.item("textures", &pbr["baseColorTexture"]["index"])["source"];
        let image = glb.item("images", source);
        if let Some(ending) = image["mimeType"].as_str().and_then(|kind| kind.strip_prefix("image/")) {
            let name = format!("{stem}_{source}.{ending}");
            writeln!(text, "map_Kd {name}")?;
            if sent.insert(name.clone()) {
                link.side_file(&name, glb.view(&image["bufferView"]))?;
            }
        }
    }
    Ok(text)
}

/// OBJ binds by name, so one that is missing or shared gets its number.
fn material_name(glb: &Glb, index: &Value) -> String {
    let name = &glb.item("materials", index)["name"];
    let bearers = items(&glb.json["materials"]).iter().filter(|other| other["name"] == *name).count();
    match name.as_str() {
        _ if index.is_null() => "(none)".into(),
        Some(name) if bearers == 1 => word(name),
        name => format!("{}_{index}", word(name.unwrap_or("material"))),
    }
}

fn local(node: &Value) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        vector(&node["scale"], [1.0; 3]).into(),
        DQuat::from_array(vector(&node["rotation"], [0.0, 0.0, 0.0, 1.0])),
        vector(&node["translation"], [0.0; 3]).into(),
    )
}

fn vector<const N: usize>(array: &Value, default: [f64; N]) -> [f64; N] {
    std::array::from_fn(|at| array[at].as_f64().unwrap_or(default[at]))
}

fn word(name: &str) -> String {
    name.replace(char::is_whitespace, "_")
}
