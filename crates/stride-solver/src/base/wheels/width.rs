//! The width of wheels: those that are too wide to touch the ground at one point, and how a tyre stands when it leans.

use glam::{DVec2, DVec3};
use stride_scene::{Pose, Scene};

use super::WheelAtRest;

/// Only what is beyond this share of the radius counts: the tread, and not a pedal or a hub cap.
const TREAD: f64 = 0.9;

/// The part of a wheel that meets the ground.
pub(super) struct Tread {
    /// Of the circles on which it touches. Most wheels have one, their hub. A roller, or one node that holds both
    /// wheels of an axle, has one near each end, so that the body rolls with the ground.
    pub(super) centers: Vec<DVec3>,
    /// Its outline, from the crown to the edge: how far from the axle, and how far along it.
    outline: Vec<DVec2>,
}

impl Tread {
    /// One for each wheel.
    pub(super) fn of_all(scene: &Scene, wheels: &[WheelAtRest]) -> Vec<Self> {
        let pose = Pose::rest(scene);
        let world = pose.world(scene);
        let surfaces: Vec<_> = scene.node_ids().map(|node| (node, scene.surface(node, &pose, &world))).collect();
        let tread = |wheel: &WheelAtRest| {
            let (turning, mut offsets) = (scene.below(&[wheel.node]), Vec::new());
            for (node, (primitive, points)) in
                surfaces.iter().flat_map(|(node, parts)| parts.iter().map(move |part| (*node, part)))
            {
                let turns = |vertex: usize| match scene[node].skin {
                    Some(skin) => (primitive.influences.of(vertex))
                        .any(|(joint, weight)| weight > 0.5 && turning[scene[skin].joints[joint].index()]),
                    None => turning[node.index()],
                };
                let own =
                    points.iter().enumerate().filter(|&(vertex, _)| turns(vertex)).map(|(_, point)| point - wheel.hub);
                offsets.extend(
                    own.map(|it| DVec2::new(it.reject_from_normalized(wheel.axle).length(), it.dot(wheel.axle))),
                );
            }
            Self::new(wheel, offsets)
        };
        wheels.iter().map(tread).collect()
    }

    fn new(wheel: &WheelAtRest, mut outline: Vec<DVec2>) -> Self {
        outline.retain(|point| point.x > TREAD * wheel.radius);
        let [left, right] = [1.0, -1.0].map(|side| outline.iter().map(|point| side * point.y).fold(0.0, f64::max));
        let half = wheel.axle * left.min(right);
        let centers =
            if half.length() > wheel.radius { vec![wheel.hub - half, wheel.hub + half] } else { vec![wheel.hub] };

        // The wheel stands on its radius, whatever its mesh's is.
        let crown = outline.iter().map(|point| point.x).fold(0.0, f64::max);
        outline.iter_mut().for_each(|point| *point = DVec2::new(point.x - crown + wheel.radius, point.y.abs()));
        outline.push(DVec2::X * wheel.radius);
        outline.sort_by(|a, b| b.x.total_cmp(&a.x));
        outline.dedup_by(|next, kept| next.y <= kept.y);
        Self { centers, outline }
    }

    /// The point of its outline that is lowest when it leans by an angle, on the side that it leans to.
    pub(super) fn touching(&self, lean: f64) -> DVec2 {
        let down = DVec2::from_angle(lean.abs());
        let lowest = self.outline.iter().max_by(|a, b| a.dot(down).total_cmp(&b.dot(down)));
        lowest.copied().unwrap_or_default() * DVec2::new(1.0, lean.signum())
    }
}
