//! `stride review`.

#[path = "../../../stride-engine/src/review/git.rs"]
mod git;
#[path = "../../../stride-engine/src/review/revision.rs"]
mod revision;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stride_host::{Diagnostic, Error, Host, Output, Result};
use stride_review::report::{Report, Status, Version};
use stride_scene::Scene;

use self::git::{Change, Repository};
use self::revision::Revision;
use crate::context::{Context, Outcome};
use crate::sources;

/// Write a Markdown report, with pictures, on the animation that changed since a git revision
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a check fails that did not before, and with 2 if a file cannot be read.

Examples:
  stride review
  stride review --base origin/main -o /tmp/review characters")]
pub(crate) struct Args {
    /// Review only these files and folders [default: the whole repository]
    paths: Vec<PathBuf>,
    /// The revision to compare the work tree with
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    base: String,
    /// The folder for review.md and its pictures [default: .git/stride-review]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Where the pictures will be published, for a report that is shown away from them
    #[arg(long, value_name = "URL")]
    picture_url: Option<String>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let repository = Repository::around(Path::new(".")).map_err(git_error)?;
    let commit = repository.commit(&args.base).map_err(|_| {
        Diagnostic::error(format!("git knows no commit '{}'", args.base)).hint("in a shallow clone, fetch it first")
    })?;
    let changes = repository.changes(&commit).map_err(git_error)?;
    let revision = Arc::new(Revision::undoing(&changes));
    let base = Host { limits: context.host.limits.clone(), ..stride_engine::host(revision.clone()) };
    let scope = args.paths.iter().map(|path| {
        let either = path.canonicalize().or_else(|_| base.files.resolve(path));
        either.map_err(|_| Diagnostic::error("there is no such file or folder").in_file(path).into())
    });
    let scope = scope.collect::<Result<_>>()?;
    let review = Review { context, repository: &repository, revision: &revision, base: &base, scope };

    let mut report = Report { base: args.base.clone(), files: Vec::new() };
    let subjects = review.subjects(&changes)?;
    let (bar, total) = (context.console.progress("review".into()), subjects.len() as u64);
    for (done, (path, change)) in (0..).zip(subjects) {
        bar.set(done, total);
        review.examine(&path, change, &mut report);
    }
    drop(bar);

    let folder = args.output.clone().map_or_else(|| Ok(repository.git_folder()?.join("stride-review")), Ok);
    save(&report, &folder.map_err(git_error)?, args.picture_url.as_deref(), context)?;
    Ok(match &report.files {
        files if files.iter().any(|file| file.error.is_some()) => Outcome::Error,
        files if files.iter().any(|file| !file.faults.is_empty()) => Outcome::Failed,
        _ => Outcome::Done,
    })
}

fn save(report: &Report, folder: &Path, picture_url: Option<&str>, context: &Context) -> Result<()> {
    let picture_url = picture_url.map_or_else(String::new, |url| format!("{}/", url.trim_end_matches('/')));
    let path = folder.join("review.md");
    let pictures =
        report.pictures().map(|picture| Output { path: folder.join(&picture.name), bytes: picture.bytes.clone() });
    let page = Output { path: path.clone(), bytes: report.to_markdown(&picture_url).into() };
    context.job().commit(&pictures.chain([page]).collect::<Vec<_>>())?;
    context.console.field("report", &path.to_string_lossy());
    context.console.field("base", &report.base);
    context.console.field("files", &report.files);
    context.console.print(&format!("{}\n", path.display()));
    Ok(())
}

fn git_error(error: std::io::Error) -> Error {
    Diagnostic::error(error.to_string()).into()
}

struct Review<'a> {
    context: &'a Context<'a>,
    repository: &'a Repository,
    revision: &'a Revision,
    /// The formats, on the files of the base revision.
    base: &'a Host,
    /// Empty for the whole repository.
    scope: Vec<PathBuf>,
}

impl Review<'_> {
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
        sources::ending(path).is_some_and(|ending| self.context.reads(&ending))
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
            || !clues.is_empty() && self.context.job().read(file).is_ok_and(mentions_any)
    }

    fn examine(&self, path: &Path, change: Option<&Change>, report: &mut Report) {
        let old_path = change.map_or(Some(path), |change| change.old.as_ref().map(|old| &*old.path));
        let exists = change.is_none_or(|change| change.new.is_some());
        let (after, inputs) = exists.then(|| self.load(&self.context.host, path)).unzip();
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
            self.context.console.diagnostics(&error.0);
        }
        let before = old_path.map(|old| self.load(self.base, old).0);
        report.add(self.name(path), status, self.version(before), self.version(after));
    }

    /// A file's scene, and every file that it asked for.
    fn load(&self, host: &Host, path: &Path) -> (Result<Scene>, Vec<PathBuf>) {
        let job = host.job(&self.context.options);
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
