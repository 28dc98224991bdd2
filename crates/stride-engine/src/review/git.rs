//! Asking git about a repository. Nothing here writes to the work tree or the index.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What git sets for a hook. It describes the repository that the hook is of, and misleads git in any other.
const HOOK_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// A repository with a work tree.
#[derive(Clone, Debug)]
pub(super) struct Repository {
    /// The top of the work tree, with links resolved.
    pub(super) root: PathBuf,
    /// Whether it is the one that this process's environment speaks of.
    is_outermost: bool,
}

impl Repository {
    /// The one that holds a folder.
    pub(super) fn around(folder: &Path) -> io::Result<Self> {
        let [told, found] = [true, false].map(|is_outermost| Self { root: folder.into(), is_outermost });
        // With `GIT_DIR` alone, as in a linked work tree's hooks, git takes any current folder for the top.
        let is_misled = std::env::var_os("GIT_DIR").is_some_and(|named| Path::new(&named).is_absolute())
            && std::env::var_os("GIT_WORK_TREE").is_none()
            && found.git_folder().ok() == told.git_folder().ok();
        let top = if is_misled { found } else { told }.path(&["rev-parse", "--show-toplevel"])?;
        Ok(Self { root: top.canonicalize()?, is_outermost: true })
    }

    /// The one whose top is this folder inside another, if it is checked out.
    pub(super) fn nested(root: &Path) -> Option<Self> {
        root.join(".git").exists().then(|| Self { root: root.components().collect(), is_outermost: false })
    }

    /// The id of the commit that a name means, if this clone has it.
    pub(super) fn commit(&self, name: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// Whether its history is cut short.
    pub(super) fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// What stands for a commit with no files.
    pub(super) fn nothing(&self) -> io::Result<String> {
        self.line(&["hash-object", "-t", "tree", "--stdin"])
    }

    /// The latest commit of `base` that is in the history of any of some others, if this clone reaches back to it.
    pub(super) fn fork(&self, base: &str, heads: &[String]) -> Option<String> {
        let arguments = ["merge-base", base].into_iter().chain(heads.iter().map(String::as_str));
        self.line(&arguments.collect::<Vec<_>>()).ok()
    }

    /// Where git keeps its own files for this work tree.
    pub(super) fn git_folder(&self) -> io::Result<PathBuf> {
        self.path(&["rev-parse", "--absolute-git-dir"])
    }

    /// Every file that is tracked, in submodules too.
    pub(super) fn tracked(&self) -> io::Result<Vec<PathBuf>> {
        self.list(&["ls-files", "-z", "--cached", "--recurse-submodules"])
    }

    /// Every file that is new and not ignored, and the top of each new repository.
    pub(super) fn untracked(&self) -> io::Result<Vec<PathBuf>> {
        self.list(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// What `git diff --raw -z` says of a commit and another or, with none, the work tree.
    pub(super) fn raw_diff(&self, old: &str, new: Option<&str>) -> io::Result<Vec<u8>> {
        const DIFF: [&str; 6] = ["diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=none"];
        let mut git = self.command(&["-c", "core.splitIndex=false"]);
        git.args(DIFF).arg(old).args(new).arg("--");
        if new.is_some() {
            return output_of(git);
        }
        // It rewrites the index when a file was only touched, whatever it is told about locks. So it gets a copy.
        let scratch = tempfile::tempdir()?;
        let copy = scratch.path().join("index");
        if let Ok(mut index) = File::open(self.path(&["rev-parse", "--git-path", "index"])?) {
            let mut file = File::create(&copy)?;
            io::copy(&mut index, &mut file)?;
            // By this git knows which files changed too soon after they were added for their own times to show it.
            file.set_modified(index.metadata()?.modified()?)?;
        }
        git.env("GIT_INDEX_FILE", copy);
        output_of(git)
    }

    pub(super) fn path(&self, arguments: &[&str]) -> io::Result<PathBuf> {
        let line = self.run(arguments)?;
        Ok(self.root.join(path_of(line.strip_suffix(b"\n").unwrap_or(&line))))
    }

    pub(super) fn line(&self, arguments: &[&str]) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim().into())
    }

    pub(super) fn run(&self, arguments: &[impl AsRef<OsStr>]) -> io::Result<Vec<u8>> {
        output_of(self.command(arguments))
    }

    fn list(&self, arguments: &[&str]) -> io::Result<Vec<PathBuf>> {
        let output = self.run(arguments)?;
        let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| self.root.join(path_of(name))).collect())
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.root).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        for variable in HOOK_VARIABLES.iter().filter(|_| !self.is_outermost) {
            git.env_remove(variable);
        }
        git
    }
}

fn output_of(mut git: Command) -> io::Result<Vec<u8>> {
    let output = git.output().map_err(|error| io::Error::other(format!("git cannot be started: {error}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ")))
}

#[cfg(unix)]
pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// Joining its components gives it the system's own separators, which a verbatim path on Windows needs.
#[cfg(not(unix))]
pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    Path::new(&*String::from_utf8_lossy(bytes)).components().collect()
}
