//! `stride check`.

use std::path::PathBuf;

use serde_json::json;
use stride_engine::check::check;
use stride_engine::sources::{self, Found};
use stride_host::Result;

use crate::app::{App, Outcome};

/// Find errors in files, and faults in their motion: sliding, sinking, wheel slip, pops, over-extension, seams and
/// volume drift
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if there is a fault, and with 2 if a file has an error.\n\nExamples:
  stride check walk.stride
  stride check hero.fbx --clip Walk --clip Run")]
pub(crate) struct Args {
    /// Any files that stride reads, or folders to search for them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Measure only this clip: a name, a pattern with *, or a number from 1; may be repeated
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let (mut outcome, mut reports) = (Outcome::Done, Vec::new());
    for Found { path: file, .. } in &sources::find(&args.files, &|ending| app.reads(ending), None)? {
        let check = app.load(file).and_then(|scene| check(&scene, &args.clips).map_err(|error| error.in_file(file)));
        let checked = check.map(|check| {
            let (verdict, outcome) = match check.faults.len() {
                0 => ("no faults".into(), Outcome::Done),
                1 => ("1 fault".into(), Outcome::Failed),
                faults => (format!("{faults} faults"), Outcome::Failed),
            };
            app.console.print(&format!("{check}{}: {verdict}\n", file.display()));
            reports.push(json!({ "file": file.to_string_lossy(), "actors": check.actors, "collisions": check.collisions, "faults": check.faults }));
            outcome
        });
        outcome = outcome.max(app.console.settle(checked));
    }
    app.console.field("files", &reports);
    Ok(outcome)
}
