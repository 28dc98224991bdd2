//! The work of `bake` and `convert`: many files, on all cores, where one bad file does not stop the rest.

mod depfile;
#[path = "../guard.rs"]
mod guard;
#[path = "../verify/places.rs"]
mod places;
mod plan;
mod record;
mod steps;
#[path = "../verify/mod.rs"]
mod verify;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use stride_host::{Output, Result};

use self::guard::Guard;
pub(crate) use self::plan::{Destination, Task};
use self::record::Record;
pub(crate) use self::steps::Steps;
use crate::context::{Context, Outcome};

/// Does every task and reports on each. It also gives the files that were read or looked for.
pub(crate) fn run(tasks: &[Task], steps: &Steps, context: &Context) -> (Result<Outcome>, Vec<PathBuf>) {
    let guard = Mutex::new(Guard::new(tasks.iter().map(|task| &*task.input)));
    let records = convert_all(tasks, steps, &guard, context);
    context.console.field("files", &records.iter().map(Record::json).collect::<Vec<_>>());
    if records.len() > 1 {
        context.console.status(&summary(&records));
    }
    let outcome = records.iter().map(Record::outcome).max().unwrap_or_default();
    let noted = steps.depfile.as_ref().map_or(Ok(()), |path| write_depfile(path, &records, &guard, context));
    (noted.map(|()| outcome), records.into_iter().flat_map(|record| record.inputs).collect())
}

/// Prints each record as soon as those before it are printed, so that the order is always the same.
fn convert_all<'a>(tasks: &'a [Task], steps: &Steps, guard: &Mutex<Guard>, context: &Context) -> Vec<Record<'a>> {
    let work: Vec<(&Path, &Path)> =
        tasks.iter().filter_map(|task| Some((&*task.input, task.output.as_deref()?))).collect();
    let alone = work.len() == 1;
    let bar = context.console.progress(if alone { work[0].0.display().to_string() } else { "files".into() });
    if !alone {
        bar.set(0, work.len() as u64);
    }
    let advance = |done, total| {
        if alone {
            bar.set(done, total);
        }
    };
    let queue = Mutex::new((Vec::new(), BTreeMap::new()));
    // A bridge hands out the files in order, and only one at a time to each thread, which bounds the memory.
    work.iter().enumerate().par_bridge().for_each(|(index, &paths)| {
        let mut record = Record::convert(paths, steps, &context.job().with_progress(&advance), context);
        lock(guard).protect(&record.inputs);
        if !lock(guard).may_be_in_use(&record.unstored) {
            record.store(guard, context);
        }
        let (printed, waiting) = &mut *lock(&queue);
        waiting.insert(index, record);
        while let Some(next) = waiting.first_entry()
            && *next.key() == printed.len()
            && next.get().unstored.is_empty()
        {
            next.get().print(context.console);
            printed.push(next.remove());
        }
        if !alone {
            bar.set((printed.len() + waiting.len()) as u64, work.len() as u64);
        }
    });
    // Now every input is known.
    let (mut printed, waiting) = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    for mut record in waiting.into_values() {
        record.store(guard, context);
        record.print(context.console);
        printed.push(record);
    }
    printed
}

fn summary(records: &[Record]) -> String {
    let count = |outcome| records.iter().filter(|record| record.outcome() == outcome).count();
    let written = format!("{} of {} files written", records.len() - count(Outcome::Error), records.len());
    match count(Outcome::Failed) {
        0 => written,
        failed => format!("{written}, of which {failed} failed to verify"),
    }
}

fn write_depfile(path: &Path, records: &[Record], guard: &Mutex<Guard>, context: &Context) -> Result<()> {
    let written = records.iter().filter(|record| record.outcome() != Outcome::Error);
    let rules: Vec<(&Path, Vec<PathBuf>)> = written.map(|record| (record.output, record.existing_inputs())).collect();
    if rules.is_empty() {
        // The old outputs stand, and so do their old dependencies.
        return Ok(());
    }
    let text = depfile::text(rules.iter().map(|(output, inputs)| (*output, &inputs[..])))?;
    let files = [Output { path: path.into(), bytes: text.into() }];
    lock(guard).admit(&files)?;
    context.job().commit(&files)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
