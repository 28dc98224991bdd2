//! The files that the user names, with folders searched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Disk, Files, Result};

/// A file to work on.
#[derive(Clone, Debug)]
pub struct Found {
    /// Where it is.
    pub path: PathBuf,
    /// Its path below the folder in which it was found; none if the user named it.
    pub below: Option<PathBuf>,
}

/// Each file among `paths`, and those in each folder whose lower-case ending is `wanted`, once each. The search
/// passes over hidden names, and over the folder `avoid`.
pub fn find(paths: &[PathBuf], wanted: &dyn Fn(&str) -> bool, avoid: Option<&Path>) -> Result<Vec<Found>> {
    let mut sources = Vec::new();
    for path in paths {
        if !path.is_dir() {
            sources.push(Found { path: path.clone(), below: None });
            continue;
        }
        let found = search(path, wanted, avoid)?;
        if found.is_empty() {
            return Err(Diagnostic::error("this folder holds no file that the command reads").in_file(path).into());
        }
        sources.extend(found);
    }
    let mut seen = BTreeSet::new();
    sources.retain(|source| seen.insert(std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone())));
    Ok(sources)
}

fn search(top: &Path, wanted: &dyn Fn(&str) -> bool, avoid: Option<&Path>) -> Result<Vec<Found>> {
    // Links may lead round in a circle.
    let mut visited: BTreeSet<PathBuf> = avoid.into_iter().chain([top]).map(true_name).collect();
    let (mut folders, mut found) = (vec![PathBuf::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        let unreadable = |error| Diagnostic::error(format!("cannot read: {error}")).in_file(&top.join(&folder));
        let names = Disk.list(&top.join(&folder)).map_err(unreadable)?;
        for name in names.iter().filter(|name| !name.to_string_lossy().starts_with('.')) {
            let (below, path) = (folder.join(name), top.join(&folder).join(name));
            if path.is_dir() {
                folders.extend(visited.insert(true_name(&path)).then_some(below));
            } else if ending(name).is_some_and(|ending| wanted(&ending)) {
                found.push(Found { path, below: Some(below) });
            }
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// A file's ending, in lower case.
pub(crate) fn ending(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

/// The one name of a place, whether or not it exists yet, for telling whether two paths are the same.
pub(crate) fn true_name(path: &Path) -> PathBuf {
    let mut name = std::env::current_dir().unwrap_or_default();
    for component in path.components() {
        if component == std::path::Component::ParentDir {
            name.pop();
        } else {
            name.push(component);
        }
        name = name.canonicalize().unwrap_or(name);
    }
    name
}

/// Whether a path is a folder, or is written as one.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}
