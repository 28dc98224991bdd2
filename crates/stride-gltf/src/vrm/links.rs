//! Where VRM's extensions hold indices and lengths. In a path, `*` is every item of a list or an object.

use std::collections::HashMap;

use serde_json::Value;
use stride_scene::{Avatar, Properties, Scene};

/// What an index is of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VrmLink {
    Node,
    Mesh,
    Material,
    Texture,
    Image,
}

const LINKS: [(&str, VrmLink); 22] = [
    ("VRM/meta/texture", VrmLink::Texture),
    ("VRM/humanoid/humanBones/*/node", VrmLink::Node),
    ("VRM/firstPerson/firstPersonBone", VrmLink::Node),
    ("VRM/firstPerson/meshAnnotations/*/mesh", VrmLink::Mesh),
    ("VRM/blendShapeMaster/blendShapeGroups/*/binds/*/mesh", VrmLink::Mesh),
    ("VRM/secondaryAnimation/boneGroups/*/center", VrmLink::Node),
    ("VRM/secondaryAnimation/boneGroups/*/bones/*", VrmLink::Node),
    ("VRM/secondaryAnimation/colliderGroups/*/node", VrmLink::Node),
    ("VRM/materialProperties/*/textureProperties/*", VrmLink::Texture),
    ("VRMC_vrm/meta/thumbnailImage", VrmLink::Image),
    ("VRMC_vrm/humanoid/humanBones/*/node", VrmLink::Node),
    ("VRMC_vrm/firstPerson/meshAnnotations/*/node", VrmLink::Node),
    ("VRMC_vrm/expressions/*/*/morphTargetBinds/*/node", VrmLink::Node),
    ("VRMC_vrm/expressions/*/*/materialColorBinds/*/material", VrmLink::Material),
    ("VRMC_vrm/expressions/*/*/textureTransformBinds/*/material", VrmLink::Material),
    ("VRMC_springBone/colliders/*/node", VrmLink::Node),
    ("VRMC_springBone/springs/*/center", VrmLink::Node),
    ("VRMC_springBone/springs/*/joints/*/node", VrmLink::Node),
    ("VRMC_node_constraint/constraint/*/source", VrmLink::Node),
    ("VRMC_vrm_animation/humanoid/humanBones/*/node", VrmLink::Node),
    ("VRMC_vrm_animation/expressions/*/*/node", VrmLink::Node),
    ("VRMC_vrm_animation/lookAt/node", VrmLink::Node),
];

/// A spring's stiffness and gravity are speeds, and so count. Version 0.x does spell `stiffiness` so.
const LENGTHS: [&str; 10] = [
    "VRM/firstPerson/firstPersonBoneOffset/*",
    "VRM/secondaryAnimation/boneGroups/*/hitRadius|stiffiness|gravityPower",
    "VRM/secondaryAnimation/colliderGroups/*/colliders/*/radius",
    "VRM/secondaryAnimation/colliderGroups/*/colliders/*/offset/*",
    "VRMC_vrm|VRMC_vrm_animation/lookAt/offsetFromHeadBone/*",
    "VRMC_springBone/springs/*/joints/*/hitRadius|stiffness|gravityPower",
    "VRMC_springBone/colliders/*/shape/*/radius",
    "VRMC_springBone/colliders/*/shape/*/offset|tail/*",
    "VRMC_springBone/colliders/*/extensions/*/shape/*/radius",
    "VRMC_springBone/colliders/*/extensions/*/shape/*/offset|tail/*",
];

/// Changes every index in the extensions of a file or a node. One that leads to nothing is taken out, and counted.
/// Version 0.x's -1, for none, stays.
pub(crate) fn renumber(extensions: &mut Properties, mut new: impl FnMut(VrmLink, usize) -> Option<usize>) -> usize {
    let mut lost = 0;
    for (path, link) in LINKS {
        visit(extensions, path, &mut |value| {
            let Some(old) = value.as_u64() else { return true };
            let found = usize::try_from(old).ok().and_then(|old| new(link, old));
            lost += usize::from(found.is_none());
            found.map(|index| *value = index.into()).is_some()
        });
    }
    lost
}

/// Multiplies every length in the extensions of a file.
pub(crate) fn resize(extensions: &mut Properties, factor: f64) {
    for path in LENGTHS.into_iter().filter(|_| factor != 1.0) {
        visit(extensions, path, &mut |value| {
            *value = value.as_f64().map_or(value.take(), |length| (length * factor).into());
            true
        });
    }
}

/// Where each node that an avatar knows now is. Nodes of one name are taken to be in the same order.
pub(crate) fn find_nodes(avatar: &Avatar, scene: &Scene) -> Vec<Option<usize>> {
    let mut by_name = HashMap::<&str, Vec<usize>>::new();
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        by_name.entry(&node.name).or_default().push(index);
    }
    avatar.nodes.iter().map(|(name, _)| by_name.get_mut(&**name)?.pop()).collect()
}

/// Calls `keep` on each value at a path, and removes those that it refuses. `|` parts a step's alternatives.
fn visit(fields: &mut Properties, path: &str, keep: &mut dyn FnMut(&mut Value) -> bool) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    fields.retain(|key, value| !step.split('|').any(|name| name == "*" || name == key) || enter(value, rest, keep));
}

/// Says whether a value stays.
fn enter(value: &mut Value, path: &str, keep: &mut dyn FnMut(&mut Value) -> bool) -> bool {
    match (value, path.strip_prefix('*')) {
        (value, _) if path.is_empty() => return keep(value),
        (Value::Object(fields), _) => visit(fields, path, keep),
        (Value::Array(items), Some(rest)) => items.retain_mut(|item| enter(item, rest.trim_start_matches('/'), keep)),
        _ => {}
    }
    true
}
