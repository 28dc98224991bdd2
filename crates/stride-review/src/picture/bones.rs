//! Skeletons: as lines over a mesh, or as solids where there is no mesh.

use std::borrow::Cow;

use glam::{DAffine3, DVec3};
use stride_scene::{Bounds, NodeId, Pose, Scene};
use tiny_skia::{FillRule, LineCap, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::camera::PictureCamera;
use super::stage::StagePart;
use super::subject::PictureSubject;

/// The sRGB colours of bones on the left, in the middle and on the right.
const COLORS: [[u8; 3]; 3] = [[43, 125, 233], [120, 128, 140], [240, 110, 40]];

/// The links between a subject's joints.
pub(super) struct StickFigure(Vec<Stick>);

struct Stick {
    parent: NodeId,
    child: NodeId,
    color: [u8; 3],
}

/// A link at one moment.
pub(super) struct PosedLink {
    pub(super) head: DVec3,
    pub(super) tail: DVec3,
    color: [u8; 3],
}

impl StickFigure {
    pub(super) fn of(scene: &Scene, subject: &PictureSubject) -> Self {
        let mut is_joint: Vec<bool> = scene.nodes.iter().map(|node| node.bone).collect();
        for joint in scene.skins.iter().flat_map(|skin| &skin.joints) {
            is_joint[joint.index()] = true;
        }
        // A clip saved with no mesh has nothing to mark its joints in glTF.
        if !is_joint.iter().zip(&subject.members).any(|(joint, member)| joint & member) {
            is_joint.fill(true);
        }
        let is_shown = |id: &NodeId| is_joint[id.index()] && subject.members[id.index()];
        let rest = Pose::rest(scene).world(scene);
        let mut root_of: Vec<NodeId> = scene.node_ids().collect();
        let mut pairs = Vec::new();
        for child in scene.node_ids().filter(is_shown) {
            if let Some(parent) = scene[child].parent.filter(is_shown) {
                root_of[child.index()] = root_of[parent.index()];
                pairs.push((parent, child));
            }
        }

        let offset = |id: NodeId| rest[id.index()].translation - rest[root_of[id.index()].index()].translation;
        let margin = Bounds::of(pairs.iter().map(|&(_, id)| offset(id))).map_or(0.0, |all| 0.015 * all.size().length());
        let link = |&(parent, child): &(NodeId, NodeId)| {
            let left = offset(child).x;
            Stick { parent, child, color: COLORS[usize::from(left <= margin) + usize::from(left < -margin)] }
        };
        Self(pairs.iter().map(link).collect())
    }

    pub(super) fn bones(&self, world: &[DAffine3]) -> Vec<PosedLink> {
        let at = |id: NodeId| world[id.index()].translation;
        self.0.iter().map(|link| PosedLink { head: at(link.parent), tail: at(link.child), color: link.color }).collect()
    }
}

/// Each bone as the double pyramid that animators know. `size` is the whole skeleton's.
pub(super) fn solid(bones: &[PosedLink], size: f64) -> StagePart<'static> {
    let (mut triangles, mut colors) = (Vec::new(), Vec::new());
    for &PosedLink { head, tail, color } in bones {
        let Some(along) = (tail - head).try_normalize() else { continue };
        let (a, b) = along.any_orthonormal_pair();
        let radius = (0.2 * head.distance(tail)).min(0.02 * size);
        let ring = [a, b, -a, -b, a].map(|spoke| head.lerp(tail, 0.2) + spoke * radius);
        triangles.extend(ring.windows(2).flat_map(|side| [[head, side[1], side[0]], [tail, side[0], side[1]]]));
        colors.resize(3 * triangles.len(), super::paint::linear(color).extend(1.0).to_array());
    }
    let mut part = StagePart::of_triangles(&triangles);
    Cow::to_mut(&mut part.primitive).colors.push(colors);
    part
}

/// Draws bones over a frame, the nearest last.
pub(super) fn overlay(frame: &mut Pixmap, bones: &[PosedLink], camera: &PictureCamera) {
    let mut seen: Vec<_> =
        bones.iter().map(|bone| (camera.project(bone.head), camera.project(bone.tail), bone)).collect();
    seen.retain(|(head, tail, _)| head.z.min(tail.z) >= camera.near);
    seen.sort_by(|a, b| b.1.z.total_cmp(&a.1.z));
    for (head, tail, bone) in seen {
        let (head, tail, mut line) =
            (camera.foreshorten(head).as_vec3(), camera.foreshorten(tail).as_vec3(), PathBuilder::new());
        line.move_to(head.x, head.y);
        line.line_to(tail.x, tail.y);
        let Some(line) = line.finish() else { continue };
        for (width, [red, green, blue]) in [(3.2, [255; 3]), (1.8, bone.color)] {
            let mut paint = Paint::default();
            paint.set_color_rgba8(red, green, blue, 255);
            let stroke = Stroke { width, line_cap: LineCap::Round, ..Stroke::default() };
            frame.stroke_path(&line, &paint, &stroke, Transform::identity(), None);
            if let Some(joint) = PathBuilder::from_circle(tail.x, tail.y, 0.5 * width + 1.2) {
                frame.fill_path(&joint, &paint, FillRule::Winding, Transform::identity(), None);
            }
        }
    }
}
