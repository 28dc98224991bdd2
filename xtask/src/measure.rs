//! Timing whole processes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A program that turns one file into another.
#[derive(Clone)]
pub(super) struct Converter {
    pub(super) name: String,
    /// The program and its arguments, in which `{in}` and `{out}` stand for the files.
    words: Vec<String>,
}

impl Converter {
    /// Reads `NAME=COMMAND`, where the command is split as a shell would split it.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (name, command) = text.split_once('=').ok_or("write NAME=COMMAND")?;
        let words = shlex::split(command).filter(|_| command.contains("{in}") && command.contains("{out}"));
        Ok(Self { name: name.into(), words: words.ok_or("the command needs {in}, {out} and matching quotes")? })
    }

    pub(super) fn stride(program: &Path) -> Self {
        let words = [&program.to_string_lossy(), "convert", "{in}", "-o", "{out}"].map(String::from).into();
        Self { name: "stride".into(), words }
    }

    /// None if it fails.
    pub(super) fn measure(&self, input: &Path, output: &Path, runs: usize) -> Option<Cost> {
        let fill =
            |word: &String| word.replace("{in}", &input.to_string_lossy()).replace("{out}", &output.to_string_lossy());
        let (program, arguments) = (self.words[0].clone().into(), self.words[1..].iter().map(fill).collect());
        Invocation { program, arguments, folder: ".".into(), output: Some(output.into()) }.measure(runs)
    }
}

/// A program, ready to run.
pub(super) struct Invocation {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
    /// The file that it must write. With none it only reports, and may exit with 1 for what it finds.
    pub(super) output: Option<PathBuf>,
}

impl Invocation {
    /// The median time and the greatest memory of some runs, after one that warms the caches. None if any fails.
    pub(super) fn measure(&self, runs: usize) -> Option<Cost> {
        self.run()?;
        let mut costs: Vec<Cost> = (0..runs).map(|_| self.run()).collect::<Option<_>>()?;
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Some(Cost { bytes: costs.iter().map(|cost| cost.bytes).fold(0.0, f64::max), ..costs[runs / 2] })
    }

    fn run(&self) -> Option<Cost> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let usage = command.spawn().ok()?.wait4().ok()?;
        let cost = Cost { seconds: began.elapsed().as_secs_f64(), bytes: usage.rusage.maxrss as f64, written: None };
        let Some(output) = &self.output else { return matches!(usage.status.code(), Some(0 | 1)).then_some(cost) };
        let written = Some(output.metadata().ok()?.len() as f64);
        (std::fs::remove_file(output).is_ok() && usage.status.success()).then_some(Cost { written, ..cost })
    }
}

/// Wall time and peak resident memory.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    pub(super) bytes: f64,
    /// The size of the output in bytes, if there is one.
    pub(super) written: Option<f64>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} ms, {:.0} MB", self.seconds * 1e3, self.bytes / 1e6)
    }
}
