//! What can be asked of a picture, and why it may be refused.

use std::ops::RangeInclusive;

use stride_scene::{Clip, Scene};

/// A kind of picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureKind {
    /// A PNG of frames in rows.
    Sheet,
    /// A PNG of frames laid over each other.
    Onion,
    /// A GIF.
    Animation,
    /// An SVG of the path, the gait, the speed and heights.
    Chart,
}

/// What to show, and how. Whatever is left out is chosen to suit the scene and the [`PictureKind`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PictureOptions {
    /// The clip's index; by default the first.
    pub clip: Option<usize>,
    /// The name of the only actor, or other node, to show.
    pub actor: Option<String>,
    /// Where to look from. Each view gets its own part of the picture.
    pub views: Vec<View>,
    /// How the camera moves.
    pub camera: Option<Follow>,
    /// The name or the number of a camera of the scene, to look through in place of `views` and `camera`.
    pub through: Option<String>,
    /// The first time shown, in seconds.
    pub from: Option<f64>,
    /// The last time shown.
    pub to: Option<f64>,
    /// How many moments are shown.
    pub frames: Option<usize>,
    /// How many frames stand in a row of a sheet.
    pub columns: Option<usize>,
    /// The width and height of one frame, in pixels.
    pub size: Option<[u32; 2]>,
    /// Pixels to a metre.
    pub scale: Option<f64>,
    /// Draws the bones over the meshes.
    pub skeleton: bool,
    /// Leaves out all text.
    pub plain: bool,
}

impl PictureOptions {
    /// None for a scene with no clips, which is shown at rest.
    pub(super) fn clip_of<'a>(&self, scene: &'a Scene) -> Option<&'a Clip> {
        scene.clips.get(self.clip.unwrap_or(0))
    }

    pub(super) fn check(&self) -> Result<(), PictureError> {
        for (name, count) in [("the number of frames", self.frames), ("the number of columns", self.columns)] {
            within(name, count.map(|count| count as f64), 1.0..=10_000.0)?;
        }
        for side in self.size.into_iter().flatten() {
            within("each side of a frame", Some(side.into()), 16.0..=4096.0)?;
        }
        within("the scale", self.scale, 0.001..=1e6)
    }
}

pub(super) fn within(name: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<(), PictureError> {
    match value {
        Some(value) if !range.contains(&value) => {
            Err(PictureError::new(format!("{name} must be from {} to {}, not {value}", range.start(), range.end())))
        }
        _ => Ok(()),
    }
}

/// One of a few things that users choose by name.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each, with its name.
    const ALL: &[(&str, Self)];

    /// What users call it.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, choice)| *choice == self).map_or("", |(name, _)| name)
    }
}

/// Where the camera stands, relative to the way that the subject faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// On its right, so that it walks from left to right.
    Side,
    /// On its left.
    Left,
    /// Ahead of it.
    Front,
    /// Behind it.
    Back,
    /// Above it.
    Top,
    /// Ahead, to its right and above.
    ThreeQuarter,
}

impl Choice for View {
    const ALL: &[(&str, Self)] = &[
        ("side", Self::Side),
        ("left", Self::Left),
        ("front", Self::Front),
        ("back", Self::Back),
        ("top", Self::Top),
        ("three-quarter", Self::ThreeQuarter),
    ];
}

/// How the camera moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    /// It moves and turns with the subject.
    Closely,
    /// It moves with the subject, but does not turn.
    Loosely,
    /// It stands still and takes in the whole path.
    Never,
}

impl Choice for Follow {
    const ALL: &[(&str, Self)] = &[("follow", Self::Closely), ("track", Self::Loosely), ("fixed", Self::Never)];
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PictureError {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl PictureError {
    pub(super) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), hint: None }
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(super) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        const MOST: usize = 40;
        let mut known: Vec<String> = known.take(MOST + 1).map(|name| format!("'{name}'")).collect();
        if let Some(last) = known.get_mut(MOST) {
            *last = "and more".into();
        }
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Self::new(format!("unknown {kind} '{name}'")).hint(format!("this file has {known}"))
    }
}
