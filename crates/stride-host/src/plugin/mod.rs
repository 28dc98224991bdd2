//! Formats that are other programs, named `stride-format-NAME`. `docs/plugins.md` states the protocol.

mod external;
mod process;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use self::external::External;
use crate::{Format, Limits};

const PREFIX: &str = "stride-format-";

/// The plugins in some folders. No folder is listed, and no program started, before one is needed.
#[derive(Default)]
pub struct Plugins {
    folders: Vec<PathBuf>,
    found: OnceLock<Vec<Plugin>>,
}

struct Plugin {
    name: String,
    program: PathBuf,
    /// The format, or why the program gives none.
    described: OnceLock<Result<External, String>>,
}

impl Plugins {
    /// The plugins on `PATH`. Relative folders are left out, so that a download cannot bring a program with it.
    /// Of two with one name, the earlier is used.
    pub fn on_path() -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect();
        Self { folders, found: OnceLock::new() }
    }

    /// Each plugin that works, started only as the iterator reaches it. The one named `likely` comes first.
    pub(crate) fn working<'a>(
        &'a self,
        likely: &str,
        limits: &'a Limits,
    ) -> impl Iterator<Item = &'a dyn Format> + use<'a> {
        let likely = likely.to_owned();
        let ordered = std::iter::once_with(move || {
            let mut plugins: Vec<&Plugin> = self.found().iter().collect();
            plugins.sort_by_key(|plugin| plugin.name != likely);
            plugins
        });
        ordered.flatten().filter_map(|plugin| Some(plugin.format(limits).as_ref().ok()? as &dyn Format))
    }

    /// The name of each plugin that does not work, and why.
    pub(crate) fn failures<'a>(&'a self, limits: &'a Limits) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.found().iter().filter_map(|plugin| Some((&*plugin.name, &**plugin.format(limits).as_ref().err()?)))
    }

    fn found(&self) -> &[Plugin] {
        self.found.get_or_init(|| {
            let mut programs = BTreeMap::new();
            for entry in self.folders.iter().filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten() {
                if let Some(name) = plugin_name(&entry.path()) {
                    programs.entry(name).or_insert_with(|| entry.path());
                }
            }
            programs.into_iter().map(|(name, program)| Plugin { name, program, described: OnceLock::new() }).collect()
        })
    }
}

impl Plugin {
    fn format(&self, limits: &Limits) -> &Result<External, String> {
        self.described.get_or_init(|| External::describe(&self.name, &self.program, limits))
    }
}

fn plugin_name(path: &Path) -> Option<String> {
    let name = path.file_stem()?.to_str()?.strip_prefix(PREFIX)?;
    (!name.is_empty() && is_program(path)).then(|| name.to_lowercase())
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file() && ["exe", "bat", "cmd"].contains(&crate::registry::ending(path).as_str())
}
