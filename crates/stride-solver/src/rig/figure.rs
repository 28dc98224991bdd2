//! The node by which a whole rig squashes and stretches.
//!
//! It stands above all the rig's own nodes, and is no joint: importers that cannot shear a joint, as Blender's and
//! Godot's cannot, still scale a whole skeleton exactly. It only ever scales along the upright, which commutes with
//! the turns of the travel.

use glam::DVec3;
use stride_motion::space::Handles;
use stride_scene::{Node, NodeId, Pose, Transform};

use super::Rig;
use super::stretch::LEAST_FACTOR;

/// A rig that is ready to squash as a whole.
#[derive(Clone, Copy)]
pub(crate) struct SquashNode {
    node: NodeId,
}

impl SquashNode {
    /// Puts the node first in the rig, and renumbers all that the rig has named so far.
    pub(super) fn add(rig: &mut Rig) -> Self {
        let (scene, node) = (&mut rig.scene, NodeId::new(0));
        let mut name = String::from("squash");
        while scene.find_node(&name).is_some() {
            name.push('_');
        }
        let next = |id: NodeId| NodeId::new(id.index() + 1);
        scene.nodes.iter_mut().for_each(|child| child.parent = Some(child.parent.map_or(node, next)));
        scene.nodes.insert(0, Node::new(name, None, Transform::IDENTITY));

        let joints = scene.skins.iter_mut().flat_map(|skin| &mut skin.joints);
        let keyed = scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks).map(|track| &mut track.node);
        let legs = rig.legs.iter_mut().flat_map(|leg| [&mut leg.hip, &mut leg.foot].into_iter().chain(&mut leg.toe));
        let chains = rig.chains.iter_mut().flat_map(|chain| &mut chain.joints);
        joints.chain(keyed).chain(legs).chain(chains).for_each(|id| *id = next(*id));
        Self { node }
    }

    /// What moves the rig within its squash.
    pub(super) fn handles(self, rig: &Rig) -> Handles {
        Handles::level_with(&rig.scene, NodeId::new(self.node.index() + 1))
    }

    /// The factors along the rig's axes that multiply its height by `stature` and keep its volume.
    pub(crate) fn scale(stature: f64) -> DVec3 {
        let stature = stature.max(LEAST_FACTOR);
        DVec3::splat(stature.sqrt().recip()).with_y(stature)
    }

    /// Scales the whole rig about a point that stays still.
    pub(crate) fn squash(self, pose: &mut Pose, stature: f64, about: DVec3) {
        let scale = Self::scale(stature);
        pose[self.node] = Transform { translation: about - scale * about, scale, ..Transform::IDENTITY };
    }
}
