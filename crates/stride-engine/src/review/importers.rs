//! Which unchanged files may load one that changed.
//!
//! Only loading a file tells for sure, and a repository may hold gigabytes of them. So those are ruled out that
//! cannot: a `.stride` file by a survey of what it names, and a model by a search for the changed names in its bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::revision::Revision;
use crate::Engine;
use crate::sources::ending;

/// What has changed, as a file that loads others meets it.
pub(super) struct Importers<'a> {
    /// Reads the new files.
    engine: &'a Engine,
    base: &'a Revision,
    changed: BTreeSet<&'a Path>,
    /// Finds the name of any changed file that may be a side file. None if there are too many to search for.
    clues: Option<AhoCorasick>,
    /// The folders above each of those, since a side file other than a texture is in its model's folder or below.
    folders: BTreeSet<&'a Path>,
    /// Whether one may be a texture, and so of use anywhere.
    has_texture: bool,
}

/// What one file tells of itself.
enum ImportLead {
    /// It has changed, or names a side file that has.
    Changed,
    /// It depends on just these.
    Names(Vec<PathBuf>),
}

impl<'a> Importers<'a> {
    pub(super) fn new(engine: &'a Engine, base: &'a Revision, changed: BTreeSet<&'a Path>) -> Self {
        let is_side_file = |path: &&Path| ending(path).is_none_or(|it| it != "snap" && !engine.reads(&it));
        let side_files: Vec<&Path> = changed.iter().copied().filter(is_side_file).collect();
        let clues: BTreeSet<String> = side_files.iter().map(|path| clue(path)).collect();
        let is_text = |path: &Path| engine.job().read(path).is_ok_and(|bytes| str::from_utf8(&bytes).is_ok());
        Self {
            clues: AhoCorasick::builder().ascii_case_insensitive(true).build(clues).ok(),
            folders: side_files.iter().flat_map(|path| path.ancestors().skip(1)).collect(),
            has_texture: !side_files.iter().all(|path| is_text(path)),
            engine,
            base,
            changed,
        }
    }

    /// Those of some files that may load a changed one, however indirectly.
    pub(super) fn among(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        let (mut next, mut changed) = (files.iter().cloned().collect::<BTreeSet<_>>(), Vec::new());
        // Each file met, with those that name it. Many name the same rig, which is looked at once.
        let mut users: BTreeMap<PathBuf, Vec<PathBuf>> = next.iter().map(|file| (file.clone(), Vec::new())).collect();
        while !next.is_empty() {
            let leads: Vec<_> =
                std::mem::take(&mut next).into_par_iter().map(|file| (self.lead(&file), file)).collect();
            for (lead, file) in leads {
                let ImportLead::Names(names) = lead else {
                    changed.push(file);
                    continue;
                };
                for name in names {
                    next.extend((!users.contains_key(&name)).then(|| name.clone()));
                    users.entry(name).or_default().push(file.clone());
                }
            }
        }
        while let Some(file) = changed.pop() {
            changed.extend(users.remove(&file).into_iter().flatten());
        }
        files.into_iter().filter(|file| !users.contains_key(file)).collect()
    }

    /// Which of the paths on the way to a file, links and the file itself, have changed.
    pub(super) fn changes_on_way_to(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        self.base.way_to(path).into_iter().filter(|step| self.changed.contains(step.as_path()))
    }

    fn lead(&self, file: &Path) -> ImportLead {
        if self.changes_on_way_to(file).next().is_some() {
            return ImportLead::Changed;
        }
        // With `..` and links resolved, files that name each other come round to a path that was met before.
        let in_true_folder = |name: PathBuf| match (name.parent(), name.file_name()) {
            (Some(folder), Some(own)) if self.changes_on_way_to(folder).next().is_none() => {
                self.engine.host.files.resolve(folder).map_or(name.clone(), |folder| folder.join(own))
            }
            _ => name,
        };
        match self.engine.job().survey(file) {
            Some(names) => ImportLead::Names(names.into_iter().map(in_true_folder).collect()),
            None if self.mentions_a_change(file) => ImportLead::Changed,
            None => ImportLead::Names(Vec::new()),
        }
    }

    fn mentions_a_change(&self, file: &Path) -> bool {
        let is_near = self.has_texture || file.parent().is_some_and(|folder| self.folders.contains(folder));
        let mentions = |bytes: Vec<u8>| self.clues.as_ref().is_none_or(|clues| clues.is_match(&bytes));
        is_near && self.engine.job().read(file).is_ok_and(mentions)
    }
}

/// The longest run of letters and digits in a file's stem, which survives any escaping of its name.
fn clue(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    stem.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default().into()
}
