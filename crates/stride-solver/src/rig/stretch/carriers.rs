//! Adding the joints that carry a stretched bone's skin. At rest, the mesh stays as it was.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use stride_scene::{Influences, Node, NodeId, Primitive, Property, Scene, Skin, Transform};

/// Hands all that a bone deforms to a new child. Returns the child, and which of its axes lies along the bone.
pub(super) fn add_scaled(scene: &mut Scene, bone: NodeId, axis: DVec3) -> (NodeId, usize) {
    let nearest = axis.abs().max_position();
    let rotation = DQuat::from_rotation_arc_colinear(DVec3::AXES[nearest], axis);
    let carrier = add_child(scene, bone, bone, "stretch", rotation);
    for skin in &mut scene.skins {
        let Some(slot) = skin.joints.iter().position(|&joint| joint == bone) else { continue };
        let mut binds = skin.inverse_binds.to_vec();
        // The bone stays in the skin with no weight, as importers make their skeleton from a skin's joints.
        skin.joints.push(bone);
        binds.push(binds[slot]);
        skin.joints[slot] = carrier;
        binds[slot] = DAffine3::from_quat(rotation.inverse()) * binds[slot];
        skin.inverse_binds = binds.into();
    }
    if scene[bone].mesh.is_some() && scene[bone].skin.is_none() {
        let holder = add_child(scene, bone, carrier, "mesh", rotation.inverse());
        scene[holder].bone = false;
        move_mesh(scene, bone, holder);
    }
    (carrier, nearest)
}

fn move_mesh(scene: &mut Scene, from: NodeId, to: NodeId) {
    scene[to].mesh = scene[from].mesh.take();
    scene[to].weights = std::mem::take(&mut scene[from].weights);
    let tracks = scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks);
    for track in tracks.filter(|track| track.node == from && track.property == Property::Weights) {
        track.node = to;
    }
}

/// A joint that draws out the skin of its parent.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) joint: NodeId,
    /// Of the bone, in the joint's space.
    pub(super) length: DVec3,
}

impl End {
    /// Adds one below `skinned`, which is the bone or its carrier. It has no weight until [`weigh_ends`].
    pub(super) fn add(scene: &mut Scene, bone: NodeId, skinned: NodeId, length: DVec3) -> Self {
        Self { joint: add_child(scene, bone, skinned, "end", DQuat::IDENTITY), length }
    }
}

/// Gives each end a share of its parent's weights: the farther along the bone, the more. Moving it then draws the skin
/// out evenly. A tube needs this, as its tip has no weight to pull it by.
pub(super) fn weigh_ends(scene: &mut Scene, ends: &[End]) {
    let by_parent: HashMap<_, _> = ends.iter().map(|end| (scene[end.joint].parent, end)).collect();
    for node in scene.node_ids() {
        let (Some(mesh), Some(skin)) = (scene[node].mesh, scene[node].skin) else { continue };
        let Skin { joints, inverse_binds, .. } = &mut scene[skin];
        let (mut binds, mut takers) = (inverse_binds.to_vec(), HashMap::new());
        for slot in 0..joints.len() {
            if let Some(end) = by_parent.get(&Some(joints[slot])) {
                takers.insert(slot, (joints.len(), end.length));
                joints.push(end.joint);
                binds.push(binds[slot]);
            }
        }
        if takers.is_empty() {
            continue;
        }
        *inverse_binds = binds.as_slice().into();
        let taker = |slot: usize, point: DVec3| {
            let &(end, length) = takers.get(&slot)?;
            Some((end, (binds[slot].transform_point3(point).dot(length) / length.length_squared()).clamp(0.0, 1.0)))
        };
        for primitive in &mut scene[mesh].primitives {
            primitive.influences = shared(primitive, taker);
        }
    }
}

/// The influences with some weight given away. `taker` says which joint takes what share of another's at a point.
fn shared(primitive: &Primitive, taker: impl Fn(usize, DVec3) -> Option<(usize, f64)>) -> Influences {
    let pulls = |(vertex, &position): (usize, &[f32; 3])| -> Vec<(usize, f32)> {
        let split = |(joint, weight): (usize, f32)| {
            let (to, share) = taker(joint, Vec3::from(position).as_dvec3()).unwrap_or_default();
            let given = weight * share as f32;
            [(joint, weight - given), (to, given)]
        };
        primitive.influences.of(vertex).flat_map(split).filter(|&(_, weight)| weight > 0.0).collect()
    };
    let vertices: Vec<_> = primitive.positions.iter().enumerate().map(pulls).collect();
    let per_vertex = vertices.iter().map(Vec::len).max().unwrap_or(0);
    let slots =
        vertices.into_iter().flat_map(|pulls| pulls.into_iter().chain([(0, 0.0)].into_iter().cycle()).take(per_vertex));
    let (joints, weights) = slots.map(|(joint, weight)| (joint as u16, weight)).unzip();
    Influences { per_vertex, joints, weights }
}

/// Adds a joint that is named after a bone, and like no other node.
fn add_child(scene: &mut Scene, bone: NodeId, parent: NodeId, role: &str, rotation: DQuat) -> NodeId {
    let mut name = format!("{}_{role}", scene[bone].name);
    while scene.find_node(&name).is_some() {
        name.push('_');
    }
    scene.add_node(Node { bone: true, ..Node::new(name, Some(parent), Transform { rotation, ..Transform::IDENTITY }) })
}
