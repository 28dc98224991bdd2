//! `stride convert`.

use std::path::PathBuf;

use stride_host::Result;

use crate::context::{Context, Outcome};

/// Write a file in another format
#[derive(clap::Args)]
pub(crate) struct Args {
    file: PathBuf,
    #[arg(short, long)]
    output: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let output = args.output.clone().unwrap_or_else(|| args.file.with_extension("glb"));
    let (scene, job) = (context.load(&args.file)?, context.job());
    let outputs = job.encode(&scene, &output);
    context.console.diagnostics(&job.take_warnings());
    job.commit(&outputs?)?;
    Ok(Outcome::Done)
}
