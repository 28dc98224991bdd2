//! Falling and rebounding. The actor decides where the ball is in plan, and this decides the rest.

mod hop;
mod plan;
mod shape;

use glam::{DQuat, DVec3};
use stride_motion::space::ParentSpace;
use stride_motion::travel::Travel;
use stride_scene::Pose;

use self::plan::Flightpath;
pub(crate) use self::plan::seconds;
use self::shape::Form;
use crate::base::road::Road;
use crate::base::{Spin, Staging, Timeline};
use crate::rig::ball::Squash;
use crate::{Problem, spec};

/// Moves a ball's cog and turns its rotor, or carries any other rig as a whole.
pub(super) fn apply(staging: &Staging, bounce: &spec::Bounce, timeline: &mut Timeline, problems: &mut Vec<Problem>) {
    let Staging { rig, travel, .. } = *staging;
    if rig.ball.is_none() && bounce.roll == Some(true) {
        let hint = "leave out `roll`, or add `ball {}` to the rig, which keeps its meshes and not its skeleton";
        problems.push(Problem::error(bounce.origin, "only a ball rig can roll").hint(hint));
    }
    if travel.looping && bounce.restitution < 1.0 && bounce.height > 0.0 {
        let problem = Problem::warning(bounce.origin, "bounce-does-not-loop", "a bounce that dies down cannot loop");
        problems.push(problem.hint("write `restitution: 100%`"));
    }
    let radius = rig.ball.as_ref().map_or_else(|| hop::radius(rig), |ball| ball.radius);
    let road = Road::new(staging.ground, travel);
    let flightpath = Flightpath { road, travel, bounce, radius, gravity: staging.shot.gravity };
    let phases = flightpath.plan();
    let shapes = shape::shapes(&flightpath, &phases);
    // An idle clip's feet are not planted, since they leave the ground.
    timeline.walk.iter_mut().for_each(|walk| walk.feet.clear());
    let Some(ball) = &rig.ball else { return hop::carry(rig, &flightpath, &phases, &shapes, timeline) };

    let root = ParentSpace::of(ball.cog, &rig.scene, &Pose::rest(&rig.scene));
    let Timeline { poses, squashes, spins, .. } = timeline;
    for ((pose, shape), spot) in poses.iter_mut().zip(&shapes).zip(&travel.frames) {
        let from_world = spot.matrix().inverse();
        pose[ball.cog].translation = root.point(from_world.transform_point3(shape.center));
        squashes.push(Squash { axis: from_world.transform_vector3(shape.squash.axis), ..shape.squash });
    }
    if bounce.roll != Some(false) {
        let turns: Vec<DVec3> = turns(travel, &shapes, radius).collect();
        let (rotations, turns) = add_up(&turns, travel.looping);
        poses.iter_mut().zip(rotations).for_each(|(pose, rotation)| pose[ball.rotor].rotation = rotation);
        spins.push(Spin { node: ball.rotor, turns });
    }
}

/// For each gap between frames, the turn in the top node's space that leaves no slip. In the air the ball spins as it
/// would on level ground.
fn turns(travel: &Travel, shapes: &[Form], radius: f64) -> impl Iterator<Item = DVec3> {
    travel.frames.windows(2).zip(shapes.windows(2)).map(move |(spots, shapes)| {
        let (moved, normal) = match (shapes[0].footing, shapes[1].footing) {
            (Some(from), Some(to)) => (to.0 - from.0, (from.1 + to.1).normalize_or(DVec3::Y)),
            _ => (spots[1].position - spots[0].position, DVec3::Y),
        };
        let steered = (DVec3::Y * (spots[1].heading - spots[0].heading)).reject_from_normalized(normal);
        DQuat::from_rotation_y(-spots[0].heading.midpoint(spots[1].heading)) * (normal.cross(moved) / radius - steered)
    })
}

/// The rotation at each frame, and the turns in the rotor's own space. In a loop, what is left over at the end is
/// taken out along the way.
fn add_up(turns: &[DVec3], looping: bool) -> (Vec<DQuat>, Vec<DVec3>) {
    let then = |rotation: DQuat, turn: &DVec3| (DQuat::from_scaled_axis(*turn) * rotation).normalize();
    let last = turns.iter().fold(DQuat::IDENTITY, then);
    let total: f64 = turns.iter().map(|turn| turn.length()).sum();
    let excess = if looping && total > 0.0 { (last * last.w.signum()).to_scaled_axis() / total } else { DVec3::ZERO };
    let (mut rotations, mut own) = (vec![DQuat::IDENTITY], Vec::with_capacity(turns.len()));
    let (mut free, mut turned) = (DQuat::IDENTITY, 0.0);
    for turn in turns {
        (free, turned) = (then(free, turn), turned + turn.length());
        let rotation = free * DQuat::from_scaled_axis(-excess * turned);
        own.push(rotation.inverse() * *turn - excess * turn.length());
        rotations.push(rotation);
    }
    (rotations, own)
}

#[cfg(test)]
mod tests;
