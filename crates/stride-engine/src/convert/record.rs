//! One file's conversion, from reading it to reporting on it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indicatif::DecimalBytes;
use serde_json::{Value, json};
use stride_host::{Diagnostic, Job, Output, Severity};

use super::guard::Guard;
use super::verify::Verdict;
use super::{Steps, lock};
use crate::console::Console;
use crate::context::{Context, Outcome};

/// How one file has fared.
pub(super) struct Record<'a> {
    input: &'a Path,
    pub(super) output: &'a Path,
    /// Every file that was read or looked for.
    pub(super) inputs: Vec<PathBuf>,
    /// What is ready to be written.
    pub(super) unstored: Vec<Output>,
    /// What was written, with its size.
    stored: Vec<(PathBuf, u64)>,
    diagnostics: Vec<Diagnostic>,
    verdict: Option<Verdict>,
}

impl<'a> Record<'a> {
    /// Converts a file in memory.
    pub(super) fn convert(paths: (&'a Path, &'a Path), steps: &Steps, job: &Job, context: &Context) -> Self {
        let ((input, output), mut warnings) = (paths, Vec::new());
        let product = catch_unwind(AssertUnwindSafe(|| steps.apply(paths, job, context, &mut warnings)))
            .unwrap_or_else(|_| Err(Diagnostic::error("a bug in stride stopped this file").into()));
        let mut diagnostics = [warnings, job.take_warnings()].concat();
        let refused = steps.strict && !diagnostics.is_empty();
        if refused {
            diagnostics.iter_mut().for_each(|warning| warning.severity = Severity::Error);
            diagnostics.push(Diagnostic::error("nothing was written, as `--strict` allows no warning"));
        }
        let product = product.map_err(|error| diagnostics.extend(error.0)).ok().filter(|_| !refused);
        let (unstored, verdict) = product.map(|product| (product.files, product.verdict)).unwrap_or_default();
        let diagnostics = diagnostics.into_iter().map(|diagnostic| diagnostic.in_file(input)).collect();
        Self { input, output, inputs: job.inputs(), unstored, stored: Vec::new(), diagnostics, verdict }
    }

    /// Writes what is ready, if the guard allows.
    pub(super) fn store(&mut self, guard: &Mutex<Guard>, context: &Context) {
        let files = std::mem::take(&mut self.unstored);
        let admitted = lock(guard).admit(&files);
        match admitted.and_then(|()| context.job().commit(&files)) {
            Ok(()) => self.stored.extend(files.into_iter().map(|file| (file.path, file.bytes.len() as u64))),
            Err(error) => {
                self.diagnostics.extend(error.0);
                self.verdict = None;
            }
        }
    }

    pub(super) fn outcome(&self) -> Outcome {
        match &self.verdict {
            _ if self.stored.is_empty() => Outcome::Error,
            Some(verdict) if !verdict.passed => Outcome::Failed,
            _ => Outcome::Done,
        }
    }

    pub(super) fn existing_inputs(&self) -> Vec<PathBuf> {
        self.inputs.iter().filter(|input| input.is_file()).cloned().collect()
    }

    pub(super) fn print(&self, console: &Console) {
        console.diagnostics(&self.diagnostics);
        if !self.stored.is_empty() {
            let size = DecimalBytes(self.stored.iter().map(|(_, size)| size).sum());
            console.status(&format!("wrote {} ({size})", self.output.display()));
        }
        if let Some(verdict) = &self.verdict {
            console.print(&format!("{}: {verdict}\n", self.output.display()));
        }
    }

    pub(super) fn json(&self) -> Value {
        json!({
            "input": self.input.to_string_lossy(),
            "output": self.output.to_string_lossy(),
            "outcome": self.outcome(),
            "read": self.existing_inputs().iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
            "written": self.stored.iter().map(|(path, _)| path.to_string_lossy()).collect::<Vec<_>>(),
            "verify": self.verdict,
        })
    }
}
