//! Adding the joints that carry a stretched bone's skin. At rest, the mesh stays as it was.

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

/// Shares the weights of `skinned` with a new child: the farther along `length`, the more. Moving the child then
/// draws the skin out evenly. A tube needs this, as its tip has no weight to pull it by.
pub(super) fn add_end(scene: &mut Scene, bone: NodeId, skinned: NodeId, length: DVec3) -> NodeId {
    let end = add_child(scene, bone, skinned, "end", DQuat::IDENTITY);
    for node in scene.node_ids() {
        let (Some(mesh), Some(skin)) = (scene[node].mesh, scene[node].skin) else { continue };
        let Some(slot) = scene[skin].joints.iter().position(|&joint| joint == skinned) else { continue };
        let Skin { joints, inverse_binds, .. } = &mut scene[skin];
        let (bind, added) = (inverse_binds[slot], joints.len());
        joints.push(end);
        *inverse_binds = inverse_binds.iter().copied().chain([bind]).collect();
        let share = |point: DVec3| (bind.transform_point3(point).dot(length) / length.length_squared()).clamp(0.0, 1.0);
        for primitive in &mut scene[mesh].primitives {
            primitive.influences = shared(primitive, [slot, added], share);
        }
    }
    end
}

/// The influences with a share of one joint's weight given to another.
fn shared(primitive: &Primitive, [from, to]: [usize; 2], share: impl Fn(DVec3) -> f64) -> Influences {
    let pulls = |(vertex, &position): (usize, &[f32; 3])| -> Vec<(usize, f32)> {
        let split = |(joint, weight): (usize, f32)| {
            let given = if joint == from { weight * share(Vec3::from(position).as_dvec3()) as f32 } else { 0.0 };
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
