//! Where each file's output goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Error, Result};

use crate::context::Context;
use crate::sources::{self, Source, ending, is_folder, true_name};

#[derive(clap::Args)]
pub(crate) struct Destination {
    /// The file to write, whose ending picks the format, or a folder [default: beside each input]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// The ending of the files to write, where OUT is not a file [default: glb]
    #[arg(long, value_name = "ENDING")]
    to: Option<String>,
}

/// One file to convert.
pub(crate) struct Task {
    pub(super) input: PathBuf,
    /// None for a file that a search found and that is its own output: it is left alone.
    pub(super) output: Option<PathBuf>,
}

impl Destination {
    /// A task for each file that `paths` lead to, with no two outputs alike.
    pub(crate) fn plan(
        &self,
        paths: &[PathBuf],
        wanted: &dyn Fn(&str) -> bool,
        context: &Context,
    ) -> Result<Vec<Task>> {
        let to = self.to.as_ref().map(|to| to.trim_start_matches('.').to_lowercase());
        if let Some(output) = self.output.as_deref().filter(|output| !is_folder(output)) {
            if output.extension().is_some() && context.host.format_for(output).is_ok() {
                check_writable(output, context)?;
                return Ok(vec![single(paths, output, to.as_deref())?]);
            }
            if to.is_none() && matches!(paths, [path] if !path.is_dir()) {
                // Nothing shows that a folder is meant, so this is most likely a slip in the ending.
                let hint = |fault: Diagnostic| fault.hint("if it is a folder, end it with a slash or give `--to`");
                check_writable(output, context).map_err(|error| Error(error.0.into_iter().map(hint).collect()))?;
            }
        }
        let to = to.unwrap_or_else(|| "glb".into());
        check_writable(Path::new(&format!("*.{to}")), context)?;
        let sources = sources::find(paths, wanted, self.output.as_deref())?;
        let (tasks, warnings) = name_outputs(&sources, self.output.as_deref(), &to)?;
        context.console.diagnostics(&warnings);
        Ok(tasks)
    }
}

/// Refuses an ending that no format writes, before any file is read.
fn check_writable(path: &Path, context: &Context) -> Result<()> {
    let format = context.host.format_for(path)?.info();
    let refusal = || Diagnostic::error(format!("{} files can be read, but not written", format.name)).in_file(path);
    if format.writes { Ok(()) } else { Err(refusal().into()) }
}

fn single(paths: &[PathBuf], output: &Path, to: Option<&str>) -> Result<Task> {
    let refusal = match (paths, to) {
        (_, Some(to)) if ending(output).as_deref() != Some(to) => {
            Diagnostic::error(format!("`--to {to}` disagrees with the ending of the output"))
        }
        ([input], _) if !input.is_dir() => return Ok(Task { input: input.clone(), output: Some(output.into()) }),
        _ => Diagnostic::error("several files cannot go to one").hint("give `-o` a folder, and `--to` the ending"),
    };
    Err(refusal.in_file(output).into())
}

/// Gives each source its plainest name. Those that would share one all take the first longer form that parts them.
fn name_outputs(sources: &[Source], folder: Option<&Path>, to: &str) -> Result<(Vec<Task>, Vec<Diagnostic>)> {
    let names: Vec<[PathBuf; 3]> = sources.iter().map(|source| candidates(source, folder, to)).collect();
    let mut tasks: Vec<Task> = sources.iter().map(|source| Task { input: source.path.clone(), output: None }).collect();
    let mut claims: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, source) in sources.iter().enumerate() {
        if source.below.is_none() || folded(&source.path) != folded(&names[index][0]) {
            claims.entry(folded(&names[index][0])).or_default().push(index);
        }
    }
    let (mut taken, mut warnings) = (claims.keys().cloned().collect::<BTreeSet<_>>(), Vec::new());
    for rivals in claims.values() {
        let (input, plain) = (&sources[rivals[0]].path, names[rivals[0]][0].display());
        let form = if rivals.len() == 1 { Some(0) } else { claim(rivals, &names, &mut taken) }.ok_or_else(|| {
            let rival = sources[rivals[1]].path.display();
            let clash = Diagnostic::error(format!("this file and '{rival}' would both become '{plain}'"));
            clash.in_file(input).hint("name a folder that holds both: its layout is kept")
        })?;
        for &index in rivals {
            let output = tasks[index].output.insert(names[index][form].clone());
            if form > 0 {
                let message = format!("several files would become '{plain}', so this one is '{}'", output.display());
                warnings.push(Diagnostic::warning("output-renamed", message).in_file(&sources[index].path));
            }
        }
    }
    Ok((tasks, warnings))
}

/// Takes the first longer form in which every rival's name is free and its own.
fn claim(rivals: &[usize], names: &[[PathBuf; 3]], taken: &mut BTreeSet<String>) -> Option<usize> {
    let in_form =
        |form: usize| (form, rivals.iter().map(|&index| folded(&names[index][form])).collect::<BTreeSet<_>>());
    let free = |wanted: &BTreeSet<String>| wanted.len() == rivals.len() && wanted.is_disjoint(taken);
    let (form, wanted) = (1..3).map(in_form).find(|(_, wanted)| free(wanted))?;
    taken.extend(wanted);
    Some(form)
}

/// For `hero/run.fbx`: `run.glb`, `run.fbx.glb` and `hero/run.glb`.
fn candidates(source: &Source, folder: Option<&Path>, to: &str) -> [PathBuf; 3] {
    let (plain, nested) = match folder {
        None => (source.path.clone(), source.path.clone()),
        Some(folder) => {
            let below = source.below.clone().unwrap_or_else(|| source.path.file_name().unwrap_or_default().into());
            let home = source.path.ancestors().nth(below.components().count()).map(true_name).unwrap_or_default();
            (folder.join(&below), folder.join(home.file_name().unwrap_or_default()).join(below))
        }
    };
    [plain.with_extension(to), plain.with_added_extension(to), nested.with_extension(to)]
}

/// Names that differ only in letter case are one file on Windows and macOS.
fn folded(path: &Path) -> String {
    true_name(path).to_string_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outputs(inputs: &[&str]) -> Result<Vec<PathBuf>> {
        let sources: Vec<Source> = inputs.iter().map(|path| Source { path: path.into(), below: None }).collect();
        let (tasks, _) = name_outputs(&sources, Some(Path::new("out")), "glb")?;
        Ok(tasks.into_iter().filter_map(|task| task.output).collect())
    }

    #[test]
    fn only_rivals_take_longer_names() {
        let by_ending = ["out/a.fbx.glb", "out/A.bvh.glb", "out/b.glb"].map(PathBuf::from);
        assert_eq!(outputs(&["a.fbx", "A.bvh", "x/b.fbx"]).unwrap(), by_ending);
        let by_folder = ["out/x/scene.glb", "out/y/scene.glb"].map(PathBuf::from);
        assert_eq!(outputs(&["x/scene.gltf", "y/scene.gltf"]).unwrap(), by_folder);
    }

    #[test]
    fn rivals_that_nothing_parts_are_refused() {
        let error = outputs(&["1/x/a.fbx", "2/x/a.fbx"]).unwrap_err();
        assert!(error.0[0].message.contains("would both become"), "{error}");
    }
}
