//! What ten times the work costs, along each axis on which work can grow.

use std::path::Path;

use anyhow::{Result, bail};

use crate::measure::{Invocation, in_turn};

/// What grows, its smaller count, and stride's arguments, in which `N` stands for the count. A first word that ends
/// with a slash is the folder to run in.
const AXES: &[(&str, usize, &str)] = &[
    ("actors that step", 100, "bake actors_N_for_10s.stride -o out.glb"),
    ("actors that step", 100, "bake actors_N_for_10s.stride -o out.fbx"),
    ("actors that avoid", 1_000, "bake throng_N_avoiding.stride -o out.glb"),
    ("seconds of them", 10, "bake actors_100_for_Ns.stride -o out.glb"),
    ("scenes with an actor each", 100, "bake scenes_N.stride -o out.glb"),
    ("triangles", 50_000, "convert triangles_N.fbx -o out.glb"),
    ("triangles", 50_000, "convert triangles_N.glb -o out.fbx"),
    ("frames", 600, "convert frames_N.fbx -o out.glb"),
    ("frames", 600, "convert frames_N.glb -o out.fbx"),
    ("triangles", 50_000, "convert triangles_N.glb -o out.usdc"),
    ("triangles", 50_000, "convert triangles_N.usdc -o out.glb"),
    ("triangles", 50_000, "convert triangles_N.glb -o out.usda"),
    ("triangles", 50_000, "convert triangles_N.usda -o out.glb"),
    ("frames", 600, "convert frames_N.glb -o out.usdc"),
    ("frames", 600, "convert frames_N.usdc -o out.glb"),
    ("frames", 600, "convert frames_N.glb -o out.usda"),
    ("frames", 600, "convert frames_N.usda -o out.glb"),
    ("actors that step", 100, "convert actors_N_for_10s.glb -o out.usdc"),
    ("actors that step", 100, "convert actors_N_for_10s.usdc -o out.glb"),
    ("objects with a clip each", 300, "convert clips_N.glb -o out.usdc"),
    ("objects with a clip each", 300, "convert clips_N.usdc -o out.glb"),
    ("seconds of a take", 60, "retarget stroll_N.glb --onto ogre.glb -o out.glb"),
    ("seconds of a take", 60, "clean stroll_N.glb -o out.glb"),
    ("seconds of a take", 60, "convert stroll_N.glb -o out.glb --mirror --find-loop --in-place"),
    ("takes", 100, "retarget strolls_N --onto ogre.glb -o batch --to glb"),
    ("actors that step", 100, "check actors_N_for_10s.glb"),
    ("moving objects", 1_000, "inspect movers_N.glb"),
    ("moving objects", 1_000, "check movers_N.glb"),
    ("moving objects", 1_000, "snapshot --stdout movers_N.glb"),
    ("moving objects", 1_000, "preview movers_N.glb -o out.svg"),
    ("objects with a clip each", 300, "inspect clips_N.glb"),
    ("objects with a clip each", 300, "check clips_N.glb"),
    ("objects with a clip each", 300, "snapshot --stdout clips_N.glb"),
    ("objects with a clip each", 300, "diff clips_N.glb clips_N.glb"),
    ("objects with a clip each", 300, "convert clips_N.glb -o out.glb --verify"),
    ("untouched files", 100, "repository_N/ review"),
];

/// Prints a row for each axis whose words hold `filter`. `folder` holds the generated inputs.
pub(super) fn print(stride: &Path, folder: &Path, runs: usize, filter: &str) -> Result<()> {
    println!("\n| Ten times the | Command | From | To | Time | Memory | Output |\n|---|---|---|---|---|---|---|");
    for (what, count, line) in AXES.iter().filter(|(what, _, line)| what.contains(filter) || line.contains(filter)) {
        let sizes =
            [*count, 10 * count].map(|count| invocation(stride, folder, &line.replace('N', &count.to_string())));
        let [Some(less), Some(more)] = in_turn(&sizes, runs)[..] else { bail!("`stride {line}` fails") };
        let (time, memory) = (more.seconds / less.seconds, more.bytes / less.bytes);
        let output =
            more.written.zip(less.written).map_or_else(String::new, |(more, less)| format!("{:.1}×", more / less));
        println!("| {count} {what} | `{line}` | {less} | {more} | {time:.1}× | {memory:.1}× | {output} |");
    }
    Ok(())
}

fn invocation(stride: &Path, folder: &Path, line: &str) -> Invocation {
    let (below, arguments) = line.split_once("/ ").unwrap_or(("", line));
    let (arguments, folder): (Vec<String>, _) = (arguments.split(' ').map(String::from).collect(), folder.join(below));
    let output = arguments.iter().find(|word| word.starts_with("out.")).map(|name| folder.join(name));
    Invocation { program: stride.into(), arguments, folder, output }
}
