//! How a body gives and follows through as it travels.

use super::Name;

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
