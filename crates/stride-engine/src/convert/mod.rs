//! From files to files: many at once, on all cores, where one bad file does not stop the rest.
//!
//! A [`Destination`] plans the [`Task`]s. For each, an [`Operation`] makes a scene, which is edited, encoded, verified
//! and stored. Baking and converting are the operation [`Load`].

mod depfile;
mod godot;
mod plan;
mod record;
mod steps;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use stride_host::{Output, Result};

pub use self::plan::{Destination, Plan, Task};
pub use self::record::Converted;
pub use self::steps::{Conversion, Load, Operation};
use crate::guard::Guard;
use crate::{Engine, Outcome};

/// Whoever follows a conversion while it runs. `R` is the operation's report.
pub trait Listener<R>: Sync {
    /// `done` of `total` parts are finished: tasks or, if there is only one, the parts of its own work.
    fn progress(&self, done: u64, total: u64);

    /// A task is over. They come in the plan's order, on any number of threads.
    fn finished(&self, converted: &Converted<R>);
}

/// How all the tasks of a plan have fared.
pub struct Batch<'a, R> {
    /// In the plan's order.
    pub files: Vec<Converted<'a, R>>,
    /// The worst of their outcomes, or why the depfile could not be written.
    pub outcome: Result<Outcome>,
}

impl<O: Operation> Conversion<O> {
    /// Does every task of a plan.
    pub fn run<'a>(&self, plan: &'a Plan, engine: &Engine, listener: &dyn Listener<O::Report>) -> Batch<'a, O::Report> {
        let inputs = plan.tasks.iter().flat_map(|task| &task.inputs);
        let guard = Mutex::new(Guard::new(inputs.chain(&plan.left_alone)));
        let files = self.convert_all(&plan.tasks, &guard, engine, listener);
        let noted = self.depfile.as_ref().map_or(Ok(()), |path| write_depfile(path, &files, &guard, engine));
        Batch { outcome: noted.map(|()| files.iter().map(Converted::outcome).max().unwrap_or_default()), files }
    }

    /// Tells of each task as soon as those before it are told of.
    fn convert_all<'a>(
        &self,
        tasks: &'a [Task],
        guard: &Mutex<Guard>,
        engine: &Engine,
        listener: &dyn Listener<O::Report>,
    ) -> Vec<Converted<'a, O::Report>> {
        let alone = tasks.len() == 1;
        let within_task = |done, total| {
            if alone {
                listener.progress(done, total);
            }
        };
        let among_tasks = |done: usize| {
            if !alone {
                listener.progress(done as u64, tasks.len() as u64);
            }
        };
        among_tasks(0);
        let queue = Mutex::new((Vec::new(), BTreeMap::new()));
        // A bridge hands out the files in order, and only one at a time to each thread, which bounds the memory.
        tasks.iter().enumerate().par_bridge().for_each(|(index, task)| {
            let mut converted = Converted::new(task, self, &engine.job().with_progress(&within_task), engine);
            lock(guard).protect(&converted.inputs);
            let must_wait = lock(guard).may_be_in_use(&converted.unstored);
            match must_wait {
                false => converted.store(guard, engine),
                true if tasks.len() > 1 => converted.put_by(),
                true => {}
            }
            let (told, waiting) = &mut *lock(&queue);
            waiting.insert(index, converted);
            while let Some(next) = waiting.first_entry()
                && *next.key() == told.len()
                && next.get().unstored.is_empty()
            {
                listener.finished(next.get());
                told.push(next.remove());
            }
            among_tasks(told.len() + waiting.len());
        });
        // Now every input is known.
        let (mut told, waiting) = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        for mut converted in waiting.into_values() {
            converted.store(guard, engine);
            listener.finished(&converted);
            told.push(converted);
        }
        told
    }
}

fn write_depfile<R>(path: &Path, files: &[Converted<R>], guard: &Mutex<Guard>, engine: &Engine) -> Result<()> {
    let written = files.iter().filter(|file| file.outcome() != Outcome::Error);
    let rules: Vec<(&Path, Vec<PathBuf>)> = written.map(|file| (&*file.task.output, file.existing_inputs())).collect();
    if rules.is_empty() {
        // The old outputs stand, and so do their old dependencies.
        return Ok(());
    }
    let text = depfile::text(rules.iter().map(|(output, inputs)| (*output, &inputs[..])))?;
    let files = [Output { path: path.into(), bytes: text.into() }];
    lock(guard).admit(&files)?;
    engine.job().commit(&files)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
