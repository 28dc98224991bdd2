//! A rig as something that walks: its legs, their order, and how they carry its body.

mod bearing;
mod creature;
mod limb;

pub use bearing::{Bearing, Posture};
pub use creature::Creature;
pub use limb::Limb;
