//! Where a bouncing ball is at each frame, and its shape there.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec3, Vec3Swizzles};
use stride_motion::signal::smoothstep;

use super::plan::{Bouncing, Flight, Flightpath, Impact, Phase};
use crate::base::road::Seat;
use crate::rig::ball::Squash;
use crate::rig::stretch::LEAST_FACTOR;

/// Below this share of its top speed a ball is all but round, and its axis swings upright. Otherwise the axis would
/// tumble at the apex.
const NEAR_APEX: f64 = 0.25;
/// Next to an impact the stretched ball reaches the ground before its centre is due, and is held on it: by up to this
/// many times the radius that it has gained.
const STRETCHED_LIFT: f64 = 1.5;
/// How far a squashed ball may be raised out of uneven ground, in radii.
const SQUASHED_LIFT: f64 = 0.1;

/// The ball at one frame, in the world.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) center: DVec3,
    pub(super) squash: Squash,
    /// The normal of the ground that it is on or, in the air, between those of where it left and where it lands.
    pub(super) up: DVec3,
    /// Where its centre would be if it were round, and the normal there, if it is on the ground.
    pub(super) footing: Option<(DVec3, DVec3)>,
}

/// One for each frame.
pub(super) fn shapes(flightpath: &Flightpath, phases: &[Phase]) -> Vec<Form> {
    let times = (0..flightpath.travel.frames.len()).map(|frame| flightpath.travel.time(frame));
    let phase = |time: f64| &phases[phases.partition_point(|phase| phase.end < time).min(phases.len() - 1)];
    let speed = |time: f64| match &phase(time).motion {
        Bouncing::Flight(flight) => Fall::new(flightpath, flight, phase(time).end, time).speed.abs(),
        _ => 0.0,
    };
    let impact = |phase: &Phase| if let Bouncing::Impact(impact) = phase.motion { Some(impact.speed) } else { None };
    let hardest = phases.iter().filter_map(impact).reduce(f64::max);
    // A shot that ends before the first impact never shows the top speed.
    let unseen = if hardest.is_some() { 0.0 } else { (2.0 * flightpath.gravity * flightpath.bounce.height).sqrt() };
    let fastest = times.clone().map(speed).fold(unseen, f64::max).max(flightpath.gravity / flightpath.travel.fps);
    let shape = |time: f64| match &phase(time).motion {
        Bouncing::Flight(flight) => {
            flying(flightpath, flight, &Fall::new(flightpath, flight, phase(time).end, time), fastest)
        }
        Bouncing::Impact(impact) => squashed(flightpath, impact, phase(time).end, time, hardest.unwrap_or(0.0)),
        Bouncing::Roll => {
            let seat = flightpath.seat(time);
            let center = at(flightpath, time, seat.height);
            Form { center, squash: Squash::NONE, up: flightpath.normal(time), footing: Some((center, seat.normal)) }
        }
    };
    times.map(shape).collect()
}

/// A moment of a flight. Speed along the ground does not count, so a ball is round at its apex and when it rolls.
struct Fall {
    time: f64,
    velocity: DVec3,
    /// From the ground's normal where the flight began to that where it ends.
    up: DVec3,
    /// Along `up`.
    speed: f64,
}

impl Fall {
    fn new(flightpath: &Flightpath, flight: &Flight, end: f64, time: f64) -> Self {
        let end = end.min(flightpath.travel.duration());
        let [from, to] = [flight.start, end].map(|time| flightpath.normal(time));
        let up = from.lerp(to, smoothstep((time - flight.start) / (end - flight.start).max(1e-9))).normalize();
        let velocity = flightpath.velocity(time).extend(flight.velocity(time)).xzy();
        Self { time, velocity, up, speed: velocity.dot(up) }
    }
}

fn flying(flightpath: &Flightpath, flight: &Flight, fall: &Fall, fastest: f64) -> Form {
    let (time, share) = (fall.time, fall.speed.abs() / fastest);
    let along = (fall.velocity * fall.speed.signum()).normalize_or(fall.up);
    let axis = fall.up.lerp(along, smoothstep(share / NEAR_APEX)).normalize();
    let factor = 1.0 + (flightpath.bounce.stretch - 1.0) * share * share;
    let center = at(flightpath, time, flight.height(time).max(flightpath.seat(time).height));
    let most_lift = STRETCHED_LIFT * (factor - 1.0).abs() * flightpath.radius;
    Form { up: fall.up, ..fitted(flightpath, time, Squash { axis, factor }, most_lift, |_| center) }
}

fn squashed(flightpath: &Flightpath, impact: &Impact, end: f64, time: f64, hardest: f64) -> Form {
    let edge = if time < impact.deepest { impact.start } else { end };
    let away = (time - impact.deepest) / (edge - impact.deepest);
    let depth = if time == impact.deepest { 1.0 } else { libm::cos(FRAC_PI_2 * away) };
    let factor = 1.0 - (1.0 - flightpath.bounce.squash) * depth * impact.speed / hardest.max(1e-9);
    let held = flightpath.held(impact, time);
    let Seat { height, normal } = flightpath.seat(held);
    let round = at(flightpath, held, height);
    let center = |factor: f64| round - normal * flightpath.radius * (1.0 - factor);
    let shape = fitted(flightpath, time, Squash { axis: normal, factor }, SQUASHED_LIFT * flightpath.radius, center);
    Form { up: flightpath.normal(held), footing: Some((round, normal)), ..shape }
}

/// Lifts the ball clear of the ground. Where that would take more than `most_lift`, as beside a riser, it changes
/// shape less instead. `center` gives its place for a factor.
fn fitted(flightpath: &Flightpath, time: f64, wanted: Squash, most_lift: f64, center: impl Fn(f64) -> DVec3) -> Form {
    const TRIES: u32 = 10;
    let attempt = |eased: u32| {
        let factor = 1.0 + (wanted.factor - 1.0) * f64::from(TRIES - eased) / f64::from(TRIES);
        let (squash, center) = (Squash { factor: factor.max(LEAST_FACTOR), ..wanted }, center(factor));
        let lift =
            (flightpath.road.seat(time, center.xz(), squash.matrix() * flightpath.radius).height - center.y).max(0.0);
        (Form { center: center + DVec3::Y * lift, squash, up: DVec3::Y, footing: None }, lift)
    };
    (0..TRIES).map(attempt).find(|&(_, lift)| lift <= most_lift).unwrap_or_else(|| attempt(TRIES)).0
}

fn at(flightpath: &Flightpath, time: f64, height: f64) -> DVec3 {
    flightpath.place(time).extend(height).xzy()
}
