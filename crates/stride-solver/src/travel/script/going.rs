//! `go`: from the corners of routes to one natural curve, which stops only where the body must.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_motion::signal::smoothstep;
use stride_motion::travel::Spot;

use super::pacing::Pacing;
use super::{CueKind, Planner};
use crate::Problem;
use crate::travel::route::{Mark, NoWay};
use crate::travel::whereabouts::Thing;
use crate::world::path::Path;

/// A way that is shorter than this, in the body's sizes, is stepped with no turn.
const SHUFFLE: f64 = 0.35;
/// A way that is shorter than this, in metres, is not gone at all.
const THERE: f64 = 1e-3;
/// It stops this far short of a prop or an actor, in its own sizes, which is an easy reach.
const STANDOFF: f64 = 0.4;
/// Something that is up to this many sizes above the ground is on that storey, as on a shelf.
const SHELF: f64 = 2.3;
/// The points of an arc are this far apart, in radians, and those of a drawn path this far, in sizes.
const ARC_STEP: f64 = 0.3;
const PATH_STEP: f64 = 0.25;
const MOST_PATH_POINTS: f64 = 20_000.0;
/// Where a curve through the corners strays into something, points are added until they are this far apart, in sizes.
const TETHERS: [f64; 4] = [6.0, 2.5, 1.0, 0.4];

/// A way that has been laid out, and not yet gone. It is one curve, with no stop.
#[derive(Default)]
pub(super) struct Run {
    /// From where the actor is.
    points: Vec<DVec3>,
    /// The point from which each speed is wanted.
    speeds: Vec<(usize, f64)>,
    /// The point at which each of some cues falls.
    cues: Vec<(usize, usize)>,
}

impl Run {
    pub(super) fn is_empty(&self) -> bool {
        self.points.len() < 2
    }

    /// Has a cue fall where it now ends.
    pub(super) fn hold(&mut self, cue: usize) {
        self.cues.push((self.points.len().saturating_sub(1), cue));
    }

    /// About how long it takes.
    pub(super) fn seconds(&self) -> f64 {
        let speed = |point: usize| self.speeds[self.speeds.partition_point(|&(from, _)| from <= point) - 1].1;
        self.points.array_windows().enumerate().map(|(point, [from, to])| from.distance(*to) / speed(point)).sum()
    }
}

