//! Leaning into turns with no wheels to stand on, as a boat or an aeroplane does.

use glam::{DQuat, DVec3};
use stride_motion::bend::leans;
use stride_motion::space::Placement;

use super::{Staging, Timeline};
use crate::{Problem, spec};

/// Rolls the whole rig: about its underside on the ground, and about its middle in space.
pub(super) fn bank(staging: &Staging, lean: &spec::Lean, timeline: &mut Timeline, problems: &mut Vec<Problem>) {
    let Staging { rig, travel, .. } = *staging;
    if timeline.walk.as_ref().is_some_and(|walk| walk.feet.iter().any(|foot| !foot.contacts.is_empty())) {
        let problem = Problem::error(lean.origin, "`lean` would tip this actor's planted feet off the ground");
        problems.push(problem.hint("a walker leans into its turns by itself; a cycle that flies needs `plant: false`"));
        return;
    }
    let middle = rig.bounds.filter(|_| !travel.grounded).map(|bounds| DVec3::Y * bounds.center().y);
    let (pivot, angles) = (middle.unwrap_or(rig.underside()), leans(travel, staging.shot.gravity, lean.amount));
    timeline.carriage.resize(angles.len(), Placement::default());
    for (moved, turn) in timeline.carriage.iter_mut().zip(angles.iter().map(|angle| DQuat::from_rotation_z(-angle))) {
        moved.position += moved.rotation * (pivot - turn * pivot);
        moved.rotation *= turn;
    }
}
