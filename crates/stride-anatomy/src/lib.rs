//! What a scene shows of a creature: the parts of its body, when they touch the ground, and a clip's period and stride.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//! It goes by shape, skin and motion. Names only break ties.

mod body;
mod contacts;
mod cycle;
mod find;
mod flesh;
mod footing;
mod given;
mod leg;
mod line;
mod parts;
mod repeat;
mod skeleton;

pub use body::Body;
pub use contacts::Contacts;
pub use cycle::{Cycle, CycleHints};
pub use flesh::{Flesh, Pull};
pub use footing::{Contact, Footing};
pub use given::{Given, GivenArm, GivenLeg};
pub use leg::{Ankle, Leg};
pub use line::distance_to_segment;
pub use parts::{Appendage, Arm, Finger, Segment, Side};
pub use repeat::Repeats;
pub use skeleton::Skeleton;