impl Planner<'_> {
    /// Where it is once the run has been gone, and the way that it then faces.
    pub(super) fn bound_for(&self) -> (DVec3, f64) {
        match self.run.points[..] {
            [.., from, to] => (to, heading_of((to - from).xz())),
            _ => (self.here().position.with_y(self.level), self.here().heading),
        }
    }

    /// `facing` is a place to be heading for on arrival.
    pub(super) fn go_to(&mut self, thing: Thing, speed: f64, facing: Option<DVec2>) -> Result<(), Problem> {
        let (from, mut sighting) = (self.bound_for().0, self.sight(thing, 0.0));
        // It makes for where the other will be.
        for _ in 0..3 {
            sighting = self.sight(thing, sighting.origin.xz().distance(from.xz()) / speed);
        }
        let (size, mut mark) = (self.mover.size, Mark { plan: sighting.middle.xz(), storey: None, within: 0.0 });
        match thing {
            Thing::Point(point) => mark.storey = (!point.grounded).then_some((point.at.y - size, point.at.y + size)),
            Thing::Prop(_) | Thing::Actor(_) => {
                mark.storey = Some((sighting.origin.y - SHELF * size, sighting.origin.y + size));
                mark.within = self.standoff(sighting.middle, sighting.radius);
            }
        }
        let height = if matches!(thing, Thing::Point(point) if point.grounded) { from.y } else { sighting.origin.y };
        let mut corners = self.route(mark, height)?;
        let onward = if mark.within > 0.0 { Some(mark.plan) } else { facing };
        if let Some(onward) = onward {
            let heading = heading_of(onward - corners[corners.len() - 1].xz());
            self.arrive(&mut corners, heading);
        }
        self.extend(corners, speed)
    }

    /// Goes up to a point that a hand is to reach.
    pub(super) fn approach(&mut self, point: DVec3) -> Result<(), Problem> {
        let size = self.mover.size;
        let storey = Some((point.y - SHELF * size, point.y + size));
        let corners = self.route(Mark { plan: point.xz(), storey, within: self.standoff(point, 0.0) }, self.level)?;
        self.extend(corners, self.mover.speed)
    }

    pub(super) fn go_along(&mut self, path: &Path, speed: f64) -> Result<(), Problem> {
        let count = (path.length / (PATH_STEP * self.mover.size)).ceil().clamp(1.0, MOST_PATH_POINTS);
        let (start, heading) = path.at(0.0);
        let level = if path.grounded { path.level } else { start.y };
        // With no storey named, any will do.
        let storey = (level != 0.0).then_some((level - self.mover.size, level + self.mover.size));
        let height = if path.grounded { self.bound_for().0.y } else { start.y };
        let mut corners = self.route(Mark { plan: start.xz(), storey, within: 0.0 }, height)?;
        self.arrive(&mut corners, heading);
        self.extend(corners, speed)?;

        let mut height = self.bound_for().0.y;
        let point = |sample: usize| {
            let point = path.at(path.length * sample as f64 / count).0;
            height = match self.grounded {
                true => self
                    .router
                    .ground
                    .under(point.with_y(height), self.mover.bulk.step)
                    .map_or(height, |hit| hit.height),
                false if path.grounded => height,
                false => point.y,
            };
            point.with_y(height)
        };
        let points = (0..=count as usize).map(point).collect();
        self.extend(points, speed)
    }

    /// How far from a thing's middle to stop: an easy reach or, if it lies on a table, the nearest that there is room.
    fn standoff(&self, middle: DVec3, radius: f64) -> f64 {
        const BEARINGS: u8 = 24;
        const FARTHER: [f64; 6] = [0.0, 0.15, 0.3, 0.6, 1.2, 2.4];
        let easy = radius + self.mover.nose + STANDOFF * self.mover.size;
        let has_room = |&distance: &f64| {
            let beside = |bearing: u8| DVec2::from_angle(TAU * f64::from(bearing) / f64::from(BEARINGS)) * distance;
            let foot = |offset: DVec2| middle + DVec3::new(offset.x, -self.mover.size, offset.y);
            (0..BEARINGS).map(beside).map(foot).any(|point| self.router.has_room(point))
        };
        FARTHER.iter().map(|more| easy + more * self.mover.size).find(has_room).unwrap_or(easy)
    }

    /// `height` is where it ends if it is free in space.
    fn route(&self, mark: Mark, height: f64) -> Result<Vec<DVec3>, Problem> {
        let from = self.bound_for().0;
        if !self.grounded || self.router.is_open() {
            let end = mark.plan + (from.xz() - mark.plan).clamp_length_max(mark.within);
            return Ok(vec![from, DVec3::new(end.x, if self.grounded { from.y } else { height }, end.y)]);
        }
        self.router.route(from, mark).map_err(|cause| {
            let (bulk, [x, z]) = (self.mover.bulk, mark.plan.to_array());
            let hint = match cause {
                NoWay::OffTheGround => "there is no ground where it starts".into(),
                NoWay::NoGroundThere => "there is no ground there".into(),
                NoWay::TooFar(places) => format!("{places} places were searched; give it a nearer `go` on the way"),
                NoWay::Blocked => format!(
                    "it is {:.2}m wide and {:.2}m tall, and steps up or down {:.2}m at most; a `jump` gets further",
                    2.0 * bulk.radius,
                    bulk.height,
                    bulk.step
                ),
            };
            self.error(&format!("finds no way from ({:.2}, {:.2})m to ({x:.2}, {z:.2})m", from.x, from.z)).hint(hint)
        })
    }

    /// Bends the end of a way, if there is room, so that it arrives with a heading.
    fn arrive(&self, corners: &mut Vec<DVec3>, heading: f64) {
        let [.., before, end] = corners[..] else { return };
        let Some(arc) = self.arc(end, heading + PI, before, self.mover.agility.rounds) else { return };
        let last = corners.len() - 1;
        corners.splice(last..last, arc.into_iter().rev());
    }

    /// Adds a way that begins where the run ends, joined by a curve or else by a stop and a turn.
    fn extend(&mut self, mut corners: Vec<DVec3>, speed: f64) -> Result<(), Problem> {
        corners.dedup_by(|next, kept| next.distance(*kept) < THERE);
        let [_, next, ..] = corners[..] else { return Ok(()) };
        let ((from, heading), agility) = (self.bound_for(), self.mover.agility);
        let way = heading_of((next - from).xz());
        let is_at_rest = self.run.is_empty() && !self.is_moving;
        let limit = if is_at_rest { agility.veers } else { agility.rounds };
        let is_shuffle = is_at_rest && corners.len() == 2 && self.is_shuffle(from.xz().distance(next.xz()));
        // Legs see a corner coming, and a curve through the corners rounds it.
        let is_rounded = !self.run.is_empty() && agility.pivots.is_some() && wrapped(way - heading).abs() <= limit;
        if !is_shuffle && !is_rounded {
            match self.arc(from, heading, next, limit) {
                Some(arc) => drop(corners.splice(1..1, arc)),
                None if self.is_moving && self.run.is_empty() => {}
                None if agility.pivots.is_some() => {
                    self.finish_run(false)?;
                    self.turn_by(wrapped(way - self.here().heading))?;
                }
                None => {
                    let hint = format!(
                        "it turns on a circle of {:.2}m; lead it round by another `go`",
                        self.mover.turning_radius
                    );
                    return Err(self.error("has no room to turn toward this").hint(hint));
                }
            }
        }
        if self.run.points.is_empty() {
            self.run.points.push(from);
        }
        self.run.speeds.push((self.run.points.len() - 1, speed));
        self.run.points.extend(&corners[1..]);
        Ok(())
    }

    fn is_shuffle(&self, distance: f64) -> bool {
        self.mover.agility.earthbound.is_none() && distance < SHUFFLE * self.mover.size
    }

    /// The points of the shortest clear turn of at most `limit` that leads from a heading to a place, less its start.
    fn arc(&self, from: DVec3, heading: f64, toward: DVec3, limit: f64) -> Option<Vec<DVec3>> {
        /// Where its easy turn does not fit, it tries these shares of it.
        const TIGHTER: [f64; 2] = [1.0, 0.6];
        let angle = wrapped(heading_of((toward - from).xz()) - heading);
        if angle.abs() < ARC_STEP / 8.0 {
            return Some(Vec::new());
        }
        let turn = |(sense, radius): (f64, f64)| {
            let spoke = |heading: f64| forward(heading).perp() * sense * radius;
            let center = from.xz() - spoke(heading);
            let clear = Some(radius / center.distance(toward.xz())).filter(|&share| share < 0.95)?;
            let exit = heading_of(toward.xz() - center) + sense * libm::asin(clear);
            let sweep = Some((sense * (exit - heading)).rem_euclid(TAU)).filter(|&sweep| sweep <= limit)?;
            let count = (sweep / ARC_STEP).ceil().max(2.0);
            let point = |step: usize| center + spoke(heading + sense * sweep * step as f64 / count);
            let arc: Vec<DVec2> = (1..=count as usize).map(point).collect();
            let is_clear = !self.grounded
                || self.router.is_open()
                || self.router.follow(from, &[&arc[..], &[toward.xz()]].concat()).is_some();
            // In space, it climbs evenly.
            let whole = sweep * radius + arc[arc.len() - 1].distance(toward.xz());
            let height =
                |step: usize| from.y + (toward.y - from.y) * sweep * radius * (step + 1) as f64 / count / whole;
            is_clear.then(|| arc.iter().enumerate().map(|(step, at)| DVec3::new(at.x, height(step), at.y)).collect())
        };
        let tries = |sense: f64| TIGHTER.map(|share| (sense, share * self.mover.turning_radius));
        [angle.signum(), -angle.signum()].into_iter().flat_map(tries).find_map(turn)
    }

    /// Goes the run, and stops at its end unless it `goes_on`.
    pub(super) fn finish_run(&mut self, goes_on: bool) -> Result<(), Problem> {
        let run = std::mem::take(&mut self.run);
        let Some((path, stations)) = self.curve(&run.points) else {
            let now = self.frame();
            run.cues.iter().for_each(|&(_, cue)| self.cues[cue].frames = now..now);
            return Ok(());
        };
        if self.frame() == 0 {
            self.rest(self.mover.beat())?;
        }
        let speeds: Vec<(f64, f64)> = run.speeds.iter().map(|&(point, speed)| (stations[point], speed)).collect();
        let pacing = Pacing { path: &path, mover: &self.mover, speeds: &speeds, moving: [self.is_moving, goes_on] };
        let distances = pacing.distances(self.fps, self.frames_left()).map_err(|frames| self.too_long(frames))?;

        let (start, first) = (self.here(), self.frame());
        let is_shuffle = !self.is_moving && self.is_shuffle(path.length);
        let askew = wrapped(start.heading - path.at(0.0).1);
        let (turns, easing) = (start.heading - askew - path.at(0.0).1, self.mover.size.min(path.length));
        self.spots.extend(distances[1..].iter().map(|&distance| {
            let (position, heading) = path.at(distance);
            let heading = heading + turns + askew * (1.0 - smoothstep(distance / easing));
            Spot {
                distance: start.distance + distance,
                position,
                heading: if is_shuffle { start.heading } else { heading },
            }
        }));
        for (point, cue) in run.cues {
            let frame =
                first + distances.partition_point(|&distance| distance < stations[point]).min(distances.len() - 1);
            // A `go` from rest began with the turn that it needed.
            if point > 0 || !matches!(self.cues[cue].kind, CueKind::Go) {
                self.cues[cue].frames = frame..frame;
            }
        }
        (self.level, self.is_moving) = (run.points[run.points.len() - 1].y, goes_on);
        Ok(())
    }

    /// The freest curve through some points that is clear, and how far along it each of them is.
    fn curve(&self, points: &[DVec3]) -> Option<(Path, Vec<f64>)> {
        let tethered = |tether: f64| {
            let flat = |point: DVec3| if self.grounded { point.with_y(0.0) } else { point };
            let (mut all, mut own) = (vec![flat(*points.first()?)], vec![0]);
            for [from, to] in points.array_windows().map(|ends| ends.map(flat)) {
                let parts = (from.distance(to) / (tether * self.mover.size)).ceil().min(MOST_PATH_POINTS);
                all.extend((1..=parts as usize).map(|part| from.lerp(to, part as f64 / parts)));
                own.push(all.len() - 1);
            }
            let (path, stations) = Path::through(&all, self.grounded)?;
            Some((path, own.into_iter().map(|point| stations[point]).collect::<Vec<f64>>()))
        };
        let is_clear = |path: &Path| {
            let count = (path.length / self.mover.bulk.radius).ceil().min(MOST_PATH_POINTS);
            let way: Vec<DVec2> =
                (1..=count as usize).map(|part| path.at(path.length * part as f64 / count).0.xz()).collect();
            self.router.follow(points[0], &way).is_some()
        };
        let is_open = !self.grounded || self.router.is_open();
        let (tightest, freer) = TETHERS.split_last()?;
        let clear = freer.iter().filter_map(|&tether| tethered(tether)).find(|(path, _)| is_open || is_clear(path));
        clear.or_else(|| tethered(*tightest))
    }
}

/// The heading of a direction in plan, to the left of +Z.
pub(super) fn heading_of(way: DVec2) -> f64 {
    libm::atan2(way.x, way.y)
}

pub(super) fn forward(heading: f64) -> DVec2 {
    DVec2::new(libm::sin(heading), libm::cos(heading))
}

/// The same turn, the short way round.
pub(super) fn wrapped(angle: f64) -> f64 {
    angle - (angle / TAU).round_ties_even() * TAU
}
