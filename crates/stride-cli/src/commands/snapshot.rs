//! `stride snapshot`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use stride_engine::snapshot::{Purpose, Standing, place, remedy, snapshot};
use stride_engine::sources::{self, Found};
use stride_host::Result;

use crate::context::{Context, Outcome};

/// A failed check prints this many of its lines.
const MOST_SHOWN: usize = 10;

/// Write or check a text summary beside each file, as FILE.snap
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stride snapshot walk.glb
  stride snapshot --check animations/*.stride
  git config diff.stride.textconv 'stride snapshot --quiet --stdout'")]
pub(crate) struct Args {
    /// Any files that stride reads, or folders to search for them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Write nothing, and exit with 1 if a snapshot is missing or out of tolerance
    #[arg(long, conflicts_with = "stdout")]
    check: bool,
    /// Print the text instead of writing it
    #[arg(long)]
    stdout: bool,
}

#[derive(Serialize)]
struct FileStanding {
    file: String,
    #[serde(flatten)]
    status: Standing,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let purpose = match (args.stdout, args.check) {
        (true, _) => Purpose::Print,
        (_, true) => Purpose::Check,
        _ => Purpose::Update,
    };
    let (mut outcome, mut reports) = (Outcome::Done, Vec::new());
    for Found { path: file, .. } in &sources::find(&args.files, &|ending| context.reads(ending), None)? {
        let done = context.load(file).and_then(|scene| snapshot(&scene, file, purpose, context)).map(|status| {
            let outcome = announce(&status, file, &place(file), context);
            reports.push(FileStanding { file: file.to_string_lossy().into(), status });
            outcome
        });
        outcome = outcome.max(context.console.settle(done));
    }
    context.console.field("files", &reports);
    Ok(outcome)
}

fn announce(status: &Standing, file: &Path, stored: &Path, context: &Context) -> Outcome {
    let (console, stored) = (context.console, stored.display());
    match status {
        Standing::Printed { text } => console.print(text),
        Standing::Written => console.status(&format!("wrote {stored}")),
        Standing::Unchanged => console.status(&format!("{stored} is up to date")),
        Standing::Missing => console.print(&format!("{stored} is missing: {}\n", remedy(file))),
        Standing::Differs { mismatches } => {
            mismatches.iter().take(MOST_SHOWN).for_each(|mismatch| console.print(&mismatch.to_string()));
            let lines = if mismatches.len() == 1 { "1 line".into() } else { format!("{} lines", mismatches.len()) };
            console.print(&format!("{stored} differs in {lines}: if that is meant, {}\n", remedy(file)));
        }
    }
    if matches!(status, Standing::Missing | Standing::Differs { .. }) { Outcome::Failed } else { Outcome::Done }
}
