//! The host of file formats. It knows no format itself.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! A [`Host`] holds formats, files and limits. Each piece of work is a [`Job`], which gathers its warnings and the
//! files that it used. A [`Format`] sees only a [`ReadContext`] or a [`WriteContext`], never the file system.

mod context;
mod diagnostic;
mod files;
mod format;
mod job;
mod lasting;
mod limits;
pub mod memory;
pub mod picture;
mod plugin;
mod registry;
mod spool;
pub mod text;

pub use context::{Context, ReadContext, WriteContext};
pub use diagnostic::{Diagnostic, Error, Result, Severity, Source, nearest};
pub use files::{Disk, Files, Memory, Output};
pub use format::{Format, FormatInfo, Keeps, OptionInfo, Options};
pub use job::Job;
pub use limits::{Limit, Limits};
pub use plugin::Plugins;
pub use registry::Host;
pub use spool::{Spill, Spool};
