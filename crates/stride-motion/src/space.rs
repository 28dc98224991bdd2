//! Changing a node by an amount that is given in the rig's axes.

use glam::{DAffine3, DQuat, DVec3};
use stride_scene::{NodeId, Pose, Scene, Transform};

/// The space of a node's parent, which may be scaled or mirrored, as seen from the rig's.
#[derive(Clone, Copy)]
pub(crate) struct ParentSpace {
    to_rig: DAffine3,
    from_rig: DAffine3,
    rotation: DQuat,
    is_mirrored: bool,
}

impl ParentSpace {
    pub(crate) fn of(node: NodeId, scene: &Scene, pose: &Pose) -> Self {
        Self::new(scene[node].parent.map_or(DAffine3::IDENTITY, |parent| pose.world_of(scene, parent)))
    }

    pub(crate) fn new(to_rig: DAffine3) -> Self {
        let split = Transform::from_matrix(to_rig);
        // Below a parent that is scaled to nothing, one answer is as good as another.
        let is_flat = !to_rig.matrix3.determinant().is_normal();
        let from_rig = if is_flat { DAffine3::IDENTITY } else { to_rig.inverse() };
        Self { to_rig, from_rig, rotation: split.rotation, is_mirrored: split.scale.x < 0.0 }
    }

    /// The local form of a point in the rig.
    pub(crate) fn point(&self, in_rig: DVec3) -> DVec3 {
        self.from_rig.transform_point3(in_rig)
    }

    /// The local form of an offset in the rig's axes.
    pub(crate) fn offset(&self, in_rig: DVec3) -> DVec3 {
        self.from_rig.transform_vector3(in_rig)
    }

    /// The local form of a turn about the rig's axes, to go before a node's own rotation.
    pub(crate) fn turn(&self, in_rig: DQuat) -> DQuat {
        let turn = self.rotation.inverse() * in_rig * self.rotation;
        if self.is_mirrored { DQuat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w) } else { turn }
    }

    /// A node's transform once it has been turned about the rig's origin and then shifted.
    pub(crate) fn carry(&self, local: Transform, turn: DQuat, shift: DVec3) -> Transform {
        let translation = self.point(turn * self.to_rig.transform_point3(local.translation) + shift);
        Transform { translation, rotation: self.turn(turn) * local.rotation, ..local }
    }
}
