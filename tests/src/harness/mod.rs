//! Two ways to run stride: [`Studio`] in memory, and [`Folder`] as a real process on the disk.

mod folder;
mod studio;

use std::path::{Path, PathBuf};

pub(crate) use folder::{Folder, Run};
pub(crate) use studio::{Studio, bake, without_notes};

/// A path below the root of the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The text of `examples/NAME.stride`.
pub(crate) fn example(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("examples/{name}.stride"))).unwrap()
}

/// The name of every example, sorted.
pub(crate) fn examples() -> Vec<String> {
    let files = std::fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<String> =
        files.filter_map(|file| Some(file.to_str()?.strip_suffix(".stride")?.into())).collect();
    names.sort();
    names
}
