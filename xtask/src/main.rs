//! The project's chores: `cargo xtask --help`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "a chore talks to whoever runs it")]

mod fuzz;
mod gallery;
mod snapshots;
mod workspace;

use clap::Parser;

// Doc comments on the variants would replace the help that each chore gives itself.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Chore {
    Snapshots(snapshots::Args),
    Gallery(gallery::Args),
    Fuzz(fuzz::Args),
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Snapshots(args) => snapshots::run(&args),
        Chore::Gallery(args) => gallery::run(&args),
        Chore::Fuzz(args) => fuzz::run(&args),
    }
}
