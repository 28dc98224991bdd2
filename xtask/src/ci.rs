//! `cargo xtask ci`.

use std::process::Command;

use anyhow::Result;

use crate::workspace::{self, cargo};

/// Check the Rust code as CI does: formatting, lints, documentation, tests and the examples' snapshots
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args) -> Result<()> {
    for step in [
        "fmt --all --check",
        "clippy --workspace --all-targets --locked -- --deny warnings",
        "doc --workspace --no-deps --locked",
        "test --workspace",
    ] {
        eprintln!("$ cargo {step}");
        workspace::run(cargo().args(step.split(' ')).env("RUSTDOCFLAGS", "--deny warnings"))?;
    }
    eprintln!("$ cargo xtask snapshots");
    // The tests have just built the command, which spares a release build.
    let xtask = std::env::current_exe()?;
    let stride = xtask.with_file_name(format!("stride-under-test{}", std::env::consts::EXE_SUFFIX));
    workspace::run(Command::new(xtask).arg("snapshots").env("STRIDE", stride))
}
