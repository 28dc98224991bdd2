//! How a body gives and follows through as it travels.

use super::{Name, Origin};

/// Bones that trail, overshoot and settle.
#[derive(Clone, Debug)]
pub struct Spring {
    /// The first of them, or a chain.
    pub bone: Name,
    /// How long the tip takes to catch up. By default it suits their length.
    pub lag: Option<f64>,
    /// As a share of the damping that just stops them overshooting.
    pub damping: f64,
    /// The share of the way by which they droop toward hanging straight down.
    pub gravity: f64,
}

/// Going by a wave that runs down the body. What is not given comes from its length and its girth.
#[derive(Clone, Debug)]
pub struct Undulation {
    /// The block.
    pub origin: Origin,
    /// What it pushes against.
    pub medium: Medium,
    /// From crest to crest.
    pub wavelength: Option<f64>,
    /// From side to side.
    pub width: Option<f64>,
}

/// What a wave pushes against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// It slithers.
    Ground,
    /// It swims.
    Water,
}

/// What tows an actor.
#[derive(Clone, Debug)]
pub struct Hitch {
    /// Its own bone.
    pub eye: Name,
    /// The actor that tows it.
    pub tug: Name,
    /// The bone of that one.
    pub ball: Name,
}

/// Leaning into turns.
#[derive(Clone, Debug)]
pub struct Lean {
    /// The property.
    pub origin: Origin,
    /// A factor on the angle that balances it; negative leans outward.
    pub amount: f64,
}
