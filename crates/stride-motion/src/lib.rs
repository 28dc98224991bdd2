//! From poses to poses: each job is a function over a skeleton and its frames.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//! Lengths are in metres, times in seconds and angles in radians. A body faces +Z, with +X on its left.

pub mod bend;
mod channels;
pub mod clean;
pub mod cut;
#[cfg(test)]
mod fixtures;
pub mod floor;
pub mod gaze;
pub mod hand;
mod hold;
pub mod ik;
pub mod keys;
pub mod legs;
pub mod looping;
pub mod mirror;
pub mod passage;
pub mod plant;
pub mod posed;
pub mod puppet;
pub mod retarget;
pub mod root;
pub mod signal;
pub mod space;
pub mod splice;
pub mod spring;
pub mod take;
pub mod travel;
pub mod treat;
