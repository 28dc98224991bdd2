//! `stride preview`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stride_host::{Diagnostic, Result};
use stride_review::picture::{self, Choice, Follow, Kind, Options, View};

use crate::context::{Context, Outcome};

/// Draw a file as a contact sheet, a GIF, a chart or a web page
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Any file that stride reads
    file: PathBuf,
    /// A .png, .gif, .svg or .html file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Lay the frames of a .png over each other
    #[arg(long)]
    onion: bool,
    #[command(flatten)]
    look: Look,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to show")]
struct Look {
    /// The clip to play [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Show only this actor, or this node and those below it
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Where to look from, relative to the heading; a list gives several views
    #[arg(long, value_delimiter = ',', value_parser = choice::<View>())]
    view: Vec<View>,
    /// Move and turn with the actor, only move with it, or take in the whole path
    #[arg(long, value_parser = choice::<Follow>())]
    camera: Option<Follow>,
    /// The first time shown
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    from: Option<f64>,
    /// The last time shown
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    to: Option<f64>,
    /// How many moments to show [default: 12, or 25 a second in a .gif]
    #[arg(long, value_name = "COUNT")]
    frames: Option<usize>,
    /// How many frames stand in a row of a contact sheet
    #[arg(long, value_name = "COUNT")]
    columns: Option<usize>,
    /// The size of one frame in pixels, such as 480x360
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Pixels to a metre [default: as many as fit]
    #[arg(long, value_name = "PIXELS")]
    scale: Option<f64>,
    /// Draw the bones over the meshes
    #[arg(long)]
    skeleton: bool,
    /// Leave out the times and the caption
    #[arg(long)]
    no_labels: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let kind = match args.output.extension().and_then(|ending| ending.to_str()) {
        Some("gif") => Kind::Animation,
        _ if args.onion => Kind::Onion,
        _ => Kind::Sheet,
    };
    let scene = context.load(&args.file)?;
    let refused = |error: picture::Error| Diagnostic {
        hints: error.hint.into_iter().collect(),
        ..Diagnostic::error(error.message).in_file(&args.file)
    };
    context.save(&args.output, picture::draw(&scene, kind, &args.look.options()).map_err(refused)?)?;
    Ok(Outcome::Done)
}

impl Look {
    fn options(&self) -> Options {
        let &Self { camera, from, to, frames, columns, size, scale, skeleton, no_labels: plain, .. } = self;
        let (clip, actor, views) = (self.clip.clone(), self.actor.clone(), self.view.clone());
        Options { clip, actor, views, camera, from, to, frames, columns, size, scale, skeleton, plain }
    }
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let named = |name: String| T::ALL.iter().find(|(known, _)| *known == name).map(|(_, choice)| *choice);
    PossibleValuesParser::new(T::ALL.iter().map(|(name, _)| *name)).try_map(move |name| named(name).ok_or("unknown"))
}

/// Takes `1.5s` too, as times are written in `.stride` files.
fn seconds(text: &str) -> Result<f64, &'static str> {
    text.strip_suffix('s').unwrap_or(text).trim().parse().map_err(|_| "expected seconds, such as 1.5")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    sides.map(<[u32; 2]>::from).ok_or("expected a width and a height, such as 480x360")
}
