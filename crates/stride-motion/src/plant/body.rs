//! Fitting the body's height, tilt and lean to the footprints.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::contact::Contact;
use super::{Track, contact, peel, trim};
use crate::curve::smoothstep;
use crate::locomotion::creature::Creature;
use crate::locomotion::plan::Placement;
use crate::locomotion::route::{Route, Underfoot};
use crate::locomotion::signal::{blur, envelope, slope};
use crate::stage::Stage;

/// For each frame, the rotation about the top node and then the translation that carry the body. It also moves the
/// tracks' hips and, to spare it a crouch, peels heels and shortens contacts.
pub(super) fn fit(
    stage: &Stage,
    creature: &Creature,
    route: &Route,
    tracks: &mut [Track],
    tilt: f64,
) -> Vec<Placement> {
    let mut carriage = vec![Placement::default(); route.spots.len()];
    let mut carry = |tracks: &mut [Track], moves: Vec<Placement>| {
        for (frame, next) in moves.into_iter().enumerate() {
            let (moved, so_far) = (|point: DVec3| next.rotation * point + next.position, carriage[frame]);
            carriage[frame] = Placement { position: moved(so_far.position), rotation: next.rotation * so_far.rotation };
            for track in tracks.iter_mut() {
                track.hips[frame] = route.to_world(frame, moved(route.to_local(frame, track.hips[frame])));
            }
        }
    };
    let (floor, fitted) =
        (Underfoot::new(stage, route, creature.length), over_footprints(stage, creature, route, tracks, tilt));
    let belly = (!creature.is_biped()).then(|| belly_lifts(creature, route, floor, &fitted));
    carry(tracks, fitted);
    let ends = Ends::new(creature, tilt);
    if let Some(belly) = belly {
        let lifts = ends.most(tracks, &belly, room_to_swing);
        carry(tracks, ends.raised(lifts.map(|lifts| envelope(&lifts, route.radius(0.4)))));
    }

    for track in tracks.iter_mut() {
        peel::heels(track, route);
        contact::pin(track, Some(floor));
    }
    // With more legs, one that overreaches is better lifted early than allowed to pull the body down.
    let usual = if creature.is_biped() { 0.2 } else { 0.07 } * creature.length;
    let deepest = (0.4 * creature.length).min(0.6 * creature.center.y.max(0.0));
    trim::contacts(tracks, usual.min(deepest), deepest);
    let drops = ends.most(tracks, &vec![0.0; route.spots.len()], |track| {
        let frames = track.contacts.iter().flat_map(|contact| contact.frames.clone());
        frames.map(|frame| (frame, track.drop_to_reach(frame).min(deepest))).collect()
    });
    let lowered = |drops: Vec<f64>| envelope(&drops, route.radius(0.2)).iter().map(|drop| -drop).collect();
    carry(tracks, ends.raised(drops.map(lowered)));
    carriage
}

/// The back and the front of a body. If they are far enough apart, each rises and falls for its own legs.
struct Ends {
    center: DVec3,
    /// From the back hips to the front ones; none if the body moves as one.
    span: Option<f64>,
    /// In radians.
    most_pitch: f64,
}

impl Ends {
    fn new(creature: &Creature, tilt: f64) -> Self {
        let hips = || creature.limbs.iter().map(|limb| limb.hip.z);
        let span = hips().fold(f64::MIN, f64::max) - hips().fold(f64::MAX, f64::min);
        Self {
            center: creature.center,
            span: (span > 0.7 * creature.length).then_some(span),
            most_pitch: 0.1 * tilt.clamp(0.0, 1.0),
        }
    }

    /// For each end and frame, the most that any of its legs asks for, and at least `least`.
    fn most(&self, tracks: &[Track], least: &[f64], asks: impl Fn(&Track) -> Vec<(usize, f64)>) -> [Vec<f64>; 2] {
        let mut ends = [least.to_vec(), least.to_vec()];
        for track in tracks {
            let ahead = self.span.map_or(0.0, |span| (track.limb.hip.z - self.center.z) / span);
            let asked = asks(track);
            for (most, _) in ends.iter_mut().zip([ahead < 0.4, ahead > -0.4]).filter(|&(_, is_its_own)| is_its_own) {
                asked.iter().for_each(|&(frame, amount)| most[frame] = most[frame].max(amount));
            }
        }
        ends
    }

    /// The moves that raise each end by its own height.
    fn raised(&self, [back, front]: [Vec<f64>; 2]) -> Vec<Placement> {
        let raised = |(back, front): (f64, f64)| {
            let pitch = self.span.map_or(0.0, |span| (back - front) / span).clamp(-self.most_pitch, self.most_pitch);
            // Past the most that it may pitch, the end that needs more takes the other with it.
            let (needier, lag) = if back.abs() > front.abs() { (back, -0.5) } else { (front, 0.5) };
            let (rotation, height) =
                (DQuat::from_rotation_x(pitch), needier + self.span.map_or(0.0, |span| lag * pitch * span));
            Placement { position: self.center - rotation * self.center + DVec3::Y * height, rotation }
        };
        back.into_iter().zip(front).map(raised).collect()
    }
}

