//! The last phase: springs, which follow all other motion.

use stride_motion::plant::Planted;
use stride_motion::spring::Spring;
use stride_scene::Pose;

use crate::base::Staging;
use crate::problem::OrReport;
use crate::rig::{Rig, stretch};
use crate::{Problem, spec};

/// An actor's springs, with their names looked up. One that hangs from another comes after it.
pub(super) struct Springs<'a>(Vec<(&'a spec::Name, Spring)>);

impl<'a> Springs<'a> {
    /// Any that has an error is left out.
    pub(super) fn new(rig: &Rig, actor: &'a spec::Actor, problems: &mut Vec<Problem>) -> Self {
        let found = |spec: &'a spec::Spring| {
            let top = stretch::bones(rig, &spec.bone)?.into_iter().min();
            let spring =
                top.and_then(|top| Spring::new(&rig.scene, rig.flesh(), top, |it| !rig.carriers.is_carrier(it)));
            let mut spring = spring.ok_or_else(|| {
                Problem::error(spec.bone.origin, format!("'{}' has no length, so it cannot swing", spec.bone.text))
                    .hint("name a bone that has children or a shape beyond its joint, such as the first of a tail")
            })?;
            (spring.lag, spring.damping, spring.gravity) = (spec.lag.unwrap_or(spring.lag), spec.damping, spec.gravity);
            Ok((top, &spec.bone, spring))
        };
        let mut springs: Vec<_> = actor.springs.iter().filter_map(|spec| found(spec).or_report(problems)).collect();
        springs.sort_by_key(|&(top, ..)| top);
        Self(springs.into_iter().map(|(_, name, spring)| (name, spring)).collect())
    }

    pub(super) fn apply(&self, staging: &Staging, plants: &[Planted], poses: &mut [Pose], problems: &mut Vec<Problem>) {
        for (name, spring) in &self.0 {
            spring.apply(&staging.rig.scene, staging.travel, staging.ground, poses);
            if let Some(plant) = plants.iter().find(|plant| spring.moves(plant.foot)) {
                let message = format!("this spring moves the planted foot '{}'", staging.rig.scene[plant.foot].name);
                let hint = "put it on a bone that carries no leg, such as the first of a tail";
                problems.push(Problem::warning(name.origin, "spring-moves-foot", message).hint(hint));
            }
        }
    }
}
