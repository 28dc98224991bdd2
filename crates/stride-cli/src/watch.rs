//! Doing some work again whenever a file that it used changes.
//!
//! A scene uses few files, so they are polled. Unlike change events, that also works on network shares and in
//! containers, for files whose folder does not exist yet, and however an editor saves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use stride_host::Result;

use crate::app::{App, Outcome};

const INTERVAL: Duration = Duration::from_millis(25);

/// A file's time of change and size; none if it is missing.
type Stamp = Option<(SystemTime, u64)>;
type Stamps = BTreeMap<PathBuf, Stamp>;

/// Runs `round` now and after every change, until the process is stopped. It gives its result, which is printed,
/// and the files that it read or looked for.
pub(crate) fn watch(app: &App, mut round: impl FnMut() -> (Result<Outcome>, Vec<PathBuf>)) -> Result<Outcome> {
    let mut before = Stamps::new();
    loop {
        let began = SystemTime::now();
        let (result, inputs) = round();
        let mut seen = stamps(&inputs);
        // A file saved during the round must count as changed, so it keeps the stamp that it had before.
        for (path, stamp) in &mut seen {
            let fresh = stamp.is_some_and(|(changed, _)| (began..SystemTime::now()).contains(&changed));
            *stamp = before.get(path).copied().unwrap_or(stamp.filter(|_| !fresh));
        }
        app.console.finish(result);
        app.console.status("watching for changes; Ctrl-C stops");
        before = wait_for_change(&inputs, seen);
    }
}

/// Waits until the files have changed and are at rest again, since editors save in several steps.
fn wait_for_change(inputs: &[PathBuf], mut last: Stamps) -> Stamps {
    let mut changed = false;
    loop {
        std::thread::sleep(INTERVAL);
        let now = stamps(inputs);
        if changed && now == last {
            return now;
        }
        changed |= now != last;
        last = now;
    }
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    paths.iter().map(|path| (path.clone(), stamp(path))).collect()
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
