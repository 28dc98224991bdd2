//! The built-in formats, and the steps of a conversion.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.

pub mod edit;
mod formats;
mod limits;

pub use formats::host;
pub use limits::limit_named;
