//! `stride snapshot`.

use std::path::PathBuf;

use stride_host::Result;

use crate::context::{Context, Outcome};

/// One line of help
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stride snapshot walk.stride")]
pub(crate) struct Args {
    /// Any file that stride reads
    file: PathBuf,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let scene = context.load(&args.file)?;
    context.console.field("nodes", &scene.nodes.len());
    context.console.print(&format!("{} nodes\n", scene.nodes.len()));
    Ok(Outcome::Done)
}
