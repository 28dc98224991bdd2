//! `cargo xtask conformance`.

mod likeness;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::measure::Converter;
use crate::workspace;

/// Convert every file in some folders with `--verify`, and list those that fail
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask conformance models --to glb --peer 'assimp=assimp export {in} {out}'")]
pub(crate) struct Args {
    /// Folders of files in any format. Nothing is written in them
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,

    /// The endings to convert to
    #[arg(long, value_name = "ENDING", value_delimiter = ',', default_value = "glb,fbx")]
    to: Vec<String>,

    /// Another converter, in whose command {in} and {out} stand for the files; may be repeated. Its outputs and stride's
    /// are then compared with their inputs by their surfaces alone
    #[arg(long, value_name = "NAME=COMMAND", value_parser = Converter::parse)]
    peer: Vec<Converter>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (stride, mut misses) = (workspace::stride()?, 0);
    for folder in &args.folders {
        for ending in &args.to {
            println!("{} to {ending}", folder.display());
            misses += summarise(&convert(&stride, folder, ending)?)?;
            if !args.peer.is_empty() {
                likeness::print(&[&[Converter::stride(&stride)], &args.peer[..]].concat(), folder, ending)?;
            }
        }
    }
    ensure!(misses == 0, "{misses} conversions failed");
    Ok(())
}

/// The JSON report of converting a folder.
fn convert(stride: &Path, folder: &Path, ending: &str) -> Result<Value> {
    let (scratch, mut command) = (tempfile::tempdir()?, Command::new(stride));
    workspace::report(command.args(["convert", "--verify", "--to", ending, "-o"]).args([scratch.path(), folder]))
}

/// Prints the misses, the totals and a count of each warning, and gives the number of misses.
fn summarise(report: &Value) -> Result<usize> {
    let messages = report["messages"].as_array().context("the report has no messages")?;
    let files =
        report["files"].as_array().with_context(|| messages.iter().map(|m| text(&m["message"])).collect::<String>())?;
    let misses: Vec<&Value> = files.iter().filter(|file| file["outcome"] != "done").collect();
    for file in &misses {
        println!("  {}: {}", text(&file["input"]), cause(file, messages));
    }
    let refused = misses.iter().filter(|file| file["outcome"] == "error").count();
    let (passed, differ) = (files.len() - misses.len(), misses.len() - refused);
    println!("  {passed} of {} files verified; {differ} differ; {refused} were refused", files.len());

    let mut warnings = BTreeMap::new();
    for name in messages.iter().filter_map(|message| message["name"].as_str()) {
        *warnings.entry(name).or_insert(0) += 1;
    }
    for (name, count) in warnings {
        println!("  {count:5} × warning {name}");
    }
    Ok(misses.len())
}

fn cause(file: &Value, messages: &[Value]) -> String {
    let verdict = &file["verify"];
    if let Some((error, allowed)) = verdict["error"].as_f64().zip(verdict["allowed"].as_f64()) {
        if error <= allowed {
            return format!("the output lacks {}", verdict["missing"]);
        }
        return format!("{} is {:.3} mm out, where {:.3} mm is allowed", verdict["node"], error * 1e3, allowed * 1e3);
    }
    let mut errors = messages.iter().filter(|message| message["severity"] == "error");
    let own = errors.find(|error| error["file"] == file["input"] || error["file"] == file["output"]);
    own.map_or("a file that it uses has an error", |error| text(&error["message"])).into()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
