//! The ball rig.
//!
//! ```text
//! by scale:        root - cog - squash - stretch - rotor        (the skin follows the rotor)
//! by translation:  root - cog - rotor - corner_1 ... corner_4   (the skin follows the corners)
//! ```
//!
//! `top` and `bottom` are children of `cog` in both. The spin comes last, so it never turns the squash axis.

mod skin;

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_scene::{Node, NodeId, Pose, Scene, Transform};

use crate::problem::OrReport;
use crate::rig::stretch::{LEAST_FACTOR, scaling};
use crate::spec::SquashBy;
use crate::world::shapes;
use crate::{Problem, spec};

const DEFAULT_RADIUS: f64 = 0.5;
const DEFAULT_COLOR: [u8; 3] = [235, 90, 70];
/// A regular tetrahedron. Its faces touch a sphere whose radius is a third of a corner's distance.
const TETRAHEDRON: [[f64; 3]; 4] = [[1.0, 1.0, 1.0], [-1.0, 1.0, -1.0], [1.0, -1.0, -1.0], [-1.0, -1.0, 1.0]];

/// The controls of a ball rig.
pub(crate) struct Ball {
    pub(crate) radius: f64,
    pub(crate) cog: NodeId,
    pub(crate) rotor: NodeId,
    top: NodeId,
    bottom: NodeId,
    deformer: Deformer,
}

enum Deformer {
    /// `squash` takes the bounce's change of shape, and `stretch` that of the controls.
    Scale { squash: NodeId, stretch: NodeId },
    /// Each vertex is weighted by its barycentric coordinates, so skinning reproduces any affine map of the corners.
    Corners([NodeId; 4]),
}

/// A change of length along one axis, at constant volume.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Squash {
    /// Of unit length.
    pub(crate) axis: DVec3,
    pub(crate) factor: f64,
}

impl Squash {
    pub(crate) const NONE: Self = Self { axis: DVec3::Y, factor: 1.0 };

    pub(crate) fn matrix(self) -> DMat3 {
        scaling(self.axis, self.factor, self.factor.sqrt().recip())
    }

    /// Scales along +Y, and then turns +Y to the axis.
    fn transform(self) -> Transform {
        let across = self.factor.sqrt().recip();
        let (rotation, scale) =
            (DQuat::from_rotation_arc(DVec3::Y, self.axis), DVec3::new(across, self.factor, across));
        Transform { translation: DVec3::ZERO, rotation, scale }
    }
}

impl Ball {
    /// Adds the controls, and a sphere or the skin of the meshes that the scene has.
    pub(crate) fn build(ball: &spec::Ball, scene: &mut Scene, problems: &mut Vec<Problem>) -> Option<Self> {
        if scene.nodes.is_empty() {
            let radius = ball.radius.unwrap_or(DEFAULT_RADIUS);
            shapes::add_sphere(scene, "ball_mesh", radius, ball.color.unwrap_or(DEFAULT_COLOR));
        }
        if !scene.clips.is_empty() {
            let message = "a ball takes only the meshes of its file, so the file's clips are left out";
            problems.push(Problem::warning(ball.origin, "ball-drops-clips", message));
        }
        let hide = skin::Hide::take(scene, ball).or_report(problems)?;
        let (radius, up) = (hide.radius, DVec3::Y * hide.radius);
        // The root lies along the ground. Blender's FBX importer connects a bone to a parent that points at it, and
        // then ignores its translation.
        let lying = DQuat::from_rotation_x(FRAC_PI_2);
        let root = add_joint(scene, "root", None, DVec3::ZERO, lying);
        let cog = add_joint(scene, "cog", Some(root), lying.inverse() * up, lying.inverse());
        let mut joint =
            |name: &str, parent: NodeId, at: DVec3| add_joint(scene, name, Some(parent), at, DQuat::IDENTITY);
        let (top, bottom) = (joint("top", cog, up), joint("bottom", cog, -up));
        let (rotor, deformer) = if ball.squash_by == SquashBy::Scale {
            let squash = joint("squash", cog, DVec3::ZERO);
            let stretch = joint("stretch", squash, DVec3::ZERO);
            let rotor = joint("rotor", stretch, DVec3::ZERO);
            hide.bind(scene, |_| [(rotor, 1.0)]);
            (rotor, Deformer::Scale { squash, stretch })
        } else {
            let rotor = joint("rotor", cog, DVec3::ZERO);
            // A little over three times the reach, so that no weight is negative.
            let places = TETRAHEDRON.map(|corner| DVec3::from(corner).normalize() * 3.05 * hide.reach);
            let corners = [0, 1, 2, 3].map(|index| joint(&format!("corner_{}", index + 1), rotor, places[index]));
            let weight = |offset: DVec3, place: DVec3| 0.25 + 0.75 * offset.dot(place) / place.length_squared();
            hide.bind(scene, |point| [0, 1, 2, 3].map(|index| (corners[index], weight(point - up, places[index]))));
            (rotor, Deformer::Corners(corners))
        };
        Some(Self { radius, cog, rotor, top, bottom, deformer })
    }

    /// Shapes the ball from its controls, once every layer has moved them. `squashes` is empty, or has the bounce's
    /// for each pose, in the rig's axes.
    pub(crate) fn deform(&self, squashes: &[Squash], poses: &mut [Pose]) {
        let diameter = 2.0 * self.radius;
        for (frame, pose) in poses.iter_mut().enumerate() {
            let bounced = squashes.get(frame).copied().unwrap_or(Squash::NONE);
            let (top, bottom) = (pose[self.top].translation, pose[self.bottom].translation);
            let factor = (top.distance(bottom) / diameter).max(LEAST_FACTOR);
            let pulled = Squash { axis: (top - bottom).normalize_or(DVec3::Y), factor }.transform();
            let pulled = Transform { translation: top.midpoint(bottom), ..pulled };
            match self.deformer {
                Deformer::Scale { squash, stretch } => {
                    pose[squash] = bounced.transform();
                    let back = pose[squash].rotation.inverse();
                    let (translation, rotation) = (back * pulled.translation, back * pulled.rotation);
                    pose[stretch] = Transform { translation, rotation, ..pulled };
                }
                Deformer::Corners(corners) => self.move_corners(pose, corners, bounced, pulled),
            }
        }
    }

    fn move_corners(&self, pose: &mut Pose, corners: [NodeId; 4], bounced: Squash, pulled: Transform) {
        let rotor = pose[self.rotor];
        let map = rotor.matrix().inverse() * DAffine3::from_mat3(bounced.matrix()) * pulled.matrix() * rotor.matrix();
        // A rotor that is scaled to nothing shows nothing, wherever the corners are.
        for corner in corners.into_iter().filter(|_| map.is_finite()) {
            pose[corner].translation = map.transform_point3(pose[corner].translation);
            // Turning all four alike moves no vertex, and turns the normals.
            pose[corner].rotation = rotor.rotation.inverse() * pulled.rotation * rotor.rotation;
        }
    }
}

fn add_joint(scene: &mut Scene, name: &str, parent: Option<NodeId>, translation: DVec3, rotation: DQuat) -> NodeId {
    let rest = Transform { translation, rotation, ..Transform::IDENTITY };
    scene.add_node(Node { bone: true, ..Node::new(name, parent, rest) })
}
