//! Finding the animation that changed in a git repository, and reporting on it.

mod blob;
mod changes;
mod git;
mod history;
mod importers;
mod moves;
mod revision;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Output, Result};
use stride_review::report::{Report, Status, Version};
use stride_scene::Scene;

use self::changes::ChangedFile;
use self::history::{History, git_error};
use self::importers::Importers;
use crate::{Engine, Outcome, sources};

/// What to review.
#[derive(Clone, Debug)]
pub struct Request {
    /// Files and folders; with none, the whole repository round the current folder.
    pub paths: Vec<PathBuf>,
    /// The revision to compare with, from where the head left it. With none, the commit that the head builds on.
    pub base: Option<String>,
    /// The revision to review; with none, the work tree.
    pub head: Option<String>,
}

impl Request {
    fn base(&self) -> String {
        self.base.clone().or_else(|| Some(format!("{}^", self.head.as_ref()?))).unwrap_or_else(|| "HEAD".into())
    }
}

/// A finished review.
pub struct Review {
    /// What changed, with its faults and pictures.
    pub report: Report,
    /// What could not be compared, and why some files cannot be read.
    pub diagnostics: Vec<Diagnostic>,
    /// Where it is stored by default.
    folder: PathBuf,
}

/// Reviews each file that changed, or loads one that did. `progress` is told how many are done, and of how many.
pub fn review(request: &Request, engine: &Engine, progress: &dyn Fn(u64, u64)) -> Result<Review> {
    let history = History::of(request)?;
    let (before, committed) = (engine.on(history.before.clone()), history.after.clone().map(|files| engine.on(files)));
    let after = committed.as_ref().unwrap_or(engine);
    let scope = request.paths.iter().map(|path| {
        let found = [engine, after, &before].into_iter().find_map(|side| side.host.files.resolve(path).ok());
        found.ok_or_else(|| Diagnostic::error("there is no such file or folder").in_file(path).into())
    });
    let changed = history.changes.iter().flat_map(ChangedFile::paths).map(PathBuf::as_path).collect();
    let importers = Importers::new(after, &history.before, changed);
    let reviewer =
        Reviewer { history: &history, before: &before, after, importers, scope: scope.collect::<Result<_>>()? };

    let report = Report {
        base: request.base(),
        fork: history.fork.clone(),
        head: request.head.clone(),
        warnings: history.warnings.iter().map(|warning| warning.render(false)).collect(),
        files: Vec::new(),
    };
    let folder = history.repository.git_folder().map_err(git_error)?.join("stride-review");
    let (mut review, subjects) =
        (Review { report, diagnostics: history.warnings.clone(), folder }, reviewer.subjects()?);
    for (done, (path, change)) in (0..).zip(&subjects) {
        progress(done, subjects.len() as u64);
        reviewer.examine(path, change.as_ref(), &mut review);
    }
    Ok(review)
}

impl Review {
    /// An error if a file cannot be read, and a failure if one has a new fault.
    pub fn outcome(&self) -> Outcome {
        match &self.report.files {
            files if files.iter().any(|file| file.error.is_some()) => Outcome::Error,
            files if files.iter().any(|file| !file.faults.is_empty()) => Outcome::Failed,
            _ => Outcome::Done,
        }
    }

    /// Stores the Markdown and its pictures in a folder, by default one of git's own, and gives the Markdown's path.
    pub fn save(&self, folder: Option<&Path>, picture_url: Option<&str>, engine: &Engine) -> Result<PathBuf> {
        let (report, folder) = (&self.report, folder.unwrap_or(&self.folder));
        let path = folder.join("review.md");
        let pictures =
            report.pictures().map(|picture| Output { path: folder.join(&picture.name), bytes: picture.bytes.clone() });
        let page = Output { path: path.clone(), bytes: report.to_markdown(picture_url).into() };
        engine.job().commit(&pictures.chain([page]).collect::<Vec<_>>())?;
        Ok(path)
    }
}

struct Reviewer<'a> {
    history: &'a History,
    /// The formats, on the old files and on the new.
    before: &'a Engine,
    after: &'a Engine,
    importers: Importers<'a>,
    /// Empty for the whole repository.
    scope: Vec<PathBuf>,
}

impl Reviewer<'_> {
    /// The animation files that changed and, with no change, those that may load a file that did.
    fn subjects(&self) -> Result<BTreeMap<PathBuf, Option<ChangedFile>>> {
        let mut changes = self.history.changes.clone();
        // A file in scope may have come from anywhere.
        changes.retain(|change| change.new.as_ref().is_none_or(|path| self.is_in_scope(path)));
        moves::join(&mut changes, [self.before, self.after]);
        let keyed = changes.iter().filter_map(|change| Some((change.paths().next()?.clone(), Some(change.clone()))));
        let mut subjects: BTreeMap<_, _> = keyed.collect();

        // Asking about an ending that no format has is slow, and most of a repository's files have one.
        let mut endings = BTreeMap::new();
        let mut is_wanted = |path: &PathBuf| {
            let is_read = |ending| *endings.entry(ending).or_insert_with_key(|it: &String| self.after.reads(it));
            self.is_in_scope(path) && sources::ending(path).is_some_and(is_read)
        };
        subjects.retain(|path, _| is_wanted(path));
        if !self.history.changes.is_empty() {
            let changed: BTreeSet<&PathBuf> = self.history.changes.iter().flat_map(ChangedFile::paths).collect();
            let mut others = self.history.files()?;
            others.retain(|file| !changed.contains(file) && is_wanted(file));
            subjects.extend(self.importers.among(others).into_iter().map(|file| (file, None)));
        }
        Ok(subjects)
    }

    fn is_in_scope(&self, path: &Path) -> bool {
        self.scope.is_empty() || self.scope.iter().any(|top| path.starts_with(top))
    }

    fn examine(&self, path: &Path, change: Option<&ChangedFile>, review: &mut Review) {
        let old_path = change.map_or(Some(path), |change| change.old.as_ref().map(|old| &*old.path));
        let (exists, job) = (change.is_none_or(|change| change.new.is_some()), self.after.job());
        let after = exists.then(|| job.load(path));
        let status = match old_path {
            None => Status::Added,
            Some(_) if !exists => Status::Deleted,
            Some(old) if old != path => Status::Renamed { from: self.history.name(old) },
            Some(_) if change.is_some() => Status::Modified,
            Some(_) => {
                let inputs = job.inputs();
                let changed = inputs.iter().flat_map(|input| self.importers.changes_on_way_to(input));
                let imports: BTreeSet<String> = changed.map(|path| self.history.name(&path)).collect();
                if imports.is_empty() {
                    return;
                }
                Status::ImportsChanged { imports: imports.into_iter().collect() }
            }
        };
        if let Some(Err(error)) = &after {
            review.diagnostics.extend(error.0.iter().cloned());
        }
        let before = old_path.map(|old| self.before.job().load(old));
        review.report.add(self.history.name(path), status, self.version(before), self.version(after));
    }

    /// A report may be published, so its errors do not say where the repository is.
    fn version(&self, loaded: Option<Result<Scene>>) -> Version {
        let root = self.history.repository.root.join("").display().to_string();
        loaded.map(|loaded| loaded.map_err(|error| error.to_string().replace(&root, "")))
    }
}
