//! Changing a node, or a whole rig, by an amount that is given in the rig's axes.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use stride_scene::{NodeId, Pose, Scene, Transform};

/// The space of a node's parent, which may be scaled or mirrored, as seen from the rig's.
#[derive(Clone, Copy)]
pub struct ParentSpace {
    to_rig: DAffine3,
    from_rig: DAffine3,
    rotation: DQuat,
    is_mirrored: bool,
}

impl ParentSpace {
    /// That of a node in a pose.
    pub fn of(node: NodeId, scene: &Scene, pose: &Pose) -> Self {
        Self::new(scene[node].parent.map_or(DAffine3::IDENTITY, |parent| pose.world_of(scene, parent)))
    }

    /// From the parent's matrix.
    pub fn new(to_rig: DAffine3) -> Self {
        let split = Transform::from_matrix(to_rig);
        // Below a parent that is scaled to nothing, one answer is as good as another.
        let is_flat = !to_rig.matrix3.determinant().is_normal();
        let from_rig = if is_flat { DAffine3::IDENTITY } else { to_rig.inverse() };
        Self { to_rig, from_rig, rotation: split.rotation, is_mirrored: split.scale.x < 0.0 }
    }

    /// The local form of a point in the rig.
    pub fn point(&self, in_rig: DVec3) -> DVec3 {
        self.from_rig.transform_point3(in_rig)
    }

    /// The local form of an offset in the rig's axes.
    pub fn offset(&self, in_rig: DVec3) -> DVec3 {
        self.from_rig.transform_vector3(in_rig)
    }

    /// The local form of a turn about the rig's axes, to go before a node's own rotation.
    pub fn turn(&self, in_rig: DQuat) -> DQuat {
        let turn = self.rotation.inverse() * in_rig * self.rotation;
        if self.is_mirrored { DQuat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w) } else { turn }
    }

    /// The transform, of a given scale, that has a node where a matrix in the rig does.
    pub fn local(&self, in_rig: DAffine3, scale: DVec3) -> Transform {
        let unscaled = self.from_rig * in_rig * DAffine3::from_scale(scale.signum());
        Transform { scale, ..Transform::from_matrix(unscaled) }
    }

    /// A node's transform once it has been turned about the rig's origin and then shifted.
    pub fn carry(&self, local: Transform, turn: DQuat, shift: DVec3) -> Transform {
        let translation = self.point(turn * self.to_rig.transform_point3(local.translation) + shift);
        Transform { translation, rotation: self.turn(turn) * local.rotation, ..local }
    }
}

/// The nodes that must move for a whole rig to. A skinned mesh follows its joints, so its own node is not among them
/// unless others hang from it.
#[derive(Clone, Debug, Default)]
pub struct Handles(Vec<NodeId>);

impl Handles {
    /// Its roots.
    pub fn of(scene: &Scene) -> Self {
        Self::below(scene, &[])
    }

    /// A bone, and whatever hangs beside it or beside its ancestors, which all stay where they are.
    pub fn level_with(scene: &Scene, bone: NodeId) -> Self {
        Self::below(scene, &scene.ancestors(bone).collect::<Vec<_>>())
    }

    /// Whatever hangs from some nodes or beside them, which all stay where they are.
    pub fn below(scene: &Scene, staying: &[NodeId]) -> Self {
        let children = scene.children();
        let is_top = |node: NodeId| {
            !staying.contains(&node) && scene[node].parent.is_none_or(|parent| staying.contains(&parent))
        };
        let follows_joints = |node: NodeId| scene[node].skin.is_some() && children[node.index()].is_empty();
        Self(scene.node_ids().filter(|&node| is_top(node) && !follows_joints(node)).collect())
    }

    /// Just these, of which none is below another.
    pub fn these(nodes: &[NodeId]) -> Self {
        Self(nodes.into())
    }

    /// Parents first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().copied()
    }

    /// Turns the rig about its origin, and then shifts it.
    pub fn carry(&self, scene: &Scene, pose: &mut Pose, turn: DQuat, shift: DVec3) {
        for &node in &self.0 {
            let local = pose[node];
            pose[node] = match scene[node].parent {
                Some(_) => ParentSpace::of(node, scene, pose).carry(local, turn, shift),
                None => Transform {
                    translation: turn * local.translation + shift,
                    rotation: turn * local.rotation,
                    ..local
                },
            };
        }
    }
}

/// Where something is, and how it is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// Of its joint.
    pub position: DVec3,
    /// About its joint.
    pub rotation: DQuat,
}

