//! Planting: from any poses, and a plan of contacts on level ground, to feet that hold still on the real one.
//!
//! After Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture Editing" (2002). Every footfall is
//! known beforehand, so each footprint is fixed first, then the body is fitted to all of them, and then each leg.

mod body;
mod contact;
mod cramp;
mod footprint;
mod leg;
mod peel;
mod plan;
mod report;
mod sole;
mod swing;
#[cfg(test)]
mod tests;
mod trim;
mod underside;

use std::ops::Range;

use glam::{DQuat, DVec3};
use stride_scene::{Ground, Pose, Scene};

use self::leg::LegMotion;
pub use self::plan::{FootPlan, Nudge};
pub use self::report::{LegFault, Planted, PlantingResult, Shortfall};
use crate::bend::Bent;
use crate::floor::Floor;
use crate::legs::Creature;
use crate::passage::Passage;
use crate::posed::{Posed, matrices, with_ancestors};
use crate::space::Placement;

/// A sole that the shin pulls on changes shape as the leg bends, so it is tried in its place and measured again:
/// at most this many times, and until that moves no foot by these many leg lengths. A trial leaves a tenth of the error
/// in most soles. One that is pointed, or far off at first, is mostly shin and settles slowly.
const MOST_TRIALS: usize = 6;
const SETTLED: [f64; 2] = [0.01, 0.001];
/// No foot is folded up nearer its hip's height than this, in leg lengths, or the leg would flip over.
const BELOW_THE_HIP: f64 = 0.15;
/// Any foot may be lifted this far above where its clip has it, in leg lengths.
const OVER_THE_CLIP: f64 = 0.15;

/// Multiplies the length of a creature's leg, given by its index, in a pose.
pub type Lengthen<'a> = &'a dyn Fn(&mut Pose, usize, f64);

/// Whose feet are planted, and where.
#[derive(Clone, Copy)]
pub struct Planting<'a> {
    /// The skeleton.
    pub scene: &'a Scene,
    /// Its legs.
    pub creature: &'a Creature,
    /// What carries the poses through the world.
    pub passage: &'a Passage,
    /// What they stand on.
    pub ground: &'a Ground,
    /// In metres a second squared, for leaning.
    pub gravity: f64,
    /// A factor on the body's tilt and lean.
    pub tilt: f64,
    /// Whether the poses bend the knees as an animator wants them, and do not leave that to planting.
    pub keeps_knees: bool,
    /// For a take, whose feet already do as they are meant to: one that the plan turns far while it is down pivots, as
    /// a dancer's does, about any point of its sole that is this near the ground, in leg lengths. Nor is a heel raised
    /// to ease a knee that is straight in the poses.
    pub pivots: Option<f64>,
    /// How the poses' trunk has been bent, if it has.
    pub bent: Option<&'a Bent>,
    /// For the legs that may stretch.
    pub lengthen: Option<Lengthen<'a>>,
    /// Plants that go elsewhere than planned.
    pub nudges: &'a [Nudge],
}

impl<'a> Planting<'a> {
    /// For poses that need no more than their feet held, as a take's do.
    pub fn new(scene: &'a Scene, creature: &'a Creature, passage: &'a Passage, ground: &'a Ground) -> Self {
        Self {
            scene,
            creature,
            passage,
            ground,
            gravity: 1.0,
            tilt: 0.0,
            keeps_knees: true,
            pivots: None,
            bent: None,
            lengthen: None,
            nudges: &[],
        }
    }

