//! The hierarchy, with its instances, skins and scenes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;
use stride_host::Result;
use stride_scene::{CameraId, LightId, MeshId, Node, NodeId, Scene, Skin, SkinId, Stage, Transform};

use super::{Reader, extension, find, meshes, name, properties};
use crate::document::{Attributes, LIGHTS, VISIBILITY, json};
use crate::fault;
use crate::losses::Named;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// What one of the file's nodes became.
#[derive(Clone)]
pub(super) struct NodeCopies {
    pub(super) id: NodeId,
    /// The indices of the nodes that show its mesh: itself, or its instances.
    pub(super) shown_by: Range<usize>,
}

pub(super) fn read(reader: &Reader, scene: &mut Scene) -> Result<Vec<NodeCopies>> {
    let sources = &reader.document.nodes;
    let parents = parents(sources)?;
    let mut placed = vec![NodeCopies { id: NodeId::new(0), shown_by: 0..0 }; sources.len()];
    scene.nodes.reserve(sources.len());
    for index in parents_first(sources, &parents)? {
        let item = Named::new("node", index, sources[index].name.as_deref());
        let node = node(reader, &sources[index], parents[index].map(|parent| placed[parent].id), scene, item)?;
        let id = scene.add_node(node);
        let shown_by = match instance_attributes(&sources[index])? {
            Some(attributes) => add_instances(reader, &attributes, id, scene)?,
            None => id.index()..id.index() + 1,
        };
        placed[index] = NodeCopies { id, shown_by };
    }
    read_skins(reader, &placed, scene)?;
    read_stages(reader, &placed, scene)?;
    Ok(placed)
}

fn children(node: &json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(json::Index::value)
}

fn parents(nodes: &[json::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for child in children(node) {
            let item = Named::new("node", child, find(nodes, "node", child)?.name.as_deref());
            if parents[child].replace(parent).is_some() {
                return Err(fault(format!("{item} is a child more than once")));
            }
        }
    }
    Ok(parents)
}

/// The file's own order where that will do, so that indices survive a conversion.
fn parents_first(nodes: &[json::Node], parents: &[Option<usize>]) -> Result<Vec<usize>> {
    if parents.iter().enumerate().all(|(index, parent)| parent.is_none_or(|parent| parent < index)) {
        return Ok((0..nodes.len()).collect());
    }
    let mut waiting: Vec<usize> = (0..nodes.len()).rev().filter(|&index| parents[index].is_none()).collect();
    let (mut order, mut reached) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    while let Some(index) = waiting.pop() {
        order.push(index);
        reached[index] = true;
        waiting.extend(children(&nodes[index]).rev());
    }
    let Some(stray) = reached.iter().position(|reached| !reached) else { return Ok(order) };
    // It may only hang from a cycle, but this many steps up must end within one.
    let index = std::iter::successors(Some(stray), |&index| parents[index]).nth(nodes.len()).unwrap_or(stray);
    let item = Named::new("node", index, nodes[index].name.as_deref());
    Err(fault(format!("the nodes form a cycle: {item} is its own ancestor")))
}

fn node(reader: &Reader, source: &json::Node, parent: Option<NodeId>, scene: &Scene, item: Named) -> Result<Node> {
    let extended = |name: &str, key: &str| source.extensions.as_ref()?.others.get(name)?.get(key);
    let mesh = source.mesh.map(|mesh| find(&scene.meshes, "mesh", mesh.value())).transpose()?;
    let targets = mesh.map_or(0, |mesh| mesh.target_names.len());
    Ok(Node {
        mesh: source.mesh.map(|mesh| MeshId::new(mesh.value())),
        skin: mesh.and(source.skin).map(|skin| SkinId::new(skin.value())),
        weights: meshes::weights(source.weights.as_deref().unwrap_or_default(), targets),
        camera: source.camera.map(|camera| CameraId::new(camera.value())),
        light: extended(LIGHTS, "light").and_then(Value::as_u64).map(|light| LightId::new(light as usize)),
        // In glTF, and not in a scene, a hidden node hides all that is below it.
        hidden: extended(VISIBILITY, "visible") == Some(&Value::Bool(false))
            || parent.is_some_and(|id| scene[id].hidden),
        properties: properties(&source.extras)?,
        ..Node::new(name(&source.name), parent, rest(reader, source, item))
    })
}

fn rest(reader: &Reader, source: &json::Node, item: Named) -> Transform {
    let Some(matrix) = source.matrix.filter(|matrix| *matrix != Mat4::IDENTITY.to_cols_array()) else {
        return transform(source.translation, source.rotation.map(|rotation| rotation.0), source.scale);
    };
    let (matrix, split) = (affine(&matrix), Transform::from_matrix(affine(&matrix)));
    if !split.matrix().abs_diff_eq(matrix, 1e-3 * split.scale.abs().max_element()) {
        reader.losses.add("shear", item, "the shear in its matrix is dropped");
    }
    split
}

fn transform(translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Transform {
    let rotation = rotation.map_or(DVec4::W, |rotation| Vec4::from(rotation).as_dvec4().normalize_or(DVec4::W));
    Transform {
        translation: translation.map_or(DVec3::ZERO, |translation| Vec3::from(translation).into()),
        rotation: DQuat::from_vec4(rotation),
        scale: scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).into()),
    }
}

