//! The plan of contacts: what cycles, gaits, jumps and takes all hand to planting.

use std::ops::Range;

use glam::DVec2;

use crate::space::Placement;

/// What one foot would do on level ground. It need not be quite still while it is down.
#[derive(Clone, Debug)]
pub struct FootPlan {
    /// For each frame, in the legs' own space.
    pub free: Vec<Placement>,
    /// The frames in which it is down, in order and with gaps between. With none, the leg is left alone.
    pub contacts: Vec<Range<usize>>,
    /// The least height of the middle of a swing, in metres.
    pub clearance: f64,
}

/// One plant that is moved by hand.
#[derive(Clone, Copy, Debug)]
pub struct Nudge {
    /// Among the creature's limbs.
    pub leg: usize,
    /// It is the plant that is nearest this frame.
    pub frame: f64,
    /// In the world, as `(x, z)`.
    pub place: DVec2,
    /// Whether `place` is an offset from where the plant would be.
    pub is_offset: bool,
}
