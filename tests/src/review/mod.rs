//! Inspect, check, snapshot, diff and review.

mod checks;
mod commands;
mod history;
mod repository;

/// A biped with pointed legs. Its clip `shuffle` has each foot go back 0.5 m in half a second, and lift to return.
const RIG: &str = include_str!("../../../fixtures/scenes/shuffler.stride");

/// The biped for four seconds, with some more lines in its actor.
fn walker(lines: &str) -> String {
    format!("scene walk {{ duration: 4s }}\n{RIG}\nactor ann {{\n  rig: biped\n  {lines}\n}}\n")
}