/// The body over the plane that best fits the ground under its feet, leaning against its acceleration.
fn over_footprints(stage: &Stage, creature: &Creature, route: &Route, tracks: &[Track], tilt: f64) -> Vec<Placement> {
    let smoothing = route.radius(0.3);
    let levels: Vec<Vec<f64>> = tracks.iter().map(|track| blur(&levels(track), smoothing)).collect();
    let home = |track: &Track| {
        let places = route.frames().map(|frame| route.to_local(frame, track.free[frame].position).xz());
        places.sum::<DVec2>() / route.spots.len() as f64
    };
    let homes: Vec<DVec2> = tracks.iter().map(home).collect();
    let count = tracks.len().max(1) as f64;
    let middle = homes.iter().sum::<DVec2>() / count;
    let spread =
        homes.iter().map(|home| (home - middle) * (home - middle)).sum::<DVec2>() + 1e-3 * creature.length.powi(2);

    let path: Vec<DVec3> = route.spots.iter().map(|spot| spot.position).collect();
    let velocities = blur(&slope(&path), route.radius(0.4));
    let accelerations = slope(&velocities);
    let (upright, pivot) = (1.0 - creature.sprawl(), creature.center);

    let fit = |frame: usize| {
        let level = levels.iter().map(|levels| levels[frame]).sum::<f64>() / count;
        let tipped = if creature.is_biped() {
            // Two legs stay upright, but for leaning into a climb.
            let velocity = route.rotation(frame).inverse() * velocities[frame];
            let steady = velocity.xz().length_squared() + (0.3 * creature.length / route.fps).powi(2);
            DVec2::new(0.0, -0.25 * velocity.y.max(0.0) * velocity.z / steady)
        } else {
            // An animal on upright legs keeps its back nearly level across a slope.
            let rises = homes.iter().zip(&levels).map(|(home, levels)| (home - middle) * (levels[frame] - level));
            rises.sum::<DVec2>() / spread * DVec2::new(1.0 - 0.7 * upright, 1.0)
        };
        let pushed = (route.rotation(frame).inverse() * accelerations[frame]).xz() * route.fps.powi(2)
            / stage.take.gravity.max(1.0);
        let leaning =
            (pushed * DVec2::new(0.65, if creature.is_biped() { 0.4 } else { 0.0 }) * upright).clamp_length_max(0.4);
        let toward = |way: DVec2| DQuat::from_rotation_arc(DVec3::Y, DVec3::new(way.x, 1.0, way.y).normalize());
        // It tilts about its own middle, and leans about its feet.
        let (tilting, lean) = (toward(-tipped.clamp_length_max(1.2) * tilt), toward(leaning * tilt));
        let position = lean * (pivot - tilting * pivot) + DVec3::Y * (level - route.spots[frame].position.y);
        Placement { position, rotation: lean * tilting }
    };
    route.frames().map(fit).collect()
}

/// The height of the ground that a foot stands on, or is between.
fn levels(track: &Track) -> Vec<f64> {
    let mut levels = Vec::with_capacity(track.free.len());
    for contact in &track.contacts {
        let (from, to) = (levels.last().copied().unwrap_or(contact.ground.height), contact.ground.height);
        let swing = contact.frames.start - levels.len();
        levels.extend((1..=swing).map(|step| from + (to - from) * smoothstep(step as f64 / (swing + 1) as f64)));
        levels.resize(contact.frames.end, to);
    }
    levels.resize(track.free.len(), levels.last().copied().unwrap_or(0.0));
    levels
}

/// How far a low body must rise to keep half the room under it that it has on level ground.
fn belly_lifts(creature: &Creature, route: &Route, floor: Underfoot, carriage: &[Placement]) -> Vec<f64> {
    let lift = |frame: usize| {
        let needs = creature.belly.iter().map(|&point| {
            let carried = route.to_world(frame, carriage[frame].rotation * point + carriage[frame].position);
            floor.at(frame, carried.xz()).height + point.y.min(0.5 * point.y) - carried.y
        });
        needs.fold(0.0, f64::max).min(0.5 * creature.length)
    };
    route.frames().map(lift).collect()
}

/// Frames at which an upright leg swings onto a step, with how far its hip must rise for it not to fold right up.
fn room_to_swing(track: &Track) -> Vec<(usize, f64)> {
    let climbs = track.contacts.array_windows().filter(|[_, to]| to.riser > 0.0 && !track.limb.sprawls);
    let frames = climbs.flat_map(|[from, to]| {
        (from.frames.end.midpoint(to.frames.start)..=to.frames.start).map(move |frame| (frame, to))
    });
    let lift = |frame: usize, to: &Contact| {
        to.ground.height + track.free[frame].position.y + 0.55 * track.limb.leg.length - track.hips[frame].y
    };
    frames.map(|(frame, to)| (frame, lift(frame, to))).collect()
}
