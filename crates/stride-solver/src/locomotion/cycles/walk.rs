//! The base poses and the footfall plan of blended cycles.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use stride_scene::{Bounds, NodeId, Pose};

use super::take::Take;
use super::{Cycles, blend};
use crate::curve::smoothstep;
use crate::locomotion::creature::Creature;
use crate::locomotion::ik::Posed;
use crate::locomotion::plan::{FootPlan, Footprint, Placement, drop_needless_steps, yaw_of};
use crate::locomotion::route::{Route, Underfoot};
use crate::locomotion::signal::{blur, runs, slope};
use crate::locomotion::study::Study;
use crate::locomotion::{Walk, clock, idle_pose, plant};
use crate::stage::Stage;

/// What plays at one frame.
struct Mix<'a> {
    /// Those with some weight.
    takes: Vec<(&'a Take, f64)>,
    clock: f64,
    /// How much of the clips' motion shows, the rest being the standing pose.
    amplitude: f64,
    /// How much of that shows, the rest being the idle clip.
    moving: f64,
}

/// Where one leg is in its stride: after which of its events, and how far toward the next.
#[derive(Clone, Copy)]
struct Progress {
    event: i64,
    share: f64,
}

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

        let homes: Vec<DVec3> =
            self.takes[0].feet.iter().map(|foot| foot.as_ref().map_or(DVec3::ZERO, |foot| foot.home)).collect();
        let pace = creature.filter(|_| !self.exact).map_or(speeds, |creature| route.pace(&homes, creature.length));
        let phases = match creature.filter(|_| !self.exact) {
            Some(creature) => self.adaptive_clock(stage, &route, creature, &weights, &pace),
            None => self.exact_clock(&route, &weights, &senses),
        };
        let mixes = self.mixes(study, &route, &weights, &pace, &phases);

        let mut poses: Vec<Pose> = route.frames().map(|frame| self.pose(study, &route, frame, &mixes[frame])).collect();
        let feet = creature.map_or_else(Vec::new, |creature| {
            keep_chest_forward(stage, creature, &route, &mut poses);
            let placements = plant::placements(stage, creature, &poses).into_iter().enumerate();
            placements.map(|(leg, free)| self.foot_plan(study, creature, &route, &mixes, &homes, leg, free)).collect()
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

    fn exact_clock(&self, route: &Route, weights: &[Vec<f64>], senses: &[f64]) -> Vec<f64> {
        let mut phases = vec![0.0; senses.len()];
        for frame in 1..senses.len() {
            let step = route.spots[frame].distance - route.spots[frame - 1].distance;
            // Across a reversal the two frames disagree, and the step goes the way of the one that it is like.
            let before = route.spots[frame].distance - route.spots[frame.saturating_sub(2)].distance;
            let after = route.spots[(frame + 1).min(senses.len() - 1)].distance - route.spots[frame - 1].distance;
            let sense = if step * before > step * after { senses[frame - 1] } else { senses[frame] };
            phases[frame] = phases[frame - 1] + sense * self.rate(weights.iter().map(|take| take[frame]), step.abs());
        }
        let start = phases[route.take.start];
        phases.iter_mut().for_each(|phase| *phase -= start);
        self.fit_loop(route, &mut phases, weights);
        phases
    }

    fn adaptive_clock(
        &self,
        stage: &Stage,
        route: &Route,
        creature: &Creature,
        weights: &[Vec<f64>],
        pace: &[f64],
    ) -> Vec<f64> {
        let (sideways, shortening) = (route.velocities(DVec3::ZERO), route.shortening());
        let rate = |frame: usize| {
            let at_frame = || weights.iter().map(|take| take[frame]);
            // What no cycle covers of a sideways speed is taken in short steps.
            let covered =
                self.takes.iter().zip(at_frame()).map(|(take, weight)| take.direction.x.abs() * weight).sum::<f64>();
            (self.rate(at_frame(), pace[frame]) * shortening[frame])
                .max(sideways[frame].x.abs() * (1.0 - covered) / (0.6 * creature.length))
        };
        let mut phases = clock::integrate(route, &route.frames().map(rate).collect::<Vec<_>>());

        let first = &self.takes[0];
        let leg = (0..creature.limbs.len()).find(|&leg| first.feet[leg].is_some()).unwrap_or(0);
        let event = |frame: usize, index| {
            self.takes.iter().zip(weights).map(|(take, weights)| take.event(leg, index) * weights[frame]).sum()
        };
        let effort: Vec<f64> = pace.iter().map(|pace| pace / first.speed()).collect();
        clock::align_starts(route, &mut phases, &effort, |frame| event(frame, 1));
        if creature.is_biped() {
            let world = self.stand.world(&stage.rig.scene);
            let soles = creature.limbs.iter().flat_map(|limb| limb.leg.sole.points(&world));
            let ahead = Bounds::of(soles).map_or(0.0, |soles| soles.center().z);
            let placing = f64::midpoint(event(route.take.start, 0), event(route.take.start, 1));
            let floor = Underfoot::new(stage, route, creature.length);
            clock::lock_to_treads(route, floor, &mut phases, placing, ahead, creature.length);
        }
        self.fit_loop(route, &mut phases, weights);
        phases
    }

    fn fit_loop(&self, route: &Route, phases: &mut [f64], weights: &[Vec<f64>]) {
        clock::fit_loop(route, phases, self.strides_in_a_round(|take| weights[take][route.take.start] > 1e-6));
    }

    fn mixes(&self, study: &Study, route: &Route, weights: &[Vec<f64>], pace: &[f64], phases: &[f64]) -> Vec<Mix<'_>> {
        let slowest = self.takes.iter().map(Take::speed).fold(f64::INFINITY, f64::min);
        let moving = |pace: &f64| if study.idle.is_some() { smoothstep(pace / (0.3 * slowest)) } else { 1.0 };
        let moving = blur(&pace.iter().map(moving).collect::<Vec<_>>(), route.radius(0.35));
        let amplitude = |(frame, rate): (usize, f64)| {
            let own: f64 = self.takes.iter().zip(weights).map(|(take, weights)| take.stride * weights[frame]).sum();
            let share = pace[frame] / (rate * route.fps * own).max(1e-9);
            // Short steps lift and roll less, but not in proportion.
            if self.exact { 1.0 } else { 1.0 - (1.0 - (share / 0.95).min(1.0)).powi(2) }
        };
        let amplitude =
            blur(&slope(phases).into_iter().enumerate().map(amplitude).collect::<Vec<_>>(), route.radius(0.25));
        let mix = |frame: usize| Mix {
            takes: self
                .takes
                .iter()
                .zip(weights)
                .map(|(take, weights)| (take, weights[frame]))
                .filter(|(_, weight)| *weight > 1e-6)
                .collect(),
            clock: phases[frame],
            amplitude: amplitude[frame],
            moving: moving[frame],
        };
        route.frames().map(mix).collect()
    }

    /// In a blend, each leg is sampled at its own time in each clip, so that stance is only ever mixed with stance.
    fn pose(&self, study: &Study, route: &Route, frame: usize, mix: &Mix) -> Pose {
        let limbs = study.creature.iter().flat_map(|creature| &creature.limbs);
        let sample = |take: &Take| {
            let cycle = &study.cycles[take.cycle].0;
            let mut pose = cycle.pose(take.clip_phase(mix.clock));
            for (leg, limb) in limbs.clone().enumerate().filter(|_| mix.takes.len() > 1) {
                let (index, share) = cycle.locate(take.clip_phase(mix.progress(leg).clock_in(take, leg)));
                let between = |node: NodeId| cycle.poses[index][node].mix(&cycle.poses[index + 1][node], share);
                limb.nodes.iter().for_each(|&node| pose[node] = between(node));
            }
            pose
        };
        let (mut pose, mut total) = (sample(mix.takes[0].0), mix.takes[0].1);
        for &(take, weight) in &mix.takes[1..] {
            total += weight;
            pose.blend(&sample(take), weight / total);
        }
        if mix.amplitude < 1.0 - 1e-9 {
            pose.blend(&self.stand, 1.0 - mix.amplitude);
        }
        if let Some(idle) = study.idle.as_ref().filter(|_| mix.moving < 1.0 - 1e-9) {
            pose.blend(&idle_pose(idle, route, frame), 1.0 - mix.moving);
        }
        pose
    }

    /// Stretches and turns a foot's swing to the stride that its home really makes over the ground.
    #[expect(clippy::too_many_arguments)]
    fn foot_plan(
        &self,
        study: &Study,
        creature: &Creature,
        route: &Route,
        mixes: &[Mix],
        homes: &[DVec3],
        leg: usize,
        mut free: Vec<Placement>,
    ) -> FootPlan {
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

        let print = |frames: std::ops::Range<usize>| {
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

impl Mix<'_> {
    fn progress(&self, leg: usize) -> Progress {
        let total: f64 = self.takes.iter().map(|(_, weight)| weight).sum();
        let at =
            |event: i64| self.takes.iter().map(|(take, weight)| take.event(leg, event) * weight).sum::<f64>() / total;
        // Uneven strides in one clip put the first guess a few events out at most.
        let guess = (2.0 * (self.clock - at(0))).clamp(-1e15, 1e15) as i64;
        let reach = 2 * self.takes.iter().map(|(take, _)| take.strides as i64).max().unwrap_or(1);
        let event = (guess - reach..=guess + reach).rfind(|&event| at(event) <= self.clock).unwrap_or(guess);
        Progress { event, share: (self.clock - at(event)) / (at(event + 1) - at(event)).max(1e-9) }
    }
}

impl Progress {
    /// What the clock would read if this take played alone.
    fn clock_in(self, take: &Take, leg: usize) -> f64 {
        let (from, to) = (take.event(leg, self.event), take.event(leg, self.event + 1));
        from + (to - from) * self.share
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
