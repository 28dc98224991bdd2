//! Fitting the body's height, tilt and lean to the footprints.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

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
    let mut carriage = over_footprints(stage, creature, route, tracks, tilt);
    let raise = |carriage: &mut [Placement], tracks: &mut [Track], heights: &[f64]| {
        for (frame, height) in heights.iter().enumerate() {
            carriage[frame].position.y += height;
            tracks.iter_mut().for_each(|track| track.hips[frame].y += height);
        }
    };
    for track in tracks.iter_mut() {
        for (frame, hip) in track.hips.iter_mut().enumerate() {
            *hip = route
                .to_world(frame, carriage[frame].rotation * route.to_local(frame, *hip) + carriage[frame].position);
        }
    }
    let floor = Underfoot::new(stage, route, creature.length);
    if !creature.belly.is_empty() {
        let lifts = belly_lifts(creature, route, floor, &carriage);
        raise(&mut carriage, tracks, &envelope(&lifts, route.radius(0.4)));
    }
    for track in tracks.iter_mut() {
        peel::heels(track, route);
        contact::pin(track, Some(floor));
    }

    // With more legs, one that overreaches is better lifted early than allowed to pull the whole body down.
    let usual = if creature.is_biped() { 0.2 } else { 0.07 } * creature.length;
    let deepest = (0.4 * creature.length).min(0.6 * creature.center.y.max(0.0));
    trim::contacts(tracks, usual.min(deepest), deepest);
    let mut drops = vec![0.0; route.spots.len()];
    for track in tracks.iter() {
        for frame in track.contacts.iter().flat_map(|contact| contact.frames.clone()) {
            drops[frame] = track.drop_to_reach(frame).min(deepest).max(drops[frame]);
        }
    }
    let drops: Vec<f64> = envelope(&drops, route.radius(0.2)).iter().map(|drop| -drop).collect();
    raise(&mut carriage, tracks, &drops);
    carriage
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
