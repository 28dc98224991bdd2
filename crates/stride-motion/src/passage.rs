//! An actor's travel, carried on before and after what is shown.
//!
//! A foot that is down in the first frame landed before it, and one in the air at the end is going somewhere.
//! So legs are solved over the whole passage, and the clip is cut from the middle.

use std::ops::Range;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use stride_scene::Ground;

use crate::signal::{blur, hold, slope};
use crate::space::Placement;
use crate::travel::{Spot, Travel};

/// Slower than this, in metres a second, is standing.
const STILL: f64 = 1e-4;

/// Where the legs are carried at each frame.
pub struct Passage {
    /// Frames a second.
    pub fps: f64,
    /// Whether what is shown repeats.
    pub looping: bool,
    /// Whether it keeps to the ground, and is not free in space.
    pub grounded: bool,
    /// The frames that are the travel's own.
    pub shown: Range<usize>,
    /// The travel's, with `twist` added to the heading.
    pub spots: Vec<Spot>,
    /// How far the legs are turned from the top node, toward the travel.
    pub twist: Vec<f64>,
    rotations: Vec<DQuat>,
    /// The time of the first frame that is shown.
    begins: f64,
    /// For each frame or, with no jump, for none: the height that jumps have gained so far.
    flown: Vec<f64>,
    flights: Vec<Range<usize>>,
}

impl Passage {
    /// Pads by at least `seconds`: with more laps if it loops, else by going on as it was going.
    pub fn new(travel: &Travel, ground: &Ground, seconds: f64) -> Self {
        let Travel { fps, looping, grounded, ref frames } = *travel;
        let pad = (seconds * fps).ceil() as usize;
        let onward =
            |frames: &[Spot]| if looping { laps(frames, pad) } else { coast(grounded.then_some(ground), frames, pad) };
        let backward: Vec<Spot> = frames.iter().rev().copied().collect();
        let spots: Vec<Spot> =
            onward(&backward).into_iter().rev().chain(frames.clone()).chain(onward(frames)).collect();
        let rotations = spots.iter().map(Spot::rotation).collect();
        let shown = pad..pad + frames.len();
        Self {
            fps,
            looping,
            grounded,
            shown,
            twist: vec![0.0; spots.len()],
            spots,
            rotations,
            begins: 0.0,
            flown: Vec::new(),
            flights: Vec::new(),
        }
    }

    /// The same, with its first shown frame at another time than 0.
    pub fn beginning_at(self, begins: f64) -> Self {
        Self { begins, ..self }
    }

    /// Marks the flights of jumps, each from its last frame on the ground to its first on it again. The poses give the
    /// arc, over the straight line that the top node takes.
    pub fn fly(&mut self, flights: impl Iterator<Item = Range<usize>>) {
        let mut gains = vec![0.0; self.spots.len()];
        self.flights = flights.collect();
        for frame in self.flights.iter().flat_map(Clone::clone).filter(|frame| frame + 1 < self.spots.len()) {
            gains[frame + 1] = self.spots[frame + 1].position.y - self.spots[frame].position.y;
        }
        for frame in 1..gains.len() {
            gains[frame] += gains[frame - 1];
        }
        self.flown = gains;
    }

    /// The height that jumps have gained by a frame, which is no step for a foot to climb.
    #[inline]
    pub fn flown(&self, frame: usize) -> f64 {
        self.flown.get(frame).copied().unwrap_or(0.0)
    }

    /// All of them, shown or not.
    pub fn frames(&self) -> Range<usize> {
        0..self.spots.len()
    }

    /// The clip's time at a frame.
    pub fn time(&self, frame: usize) -> f64 {
        self.begins + (frame as f64 - self.shown.start as f64) / self.fps
    }

    /// The shown frame that a frame repeats, if it loops, or is nearest to.
    pub fn as_shown(&self, frame: usize) -> usize {
        let (start, gaps) = (self.shown.start, self.shown.len() - 1);
        if self.looping && !self.shown.contains(&frame) {
            start + (frame + gaps * start.div_ceil(gaps) - start) % gaps
        } else {
            frame.clamp(start, start + gaps)
        }
    }

    /// A filter's radius in frames.
    pub fn radius(&self, seconds: f64) -> usize {
        (seconds * self.fps).round() as usize
    }

    /// From the legs' own axes to the world's.
    #[inline]
    pub fn rotation(&self, frame: usize) -> DQuat {
        self.rotations[frame]
    }

    /// A point of the legs' own space, in the world.
    #[inline]
    pub fn to_world(&self, frame: usize, local: DVec3) -> DVec3 {
        self.spots[frame].position + self.rotations[frame] * local
    }

    /// A point of the world, in the legs' own space.
    #[inline]
    pub fn to_local(&self, frame: usize, world: DVec3) -> DVec3 {
        self.rotations[frame].inverse() * (world - self.spots[frame].position)
    }

    /// Where a foot that was put down at one frame is at another, in the legs' own space as if it were level.
    pub fn left_behind(&self, foot: Placement, put_down: usize, frame: usize) -> Placement {
        let position = self.to_local(frame, self.to_world(put_down, foot.position)).with_y(foot.position.y);
        Placement { position, rotation: self.rotations[frame].inverse() * self.rotations[put_down] * foot.rotation }
    }

