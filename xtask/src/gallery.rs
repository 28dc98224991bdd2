//! `cargo xtask gallery`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::workspace;

/// Stands for the first snippet of the README, which shows its picture beside it.
const FROM_README: &str = "readme";

/// Each file of `docs/images`, with its example and the flags of `stride preview` that draw it.
const PICTURES: &[(&str, &str, &str)] = &[
    ("errand.gif", FROM_README, "--size 400x260 --frames 150 --camera main --no-labels"),
    ("spider.gif", "spider", "--size 260x200 --to 3 --camera track --no-labels"),
    ("stairs.gif", "biped_stairs", "--size 260x200 --from 5.4 --to 9 --view side --camera fixed --no-labels"),
    ("dog.gif", "dog", "--size 260x200 --from 4.5 --to 7 --scale 140 --view side --no-labels"),
    ("robot.gif", "robot", "--size 260x200 --from 2 --to 5.5 --frames 70 --view side --camera fixed --no-labels"),
    ("ball.gif", "ball", "--size 260x200 --to 3 --frames 90 --view side --camera track --no-labels"),
    ("car.gif", "car", "--size 260x200 --from 1.5 --to 3.9 --frames 48 --camera track --no-labels"),
    ("retarget.gif", "troupe", "--size 480x260 --frames 32 --camera fixed --no-labels"),
    ("dog-sheet.png", "dog", "--size 240x180 --from 2 --to 2.6 --frames 4 --view side,three-quarter"),
    ("ball-onion.png", "ball", "--size 900x340 --to 3 --frames 46 --onion"),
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
    let sources = sources()?;
    for (name, example, flags) in chosen {
        let mut preview = Command::new(&stride);
        preview.current_dir(workspace::root()).arg("preview").arg(sources.path().join(format!("{example}.stride")));
        workspace::run(preview.arg(format!("--output=docs/images/{name}")).args(flags.split_whitespace()))?;
    }
    if wants_report { report(&stride, sources.path()) } else { Ok(()) }
}

/// A folder of the examples and the scenes that use them: the README's snippet, and the troupe with its ogre.
fn sources() -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for path in workspace::files_in(&workspace::root().join("examples"))? {
        fs::copy(&path, folder.path().join(path.file_name().unwrap_or_default()))?;
    }
    fs::copy(workspace::root().join("fixtures/rigs/ogre.stride"), folder.path().join("ogre.stride"))?;
    fs::write(folder.path().join("troupe.stride"), include_str!("troupe.stride"))?;
    let readme = fs::read_to_string(workspace::root().join("README.md"))?;
    let snippet = readme.split("```stride").nth(1).and_then(|rest| rest.split("```").next());
    fs::write(folder.path().join(format!("{FROM_README}.stride")), snippet.context("the README has no snippet")?)?;
    Ok(folder)
}

/// Makes a repository of the sources, edits some, and reviews that.
fn report(stride: &Path, folder: &Path) -> Result<()> {
    let git = |arguments: &str| workspace::run(Command::new("git").current_dir(folder).args(arguments.split(' ')));
    git("init --quiet --initial-branch=main")?;
    git("add --all")?;
    git("-c user.name=gallery -c user.email= commit --quiet --no-gpg-sign --message=examples")?;
    for (name, old, new) in EDITS {
        let path = folder.join(name);
        let text = fs::read_to_string(&path)?;
        ensure!(text.contains(old), "examples/{name} no longer holds '{old}'");
        fs::write(path, text.replace(old, new))?;
    }
    let mut review = Command::new(stride);
    review.current_dir(folder).args(["review", "--base=main", "--output"]).arg(workspace::root().join("docs/report"));
    ensure!(review.status()?.code() == Some(1), "the review should have found the wheel's slip");
    Ok(())
}
