//! The flags that say what a preview shows.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stride_engine::edit::find_clips;
use stride_review::picture::{Choice, Follow, PictureKind, PictureOptions, View};
use stride_scene::Scene;

use crate::quantity::{positive, time};

#[derive(clap::Args)]
#[command(next_help_heading = "What to show")]
pub(super) struct LookArgs {
    /// The clip to play, by name or by number from 1 [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Show only this actor, or this node and those below it
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Where to look from, relative to the heading; a list gives several views
    #[arg(long, value_delimiter = ',', value_parser = choice::<View>())]
    view: Vec<View>,
    /// A camera of the scene, by name or by number from 1; or `follow` to move and turn with the actor, `track` to
    /// only move with it, or `fixed` to take in the whole path
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// The first time shown
    #[arg(long, value_name = "SECONDS", value_parser = time)]
    from: Option<f64>,
    /// The last time shown
    #[arg(long, value_name = "SECONDS", value_parser = time)]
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
    #[arg(long, value_name = "PIXELS", value_parser = positive)]
    scale: Option<f64>,
    /// Lay the frames of a .png over each other
    #[arg(long)]
    pub(super) onion: bool,
    /// Frame the picture to suit another version of the file too, so that pictures of the two line up
    #[arg(long, value_name = "FILE")]
    pub(super) beside: Option<PathBuf>,
    /// Show another file next to this one, at the same times and the same apparent size
    #[arg(long, value_name = "FILE", conflicts_with = "beside")]
    pub(super) with: Option<PathBuf>,
    /// Draw the bones over the meshes
    #[arg(long)]
    skeleton: bool,
    /// Leave out the times and the caption
    #[arg(long)]
    no_labels: bool,
}

impl LookArgs {
    /// What to show of a scene. Of several clips that the pattern finds, it is the first.
    pub(super) fn options(&self, scene: &Scene) -> stride_host::Result<PictureOptions> {
        let &Self { from, to, frames, columns, size, scale, skeleton, no_labels: plain, .. } = self;
        let clip = self.clip.as_ref().map(|pattern| find_clips(&scene.clips, pattern)).transpose()?;
        let (clip, actor, views) = (clip.map(|found| found[0]), self.actor.clone(), self.view.clone());
        let (camera, through) = (self.follow(), self.through().map(str::to_owned));
        Ok(PictureOptions {
            clip,
            actor,
            views,
            camera,
            through,
            from,
            to,
            frames,
            columns,
            size,
            scale,
            skeleton,
            plain,
        })
    }

    fn follow(&self) -> Option<Follow> {
        Follow::ALL.iter().find(|(name, _)| self.camera.as_deref() == Some(name)).map(|(_, follow)| *follow)
    }

    /// The camera of the scene that is named.
    fn through(&self) -> Option<&str> {
        self.camera.as_deref().filter(|_| self.follow().is_none())
    }

    /// The flags that were given, but mean nothing for this kind of picture or, with none, for the page.
    pub(super) fn unused(&self, kind: Option<PictureKind>) -> impl Iterator<Item = &'static str> {
        let (is_picture, is_chart) = (kind.is_some(), kind == Some(PictureKind::Chart));
        let has_frames = is_picture && !is_chart;
        let is_free = self.through().is_none();
        let flags = [
            ("--view", !self.view.is_empty(), has_frames && is_free),
            ("--camera", self.camera.is_some(), has_frames || !is_picture && !is_free),
            ("--from", self.from.is_some(), is_picture),
            ("--to", self.to.is_some(), is_picture),
            ("--frames", self.frames.is_some(), has_frames),
            ("--columns", self.columns.is_some(), kind == Some(PictureKind::Sheet)),
            ("--size", self.size.is_some(), has_frames),
            ("--scale", self.scale.is_some(), is_chart || is_picture && is_free),
            ("--onion", self.onion, kind == Some(PictureKind::Onion)),
            ("--beside", self.beside.is_some(), is_picture),
            ("--with", self.with.is_some(), !is_chart),
            ("--skeleton", self.skeleton, !is_chart),
            ("--no-labels", self.no_labels, has_frames),
        ];
        flags.into_iter().filter(|&(_, given, applies)| given && !applies).map(|(flag, ..)| flag)
    }
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let named = |name: String| T::ALL.iter().find(|(known, _)| *known == name).map(|(_, choice)| *choice);
    PossibleValuesParser::new(T::ALL.iter().map(|(name, _)| *name)).try_map(move |name| named(name).ok_or("unknown"))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    sides.map(<[u32; 2]>::from).ok_or("expected a width and a height, such as 480x360")
}
