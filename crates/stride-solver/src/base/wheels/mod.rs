//! Bones that roll: the body is set on its wheels, and each wheel is steered and spun by its own track.

mod chassis;
mod rolling;
mod width;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use stride_motion::bend::leans;
use stride_motion::space::ParentSpace;
use stride_scene::notes::WheelNote;
use stride_scene::{Bounds, NodeId, Pose, Scene};

use self::chassis::{Chassis, Seating};
use self::rolling::Rolling;
use crate::base::hitch::{Coupling, Hitch};
use crate::base::road::Road;
use crate::base::{Spin, Staging, Timeline};
use crate::problem::OrReport;
use crate::rig::Rig;
use crate::{Origin, Problem, spec};

/// The slip that closing a loop may cost without a warning.
const UNSEEN_SLIP: f64 = 0.05;
/// An axle whose height is this share of its length is upright.
const UPRIGHT: f64 = 0.9;

/// A wheel at rest, in the rig's space.
struct WheelAtRest {
    origin: Origin,
    node: NodeId,
    hub: DVec3,
    radius: f64,
    axle: DVec3,
    steer: bool,
}

/// Sets the body on its wheels, and rolls them.
pub(super) fn roll(staging: &Staging, hitch: Option<&Hitch>, timeline: &mut Timeline, problems: &mut Vec<Problem>) {
    let (scene, travel) = (&staging.rig.scene, staging.travel);
    let wheels = wheels(staging.rig, staging.actor, problems);
    if wheels.is_empty() {
        return;
    }
    let Timeline { poses, spins, .. } = timeline;
    let (road, chassis) = (Road::new(staging.ground, travel), Chassis::new(scene, &wheels));
    let seating =
        |(frame, spot)| chassis.seating(&road, travel.time(frame), spot, hitch.and_then(|it| it.coupling(frame)));
    let mut seatings: Vec<Seating> = travel.frames.iter().enumerate().map(seating).collect();
    if let Some(lean) = &staging.actor.lean {
        let angles = leans(travel, staging.shot.gravity, lean.amount);
        seatings.iter_mut().zip(angles).for_each(|(seating, angle)| chassis.lean(seating, angle));
    }
    for ((pose, seating), spot) in poses.iter_mut().zip(&seatings).zip(&travel.frames) {
        let body = spot.matrix().inverse() * seating.body * seating.sway;
        staging.rig.handles.carry(scene, pose, DQuat::from_mat3(&body.matrix3), body.translation);
    }
    let mut worst = (0.0, wheels[0].origin);
    for (index, wheel) in wheels.iter().enumerate() {
        let mut rolling = Rolling::new(wheel, index, &seatings, travel.looping);
        let slip = if travel.looping { rolling.close() } else { 0.0 };
        worst = if slip > worst.0 { (slip, wheel.origin) } else { worst };
        for ((pose, seating), spot) in poses.iter_mut().zip(&seatings).zip(&travel.frames) {
            let (from_world, parent) = (spot.matrix().inverse(), ParentSpace::of(wheel.node, scene, pose));
            pose[wheel.node].translation = parent.point(from_world.transform_point3(seating.hubs[index]));
            if seating.sway != DAffine3::IDENTITY {
                let body = from_world * seating.body;
                let upright = DQuat::from_mat3(&(body * (body * seating.sway).inverse()).matrix3);
                pose[wheel.node].rotation = parent.turn(upright) * pose[wheel.node].rotation;
            }
        }
        spins.push(wheel.turn(scene, &rolling, poses));
    }
    if worst.0 > UNSEEN_SLIP {
        let message = format!("this wheel slips by {:.0}% to end the loop on a whole turn", 100.0 * worst.0);
        let problem = Problem::warning(worst.1, "wheel-slips", message);
        problems.push(problem.hint("make the loop longer, or its distance a multiple of 2 * pi * radius"));
    }
    timeline.wheels.extend(wheels.iter().map(|wheel| (wheel.node, WheelNote { radius: wheel.radius })));
}

/// The ground point midway between its unsteered wheels at rest, if it has wheels.
pub(super) fn anchor(rig: &Rig, actor: &spec::Actor) -> Option<DVec3> {
    let wheels = wheels(rig, actor, &mut Vec::new());
    (!wheels.is_empty()).then(|| Chassis::new(&rig.scene, &wheels).anchor)
}

