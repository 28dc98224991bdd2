//! Keeping a scene's snapshot beside its file.

use std::path::{Path, PathBuf};

use serde::Serialize;
use stride_host::{Diagnostic, Result, text};
use stride_review::snapshot::{Deviation, ParseError, Snapshot};
use stride_scene::Scene;

use crate::{Engine, shell};

/// What is to be done with a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Give its text.
    Print,
    /// Compare it with the stored one.
    Check,
    /// Store it, unless the stored one agrees.
    Update,
}

/// What became of one file's snapshot.
#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum SnapshotState {
    /// It was only made.
    Printed {
        /// What its file would hold.
        text: String,
    },
    /// It was stored.
    Written,
    /// The stored one agrees.
    Unchanged,
    /// None is stored.
    Missing,
    /// The stored one is out of tolerance.
    Differs {
        /// The lines that are.
        mismatches: Vec<Deviation>,
    },
}

/// Prints, checks or updates the snapshot of the scene that `file` holds.
pub fn snapshot(scene: &Scene, file: &Path, purpose: Intent, engine: &Engine) -> Result<SnapshotState> {
    let (snapshot, path) = (Snapshot::of(scene), place(file));
    if purpose == Intent::Print {
        return Ok(SnapshotState::Printed { text: snapshot.to_string() });
    }
    let bytes = path.exists().then(|| engine.job().read(&path)).transpose()?;
    let standing = match bytes.map(|bytes| Snapshot::parse(&text::decode(&bytes))) {
        None => SnapshotState::Missing,
        Some(Ok(stored)) => match snapshot.mismatches(&stored) {
            // Rewriting it could only put noise in a pull request.
            mismatches if mismatches.is_empty() => return Ok(SnapshotState::Unchanged),
            mismatches => SnapshotState::Differs { mismatches },
        },
        Some(Err(error @ ParseError::Version(_))) => {
            return Err(Diagnostic::error(error.to_string()).in_file(&path).into());
        }
        Some(Err(error)) if purpose == Intent::Check => {
            return Err(Diagnostic::error(error.to_string()).in_file(&path).hint(remedy(file)).into());
        }
        Some(Err(_)) => SnapshotState::Missing,
    };
    if purpose == Intent::Check {
        return Ok(standing);
    }
    engine.save(&path, snapshot.to_string()).map(|()| SnapshotState::Written)
}

/// Where a file's snapshot is stored.
pub fn place(file: &Path) -> PathBuf {
    file.with_added_extension("snap")
}

/// What to do about a snapshot that is missing or out of date.
pub fn remedy(file: &Path) -> String {
    format!("run `stride snapshot {}`", shell::word(file))
}
