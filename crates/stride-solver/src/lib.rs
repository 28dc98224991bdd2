//! The solver: from a description of rigs, paths and actors to a scene with baked clips.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//! It reads no files and no text. Lengths are in metres, times in seconds and angles in radians.

mod problem;
pub mod spec;

pub use problem::{Origin, Problem, ProblemKind};
