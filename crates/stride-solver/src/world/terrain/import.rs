//! Another file's meshes as the ground.

use std::collections::BTreeMap;

use stride_scene::{Copier, Influences, Mesh, MeshId, Node, NodeId, Pose, Primitive, Scene, Transform};

use crate::Problem;
use crate::problem::OrReport;
use crate::spec::Name;

/// Adds the meshes on and below the named nodes, or all that are shown, as they are at rest and with their looks.
pub(super) fn add(
    scene: &mut Scene,
    root: NodeId,
    source: &Scene,
    names: &[Name],
    problems: &mut Vec<Problem>,
) -> Option<()> {
    let chosen = chosen(source, names, problems)?;
    let pose = Pose::rest(source);
    let world = pose.world(source);
    let (mut copier, mut copies) = (Copier::new(source), BTreeMap::new());
    for id in source.node_ids().filter(|id| chosen[id.index()]) {
        let Some(mesh) = source[id].mesh else { continue };
        let rest = Transform::from_matrix(world[id.index()]);
        let deformed = source[id].skin.is_some()
            || pose.weights_of(source, id).iter().any(|&weight| weight != 0.0)
            || !rest.matrix().abs_diff_eq(world[id.index()], 1e-6);
        let name = &source[mesh].name;
        let (rest, mesh) = if deformed {
            let placed = source.surface(id, &pose, &world).into_iter().map(|(primitive, points)| {
                let positions = points.iter().map(|point| point.as_vec3().into()).collect();
                Primitive { positions, normals: Vec::new(), tangents: Vec::new(), ..primitive.clone() }
            });
            (Transform::IDENTITY, add_rigid(scene, &mut copier, name, placed.collect()))
        } else {
            let copy = || add_rigid(scene, &mut copier, name, source[mesh].primitives.clone());
            (rest, *copies.entry(mesh).or_insert_with(copy))
        };
        let properties = source[id].properties.clone();
        scene.add_node(Node { mesh: Some(mesh), properties, ..Node::new(&source[id].name, Some(root), rest) });
    }
    Some(())
}

/// For each node, whether it is part of the ground.
fn chosen(source: &Scene, names: &[Name], problems: &mut Vec<Problem>) -> Option<Vec<bool>> {
    if names.is_empty() {
        return Some(source.shown().iter().zip(&source.nodes).map(|(&shown, node)| shown && !node.hidden).collect());
    }
    let named = |name: &Name| {
        let found: Vec<NodeId> = source.node_ids().filter(|&id| source[id].name == name.text).collect();
        let known = || source.nodes.iter().map(|node| node.name.clone()).filter(|name| !name.is_empty()).collect();
        if found.is_empty() { Err(Problem::unknown("node", name, known())) } else { Ok(found) }
    };
    let tops: Vec<_> = names.iter().map(|name| named(name).or_report(problems)).collect();
    Some(source.below(&tops.into_iter().collect::<Option<Vec<_>>>()?.concat()))
}

/// Adds a mesh with its looks, and without all that could change it.
fn add_rigid(scene: &mut Scene, copier: &mut Copier, name: &str, mut primitives: Vec<Primitive>) -> MeshId {
    for primitive in &mut primitives {
        primitive.material = primitive.material.map(|material| copier.material(scene, material));
        primitive.influences = Influences::default();
        primitive.targets.clear();
        primitive.variants.clear();
    }
    scene.add_mesh(Mesh { name: name.into(), primitives, ..Mesh::default() })
}
