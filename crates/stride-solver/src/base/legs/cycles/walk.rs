//! The base poses and the footfall plan of blended cycles.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use stride_motion::passage::Passage;
use stride_motion::posed::{Posed, matrices};
use stride_motion::signal::blur;
use stride_scene::{NodeId, Pose};

use super::{Cycles, blend};
use crate::base::Staging;
use crate::base::legs::cadence::Cadence;
use crate::base::legs::habit::Habit;
use crate::base::legs::{Repertoire, Walk};

/// The padding of a passage, in strides: enough for a whole plant and, in a loop, for the filters to settle too.
const PADDING: f64 = 1.2;
const LOOP_PADDING: f64 = 2.5;
/// A stride counts as no longer than the first of these, in seconds, and the second is added for the filters.
const LONGEST_STRIDE: f64 = 3.0;
const MARGIN: f64 = 0.3;
/// The travel goes against a clip if the cosine between them is below this.
const AGAINST: f64 = -0.1;
/// How long one clip takes to give way to another, in seconds.
const CROSSFADE: f64 = 0.3;

impl Cycles {
    pub(in crate::base::legs) fn walk(&self, staging: &Staging, repertoire: &Arc<Repertoire>) -> Walk {
        let longest = self.clips.iter().map(|clip| clip.period).fold(0.0, f64::max);
        let padding =
            if staging.travel.looping { LOOP_PADDING } else { PADDING } * longest.min(LONGEST_STRIDE) + MARGIN;
        let mut passage = staging.passage(padding);
        let creature = repertoire.creature.as_ref().filter(|_| self.planted);

        let speeds: Vec<f64> = passage.velocities(DVec3::ZERO).iter().map(|velocity| velocity.length()).collect();
        let weights = self.weights(&passage, &speeds);
        let heading = |frame: usize| {
            self.clips.iter().zip(&weights).map(|(clip, weights)| clip.direction * weights[frame]).sum::<DVec2>()
        };
        // With no cycle that goes the way of the travel, one that goes the other way is played in reverse.
        let senses: Vec<f64> = passage
            .directions()
            .iter()
            .enumerate()
            .map(|(frame, travel)| if self.exact && travel.dot(heading(frame)) < AGAINST { -1.0 } else { 1.0 })
            .collect();
        if let Some(creature) = creature.filter(|creature| Habit::of(creature).twists_at_waist) {
            passage.turn_legs(|frame| heading(frame).normalize_or(DVec2::Y) * senses[frame], creature.length);
        }

        let stand = self.clips[self.slowest].stand(&staging.rig.scene, repertoire);
        let (phases, pace) = match creature.filter(|_| !self.exact) {
            Some(creature) => {
                let cadence = Cadence { passage: &passage, creature, gravity: staging.shot.gravity };
                let pace = cadence.pace(&self.homes);
                (self.adaptive_clock(staging, cadence, &stand, &weights, &pace), pace)
            }
            None => (self.exact_clock(&passage, &weights, &senses), speeds),
        };
        let mixes = self.mixes(repertoire, &passage, &weights, &pace, &phases);

        let mut poses: Vec<Pose> =
            passage.frames().map(|frame| self.pose(repertoire, &stand, &passage, frame, &mixes[frame])).collect();
        let feet = creature.map_or_else(Vec::new, |creature| {
            keep_chest_forward(staging, repertoire, &passage, &mut poses);
            let placements = creature.placements(&staging.rig.scene, &poses).into_iter().enumerate();
            placements.map(|(leg, free)| self.foot_plan(repertoire, creature, &passage, &mixes, leg, free)).collect()
        });
        Walk { repertoire: repertoire.clone(), passage, poses, feet, origin: self.origin, tilt: 1.0, keeps_knees: true }
    }

    /// For each clip, its weight at each frame.
    fn weights(&self, passage: &Passage, speeds: &[f64]) -> Vec<Vec<f64>> {
        let travel = passage.directions().into_iter().zip(speeds);
        let by_frame: Vec<Vec<f64>> = travel.map(|(way, &speed)| blend::weights(&self.clips, way, speed)).collect();
        let of_take = |clip: usize| by_frame.iter().map(|weights| weights[clip]).collect::<Vec<_>>();
        (0..self.clips.len()).map(|clip| blur(&of_take(clip), passage.radius(CROSSFADE))).collect()
    }
}

/// Where the legs have turned toward the travel, the chest still faces the way that the actor does.
fn keep_chest_forward(staging: &Staging, repertoire: &Repertoire, passage: &Passage, poses: &mut [Pose]) {
    let (scene, Some(trunk)) = (&staging.rig.scene, &repertoire.trunk) else { return };
    let (nodes, mut world): (Vec<NodeId>, _) = (scene.node_ids().collect(), matrices(scene));
    for (pose, twist) in poses.iter_mut().zip(&passage.twist).filter(|(_, twist)| twist.abs() > 1e-9) {
        trunk.twist(&mut Posed::new(scene, pose, &mut world, &nodes), -twist);
    }
}
