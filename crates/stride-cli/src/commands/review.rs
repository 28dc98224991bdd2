//! `stride review`.

use std::path::PathBuf;

use stride_engine::review::{self, Request};
use stride_host::Result;

use crate::app::{App, Outcome};

/// Write a Markdown report, with pictures, on the animation that changed since a git revision
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a check fails that did not before, and with 2 if a file cannot be read.

Examples:
  stride review
  stride review --base origin/main -o /tmp/review characters
  stride review --base main --head topic")]
pub(crate) struct Args {
    /// Review only these files and folders [default: the whole repository]
    paths: Vec<PathBuf>,
    /// The revision to compare with, from where the reviewed one left it [default: HEAD, or the parent of --head]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The revision to review [default: the work tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// The folder for review.md and its pictures [default: .git/stride-review]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Where the pictures will be published, for a report that is shown away from them
    #[arg(long, value_name = "URL")]
    picture_url: Option<String>,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let console = app.console;
    let request = Request { paths: args.paths.clone(), base: args.base.clone(), head: args.head.clone() };
    let bar = console.progress("review".into());
    let review = review::review(&request, app, &|done, total| bar.set(done, total))?;
    drop(bar);
    console.diagnostics(&review.diagnostics);
    let path = review.save(args.output.as_deref(), args.picture_url.as_deref(), app)?;
    console.field("report", &path.to_string_lossy());
    console.field("base", &review.report.base);
    console.field("fork", &review.report.fork);
    console.field("head", &review.report.head);
    console.field("files", &review.report.files);
    console.print(&format!("{}\n", path.display()));
    Ok(review.outcome())
}
