//! `stride check`.

use std::path::{Path, PathBuf};

use serde_json::json;
use stride_host::{Diagnostic, Result, nearest};
use stride_review::check::Check;
use stride_scene::{Clip, Scene};

use crate::context::{Context, Outcome};
use crate::sources::{self, Source};

/// Find errors in files, and faults in their motion: sliding, sinking, wheel slip, pops, over-extension, seams and
/// volume drift
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if there is a fault, and with 2 if a file has an error.\n\nExamples:
  stride check walk.stride
  stride check hero.fbx --clip Walk --clip Run")]
pub(crate) struct Args {
    /// Any files that stride reads, or folders to search for them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Measure only this clip; may be repeated
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let (mut outcome, mut reports) = (Outcome::Done, Vec::new());
    for Source { path: file, .. } in &sources::find(&args.files, &|ending| is_readable(context, ending), None)? {
        let checked = measure(file, &args.clips, context).map(|check| {
            let (verdict, outcome) = match check.faults.len() {
                0 => ("no faults".into(), Outcome::Done),
                1 => ("1 fault".into(), Outcome::Failed),
                faults => (format!("{faults} faults"), Outcome::Failed),
            };
            context.console.print(&format!("{check}{}: {verdict}\n", file.display()));
            reports.push(json!({ "file": file.to_string_lossy(), "actors": check.actors, "faults": check.faults }));
            outcome
        });
        outcome = outcome.max(context.console.settle(checked));
    }
    context.console.field("files", &reports);
    Ok(outcome)
}

fn measure(file: &Path, wanted: &[String], context: &Context) -> Result<Check> {
    let scene = context.load(file)?;
    if let Some(unknown) = wanted.iter().find(|name| scene.clips.iter().all(|clip| clip.name != **name)) {
        return Err(unknown_clip(&scene, unknown).in_file(file).into());
    }
    let is_wanted = |clip: &&Clip| wanted.is_empty() || wanted.contains(&clip.name);
    Ok(Check::of(&scene, scene.clips.iter().filter(is_wanted)))
}

fn unknown_clip(scene: &Scene, name: &str) -> Diagnostic {
    let names = || scene.clips.iter().map(|clip| clip.name.as_str());
    let close = nearest(name, names()).or_else(|| names().find(|known| known.contains(name)));
    let hint = close.map_or("`stride inspect` lists its clips".into(), |close| format!("this file has '{close}'"));
    Diagnostic::error(format!("unknown clip '{name}'")).hint(hint)
}

/// Whether some format, built in or a plugin, reads files with this ending.
pub(super) fn is_readable(context: &Context, ending: &str) -> bool {
    context.host.format_for(Path::new(&format!("*.{ending}"))).is_ok_and(|format| format.info().reads)
}