/// The rotation of [`Transform::from_matrix`], found more quickly for a joint that is scaled evenly, as nearly all are.
pub fn rotation_of(matrix: &DAffine3) -> DQuat {
    /// How far stored scales are from even, as a share of their squares, through rounding alone.
    const ROUNDING: f64 = 1e-4;
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
    let square = z.length_squared();
    let scale = square.sqrt();
    let errors = DVec3::new(x.length_squared() - square, y.length_squared() - square, x.dot(y)).abs()
        + (x.cross(y) - z * scale).abs();
    match errors.element_sum() < ROUNDING * square {
        true => renormalized(DQuat::from_mat3(&(matrix.matrix3 * scale.recip()))),
        false => Transform::from_matrix(*matrix).rotation,
    }
}

/// A quaternion that rounding has left a little off unit length, brought back with no root and no division.
#[inline]
pub fn renormalized(rotation: DQuat) -> DQuat {
    /// One step of Newton's method leaves the square of an error, which from this is less than any key shows.
    const SLIGHT: f64 = 1e-4;
    let excess = rotation.length_squared() - 1.0;
    if excess.abs() < SLIGHT { rotation * (1.0 - excess / 2.0) } else { rotation.normalize() }
}

/// The angle of a rotation about +Y, whatever else it does.
pub fn yaw_of(rotation: DQuat) -> f64 {
    2.0 * libm::atan2(rotation.y * rotation.w.signum(), rotation.w.abs())
}

/// The turn by [`yaw_of`] a rotation, found with no trigonometry.
pub(crate) fn yaw_part(rotation: DQuat) -> DQuat {
    let half = (DVec2::new(rotation.w, rotation.y) * rotation.w.signum()).normalize_or(DVec2::X);
    DQuat::from_xyzw(0.0, half.y, 0.0, half.x)
}

/// A turn about a unit axis, made more quickly for the slight angles that most joints take in most frames.
#[inline]
pub(crate) fn turn_about(axis: DVec3, angle: f64) -> DQuat {
    /// Up to this, in radians, four terms of each series are true to a billionth.
    const SLIGHT: f64 = 0.5;
    if angle.abs() > SLIGHT {
        return DQuat::from_axis_angle(axis, angle);
    }
    let (half, square) = (angle / 2.0, angle * angle / 4.0);
    let series = |[second, third, fourth]: [f64; 3]| {
        1.0 - square * (second.recip() - square * (third.recip() - square * fourth.recip()))
    };
    DQuat::from_vec4((axis * half * series([6.0, 120.0, 5040.0])).extend(series([2.0, 24.0, 720.0])))
}

#[cfg(test)]
mod tests {
    use stride_scene::{Node, SkinId};

    use super::*;

    #[test]
    fn a_rotation_is_found_under_any_scale() {
        let rotation = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 2.1);
        for scale in [[1.0; 3], [0.01; 3], [1.0, 2.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, 0.0]] {
            let matrix = Transform { rotation, scale: scale.into(), ..Transform::IDENTITY }.matrix();
            assert!(rotation_of(&matrix).dot(rotation).abs() > 1.0 - 1e-12, "{scale:?}");
        }
    }

    #[test]
    fn the_quick_turns_are_the_true_ones() {
        for angle in (-30..=30).map(|tenths| f64::from(tenths) / 10.0) {
            let yaw = DQuat::from_rotation_y(angle);
            assert!(turn_about(DVec3::Y, angle).abs_diff_eq(yaw, 1e-9), "{angle}");
            assert!(yaw_part(-yaw * DQuat::from_rotation_x(0.7)).abs_diff_eq(yaw, 1e-12), "{angle}");
        }
    }

    #[test]
    fn a_skinned_root_moves_only_if_others_hang_from_it() {
        let mut scene = Scene::default();
        let [alone, parent] = ["alone", "parent"].map(|name| {
            scene.add_node(Node { skin: Some(SkinId::new(0)), ..Node::new(name, None, Transform::IDENTITY) })
        });
        let child = scene.add_node(Node::new("child", Some(parent), Transform::from_translation(DVec3::Z)));
        let mut pose = Pose::rest(&scene);
        Handles::of(&scene).carry(&scene, &mut pose, DQuat::from_rotation_y(90_f64.to_radians()), DVec3::Y);
        assert_eq!(pose[alone], Transform::IDENTITY);
        assert!(pose.world_of(&scene, child).translation.abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 1e-12));
    }

    #[test]
    fn a_bone_below_a_scaled_and_mirrored_parent_moves_by_the_rigs_measure() {
        let mut scene = Scene::default();
        let odd = Transform { scale: DVec3::new(-0.01, 0.01, 0.01), ..Transform::IDENTITY };
        let armature = scene.add_node(Node::new("armature", None, odd));
        let hips = scene.add_node(Node::new("hips", Some(armature), Transform::from_translation(DVec3::Z * 100.0)));
        let mut pose = Pose::rest(&scene);
        Handles::level_with(&scene, hips).carry(
            &scene,
            &mut pose,
            DQuat::from_rotation_y(90_f64.to_radians()),
            DVec3::Y,
        );
        assert_eq!(pose[armature], odd);
        assert!(pose.world_of(&scene, hips).translation.abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 1e-12));
    }
}
