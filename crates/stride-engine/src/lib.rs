//! Whole operations on files: convert, retarget, clean, verify, check, diff, snapshot and review.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! An [`Engine`] holds the formats and the user's settings. Each operation is a module named for it, and gives data:
//! the command puts that in words, and the kit offers it to programs.

pub mod check;
pub mod clean;
pub mod convert;
pub mod edit;
mod engine;
mod formats;
mod guard;
mod limits;
mod outcome;
pub mod retarget;
pub mod review;
pub mod shell;
pub mod snapshot;
pub mod sources;
pub mod verify;

pub use engine::Engine;
pub use formats::host;
pub use limits::limit_named;
pub use outcome::Outcome;
pub use stride_review::diff;
pub use stride_review::inspect::Inspection;
