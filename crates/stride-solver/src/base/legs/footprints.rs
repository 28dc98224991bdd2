//! Where feet are meant to come down, as cycles and gaits both work it out.

use std::ops::Range;

use glam::{DVec2, DVec3};
use stride_motion::legs::Creature;

/// A shorter step than this, in leg lengths, is not worth taking.
pub(super) const LEAST_STEP: f64 = 0.04;
/// The longest stride to the side, in leg lengths.
pub(super) const LONGEST_SIDESTEP: f64 = 0.6;

/// A contact, and where it is meant to be in the world.
#[derive(Clone)]
pub(super) struct Footprint {
    pub(super) frames: Range<usize>,
    pub(super) plan: DVec2,
    pub(super) heading: f64,
}

/// Joins footprints that are less than `least` apart. A gait's clock never stops, so this is how a creature
/// comes to stand: its steps shrink until they are not worth taking.
pub(super) fn drop_needless_steps(prints: impl IntoIterator<Item = Footprint>, least: f64) -> Vec<Footprint> {
    /// As far as an ankle turns with no strain, in radians.
    const LEAST_TURN: f64 = 0.15;
    let mut kept: Vec<Footprint> = Vec::new();
    for print in prints {
        match kept.last_mut() {
            Some(held)
                if held.plan.distance(print.plan) < least && (held.heading - print.heading).abs() < LEAST_TURN =>
            {
                held.frames.end = print.frames.end;
            }
            _ => kept.push(print),
        }
    }
    kept
}

/// How far a foot moves outward so that strides of this length to the side do not cross the legs.
pub(super) fn widening(creature: &Creature, homes: &[DVec3], leg: usize, sideways: f64) -> f64 {
    /// The least room between two feet, in leg lengths.
    const ROOM: f64 = 0.14;
    /// The share of a stride by which they close on each other: half, and a little to spare.
    const CLOSING: f64 = 0.55;
    let limb = &creature.limbs[leg];
    let across = creature.limbs.iter().position(|other| other.faces(limb));
    let width = across.map_or(f64::INFINITY, |across| (homes[leg].x - homes[across].x).abs());
    let spare = (width - ROOM * creature.length).max(0.0);
    limb.side * (CLOSING * sideways.abs() - spare).max(0.0) / 2.0
}
