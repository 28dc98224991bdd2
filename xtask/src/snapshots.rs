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
    let folder = workspace::root().join("examples");
    for path in workspace::files_in(&folder)? {
        if path.extension().is_some_and(|ending| ending == "snap") && !path.with_extension("").exists() {
            ensure!(args.update, "{} has no example: run `cargo xtask snapshots --update`", path.display());
            std::fs::remove_file(path)?;
        }
    }
    let examples = workspace::examples()?;
    let mut stride = Command::new(workspace::stride()?);
    stride.current_dir(folder).arg("snapshot").args((!args.update).then_some("--check"));
    stride.args(examples.iter().filter_map(|path| path.file_name()));
    workspace::run(&mut stride).context("if a change of motion is meant, run `cargo xtask snapshots --update`")
}
