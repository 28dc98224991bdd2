//! Meshes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use gltf::json::accessor::Type;
use gltf::json::mesh::{LINES, POINTS};
use stride_scene::{Influences, Mesh, MorphTarget, Primitive, Scene, Topology};

use super::binary::{AccessorRole, Binary};
use super::{Clamp, Writer, extension, extras, name, push};
use crate::document::{self, Attributes, Mapping, TARGET_NAMES, VARIANTS, Variants};
use crate::losses::Named;
use crate::mend;

/// What one mesh became. In glTF a skin moves all of a mesh or none of it, so a mixed mesh becomes two.
#[derive(Clone, Copy)]
pub(super) struct WrittenMesh {
    pub(super) skinned: Option<usize>,
    pub(super) rigid: Option<usize>,
}

/// Engines offer no more, so a material that asks for a later set is taken to be corrupt.
pub(super) const MOST_UV_SETS: usize = 32;

pub(super) fn write(writer: &mut Writer) -> Vec<WrittenMesh> {
    let written = writer.scene.meshes.iter().enumerate().map(|(index, mesh)| {
        let item = Named::new("mesh", index, &*mesh.name);
        if mesh.primitives.iter().any(|part| part.indices.is_empty() && !part.positions.is_empty()) {
            writer.losses.add("empty-mesh", item, "vertices with no faces are dropped");
        }
        let [skinned, rigid] = [true, false].map(|skinned| {
            let parts = mesh.primitives.iter().filter(|part| (part.influences.per_vertex > 0) == skinned);
            let parts = parts.filter(|part| !part.indices.is_empty());
            let primitives: Vec<_> = parts.map(|part| primitive(writer, part, item)).collect();
            (!primitives.is_empty()).then(|| push(&mut writer.document.meshes, describe(mesh, primitives)))
        });
        WrittenMesh { skinned, rigid }
    });
    written.collect()
}

fn describe(mesh: &Mesh, primitives: Vec<document::Primitive>) -> document::Mesh {
    let mut properties = mesh.properties.clone();
    if mesh.target_names.iter().any(|name| !name.is_empty()) {
        properties.insert(TARGET_NAMES.into(), mesh.target_names.clone().into());
    }
    document::Mesh { name: name(&mesh.name), primitives, weights: mesh.weights.clone(), extras: extras(&properties) }
}

fn primitive<'a>(writer: &mut Writer<'a>, primitive: &'a Primitive, item: Named) -> document::Primitive {
    let (attributes, binary) = (attributes(writer, primitive, item), &mut writer.binary);
    // The highest number of each type means "restart", and may not be an index.
    let indices = if primitive.positions.len() <= usize::from(u16::MAX) {
        binary.numbers(
            primitive.indices.iter().map(|&index| index as u16).collect(),
            Type::Scalar,
            AccessorRole::Indices,
        )
    } else {
        binary.numbers(Cow::from(&primitive.indices), Type::Scalar, AccessorRole::Indices)
    };
    let mappings = mappings(primitive);
    document::Primitive {
        attributes,
        indices: Some(indices),
        material: primitive.material.map(|material| material.index()),
        mode: match primitive.topology {
            Topology::Points => Some(POINTS),
            Topology::Lines => Some(LINES),
            Topology::Triangles => None,
        },
        targets: primitive.targets.iter().map(|offsets| target(binary, primitive, offsets)).collect(),
        extensions: if mappings.is_empty() {
            Default::default()
        } else {
            extension(VARIANTS, Variants { mappings, variants: Vec::new() })
        },
        extras: extras(&primitive.properties),
    }
}

