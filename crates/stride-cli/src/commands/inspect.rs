//! `stride inspect`.

use std::path::PathBuf;

use stride_engine::Inspection;
use stride_host::Result;

use crate::app::{App, Outcome};

/// List a file's nodes, meshes, size, legs and clips, with each cycle's stride and speed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stride inspect hero.fbx\n  stride inspect hero.glb --json")]
pub(crate) struct Args {
    /// Any file that stride reads
    file: PathBuf,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let inspection = Inspection::of(&app.load(&args.file)?);
    app.console.field("scene", &inspection);
    app.console.print(&inspection.to_string());
    Ok(Outcome::Done)
}
