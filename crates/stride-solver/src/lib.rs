//! The solver: from a description of rigs, paths and actors to a scene with baked clips.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//! It reads no files and no text. Lengths are in metres, times in seconds and angles in radians.

mod actor;
mod animate;
mod ball;
mod bounce;
mod curve;
#[cfg(test)]
mod fixtures;
mod floor;
mod gather;
mod keys;
mod locomotion;
mod numeric;
mod output;
mod path;
mod play;
mod problem;
mod rig;
mod settings;
mod shapes;
mod solve;
mod space;
pub mod spec;
mod stage;
mod stretch;
mod terrain;
#[cfg(test)]
mod testing;
mod travel;
mod wheels;

pub use problem::{Origin, Problem, ProblemKind};
pub use settings::{Limit, Settings};
pub use solve::{Solution, solve};
