//! An actor's way along its path over time, before the shot's length and the ground are known.

use glam::{DQuat, DVec3};
use stride_motion::travel::{Spot, Travel};

use super::drive::Drive;
use crate::Problem;
use crate::math::numeric::integral;
use crate::spec::{self, Curve, Extent, Pace, Place};
use crate::world::path::Path;

/// On a path, with no cycle to say otherwise, in metres a second.
const DEFAULT_SPEED: f64 = 1.0;

/// Where an actor goes, and when.
pub(crate) struct Course<'a> {
    actor: &'a spec::Actor,
    /// None is the line along +Z from the actor's point.
    path: Option<&'a Path>,
    start: f64,
    progress: Odometer,
}

/// The distance from the start over time.
enum Odometer {
    Driven(Drive),
    Keyed(Curve<f64>),
}

impl<'a> Course<'a> {
    /// `own_speed` is that of the actor's first cycle. An actor whose path has an error is given none.
    pub(crate) fn new(
        actor: &'a spec::Actor,
        path: Option<&'a Path>,
        own_speed: Option<f64>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        check_shares(actor, problems);
        let metres = |extent| match extent {
            Extent::Length(length) => length,
            Extent::Share(share) => share * path.map_or(0.0, |path| path.length),
        };
        let open = path.filter(|path| !path.closed);
        let asked = metres(actor.start);
        let start = open.map_or(asked, |path| asked.clamp(0.0, path.length));
        let room = open.map_or(f64::NEG_INFINITY..=f64::INFINITY, |path| -start..=path.length - start);
        let driven = |speed| Odometer::Driven(Drive::new(speed, actor.ease.unwrap_or(0.0), room));
        let progress = match &actor.pace {
            Some(Pace::Distance(distance)) => Odometer::Keyed(distance.map(metres)),
            Some(Pace::Speed(speed)) => driven(speed.clone()),
            None if path.is_some() => driven(Curve::constant(own_speed.unwrap_or(DEFAULT_SPEED))),
            None => Odometer::Keyed(Curve::constant(0.0)),
        };
        let course = Self { actor, path, start, progress };
        problems.extend(course.bad_start(asked));
        course
    }

    fn bad_start(&self, asked: f64) -> Option<Problem> {
        let (name, length) = (&self.actor.name, self.path?.length);
        if (asked - self.start).abs() > 1e-3 {
            let message = format!("'{}' starts at {asked:.2}m, off its path of {length:.2}m", name.text);
            return Some(Problem::warning(name.origin, "start-off-path", message).hint("it starts on the nearer end"));
        }
        matches!(&self.progress, Odometer::Driven(drive) if drive.is_held()).then(|| {
            let message = format!("'{}' starts on the end that it is heading for, and never moves", name.text);
            let hint = "a path is followed forward from `start: 0%`, or backward from `start: 100%`";
            Problem::warning(name.origin, "goes-nowhere", message).hint(hint)
        })
    }

    /// When it reaches its path's end, has done a lap, comes to rest, or passes the last key of its pace.
    pub(crate) fn seconds(&self) -> f64 {
        match (&self.progress, self.path) {
            (Odometer::Keyed(distance), _) => distance.end(),
            (Odometer::Driven(drive), Some(path)) if path.closed => {
                drive.reaches(path.length).unwrap_or(0.0).max(drive.settles())
            }
            (Odometer::Driven(drive), _) => drive.settles(),
        }
    }

    /// Its mean speed until it is done or, if nothing ends it, over its first second.
    pub(crate) fn mean_speed(&self) -> f64 {
        let seconds = Some(self.seconds()).filter(|&seconds| seconds > 0.0).unwrap_or(1.0);
        (self.distance(seconds) - self.distance(0.0)) / seconds
    }

    /// The height of the storey that it starts on.
    pub(crate) fn level(&self) -> f64 {
        self.path.map_or(0.0, |path| path.level)
    }

