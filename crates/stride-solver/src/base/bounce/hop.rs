//! A character that bounces: it stays on its feet, and is carried by the ball that it would stand in.

use glam::{DQuat, DVec3, Vec3Swizzles};
use stride_motion::space::Placement;
use stride_scene::Pose;

use super::plan::{Bouncing, Flightpath, Phase};
use super::shape::Form;
use crate::base::Timeline;
use crate::rig::Rig;
use crate::rig::figure::SquashNode;

/// The radius of the ball for a bare skeleton or a flat rig, in metres.
const LEAST_RADIUS: f64 = 0.01;
/// Flesh in this lowest share of the rig's height is kept out of the ground.
const LOW: f64 = 0.15;

/// Of the largest ball that fits in the rig.
pub(super) fn radius(rig: &Rig) -> f64 {
    rig.bounds.map_or(0.0, |bounds| bounds.size().min_element() / 2.0).max(LEAST_RADIUS)
}

/// Sets the timeline's carriage and statures from the ball's shapes.
pub(super) fn carry(rig: &Rig, flightpath: &Flightpath, phases: &[Phase], shapes: &[Form], timeline: &mut Timeline) {
    let (travel, underside, low) = (flightpath.travel, rig.underside(), low_flesh(rig));
    let stops = stops(phases, travel.duration());
    for (frame, (shape, spot)) in shapes.iter().zip(&travel.frames).enumerate() {
        let (time, up, stature) = (travel.time(frame), shape.up, shape.squash.factor);
        let behind = flightpath.place(halting(&stops, time)) - flightpath.place(time);
        let along_ground = DVec3::new(behind.x, -behind.dot(up.xz()) / up.y, behind.y);
        let feet = shape.center + along_ground - up * (shape.squash.matrix() * up).length() * flightpath.radius;

        // The squash is upright, and would flatten a tilt that did not allow for it.
        let scale = SquashNode::scale(stature);
        let rotation = DQuat::from_rotation_arc(DVec3::Y, (spot.rotation().inverse() * up * scale).normalize());
        let depth = |point: &DVec3| {
            let point = feet + spot.rotation() * (scale * (rotation * (point - underside)));
            flightpath.road.height(time, point.xz()) - point.y
        };
        // Anything deeper is a wall, and no reason to rise.
        let lift = low.iter().map(depth).filter(|&depth| depth < flightpath.radius).fold(0.0, f64::max);
        let position = spot.matrix().inverse().transform_point3(feet + DVec3::Y * lift) - rotation * underside;
        timeline.carriage.push(Placement { position, rotation });
        timeline.statures.push(stature);
    }
}

fn low_flesh(rig: &Rig) -> Vec<DVec3> {
    let Some(bounds) = rig.bounds else { return Vec::new() };
    let world = Pose::rest(&rig.scene).world(&rig.scene);
    let points = rig.flesh().values().flat_map(|flesh| flesh.points(&world));
    points.filter(|point| point.y < bounds.min.y + LOW * bounds.size().y).collect()
}

/// Feet cannot roll, so the character stands still through each impact and makes up for it in the air. These are
/// pairs of a time and the time whose place it has then.
fn stops(phases: &[Phase], duration: f64) -> Vec<(f64, f64)> {
    let mut stops = vec![(0.0, 0.0)];
    for phase in phases {
        if let Bouncing::Impact(impact) = phase.motion {
            stops.extend([(impact.start, impact.deepest), (phase.end, impact.deepest)]);
        }
    }
    let (last, place) = stops[stops.len() - 1];
    // It has caught up by the end of a loop, or soon after its last landing.
    stops.push(if last < duration { (duration, duration) } else { (last + 1.0, place) });
    stops
}

fn halting(stops: &[(f64, f64)], time: f64) -> f64 {
    let next = stops.partition_point(|stop| stop.0 <= time).clamp(1, stops.len() - 1);
    let ((from, was), (to, will_be)) = (stops[next - 1], stops[next]);
    was + (will_be - was) * (time - from) / (to - from).max(f64::MIN_POSITIVE)
}
