//! When a cycle's feet are on the ground, and how far it walks.

mod gait;
mod velocity;

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use self::velocity::{ground_velocity, stroke_velocity};
use crate::{Cycle, Leg, Skeleton};

/// A cycle has root motion if it travels by this many leg lengths, and goes nowhere if its stride is below `NOWHERE`.
const TRAVELS: f64 = 0.15;
const NOWHERE: f64 = 0.08;
/// A leg walks if its pace on the ground is in this range, and it goes back by `STEP` of its length while there.
const WALKING_PACE: Range<f64> = 0.5..1.5;
const STEP: f64 = 0.2;
/// A floor that is not y = 0 lies this many leg lengths above the lowest that a sole comes, since soles dip.
const DIP: f64 = 0.01;
/// A foot that never comes nearer the floor than this many leg lengths is in the air, and does not merely float.
const MOST_FLOAT: f64 = 0.1;
/// The share of a contact, at each end, in which the foot is still landing or already leaving.
const EDGE: f64 = 0.07;
/// How near the floor a foot is down, in leg lengths. A walk takes the first that leaves it the least flight.
const TOLERANCES: [f64; 4] = [0.035, 0.05, 0.065, 0.08];
/// The least pace of a foot that is down: within the tolerance, and within `PRESSED` of it.
const LEAST_PACE: (f64, f64) = (0.4, 0.1);
const PRESSED: f64 = 0.4;
/// Above this Froude number, speed squared over gravity times leg, animals run and have flight.
const RUNS: f64 = 0.55;
/// In metres a second squared. Clips are made for the Earth, whatever a scene's gravity is.
const EARTH: f64 = 9.81;
/// A gap shorter than this share of the longest swing is a flicker, and a contact shorter than `SCUFF` of the longest a scuff.
const FLICKER: f64 = 0.4;
const SCUFF: f64 = 0.35;

/// How a cycle covers ground.
#[derive(Clone, Debug)]
pub struct Footing {
    /// The distance of one whole period, in metres.
    pub stride: f64,
    /// The way that it goes, as a unit `(x, z)`.
    pub direction: DVec2,
    /// Whether the stride came from root motion, and not from the feet.
    pub root_motion: bool,
    /// Whether it is a gait, and not a fight, a dance, a fall or a jump on the spot, in which feet move too.
    pub walks: bool,
    /// Whether most feet keep pace with the floor for a good part of a leg's length.
    keeps_pace: bool,
    /// The height of the ground that it walks on.
    pub floor: f64,
    /// For each leg, in order of time. Every leg that touches the ground has the same number.
    pub contacts: Vec<Vec<Contact>>,
}

/// A time for which a foot is down, in shares of the period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// From 0 to 1.
    pub start: f64,
    /// After `start`, so perhaps past 1.
    pub end: f64,
}

/// The lowest point of a sole at one sample. Heights are in leg lengths.
#[derive(Clone, Copy)]
struct Touch {
    height: f64,
    velocity: DVec2,
}

impl Touch {
    /// How fast it goes backward, as a share of the body's velocity: 1 if it is still on the ground.
    fn pace(&self, body: DVec2) -> f64 {
        -self.velocity.dot(body) / body.length_squared()
    }
}

impl Footing {
    /// From root motion or, for a clip in place, from how fast planted feet travel backward.
    /// None if the clip goes nowhere.
    pub fn measure(skeleton: &Skeleton, legs: &[Leg], cycle: &Cycle) -> Option<Self> {
        let worlds = cycle.worlds(skeleton.scene);
        let (bottom, top) = skeleton.extent(&worlds[..1]);
        let length = legs.iter().map(|leg| leg.length).reduce(f64::max).unwrap_or(top - bottom);
        let root_motion = cycle.travel.xz().length() > TRAVELS * length.max(1e-6);

        let floor = floor(legs, &worlds, length);
        let touches: Vec<Vec<Touch>> = legs.iter().map(|leg| touches(leg, &worlds, floor, cycle.period)).collect();
        let at = |velocity: Option<DVec2>| {
            Self::at_velocity(legs, cycle, &touches, velocity?, (floor, length), (root_motion, skeleton.has_mesh))
        };
        let is_gait = |footing: &Self, strokes: bool| gait::is_one(footing, strokes, cycle, &touches, legs);
        let judged = |footing: Self, strokes| Self { walks: legs.is_empty() || is_gait(&footing, strokes), ..footing };
        if root_motion {
            return at(Some(cycle.travel.xz() / cycle.period)).map(|footing| judged(footing, false));
        }
        let lands = |footing: &Self| footing.contacts.iter().all(|contacts| !contacts.is_empty());
        match at(ground_velocity(&touches)) {
            Some(footing) if footing.keeps_pace && lands(&footing) => Some(judged(footing, false)),
            plain => at(stroke_velocity(legs, &worlds, &touches))
                .filter(lands)
                .map(|footing| judged(footing, true))
                .or_else(|| plain.map(|footing| judged(footing, false))),
        }
    }

