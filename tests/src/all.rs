//! The end-to-end tests, in one program because linking is slow.

mod architecture;
mod command;
mod harness;
mod baking;
mod preview;
mod geometry;
mod squash;
mod wheels;