/// Where that point is at each frame, if the body has wheels and hangs from these couplings.
pub(super) fn anchors(staging: &Staging, couplings: impl Iterator<Item = Coupling>) -> Option<Vec<DVec3>> {
    let (wheels, travel) = (wheels(staging.rig, staging.actor, &mut Vec::new()), staging.travel);
    let (road, chassis) = (Road::new(staging.ground, travel), Chassis::new(&staging.rig.scene, &wheels));
    let anchor = |((frame, spot), coupling)| {
        chassis.seating(&road, travel.time(frame), spot, Some(coupling)).body.transform_point3(chassis.anchor)
    };
    (!wheels.is_empty()).then(|| travel.frames.iter().enumerate().zip(couplings).map(anchor).collect())
}

/// The radius of the largest wheel, and the distance from the last axle to the first.
pub(super) fn sizes(rig: &Rig, actor: &spec::Actor) -> Option<(f64, f64)> {
    let wheels = wheels(rig, actor, &mut Vec::new());
    let hubs = Bounds::of(wheels.iter().map(|wheel| wheel.hub))?;
    Some((wheels.iter().map(|wheel| wheel.radius).fold(0.0, f64::max), hubs.size().z))
}

/// The actor's sound wheels, parents first.
fn wheels(rig: &Rig, actor: &spec::Actor, problems: &mut Vec<Problem>) -> Vec<WheelAtRest> {
    let mut wheels: Vec<WheelAtRest> = Vec::new();
    for declared in &actor.wheels {
        let Some(wheel) = WheelAtRest::new(rig, declared).or_report(problems) else { continue };
        if wheels.iter().any(|other| other.node == wheel.node) {
            problems.push(Problem::error(wheel.origin, format!("'{}' is already a wheel", declared.bone.text)));
        } else {
            wheels.push(wheel);
        }
    }
    wheels.sort_by_key(|wheel| wheel.node);
    wheels
}

impl WheelAtRest {
    fn new(rig: &Rig, wheel: &spec::Wheel) -> Result<Self, Problem> {
        let (node, origin, name) = (rig.bone(&wheel.bone)?, wheel.bone.origin, &wheel.bone.text);
        let world = Pose::rest(&rig.scene).world_of(&rig.scene, node);
        let radius = wheel.radius.unwrap_or(world.translation.y);
        if radius < 1e-6 {
            let problem = Problem::error(origin, format!("'{name}' is not above the ground, so its radius is unknown"));
            return Err(problem.hint("give the wheel a `radius`, or put its joint at the hub"));
        }
        if wheel.axle.y.abs() > UPRIGHT {
            let problem = Problem::error(origin, format!("the axle of '{name}' is upright, so it cannot roll"));
            return Err(problem.hint("`axle` is an axis of the rig, not of the bone: x for a rig that faces +z"));
        }
        if !world.inverse().is_finite() {
            return Err(Problem::error(origin, format!("'{name}' is scaled to nothing, so it cannot roll")));
        }
        Ok(Self { origin, node, hub: world.translation, radius, axle: wheel.axle, steer: wheel.steer })
    }

    /// Steers and spins it, on top of how the body has turned it.
    fn turn(&self, scene: &Scene, rolling: &Rolling, poses: &mut [Pose]) -> Spin {
        let from_rig = Pose::rest(scene).world_of(scene, self.node).matrix3.inverse();
        // The node's own scale comes before its turn, and in a mirrored space a turn runs the other way.
        let from_rig = DMat3::from_diagonal(scene[self.node].rest.scale) * from_rig;
        let [up, axle] =
            [DVec3::Y, self.axle].map(|axis| (from_rig * axis).normalize() * from_rig.determinant().signum());
        let mut angle = 0.0;
        for (frame, (pose, &steering)) in poses.iter_mut().zip(&rolling.steering).enumerate() {
            pose[self.node].rotation *= DQuat::from_axis_angle(up, steering) * DQuat::from_axis_angle(axle, angle);
            angle += rolling.turns.get(frame).unwrap_or(&0.0);
        }
        Spin { node: self.node, turns: rolling.turns.iter().map(|&turn| axle * turn).collect() }
    }
}