fn affine(columns: &[f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4())
}

pub(super) fn instance_attributes(node: &json::Node) -> Result<Option<Attributes>> {
    #[derive(Deserialize)]
    struct Instancing {
        attributes: Attributes,
    }
    let instancing: Option<Instancing> = extension(node.extensions.as_ref().map(|all| &all.others), INSTANCING)?;
    Ok(instancing.filter(|_| node.mesh.is_some()).map(|instancing| instancing.attributes))
}

/// Moves a node's mesh to one new child for each instance, which every format can hold.
fn add_instances(reader: &Reader, attributes: &Attributes, id: NodeId, scene: &mut Scene) -> Result<Range<usize>> {
    fn column<const N: usize>(reader: &Reader, accessor: Option<&usize>) -> Result<Vec<[f32; N]>> {
        accessor.map_or(Ok(Vec::new()), |&accessor| reader.rows(accessor, None))
    }
    const SEMANTICS: [&str; 3] = ["TRANSLATION", "ROTATION", "SCALE"];
    let [places, turns, sizes] = SEMANTICS.map(|semantic| attributes.get(semantic));
    let (places, turns, sizes) = (column(reader, places)?, column(reader, turns)?, column(reader, sizes)?);
    for semantic in attributes.keys().filter(|semantic| !SEMANTICS.contains(&semantic.as_str())) {
        let item = Named::new("node", id.index(), &*scene[id].name);
        reader.losses.add("dropped-attribute", item, format!("the attribute {semantic} of its instances is dropped"));
    }
    let (first, count) = (scene.nodes.len(), places.len().max(turns.len()).max(sizes.len()));
    if count == 0 {
        return Ok(id.index()..first);
    }
    let owner = &mut scene[id];
    let (mesh, skin, weights) = (owner.mesh.take(), owner.skin.take(), std::mem::take(&mut owner.weights));
    let (name, hidden) = (owner.name.chars().take(100).collect::<String>(), owner.hidden);
    scene.nodes.extend((0..count).map(|at| {
        let rest = transform(places.get(at).copied(), turns.get(at).copied(), sizes.get(at).copied());
        Node { mesh, skin, hidden, weights: weights.clone(), ..Node::new(format!("{name}.{at}"), Some(id), rest) }
    }));
    Ok(first..first + count)
}

fn read_skins(reader: &Reader, placed: &[NodeCopies], scene: &mut Scene) -> Result<()> {
    let used: HashSet<SkinId> = scene.nodes.iter().filter_map(|node| node.skin).collect();
    let (mut ids, mut shared) = (Vec::new(), HashMap::<_, Arc<[DAffine3]>>::new());
    for (index, source) in reader.document.skins.iter().enumerate() {
        let item = Named::new("skin", index, source.name.as_deref());
        reader.drop_extras(item, &source.extras)?;
        let joints = source.joints.iter().map(|joint| Ok(find(placed, "node", joint.value())?.id));
        let joints = joints.collect::<Result<Vec<_>>>()?;
        joints.iter().for_each(|&joint| scene[joint].bone = true);
        let accessor = source.inverse_bind_matrices.map(|accessor| accessor.value());
        // A skin that binds nothing is only glTF's way to say which nodes are bones.
        if accessor.is_none() && !used.contains(&SkinId::new(index)) {
            ids.push(None);
            continue;
        }
        let inverse_binds = match shared.get(&(accessor, joints.len())) {
            Some(binds) => Arc::clone(binds),
            None => inverse_binds(reader, accessor, joints.len())?,
        };
        shared.insert((accessor, joints.len()), Arc::clone(&inverse_binds));
        ids.push(Some(scene.add_skin(Skin { name: name(&source.name), joints, inverse_binds })));
    }
    for node in &mut scene.nodes {
        node.skin = node.skin.map(|skin| find(&ids, "skin", skin.index()).copied()).transpose()?.flatten();
    }
    Ok(())
}

fn inverse_binds(reader: &Reader, accessor: Option<usize>, joints: usize) -> Result<Arc<[DAffine3]>> {
    let Some(accessor) = accessor else { return Ok(vec![DAffine3::IDENTITY; joints].into()) };
    let first: Vec<u32> = (0..=u32::MAX).take(joints.min(reader.layout(accessor)?.count)).collect();
    Ok(reader.rows(accessor, Some(&first))?.iter().map(affine).collect())
}

fn read_stages(reader: &Reader, placed: &[NodeCopies], scene: &mut Scene) -> Result<()> {
    for source in &reader.document.scenes {
        let listed = source.nodes.iter().map(|&node| Ok(find(placed, "node", node)?.id));
        let (mut roots, mut seen) = (listed.collect::<Result<Vec<_>>>()?, HashSet::new());
        // Some exporters list children too.
        roots.retain(|&id| scene[id].parent.is_none() && seen.insert(id));
        scene.stages.push(Stage { name: name(&source.name), roots, properties: properties(&source.extras)? });
    }
    scene.shown_stage = reader.document.scene.filter(|&shown| shown < scene.stages.len()).unwrap_or(0);
    let roots = scene.node_ids().filter(|&id| scene[id].parent.is_none()).collect();
    if scene.stages == [Stage { roots, ..Stage::default() }] {
        scene.stages.clear();
    }
    Ok(())
}