    /// With a first guess at the body's velocity over the ground.
    fn at_velocity(
        legs: &[Leg],
        cycle: &Cycle,
        touches: &[Vec<Touch>],
        velocity: DVec2,
        (floor, length): (f64, f64),
        (root_motion, has_mesh): (bool, bool),
    ) -> Option<Self> {
        if velocity.length() * cycle.period < NOWHERE * length || !velocity.is_finite() {
            return None;
        }
        let (contacts, direction) =
            (contacts(touches, velocity, velocity.length_squared() / (EARTH * length)), velocity.normalize());
        let speed = if root_motion { velocity.length() } else { planted_speed(touches, &contacts, direction)? };
        let walks = |leg: usize| {
            let own = planted_speed(&touches[leg..=leg], &contacts[leg..=leg], direction).unwrap_or(0.0);
            let down: f64 = contacts[leg].iter().map(|contact| contact.end - contact.start).sum();
            WALKING_PACE.contains(&(own / speed)) && own * down * cycle.period > STEP * legs[leg].length
        };
        let keeps_pace = (floor >= 0.0 || !has_mesh)
            && legs.len() > 1
            && 4 * (0..legs.len()).filter(|&leg| walks(leg)).count() >= 3 * legs.len();
        Some(Self { stride: speed * cycle.period, direction, root_motion, walks: false, keeps_pace, floor, contacts })
    }
}

/// Clips are made on y = 0 and often dip through it. One that is nowhere near was made on another floor.
fn floor(legs: &[Leg], worlds: &[Vec<DAffine3>], length: f64) -> f64 {
    /// In leg lengths: how far below y = 0 a quarter of the samples may be, and how far above it the lowest.
    const NEAR: Range<f64> = -0.12..0.04;
    let mut heights: Vec<f64> = legs.iter().flat_map(|leg| worlds.iter().map(|world| leg.sole.lowest(world))).collect();
    heights.sort_by(f64::total_cmp);
    let Some((lowest, usual)) = heights.first().zip(heights.get(heights.len() / 4)) else { return 0.0 };
    if usual / length > NEAR.start && lowest / length < NEAR.end { 0.0 } else { lowest + DIP * length }
}

fn touches(leg: &Leg, worlds: &[Vec<DAffine3>], floor: f64, period: f64) -> Vec<Touch> {
    let soles: Vec<Vec<DVec3>> = worlds.iter().map(|world| leg.sole.points(world).collect()).collect();
    let touch = |(now, next): (&Vec<DVec3>, &Vec<DVec3>)| {
        let (from, to) = now.iter().zip(next).min_by(|a, b| (a.0.y + a.1.y).total_cmp(&(b.0.y + b.1.y)))?;
        let height = (from.y.midpoint(to.y) - floor) / leg.length;
        Some(Touch { height, velocity: (to - from).xz() * soles.len() as f64 / period })
    };
    let mut touches: Vec<Touch> = soles.iter().zip(soles.iter().cycle().skip(1)).filter_map(touch).collect();
    // A foot that always floats a little still stands on its lowest level.
    let float = touches.iter().map(|touch| touch.height).fold(f64::INFINITY, f64::min).clamp(0.0, MOST_FLOAT);
    touches.iter_mut().for_each(|touch| touch.height -= float);
    touches
}

/// The mean backward speed of feet through their contacts, less the moments of landing and leaving.
fn planted_speed(touches: &[Vec<Touch>], contacts: &[Vec<Contact>], direction: DVec2) -> Option<f64> {
    let mut speeds = Vec::new();
    for (touches, contacts) in touches.iter().zip(contacts) {
        for contact in contacts {
            let sample =
                |share: f64| ((contact.start + (contact.end - contact.start) * share) * touches.len() as f64) as usize;
            speeds.extend(
                (sample(EDGE)..=sample(1.0 - EDGE))
                    .map(|sample| -touches[sample % touches.len()].velocity.dot(direction)),
            );
        }
    }
    Some(speeds.iter().sum::<f64>() / speeds.len() as f64).filter(|speed| *speed > 0.0)
}

