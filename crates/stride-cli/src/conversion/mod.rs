//! What the commands that write animation share: their flags, and their words on each file.

mod flags;

use std::path::{Path, PathBuf};

use indicatif::DecimalBytes;
use serde::Serialize;
use serde_json::{Value, json};
use stride_engine::convert::{Conversion, Converted, Listener, Operation, Plan};
use stride_engine::verify::Verdict;
use stride_host::Result;

pub(crate) use self::flags::{ConversionFlags, DestinationFlags};
use crate::app::{App, Outcome};
use crate::console::{Console, Progress};

/// An operation's report on one task. In JSON, its fields join those of the task's file.
pub(crate) trait Remarks: Serialize {
    /// Whole lines, for standard output.
    fn lines(&self, output: &Path) -> String;
}

impl Remarks for () {
    fn lines(&self, _: &Path) -> String {
        String::new()
    }
}

/// Does every task and reports on each. It also gives the files that were read or looked for.
pub(crate) fn run(
    plan: &Plan,
    conversion: &Conversion<impl Operation<Report: Remarks>>,
    app: &App,
) -> (Result<Outcome>, Vec<PathBuf>) {
    let console = app.console;
    console.diagnostics(&plan.warnings);
    let label = if let [task] = &plan.tasks[..] { task.input().display().to_string() } else { "files".into() };
    let batch = conversion.run(plan, app, &Teller { console, bar: console.progress(label) });
    console.field("files", &batch.files.iter().map(as_json).collect::<Vec<_>>());
    if batch.files.len() > 1 {
        console.status(&summary(&batch.files));
    }
    (batch.outcome, batch.files.into_iter().flat_map(|file| file.inputs).collect())
}

struct Teller<'a> {
    console: &'a Console,
    bar: Progress<'a>,
}

impl<R: Remarks> Listener<R> for Teller<'_> {
    fn progress(&self, done: u64, total: u64) {
        self.bar.set(done, total);
    }

    fn finished(&self, file: &Converted<R>) {
        let (console, output) = (self.console, &file.task.output);
        console.diagnostics(&file.diagnostics);
        if let Some(report) = &file.report {
            let size = DecimalBytes(file.stored.iter().map(|(_, size)| size).sum());
            console.status(&format!("wrote {} ({size})", output.display()));
            console.print(&report.lines(output));
        }
        if let Some(verdict) = &file.verdict {
            console.print(&format!("{}: {}\n", output.display(), in_words(verdict)));
        }
    }
}

fn in_words(verdict: &Verdict) -> String {
    let mut words = format!("worst pose error {:.3} mm", verdict.error * 1000.0);
    match (&verdict.node, verdict.clip.as_ref().zip(verdict.time)) {
        (Some(node), Some((clip, time))) => words += &format!(" ({node:?}, {time:.2} s into {clip:?})"),
        (Some(node), None) => words += &format!(" ({node:?}, at rest)"),
        (None, _) => {}
    }
    if let Some(allowed) = verdict.allowed.filter(|allowed| verdict.error > *allowed) {
        words += &format!(", over the {:.3} mm allowed", allowed * 1000.0);
    }
    if !verdict.missing.is_empty() {
        words += &format!("; it lacks {:?}", verdict.missing);
    }
    if verdict.passed { words } else { words + ": FAILED" }
}

fn summary<R>(files: &[Converted<R>]) -> String {
    let count = |outcome| files.iter().filter(|file| file.outcome() == outcome).count();
    let written = format!("{} of {} files written", files.len() - count(Outcome::Error), files.len());
    match count(Outcome::Failed) {
        0 => written,
        failed => format!("{written}, of which {failed} failed to verify"),
    }
}

fn as_json(file: &Converted<impl Remarks>) -> Value {
    let mut fields = json!({
        "input": file.task.input().to_string_lossy(),
        "output": file.task.output.to_string_lossy(),
        "outcome": file.outcome(),
        "read": file.existing_inputs().iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "written": file.stored.iter().map(|(path, _)| path.to_string_lossy()).collect::<Vec<_>>(),
        "verify": file.verdict,
    });
    if let (Value::Object(fields), Value::Object(report)) = (&mut fields, json!(file.report)) {
        fields.extend(report);
    }
    fields
}
