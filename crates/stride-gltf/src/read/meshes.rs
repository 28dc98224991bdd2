//! Meshes.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;
use stride_host::Result;
use stride_scene::{Influences, MaterialId, Mesh, MorphTarget, Primitive, Scene, Topology};

use super::accessors::Number;
use super::draco::Draco;
use super::{Reader, extension, name, properties};
use crate::document::{self, Attributes, Document, TARGET_NAMES, VARIANTS, Variants};
use crate::losses::Named;
use crate::{fault, mend};

pub(super) fn read(reader: &Reader, scene: &mut Scene) -> Result<()> {
    let shared = shared_positions(reader.document);
    for (index, source) in reader.document.meshes.iter().enumerate() {
        let item = Named::new("mesh", index, source.name.as_deref());
        let mut mesh = Mesh { name: name(&source.name), properties: properties(&source.extras)?, ..Mesh::default() };
        let (mut lists, targets) = (Vec::from_iter(mesh.properties.remove(TARGET_NAMES)), target_count(source));
        mesh.weights = weights(&source.weights, targets);
        for part in &source.primitives {
            let Some(position) = part.attributes.get("POSITION") else {
                reader.losses.add("empty-mesh", item, "a part with no positions is dropped");
                continue;
            };
            let mut primitive = primitive(reader, part, shared.contains(position), item)?;
            primitive.targets.resize_with(targets, MorphTarget::default);
            lists.extend(primitive.properties.remove(TARGET_NAMES));
            mesh.primitives.push(primitive);
        }
        mesh.target_names = (0..targets).map(|target| target_name(reader.document, source, &lists, target)).collect();
        scene.meshes.push(mesh);
    }
    Ok(())
}

/// Most tools list the names in the mesh's extras, VRM 0.x in each primitive's, and FBX2glTF names the accessors.
fn target_name(document: &Document, mesh: &document::Mesh, lists: &[Value], target: usize) -> String {
    let of_accessor = || {
        let accessor = mesh.primitives.iter().find_map(|part| part.targets.get(target)?.get("POSITION"))?;
        document.accessors.get(*accessor)?.name.as_deref()
    };
    lists.iter().find_map(|names| names[target].as_str()).or_else(of_accessor).unwrap_or_default().into()
}

pub(super) fn target_count(mesh: &document::Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}

/// No rest weights, or one for each target.
pub(super) fn weights(given: &[f32], targets: usize) -> Vec<f32> {
    let count = if given.is_empty() { 0 } else { targets };
    given.iter().copied().chain(std::iter::repeat(0.0)).take(count).collect()
}

/// The accessors of positions that several primitives index. Each primitive takes only the vertices that it uses,
/// or a mesh in a hundred materials would grow a hundredfold.
pub(super) fn shared_positions(document: &Document) -> HashSet<usize> {
    let mut seen = HashSet::new();
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    primitives
        .filter_map(|part| part.attributes.get("POSITION").copied())
        .filter(|&index| !seen.insert(index))
        .collect()
}

fn primitive(reader: &Reader, source: &document::Primitive, shared: bool, item: Named) -> Result<Primitive> {
    let mut vertices = Vertices { reader, draco: Draco::decode(reader, source)?, chosen: None, item };
    let (mode, mut order) = match (&vertices.draco, source.indices) {
        (Some(draco), _) => (None, draco.indices()),
        (None, Some(indices)) => (source.mode, reader.numbers::<u32, 1>(indices)?),
        (None, None) => {
            (source.mode, (0..=u32::MAX).take(reader.layout(source.attributes["POSITION"])?.count).collect())
        }
    };
    if shared && source.indices.is_some() && vertices.draco.is_none() {
        vertices.chosen = Some(renumber(&mut order));
    }
    let (topology, indices) = unroll(mode, order).ok_or_else(|| fault(format!("{item} has an unknown mode")))?;
    let mappings = extension::<Variants>(&source.extensions, VARIANTS)?.unwrap_or_default().mappings;
    let variants = mappings.iter().flat_map(|mapping| {
        mapping.variants.iter().filter_map(|&variant| Some((variant, MaterialId::new(mapping.material?))))
    });
    let mut primitive = Primitive {
        topology,
        indices,
        targets: source.targets.iter().map(|target| vertices.target(target)).collect::<Result<_>>()?,
        material: source.material.map(MaterialId::new),
        variants: variants.collect(),
        properties: properties(&source.extras)?,
        ..vertices.attributes(&source.attributes)?
    };
    normalise(reader, &mut primitive, item)?;
    Ok(primitive)
}

/// Numbers the vertices in use from 0, and returns their old numbers.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|old| old < index) as u32);
    used
}

