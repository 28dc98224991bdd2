//! The two states of a repository that a review compares.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stride_host::{Diagnostic, Error, Result};

use super::Request;
use super::changes::{ChangedFile, RepositoryChanges, Unseen};
use super::git::Repository;
use super::revision::Revision;

/// A repository, before and after.
pub(super) struct History {
    pub(super) repository: Repository,
    /// The commit that is compared with, if that is not the base itself but where the head left it.
    pub(super) fork: Option<String>,
    pub(super) before: Arc<Revision>,
    /// None for the work tree.
    pub(super) after: Option<Arc<Revision>>,
    pub(super) changes: Vec<ChangedFile>,
    /// Of what could not be compared as it should be.
    pub(super) warnings: Vec<Diagnostic>,
}

impl History {
    /// Of the repository round the current folder.
    pub(super) fn of(request: &Request) -> Result<Self> {
        let repository = Repository::around(Path::new(".")).map_err(git_error)?;
        let commit = |name: &str| {
            let unknown = Diagnostic::error(format!("git knows no commit '{name}'"));
            repository.commit(name).ok_or_else(|| Error::from(unknown.hint("in a shallow clone, fetch it first")))
        };
        let head = request.head.as_deref().map(commit).transpose()?;
        // A merge that is not yet committed has brought its other side's files into the work tree.
        let checked_out = || ["HEAD", "MERGE_HEAD"].into_iter().filter_map(|name| repository.commit(name)).collect();
        let heads: Vec<String> = head.clone().map_or_else(checked_out, |head| vec![head]);
        let (mut warnings, mut fork) = (Vec::new(), None);
        let base = match commit(&request.base()) {
            Ok(base) => {
                match repository.fork(&base, &heads) {
                    Some(found) => fork = Some(found).filter(|found| *found != base),
                    None => warnings.push(no_fork(&request.base())),
                }
                fork.clone().unwrap_or(base)
            }
            // Before the first commit, all is new.
            Err(_) if request.base.is_none() && !repository.is_shallow() => repository.nothing().map_err(git_error)?,
            Err(unknown) => return Err(unknown),
        };

        let since = |commit: &str| RepositoryChanges::between(&repository, commit, None).map_err(git_error);
        let mut changes = since(&base)?;
        let (before, mut after) = (Arc::new(Revision::undoing(&changes.files)), None);
        if let Some(head) = &head {
            let later = since(head)?;
            after = Some(Arc::new(Revision::undoing(&later.files)));
            changes = RepositoryChanges::between(&repository, &base, Some(head)).map_err(git_error)?;
        }
        let mut history = Self { repository, fork, before, after, changes: changes.files, warnings };
        let unseen: Vec<_> = changes.unseen.iter().map(|(path, why)| unseen(&history.name(path), why)).collect();
        history.warnings.extend(unseen);
        Ok(history)
    }

    /// Every file that git tracks on the new side.
    pub(super) fn files(&self) -> Result<Vec<PathBuf>> {
        let tracked = self.repository.tracked().map_err(git_error)?;
        Ok(match &self.after {
            Some(revision) => revision.among(tracked),
            None => tracked,
        })
    }

    /// A path from the top of the repository, with `/` between folders.
    pub(super) fn name(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.repository.root).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

pub(super) fn git_error(error: io::Error) -> Error {
    Diagnostic::error(error.to_string()).into()
}

fn no_fork(base: &str) -> Diagnostic {
    let message =
        format!("git cannot tell where this history left '{base}', so what that has gained since is listed too");
    Diagnostic::warning("no-merge-base", message).hint("in a shallow clone, run `git fetch --unshallow`")
}

fn unseen(submodule: &str, why: &Unseen) -> Diagnostic {
    let message = |cause: &str| format!("the submodule '{submodule}' changed, and is not reviewed: {cause}");
    match why {
        Unseen::NotCheckedOut => Diagnostic::warning("missing-submodule", message("it is not checked out"))
            .hint("unless it was removed, run `git submodule update --init --recursive`"),
        Unseen::Lacks(commit) => Diagnostic::warning("shallow-submodule", message(&format!("it lacks {commit}")))
            .hint("run `git fetch --unshallow` in it"),
    }
}
