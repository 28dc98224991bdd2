//! Looking at something: chest, neck and head share the turn, within a body's limits.

use std::f64::consts::PI;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_anatomy::Body;
use stride_scene::{NodeId, Pose, Scene};

use crate::posed::{Posed, matrices, with_ancestors};
use crate::signal::{blur, smoothstep};

/// A turn of the head takes twice this, in seconds.
pub const GLANCE: f64 = 0.3;
/// As far as a head turns to the side, up and down, in radians.
const MOST_ASIDE: f64 = 1.75;
const MOST_UP: f64 = 0.9;
const MOST_DOWN: f64 = 1.1;
/// Something that is within this of straight behind, in radians, is let go of, or the head would whip across.
const BEHIND: f64 = 0.7;
/// The shares of a turn aside and of a nod that an upright spine takes, and that a neck takes of the rest.
const SPINE: [f64; 2] = [0.3, 0.12];
const NECK: f64 = 0.5;
/// The neck of a lying body is longer, and takes this share.
const LONG_NECK: f64 = 0.7;

/// The joints that turn a head.
pub struct Gaze {
    /// From the waist up, each with its shares of a turn aside and of a nod. The head takes what is left.
    joints: Vec<(NodeId, DVec2)>,
    head: NodeId,
    /// The way that the face points, in the head's own space.
    face: DVec3,
    /// All that the head's place depends on.
    nodes: Vec<NodeId>,
}

impl Gaze {
    /// None if there is no head that can turn without the whole body.
    pub fn new(scene: &Scene, body: &Body) -> Option<Self> {
        let head = body.head?;
        let nodes = with_ancestors(scene, [head]);
        let holding = with_ancestors(scene, body.legs.iter().map(|leg| leg.hip()).chain([body.root]));
        let free = |joints: &[NodeId]| -> Vec<NodeId> {
            joints.iter().copied().filter(|joint| nodes.contains(joint) && !holding.contains(joint)).collect()
        };
        let (spine, neck) = (free(if body.upright { body.spine() } else { &[] }), free(&body.neck));
        let of_spine = if spine.is_empty() { DVec2::ZERO } else { SPINE.into() };
        let of_neck = (1.0 - of_spine) * if body.upright { NECK } else { LONG_NECK };
        let shared = |joints: &[NodeId], share: DVec2| -> Vec<_> {
            joints.iter().map(|&joint| (joint, share / joints.len() as f64)).collect()
        };
        let joints = [shared(&spine, of_spine), shared(&neck, of_neck)].concat();
        let face = body.stand.world_of(scene, head).inverse().transform_vector3(body.forward);
        (face.is_finite() && !holding.contains(&head)).then_some(Self { joints, head, face, nodes })
    }

    /// Turns the head toward a point in each pose, which faces +Z. With none, it is left as it is.
    pub fn look(&self, scene: &Scene, poses: &mut [Pose], targets: &[Option<DVec3>], fps: f64) {
        let wanted = |(pose, target): (&Pose, &Option<DVec3>)| {
            let Some(target) = target else { return DVec3::ZERO };
            let [aside, up] = bearing(target - pose.world_of(scene, self.head).translation).to_array();
            DVec3::new(aside.clamp(-MOST_ASIDE, MOST_ASIDE), up.clamp(-MOST_DOWN, MOST_UP), 1.0)
                * smoothstep((PI - aside.abs()) / BEHIND)
        };
        let wanted = blur(&poses.iter().zip(targets).map(wanted).collect::<Vec<_>>(), (GLANCE * fps) as usize);
        let mut world = matrices(scene);
        for (pose, wanted) in poses.iter_mut().zip(wanted).filter(|(_, wanted)| wanted.z > 1e-9) {
            let mut posed = Posed::new(scene, pose, &mut world, &self.nodes);
            let facing = |posed: &Posed| bearing(posed.world[self.head.index()].transform_vector3(self.face));
            let goal = facing(&posed) * (1.0 - wanted.z) + wanted.xy();
            let whole = goal - facing(&posed);
            for &(joint, share) in &self.joints {
                posed.turn(joint, turn(facing(&posed).x, whole * share));
                posed.update(&self.nodes);
            }
            posed.turn(self.head, turn(facing(&posed).x, goal - facing(&posed)));
        }
    }
}

/// How far a direction is to the left of +Z, and above the level.
fn bearing(way: DVec3) -> DVec2 {
    DVec2::new(libm::atan2(way.x, way.z), libm::atan2(way.y, way.xz().length()))
}

/// What changes a bearing, from one that is `aside` to the left.
fn turn(aside: f64, change: DVec2) -> DQuat {
    DQuat::from_rotation_y(aside + change.x) * DQuat::from_rotation_x(-change.y) * DQuat::from_rotation_y(-aside)
}
