//! All that there is to compare in a format that keeps only joints' places: where each joint is on each frame of the first clip.

use std::sync::Arc;

use glam::DQuat;
use stride_review::diff::{PoseError, worst_error};
use stride_scene::{Clip, Interpolation, Node, NodeId, Pose, Property, Scene, Track, Transform};

/// A lone root has a place only on the frames, so at rest the other joints are measured from it.
pub(super) fn error(meant: &Scene, got: &Scene) -> PoseError {
    let mut sides = [meant, got].map(of_bones);
    let is_root_added = sides[1].nodes.len() > sides[0].nodes.len();
    for side in sides.iter_mut().filter(|_| !is_root_added) {
        let root = side.nodes.first().map(|root| root.rest.translation).unwrap_or_default();
        side.nodes.iter_mut().for_each(|node| node.rest.translation -= root);
    }
    worst_error(&sides[0], &sides[1])
}

/// The bones that an avatar's clip keys, facing +Z.
pub(super) fn of_humanoid(scene: &Scene) -> Scene {
    let (bones, turn) = scene.keyed_humanoid().unwrap_or_default();
    points(scene, &bones.into_iter().map(|(_, id)| id).collect::<Vec<_>>(), turn)
}

/// The bones or, where there are none, all the nodes.
fn of_bones(scene: &Scene) -> Scene {
    let has_bones = scene.nodes.iter().any(|node| node.bone);
    let joints: Vec<NodeId> = scene.node_ids().filter(|&id| scene[id].bone == has_bones).collect();
    points(scene, &joints, DQuat::IDENTITY)
}

/// Some joints, turned about the origin, as points that have no parent and no rotation.
fn points(scene: &Scene, joints: &[NodeId], turn: DQuat) -> Scene {
    let rest = Pose::rest(scene).world(scene);
    let point = |&id: &NodeId| {
        Node::new(&scene[id].name, None, Transform::from_translation(turn * rest[id.index()].translation))
    };
    let clips = scene.clips.first().map(|clip| travels(scene, clip, joints, turn)).into_iter().collect();
    Scene { nodes: joints.iter().map(point).collect(), clips, ..Scene::default() }
}

/// From the clip's first key on, as such a format has no delay.
fn travels(scene: &Scene, clip: &Clip, joints: &[NodeId], turn: DQuat) -> Clip {
    let (start, rate) = (clip.start(), clip.frame_rate());
    let frames = (0..=((clip.duration - start) * rate).round() as u64).map(|frame| frame as f64 / rate);
    let times: Arc<[f32]> = frames.clone().map(|time| time as f32).collect();
    let mut places = vec![Vec::new(); joints.len()];
    for time in frames {
        let world = Pose::at(scene, clip, start + time).world(scene);
        for (places, joint) in places.iter_mut().zip(joints) {
            places.extend((turn * world[joint.index()].translation).as_vec3().to_array());
        }
    }
    let (property, interpolation) = (Property::Translation, Interpolation::Linear);
    let track =
        |(joint, values)| Track { node: NodeId::new(joint), property, interpolation, times: times.clone(), values };
    let (duration, tracks) = (times[times.len() - 1].into(), places.into_iter().enumerate().map(track).collect());
    Clip { name: clip.name.clone(), duration, rate: Some(rate), tracks, ..Clip::default() }
}