    /// The travel over some frames; on the ground, at height 0. `advance` adds the lurch of a stride bone.
    pub(crate) fn travel(&self, shot: &spec::Shot, frames: usize, advance: impl Fn(f64) -> f64) -> Travel {
        let tempo = self.tempo(shot, frames);
        let spot = |frame: usize| {
            let time = frame as f64 / shot.fps;
            let distance = self.distance(time * tempo);
            let (point, heading) = self.along(self.start + advance(distance));
            let side = self.actor.side.as_ref().map_or(0.0, |side| side.at(time));
            Spot { distance, position: point + DQuat::from_rotation_y(heading) * DVec3::X * side, heading }
        };
        let grounded = match self.actor.place {
            Place::Path(_) => self.path.is_none_or(|path| path.grounded),
            Place::Point { grounded, .. } => grounded,
        };
        let mut travel =
            Travel { fps: shot.fps, looping: shot.looping, grounded, frames: (0..=frames).map(spot).collect() };
        if self.actor.turning.is_some() || self.actor.heading.is_some() {
            self.steer(&mut travel);
        }
        if let Some(side) = self.actor.side.as_ref().filter(|_| !self.actor.wheels.is_empty()) {
            steer_into(side, &mut travel);
        }
        if let Some(facing) = &self.actor.facing {
            (0..=frames).for_each(|frame| travel.frames[frame].heading += facing.at(travel.time(frame)));
        }
        travel
    }

    /// Bends a travel along +Z by the actor's `turning`, and sends it the way of its `heading`.
    fn steer(&self, travel: &mut Travel) {
        let at = |curve: &Option<Curve<f64>>, time: f64| curve.as_ref().map_or(0.0, |curve| curve.at(time));
        let straight = travel.frames.clone();
        for (frame, [from, to]) in straight.array_windows().enumerate() {
            let (start, end, before) = (travel.time(frame), travel.time(frame + 1), travel.frames[frame]);
            let turn = integral(start, end, |time| at(&self.actor.turning, time));
            let way =
                DQuat::from_rotation_y(before.heading + turn / 2.0 + at(&self.actor.heading, start.midpoint(end)));
            // The chord of an arc is a little shorter than it.
            let chord = if turn == 0.0 { 1.0 } else { libm::sin(turn / 2.0) / (turn / 2.0) };
            let position = before.position + way * (to.position - from.position) * chord;
            travel.frames[frame + 1] = Spot { position, heading: before.heading + turn, ..*to };
        }
    }

    /// The factor on time that makes a loop's lap last exactly the whole frames that it was rounded to.
    fn tempo(&self, shot: &spec::Shot, frames: usize) -> f64 {
        let lap = self.seconds() * shot.fps;
        let was_rounded = shot.looping && self.path.is_some() && (lap - frames as f64).abs() <= 0.5;
        if was_rounded { lap / frames as f64 } else { 1.0 }
    }

    fn distance(&self, time: f64) -> f64 {
        match (&self.progress, self.path) {
            (Odometer::Driven(drive), _) => drive.at(time),
            (Odometer::Keyed(distance), Some(&Path { length, closed: false, .. })) => {
                distance.at(time).clamp(-self.start, length - self.start)
            }
            (Odometer::Keyed(distance), _) => distance.at(time),
        }
    }

    fn along(&self, distance: f64) -> (DVec3, f64) {
        match (self.path, self.actor.place) {
            (Some(path), _) => path.at(distance),
            (None, Place::Point { at, .. }) => (at + DVec3::Z * distance, 0.0),
            (None, Place::Path(_)) => (DVec3::Z * distance, 0.0),
        }
    }
}

/// Wheels cannot roll sideways, so a vehicle that changes lane points the way that it really goes.
fn steer_into(side: &Curve<f64>, travel: &mut Travel) {
    let (last, mut angle) = (travel.frames.len() - 1, 0.0);
    for frame in 0..=last {
        let (before, after) = (frame.saturating_sub(1), (frame + 1).min(last));
        // Not the distance along the path, since the inside of a bend is shorter.
        let moved = travel.frames[after].position - travel.frames[before].position;
        let ahead = moved.dot(travel.frames[frame].rotation() * DVec3::Z);
        if ahead.abs() > 1e-6 {
            angle = libm::atan((side.at(travel.time(after)) - side.at(travel.time(before))) / ahead);
        }
        travel.frames[frame].heading += angle;
    }
}

fn check_shares(actor: &spec::Actor, problems: &mut Vec<Problem>) {
    let is_share = |extent: Extent| matches!(extent, Extent::Share(share) if share != 0.0);
    let keyed =
        matches!(&actor.pace, Some(Pace::Distance(distance)) if distance.keys.iter().any(|key| is_share(key.1)));
    if matches!(actor.place, Place::Point { .. }) && (keyed || is_share(actor.start)) {
        let message = format!("'{}' has a distance that is a share of its path, and no path", actor.name.text);
        problems.push(Problem::error(actor.name.origin, message).hint("give it a path to `follow:`, or use a length"));
    }
}
