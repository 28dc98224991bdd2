//! `stride snapshot`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use stride_host::{Diagnostic, Result, text};
use stride_review::snapshot::{Mismatch, ParseError, Snapshot};

use crate::context::{Context, Outcome};
use crate::sources::{self, Source};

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

/// What became of one file's snapshot.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Status {
    Printed { text: String },
    Written,
    Unchanged,
    Missing,
    Differs { mismatches: Vec<Mismatch> },
}

#[derive(Serialize)]
struct Report {
    file: String,
    #[serde(flatten)]
    status: Status,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let (mut outcome, mut reports) = (Outcome::Done, Vec::new());
    for Source { path: file, .. } in &sources::find(&args.files, &|ending| context.reads(ending), None)? {
        let stored = file.with_added_extension("snap");
        let done = update(args, file, &stored, context).map(|status| {
            let outcome = announce(&status, file, &stored, context);
            reports.push(Report { file: file.to_string_lossy().into(), status });
            outcome
        });
        outcome = outcome.max(context.console.settle(done));
    }
    context.console.field("files", &reports);
    Ok(outcome)
}

fn update(args: &Args, file: &Path, path: &Path, context: &Context) -> Result<Status> {
    let snapshot = Snapshot::of(&context.load(file)?);
    if args.stdout {
        return Ok(Status::Printed { text: snapshot.to_string() });
    }
    let bytes = path.exists().then(|| context.job().read(path)).transpose()?;
    let status = match bytes.map(|bytes| Snapshot::parse(&text::decode(&bytes))) {
        None => Status::Missing,
        Some(Ok(stored)) => match snapshot.mismatches(&stored) {
            // Rewriting it could only put noise in a pull request.
            mismatches if mismatches.is_empty() => return Ok(Status::Unchanged),
            mismatches => Status::Differs { mismatches },
        },
        Some(Err(error @ ParseError::Version(_))) => {
            return Err(Diagnostic::error(error.to_string()).in_file(path).into());
        }
        Some(Err(error)) if args.check => {
            return Err(Diagnostic::error(error.to_string()).in_file(path).hint(remedy(file)).into());
        }
        Some(Err(_)) => Status::Missing,
    };
    if args.check { Ok(status) } else { context.save(path, snapshot.to_string()).map(|()| Status::Written) }
}

fn announce(status: &Status, file: &Path, stored: &Path, context: &Context) -> Outcome {
    let (console, stored) = (context.console, stored.display());
    match status {
        Status::Printed { text } => console.print(text),
        Status::Written => console.status(&format!("wrote {stored}")),
        Status::Unchanged => console.status(&format!("{stored} is up to date")),
        Status::Missing => console.print(&format!("{stored} is missing: {}\n", remedy(file))),
        Status::Differs { mismatches } => {
            mismatches.iter().take(MOST_SHOWN).for_each(|mismatch| console.print(&mismatch.to_string()));
            let lines = if mismatches.len() == 1 { "1 line".into() } else { format!("{} lines", mismatches.len()) };
            console.print(&format!("{stored} differs in {lines}: if that is meant, {}\n", remedy(file)));
        }
    }
    if matches!(status, Status::Missing | Status::Differs { .. }) { Outcome::Failed } else { Outcome::Done }
}

fn remedy(file: &Path) -> String {
    format!("run `stride snapshot {}`", file.display())
}
