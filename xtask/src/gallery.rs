//! `cargo xtask gallery`.

use anyhow::Result;

/// One line of help
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args) -> Result<()> {
    Ok(())
}