fn unroll(mode: Option<u32>, mut order: Vec<u32>) -> Option<(Topology, Vec<u32>)> {
    use gltf::json::mesh::{LINE_LOOP, LINE_STRIP, LINES, POINTS, TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
    let mode = mode.unwrap_or(TRIANGLES);
    if mode == LINE_LOOP && order.len() > 1 {
        order.push(order[0]);
    }
    // Every other triangle of a strip is turned over, so that all face one way.
    let in_strip = |(at, three): (usize, &[u32])| [three[0], three[1 + at % 2], three[2 - at % 2]];
    let (topology, mut indices) = match mode {
        POINTS => (Topology::Points, order),
        LINES => (Topology::Lines, order),
        LINE_LOOP | LINE_STRIP => (Topology::Lines, order.windows(2).flatten().copied().collect()),
        TRIANGLES => (Topology::Triangles, order),
        TRIANGLE_STRIP => (Topology::Triangles, order.windows(3).enumerate().flat_map(in_strip).collect()),
        TRIANGLE_FAN => {
            (Topology::Triangles, order.windows(3).flat_map(|three| [three[1], three[2], order[0]]).collect())
        }
        _ => return None,
    };
    indices.truncate(indices.len() - indices.len() % topology.corners());
    Some((topology, indices))
}

/// Quantized directions and weights are only nearly of unit size.
fn normalise(reader: &Reader, primitive: &mut Primitive, item: Named) -> Result<()> {
    let count = primitive.positions.len();
    if primitive.indices.iter().max().is_some_and(|&highest| highest as usize >= count) {
        return Err(fault(format!("{item} has an index past its last vertex")));
    }
    if ![0, count].contains(&primitive.normals.len()) {
        return Err(fault(format!("{item} has attributes of different lengths")));
    }
    if let Cow::Owned(normals) = mend::normals(primitive, item, &reader.losses) {
        primitive.normals = normals;
    }
    if let Cow::Owned(tangents) = mend::tangents(&primitive.tangents, &primitive.normals) {
        primitive.tangents = tangents;
    }
    if let Cow::Owned(influences) = mend::influences(&primitive.influences, item, &reader.losses) {
        primitive.influences = influences;
    }
    Ok(())
}

/// The source of one primitive's vertices.
struct Vertices<'a> {
    reader: &'a Reader<'a>,
    draco: Option<Draco>,
    /// The elements of each accessor to take, if not all.
    chosen: Option<Vec<u32>>,
    item: Named<'a>,
}

/// More sets of joints than any rig has. Mending a vertex takes the square of its slots.
const MOST_JOINT_SETS: usize = 64;

impl Vertices<'_> {
    fn attributes(&self, attributes: &Attributes) -> Result<Primitive> {
        let sets = |prefix: &str| {
            let semantics = (0..).map(|set| format!("{prefix}_{set}"));
            semantics.take_while(|semantic| attributes.contains_key(semantic)).collect::<Vec<_>>()
        };
        let (uvs, colors, mut joints, mut weights) = (sets("TEXCOORD"), sets("COLOR"), sets("JOINTS"), sets("WEIGHTS"));
        joints.truncate(weights.len().min(MOST_JOINT_SETS));
        weights.truncate(joints.len());
        let kept = [&uvs, &colors, &joints, &weights].into_iter().flatten().map(String::as_str).collect();
        self.drop_others(attributes, &kept, "attribute");
        Ok(Primitive {
            positions: self.get(attributes, "POSITION")?,
            normals: self.get(attributes, "NORMAL")?,
            tangents: self.get(attributes, "TANGENT")?,
            uvs: uvs.iter().map(|set| self.get(attributes, set)).collect::<Result<_>>()?,
            colors: colors.iter().map(|set| self.colors(attributes, set)).collect::<Result<_>>()?,
            influences: Influences {
                per_vertex: 4 * joints.len(),
                joints: self.interleaved(attributes, &joints)?,
                weights: self.interleaved(attributes, &weights)?,
            },
            ..Primitive::default()
        })
    }

    fn target(&self, attributes: &Attributes) -> Result<MorphTarget> {
        self.drop_others(attributes, &HashSet::new(), "morphed attribute");
        let offsets = |semantic: &str| match attributes.get(semantic) {
            Some(&accessor) => self.reader.rows(accessor, self.chosen.as_deref()),
            None => Ok(Vec::new()),
        };
        Ok(MorphTarget { positions: offsets("POSITION")?, normals: offsets("NORMAL")?, tangents: offsets("TANGENT")? })
    }

    fn drop_others(&self, attributes: &Attributes, sets: &HashSet<&str>, kind: &str) {
        for semantic in attributes.keys().map(String::as_str) {
            if !["POSITION", "NORMAL", "TANGENT"].contains(&semantic) && !sets.contains(semantic) {
                self.reader.losses.add("dropped-attribute", self.item, format!("the {kind} {semantic} is dropped"));
            }
        }
    }

    /// Empty if there is no such attribute.
    fn get<T: Number, const N: usize>(&self, attributes: &Attributes, semantic: &str) -> Result<Vec<[T; N]>> {
        let Some(&accessor) = attributes.get(semantic) else { return Ok(Vec::new()) };
        let unit = self.reader.layout(accessor)?.unit;
        let compressed = self.draco.as_ref().and_then(|draco| draco.attribute(semantic, unit));
        compressed.map_or_else(|| self.reader.rows(accessor, self.chosen.as_deref()), Ok)
    }

    fn colors(&self, attributes: &Attributes, semantic: &str) -> Result<Vec<[f32; 4]>> {
        if self.reader.layout(attributes[semantic])?.width != 3 {
            return self.get(attributes, semantic);
        }
        Ok(self.get(attributes, semantic)?.into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect())
    }

    /// Sets of four numbers, regrouped by vertex.
    fn interleaved<T: Number>(&self, attributes: &Attributes, semantics: &[String]) -> Result<Vec<T>> {
        let sets = semantics.iter().map(|semantic| self.get::<T, 4>(attributes, semantic));
        let mut sets = sets.collect::<Result<Vec<_>>>()?;
        if sets.len() < 2 {
            return Ok(sets.pop().unwrap_or_default().into_flattened());
        }
        if sets.iter().any(|set| set.len() != sets[0].len()) {
            return Err(fault(format!("{} has attributes of different lengths", self.item)));
        }
        Ok((0..sets[0].len()).flat_map(|vertex| sets.iter().flat_map(move |set| set[vertex])).collect())
    }
}
