//! When a ball flies, hits and rolls, in continuous time.
//!
//! A flight is a true parabola of the centre, and an impact lasts its `contact`. So on level ground, times and heights
//! have closed forms that the frame rate is no part of.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use stride_motion::travel::Travel;

use crate::base::road::{Road, Seat};
use crate::math::numeric::threshold;
use crate::spec;

/// A flight of fewer frames would flicker, so the ball rolls instead.
const SHORTEST_FLIGHT: f64 = 2.0;
/// A ball that meets an edge with a normal less upright than this glances off it.
const GLANCING: f64 = 0.7;
/// Ground that is this many radii below where an impact would carry the ball has fallen away.
const FALLEN: f64 = 0.25;
/// A flight that clears the ground by less, in radii, would not be seen as one.
const LEAST_HOP: f64 = 0.05;
/// The upward share of the normal of the steepest ground that lifts a ball, which keeps a wall from launching it.
const STEEPEST_RAMP: f64 = 0.2;

/// One stretch of time, which begins where the one before ends.
pub(super) struct Phase {
    pub(super) end: f64,
    pub(super) motion: Bouncing,
}

pub(super) enum Bouncing {
    Flight(Flight),
    Impact(Impact),
    Roll,
}

/// The height of the centre.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub(super) start: f64,
    height: f64,
    velocity: f64,
    gravity: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub(super) start: f64,
    /// The time of the frame that shows it at its flattest.
    pub(super) deepest: f64,
    /// How fast the ball and the ground close.
    pub(super) speed: f64,
    /// Of the centre as it lands.
    pub(super) height: f64,
    /// How fast the ground rises under it.
    pub(super) climb: f64,
}

/// A ball on its way over the ground.
pub(super) struct Flightpath<'a> {
    pub(super) road: Road<'a>,
    pub(super) travel: &'a Travel,
    pub(super) bounce: &'a spec::Bounce,
    pub(super) radius: f64,
    pub(super) gravity: f64,
}

impl Flight {
    pub(super) fn height(&self, time: f64) -> f64 {
        self.height + (time - self.start) * (self.velocity + self.velocity(time)) / 2.0
    }

    pub(super) fn velocity(&self, time: f64) -> f64 {
        self.velocity - self.gravity * (time - self.start)
    }
}

/// On level ground, the time until it rests or, if it never does, of one bounce.
pub(crate) fn seconds(bounce: &spec::Bounce, shot: &spec::Shot) -> Option<f64> {
    let fall = (2.0 * bounce.height / shot.gravity).sqrt();
    let kept = bounce.restitution;
    if kept >= 1.0 {
        return Some(2.0 * fall + bounce.contact).filter(|seconds| seconds.is_finite());
    }
    let first = 2.0 * fall * kept;
    let flights = (libm::log(SHORTEST_FLIGHT / shot.fps / first) / libm::log(kept)).floor() + 1.0;
    let flights = if first * shot.fps >= SHORTEST_FLIGHT { flights } else { 0.0 };
    let flying = first * (1.0 - libm::pow(kept, flights)) / (1.0 - kept);
    // One frame more, so that the last shows it round.
    Some(fall + flying + (flights + 1.0) * bounce.contact + shot.fps.recip()).filter(|seconds| seconds.is_finite())
}

