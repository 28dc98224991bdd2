//! `cargo xtask crowd`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::measure::{Cost, Invocation};
use crate::slide::Footwork;
use crate::workspace;

/// The feet of a larger crowd are not measured, as that takes far longer than its bake and tells no more.
const MOST_CHECKED: usize = 100;

/// Time a crowd of one character walking over hills, beside Blender, and measure their feet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask crowd hero.glb Walk --speed 1.1 --blender 'blender -b -P {script} --'")]
pub(crate) struct Args {
    /// A rigged character, as glTF
    character: PathBuf,

    /// The name of its walk
    clip: String,

    /// The sizes of the crowd
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "1,100")]
    actors: Vec<usize>,

    /// How many of stride's runs to take the median of. Blender has one
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,

    /// A command that runs the Python file {script} in Blender, with arguments after it
    #[arg(long, value_name = "COMMAND", requires = "speed")]
    blender: Option<String>,

    /// The clip's own speed in metres a second, which Blender must be told. Try a few, and keep the one that slides least
    #[arg(long, requires = "blender")]
    speed: Option<f64>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (stride, scratch) = (workspace::stride()?, tempfile::tempdir()?);
    let character = std::path::absolute(&args.character)?.display().to_string();
    let output = scratch.path().join("crowd.glb");
    let invocation = |program: PathBuf, mut arguments: Vec<String>| {
        arguments.push(output.display().to_string());
        Invocation { program, arguments, folder: ".".into(), output: Some(output.clone()) }
    };
    let print = |actors: usize, by: &str, cost: Cost| {
        let footwork = if actors <= MOST_CHECKED { Footwork::of(&stride, &output)? } else { None };
        println!("| {actors} | {by} | {cost} | {} |", footwork.map_or("|".into(), |footwork| footwork.to_string()));
        anyhow::Ok(())
    };

    println!("| Actors | By | Time and memory | Slide | Sinking |\n|---|---|---|---|---|");
    for &actors in &args.actors {
        let variables = [format!("character={character}"), format!("clip={}", args.clip), format!("count={actors}")];
        let sets = variables.map(|variable| format!("--set={variable}"));
        let bake =
            invocation(stride.clone(), [&["bake".into(), source("crowd.stride")], &sets[..], &["-o".into()]].concat());
        // Timing leaves no output, so a crowd whose feet are measured is baked once more.
        let own = bake.measure(args.runs.get()).filter(|_| actors > MOST_CHECKED || bake.run().is_some());
        let own = own.context("stride cannot bake the crowd")?;
        print(actors, "stride", own)?;

        let Some((command, speed)) = args.blender.as_ref().zip(args.speed) else { continue };
        let words = shlex::split(command).context("the quotes in --blender do not match")?;
        let mut words = words.iter().map(|word| word.replace("{script}", &source("in_blender.py")));
        let program = words.next().context("--blender names no program")?.into();
        let arguments = words.chain([character.clone(), args.clip.clone(), speed.to_string(), actors.to_string()]);
        let cost = invocation(program, arguments.collect()).run().context("Blender cannot bake the crowd")?;
        print(actors, &format!("Blender, in {:.0} times as long", cost.seconds / own.seconds), cost)?;
    }
    Ok(())
}

fn source(name: &str) -> String {
    workspace::root().join("xtask/src/crowd").join(name).display().to_string()
}
