//! Measurements, snapshots, diffs and pictures. Internal to stride: depend on stride-kit.

pub mod picture;
pub mod diff;
mod facts;
mod flesh;
mod player;
mod wording;