fn attributes<'a>(writer: &mut Writer<'a>, primitive: &'a Primitive, item: Named) -> Attributes {
    let Writer { binary, losses, scene, .. } = writer;
    let mut attributes = Attributes::from([("POSITION".into(), binary.vertices(&primitive.positions))]);
    binary.bound(attributes["POSITION"], &primitive.positions);
    let normals = mend::normals(primitive, item, losses);
    if !primitive.tangents.is_empty() {
        attributes.insert("TANGENT".into(), binary.vertices(mend::tangents(&primitive.tangents, &normals)));
    }
    if !normals.is_empty() {
        attributes.insert("NORMAL".into(), binary.vertices(normals));
    }
    // A material may use only sets that are there. Zeros are what other formats' renderers assume.
    let mut zeros = None;
    for set in 0..primitive.uvs.len().max(uv_sets_needed(scene, primitive)) {
        let accessor = match primitive.uvs.get(set) {
            Some(uvs) => binary.vertices(uvs),
            None => *zeros.get_or_insert_with(|| binary.vertices(vec![[0.0_f32; 2]; primitive.positions.len()])),
        };
        attributes.insert(format!("TEXCOORD_{set}"), accessor);
    }
    for (set, colors) in primitive.colors.iter().enumerate() {
        attributes.insert(format!("COLOR_{set}"), binary.vertices(clamped(colors, Clamp(losses, item))));
    }
    let influences = mend::influences(&primitive.influences, item, losses);
    for (set, (joints, weights)) in sets_of_four(influences).into_iter().enumerate() {
        let joints = if joints.as_flattened().iter().max().is_some_and(|&highest| highest > u8::MAX.into()) {
            binary.vertices(joints)
        } else {
            binary.vertices(joints.iter().map(|four| four.map(|joint| joint as u8)).collect::<Vec<_>>())
        };
        attributes.extend([(format!("JOINTS_{set}"), joints), (format!("WEIGHTS_{set}"), binary.vertices(weights))]);
    }
    attributes
}

fn uv_sets_needed(scene: &Scene, primitive: &Primitive) -> usize {
    let materials = primitive.material.iter().chain(primitive.variants.iter().map(|(_, material)| material));
    let sets = materials.flat_map(|&material| scene[material].textures()).map(|slot| slot.uv_set);
    sets.map(|set| if set < MOST_UV_SETS { set + 1 } else { 1 }).max().unwrap_or(0)
}

fn clamped<'a>(colors: &'a [[f32; 4]], clamp: Clamp) -> Cow<'a, [[f32; 4]]> {
    let channels = colors.as_flattened().iter();
    let worst = channels.fold(0.5_f32, |worst, &channel| worst.max(channel).max(1.0 - channel));
    if worst <= 1.0 && colors.as_flattened().iter().all(|&channel| channel >= 0.0) {
        return colors.into();
    }
    clamp.to(0.0..=1.0, "vertex colour", worst);
    colors.iter().map(|color| color.map(|channel| channel.clamp(0.0, 1.0))).collect()
}

type AttributeSet<'a> = (Cow<'a, [[u16; 4]]>, Cow<'a, [[f32; 4]]>);

/// Joints and weights in glTF's sets. Where there are several, the first has the heaviest: many engines read no other.
fn sets_of_four(influences: Cow<'_, Influences>) -> Vec<AttributeSet<'_>> {
    let slots = influences.per_vertex;
    if let (Cow::Borrowed(influences), 4) = (&influences, slots) {
        return vec![(influences.joints.as_chunks().0.into(), influences.weights.as_chunks().0.into())];
    }
    let count = influences.joints.len() / slots.max(1);
    let mut sets: Vec<AttributeSet> = Vec::new();
    let mut pulls = Vec::with_capacity(slots);
    for vertex in 0..count {
        pulls.clear();
        pulls.extend(influences.of(vertex));
        pulls.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        for (slot, &(joint, weight)) in pulls.iter().enumerate() {
            if slot / 4 == sets.len() {
                sets.push((vec![[0; 4]; count].into(), vec![[0.0; 4]; count].into()));
            }
            let (joints, weights) = &mut sets[slot / 4];
            (joints.to_mut()[vertex][slot % 4], weights.to_mut()[vertex][slot % 4]) = (joint as u16, weight);
        }
    }
    sets
}

fn target<'a>(binary: &mut Binary<'a>, base: &Primitive, target: &'a MorphTarget) -> Attributes {
    let count = base.positions.len();
    let mut attributes = Attributes::from([("POSITION".into(), binary.offsets(&target.positions, count))]);
    binary.bound(attributes["POSITION"], &target.positions);
    let directions =
        [("NORMAL", &target.normals, base.normals.len()), ("TANGENT", &target.tangents, base.tangents.len())];
    for (semantic, offsets, in_base) in directions {
        if !offsets.is_empty() && in_base > 0 {
            attributes.insert(semantic.into(), binary.offsets(offsets, count));
        }
    }
    attributes
}

fn mappings(primitive: &Primitive) -> Vec<Mapping> {
    let mut by_material = BTreeMap::<usize, Vec<usize>>::new();
    for (variant, material) in primitive.variants.iter().copied().collect::<BTreeMap<_, _>>() {
        by_material.entry(material.index()).or_default().push(variant);
    }
    by_material.into_iter().map(|(material, variants)| Mapping { material: Some(material), variants }).collect()
}
