//! Fitting the body's height, tilt and lean to the footprints.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::contact::Plant;
use super::leg::LegMotion;
use super::{Planting, contact, cramp, peel, trim};
use crate::legs::Creature;
use crate::passage::Passage;
use crate::signal::{blur, envelope, slope, smoothstep};
use crate::space::Placement;

/// How far ahead and back the body looks, in seconds: as it rises over a step, as it dips to reach a footprint, for
/// the height of the ground, and for its own speed. A dip lasts half a step, and the others about a whole one.
const RISING: f64 = 0.4;
const DIPPING: f64 = 0.2;
const LEVELLING: f64 = 0.3;
const STEADYING: f64 = 0.4;
/// The deepest crouch, as shares of the leg and of the hips' height.
const DEEPEST_OF_LEG: f64 = 0.4;
const DEEPEST_OF_HEIGHT: f64 = 0.6;
/// A second dip is no deeper than this share of that, and none is made for less than `UNSEEN` of a leg.
const REMAINDER: f64 = 0.1;
const UNSEEN: f64 = 1e-6;

/// For each frame, the rotation about the top node and then the translation that carry the body. It also moves the
/// legs' hips and, to spare it a crouch, peels heels and shortens plants. It goes with the plants that were moved by
/// hand as `gives` says.
pub(super) fn fit(planting: &Planting, legs: &mut [LegMotion], gives: &[DVec2]) -> Vec<Placement> {
    let (Planting { creature, passage, .. }, floor) = (*planting, planting.floor());
    let mut carriage = vec![Placement::default(); passage.spots.len()];
    let mut carry = |legs: &mut [LegMotion], moves: Vec<Placement>| {
        for (frame, next) in moves.into_iter().enumerate() {
            let (moved, so_far) = (|point: DVec3| next.rotation * point + next.position, carriage[frame]);
            carriage[frame] = Placement { position: moved(so_far.position), rotation: next.rotation * so_far.rotation };
            for leg in legs.iter_mut() {
                leg.hips[frame] = passage.to_world(frame, moved(passage.to_local(frame, leg.hips[frame])));
            }
        }
    };
    let mut fitted = over_footprints(planting, legs);
    for (frame, (moved, give)) in fitted.iter_mut().zip(gives).enumerate() {
        moved.position += passage.rotation(frame).inverse() * DVec3::new(give.x, 0.0, give.y);
    }
    let belly = creature.bearing.has_belly.then(|| belly_lifts(planting, &fitted));
    carry(legs, fitted);
    let ends = Ends::new(creature, planting.tilt);
    if let Some(belly) = belly {
        let lifts = ends.most(legs, &belly, room_to_swing);
        carry(legs, ends.raised(lifts.map(|lifts| envelope(&lifts, passage.radius(RISING)))));
    }

    for leg in legs.iter_mut() {
        cramp::relieve(leg, &levels(leg, passage), passage);
        peel::heels(leg, passage);
        contact::pin(leg, Some(floor));
    }
    let lifts = ends.most(legs, &vec![0.0; passage.spots.len()], cramp::room_to_fold);
    if lifts.iter().flatten().any(|&lift| lift > 0.0) {
        carry(legs, ends.raised(lifts.map(|lifts| envelope(&lifts, passage.radius(RISING)))));
    }
    let deepest = (DEEPEST_OF_LEG * creature.length).min(DEEPEST_OF_HEIGHT * creature.center.y.max(0.0));
    trim::contacts(legs, creature, deepest);
    // Pitching swings the hips fore and aft as it lowers them, so what it leaves out of reach takes another dip.
    for deepest in [deepest, REMAINDER * deepest] {
        let drops = ends.most(legs, &vec![0.0; passage.spots.len()], |leg| {
            let frames = leg.plants.iter().flat_map(|plant| plant.frames.clone());
            frames.map(|frame| (frame, leg.drop_to_reach(frame).min(deepest))).collect()
        });
        if drops.iter().flatten().any(|&drop| drop > UNSEEN * creature.length) {
            let lowered =
                |drops: Vec<f64>| envelope(&drops, passage.radius(DIPPING)).iter().map(|drop| -drop).collect();
            carry(legs, ends.raised(drops.map(lowered)));
        }
    }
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
    /// Hips that are nearer than this, in leg lengths, move as one.
    const LEAST_SPAN: f64 = 0.7;
    /// The most that one end rises over the other, in radians.
    const MOST_PITCH: f64 = 0.1;
    /// A leg that is farther than this share of the span from the middle belongs to one end alone.
    const AT_AN_END: f64 = 0.4;

    fn new(creature: &Creature, tilt: f64) -> Self {
        let hips = || creature.limbs.iter().map(|limb| limb.hip.z);
        let span = hips().fold(f64::MIN, f64::max) - hips().fold(f64::MAX, f64::min);
        Self {
            center: creature.center,
            span: (span > Self::LEAST_SPAN * creature.length).then_some(span),
            most_pitch: Self::MOST_PITCH * tilt.clamp(0.0, 1.0),
        }
    }

    /// For each end and frame, the most that any of its legs asks for, and at least `least`.
    fn most(&self, legs: &[LegMotion], least: &[f64], asks: impl Fn(&LegMotion) -> Vec<(usize, f64)>) -> [Vec<f64>; 2] {
        let mut ends = [least.to_vec(), least.to_vec()];
        for leg in legs {
            let ahead = self.span.map_or(0.0, |span| (leg.limb.hip.z - self.center.z) / span);
            let asked = asks(leg);
            for (most, _) in ends
                .iter_mut()
                .zip([ahead < Self::AT_AN_END, ahead > -Self::AT_AN_END])
                .filter(|&(_, is_its_own)| is_its_own)
            {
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
fn over_footprints(planting: &Planting, legs: &[LegMotion]) -> Vec<Placement> {
    /// Below this speed, in legs a second, the gradient of the travel means little.
    const CRAWLING: f64 = 0.3;
    /// An animal on upright legs keeps its back nearly level across a slope: by this share.
    const LEVEL_ACROSS: f64 = 0.7;
    /// The steepest gradients of the tilt and of the lean.
    const MOST_TILT: f64 = 1.2;
    const MOST_LEAN: f64 = 0.4;
    /// Toward this gradient, upright legs take up more and more of a slope by folding, or the animal would rear.
    const STEEP: f64 = 0.65;
    /// With less gravity than this, in metres a second squared, any turn would lay the body flat.
    const LEAST_GRAVITY: f64 = 1.0;
    let Planting { creature, passage, gravity, tilt, .. } = *planting;
    let (bearing, smoothing) = (creature.bearing, passage.radius(LEVELLING));
    // A trunk that is bent has met some of the ground's rise already.
    let unmet = |leg: &LegMotion| {
        let (mut levels, met) = (levels(leg, passage), planting.bent.map_or(&[][..], |bent| bent.rises(leg.index)));
        levels.iter_mut().zip(met).for_each(|(level, met)| *level -= met);
        blur(&levels, smoothing)
    };
    let levels: Vec<Vec<f64>> = legs.iter().map(unmet).collect();
    let home = |leg: &LegMotion| {
        let places = passage.frames().map(|frame| passage.to_local(frame, leg.free[frame].position).xz());
        places.sum::<DVec2>() / passage.spots.len() as f64
    };
    let homes: Vec<DVec2> = legs.iter().map(home).collect();
    let count = legs.len().max(1) as f64;
    let middle = homes.iter().sum::<DVec2>() / count;
    let spread =
        homes.iter().map(|home| (home - middle) * (home - middle)).sum::<DVec2>() + 1e-3 * creature.length.powi(2);

    let velocities = blur(&passage.steps(), passage.radius(STEADYING));
    let accelerations = slope(&velocities);
    let (upright, pivot) = (1.0 - creature.sprawl(), creature.center);

    let fit = |frame: usize| {
        let level = levels.iter().map(|levels| levels[frame]).sum::<f64>() / count;
        let rises = homes.iter().zip(&levels).map(|(home, levels)| (home - middle) * (levels[frame] - level));
        let gradient = rises.sum::<DVec2>() / spread * DVec2::new(1.0 - LEVEL_ACROSS * upright, 1.0);
        let velocity = passage.rotation(frame).inverse() * velocities[frame];
        let steady = velocity.xz().length_squared() + (CRAWLING * creature.length / passage.fps).powi(2);
        let climbing = DVec2::new(0.0, -bearing.leans_uphill * velocity.y.max(0.0) * velocity.z / steady);
        let eased = gradient / (1.0 + upright * (gradient.length() / STEEP).powi(4)).sqrt().sqrt();
        let tipped = eased * bearing.follows_ground + climbing;
        let pushed = (passage.rotation(frame).inverse() * accelerations[frame]).xz() * passage.fps.powi(2)
            / gravity.max(LEAST_GRAVITY);
        let leaning = (pushed * DVec2::from(bearing.leans_by) * upright).clamp_length_max(MOST_LEAN);
        let toward = |way: DVec2| DQuat::from_rotation_arc(DVec3::Y, DVec3::new(way.x, 1.0, way.y).normalize());
        // It tilts about its own middle, and leans about its feet.
        let (tilting, lean) = (toward(-tipped.clamp_length_max(MOST_TILT) * tilt), toward(leaning * tilt));
        let position = lean * (pivot - tilting * pivot)
            + DVec3::Y * (level + passage.flown(frame) - passage.spots[frame].position.y);
        Placement { position, rotation: lean * tilting }
    };
    passage.frames().map(fit).collect()
}

/// The height of the ground that a foot stands on, or is between, less what jumps have gained.
fn levels(leg: &LegMotion, passage: &Passage) -> Vec<f64> {
    let mut levels = Vec::with_capacity(leg.free.len());
    for plant in &leg.plants {
        let to = plant.ground.height - passage.flown(plant.frames.start);
        let from = levels.last().copied().unwrap_or(to);
        let swing = plant.frames.start - levels.len();
        levels.extend((1..=swing).map(|step| from + (to - from) * smoothstep(step as f64 / (swing + 1) as f64)));
        levels.resize(plant.frames.end, to);
    }
    levels.resize(leg.free.len(), levels.last().copied().unwrap_or(0.0));
    levels
}

/// How far a low body must rise to keep some of the room under it that it has on level ground.
fn belly_lifts(planting: &Planting, carriage: &[Placement]) -> Vec<f64> {
    /// The share of that room.
    const ROOM: f64 = 0.5;
    /// In leg lengths. Any higher, and its legs would not reach the ground.
    const MOST: f64 = 0.5;
    let (Planting { creature, passage, bent, .. }, floor) = (*planting, planting.floor());
    let mut heights = floor.heights();
    let lift = |frame: usize| {
        let needs = creature.belly.iter().map(|&point| {
            let posed = bent.map_or(point, |bent| bent.point(frame, point));
            let carried = passage.to_world(frame, carriage[frame].rotation * posed + carriage[frame].position);
            heights.at(frame, carried.xz()) + point.y.min(ROOM * point.y) - carried.y
        });
        needs.fold(0.0, f64::max).min(MOST * creature.length)
    };
    passage.frames().map(lift).collect()
}

/// Frames at which an upright leg swings onto a step, with how far its hip must rise for it not to fold right up.
fn room_to_swing(leg: &LegMotion) -> Vec<(usize, f64)> {
    /// How far the hip stays above the foot, in leg lengths.
    const HEADROOM: f64 = 0.55;
    let climbs = leg.plants.array_windows().filter(|[_, to]| to.riser > 0.0 && !leg.limb.sprawls);
    let frames = climbs.flat_map(|[from, to]| {
        (from.frames.end.midpoint(to.frames.start)..=to.frames.start).map(move |frame| (frame, to))
    });
    let lift = |frame: usize, to: &Plant| {
        to.ground.height + leg.free[frame].position.y + HEADROOM * leg.length() - leg.hips[frame].y
    };
    frames.map(|(frame, to)| (frame, lift(frame, to))).collect()
}
