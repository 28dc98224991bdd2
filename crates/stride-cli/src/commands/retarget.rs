//! `stride retarget`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use stride_engine::convert::{Operation, Task};
use stride_engine::retarget::{MapSource, Retarget, RetargetReport, map_text};
use stride_engine::sources;
use stride_host::{Job, Result};
use stride_scene::Scene;

use crate::app::{App, Outcome};
use crate::conversion::{self, ConversionFlags, DestinationFlags, Remarks};

const EXAMPLES: &str = "\
Examples:
  stride retarget Walking.fbx Jump.fbx dance.bvh --onto hero.glb -o hero-animated.glb
  stride retarget downloads --onto hero.fbx -o hero.glb --in-place
  stride retarget mocap --onto hero.glb -o clips/ --animation-only
  stride retarget dance.bvh --onto hero.glb --show-map > bones.map";

/// Put the clips of any files on a character, with no bone map
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("target").args(["output", "to", "show_map"]).multiple(true).required(true))]
pub(crate) struct Args {
    /// Files with clips, or folders to search for them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The character, which comes back unchanged but for its clips
    #[arg(long, value_name = "RIG")]
    onto: PathBuf,

    #[command(flatten)]
    destination: DestinationFlags,

    /// Keep the character's own clips too
    #[arg(long)]
    keep_clips: bool,

    /// Leave feet and hands where the rotations alone put them
    #[arg(long)]
    no_plant: bool,

    /// Print the pairs of bones, as a map file; with no OUT, do only that
    #[arg(long)]
    show_map: bool,

    /// A map file, or one pair FROM=TO, to overrule what is found; an empty TO drops a bone; may be repeated
    #[arg(long, value_name = "FILE|FROM=TO")]
    map: Vec<String>,

    #[command(flatten)]
    conversion: ConversionFlags,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let source = |text: &String| match text.contains('=') && !Path::new(text).is_file() {
        true => MapSource::Line(text.clone()),
        false => MapSource::File(text.into()),
    };
    let (onto, map) = (args.onto.clone(), args.map.iter().map(source).collect());
    let retarget = Retarget { onto, clips: Vec::new(), keep_clips: args.keep_clips, no_plant: args.no_plant, map };
    let mut conversion = args.conversion.conversion(Shown { retarget, show_map: args.show_map });
    conversion.operation.retarget.clips = std::mem::take(&mut conversion.edits.clips);

    let (destination, wanted) = (args.destination.destination(), |ending: &str| app.reads(ending));
    if destination.output.is_some() || destination.to.is_some() {
        return conversion::run(&destination.plan_merging(&args.files, &wanted, app)?, &conversion, app).0;
    }
    let inputs = sources::find(&args.files, &wanted, None)?.into_iter().map(|found| found.path).collect();
    let job = app.job();
    let made = conversion.operation.make(&Task { inputs, output: PathBuf::new() }, &job);
    app.console.diagnostics(&job.take_warnings());
    let (_, told) = made?;
    app.console.field("clips", &told.report.clips);
    app.console.print(&map_text(&told.report));
    Ok(Outcome::Done)
}

/// The operation, with whether its report is to be printed.
struct Shown {
    retarget: Retarget,
    show_map: bool,
}

#[derive(serde::Serialize)]
struct Told {
    #[serde(flatten)]
    report: RetargetReport,
    #[serde(skip)]
    show_map: bool,
}

impl Operation for Shown {
    type Report = Told;

    fn make(&self, task: &Task, job: &Job) -> Result<(Scene, Told)> {
        self.retarget.make(task, job).map(|(scene, report)| (scene, Told { report, show_map: self.show_map }))
    }
}

impl Remarks for Told {
    fn lines(&self, _: &Path) -> String {
        if self.show_map { map_text(&self.report) } else { String::new() }
    }
}