    /// Where a point that is carried along is in plan, and the heading, between frames too.
    pub fn carried(&self, frame: f64, local: DVec3) -> (DVec2, f64) {
        let before = (frame as usize).min(self.spots.len() - 2);
        let share = (frame - before as f64).clamp(0.0, 1.0);
        let (from, to) = (self.spots[before].heading, self.spots[before + 1].heading);
        (self.to_world(before, local).lerp(self.to_world(before + 1, local), share).xz(), from + (to - from) * share)
    }

    /// How far the top node moves in each frame, as if it did not jump: no body leans against the air.
    pub fn steps(&self) -> Vec<DVec3> {
        let mut steps = slope(&self.spots.iter().map(|spot| spot.position).collect::<Vec<_>>());
        let last = steps.len() - 1;
        for flight in &self.flights {
            let (before, after) = (steps[flight.start.saturating_sub(1)], steps[(flight.end + 1).min(last)]);
            let aloft = steps[flight.start..=flight.end.min(last)].iter_mut().enumerate();
            aloft.for_each(|(frame, step)| *step = before.lerp(after, frame as f64 / flight.len() as f64));
        }
        steps
    }

    /// The velocity in plan of a point that is carried along, in the legs' own axes.
    pub fn velocities(&self, local: DVec3) -> Vec<DVec2> {
        let track: Vec<DVec3> = self.frames().map(|frame| self.to_world(frame, local)).collect();
        let turned = slope(&track).into_iter().zip(&self.rotations).map(|(step, turn)| turn.inverse() * step);
        turned.map(|step| step.xz() * self.fps).collect()
    }

    /// The direction of travel in the legs' own axes. At rest it is that of the move before, or else after.
    pub fn directions(&self) -> Vec<DVec2> {
        let moving = |velocity: DVec2| (velocity.length() > STILL).then(|| velocity.normalize());
        hold(self.velocities(DVec3::ZERO).into_iter().map(moving).collect(), DVec2::Y)
    }

    /// Turns legs of this length most of the way from the direction that they walk in to that of the travel.
    pub fn turn_legs(&mut self, walking: impl Fn(usize) -> DVec2, length: f64) {
        /// The share of the angle that the hips take. The feet step aside for the rest.
        const SHARE: f64 = 0.8;
        /// As far as a waist twists, in radians.
        const MOST: f64 = 1.15;
        /// Below this speed, in legs a second, the twist dies away.
        const WALKING: f64 = 0.3;
        /// A curved path's chords are never quite along the heading. So little, in radians, is no reason to turn.
        const LEAST: f64 = 0.1;
        /// The twist takes about a stride to change, in seconds.
        const EASE: f64 = 0.8;
        let wanted = |(frame, velocity): (usize, DVec2)| {
            let angle = velocity.try_normalize().map_or(0.0, |travel| travel.angle_to(walking(frame)));
            (SHARE * angle).clamp(-MOST, MOST) * (velocity.length() / (WALKING * length)).min(1.0)
        };
        let wanted: Vec<f64> = self.velocities(DVec3::ZERO).into_iter().enumerate().map(wanted).collect();
        if wanted.iter().any(|angle| angle.abs() > LEAST) {
            self.twist_by(blur(&wanted, self.radius(EASE)));
        }
    }

    /// Turns the legs from the top node, by an angle for each frame.
    pub fn twist_by(&mut self, twist: Vec<f64>) {
        self.spots.iter_mut().zip(&twist).for_each(|(spot, twist)| spot.heading += twist);
        (self.twist, self.rotations) = (twist, self.spots.iter().map(Spot::rotation).collect());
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
fn coast(ground: Option<&Ground>, frames: &[Spot], count: usize) -> Vec<Spot> {
    let [before, from, to] = [3, 2, 1].map(|back| frames[frames.len().saturating_sub(back)]);
    let size = |a: &Spot, b: &Spot| a.position.distance(b.position) + (a.heading - b.heading).abs();
    // The last two steps, carried on for half a frame, as a share of the last.
    let share = (1.5 - 0.5 * size(&before, &from) / size(&from, &to).max(1e-12)).clamp(0.0, 1.0);
    let onward = |spot: &mut Spot, _| {
        *spot = repeat(spot, &from, &to, share);
        if let Some(hit) = ground.filter(|_| share > 0.0).and_then(|ground| ground.nearest(spot.position)) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn padded(places: &[f64], looping: bool) -> Vec<f64> {
        let frames = places.iter().map(|&z| Spot { position: DVec3::Z * z, ..Spot::default() }).collect();
        let travel = Travel { fps: 1.0, looping, grounded: true, frames };
        Passage::new(&travel, &Ground::default(), 2.0).spots.iter().map(|spot| spot.position.z).collect()
    }

    #[test]
    fn it_goes_on_as_it_was_going_and_stays_where_it_braked() {
        assert_eq!(padded(&[0.0, 3.0, 6.0, 7.0], false), [-6.0, -3.0, 0.0, 3.0, 6.0, 7.0, 7.0, 7.0]);
    }

    #[test]
    fn a_loop_repeats_its_uneven_steps() {
        assert_eq!(padded(&[0.0, 1.0, 3.0], true), [-3.0, -2.0, 0.0, 1.0, 3.0, 4.0, 6.0]);
    }
}
