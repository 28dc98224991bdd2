//! `stride bake`: a conversion that starts from `.stride` files.

use std::path::PathBuf;

use stride_engine::convert::Load;
use stride_host::Result;

use crate::app::{App, Outcome};
use crate::conversion::{self, ConversionFlags, DestinationFlags};
use crate::watch::watch;

const EXAMPLES: &str = "\
Examples:
  stride bake walk.stride                      writes walk.glb
  stride bake walk.stride -o walk.fbx
  stride bake walk.stride --set speed=2m/s --watch
  stride bake scenes -o build --to fbx --depfile build/scenes.d";

/// Bake .stride files to animation
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files, or folders to search for .stride files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    destination: DestinationFlags,

    /// Bake again whenever a file, or anything that it uses, changes
    #[arg(short, long)]
    watch: bool,

    #[command(flatten)]
    conversion: ConversionFlags,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let plan = args.destination.destination().plan(&args.files, &|ending| ending == "stride", app)?;
    let round = || conversion::run(&plan, &args.conversion.conversion(Load), app);
    if args.watch { watch(app, round) } else { round().0 }
}
