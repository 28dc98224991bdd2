//! `stride clean`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use stride_engine::clean::{Clean, CleanReport, CleanedClip, Cleaning};
use stride_host::Result;

use crate::app::{App, Outcome};
use crate::conversion::{self, ConversionFlags, DestinationFlags, Remarks};

const EXAMPLES: &str = "\
Examples:
  stride clean capture.bvh -o capture.fbx
  stride clean captures -o clean/ --to glb --trim
  stride clean walk.fbx -o planted.fbx --no-smooth";

/// Take spikes, jitter, a wandering floor, drift and foot slide out of captured motion
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("target").args(["output", "to"]).multiple(true).required(true))]
pub(crate) struct Args {
    /// Files, or folders to search for files of any format
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    destination: DestinationFlags,

    /// Leave spikes and jitter
    #[arg(long)]
    no_smooth: bool,

    /// Leave the floor, the root and the feet
    #[arg(long)]
    no_plant: bool,

    #[command(flatten)]
    conversion: ConversionFlags,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let plan = args.destination.destination().plan(&args.files, &|ending| app.reads(ending), app)?;
    let cleaning = Cleaning { smooth: !args.no_smooth, plant: !args.no_plant };
    let mut conversion = args.conversion.conversion(Clean { clips: Vec::new(), cleaning });
    conversion.operation.clips = std::mem::take(&mut conversion.edits.clips);
    conversion::run(&plan, &conversion, app).0
}

impl Remarks for CleanReport {
    fn lines(&self, output: &Path) -> String {
        self.clips.iter().map(|clip| format!("{}: {:?}: {}\n", output.display(), clip.name, in_words(clip))).collect()
    }
}

fn in_words(clip: &CleanedClip) -> String {
    /// Less than this, in metres, is not worth telling.
    const LEAST: f64 = 5e-5;
    let mm = |metres: f64| format!("{:.1} mm", 1000.0 * metres);
    let ([before, after], plural) = (clip.slide, if clip.spikes == 1 { "" } else { "s" });
    let changes = [
        (clip.worst_spike, format!("{} spike{plural} of up to {}", clip.spikes, mm(clip.worst_spike))),
        (clip.jitter, format!("jitter of {}", mm(clip.jitter))),
        (clip.floor, format!("floor off by {}", mm(clip.floor))),
        (clip.drift, format!("drift of {}", mm(clip.drift))),
        ((before - after).abs(), format!("foot slide from {} to {}", mm(before), mm(after))),
    ];
    let told: Vec<String> =
        changes.into_iter().filter(|(amount, _)| *amount >= LEAST).map(|(_, words)| words).collect();
    if told.is_empty() { "nothing to clean".into() } else { told.join(", ") }
}
