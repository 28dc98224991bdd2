//! `cargo xtask gallery`.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace;

/// Each file of `docs/images`, with its example and the flags of `stride preview` that draw it.
const PICTURES: &[(&str, &str, &str)] = &[("wheel.gif", "wheel", "--size 360x270 --no-labels")];

/// Redraw the pictures of the README and the docs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the pictures whose names begin with this
    #[arg(default_value = "")]
    prefix: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let chosen: Vec<_> = PICTURES.iter().filter(|(name, ..)| name.starts_with(&args.prefix)).collect();
    ensure!(!chosen.is_empty(), "no picture's name begins with '{}'", args.prefix);
    let stride = workspace::stride()?;
    for (name, example, flags) in chosen {
        let files = [format!("examples/{example}.stride"), format!("--output=docs/images/{name}")];
        let mut preview = Command::new(&stride);
        workspace::run(
            preview.current_dir(workspace::root()).arg("preview").args(files).args(flags.split_whitespace()),
        )?;
    }
    Ok(())
}
