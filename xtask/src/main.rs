//! The project's chores: `cargo xtask --help`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "a chore talks to whoever runs it")]

mod bench;
mod ci;
mod conformance;
mod crowd;
mod fuzz;
mod gallery;
mod measure;
mod slide;
mod snapshots;
mod workspace;

use clap::Parser;

// Doc comments on the variants would replace the help that each chore gives itself.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's chores")]
enum Chore {
    Ci(ci::Args),
    Snapshots(snapshots::Args),
    Gallery(gallery::Args),
    Bench(bench::Args),
    Crowd(crowd::Args),
    Slide(slide::Args),
    Conformance(conformance::Args),
    Fuzz(fuzz::Args),
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Ci(args) => ci::run(&args),
        Chore::Snapshots(args) => snapshots::run(&args),
        Chore::Gallery(args) => gallery::run(&args),
        Chore::Bench(args) => bench::run(&args),
        Chore::Crowd(args) => crowd::run(&args),
        Chore::Slide(args) => slide::run(&args),
        Chore::Conformance(args) => conformance::run(&args),
        Chore::Fuzz(args) => fuzz::run(&args),
    }
}
