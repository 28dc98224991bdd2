//! Choosing a format, and checking what the user set for it.

use std::path::Path;
use std::sync::Arc;

use crate::{Diagnostic, Error, Files, Format, FormatInfo, Job, Limits, Options, Plugins, Result, nearest};

/// Formats, the files that they work on, and limits.
pub struct Host {
    /// The built-in formats, tried in order.
    pub formats: Vec<Arc<dyn Format>>,
    /// Formats that are other programs. They are started only when no built-in format fits.
    pub plugins: Plugins,
    /// Where inputs come from and outputs go.
    pub files: Arc<dyn Files>,
    /// Bounds on every input.
    pub limits: Limits,
}

impl Host {
    /// A host with the default limits, and no plugins.
    pub fn new(files: Arc<dyn Files>, formats: Vec<Arc<dyn Format>>) -> Self {
        Self { formats, plugins: Plugins::default(), files, limits: Limits::default() }
    }

    /// Begins a piece of work.
    pub fn job<'a>(&'a self, options: &'a Options) -> Job<'a> {
        Job::new(self, options)
    }

    /// The format that a path's ending means.
    pub fn format_for(&self, path: &Path) -> Result<&dyn Format> {
        let ending = ending(path);
        let found = self.candidates(&ending).find(|format| format.info().extensions.contains(&ending));
        found.ok_or_else(|| self.unknown_format(path))
    }

    /// Every format, and a warning for each plugin that does not work. This starts all the plugins.
    pub fn all_formats(&self) -> (Vec<&FormatInfo>, Vec<Diagnostic>) {
        let broken = self.plugins.failures(&self.limits).map(|(_, cause)| Diagnostic::warning("broken-plugin", cause));
        (self.candidates("").map(Format::info).collect(), broken.collect())
    }

    /// Refuses options that no format has, and values that an option does not allow.
    pub fn check_options(&self, options: &Options) -> Result<()> {
        let faults = options.formats.iter().filter_map(|(key, value)| self.check_option(key, value).err());
        let faults: Vec<Diagnostic> = faults.flat_map(|error| error.0).collect();
        if faults.is_empty() { Ok(()) } else { Err(Error(faults)) }
    }

    /// The format to read a file with. Content decides before the ending, and built-in formats before plugins.
    pub(crate) fn reader_for(&self, path: &Path, bytes: &[u8]) -> Result<&dyn Format> {
        let ending = ending(path);
        let named = |format: &&dyn Format| format.info().extensions.contains(&ending);
        // Recognising can be as slow as a pass over the file, and is needless for the format that its name means.
        let by_name = self.built_in().find(named);
        let by_content = |format: &&dyn Format| format.recognises(bytes);
        (self.built_in().filter(|format| !named(format)).find(by_content).or(by_name))
            .or_else(|| self.candidates(&ending).find(named))
            .or_else(|| self.plugins.working(&ending, &self.limits).find(by_content))
            .ok_or_else(|| self.unknown_format(path))
    }

    /// The built-in format that plugins exchange scenes in.
    pub(crate) fn exchange_format(&self) -> Result<&dyn Format> {
        let found = self.built_in().find(|format| format.info().extensions.iter().any(|ending| ending == "glb"));
        found.ok_or_else(|| Diagnostic::error("plugins need a built-in format for .glb files").into())
    }

    fn built_in(&self) -> impl Iterator<Item = &dyn Format> {
        self.formats.iter().map(|format| &**format)
    }

    /// Built-in formats, then plugins as they are needed, the one named `likely` first.
    fn candidates(&self, likely: &str) -> impl Iterator<Item = &dyn Format> {
        self.built_in().chain(self.plugins.working(likely, &self.limits))
    }

    fn check_option(&self, key: &str, value: &str) -> Result<()> {
        let (format, name) = key.split_once('.').unwrap_or_default();
        let info = self.candidates(format).map(Format::info).find(|info| info.name == format);
        let Some(option) = info.and_then(|info| info.options.iter().find(|option| option.name == name)) else {
            let infos = info.map_or_else(|| self.all_formats().0, |info| vec![info]);
            let keys = infos.iter().flat_map(|info| info.options.iter().map(|it| format!("{}.{}", info.name, it.name)));
            return Err(suggest(Diagnostic::error(format!("unknown option '{key}'")), key, "options", keys.collect()));
        };
        if option.values.is_empty() || option.values.iter().any(|allowed| allowed == value) {
            return Ok(());
        }
        Err(suggest(Diagnostic::error(format!("{key} cannot be '{value}'")), value, "values", option.values.clone()))
    }

    fn unknown_format(&self, path: &Path) -> Error {
        let ending = ending(path);
        let (meant, others): (Vec<_>, Vec<_>) =
            self.plugins.failures(&self.limits).partition(|(name, _)| *name == ending);
        if let Some((_, cause)) = meant.first() {
            return Diagnostic::error(*cause).in_file(path).into();
        }
        let known: Vec<&str> = self.candidates("").flat_map(|it| &it.info().extensions).map(String::as_str).collect();
        let unknown = Diagnostic::error("unknown file format").in_file(path);
        let unknown = unknown.hint(format!("known endings: {}", known.join(", ")));
        others.into_iter().fold(unknown, |unknown, (_, cause)| unknown.hint(cause)).into()
    }
}

fn suggest(error: Diagnostic, typed: &str, kind: &str, known: Vec<String>) -> Error {
    let hint = match nearest(typed, known.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean '{meant}'?"),
        None if known.is_empty() => format!("that format has no {kind}"),
        None => format!("the {kind} are: {}", known.join(", ")),
    };
    error.hint(hint).into()
}

/// A file's ending, in lower case.
pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
