//! Wheels that are too wide to touch the ground at one point.

use glam::DVec3;
use stride_scene::{Pose, Scene};

use super::Wheel;

/// Only what is beyond this share of the radius counts: the tread, and not a pedal or a hub cap.
const TREAD: f64 = 0.9;

/// For each wheel, the centres of the circles on which it touches the ground. Most have one, their hub. A roller, or
/// one node that holds both wheels of an axle, has one near each end, so that the body rolls with the ground.
pub(super) fn tyres(scene: &Scene, wheels: &[Wheel]) -> Vec<Vec<DVec3>> {
    let pose = Pose::rest(scene);
    let world = pose.world(scene);
    let surfaces: Vec<_> = scene.node_ids().map(|node| (node, scene.surface(node, &pose, &world))).collect();
    let tyres = |wheel: &Wheel| {
        let turning = scene.below(&[wheel.node]);
        let (mut left, mut right) = (0.0_f64, 0.0_f64);
        for (node, (primitive, points)) in
            surfaces.iter().flat_map(|(node, parts)| parts.iter().map(move |part| (*node, part)))
        {
            let turns = |vertex: usize| match scene[node].skin {
                Some(skin) => (primitive.influences.of(vertex))
                    .any(|(joint, weight)| weight > 0.5 && turning[scene[skin].joints[joint].index()]),
                None => turning[node.index()],
            };
            let offsets =
                points.iter().enumerate().filter(|&(vertex, _)| turns(vertex)).map(|(_, point)| point - wheel.hub);
            for offset in
                offsets.filter(|offset| offset.reject_from_normalized(wheel.axle).length() > TREAD * wheel.radius)
            {
                (left, right) = (left.max(offset.dot(wheel.axle)), right.max(-offset.dot(wheel.axle)));
            }
        }
        let half = wheel.axle * left.min(right);
        if half.length() > wheel.radius { vec![wheel.hub - half, wheel.hub + half] } else { vec![wheel.hub] }
    };
    wheels.iter().map(tyres).collect()
}
