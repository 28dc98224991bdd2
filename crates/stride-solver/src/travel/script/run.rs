//! From the corners of ways to one natural curve, which stops only where the body must.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_motion::travel::Spot;

use super::Planner;
use super::going::{MOST_PATH_POINTS, forward, heading_of, wrapped};
use super::pacing::Pacing;
use crate::Problem;
use crate::world::path::{Knot, Path};

/// A way that is shorter than this, in the body's sizes, is stepped with no turn.
const SHUFFLE: f64 = 0.35;
/// A way that is shorter than this, in metres, is not gone at all.
const THERE: f64 = 1e-3;
/// The knots of an arc are this far apart, in radians.
const ARC_STEP: f64 = 0.4;
/// A smaller turn than this, in radians, needs no arc.
const STRAIGHT_ON: f64 = 0.04;
/// Where a curve through the corners strays into something, knots are added until they are this far apart, in sizes.
const TETHERS: [f64; 4] = [6.0, 2.5, 1.0, 0.4];

/// A way that has been laid out, and not yet gone. It is one curve, with no stop.
#[derive(Default)]
pub(super) struct Run {
    /// From where the actor is.
    knots: Vec<Knot>,
    /// The knot from which each speed is wanted.
    speeds: Vec<(usize, f64)>,
    /// The knot at which each of some cues falls.
    cues: Vec<(usize, usize)>,
    /// Whether it is too short to turn for.
    is_shuffle: bool,
}

impl Run {
    pub(super) fn is_empty(&self) -> bool {
        self.knots.is_empty()
    }

    /// Has a cue fall where it now ends.
    pub(super) fn hold(&mut self, cue: usize) {
        self.cues.push((self.knots.len() - 1, cue));
    }

    /// About how long it takes.
    pub(super) fn seconds(&self) -> f64 {
        let speed = |knot: usize| self.speeds[self.speeds.partition_point(|&(from, _)| from <= knot) - 1].1;
        self.knots.array_windows().enumerate().map(|(knot, [from, to])| from.at.distance(to.at) / speed(knot)).sum()
    }
}

