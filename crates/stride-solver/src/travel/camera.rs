//! Where a camera is, and what it looks at. An operator knows the shot, so both are smoothed over past and future.

use glam::{DAffine3, DMat3, DVec3};
use stride_motion::signal::{blur, blur_onward, hold};

use super::drive::Drive;
use super::whereabouts::{Roll, Thing, Whereabouts};
use crate::Problem;
use crate::spec::{self, Mount};
use crate::world::path::Path;

/// How far ahead and back its place and its aim are smoothed, in seconds. It pans more readily than it moves.
const DOLLY: f64 = 1.2;
const PAN: f64 = 0.6;
/// With no offset, it follows from here, in heights of the middle of what it follows, of at least this many metres.
const BEHIND: DVec3 = DVec3::new(-2.0, 1.5, -3.5);
const SMALLEST: f64 = 0.2;
/// With none, it is this high above a point or a path on the ground, in metres.
const EYE_LEVEL: f64 = 1.6;
/// With nothing to look at, it looks this far along its path, in metres.
const AHEAD: f64 = 2.0;

/// One camera through one shot.
pub(crate) struct Filming<'a> {
    pub(crate) spec: &'a spec::Camera,
    pub(crate) shot: &'a spec::Shot,
    pub(crate) paths: &'a [Option<Path>],
}

impl Filming<'_> {
    /// How long the shot must last for its sake.
    pub(crate) fn seconds(&self) -> Option<f64> {
        let driven = self.drive().map(|(path, drive)| drive.reaches(path.length).unwrap_or(0.0).max(drive.settles()));
        let keyed = self.spec.offset.iter().map(|offset| offset.end()).chain([self.spec.lens.end()]);
        keyed.chain(driven).filter(|&end| end > 0.0).reduce(f64::max)
    }

    /// Its node in the world at each frame.
    pub(crate) fn film(&self, frames: usize, roll: &Roll, whereabouts: &Whereabouts) -> Result<Vec<DAffine3>, Problem> {
        let times: Vec<f64> = (0..=frames).map(|frame| frame as f64 / self.shot.fps).collect();
        let middles =
            |thing: Thing| times.iter().map(|&time| whereabouts.of(thing, time, 0.0).middle).collect::<Vec<_>>();
        let (mounts, usual_offset, usual_aims) = match &self.spec.mount {
            Mount::On(target) => match roll.find(target)? {
                Thing::Point(point) => {
                    let first = (!self.shot.actors.is_empty()).then(|| middles(Thing::Actor(0)));
                    (middles(Thing::Point(point)), DVec3::Y * EYE_LEVEL * f64::from(point.grounded), first)
                }
                thing => {
                    let start = whereabouts.of(thing, 0.0, 0.0);
                    let size = (start.middle.y - start.origin.y).max(start.radius).max(SMALLEST);
                    let origins = times.iter().map(|&time| whereabouts.of(thing, time, 0.0).origin).collect();
                    (origins, BEHIND * size, Some(middles(thing)))
                }
            },
            &Mount::Along(path, _) => {
                let Some(path) = &self.paths[path] else { return Ok(vec![DAffine3::IDENTITY; frames + 1]) };
                (self.along(path, &times, whereabouts), DVec3::Y * EYE_LEVEL * f64::from(path.grounded), None)
            }
        };
        let offset = |time: f64| self.spec.offset.as_ref().map_or(usual_offset, |offset| offset.at(time));
        let places: Vec<DVec3> =
            self.smoothed(&mounts, DOLLY).iter().zip(&times).map(|(at, &time)| at + offset(time)).collect();
        let aims = self.spec.look_at.as_ref().map(|target| roll.find(target).map(middles)).transpose()?.or(usual_aims);
        let ways: Vec<Option<DVec3>> = match aims {
            Some(aims) => {
                self.smoothed(&aims, PAN).iter().zip(&places).map(|(aim, at)| (aim - at).try_normalize()).collect()
            }
            None => {
                let ahead = |frame: usize| places[frame..].iter().find(|next| next.distance(places[frame]) > AHEAD);
                let step = places.len().div_ceil(1000);
                let way =
                    |frame: usize| Some((ahead(frame - frame % step)? - places[frame - frame % step]).normalize());
                let whole = (places[frames] - places[0]).normalize_or(DVec3::Z);
                let ways = hold((0..=frames).map(way).collect(), whole);
                self.smoothed(&ways, PAN).into_iter().map(DVec3::try_normalize).collect()
            }
        };
        let ways = hold(ways, DVec3::Z);
        // Looking straight down, it keeps the side that it had.
        let rights = hold(ways.iter().map(|way| way.cross(DVec3::Y).try_normalize()).collect(), DVec3::NEG_X);
        let node = |((at, way), right): ((DVec3, DVec3), DVec3)| {
            DAffine3::from_mat3_translation(DMat3::from_cols(right, right.cross(way), -way), at)
        };
        Ok(places.into_iter().zip(ways).zip(rights).map(node).collect())
    }

    fn drive(&self) -> Option<(&Path, Drive)> {
        let Mount::Along(path, Some(speed)) = &self.spec.mount else { return None };
        let path = self.paths[*path].as_ref()?;
        let room = if path.closed { f64::NEG_INFINITY..=f64::INFINITY } else { 0.0..=path.length };
        Some((path, Drive::new(speed.clone(), 0.0, room)))
    }

    fn along(&self, path: &Path, times: &[f64], whereabouts: &Whereabouts) -> Vec<DVec3> {
        let (drive, mut level) = (self.drive(), path.level);
        let place = |&time: &f64| {
            let even = path.length * time / times[times.len() - 1];
            let point = path.at(drive.as_ref().map_or(even, |(_, drive)| drive.at(time))).0;
            level = whereabouts.ground.nearest(point.with_y(level)).map_or(level, |hit| hit.height);
            if path.grounded { point.with_y(level) } else { point }
        };
        times.iter().map(place).collect()
    }

    /// Beyond its ends a track goes round again, if it loops, or else is mirrored through them. So the camera is
    /// already moving in the first frame if its subject is.
    fn smoothed(&self, track: &[DVec3], seconds: f64) -> Vec<DVec3> {
        let last = track.len() - 1;
        let (radius, lap) = (((seconds * self.shot.fps) as usize).min(last), track[last] - track[0]);
        if !self.shot.looping {
            return blur_onward(track, radius);
        }
        let padded = |index: usize| match index.checked_sub(radius) {
            None => track[last + index - radius] - lap,
            Some(frame) if frame > last => track[frame - last] + lap,
            Some(frame) => track[frame],
        };
        blur(&(0..=last + 2 * radius).map(padded).collect::<Vec<_>>(), radius)[radius..=radius + last].to_vec()
    }
}