    /// Plants the feet. There is a pose for each frame of the passage, and a plan for each leg. Only the
    /// poses that are shown are finished.
    pub fn plant(&self, poses: &mut [Pose], feet: &[FootPlan]) -> PlantingResult {
        let mut legs = LegMotion::of_all(self, poses, feet);
        footprint::place_all(&mut legs, self.floor());
        let gives = footprint::nudge(&mut legs, self.nudges, self.floor());
        if !gives.is_empty() {
            legs.iter_mut().for_each(|leg| _ = contact::pin(leg, None));
        }
        let carriage = body::fit(self, &mut legs, &gives);

        let (passage, floor, mut world) = (self.passage, self.floor(), matrices(self.scene));
        let (frames, creature) = (self.frames_that_count(&legs), self.creature);
        let above = with_ancestors(self.scene, creature.carriers.iter().copied());
        for frame in frames.clone() {
            let mut posed = Posed::new(self.scene, &mut poses[frame], &mut world, &above);
            creature.carry(&mut posed, carriage[frame].rotation, carriage[frame].position);
        }
        let trials = if self.has_rigid_soles() { 0 } else { MOST_TRIALS };
        for trial in 0..trials {
            // Feeling the ground is slow, and does little to a sole's shape, so a trial's swings are not lifted.
            swing::fill(&mut legs, passage, None);
            self.bend_legs(poses, &mut legs, frames.clone(), true);
            let moved = legs.iter_mut().map(|leg| contact::pin(leg, Some(floor))).fold(0.0, f64::max);
            let is_slow = trial > 0 || creature.limbs.iter().any(|limb| limb.leg.pointed);
            if moved < SETTLED[usize::from(is_slow)] * creature.length {
                break;
            }
        }
        swing::fill(&mut legs, passage, Some((floor, &frames)));
        self.bend_legs(poses, &mut legs, passage.shown.clone(), false);
        for frame in passage.shown.clone().filter(|&frame| passage.twist[frame] != 0.0) {
            let mut posed = Posed::new(self.scene, &mut poses[frame], &mut world, &above);
            creature.carry(&mut posed, DQuat::from_rotation_y(passage.twist[frame]), DVec3::ZERO);
        }
        PlantingResult::new(passage, &legs)
    }

    fn floor(&self) -> Floor<'a> {
        Floor { ground: self.ground, passage: self.passage, leg_length: self.creature.length }
    }

    fn has_rigid_soles(&self) -> bool {
        self.creature.limbs.iter().all(|limb| limb.rigid_sole)
    }

    /// Those that are shown, with the rest of any plant or swing that is. A loop needs all, for its ends to agree.
    fn frames_that_count(&self, legs: &[LegMotion]) -> Range<usize> {
        let (all, shown) = (self.passage.frames(), &self.passage.shown);
        let whole = |leg: &LegMotion| {
            let changes = || leg.plants.iter().flat_map(|plant| [plant.frames.start, plant.frames.end]);
            let start = changes().rfind(|&frame| frame <= shown.start).unwrap_or(0);
            start..changes().find(|&frame| frame >= shown.end).unwrap_or(all.end)
        };
        let widest = legs.iter().map(whole).fold(shown.clone(), |a, b| a.start.min(b.start)..a.end.max(b.end));
        if self.passage.looping { all } else { widest }
    }

    /// One pass over some poses. A trial measures the soles again.
    fn bend_legs(&self, poses: &mut [Pose], legs: &mut [LegMotion], frames: Range<usize>, is_trial: bool) {
        let mut world = matrices(self.scene);
        let nodes = if is_trial { &self.creature.nodes } else { &self.creature.to_ankles };
        for frame in frames {
            let mut posed = Posed::new(self.scene, &mut poses[frame], &mut world, nodes);
            for leg in legs.iter_mut() {
                leg.misses[frame] = self.reach_for(&mut posed, leg, frame);
                if is_trial {
                    posed.update(&leg.limb.below_ankle);
                    leg.soles.measure(frame, posed.world);
                }
            }
        }
    }

    /// Bends one leg to its foot's place, stretching it first if it may, and returns by how much it misses.
    fn reach_for(&self, posed: &mut Posed, leg: &LegMotion, frame: usize) -> f64 {
        let (limb, placed, passage) = (leg.limb, leg.placed[frame], self.passage);
        let rotation =
            if limb.leg.pointed { DQuat::IDENTITY } else { passage.rotation(frame).inverse() * placed.rotation };
        let (mut position, hip) = (passage.to_local(frame, placed.position), posed.at(limb.leg.hip()));
        if !limb.sprawls {
            // The animator may have it higher, and nothing may push it into the ground.
            let length = limb.leg.length;
            let highest = (hip.y - BELOW_THE_HIP * length).max(leg.free[frame].position.y + OVER_THE_CLIP * length);
            position.y = position.y.min(highest.max(position.y - leg.leeway[frame]));
        }
        if let Some((most, lengthen)) = limb.stretch.zip(self.lengthen) {
            let wanted = (position.distance(hip) / leg.reaches[frame].most).clamp(1.0, most);
            // An earlier pass may have stretched it already.
            lengthen(posed.pose, leg.index, wanted * leg.reaches[frame].straight / limb.chain.length(posed.world));
            posed.update(&limb.nodes);
        }
        limb.reach(posed, Placement { position, rotation })
    }
}
