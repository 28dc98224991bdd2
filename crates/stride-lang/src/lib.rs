//! The `.stride` language: a format whose scenes come from the solver, and its formatter.
//!
//! This crate is internal to stride and may change in any release: depend on `stride-kit`.
//!
//! Text goes through `syntax` to a tree. `expand` runs the tree, with `eval` for its expressions and `check` to hold
//! each block to the tables of `schema`. `lower` turns the checked blocks into the solver's description, and `bake`
//! solves it. Every stage goes on after an error, and adds it to the one `report`. `editing` asks the same stages
//! what an editor wants to know.

mod bake;
mod budget;
mod check;
pub mod editing;
mod eval;
mod expand;
mod files;
mod formatter;
mod lower;
mod reference;
mod report;
mod schema;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod units;

use stride_host::{Format, FormatInfo, ReadContext, Result, text};
use stride_scene::Scene;

pub use formatter::format;
pub use reference::reference;

/// The `.stride` format. Reading a file bakes it.
#[derive(Debug)]
pub struct StrideFormat(FormatInfo);

impl Default for StrideFormat {
    fn default() -> Self {
        Self(FormatInfo {
            name: "stride".into(),
            summary: "Animation as code, baked as it is read".into(),
            extensions: vec!["stride".into()],
            reads: true,
            ..FormatInfo::default()
        })
    }
}

impl Format for StrideFormat {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, bytes: &[u8]) -> bool {
        syntax::has_version_line(&text::start(bytes))
    }

    fn read(&self, bytes: &[u8], context: &ReadContext) -> Result<Scene> {
        bake::bake(context.text(bytes).as_bytes(), context)
    }

    fn survey(&self) -> Option<fn(&[u8], &ReadContext)> {
        Some(survey::survey)
    }
}

/// Every value, or nothing if one is missing. Unlike `collect`, it runs to the end, so that each fault is reported.
fn all<T>(values: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    values.into_iter().collect::<Vec<_>>().into_iter().collect()
}
