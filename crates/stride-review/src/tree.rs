//! Walks of the hierarchy.

use stride_scene::{NodeId, Scene};

/// Every node with its depth, each followed by all that is below it.
pub(crate) fn outline(scene: &Scene) -> Vec<(NodeId, usize)> {
    let (children, mut outline) = (scene.children(), Vec::new());
    let mut waiting: Vec<_> =
        scene.node_ids().rev().filter(|&id| scene[id].parent.is_none()).map(|id| (id, 0)).collect();
    while let Some((id, depth)) = waiting.pop() {
        outline.push((id, depth));
        waiting.extend(children[id.index()].iter().rev().map(|&child| (child, depth + 1)));
    }
    outline
}

/// For each node, the top of its hierarchy.
pub(crate) fn roots(scene: &Scene) -> Vec<NodeId> {
    let mut roots: Vec<NodeId> = Vec::with_capacity(scene.nodes.len());
    for id in scene.node_ids() {
        roots.push(scene[id].parent.map_or(id, |parent| roots[parent.index()]));
    }
    roots
}
