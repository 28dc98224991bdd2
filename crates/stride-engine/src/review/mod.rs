//! Finding the animation that changed in a git repository, and reporting on it.

mod git;
mod revision;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stride_host::{Diagnostic, Error, Output, Result};
use stride_review::report::{Report, Status, Version};
use stride_scene::Scene;

use self::git::{Change, Repository};
use self::revision::Revision;
use crate::{Engine, Outcome, sources};

/// What to review.
#[derive(Clone, Debug)]
pub struct Request {
    /// Files and folders; with none, the whole repository round the current folder.
    pub paths: Vec<PathBuf>,
    /// The revision to compare with.
    pub base: String,
}

/// A finished review.
pub struct Review {
    /// What changed, with its faults and pictures.
    pub report: Report,
    /// Why some files cannot be read.
    pub diagnostics: Vec<Diagnostic>,
    /// Where it is stored by default.
    folder: PathBuf,
}

/// Reviews each file that changed, or loads one that did. `progress` is told how many are done, and of how many.
pub fn review(request: &Request, engine: &Engine, progress: &dyn Fn(u64, u64)) -> Result<Review> {
    let repository = Repository::around(Path::new(".")).map_err(git_error)?;
    let commit = repository.commit(&request.base).map_err(|_| {
        Diagnostic::error(format!("git knows no commit '{}'", request.base)).hint("in a shallow clone, fetch it first")
    })?;
    let changes = repository.changes(&commit).map_err(git_error)?;
    let revision = Arc::new(Revision::undoing(&changes));
    let base = engine.on(revision.clone());
    let scope = request.paths.iter().map(|path| {
        let either = path.canonicalize().or_else(|_| base.host.files.resolve(path));
        either.map_err(|_| Diagnostic::error("there is no such file or folder").in_file(path).into())
    });
    let scope = scope.collect::<Result<_>>()?;
    let reviewer = Reviewer { engine, repository: &repository, revision: &revision, base: &base, scope };

    let report = Report { base: request.base.clone(), files: Vec::new() };
    let folder = repository.git_folder().map_err(git_error)?.join("stride-review");
    let (mut review, subjects) = (Review { report, diagnostics: Vec::new(), folder }, reviewer.subjects(&changes)?);
    for (done, (path, change)) in (0..).zip(&subjects) {
        progress(done, subjects.len() as u64);
        reviewer.examine(path, *change, &mut review);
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
        let picture_url = picture_url.map_or_else(String::new, |url| format!("{}/", url.trim_end_matches('/')));
        let path = folder.join("review.md");
        let pictures =
            report.pictures().map(|picture| Output { path: folder.join(&picture.name), bytes: picture.bytes.clone() });
        let page = Output { path: path.clone(), bytes: report.to_markdown(&picture_url).into() };
        engine.job().commit(&pictures.chain([page]).collect::<Vec<_>>())?;
        Ok(path)
    }
}

fn git_error(error: std::io::Error) -> Error {
    Diagnostic::error(error.to_string()).into()
}

struct Reviewer<'a> {
    engine: &'a Engine,
    repository: &'a Repository,
    revision: &'a Revision,
    /// The formats, on the files of the base revision.
    base: &'a Engine,
    /// Empty for the whole repository.
    scope: Vec<PathBuf>,
}

impl Reviewer<'_> {
    /// The animation files that changed and, with no change, those that may load a file that did.
    fn subjects<'c>(&self, changes: &'c [Change]) -> Result<BTreeMap<PathBuf, Option<&'c Change>>> {
        let path = |change: &Change| change.new.clone().or_else(|| Some(change.old.as_ref()?.path.clone()));
        let mut subjects: BTreeMap<_, _> = changes.iter().filter_map(|c| Some((path(c)?, Some(c)))).collect();
        let old_paths = changes.iter().filter_map(|change| Some(&change.old.as_ref()?.path));
        let side_files = subjects.keys().chain(old_paths).filter(|path| !self.is_animation(path));
        let clues: BTreeSet<String> = side_files.map(|path| clue(path)).collect();
        if !changes.is_empty() {
            for file in self.repository.files().map_err(git_error)? {
                if !subjects.contains_key(&file) && self.is_wanted(&file) && self.may_load_any(&file, &clues) {
                    subjects.insert(file, None);
                }
            }
        }
        subjects.retain(|path, _| self.is_wanted(path));
        Ok(subjects)
    }

    fn is_animation(&self, path: &Path) -> bool {
        sources::ending(path).is_some_and(|ending| self.engine.reads(&ending))
    }

    fn is_wanted(&self, path: &Path) -> bool {
        self.is_animation(path) && (self.scope.is_empty() || self.scope.iter().any(|top| path.starts_with(top)))
    }

    /// Only loading a file tells what it uses, and a repository may hold gigabytes of them. A `.stride` file can
    /// compute a name, but any other spells out those of its textures and buffers.
    fn may_load_any(&self, file: &Path, clues: &BTreeSet<String>) -> bool {
        let mentions_any = |mut bytes: Vec<u8>| {
            bytes.make_ascii_lowercase();
            clues.iter().any(|clue| memchr::memmem::find(&bytes, clue.as_bytes()).is_some())
        };
        sources::ending(file).is_some_and(|ending| ending == "stride")
            || file.is_symlink()
            || !clues.is_empty() && self.engine.job().read(file).is_ok_and(mentions_any)
    }

    fn examine(&self, path: &Path, change: Option<&Change>, review: &mut Review) {
        let old_path = change.map_or(Some(path), |change| change.old.as_ref().map(|old| &*old.path));
        let exists = change.is_none_or(|change| change.new.is_some());
        let (after, inputs) = exists.then(|| self.load(self.engine, path)).unzip();
        let status = match old_path {
            None => Status::Added,
            Some(_) if !exists => Status::Deleted,
            Some(old) if old != path => Status::Renamed { from: self.name(old) },
            Some(_) if change.is_some() => Status::Modified,
            Some(_) => {
                let changed = inputs.iter().flatten().flat_map(|input| self.revision.changes_on_way_to(input));
                let imports: BTreeSet<String> = changed.map(|path| self.name(&path)).collect();
                if imports.is_empty() {
                    return;
                }
                Status::ImportsChanged { imports: imports.into_iter().collect() }
            }
        };
        if let Some(Err(error)) = &after {
            review.diagnostics.extend(error.0.iter().cloned());
        }
        let before = old_path.map(|old| self.load(self.base, old).0);
        review.report.add(self.name(path), status, self.version(before), self.version(after));
    }

    /// A file's scene, and every file that it asked for.
    fn load(&self, engine: &Engine, path: &Path) -> (Result<Scene>, Vec<PathBuf>) {
        let job = engine.job();
        (job.load(path), job.inputs())
    }

    /// A report may be published, so its errors do not say where the repository is.
    fn version(&self, loaded: Option<Result<Scene>>) -> Version {
        let root = self.repository.root.join("").display().to_string();
        loaded.map(|loaded| loaded.map_err(|error| error.to_string().replace(&root, "")))
    }

    fn name(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.repository.root).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

/// The longest run of letters and digits in a file's stem, which survives any escaping of its name.
fn clue(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    stem.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default().into()
}
