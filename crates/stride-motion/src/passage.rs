//! An actor's travel, carried on before and after the take.
//!
//! A foot that is down in the first frame landed before it, and one in the air at the end is going somewhere.
//! So legs are solved over the padded route, and the take is cut from the middle.

use std::ops::Range;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_scene::{Ground, GroundHit};

use super::creature::Creature;
use super::signal::{blur, slope};
use crate::stage::Stage;
use crate::travel::{Spot, Travel};

/// Where the legs are carried at each frame.
pub(super) struct Route {
    pub(super) fps: f64,
    pub(super) looping: bool,
    /// The frames that are the take's.
    pub(super) take: Range<usize>,
    /// The travel's, with `twist` added to the heading.
    pub(super) spots: Vec<Spot>,
    /// How far the legs are turned from the top node, toward the travel.
    pub(super) twist: Vec<f64>,
    rotations: Vec<DQuat>,
}

impl Route {
    /// Pads by at least `seconds`: with more laps if it loops, else by going on as it was going.
    pub(super) fn new(stage: &Stage, seconds: f64) -> Self {
        let Travel { fps, looping, ref frames, .. } = *stage.travel;
        let pad = (seconds * fps).ceil() as usize;
        let onward = |frames: &[Spot]| if looping { laps(frames, pad) } else { coast(stage, frames, pad) };
        let backward: Vec<Spot> = frames.iter().rev().copied().collect();
        let spots: Vec<Spot> =
            onward(&backward).into_iter().rev().chain(frames.clone()).chain(onward(frames)).collect();
        let rotations = spots.iter().map(Spot::rotation).collect();
        Self { fps, looping, take: pad..pad + frames.len(), twist: vec![0.0; spots.len()], spots, rotations }
    }

    pub(super) fn frames(&self) -> Range<usize> {
        0..self.spots.len()
    }

    /// The take's time at a frame.
    pub(super) fn time(&self, frame: usize) -> f64 {
        (frame as f64 - self.take.start as f64) / self.fps
    }

    /// The frame of the take that a frame repeats, if it loops, or is nearest to.
    pub(super) fn within_take(&self, frame: usize) -> usize {
        let (start, gaps) = (self.take.start, self.take.len() - 1);
        if self.looping && !self.take.contains(&frame) {
            start + (frame + gaps * start.div_ceil(gaps) - start) % gaps
        } else {
            frame.clamp(start, start + gaps)
        }
    }

    /// A filter's radius in frames.
    pub(super) fn radius(&self, seconds: f64) -> usize {
        (seconds * self.fps).round() as usize
    }

    pub(super) fn rotation(&self, frame: usize) -> DQuat {
        self.rotations[frame]
    }

    pub(super) fn to_world(&self, frame: usize, local: DVec3) -> DVec3 {
        self.spots[frame].position + self.rotations[frame] * local
    }

    pub(super) fn to_local(&self, frame: usize, world: DVec3) -> DVec3 {
        self.rotations[frame].inverse() * (world - self.spots[frame].position)
    }

    /// Where a point that is carried along is in plan, and the heading, between frames too.
    pub(super) fn carried(&self, frame: f64, local: DVec3) -> (DVec2, f64) {
        let before = (frame as usize).min(self.spots.len() - 2);
        let share = (frame - before as f64).clamp(0.0, 1.0);
        let (from, to) = (self.spots[before].heading, self.spots[before + 1].heading);
        (self.to_world(before, local).lerp(self.to_world(before + 1, local), share).xz(), from + (to - from) * share)
    }

    /// The velocity in plan of a point that is carried along, in the legs' own axes.
    pub(super) fn velocities(&self, local: DVec3) -> Vec<DVec2> {
        let track: Vec<DVec3> = self.frames().map(|frame| self.to_world(frame, local)).collect();
        let turned = slope(&track).into_iter().zip(&self.rotations).map(|(step, turn)| turn.inverse() * step);
        turned.map(|step| step.xz() * self.fps).collect()
    }

