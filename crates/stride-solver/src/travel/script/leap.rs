//! `jump`: how long each part of one takes, and the travel through it.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use stride_motion::signal::smoothstep;
use stride_motion::travel::Spot;

use super::going::{forward, heading_of, wrapped};
use super::{CueKind, Planner};
use crate::Problem;
use crate::spec::Jump;

/// With no height given, it rises by this share of its size, or of the way if that is more.
const EASY_HEIGHT: f64 = 0.25;
const OF_THE_WAY: f64 = 0.2;
/// To keep its pace, it may fly lower or higher than that, within these shares.
const PACED_HEIGHTS: (f64, f64) = (0.4, 1.5);
/// It jumps onto what is up to this many sizes above it, and under what is higher.
const HIGHEST: f64 = 2.0;
/// It passes over things by this share of its size.
const CLEARANCE: f64 = 0.1;
/// It takes off this far askew, in radians, and turns in the air; for more, it turns first.
const ASKEW: f64 = 0.3;
const ASKEW_ON_THE_MOVE: f64 = 0.7;
/// Legs push with this many times gravity, and take a landing with this many.
const PUSH: f64 = 1.2;
const BRAKE: f64 = 2.4;
/// The shallowest and the deepest that the body dips, in sizes. On the move, it dips by this share of that.
const DIPS: (f64, f64) = (0.12, 0.36);
const ON_THE_MOVE: f64 = 0.7;
/// It takes this many times as long to cover the depth as it would at the speed of flight.
const EASED: f64 = 1.7;
/// In fewer frames than this, a knee would be seen to snap.
const FEWEST_FRAMES: usize = 3;
/// The beats that it takes to crouch, and to stand up again.
const CROUCHING: f64 = 1.3;
const RECOVERING: f64 = 1.7;
/// Near its ends, where its arch is below this, a flight cannot be far above anything, and the feet are drawn up instead.
const LEAST_ARCH: f64 = 0.1;

/// One jump. Its cue's frames run from the last on the ground to the first on it again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leap {
    /// The ground's height at each end.
    pub(crate) heights: [f64; 2],
    /// Before the flight, and after it.
    pub(crate) dips: [Dip; 2],
    pub(crate) squash: Option<f64>,
}

/// The body's sinking and rising at one end of a flight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dip {
    /// In metres.
    pub(crate) depth: f64,
    /// Between the flight and the bottom, and between that and standing.
    pub(crate) quick_frames: usize,
    pub(crate) slow_frames: usize,
    /// Whether the actor is under way.
    pub(crate) is_moving: bool,
}

impl Dip {
    pub(crate) fn frames(&self) -> usize {
        self.quick_frames + self.slow_frames
    }
}

