//! Timing whole processes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A program that turns one file into another.
#[derive(Clone)]
pub(crate) struct Converter {
    pub(crate) name: String,
    /// The program and its arguments, in which `{in}` and `{out}` stand for the files.
    words: Vec<String>,
}

impl Converter {
    /// Reads `NAME=COMMAND`, where the command is split as a shell would split it.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let (name, command) = text.split_once('=').ok_or("write NAME=COMMAND")?;
        let words = shlex::split(command).filter(|_| command.contains("{in}") && command.contains("{out}"));
        Ok(Self { name: name.into(), words: words.ok_or("the command needs {in}, {out} and matching quotes")? })
    }

    pub(crate) fn stride(program: &Path) -> Self {
        let words = [&program.to_string_lossy(), "convert", "{in}", "-o", "{out}"].map(String::from).into();
        Self { name: "stride".into(), words }
    }

    pub(crate) fn of(&self, input: &Path, output: &Path) -> Invocation {
        let fill =
            |word: &String| word.replace("{in}", &input.to_string_lossy()).replace("{out}", &output.to_string_lossy());
        let (program, arguments) = (self.words[0].clone().into(), self.words[1..].iter().map(fill).collect());
        Invocation { program, arguments, folder: ".".into(), output: Some(output.into()) }
    }
}

/// A program, ready to run.
pub(crate) struct Invocation {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: PathBuf,
    /// The file that it must write. With none it only reports, and may exit with 1 for what it finds.
    pub(crate) output: Option<PathBuf>,
}

/// For each invocation, the median time and the greatest memory of some runs, after one that warms the caches; or none
/// if any fails. They take turns, so that a machine whose speed drifts is fair to all. No output is left.
pub(crate) fn in_turn(invocations: &[Invocation], runs: usize) -> Vec<Option<Cost>> {
    let mut all = vec![Some(Vec::new()); invocations.len()];
    for _ in 0..=runs {
        for (invocation, costs) in invocations.iter().zip(&mut all) {
            *costs = costs.take().and_then(|mut costs| {
                costs.push(invocation.run()?);
                invocation.output.iter().try_for_each(std::fs::remove_file).ok().map(|()| costs)
            });
        }
    }
    let typical = |mut costs: Vec<Cost>| {
        costs.remove(0);
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost { bytes: costs.iter().map(|cost| cost.bytes).fold(0.0, f64::max), ..costs[runs / 2] }
    };
    all.into_iter().map(|costs| costs.map(typical)).collect()
}

impl Invocation {
    /// The same as [`in_turn`], alone.
    pub(crate) fn measure(&self, runs: usize) -> Option<Cost> {
        in_turn(std::slice::from_ref(self), runs)[0]
    }

    /// Runs it once, and leaves its output. None if it fails.
    pub(crate) fn run(&self) -> Option<Cost> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let usage = command.spawn().ok()?.wait4().ok()?;
        let cost = Cost { seconds: began.elapsed().as_secs_f64(), bytes: usage.rusage.maxrss as f64, written: None };
        let Some(output) = &self.output else { return matches!(usage.status.code(), Some(0 | 1)).then_some(cost) };
        let written = Some(output.metadata().ok()?.len() as f64);
        usage.status.success().then_some(Cost { written, ..cost })
    }
}

/// Wall time and peak resident memory.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) bytes: f64,
    /// The size of the output in bytes, if there is one.
    pub(crate) written: Option<f64>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} ms, {:.0} MB", self.seconds * 1e3, self.bytes / 1e6)
    }
}