    /// How fast legs of this length have to walk, in metres a second. Turning on the spot is walking too.
    pub(super) fn pace(&self, homes: &[DVec3], length: f64) -> Vec<f64> {
        let mut mean = vec![0.0; self.spots.len()];
        for &home in homes {
            mean.iter_mut().zip(self.velocities(home)).for_each(|(sum, velocity)| *sum += velocity.length());
        }
        let pace = |(sum, turning): (f64, f64)| (sum / homes.len().max(1) as f64).max(0.4 * length * turning);
        mean.into_iter().zip(self.turning(length)).map(pace).collect()
    }

    /// Strides a second, from what they would be on the level and the straight. Anyone's shorten where it is steep, so
    /// that the hips need not dip. No stride turns two legs so far that they tangle, or has more legs climb too far.
    pub(super) fn hurried(&self, creature: &Creature, level: impl Fn(usize) -> f64) -> Vec<f64> {
        const MOST_TURN: f64 = 1.3;
        const MOST_CLIMB: f64 = 0.7;
        let steps = slope(&self.spots.iter().map(|spot| spot.position).collect::<Vec<_>>());
        let grades: Vec<f64> =
            steps.iter().map(|step| (step.y.abs() / step.xz().length().max(1e-6)).min(0.5)).collect();
        let least: Vec<f64> = match creature.is_biped() {
            true => self.turning(creature.length).iter().map(|turning| turning / MOST_TURN).collect(),
            false => steps.iter().map(|step| step.y.abs() * self.fps / (MOST_CLIMB * creature.length)).collect(),
        };
        let [grades, least] = [grades, least].map(|signal| blur(&signal, self.radius(0.5)));
        self.frames().map(|frame| (level(frame) * (1.0 + 0.8 * grades[frame])).max(least[frame])).collect()
    }

    /// Radians a second, but no more than legs of this length can swing, or feet would flutter in a hairpin.
    fn turning(&self, length: f64) -> Vec<f64> {
        let turns = slope(&self.spots.iter().map(|spot| spot.heading).collect::<Vec<_>>());
        turns.iter().map(|turn| (turn.abs() * self.fps).min((9.81 / length).sqrt())).collect()
    }

    /// The normal of a ramp, of at most 45 degrees, that climbs as the route does at a frame.
    fn ramp(&self, frame: usize) -> DVec3 {
        let step =
            self.spots[(frame + 1).min(self.spots.len() - 1)].position - self.spots[frame.saturating_sub(1)].position;
        let gradient = (step.xz() * step.y / step.xz().length_squared().max(1e-18)).clamp_length_max(1.0);
        DVec3::new(-gradient.x, 1.0, -gradient.y).normalize()
    }

    /// The direction of travel in the legs' own axes. At rest it is that of the move before, or else after.
    pub(super) fn directions(&self) -> Vec<DVec2> {
        let velocities = self.velocities(DVec3::ZERO);
        let moving = |velocity: &DVec2| (velocity.length() > 1e-4).then(|| velocity.normalize());
        let mut latest = velocities.iter().find_map(moving).unwrap_or(DVec2::Y);
        let held = |velocity: &DVec2| {
            latest = moving(velocity).unwrap_or(latest);
            latest
        };
        velocities.iter().map(held).collect()
    }

    /// Turns the legs most of the way from the direction that they walk in to that of the travel.
    pub(super) fn turn_legs(&mut self, walking: impl Fn(usize) -> DVec2, length: f64) {
        const MOST: f64 = 1.15;
        let wanted = |(frame, velocity): (usize, DVec2)| {
            let angle = velocity.try_normalize().map_or(0.0, |travel| travel.angle_to(walking(frame)));
            (0.8 * angle).clamp(-MOST, MOST) * (velocity.length() / (0.3 * length)).min(1.0)
        };
        let wanted: Vec<f64> = self.velocities(DVec3::ZERO).into_iter().enumerate().map(wanted).collect();
        // A curved path's chords are never quite along the heading, and that is no reason to turn.
        if wanted.iter().any(|angle| angle.abs() > 0.1) {
            self.twist = blur(&wanted, self.radius(0.8));
            self.spots.iter_mut().zip(&self.twist).for_each(|(spot, twist)| spot.heading += twist);
            self.rotations = self.spots.iter().map(Spot::rotation).collect();
        }
    }
}

/// The next frames of a loop.
fn laps(frames: &[Spot], count: usize) -> Vec<Spot> {
    let steps = frames.windows(2).cycle().take(count);
    let onward = |spot: &mut Spot, pair: &[Spot]| {
        *spot = repeat(spot, &pair[0], &pair[1], 1.0);
        Some(*spot)
    };
    steps.scan(frames[frames.len() - 1], onward).collect()
}