impl Planner<'_> {
    pub(super) fn jump(&mut self, jump: &Jump, goes_on: bool) -> Result<(), Problem> {
        if let Some(cause) = self.mover.agility.earthbound {
            return Err(self.error(&format!("cannot jump: {cause}")));
        }
        let (from, heading) = self.bound_for();
        let way = jump.to.map(|to| (to.at - from).xz()).filter(|way| way.length() > CLEARANCE * self.mover.size);
        let askew = way.map_or(0.0, |way| wrapped(heading_of(way) - heading));
        let is_under_way =
            !self.run.is_empty() && askew.abs() < ASKEW_ON_THE_MOVE && (way.is_some() || jump.to.is_none());
        self.finish_run(is_under_way)?;
        let begins = self.frame();
        if !is_under_way && askew.abs() > ASKEW {
            self.turn_by(askew)?;
        }

        let speed = match self.spots[..] {
            [.., before, now] if is_under_way => now.position.distance(before.position) * self.fps,
            _ => 0.0,
        };
        let (to, height) = self.flight(jump, speed)?;
        let (gravity, rise) = (self.mover.gravity, to.y - self.level);
        let seconds = seconds_aloft(height, rise, gravity);
        let speeds = [1.0, -1.0].map(|sense| gravity * seconds / 2.0 + sense * rise / seconds);
        let goes_on = goes_on && is_under_way;
        let dips =
            [self.dip(speeds[0], PUSH, CROUCHING, is_under_way), self.dip(speeds[1], BRAKE, RECOVERING, goes_on)];

        self.rest_for(if is_under_way { 0 } else { dips[0].frames() })?;
        let (start, frames) = (self.here(), self.frames_for(seconds)?.max(2));
        let to_plan = if self.grounded { to.with_y(0.0) } else { to };
        let turn = way.map_or(0.0, |way| wrapped(heading_of(way) - start.heading));
        let flight: Range<usize> = self.frame()..self.frame() + frames;
        self.spots.extend((1..=frames).map(|frame| frame as f64 / frames as f64).map(|share| Spot {
            distance: start.distance + start.position.distance(to_plan) * share,
            position: start.position.lerp(to_plan, share),
            heading: start.heading + turn * smoothstep(share),
        }));
        self.cue_at(begins..begins, CueKind::Begin);
        self.cue_at(flight, CueKind::Flight(Leap { heights: [self.level, to.y], dips, squash: jump.squash }));
        (self.level, self.is_moving) = (to.y, goes_on);
        self.rest_for(if goes_on { 0 } else { dips[1].frames() })
    }

    /// Where it lands, and how high above the higher end it flies.
    fn flight(&mut self, jump: &Jump, speed: f64) -> Result<(DVec3, f64), Problem> {
        let (from, size, gravity) = (self.here().position.with_y(self.level), self.mover.size, self.mover.gravity);
        let ground = self.router.ground;
        let onward = forward(self.here().heading)
            * speed
            * seconds_aloft(jump.height.unwrap_or(EASY_HEIGHT * size), 0.0, gravity);
        let to = jump.to.map_or(from + DVec3::new(onward.x, 0.0, onward.y), |to| to.at);
        let landing = match jump.to {
            Some(point) if !point.grounded && self.grounded => ground.nearest(to).map(|hit| hit.height),
            Some(point) if !point.grounded => Some(to.y),
            _ if self.grounded => ground.under(to.with_y(from.y), HIGHEST * size).map(|hit| hit.height),
            _ => Some(from.y),
        };
        let to = to.with_y(
            landing.ok_or_else(|| self.error(&format!("has no ground to land on at ({:.2}, {:.2})m", to.x, to.z)))?,
        );

        let (length, rise) = (from.xz().distance(to.xz()), to.y - from.y);
        let easy = (EASY_HEIGHT * size).max(OF_THE_WAY * length);
        let launch = gravity * length / speed.max(1e-9) / 2.0 - rise.abs() * speed / length.max(1e-9);
        let paced = (launch.max(0.0).powi(2) / (2.0 * gravity)).clamp(PACED_HEIGHTS.0 * easy, PACED_HEIGHTS.1 * easy);
        let needed = self.height_to_clear(from, to);
        if jump.height.is_some_and(|height| height < needed - CLEARANCE * size) {
            let hint = format!("it needs a `height` of {needed:.2}m; leave that out, and it is worked out");
            self.warn("jump-too-low", "jumps through what is in its way", &hint);
        }
        Ok((to, jump.height.unwrap_or(if speed > 0.0 { paced } else { easy }.max(needed))))
    }

    /// The least height that takes its feet over all that lies between two places.
    fn height_to_clear(&self, from: DVec3, to: DVec3) -> f64 {
        const FEELS: u8 = 32;
        let (size, gravity, rise) = (self.mover.size, self.mover.gravity, to.y - from.y);
        let sag = |feel: u8| {
            let share = f64::from(feel) / f64::from(FEELS);
            let point = from.lerp(to, share);
            let top = |ground: &stride_scene::Ground| {
                let hit = ground.under(point, HIGHEST * size).filter(|_| !ground.is_plane());
                hit.map_or(0.0, |hit| hit.height - point.y).min(HIGHEST * size)
            };
            let over = top(self.router.ground).max(top(self.router.clutter));
            // The flight is this many times `share * (1 - share)` above the straight line.
            let arch = share * (1.0 - share);
            if over > 1e-3 && arch > LEAST_ARCH { over / arch + 4.0 * CLEARANCE * size } else { 0.0 }
        };
        let sag = (1..FEELS).map(sag).fold(0.0, f64::max);
        if !self.grounded || sag <= rise.abs() {
            return 0.0;
        }
        let seconds = (2.0 * sag / gravity).sqrt();
        (gravity * seconds / 2.0 - rise.abs() / seconds).powi(2) / (2.0 * gravity)
    }

    /// The dip that gives or takes a speed with a force of `effort` times gravity.
    fn dip(&self, speed: f64, effort: f64, slow_beats: f64, is_moving: bool) -> Dip {
        let (size, share) = (self.mover.size, if is_moving { ON_THE_MOVE } else { 1.0 });
        let depth = (speed * speed / (2.0 * effort * self.mover.gravity)).clamp(DIPS.0 * size, DIPS.1 * size) * share;
        let frames = |seconds: f64| ((seconds * self.fps).round() as usize).max(FEWEST_FRAMES);
        let slow_frames = frames(slow_beats * self.mover.beat() * share);
        Dip { depth, quick_frames: frames((EASED * depth / speed).min(self.mover.beat())), slow_frames, is_moving }
    }
}

/// The time of a flight that ends `rise` above its start, and goes `height` above the higher of the two.
fn seconds_aloft(height: f64, rise: f64, gravity: f64) -> f64 {
    (2.0 * height / gravity).sqrt() + (2.0 * (height + rise.abs()) / gravity).sqrt()
}
