//! One task, from reading its files to storing its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Mutex;

use stride_host::{Diagnostic, Job, Output, Severity, Spill};

use super::{Conversion, Operation, Task, lock};
use crate::guard::Guard;
use crate::verify::Verdict;
use crate::{Engine, Outcome};

/// How one task has fared.
pub struct Converted<'a, R> {
    /// What was asked for.
    pub task: &'a Task,
    /// Every file that was read or looked for.
    pub inputs: Vec<PathBuf>,
    /// What was written, with its size in bytes.
    pub stored: Vec<(PathBuf, u64)>,
    /// Its warnings and errors.
    pub diagnostics: Vec<Diagnostic>,
    /// What the operation says that it did. None if nothing was written.
    pub report: Option<R>,
    /// None unless the output was verified and written.
    pub verdict: Option<Verdict>,
    /// What is ready to be written.
    pub(super) unstored: Vec<Output>,
    /// The start of the last of those, if it is large.
    spill: Option<Spill>,
}

impl<'a, R> Converted<'a, R> {
    /// Does a task in memory.
    pub(super) fn new(
        task: &'a Task,
        conversion: &Conversion<impl Operation<Report = R>>,
        job: &Job,
        engine: &Engine,
    ) -> Self {
        let mut warnings = Vec::new();
        let product = catch_unwind(AssertUnwindSafe(|| conversion.apply(task, job, engine, &mut warnings)))
            .unwrap_or_else(|_| Err(Diagnostic::error("a bug in stride stopped this file").into()));
        let mut diagnostics = [warnings, job.take_warnings()].concat();
        let refused = conversion.strict && !diagnostics.is_empty();
        if refused {
            diagnostics.iter_mut().for_each(|warning| warning.severity = Severity::Error);
            diagnostics.push(Diagnostic::error("nothing was written, as `--strict` allows no warning"));
        }
        let product = product.map_err(|error| diagnostics.extend(error.0)).ok().filter(|_| !refused);
        let (unstored, spill, report, verdict) = product
            .map(|product| (product.files, product.spill, Some(product.report), product.verdict))
            .unwrap_or_default();
        let diagnostics = diagnostics.into_iter().map(|diagnostic| diagnostic.in_file(task.input())).collect();
        Self { task, inputs: job.inputs(), stored: Vec::new(), diagnostics, report, verdict, unstored, spill }
    }

    /// Readies it to be stored much later. A spill is an open file, of which a large batch could not keep one each.
    pub(super) fn put_by(&mut self) {
        /// In bytes. So few are larger that they may stay on the disk.
        const MOST_HELD: u64 = 32 << 20;
        let start = self.spill.as_ref().filter(|spill| spill.length() <= MOST_HELD).and_then(|spill| spill.read().ok());
        if let Some((start, main)) = start.zip(self.unstored.last_mut()) {
            main.bytes.splice(..0, start);
            self.spill = None;
        }
    }

    /// Writes what is ready, if the guard allows.
    pub(super) fn store(&mut self, guard: &Mutex<Guard>, engine: &Engine) {
        let (files, spill) = (std::mem::take(&mut self.unstored), self.spill.take());
        let admitted = lock(guard).admit(&files);
        match admitted.and_then(|()| engine.job().commit_spilled(&files, spill.as_ref())) {
            Ok(()) => {
                self.stored.extend(files.into_iter().map(|file| (file.path, file.bytes.len() as u64)));
                self.stored.last_mut().into_iter().zip(spill).for_each(|((_, size), spill)| *size += spill.length());
            }
            Err(error) => {
                self.diagnostics.extend(error.0);
                (self.report, self.verdict) = (None, None);
            }
        }
    }

    /// An error if nothing was written, and a failure if the output did not verify.
    pub fn outcome(&self) -> Outcome {
        match &self.verdict {
            _ if self.stored.is_empty() => Outcome::Error,
            Some(verdict) if !verdict.passed => Outcome::Failed,
            _ => Outcome::Done,
        }
    }

    /// The files that were read, without those that were looked for in vain.
    pub fn existing_inputs(&self) -> Vec<PathBuf> {
        self.inputs.iter().filter(|input| input.is_file()).cloned().collect()
    }
}
