//! `stride convert`.

use std::path::PathBuf;

use clap::ArgGroup;
use stride_engine::convert::Load;
use stride_host::Result;

use crate::app::{App, Outcome};
use crate::conversion::{self, ConversionFlags, DestinationFlags};

const EXAMPLES: &str = "\
Examples:
  stride convert hero.fbx -o hero.glb --verify
  stride convert models -o build --to glb --strict
  stride convert hero.glb -o walk.fbx --clip Walk --animation-only --fps 30
  stride convert mocap -o clips --rename-clip '*={file}' --reduce 1mm";

/// Convert between formats
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("target").args(["output", "to"]).multiple(true).required(true))]
pub(crate) struct Args {
    /// Files, or folders to search for files of any format
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    destination: DestinationFlags,

    #[command(flatten)]
    conversion: ConversionFlags,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let plan = args.destination.destination().plan(&args.files, &|ending| app.reads(ending), app)?;
    conversion::run(&plan, &args.conversion.conversion(Load), app).0
}
