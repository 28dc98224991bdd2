//! `stride check`.

use std::path::{Path, PathBuf};

use serde_json::json;
use stride_engine::edit::find_clips;
use stride_host::Result;
use stride_review::check::Check;

use crate::context::{Context, Outcome};
use crate::sources::{self, Source};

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

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let (mut outcome, mut reports) = (Outcome::Done, Vec::new());
    for Source { path: file, .. } in &sources::find(&args.files, &|ending| context.reads(ending), None)? {
        let checked = measure(file, &args.clips, context).map(|check| {
            let (verdict, outcome) = match check.faults.len() {
                0 => ("no faults".into(), Outcome::Done),
                1 => ("1 fault".into(), Outcome::Failed),
                faults => (format!("{faults} faults"), Outcome::Failed),
            };
            context.console.print(&format!("{check}{}: {verdict}\n", file.display()));
            reports.push(json!({ "file": file.to_string_lossy(), "actors": check.actors, "faults": check.faults }));
            outcome
        });
        outcome = outcome.max(context.console.settle(checked));
    }
    context.console.field("files", &reports);
    Ok(outcome)
}

fn measure(file: &Path, patterns: &[String], context: &Context) -> Result<Check> {
    let scene = context.load(file)?;
    let found: Result<Vec<_>> = patterns.iter().map(|pattern| find_clips(&scene.clips, pattern)).collect();
    let found = found.map_err(|error| error.in_file(file))?.concat();
    let wanted = (0..scene.clips.len()).filter(|index| patterns.is_empty() || found.contains(index));
    Ok(Check::of(&scene, wanted.map(|index| &scene.clips[index])))
}
