//! What happens in one task between reading and writing.

use std::path::PathBuf;

use stride_host::{Diagnostic, Job, Output, Result, Spill};
use stride_scene::Scene;

use super::{Task, godot};
use crate::Engine;
use crate::edit::Edits;
use crate::verify::{self, Allowance, Verdict};

/// What is done for each task, and how strictly.
#[derive(Clone, Debug, Default)]
pub struct Conversion<O> {
    /// Makes the scene.
    pub operation: O,
    /// Are then made to it.
    pub edits: Edits,
    /// Whether every warning is an error.
    pub strict: bool,
    /// If the output is to be read back, the error that it may show.
    pub verify: Option<Allowance>,
    /// Where to write what each output depends on.
    pub depfile: Option<PathBuf>,
    /// Whether each output gets the settings with which Godot imports it as it is.
    pub godot: bool,
}

/// How a task's inputs become the scene to edit and write.
pub trait Operation: Sync {
    /// What it has to tell of its work.
    type Report: Send;

    /// Makes the scene. It reads through `job`, so that what it uses is watched, listed and never overwritten, and
    /// gives its warnings to [`Job::warn`].
    fn make(&self, task: &Task, job: &Job) -> Result<(Scene, Self::Report)>;
}

/// The operation of `bake` and `convert`: the scene is the one in the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load;

impl Operation for Load {
    type Report = ();

    fn make(&self, task: &Task, job: &Job) -> Result<(Scene, ())> {
        Ok((job.load(task.input())?, ()))
    }
}

/// The files of one task, not yet stored.
pub(super) struct Product<R> {
    pub(super) files: Vec<Output>,
    /// The start of the last file, if it is large.
    pub(super) spill: Option<Spill>,
    pub(super) report: R,
    pub(super) verdict: Option<Verdict>,
}

impl<O: Operation> Conversion<O> {
    /// Makes, edits, encodes and verifies. Warnings go to `warnings`, and any later ones stay in `job`.
    pub(super) fn apply(
        &self,
        task: &Task,
        job: &Job,
        engine: &Engine,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Product<O::Report>> {
        let (mut scene, report) = self.operation.make(task, job)?;
        warnings.extend(job.take_warnings());
        let name = task.input().file_stem().unwrap_or_default().to_string_lossy();
        warnings.extend(self.edits.reshape(&mut scene, &name, &engine.host.limits)?);
        // What the approximations cost is part of the error that the user is shown.
        let cost = self.edits.most_error();
        let exact = (self.verify.is_some() && self.edits.approximates()).then(|| scene.clone());
        self.edits.approximate(&mut scene, &engine.host.limits)?;

        let settings = self.godot.then(|| godot::settings(&scene, &task.output, engine)).transpose()?;
        // Reading a file back needs all of it in memory.
        let (files, spill) = match self.verify {
            Some(_) => (job.encode(&scene, &task.output)?, None),
            None => job.encode_spilling(&scene, &task.output)?,
        };
        let files: Vec<Output> = settings.into_iter().chain(files).collect();
        let Some(allowance) = self.verify else { return Ok(Product { files, spill, report, verdict: None }) };
        let losses = job.take_warnings();
        let warned = !losses.is_empty();
        warnings.extend(losses);
        let error = verify::error(&exact.unwrap_or(scene), &files, &task.output, engine)?;
        let allowed = allowance.most(error.size, cost);
        Ok(Product { files, spill, report, verdict: Some(Verdict::new(error, allowed, warned)) })
    }
}