impl Flightpath<'_> {
    /// Phases that cover the shot.
    pub(super) fn plan(&self) -> Vec<Phase> {
        if self.travel.looping && self.bounce.restitution >= 1.0 && self.bounce.height > 0.0 {
            return self.plan_loop();
        }
        let mut phases = Vec::new();
        let mut flight = Some(self.flight(0.0, self.seat(0.0).height + self.bounce.height, 0.0));
        let mut time = 0.0;
        while time <= self.travel.duration() {
            let Some(flying) = flight else {
                flight = self.roll_off(time);
                time = flight.map_or(f64::INFINITY, |flight| flight.start);
                phases.push(Phase { end: time, motion: Bouncing::Roll });
                continue;
            };
            time = self.landing(&flying);
            phases.push(Phase { end: time, motion: Bouncing::Flight(flying) });
            flight = None;
            // What a fall of less than a frame gives is no impact that anyone would see.
            if time.is_finite() && self.climb(time) - flying.velocity(time) >= self.gravity * self.frame() {
                let (impact, end) = self.impact(&flying, time, self.bounce.contact);
                phases.push(Phase { end, motion: Bouncing::Impact(impact) });
                (flight, time) = (self.rebound(&impact, end), end);
            }
        }
        phases
    }

    /// A whole number of like bounces from apex to apex, for which gravity is adjusted.
    fn plan_loop(&self) -> Vec<Phase> {
        let (duration, height) = (self.travel.duration(), self.bounce.height);
        let natural = 2.0 * (2.0 * height / self.gravity).sqrt() + self.bounce.contact;
        let count = (duration / natural.max((SHORTEST_FLIGHT + 1.0) * self.frame())).round().max(1.0);
        let period = duration / count;
        let contact = self.bounce.contact.max(self.frame()).min(period / 2.0);
        let fall = (period - contact) / 2.0;
        let gravity = 2.0 * height / (fall * fall);
        let between = |(start, height): (f64, f64), (end, reached): (f64, f64)| {
            let velocity = (reached - height) / (end - start) + gravity * (end - start) / 2.0;
            Flight { start, height, velocity, gravity }
        };
        let mut phases = Vec::new();
        let mut from = (0.0, self.seat(0.0).height + height);
        for bounce in 0..count as usize {
            let time = bounce as f64 * period + fall;
            let flight = between(from, (time, self.seat(time).height));
            let (impact, end) = self.impact(&flight, time, contact);
            phases.push(Phase { end: time, motion: Bouncing::Flight(flight) });
            phases.push(Phase { end, motion: Bouncing::Impact(impact) });
            from = (end, self.seat(self.held(&impact, end)).height);
        }
        let last = between(from, (duration.max(from.0 + 1e-9), self.seat(duration).height + height));
        phases.push(Phase { end: f64::INFINITY, motion: Bouncing::Flight(last) });
        phases
    }

    fn flight(&self, start: f64, height: f64, velocity: f64) -> Flight {
        Flight { start, height, velocity, gravity: self.gravity }
    }

    /// When a flight comes down on the ground; infinite if that is after the shot.
    fn landing(&self, flight: &Flight) -> f64 {
        // One that is still rising past an edge is only lifted over it.
        let down =
            |time: f64| flight.height(time) <= self.seat(time).height && flight.velocity(time) <= self.climb(time);
        let step = self.frame() / 2.0;
        // Any flight but the drop is known to last, though it may graze the edge that it leaves.
        let first = if flight.start > 0.0 { 3 } else { 1 };
        let times = (first..).map(|steps| flight.start + step * f64::from(steps));
        let after = times.take_while(|&time| time <= self.travel.duration() + step).find(|&time| down(time));
        after.map_or(f64::INFINITY, |after| threshold(after - step, after, down))
    }

    /// An impact and its end. One that is shorter than a frame lasts until the next, which must show it.
    fn impact(&self, flight: &Flight, start: f64, contact: f64) -> (Impact, f64) {
        let fps = self.travel.fps;
        let deepest = ((start + contact / 2.0) * fps).round().max((start * fps).ceil()) / fps;
        let climb = self.climb(start);
        let speed = (climb - flight.velocity(start)).max(0.0);
        (Impact { start, deepest, speed, height: self.seat(start).height, climb }, deepest.max(start + contact))
    }

    fn rebound(&self, impact: &Impact, time: f64) -> Option<Flight> {
        let speed = impact.speed * self.bounce.restitution;
        let height = self.seat(self.held(impact, time)).height;
        let flies = 2.0 * speed / self.gravity >= SHORTEST_FLIGHT * self.frame() || height > self.seat(time).height;
        flies.then(|| self.flight(time, height, impact.climb + speed))
    }

    /// The moment, up to `time`, whose place the ball has during an impact. Where the ground falls away meanwhile, as
    /// past the edge of a step, the ball stays on the edge.
    pub(super) fn held(&self, impact: &Impact, time: f64) -> f64 {
        let carried = |time: f64| impact.height + impact.climb * (time - impact.start);
        let fallen = |time: f64| self.seat(time).height < carried(time) - FALLEN * self.radius;
        if fallen(time) { threshold(time, impact.start, |time| !fallen(time)) } else { time }
    }

    /// The first flight after a time that a rolling ball makes, because the ground falls faster than it can.
    fn roll_off(&self, after: f64) -> Option<Flight> {
        let first = (after * self.travel.fps + 1e-6).ceil() as usize;
        (first..self.travel.frames.len()).map(|frame| self.travel.time(frame)).find_map(|time| {
            let seat = self.seat(time);
            let flight = self.flight(time, seat.height, self.climb(time).min(self.climb_along(time, seat.normal)));
            let gap = |frames: f64| {
                let time = time + frames * self.frame();
                flight.height(time) - self.seat(time).height
            };
            (gap(1.0) > 0.0 && gap(SHORTEST_FLIGHT) > LEAST_HOP * self.radius).then_some(flight)
        })
    }

    /// How fast the ground that the ball would hit rises under it. An edge counts as its tread unless it is only grazed.
    fn climb(&self, time: f64) -> f64 {
        let (touching, face) = (self.seat(time).normal, self.normal(time));
        let climb = self.climb_along(time, face);
        if touching.y < GLANCING { climb.min(self.climb_along(time, touching)) } else { climb }
    }

    fn climb_along(&self, time: f64, normal: DVec3) -> f64 {
        -self.velocity(time).dot(normal.xz()) / normal.y.max(STEEPEST_RAMP)
    }

    /// Where the round ball would rest.
    pub(super) fn seat(&self, time: f64) -> Seat {
        self.road.seat(time, self.place(time), DMat3::IDENTITY * self.radius)
    }

    /// Of the face under it.
    pub(super) fn normal(&self, time: f64) -> DVec3 {
        self.road.normal(time, self.place(time))
    }

    pub(super) fn place(&self, time: f64) -> DVec2 {
        self.travel.at(time).position.xz()
    }

    /// In plan.
    pub(super) fn velocity(&self, time: f64) -> DVec2 {
        let start = (time - self.frame() / 2.0).min(self.travel.duration() - self.frame()).max(0.0);
        (self.place(start + self.frame()) - self.place(start)) / self.frame()
    }

    fn frame(&self) -> f64 {
        self.travel.fps.recip()
    }
}
