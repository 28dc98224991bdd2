//! `cargo xtask bench`.

mod editing;
mod growth;
mod inputs;
mod shots;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::measure::{Converter, Invocation, in_turn};
use crate::workspace;

const CONVERSIONS: [&str; 6] = [
    "triangles_500000.fbx",
    "triangles_500000.glb",
    "triangles_500000.usdc",
    "frames_6000.fbx",
    "frames_6000.glb",
    "frames_6000.usdc",
];
const BAKES: [&str; 4] =
    ["actors_1_for_10s.stride", "actors_100_for_10s.stride", "pack_rigid.stride", "pack_bending.stride"];

/// Time commands as whole processes, with their peak memory, and print Markdown tables
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask bench --peer 'assimp=assimp export {in} {out}'")]
pub(crate) struct Args {
    /// Time these files and not the generated ones. FBX, USD and .stride go to GLB, and the rest to FBX
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The ending that every FILE goes to, such as usdc
    #[arg(long, value_name = "ENDING", requires = "files")]
    to: Option<String>,

    /// Another converter, in whose command {in} and {out} stand for the files; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", value_parser = Converter::parse)]
    peer: Vec<Converter>,

    /// How many runs to take the median of
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,

    /// Only time ten times the work, in the rows that hold this text
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["files", "peer"])]
    growth: Option<String>,

    /// Only write the generated inputs, into this folder
    #[arg(long, value_name = "FOLDER", exclusive = true)]
    generate: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if let Some(folder) = &args.generate {
        return inputs::generate(folder);
    }
    let (stride, scratch) = (workspace::stride()?, tempfile::tempdir()?);
    let bench = Bench { args, stride: Converter::stride(&stride), folder: scratch.path() };
    if !args.files.is_empty() {
        return bench.compare(&args.files);
    }
    // A process of its own makes them, because Linux counts a parent's peak memory as that of its children too.
    workspace::run(Command::new(std::env::current_exe()?).args(["bench", "--generate"]).arg(bench.folder))?;
    if args.growth.is_none() {
        bench.compare(
            &CONVERSIONS
                .iter()
                .chain(&BAKES)
                .chain(&shots::BAKES)
                .map(|name| bench.folder.join(name))
                .collect::<Vec<_>>(),
        )?;
        let bake = bench.invocation(&bench.stride, &bench.folder.join(editing::LONG_FILE)).measure(args.runs.get());
        editing::run(&stride, bake.context("stride fails on the long file")?.seconds, args.runs.get())?;
    }
    growth::print(&stride, bench.folder, args.runs.get(), args.growth.as_deref().unwrap_or_default())
}

struct Bench<'a> {
    args: &'a Args,
    stride: Converter,
    folder: &'a Path,
}

impl Bench<'_> {
    /// Prints stride beside the peers, which cannot bake.
    fn compare(&self, inputs: &[PathBuf]) -> Result<()> {
        let peers = &self.args.peer;
        let names: String = peers.iter().map(|peer| format!(" {} |", peer.name)).collect();
        println!("| Input | To | stride |{names}\n|---|---|---|{}", "---|".repeat(peers.len()));
        let rivals = |input: &Path| if has_ending(input, "stride") { &[][..] } else { &peers[..] };
        let row = |input| [&self.stride].into_iter().chain(rivals(input)).map(move |it| self.invocation(it, input));
        let invocations: Vec<Invocation> = inputs.iter().map(PathBuf::as_path).flat_map(row).collect();
        let mut costs = in_turn(&invocations, self.args.runs.get()).into_iter();
        let mut ratios = vec![Vec::new(); peers.len()];
        for input in inputs {
            let own = costs.next().flatten().with_context(|| format!("stride fails on {}", input.display()))?;
            print!("| {} | {} | {own} |", input.file_name().unwrap_or_default().display(), self.target(input));
            for (cost, ratios) in costs.by_ref().take(rivals(input).len()).zip(&mut ratios) {
                ratios.extend(cost.map(|cost| cost.seconds / own.seconds));
                print!(" {} |", cost.map_or("failed".into(), |cost| cost.to_string()));
            }
            println!();
        }
        for (peer, ratios) in peers.iter().zip(ratios).filter(|(_, ratios)| !ratios.is_empty()) {
            let mean = libm::pow(ratios.iter().product(), 1.0 / ratios.len() as f64);
            println!("\n{} takes {mean:.2} times as long, in the geometric mean of {} cases.", peer.name, ratios.len());
        }
        Ok(())
    }

    fn invocation(&self, converter: &Converter, input: &Path) -> Invocation {
        converter.of(input, &self.folder.join("output").with_extension(self.target(input)))
    }

    fn target(&self, input: &Path) -> &str {
        let to_glb = ["fbx", "stride", "usd", "usda", "usdc", "usdz"].iter().any(|ending| has_ending(input, ending));
        self.args.to.as_deref().unwrap_or(if to_glb { "glb" } else { "fbx" })
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}
