//! Measurements, snapshots, diffs and pictures. Internal to stride: depend on stride-kit.

pub mod picture;
