//! `cargo xtask bench`.

mod inputs;
mod measure;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::measure::{Converter, Cost};
use crate::workspace;

const CONVERSIONS: [&str; 4] = ["triangles_500000.fbx", "triangles_500000.glb", "frames_6000.fbx", "frames_6000.glb"];
const BAKES: [&str; 2] = ["actors_1_for_10s.stride", "actors_100_for_10s.stride"];
/// Each input with one that is ten times the size.
const TENFOLD: [(&str, &str); 6] = [
    ("actors_100_for_10s.stride", "actors_1000_for_10s.stride"),
    ("actors_100_for_10s.stride", "actors_100_for_100s.stride"),
    ("triangles_50000.fbx", "triangles_500000.fbx"),
    ("triangles_50000.glb", "triangles_500000.glb"),
    ("frames_600.fbx", "frames_6000.fbx"),
    ("frames_600.glb", "frames_6000.glb"),
];

/// Time baking and converting as whole processes, with their peak memory, and print Markdown tables
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask bench --peer 'assimp=assimp export {in} {out}'")]
pub(crate) struct Args {
    /// Time these files and not the generated ones. FBX and .stride go to GLB, and the rest to FBX
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Another converter, in whose command {in} and {out} stand for the files; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", value_parser = Converter::parse)]
    peer: Vec<Converter>,

    /// How many runs to take the median of
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,

    /// Only write the generated inputs, into this folder
    #[arg(long, value_name = "FOLDER", exclusive = true)]
    generate: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if let Some(folder) = &args.generate {
        return inputs::generate(folder);
    }
    let (stride, scratch) = (Converter::stride(&workspace::stride()?), tempfile::tempdir()?);
    let bench = Bench { args, stride, folder: scratch.path() };
    if !args.files.is_empty() {
        return bench.compare(&args.files);
    }
    // A process of its own makes them, because Linux counts a parent's peak memory as that of its children too.
    workspace::run(Command::new(std::env::current_exe()?).args(["bench", "--generate"]).arg(bench.folder))?;
    bench.compare(&CONVERSIONS.iter().chain(&BAKES).map(|name| bench.folder.join(name)).collect::<Vec<_>>())?;
    bench.scale()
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
        let mut ratios = vec![Vec::new(); peers.len()];
        for input in inputs {
            let own = self.own(input)?;
            print!("| {} | {} | {own} |", input.file_name().unwrap_or_default().display(), target(input));
            for (peer, ratios) in peers.iter().zip(&mut ratios) {
                let cost = (!has_ending(input, "stride")).then(|| self.measure(peer, input));
                ratios.extend(cost.flatten().map(|cost| cost.seconds / own.seconds));
                print!(
                    " {} |",
                    cost.map_or_else(String::new, |cost| cost.map_or("failed".into(), |cost| cost.to_string()))
                );
            }
            println!();
        }
        for (peer, ratios) in peers.iter().zip(ratios).filter(|(_, ratios)| !ratios.is_empty()) {
            let mean = libm::pow(ratios.iter().product(), 1.0 / ratios.len() as f64);
            println!("\n{} takes {mean:.2} times as long, in the geometric mean of {} cases.", peer.name, ratios.len());
        }
        Ok(())
    }

    /// Prints what ten times the input costs.
    fn scale(&self) -> Result<()> {
        println!("\n| Input | Cost | Ten times the input | Cost | Time | Memory |\n|---|---|---|---|---|---|");
        for (small, large) in TENFOLD {
            let (less, more) = (self.own(&self.folder.join(small))?, self.own(&self.folder.join(large))?);
            let (time, memory) = (more.seconds / less.seconds, more.bytes / less.bytes);
            println!("| {small} | {less} | {large} | {more} | {time:.1}× | {memory:.1}× |");
        }
        Ok(())
    }

    fn own(&self, input: &Path) -> Result<Cost> {
        self.measure(&self.stride, input).with_context(|| format!("stride fails on {}", input.display()))
    }

    fn measure(&self, converter: &Converter, input: &Path) -> Option<Cost> {
        converter.measure(input, &self.folder.join("output").with_extension(target(input)), self.args.runs.get())
    }
}

fn target(input: &Path) -> &'static str {
    if has_ending(input, "fbx") || has_ending(input, "stride") { "glb" } else { "fbx" }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}
