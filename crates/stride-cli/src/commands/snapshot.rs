//! `stride snapshot`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use stride_engine::snapshot::{Intent, SnapshotState, place, remedy, snapshot};
use stride_engine::sources::{self, Found};
use stride_host::Result;

use crate::app::{App, Outcome};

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
    status: SnapshotState,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let purpose = match (args.stdout, args.check) {
        (true, _) => Intent::Print,
        (_, true) => Intent::Check,
        _ => Intent::Update,
    };
    let (mut outcome, mut reports) = (Outcome::Done, Vec::new());
    for Found { path: file, .. } in &sources::find(&args.files, &|ending| app.reads(ending), None)? {
        let done = app.load(file).and_then(|scene| snapshot(&scene, file, purpose, app)).map(|status| {
            let outcome = announce(&status, file, &place(file), app);
            reports.push(FileStanding { file: file.to_string_lossy().into(), status });
            outcome
        });
        outcome = outcome.max(app.console.settle(done));
    }
    app.console.field("files", &reports);
    Ok(outcome)
}

fn announce(status: &SnapshotState, file: &Path, stored: &Path, app: &App) -> Outcome {
    let (console, stored) = (app.console, stored.display());
    match status {
        SnapshotState::Printed { text } => console.print(text),
        SnapshotState::Written => console.status(&format!("wrote {stored}")),
        SnapshotState::Unchanged => console.status(&format!("{stored} is up to date")),
        SnapshotState::Missing => console.print(&format!("{stored} is missing: {}\n", remedy(file))),
        SnapshotState::Differs { mismatches } => {
            mismatches.iter().take(MOST_SHOWN).for_each(|mismatch| console.print(&mismatch.to_string()));
            let lines = if mismatches.len() == 1 { "1 line".into() } else { format!("{} lines", mismatches.len()) };
            console.print(&format!("{stored} differs in {lines}: if that is meant, {}\n", remedy(file)));
        }
    }
    if matches!(status, SnapshotState::Missing | SnapshotState::Differs { .. }) {
        Outcome::Failed
    } else {
        Outcome::Done
    }
}
