//! The repository, and the programs that chores run in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The root of the repository.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

/// The `.stride` files in `examples`, in order.
pub(crate) fn examples() -> Result<Vec<PathBuf>> {
    let mut examples = files_in(&root().join("examples"))?;
    examples.retain(|path| path.extension().is_some_and(|ending| ending == "stride"));
    Ok(examples)
}

/// All that a folder holds, in order.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Cargo, set to run at the root.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// The path of the `stride` command: the one that `STRIDE` names, or else a fresh release build.
pub(crate) fn stride() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("STRIDE") {
        return Ok(std::path::absolute(path)?);
    }
    let arguments = ["build", "--release", "--package=stride-cli", "--message-format=json-render-diagnostics"];
    let output = cargo().args(arguments).stderr(Stdio::inherit()).output().context("cannot start cargo")?;
    ensure!(output.status.success(), "stride does not build");
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    messages.find_map(|message| Some(message["executable"].as_str()?.into())).context("cargo built no program")
}

/// Runs a program to its end. Any exit code but 0 is an error.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// What a `stride` command reports as JSON, whatever its exit code.
pub(crate) fn report(command: &mut Command) -> Result<Value> {
    let output = command.arg("--json").stderr(Stdio::null()).output().context("cannot start stride")?;
    serde_json::from_slice(&output.stdout).with_context(|| format!("stride gave no report ({})", output.status))
}
