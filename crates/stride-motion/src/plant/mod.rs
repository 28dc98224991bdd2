//! Planting: from any poses, and a plan of contacts on level ground, to feet that hold still on the real one.
//!
//! After Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture Editing" (2002). Every footfall is
//! known beforehand, so each footprint is fixed first, then the body is fitted to all of them, and then each leg.

mod body;
mod contact;
mod footprint;
mod leg;
mod peel;
mod plan;
mod report;
mod swing;
#[cfg(test)]
mod tests;
mod trim;

use glam::{DQuat, DVec3};
use stride_scene::{Ground, Pose, Scene};

use self::leg::LegMotion;
pub use self::plan::{FootPlan, Nudge};
pub use self::report::{LegFault, Planted, PlantingResult, Shortfall};
use crate::bend::Bent;
use crate::floor::Floor;
use crate::legs::Creature;
use crate::passage::Passage;
use crate::posed::{Posed, matrices};
use crate::space::Placement;

/// A sole that the shin pulls on changes shape as the leg bends, so it is measured and placed this many times.
const PASSES_FOR_A_SOFT_SOLE: usize = 3;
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

    /// Plants the feet. There is a pose for each frame of the passage, and a plan for each leg.
    pub fn plant(&self, poses: &mut [Pose], feet: &[FootPlan]) -> PlantingResult {
        let mut legs = LegMotion::of_all(self, poses, feet);
        footprint::place_all(&mut legs, self.floor());
        let gives = footprint::nudge(&mut legs, self.nudges, self.floor());
        legs.iter_mut().for_each(|leg| contact::pin(leg, None));
        let carriage = body::fit(self, &mut legs, &gives);

        let passes = if legs.iter().all(|leg| leg.limb.rigid_sole) { 1 } else { PASSES_FOR_A_SOFT_SOLE };
        for pass in 1..=passes {
            // Feeling the ground is slow, and does little to a sole's shape, so only the last pass does.
            let floor = (pass == passes).then(|| self.floor());
            if pass > 1 {
                legs.iter_mut().for_each(|leg| contact::pin(leg, floor));
            }
            swing::fill(&mut legs, self.passage, floor);
            self.bend_legs(poses, &mut legs, (pass == 1).then_some(&carriage[..]), pass == passes);
        }
        PlantingResult::new(self.passage, &legs)
    }

    fn floor(&self) -> Floor<'a> {
        Floor { ground: self.ground, passage: self.passage, leg_length: self.creature.length }
    }

    /// One pass over the poses. The first moves the body, and all but the last measure the soles again.
    fn bend_legs(&self, poses: &mut [Pose], legs: &mut [LegMotion], carriage: Option<&[Placement]>, is_last: bool) {
        let (creature, mut world) = (self.creature, matrices(self.scene));
        legs.iter_mut().for_each(|leg| leg.soles.clear());
        for (frame, pose) in poses.iter_mut().enumerate() {
            let mut posed = Posed::new(self.scene, pose, &mut world, &creature.nodes);
            if let Some(carriage) = carriage {
                creature.carry(&mut posed, carriage[frame].rotation, carriage[frame].position);
                posed.update(&creature.nodes);
            }
            for leg in legs.iter_mut() {
                leg.misses[frame] = self.reach_for(&mut posed, leg, frame);
                if !is_last {
                    leg.soles.push(leg.limb, posed.world);
                }
            }
            if is_last && self.passage.twist[frame] != 0.0 {
                creature.carry(&mut posed, DQuat::from_rotation_y(self.passage.twist[frame]), DVec3::ZERO);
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
            // The animator may have it higher, and a long foot on a short leg must still clear the ground.
            position.y = position.y.min(
                (hip.y - BELOW_THE_HIP * limb.leg.length)
                    .max(leg.free[frame].position.y + OVER_THE_CLIP * limb.leg.length),
            );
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
