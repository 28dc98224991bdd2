//! What a job needs in order to outlast one reading of its files, as an editor's does.

use std::path::Path;

use crate::{FormatInfo, Job, ReadContext};

impl Job<'_> {
    /// What a format is given to read the file at `path`, for one that has more to offer than a scene.
    pub fn reading<'a>(&'a self, path: &'a Path, format: &'a FormatInfo) -> ReadContext<'a> {
        ReadContext::new(self, path, format, &[])
    }

    /// Drops some of the scenes that files have loaded, by their resolved paths, so that they are read again.
    pub fn forget(&self, is_stale: impl Fn(&Path) -> bool) {
        self.record().nested.retain(|(path, _), _| !is_stale(path));
    }
}
