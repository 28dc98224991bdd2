//! The flags that say where outputs go, and what is done on the way.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;

use stride_engine::convert::{Conversion, Destination};
use stride_engine::edit::{Edits, Moment, RootMotion};
use stride_engine::verify::Allowance;

use crate::quantity::{length, positive, range};
use crate::settings::assignment;

#[derive(clap::Args)]
pub(crate) struct DestinationFlags {
    /// The file to write, whose ending picks the format, or a folder [default: beside each input]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// The ending of the files to write, where OUT is not a file [default: glb]
    #[arg(long, value_name = "ENDING")]
    to: Option<String>,
}

impl DestinationFlags {
    pub(crate) fn destination(&self) -> Destination {
        Destination { output: self.output.clone(), to: self.to.clone() }
    }
}

#[derive(clap::Args)]
pub(crate) struct ConversionFlags {
    /// Make every warning an error, so that nothing is dropped or approximated
    #[arg(long)]
    strict: bool,

    /// Read each output back and print the worst pose error; fail above MOST [default: 0.2% of the model's size]
    #[arg(long, value_name = "MOST", value_parser = length, require_equals = true)]
    verify: Option<Option<f64>>,

    /// Write the files that each output depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,

    /// Also write OUT.import, the settings with which Godot 4 keeps every key and loop
    #[arg(long)]
    godot: bool,

    #[command(flatten)]
    edits: EditFlags,
}

impl ConversionFlags {
    pub(crate) fn conversion<O>(&self, operation: O) -> Conversion<O> {
        let verify = self.verify.map(|most| most.map_or(Allowance::Usual, Allowance::Length));
        Conversion {
            operation,
            edits: self.edits.edits(),
            strict: self.strict,
            verify,
            depfile: self.depfile.clone(),
            godot: self.godot,
        }
    }
}

#[derive(clap::Args)]
struct EditFlags {
    /// Keep only this clip: a name, a pattern with *, or a number from 1; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Edits")]
    clip: Vec<String>,

    /// Rename a clip; {file} in NEW is the input's name without its ending
    #[arg(long, value_name = "OLD=NEW", value_parser = assignment, help_heading = "Edits")]
    rename_clip: Vec<(String, String)>,

    /// Keep only this part, from time 0: 2s..9s, 60f..270f, or with one end left out
    #[arg(long, value_name = "RANGE", value_parser = range, help_heading = "Edits")]
    range: Option<Range<Moment>>,

    /// Make a clip of this part; may be repeated
    #[arg(long, value_name = "NAME=RANGE", value_parser = part, conflicts_with = "range", help_heading = "Edits")]
    split: Vec<(String, Range<Moment>)>,

    /// Drop the time at either end in which nothing moves
    #[arg(long, help_heading = "Edits")]
    trim: bool,

    /// Swap left and right
    #[arg(long, help_heading = "Edits")]
    mirror: bool,

    /// Close the seam, in pose and in speed, with planted feet kept still
    #[arg(long = "loop", help_heading = "Edits")]
    close_loop: bool,

    /// Cut out the best single cycle, and close it
    #[arg(long, help_heading = "Edits")]
    find_loop: bool,

    /// Take the travel and the turning out, and keep the sway
    #[arg(long, help_heading = "Edits")]
    in_place: bool,

    /// Put the travel on the root, smoothed and on the ground; a skeleton with no root is given one
    #[arg(long, value_name = "BONE", require_equals = true, conflicts_with = "in_place", help_heading = "Edits")]
    root_motion: Option<Option<String>>,

    /// Leave out meshes, materials and textures
    #[arg(long, help_heading = "Edits")]
    animation_only: bool,

    /// Multiply every length, leaving no scale on any node
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = "Edits")]
    scale: Option<f64>,

    /// Key every clip again at this many frames a second
    #[arg(long, value_name = "RATE", value_parser = rate, help_heading = "Edits")]
    fps: Option<f64>,

    /// Keep only this many joints for each vertex; many engines read 4
    #[arg(long, value_name = "N", help_heading = "Edits")]
    max_influences: Option<NonZeroUsize>,

    /// Drop keys, moving no joint or vertex by more than this length, such as 1mm
    #[arg(long, value_name = "ERROR", value_parser = length, help_heading = "Edits")]
    reduce: Option<f64>,
}

impl EditFlags {
    fn edits(&self) -> Edits {
        Edits {
            clips: self.clip.clone(),
            renames: self.rename_clip.clone(),
            range: self.range.clone(),
            splits: self.split.clone(),
            trim: self.trim,
            mirror: self.mirror,
            find_loop: self.find_loop,
            close_loop: self.close_loop,
            root_motion: match &self.root_motion {
                Some(bone) => RootMotion::OnRoot(bone.clone()),
                None if self.in_place => RootMotion::InPlace,
                None => RootMotion::Unchanged,
            },
            scale: self.scale,
            animation_only: self.animation_only,
            fps: self.fps,
            max_influences: self.max_influences,
            reduce: self.reduce,
        }
    }
}

fn rate(text: &str) -> Result<f64, String> {
    positive(text).and_then(|rate| if rate >= 1.0 { Ok(rate) } else { Err("it must be at least 1".into()) })
}

fn part(text: &str) -> Result<(String, Range<Moment>), String> {
    assignment(text).and_then(|(name, part)| Ok((name, range(&part)?)))
}
