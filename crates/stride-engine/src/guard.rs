//! What a run must not overwrite.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Output, Result};

use crate::sources::true_name;

/// The files that a run reads and writes, by their true names.
#[derive(Default)]
pub(crate) struct Guard {
    inputs: BTreeSet<PathBuf>,
    source_folders: BTreeSet<PathBuf>,
    /// With a hash of each side file, as two models may well share one.
    written: BTreeMap<PathBuf, Option<u64>>,
    hasher: RandomState,
}

impl Guard {
    pub(crate) fn new<'a>(sources: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let inputs: BTreeSet<PathBuf> = sources.into_iter().map(|source| true_name(source)).collect();
        let source_folders = inputs.iter().filter_map(|input| Some(input.parent()?.into())).collect();
        Self { inputs, source_folders, ..Self::default() }
    }

    /// Adds files that a source turned out to use.
    pub(crate) fn protect(&mut self, inputs: &[PathBuf]) {
        self.inputs.extend(inputs.iter().map(|input| true_name(input)));
    }

    /// Whether these would replace a file that lies among the sources, where one not yet read may well use it.
    pub(crate) fn may_be_in_use(&self, files: &[Output]) -> bool {
        let among_sources = |path: &Path| path.parent().is_some_and(|folder| self.source_folders.contains(folder));
        files.iter().any(|file| file.path.exists() && among_sources(&true_name(&file.path)))
    }

    /// Refuses files that would replace an input, or a different output of this run. The main file comes last.
    pub(crate) fn admit(&mut self, files: &[Output]) -> Result<()> {
        let mut admitted = Vec::new();
        for (file, number) in files.iter().zip(1..) {
            let name = true_name(&file.path);
            let hash = (number < files.len()).then(|| self.hasher.hash_one(&file.bytes));
            let fault = if self.inputs.contains(&name) && name.exists() {
                "an input would be overwritten"
            } else if self.written.get(&name).is_some_and(|written| hash.is_none() || *written != hash) {
                "another output would be overwritten"
            } else {
                admitted.push((name, hash));
                continue;
            };
            return Err(Diagnostic::error(fault)
                .in_file(&file.path)
                .hint("give the output another name, or another folder")
                .into());
        }
        self.written.extend(admitted);
        Ok(())
    }
}
