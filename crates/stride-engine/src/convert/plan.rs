//! Where each file's output goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Error, Result};

use crate::Engine;
use crate::sources::{self, Found, ending, is_folder, true_name};

/// Where the user wants the outputs.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// A file, whose ending picks the format, or a folder. With none, each output goes beside its input.
    pub output: Option<PathBuf>,
    /// The ending of the files to write, where `output` is not a file. With none, it is `glb`.
    pub to: Option<String>,
}

/// All the work of one run, with no two outputs alike.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In the order of their inputs.
    pub tasks: Vec<Task>,
    /// Of outputs that could not have their plainest names.
    pub warnings: Vec<Diagnostic>,
    /// Files that a search found, and that would be their own outputs.
    pub(super) left_alone: Vec<PathBuf>,
}

/// One file to write.
#[derive(Clone, Debug)]
pub struct Task {
    /// What it is made of: one file, unless the plan merges them, and never none.
    pub inputs: Vec<PathBuf>,
    /// Where it goes.
    pub output: PathBuf,
}

impl Task {
    /// The first input, which stands for the task in messages.
    pub fn input(&self) -> &Path {
        &self.inputs[0]
    }
}

impl Destination {
    /// A task for each file that `paths` lead to. In a folder, those are the files whose ending is `wanted`.
    pub fn plan(&self, paths: &[PathBuf], wanted: &dyn Fn(&str) -> bool, engine: &Engine) -> Result<Plan> {
        match (self.file(paths, engine)?, paths) {
            (Some(output), [input]) if !input.is_dir() => Ok(Plan::of_one(paths.into(), output)),
            (Some(output), _) => {
                let refusal = Diagnostic::error("several files cannot go to one").in_file(output);
                Err(refusal.hint("give `-o` a folder, and `--to` the ending").into())
            }
            (None, _) => {
                let to = self.ending().unwrap_or_else(|| "glb".into());
                check_writable(Path::new(&format!("*.{to}")), engine)?;
                name_outputs(&sources::find(paths, wanted, self.output.as_deref())?, self.output.as_deref(), &to)
            }
        }
    }

    /// As [`Self::plan`], but where the output is a file, every input goes into it. `paths` must not be empty.
    pub fn plan_merging(&self, paths: &[PathBuf], wanted: &dyn Fn(&str) -> bool, engine: &Engine) -> Result<Plan> {
        let Some(output) = self.file(paths, engine)? else { return self.plan(paths, wanted, engine) };
        let mut found = sources::find(paths, wanted, None)?;
        // The last run's output may lie among the inputs.
        let is_output = |it: &Found| it.below.is_some() && true_name(&it.path) == true_name(output);
        if !found.iter().all(is_output) {
            found.retain(|it| !is_output(it));
        }
        Ok(Plan::of_one(found.into_iter().map(|found| found.path).collect(), output))
    }

    /// The output, if it is a file and not a folder.
    fn file(&self, paths: &[PathBuf], engine: &Engine) -> Result<Option<&Path>> {
        let Some(output) = self.output.as_deref().filter(|output| !is_folder(output)) else { return Ok(None) };
        if output.extension().is_some() && engine.host.format_for(output).is_ok() {
            check_writable(output, engine)?;
            if let Some(to) = self.ending().filter(|to| ending(output).as_ref() != Some(to)) {
                let message = format!("`--to {to}` disagrees with the ending of the output");
                return Err(Diagnostic::error(message).in_file(output).into());
            }
            return Ok(Some(output));
        }
        if self.to.is_none() && matches!(paths, [path] if !path.is_dir()) {
            // Nothing shows that a folder is meant, so this is most likely a slip in the ending.
            let hint = |fault: Diagnostic| fault.hint("if it is a folder, end it with a slash or give `--to`");
            check_writable(output, engine).map_err(|error| Error(error.0.into_iter().map(hint).collect()))?;
        }
        Ok(None)
    }

    fn ending(&self) -> Option<String> {
        self.to.as_ref().map(|to| to.trim_start_matches('.').to_lowercase())
    }
}

impl Plan {
    fn of_one(inputs: Vec<PathBuf>, output: &Path) -> Self {
        Self { tasks: vec![Task { inputs, output: output.into() }], ..Self::default() }
    }
}

/// Refuses an ending that no format writes, before any file is read.
fn check_writable(path: &Path, engine: &Engine) -> Result<()> {
    let format = engine.host.format_for(path)?.info();
    let refusal = || Diagnostic::error(format!("{} files can be read, but not written", format.name)).in_file(path);
    if format.writes { Ok(()) } else { Err(refusal().into()) }
}

/// Gives each source its plainest name. Those that would share one all take the first longer form that parts them.
fn name_outputs(sources: &[Found], folder: Option<&Path>, to: &str) -> Result<Plan> {
    let names: Vec<[PathBuf; 3]> = sources.iter().map(|source| candidates(source, folder, to)).collect();
    let mut outputs: Vec<Option<PathBuf>> = vec![None; sources.len()];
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
            let output = outputs[index].insert(names[index][form].clone());
            if form > 0 {
                let message = format!("several files would become '{plain}', so this one is '{}'", output.display());
                warnings.push(Diagnostic::warning("output-renamed", message).in_file(&sources[index].path));
            }
        }
    }
    let mut plan = Plan { warnings, ..Plan::default() };
    for (source, output) in sources.iter().zip(outputs) {
        match output {
            Some(output) => plan.tasks.push(Task { inputs: vec![source.path.clone()], output }),
            None => plan.left_alone.push(source.path.clone()),
        }
    }
    Ok(plan)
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
fn candidates(source: &Found, folder: Option<&Path>, to: &str) -> [PathBuf; 3] {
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
        let sources: Vec<Found> = inputs.iter().map(|path| Found { path: path.into(), below: None }).collect();
        let plan = name_outputs(&sources, Some(Path::new("out")), "glb")?;
        Ok(plan.tasks.into_iter().map(|task| task.output).collect())
    }

    #[test]
    fn only_rivals_take_longer_names() {
        let by_ending = ["out/a.fbx.glb", "out/A.bvh.glb", "out/b.glb"].map(PathBuf::from);
        assert_eq!(outputs(&["a.fbx", "A.bvh", "x/b.fbx"]).unwrap(), by_ending);
        let by_folder = ["out/x/scene.glb", "out/y/scene.glb"].map(PathBuf::from);
        assert_eq!(outputs(&["x/scene.gltf", "y/scene.gltf"]).unwrap(), by_folder);
    }

    #[test]
    fn inputs_merge_into_a_file_but_not_into_a_folder() {
        let (inputs, engine) =
            (["a.fbx", "b.bvh"].map(PathBuf::from), Engine::new(std::sync::Arc::new(stride_host::Disk)));
        let counts = |output: &str| {
            let plan = Destination { output: Some(output.into()), to: None }.plan_merging(&inputs, &|_| true, &engine);
            plan.unwrap().tasks.iter().map(|task| task.inputs.len()).collect::<Vec<_>>()
        };
        assert_eq!((counts("all.glb"), counts("each/")), (vec![2], vec![1, 1]));
    }

    #[test]
    fn rivals_that_nothing_parts_are_refused() {
        let error = outputs(&["1/x/a.fbx", "2/x/a.fbx"]).unwrap_err();
        assert!(error.0[0].message.contains("would both become"), "{error}");
    }
}
