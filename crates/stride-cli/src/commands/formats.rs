//! `stride formats`.

use serde_json::json;
use stride_host::{FormatInfo, Limit, Limits};

use crate::app::{App, Outcome};

const EXAMPLES: &str = "\
Examples:
  stride formats
  stride formats --json

A program named stride-format-NAME on PATH adds a format.";

/// List the formats with their options, and the limits on input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, app: &App) -> Outcome {
    let ((formats, broken), console) = (app.host.all_formats(), app.console);
    console.diagnostics(&broken);
    console.field("formats", &formats);
    console.print(&formats.into_iter().map(describe).collect::<String>());

    console.print("Limits, which `--limit NAME=NUMBER` overrides:\n");
    let limits = Limit::ALL.map(|limit| {
        let (name, counts, default) = (limit.name(), limit.counted(), Limits::default().get(limit));
        console.print(&format!("  {name:15} {default:>10} {counts}\n"));
        json!({ "name": name, "counts": counts, "default": default })
    });
    console.field("limits", &limits);
    Outcome::Done
}

fn describe(format: &FormatInfo) -> String {
    let FormatInfo { name, summary, extensions, reads, writes, options } = format;
    let ways = match (reads, writes) {
        (true, true) => "reads and writes",
        (true, false) => "reads",
        (false, _) => "writes",
    };
    let mut text = format!("{name}: {summary}\n  {ways} .{}\n", extensions.join(" ."));
    for option in options {
        let values = if option.values.is_empty() { "VALUE".into() } else { option.values.join("|") };
        text += &format!("  -O {name}.{}={values}\n      {}\n", option.name, option.help);
    }
    text + "\n"
}