/// The next frames at the speed and the rate of turn of the very end, which are zero if it has just braked.
fn coast(stage: &Stage, frames: &[Spot], count: usize) -> Vec<Spot> {
    let [before, from, to] = [3, 2, 1].map(|back| frames[frames.len().saturating_sub(back)]);
    let size = |a: &Spot, b: &Spot| a.position.distance(b.position) + (a.heading - b.heading).abs();
    let share = (1.5 - 0.5 * size(&before, &from) / size(&from, &to).max(1e-12)).clamp(0.0, 1.0);
    let onward = |spot: &mut Spot, _| {
        *spot = repeat(spot, &from, &to, share);
        if let Some(hit) = stage.ground.nearest(spot.position).filter(|_| stage.travel.grounded && share > 0.0) {
            spot.position.y = hit.height;
        }
        Some(*spot)
    };
    (0..count).scan(to, onward).collect()
}

/// Makes from one spot a share of the move that was made from another.
fn repeat(spot: &Spot, from: &Spot, to: &Spot, share: f64) -> Spot {
    let step = DQuat::from_rotation_y(spot.heading - from.heading) * (to.position - from.position);
    Spot {
        distance: spot.distance + (to.distance - from.distance) * share,
        position: spot.position + step * share,
        heading: spot.heading + (to.heading - from.heading) * share,
    }
}

/// The ground as a walker meets it.
#[derive(Clone, Copy)]
pub(super) struct Underfoot<'a> {
    /// None on a path through space, where the floor climbs and falls with the top node.
    ground: Option<&'a Ground>,
    route: &'a Route,
    /// Also how far above the top node a surface may be, and still be a step and not a ceiling.
    leg_length: f64,
}

impl<'a> Underfoot<'a> {
    pub(super) fn new(stage: &Stage<'a>, route: &'a Route, leg_length: f64) -> Self {
        Self { ground: stage.travel.grounded.then_some(stage.ground), route, leg_length }
    }

    /// The surface on the actor's own storey at a frame. Off the ground's edge it goes on level.
    pub(super) fn at(&self, frame: usize, plan: DVec2) -> GroundHit {
        let top = self.route.spots[frame].position;
        let Some(ground) = self.ground else {
            let hit = GroundHit { height: top.y, normal: self.route.ramp(frame) };
            return GroundHit { height: plane_height(&hit, plan - top.xz()), ..hit };
        };
        let hit = ground.under(DVec3::new(plan.x, top.y, plan.y), self.leg_length);
        hit.unwrap_or(GroundHit { height: top.y, normal: DVec3::Y })
    }

    /// The highest riser on the straight way between two places, if there is one that a leg would notice.
    pub(super) fn riser(&self, frame: usize, from: DVec2, to: DVec2) -> Option<Riser> {
        self.ground.filter(|ground| !ground.is_plane())?;
        let pieces = (from.distance(to) / (0.12 * self.leg_length)).ceil().clamp(1.0, 64.0);
        let half = (to - from) / (2.0 * pieces);
        let mut before = self.at(frame, from);
        let rise = |piece: u8| {
            let after = self.at(frame, from + half * 2.0 * f64::from(piece));
            // What the slopes on both sides do not explain.
            let rise = plane_height(&after, -half) - plane_height(&std::mem::replace(&mut before, after), half);
            Riser { rise, share: (f64::from(piece) - 0.5) / pieces }
        };
        let highest = (1..=pieces as u8).map(rise).max_by(|a, b| a.rise.abs().total_cmp(&b.rise.abs()));
        highest.filter(|riser| riser.rise.abs() > 0.05 * self.leg_length)
    }
}

/// A sudden change in the ground's height.
pub(super) struct Riser {
    /// Negative for a drop.
    pub(super) rise: f64,
    /// Roughly how far along the way it is, from 0 to 1.
    pub(super) share: f64,
}

/// The height at an offset in plan of the plane that touches the ground at a hit.
pub(super) fn plane_height(hit: &GroundHit, offset: DVec2) -> f64 {
    hit.height - offset.dot(hit.normal.xz()) / hit.normal.y
}
