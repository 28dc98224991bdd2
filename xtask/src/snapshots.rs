//! `cargo xtask snapshots`.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace;

/// Check the snapshot beside each example
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Rewrite those that are out of tolerance, and delete those whose example is gone
    #[arg(long)]
    update: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (mut examples, folder) = (Vec::new(), workspace::root().join("examples"));
    for entry in std::fs::read_dir(&folder).context("cannot list the examples")? {
        let path = entry?.path();
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("stride") => examples.extend(path.file_name().map(ToOwned::to_owned)),
            Some("snap") if !path.with_extension("").exists() => {
                ensure!(args.update, "{} has no example: run `cargo xtask snapshots --update`", path.display());
                std::fs::remove_file(path)?;
            }
            _ => {}
        }
    }
    examples.sort();
    let mut stride = Command::new(workspace::stride()?);
    stride.current_dir(folder).arg("snapshot").args((!args.update).then_some("--check")).args(examples);
    workspace::run(&mut stride).context("if a change of motion is meant, run `cargo xtask snapshots --update`")
}
