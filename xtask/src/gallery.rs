//! `cargo xtask gallery`.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace;

/// Each file of `docs/images`, with its example and the flags of `stride preview` that draw it.
const PICTURES: &[(&str, &str, &str)] = &[
    ("spider.gif", "spider", "--size 360x250 --to 3 --camera track --no-labels"),
    ("biped.gif", "biped", "--size 260x200 --to 2.2 --camera track --no-labels"),
    ("stairs.gif", "biped_stairs", "--size 260x200 --from 2 --to 5 --view side --no-labels"),
    ("dog.gif", "dog", "--size 260x200 --from 3 --to 6.5 --view side --no-labels"),
    ("robot.gif", "robot", "--size 260x200 --from 2.5 --to 5.5 --view side --no-labels"),
    ("ball.gif", "ball", "--size 260x200 --to 3 --view side --camera track --no-labels"),
    ("car.gif", "car", "--size 260x200 --from 1 --to 3.5 --camera track --no-labels"),
    ("dog-sheet.png", "dog", "--size 240x180 --from 2 --to 2.6 --frames 4 --view side,three-quarter"),
    ("ball-onion.png", "ball", "--size 960x280 --to 3 --frames 46 --onion"),
    ("dog-chart.svg", "dog", ""),
];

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
