//! Measurements, snapshots, diffs and pictures of any scene.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! It measures scenes and knows nothing of the solver, so it judges anyone's animation. Reports are data: each
//! serialises as JSON and displays as text.

pub mod check;
pub mod diff;
mod facts;
#[cfg(test)]
mod fixture;
pub mod inspect;
pub mod motion;
pub mod picture;
mod player;
pub mod report;
mod shells;
pub mod snapshot;
mod tree;
mod wording;
