//! The plan of contacts: what cycles, gaits, jumps and takes all hand to planting.

use std::ops::Range;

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