fn contacts(touches: &[Vec<Touch>], velocity: DVec2, froude: f64) -> Vec<Vec<Contact>> {
    // Height alone would count a toe that drags forward, and speed alone a foot that trails in the air.
    let down_within = |tolerance: f64| -> Vec<Vec<bool>> {
        let is_down = |touch: &Touch| {
            let pace = touch.pace(velocity);
            touch.height < PRESSED * tolerance && pace > LEAST_PACE.1 || touch.height < tolerance && pace > LEAST_PACE.0
        };
        touches.iter().map(|leg| leg.iter().map(is_down).collect()).collect()
    };
    // A walk has no flight, so where one seems to, its feet float.
    let flight = |down: &Vec<Vec<bool>>| {
        let samples = 0..down.first().filter(|_| froude <= RUNS).map_or(0, Vec::len);
        samples.filter(|&sample| down.iter().all(|leg| !leg[sample])).count()
    };
    let down = TOLERANCES.map(down_within).into_iter().min_by_key(flight).unwrap_or_default();
    let mut contacts: Vec<Vec<Contact>> = down.iter().map(|leg| runs(leg)).collect();

    let fewest = contacts.iter().map(Vec::len).filter(|&count| count > 0).min().unwrap_or(0);
    for leg in &mut contacts {
        leg.sort_by(|a, b| (b.end - b.start).total_cmp(&(a.end - a.start)));
        leg.truncate(fewest);
        leg.sort_by(|a, b| a.start.total_cmp(&b.start));
    }
    for (leg, touches) in touches.iter().enumerate() {
        for index in 0..contacts[leg].len() {
            contacts[leg][index].end = lift_off(&contacts, leg, index, touches, velocity);
        }
    }
    contacts
}

/// A toe that is dragged as it leaves is no longer planted: to hold it would pull the leg far behind the clip's.
/// It stays down only until another foot has taken over.
fn lift_off(contacts: &[Vec<Contact>], leg: usize, index: usize, touches: &[Touch], velocity: DVec2) -> f64 {
    /// In shares of the contact: how long both feet are down, and how early one may leave.
    const HANDOVER: f64 = 0.14;
    const EARLIEST: f64 = 0.75;
    let (Contact { start, end }, count) = (contacts[leg][index], touches.len() as f64);
    let another_is_down = |phase: f64| {
        let mut others = contacts.iter().enumerate().filter(|(other, _)| *other != leg).flat_map(|(_, others)| others);
        others.any(|other| (phase - other.start).rem_euclid(1.0) < other.end - other.start)
    };
    let stays = |&sample: &usize| {
        let is_needed = another_is_down(end) && !another_is_down(sample as f64 / count - HANDOVER * (end - start));
        is_needed || touches[sample % touches.len()].pace(velocity) > WALKING_PACE.start
    };
    let [earliest, latest] =
        [(1.0 - EARLIEST) * start + EARLIEST * end, end].map(|phase| (phase * count).round() as usize);
    (earliest..latest).rfind(stays).map_or(earliest, |sample| sample + 1) as f64 / count
}

/// The runs of samples that are down, round the cycle, with flickers closed.
fn runs(down: &[bool]) -> Vec<Contact> {
    let count = down.len();
    let starts = (0..count).filter(|&start| down[start] && !down[(start + count - 1) % count]);
    let run = |start: usize| {
        let length = (start..).take_while(|sample| down[sample % count]).count();
        Contact { start: start as f64 / count as f64, end: (start + length) as f64 / count as f64 }
    };
    let mut runs: Vec<Contact> = starts.map(run).collect();
    let gap_after =
        |runs: &[Contact], index: usize| (runs[(index + 1) % runs.len()].start - runs[index].end).rem_euclid(1.0);
    let swing = (0..runs.len()).map(|index| gap_after(&runs, index)).fold(0.0, f64::max);
    while let Some(index) = (0..runs.len()).find(|&index| gap_after(&runs, index) < FLICKER * swing) {
        let next = (index + 1) % runs.len();
        runs[index].end += gap_after(&runs, index) + runs[next].end - runs[next].start;
        runs.remove(next);
    }
    let longest = runs.iter().map(|run| run.end - run.start).fold(0.0, f64::max);
    runs.retain(|run| run.end - run.start > SCUFF * longest);
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_of(pattern: &str) -> Vec<(f64, f64)> {
        let down: Vec<bool> = pattern.chars().map(|sample| sample == '#').collect();
        let samples = |share: f64| (share * down.len() as f64).round();
        runs(&down).iter().map(|run| (samples(run.start), samples(run.end))).collect()
    }

    #[test]
    fn a_contact_runs_across_the_seam() {
        assert_eq!(runs_of("###.....##"), [(8.0, 13.0)]);
    }

    #[test]
    fn a_flicker_is_closed_and_a_scuff_is_dropped() {
        assert_eq!(runs_of(".##.###......#......"), [(1.0, 7.0)]);
    }

    #[test]
    fn two_strides_in_one_clip_stay_two() {
        assert_eq!(runs_of("###..###.."), [(0.0, 3.0), (5.0, 8.0)]);
    }

    #[test]
    fn a_foot_that_never_lifts_or_never_lands_has_no_contacts() {
        assert_eq!((runs_of("####"), runs_of("....")), (vec![], vec![]));
    }
}
