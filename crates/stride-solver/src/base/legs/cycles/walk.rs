//! The base poses and the footfall plan of blended cycles.

use glam::{DAffine3, DVec2, DVec3};
use stride_scene::{NodeId, Pose};

use super::{Cycles, blend};
use crate::locomotion::creature::Creature;
use crate::locomotion::ik::Posed;
use crate::locomotion::route::Route;
use crate::locomotion::signal::blur;
use crate::locomotion::study::Study;
use crate::locomotion::{Walk, plant};
use crate::stage::Stage;

impl Cycles {
    pub(in crate::locomotion) fn walk(&self, stage: &Stage, study: &Study) -> Walk {
        let longest = self.takes.iter().map(|take| take.period).fold(0.0, f64::max);
        let padding = if stage.travel.looping { 2.5 } else { 1.2 } * longest.min(3.0) + 0.3;
        let mut route = Route::new(stage, padding);
        let creature = study.creature.as_ref().filter(|_| self.planted);

        let speeds: Vec<f64> = route.velocities(DVec3::ZERO).iter().map(|velocity| velocity.length()).collect();
        let weights = self.weights(&route, &speeds);
        let heading = |frame: usize| {
            self.takes.iter().zip(&weights).map(|(take, weights)| take.direction * weights[frame]).sum::<DVec2>()
        };
        // With no cycle that goes the way of the travel, one that goes the other way is played in reverse.
        let senses: Vec<f64> = route
            .directions()
            .iter()
            .enumerate()
            .map(|(frame, travel)| if self.exact && travel.dot(heading(frame)) < -0.1 { -1.0 } else { 1.0 })
            .collect();
        if let Some(biped) = creature.filter(|creature| creature.is_biped()) {
            route.turn_legs(|frame| heading(frame).normalize_or(DVec2::Y) * senses[frame], biped.length);
        }

        let (phases, pace) = match creature.filter(|_| !self.exact) {
            Some(creature) => {
                let pace = route.pace(&self.homes, creature.length);
                (self.adaptive_clock(stage, &route, creature, &weights, &pace), pace)
            }
            None => (self.exact_clock(&route, &weights, &senses), speeds),
        };
        let mixes = self.mixes(study, &route, &weights, &pace, &phases);

        let mut poses: Vec<Pose> = route.frames().map(|frame| self.pose(study, &route, frame, &mixes[frame])).collect();
        let feet = creature.map_or_else(Vec::new, |creature| {
            keep_chest_forward(stage, creature, &route, &mut poses);
            let placements = plant::placements(stage, creature, &poses).into_iter().enumerate();
            placements.map(|(leg, free)| self.foot_plan(study, creature, &route, &mixes, leg, free)).collect()
        });
        Walk { route, poses, feet, origin: self.origin, tilt: 1.0 }
    }

    /// For each take, its weight at each frame.
    fn weights(&self, route: &Route, speeds: &[f64]) -> Vec<Vec<f64>> {
        let travel = route.directions().into_iter().zip(speeds);
        let by_frame: Vec<Vec<f64>> = travel.map(|(way, &speed)| blend::weights(&self.takes, way, speed)).collect();
        let of_take = |take: usize| by_frame.iter().map(|weights| weights[take]).collect::<Vec<_>>();
        (0..self.takes.len()).map(|take| blur(&of_take(take), route.radius(0.3))).collect()
    }
}

/// Where the legs have turned toward the travel, the chest still faces the way that the actor does.
fn keep_chest_forward(stage: &Stage, creature: &Creature, route: &Route, poses: &mut [Pose]) {
    let (scene, Some(trunk)) = (&stage.rig.scene, &creature.trunk) else { return };
    let (nodes, mut world): (Vec<NodeId>, _) =
        (scene.node_ids().collect(), vec![DAffine3::IDENTITY; scene.nodes.len()]);
    for (pose, twist) in poses.iter_mut().zip(&route.twist).filter(|(_, twist)| twist.abs() > 1e-9) {
        trunk.twist(&mut Posed::new(scene, pose, &mut world, &nodes), -twist);
    }
}
