//! The rigs of `fixtures/rigs`, and seeded disguises that keep each node's index but nothing else that a guess could use.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use stride_scene::{Node, NodeId, Pose, Scene, SplitMix, Transform};

use crate::harness::{Studio, without_notes};

/// The text of a fixture, which declares a rig of its name.
pub(crate) fn rig_text(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../fixtures/rigs/{name}.stride", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A fixture as a file would have it, with no clips and no notes.
pub(crate) fn rig(name: &str) -> Scene {
    let text = format!("{}\nscene {{ duration: 0.1s }}\nactor model {{ rig: {name} }}", rig_text(name));
    Scene { clips: Vec::new(), ..without_notes(Studio::new().bake(&text)) }
}

/// A skinned rig with no clips, given meaningless names, random bone axes, other proportions, another way to face
/// and some bones that deform nothing. Also gives the turn about +Y.
pub(crate) fn disguised(rig: &Scene, seed: u64) -> (Scene, DQuat) {
    let (mut scene, mut random) = (rig.clone(), SplitMix(seed));
    let mut between = |low: f64, high: f64| low + (high - low) * random.share();
    let turn = DQuat::from_rotation_y(between(0.0, 4.0).floor() * std::f64::consts::FRAC_PI_2);
    let build = DVec3::new(between(0.8, 1.3), between(0.8, 1.2), between(0.8, 1.3)) * between(0.3, 3.0);
    let reshaped = |point: DVec3| turn * (point * build);

    let rest = Pose::rest(rig);
    let before = rest.world(rig);
    let mut world: Vec<DAffine3> = Vec::new();
    for id in rig.node_ids() {
        let axes = DQuat::from_scaled_axis(DVec3::new(between(-2.0, 2.0), between(-2.0, 2.0), between(-2.0, 2.0)));
        let axes = if rig[id].parent.is_some() && rig[id].mesh.is_none() { axes } else { DQuat::IDENTITY };
        world.push(DAffine3::from_rotation_translation(axes, reshaped(before[id.index()].translation)));
        let parent = rig[id].parent.map_or(DAffine3::IDENTITY, |parent| world[parent.index()]);
        scene[id].rest = Transform::from_matrix(parent.inverse() * world[id.index()]);
        scene[id].name = format!("j{}", id.index());
    }
    for (id, mesh) in rig.node_ids().filter_map(|id| Some((id, rig[id].mesh?))) {
        for (primitive, (_, points)) in scene[mesh].primitives.iter_mut().zip(rig.surface(id, &rest, &before)) {
            primitive.positions = points.into_iter().map(|point| Vec3::to_array(&reshaped(point).as_vec3())).collect();
        }
    }
    for skin in &mut scene.skins {
        skin.inverse_binds = skin.joints.iter().map(|joint| world[joint.index()].inverse()).collect();
    }
    for extra in 0..3 {
        let parent = NodeId::new(between(0.0, 2.0) as usize);
        let place = DVec3::new(between(-1.0, 1.0), between(-1.0, 1.0), between(-1.0, 1.0)) * build;
        scene.add_node(Node {
            bone: true,
            ..Node::new(format!("x{extra}"), Some(parent), Transform::from_translation(place))
        });
    }
    (scene, turn)
}
