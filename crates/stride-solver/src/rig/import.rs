//! Resizing and turning a rig's own copy of a scene.

use glam::{DQuat, DVec3, Quat};
use stride_anatomy::Body;
use stride_scene::{Bounds, Pose, Property, Scene};

use crate::Problem;
use crate::spec::{Name, Size};

/// Resizes the data, leaving no even scale on a node, and gives the factor.
pub(super) fn resize(scene: &mut Scene, size: Size, body: Option<&Body>, rig: &Name) -> Result<f64, Problem> {
    let factor = match size {
        Size::Scale(factor) => factor,
        Size::Height(height) => height / standing_bounds(scene, body).map_or(0.0, |bounds| bounds.size().y),
    };
    if !factor.is_finite() {
        let message = format!("rig '{}' has no height to resize", rig.text);
        return Err(Problem::error(rig.origin, message).hint("use `scale:` instead"));
    }
    scene.absorb_scales();
    scene.resize(factor);
    Ok(factor)
}

/// A creature is measured as it stands, and a bare skeleton without the cameras and markers round it.
fn standing_bounds(scene: &Scene, body: Option<&Body>) -> Option<Bounds> {
    match body {
        Some(body) if !body.has_mesh => {
            let world = body.stand.world(scene);
            let joints = body.joints().filter(|&joint| joint >= body.root);
            Bounds::of(joints.map(|joint| world[joint.index()].translation))
        }
        Some(body) => scene.bounds(&body.stand),
        None => scene.bounds(&Pose::rest(scene)),
    }
}

/// Turns the rest pose and every clip about the origin.
pub(super) fn turn(scene: &mut Scene, rotation: DQuat) {
    for node in scene.nodes.iter_mut().filter(|node| node.parent.is_none()) {
        node.rest.translation = rotation * node.rest.translation;
        node.rest.rotation = rotation * node.rest.rotation;
    }
    // Both changes are linear, so they suit the tangents of cubic keys too.
    let tracks = scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks);
    for track in tracks.filter(|track| scene.nodes[track.node.index()].parent.is_none()) {
        match track.property {
            Property::Translation => track.values.as_chunks_mut().0.iter_mut().for_each(|key| {
                *key = (rotation * DVec3::from(key.map(f64::from))).as_vec3().into();
            }),
            Property::Rotation => track.values.as_chunks_mut().0.iter_mut().for_each(|key| {
                *key = (rotation.as_quat() * Quat::from_array(*key)).into();
            }),
            Property::Scale | Property::Weights => {}
        }
    }
}
