//! `cargo xtask ci`.

use anyhow::Result;

use crate::workspace::{self, cargo};

/// Check the Rust code as CI does: formatting, lints, documentation and tests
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
    Ok(())
}
