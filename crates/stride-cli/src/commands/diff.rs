//! `stride diff`.

use std::path::PathBuf;

use stride_engine::diff::{Diff, TOLERANCE};
use stride_host::Result;

use crate::app::{App, Outcome};

/// Say what changed between two files: what moved, where, when and how far
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if they differ.\n\nExamples:
  stride diff old/walk.glb walk.glb
  stride diff walk.glb walk.fbx --tolerance 0.1mm")]
pub(crate) struct Args {
    /// The old file, of any format
    old: PathBuf,
    /// The new file, of any format
    new: PathBuf,
    /// The largest distance that is no difference [default: 1mm]
    #[arg(long, value_name = "LENGTH", value_parser = crate::quantity::length)]
    tolerance: Option<f64>,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let (old, new) = (app.load(&args.old)?, app.load(&args.new)?);
    let diff = Diff::between(&old, &new, args.tolerance.unwrap_or(TOLERANCE));
    app.console.field("diff", &diff);
    app.console.print(&diff.to_string());
    Ok(if diff.is_empty() { Outcome::Done } else { Outcome::Failed })
}
