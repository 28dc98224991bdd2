//! All printing: reports to standard output, and messages and progress to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use serde_json::{Map, Value, json};
use stride_host::{Diagnostic, Result, Severity};

use crate::app::Outcome;

/// The terminal, or whatever stands in for it. It may be shared between threads.
pub(crate) struct Console {
    quiet: bool,
    json: bool,
    colored: bool,
    state: Mutex<Screen>,
}

#[derive(Default)]
struct Screen {
    /// The JSON report so far.
    fields: Map<String, Value>,
    messages: Vec<Value>,
    /// The bar that is on the screen, which must make way for anything printed.
    bar: Option<ProgressBar>,
    output_error: Option<io::Error>,
}

impl Console {
    pub(crate) fn new(quiet: bool, json: bool) -> Self {
        let colored = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        Self { quiet, json, colored, state: Mutex::default() }
    }

    /// Prints text on standard output as it is. With `--json` it prints nothing.
    pub(crate) fn print(&self, text: &str) {
        if !self.json {
            self.write_output(text);
        }
    }

    /// Sets one field of the JSON report. Without `--json` it does nothing.
    pub(crate) fn field(&self, name: &str, value: &impl Serialize) {
        if self.json {
            self.state().fields.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
        }
    }

    /// Prints a line about the work on standard error, unless `--quiet`.
    pub(crate) fn status(&self, line: &str) {
        if !self.quiet {
            self.write_message(line);
        }
    }

    /// Prints errors and warnings, and keeps them for the JSON report.
    pub(crate) fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            if self.json {
                self.state().messages.push(as_json(diagnostic));
            }
            if !self.quiet || diagnostic.severity == Severity::Error {
                self.write_message(&(diagnostic.render(self.colored) + "\n"));
            }
        }
    }

    /// The outcome of some work, with any error printed, so that the next file can have its turn.
    pub(crate) fn settle(&self, result: Result<Outcome>) -> Outcome {
        result.unwrap_or_else(|error| {
            self.diagnostics(&error.0);
            Outcome::Error
        })
    }

    /// Ends a run, or one round of `--watch`: prints any error, and then the JSON report on one line.
    pub(crate) fn finish(&self, result: Result<Outcome>) -> Outcome {
        let outcome = self.settle(result);
        if self.json {
            let mut state = self.state();
            let mut report = std::mem::take(&mut state.fields);
            report.insert("messages".into(), std::mem::take(&mut state.messages).into());
            report.insert("outcome".into(), json!(outcome));
            drop(state);
            self.write_output(&format!("{}\n", Value::from(report)));
        }
        let Some(error) = self.state().output_error.take() else { return outcome };
        self.settle(Err(Diagnostic::error(format!("cannot write to standard output: {error}")).into()))
    }

    /// A bar for some work, which shows only on a terminal and once the work proves long. While one lives, any
    /// other stays hidden.
    pub(crate) fn progress(&self, label: String) -> Progress<'_> {
        let mut state = self.state();
        let shown = !self.quiet && state.bar.is_none() && io::stderr().is_terminal();
        Progress { console: self, bar: shown.then(|| state.bar.insert(patient_bar(label)).clone()) }
    }

    fn write_output(&self, text: &str) {
        let mut output = io::stdout();
        let written = self.over_bar(|| output.write_all(text.as_bytes()).and_then(|()| output.flush()));
        // A reader that has left, such as `head`, wants no more. That is no fault, and the work goes on.
        if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.state().output_error = Some(error);
        }
    }

    fn write_message(&self, text: &str) {
        // There is nowhere left to report a failure to.
        let _ = self.over_bar(|| anstream::stderr().write_all(format!("{text}\n").as_bytes()));
    }

    fn over_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.state().bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn state(&self) -> MutexGuard<'_, Screen> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A progress bar, which leaves the screen when dropped.
pub(crate) struct Progress<'a> {
    console: &'a Console,
    bar: Option<ProgressBar>,
}

impl Progress<'_> {
    /// Shows that `done` of `total` parts are finished.
    pub(crate) fn set(&self, done: u64, total: u64) {
        let Some(bar) = &self.bar else { return };
        if bar.length().is_none() {
            bar.set_style(style("{spinner} {msg} {wide_bar} {pos}/{len} {elapsed}"));
        }
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
            self.console.state().bar = None;
        }
    }
}

/// A spinner that appears after a moment, so that quick work causes no flicker.
fn patient_bar(label: String) -> ProgressBar {
    const MOMENT: Duration = Duration::from_millis(200);
    let bar = ProgressBar::hidden().with_style(style("{spinner} {msg} {elapsed}")).with_message(label);
    let later = bar.downgrade();
    // Work needs no bar, so it goes on if the thread cannot start.
    let _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(MOMENT);
        if let Some(bar) = later.upgrade() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            bar.enable_steady_tick(MOMENT / 2);
        }
    });
    bar
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

fn as_json(diagnostic: &Diagnostic) -> Value {
    let (line, column) = diagnostic.position().unzip();
    json!({
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "name": diagnostic.code,
        "message": diagnostic.message,
        "file": diagnostic.file.as_deref().map(Path::to_string_lossy),
        "line": line,
        "column": column,
        "hints": diagnostic.hints,
    })
}
