//! The solver: from a description of rigs, paths and actors to a scene with baked clips.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//! It reads no files and no text. Lengths are in metres, times in seconds and angles in radians.

// In the order in which an actor is made. Each uses only those before it.
mod math;

pub mod spec;

mod problem;

mod world;

mod rig;

mod travel;

mod base;

mod layers;

mod perform;

mod output;

mod solve;

mod measure;

pub use measure::{BuiltRig, path_length};
pub use problem::{Bound, Problem, ProblemKind, Settings};
pub use solve::{Solution, rehearse, solve};
pub use spec::Origin;