impl Planner<'_> {
    /// Where it is once the run has been gone, and the way that it then faces.
    pub(super) fn bound_for(&self) -> (DVec3, f64) {
        match self.run.knots[..] {
            [.., to] if self.run.is_shuffle => (to.at, self.here().heading),
            [.., from, to] => (to.at, to.heading.unwrap_or(heading_of((to.at - from.at).xz()))),
            _ => (self.here().position.with_y(self.level), self.here().heading),
        }
    }

    /// Bends the end of a way, if there is room, so that it arrives with a heading.
    pub(super) fn arrive(&self, way: &mut Vec<Knot>, heading: f64) {
        let [.., before, end] = way[..] else { return };
        // On a shorter way, legs would rather turn at its end.
        let is_far =
            self.mover.agility.pivots.is_none() || before.at.distance(end.at) > 2.0 * self.mover.turning_radius;
        let Some(arc) = self.arc(end.at, heading + PI, before.at, self.mover.agility.rounds).filter(|_| is_far) else {
            return;
        };
        let reversed = arc.into_iter().rev().map(|knot| Knot { heading: knot.heading.map(|it| it - PI), ..knot });
        way.splice(way.len() - 1.., reversed.chain([Knot { heading: Some(heading), ..end }]));
    }

    /// Adds a way that begins where the run ends, joined by a curve or else by a stop and a turn.
    pub(super) fn extend(&mut self, mut way: Vec<Knot>, speed: f64) -> Result<(), Problem> {
        way.dedup_by(|next, kept| next.at.distance(kept.at) < THERE);
        let [first, next, ..] = way[..] else { return Ok(()) };
        if self.run.is_shuffle {
            self.finish_run(false)?;
        }
        let ((from, heading), agility) = (self.bound_for(), self.mover.agility);
        let toward = first.heading.unwrap_or(heading_of((next.at - from).xz()));
        let is_at_rest = self.run.is_empty() && !self.is_moving;
        let limit = if is_at_rest { agility.veers } else { agility.rounds };
        let is_shuffle = is_at_rest && way.len() == 2 && self.is_shuffle(from.xz().distance(next.at.xz()));
        // Legs see a corner coming, and a curve through the corners rounds it.
        let is_rounded = !self.run.is_empty() && agility.pivots.is_some() && wrapped(toward - heading).abs() <= limit;
        if !is_shuffle && !is_rounded {
            let arc = if wrapped(toward - heading).abs() < STRAIGHT_ON {
                Some(Vec::new())
            } else {
                self.arc(from, heading, next.at, limit)
            };
            match arc {
                Some(arc) => {
                    way.splice(1..1, arc);
                    self.run.knots.last_mut().into_iter().for_each(|last| last.heading = Some(heading));
                }
                // It has just landed, and cannot stop.
                None if self.is_moving && self.run.is_empty() => {}
                None if agility.pivots.is_some() => {
                    self.finish_run(false)?;
                    self.turn_by(wrapped(toward - self.here().heading))?;
                }
                None => {
                    let radius = self.mover.turning_radius;
                    let hint = format!("it turns on a radius of {radius:.2}m; lead it round by another `go`");
                    return Err(self.error("has no room to turn toward this").hint(hint));
                }
            }
        }
        if self.run.is_empty() {
            self.run.knots.push(Knot { at: from, heading: (!is_shuffle).then(|| self.here().heading) });
            self.run.is_shuffle = is_shuffle;
        }
        self.run.speeds.push((self.run.knots.len() - 1, speed));
        self.run.knots.extend(&way[1..]);
        Ok(())
    }

    fn is_shuffle(&self, distance: f64) -> bool {
        self.mover.agility.earthbound.is_none() && distance < SHUFFLE * self.mover.size
    }

    /// The knots of the shortest clear turn of at most `limit` that leads from a heading to a place, less its start.
    fn arc(&self, from: DVec3, heading: f64, toward: DVec3, limit: f64) -> Option<Vec<Knot>> {
        /// Where its easy turn does not fit, it tries these shares of it.
        const TIGHTER: [f64; 2] = [1.0, 0.6];
        /// A place that is nearer the turn's centre than its radius over this is too near to be aimed at.
        const OUTSIDE: f64 = 0.95;
        let angle = wrapped(heading_of((toward - from).xz()) - heading);
        if angle.abs() < STRAIGHT_ON {
            return Some(Vec::new());
        }
        let turn = |(sense, radius): (f64, f64)| {
            let spoke = |heading: f64| forward(heading).perp() * sense * radius;
            let center = from.xz() - spoke(heading);
            let sine = Some(radius / center.distance(toward.xz())).filter(|&sine| sine < OUTSIDE)?;
            let exit = heading_of(toward.xz() - center) + sense * libm::asin(sine);
            let sweep = Some((sense * (exit - heading)).rem_euclid(TAU)).filter(|&sweep| sweep <= limit)?;
            // In space, it climbs evenly.
            let climb = (toward.y - from.y) / (sweep * radius + (center + spoke(exit)).distance(toward.xz()));
            let count = (sweep / ARC_STEP).ceil();
            let knot = |step: usize| {
                let swept = sweep * step as f64 / count;
                let (heading, height) = (heading + sense * swept, from.y + climb * swept * radius);
                Knot { at: (center + spoke(heading)).extend(height).xzy(), heading: Some(heading) }
            };
            let arc: Vec<Knot> = (1..=count as usize).map(knot).collect();
            let way: Vec<DVec2> = arc.iter().map(|knot| knot.at.xz()).chain([toward.xz()]).collect();
            self.is_clear(from, &way).then_some(arc)
        };
        let tries = |sense: f64| TIGHTER.map(|share| (sense, share * self.mover.turning_radius));
        [angle.signum(), -angle.signum()].into_iter().flat_map(tries).find_map(turn)
    }

    fn is_clear(&self, from: DVec3, way: &[DVec2]) -> bool {
        !self.grounded || self.router.is_open() || self.router.follow(from, way).is_some()
    }

    /// Goes the run, and stops at its end unless it `goes_on`.
    pub(super) fn finish_run(&mut self, goes_on: bool) -> Result<(), Problem> {
        let run = std::mem::take(&mut self.run);
        let Some((path, stations)) = self.curve(&run.knots) else { return Ok(()) };
        self.gather()?;
        let speeds: Vec<(f64, f64)> = run.speeds.iter().map(|&(knot, speed)| (stations[knot], speed)).collect();
        let pacing = Pacing { path: &path, mover: &self.mover, speeds: &speeds, moving: [self.is_moving, goes_on] };
        let distances = pacing.distances(self.fps, self.frames_left()).map_err(|frames| self.too_long(frames))?;

        let (start, first) = (self.here(), self.frame());
        let turns = start.heading - path.at(0.0).1;
        self.spots.extend(distances[1..].iter().map(|&distance| {
            let (position, heading) = path.at(distance);
            let heading = if run.is_shuffle { start.heading } else { heading + turns };
            Spot { distance: start.distance + distance, position, heading }
        }));
        for (knot, cue) in run.cues {
            let frame = first + distances[..distances.len() - 1].partition_point(|&distance| distance < stations[knot]);
            self.cues[cue].frames = frame..frame;
        }
        (self.level, self.is_moving) = (run.knots[run.knots.len() - 1].at.y, goes_on);
        Ok(())
    }

    /// The freest curve through some knots that is clear, and how far along it each of them is.
    fn curve(&self, knots: &[Knot]) -> Option<(Path, Vec<f64>)> {
        let tethered = |tether: f64| {
            let flat = |knot: Knot| if self.grounded { Knot { at: knot.at.with_y(0.0), ..knot } } else { knot };
            let (mut all, mut own) = (vec![flat(*knots.first()?)], vec![0]);
            for [from, to] in knots.array_windows().map(|ends| ends.map(flat)) {
                let parts = (from.at.distance(to.at) / (tether * self.mover.size)).ceil().min(MOST_PATH_POINTS);
                all.extend(
                    (1..parts as usize)
                        .map(|part| Knot { at: from.at.lerp(to.at, part as f64 / parts), heading: None }),
                );
                all.extend((parts > 0.0).then_some(to));
                own.push(all.len() - 1);
            }
            let (path, stations) = Path::through(&all, self.grounded)?;
            Some((path, own.into_iter().map(|knot| stations[knot]).collect::<Vec<f64>>()))
        };
        let is_clear = |(path, _): &(Path, _)| {
            let count = (path.length / self.mover.bulk.radius).ceil().min(MOST_PATH_POINTS);
            let place = |part: usize| path.at(path.length * part as f64 / count).0.xz();
            self.is_clear(knots[0].at, &(1..=count as usize).map(place).collect::<Vec<_>>())
        };
        let (tightest, freer) = TETHERS.split_last()?;
        freer.iter().filter_map(|&tether| tethered(tether)).find(is_clear).or_else(|| tethered(*tightest))
    }
}
