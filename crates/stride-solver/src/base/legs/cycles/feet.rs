//! A cycle's footfall plan: each swing stretched and turned to the stride that its foot really makes over the ground.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::plant::FootPlan;
use stride_motion::signal::{blur, runs, slope};
use stride_motion::space::{Placement, yaw_of};

use super::Cycles;
use super::mix::Mix;
use crate::base::legs::Repertoire;
use crate::base::legs::footprints::{Footprint, LEAST_STEP, drop_needless_steps, widening};

/// The least height of a swing, in leg lengths, since many clips drag their toes.
const CLEARANCE: f64 = 0.045;
/// A stride's length changes over this, in seconds, so that no swing has a kink.
const EASE: f64 = 0.2;

impl Cycles {
    /// `free` is where the mixed clips have the foot at each frame.
    pub(super) fn foot_plan(
        &self,
        repertoire: &Repertoire,
        creature: &Creature,
        passage: &Passage,
        mixes: &[Mix],
        leg: usize,
        mut free: Vec<Placement>,
    ) -> FootPlan {
        let homes = &self.homes;
        let clearance = CLEARANCE * creature.limbs[leg].leg.length;
        if self.clips.iter().any(|clip| clip.feet[leg].is_none()) {
            return FootPlan { free, contacts: Vec::new(), clearance };
        }
        let rates = slope(&mixes.iter().map(|mix| mix.clock).collect::<Vec<_>>());
        let stride = |((velocity, rate), mix): ((DVec2, f64), &Mix)| match self.exact {
            true => mix.clips.iter().map(|(clip, weight)| clip.direction * clip.stride * weight * mix.moving).sum(),
            false => velocity / (rate * passage.fps).max(1e-9),
        };
        let strides: Vec<DVec2> =
            passage.velocities(homes[leg]).into_iter().zip(rates).zip(mixes).map(stride).collect();

        let mut down = Vec::with_capacity(mixes.len());
        for ((placement, mix), stride) in free.iter_mut().zip(mixes).zip(blur(&strides, passage.radius(EASE))) {
            let (progress, mut shift, mut sideways) = (mix.progress(leg), DVec2::ZERO, stride.x);
            for &(clip, weight) in &mix.clips {
                let Some(foot) = &clip.feet[leg] else { continue };
                let excursion = clip.excursion(repertoire, foot, progress.clock_in(clip, leg));
                shift += (stride / foot.own_stride - clip.direction * mix.amplitude * mix.moving) * excursion * weight;
                sideways -= clip.direction.x * stride.length() * weight;
            }
            placement.position += DVec3::new(shift.x + widening(creature, homes, leg, sideways), 0.0, shift.y);
            // A clock that follows distance stops with the actor, and may leave a foot in the air.
            down.push(progress.event % 2 == 0 || self.exact && mix.moving < 1e-3);
        }

        let print = |frames: Range<usize>| {
            let middle = frames.start.midpoint(frames.end - 1);
            let turned = yaw_of(free[middle].rotation * free[0].rotation.inverse());
            Footprint {
                plan: passage.to_world(middle, free[middle].position).xz(),
                heading: passage.spots[middle].heading + turned,
                frames,
            }
        };
        let prints = drop_needless_steps(runs(down).into_iter().map(print), LEAST_STEP * creature.length);
        FootPlan { contacts: prints.into_iter().map(|print| print.frames).collect(), free, clearance }
    }
}
