//! A cycle's footfall plan: each swing stretched and turned to the stride that its foot really makes over the ground.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Cycles;
use super::mix::Mix;
use crate::locomotion::creature::Creature;
use crate::locomotion::plan::{FootPlan, Footprint, Placement, drop_needless_steps, yaw_of};
use crate::locomotion::route::Route;
use crate::locomotion::signal::{blur, runs, slope};
use crate::locomotion::study::Study;

impl Cycles {
    /// `free` is where the mixed clips have the foot at each frame.
    pub(super) fn foot_plan(
        &self,
        study: &Study,
        creature: &Creature,
        route: &Route,
        mixes: &[Mix],
        leg: usize,
        mut free: Vec<Placement>,
    ) -> FootPlan {
        let homes = &self.homes;
        let clearance = 0.045 * creature.limbs[leg].leg.length;
        if self.takes.iter().any(|take| take.feet[leg].is_none()) {
            return FootPlan { free, contacts: Vec::new(), clearance };
        }
        let rates = slope(&mixes.iter().map(|mix| mix.clock).collect::<Vec<_>>());
        let stride = |((velocity, rate), mix): ((DVec2, f64), &Mix)| match self.exact {
            true => mix.takes.iter().map(|(take, weight)| take.direction * take.stride * weight * mix.moving).sum(),
            false => velocity / (rate * route.fps).max(1e-9),
        };
        let strides: Vec<DVec2> = route.velocities(homes[leg]).into_iter().zip(rates).zip(mixes).map(stride).collect();

        let mut down = Vec::with_capacity(mixes.len());
        for ((placement, mix), stride) in free.iter_mut().zip(mixes).zip(blur(&strides, route.radius(0.2))) {
            let (progress, mut shift, mut sideways) = (mix.progress(leg), DVec2::ZERO, stride.x);
            for &(take, weight) in &mix.takes {
                let Some(foot) = &take.feet[leg] else { continue };
                let excursion = take.excursion(study, foot, progress.clock_in(take, leg));
                shift += (stride / foot.own_stride - take.direction * mix.amplitude * mix.moving) * excursion * weight;
                sideways -= take.direction.x * stride.length() * weight;
            }
            placement.position += DVec3::new(shift.x + creature.widening(homes, leg, sideways), 0.0, shift.y);
            // A clock that follows distance stops with the actor, and may leave a foot in the air.
            down.push(progress.event % 2 == 0 || self.exact && mix.moving < 1e-3);
        }

        let print = |frames: Range<usize>| {
            let middle = frames.start.midpoint(frames.end - 1);
            let turned = yaw_of(free[middle].rotation * free[0].rotation.inverse());
            Footprint {
                plan: route.to_world(middle, free[middle].position).xz(),
                heading: route.spots[middle].heading + turned,
                frames,
            }
        };
        let prints = drop_needless_steps(runs(down).into_iter().map(print), 0.04 * creature.length);
        FootPlan { contacts: prints.into_iter().map(|print| print.frames).collect(), free, clearance }
    }
}
