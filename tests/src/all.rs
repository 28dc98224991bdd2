//! The end-to-end tests, in one program because linking is slow.

mod architecture;
mod baking;
mod bodies;
mod command;
mod disguise;
mod docs;
mod fixtures;
mod geometry;
mod harness;
mod legs;
mod plugins;
mod preview;
mod review;
mod round_trips;
mod shots;
mod squash;
mod takes;
mod wheels;
