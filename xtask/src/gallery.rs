//! `cargo xtask gallery`.

use std::fs;
use std::path::Path;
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

/// The pull request of the report in `docs/report`: for each example, a piece of its text and what that becomes.
const EDITS: &[(&str, &str, &str)] = &[
    ("ball.stride", "restitution: 70%", "restitution: 85%"),
    ("wheel.stride", "stride: 2 * pi * radius", "stride: 8 * radius"),
];

/// Redraw the pictures of the README and the docs, and the docs' example of a review
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the pictures whose names begin with this; the review's name is `report`
    #[arg(default_value = "")]
    prefix: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let chosen: Vec<_> = PICTURES.iter().filter(|(name, ..)| name.starts_with(&args.prefix)).collect();
    let wants_report = "report".starts_with(&args.prefix);
    ensure!(wants_report || !chosen.is_empty(), "no picture's name begins with '{}'", args.prefix);
    let stride = workspace::stride()?;
    for (name, example, flags) in chosen {
        let files = [format!("examples/{example}.stride"), format!("--output=docs/images/{name}")];
        let mut preview = Command::new(&stride);
        workspace::run(
            preview.current_dir(workspace::root()).arg("preview").args(files).args(flags.split_whitespace()),
        )?;
    }
    if wants_report { report(&stride) } else { Ok(()) }
}

/// Commits some examples to a new repository, edits them, and reviews that.
fn report(stride: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let git = |arguments: &str| workspace::run(Command::new("git").current_dir(&folder).args(arguments.split(' ')));
    for (name, ..) in EDITS {
        fs::copy(workspace::root().join("examples").join(name), folder.path().join(name))?;
    }
    git("init --quiet --initial-branch=main")?;
    git("add --all")?;
    git("-c user.name=gallery -c user.email= commit --quiet --no-gpg-sign --message=examples")?;
    for (name, old, new) in EDITS {
        let path = folder.path().join(name);
        let text = fs::read_to_string(&path)?;
        ensure!(text.contains(old), "examples/{name} no longer holds '{old}'");
        fs::write(path, text.replace(old, new))?;
    }
    let mut review = Command::new(stride);
    review.current_dir(&folder).args(["review", "--base=main", "--output"]).arg(workspace::root().join("docs/report"));
    ensure!(review.status()?.code() == Some(1), "the review should have found the wheel's slip");
    Ok(())
}
