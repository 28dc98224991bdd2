//! What a scene shows of a creature: its legs and soles, and a clip's period, contacts and stride.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//! It looks at shape and motion only, never at names.

mod cycle;
mod find;
mod flesh;
mod footing;
mod leg;
mod skeleton;

pub use cycle::{Cycle, CycleHints};
pub use flesh::Flesh;
pub use footing::{Contact, Footing};
pub use leg::{Ankle, Leg};
pub use skeleton::Skeleton;
