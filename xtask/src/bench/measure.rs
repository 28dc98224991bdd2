//! Timing whole processes.

use std::fmt;
use std::path::Path;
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

    /// The median time and the greatest memory of some runs, after one that warms the caches. None if any fails.
    pub(super) fn measure(&self, input: &Path, output: &Path, runs: usize) -> Option<Cost> {
        self.run(input, output)?;
        let mut costs: Vec<Cost> = (0..runs).map(|_| self.run(input, output)).collect::<Option<_>>()?;
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Some(Cost { seconds: costs[runs / 2].seconds, bytes: costs.iter().map(|cost| cost.bytes).fold(0.0, f64::max) })
    }

    fn run(&self, input: &Path, output: &Path) -> Option<Cost> {
        let fill =
            |word: &String| word.replace("{in}", &input.to_string_lossy()).replace("{out}", &output.to_string_lossy());
        let mut command = Command::new(&self.words[0]);
        command.args(self.words[1..].iter().map(fill)).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let began = Instant::now();
        let usage = command.spawn().ok()?.wait4().ok()?;
        let cost = Cost { seconds: began.elapsed().as_secs_f64(), bytes: usage.rusage.maxrss as f64 };
        // Removing the output also proves that there was one.
        (std::fs::remove_file(output).is_ok() && usage.status.success()).then_some(cost)
    }
}

/// Wall time and peak resident memory.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    pub(super) bytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} ms, {:.0} MB", self.seconds * 1e3, self.bytes / 1e6)
    }
}
