//! Which edits are asked for, and the order in which they are made.

use std::num::NonZeroUsize;
use std::ops::Range;

use stride_host::{Diagnostic, Limits, Result};
use stride_motion::treat::{Rooting, Treatment};
use stride_scene::Scene;

use super::root_bone::root_bone;
use super::{Moment, animation_only, limit_influences, parts, pick_clips, reduce_keys, rename_clips, resample, treat};

/// Changes to a scene. The default makes none.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// Patterns for the clips to keep; with none, all are kept.
    pub clips: Vec<String>,
    /// A pattern for a clip, and its new name, in which `{file}` stands for the input's.
    pub renames: Vec<(String, String)>,
    /// The part of every clip to keep.
    pub range: Option<Range<Moment>>,
    /// Parts of the only clip, each to be a clip of that name.
    pub splits: Vec<(String, Range<Moment>)>,
    /// Whether to drop the time at either end in which nothing moves.
    pub trim: bool,
    /// Whether to swap left and right.
    pub mirror: bool,
    /// Whether to cut out the best cycle, and close that.
    pub find_loop: bool,
    /// Whether to close the seam.
    pub close_loop: bool,
    /// What becomes of the travel.
    pub root_motion: RootMotion,
    /// A factor for every length.
    pub scale: Option<f64>,
    /// Whether to leave out meshes, materials and textures.
    pub animation_only: bool,
    /// The frames a second at which to key every clip again.
    pub fps: Option<f64>,
    /// The most joints for one vertex.
    pub max_influences: Option<NonZeroUsize>,
    /// How far dropping keys may move a joint or a vertex, in metres.
    pub reduce: Option<f64>,
}

/// What becomes of a clip's travel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum RootMotion {
    /// It stays where the file has it.
    #[default]
    Unchanged,
    /// It is taken out.
    InPlace,
    /// It goes on the bone of this name or, with none, on the skeleton's root.
    OnRoot(Option<String>),
}

impl Edits {
    /// Makes those that change what the scene is meant to be. `file` is the input's name without its ending.
    pub fn reshape(&self, scene: &mut Scene, file: &str, limits: &Limits) -> Result<Vec<Diagnostic>> {
        if !self.clips.is_empty() {
            pick_clips(scene, &self.clips)?;
        }
        self.edit_motion(scene, limits)?;
        let rename = |(old, new): &(String, String)| (old.clone(), new.replace("{file}", file));
        rename_clips(scene, &self.renames.iter().map(rename).collect::<Vec<_>>())?;
        if let Some(factor) = self.scale {
            scene.resize(factor);
            scene.validate().map_err(|invalid| Diagnostic::error(format!("after `--scale`, {invalid}")))?;
        }
        Ok(if self.animation_only { animation_only(scene) } else { Vec::new() })
    }

    /// Cuts come first, so that the rest are made to each part.
    fn edit_motion(&self, scene: &mut Scene, limits: &Limits) -> Result<()> {
        if let Some(range) = &self.range {
            parts::keep_range(scene, range)?;
        }
        if !self.splits.is_empty() {
            parts::split(scene, &self.splits)?;
        }
        if self.trim {
            parts::trim(scene);
        }
        if scene.clips.is_empty() {
            return Ok(());
        }
        let travel = match &self.root_motion {
            RootMotion::Unchanged => None,
            RootMotion::InPlace => Some(Rooting::InPlace),
            RootMotion::OnRoot(name) => Some(Rooting::OnRoot(root_bone(scene, name.as_deref())?)),
        };
        let Self { mirror, find_loop, close_loop, .. } = *self;
        let treatment = Treatment { clean: None, mirror, find_loop, close_loop, travel };
        if treatment.is_needed() { treat(scene, &treatment, limits).map(drop) } else { Ok(()) }
    }

    /// Makes those that keep it nearly the same, which come last.
    pub fn approximate(&self, scene: &mut Scene, limits: &Limits) -> Result<()> {
        if let Some(rate) = self.fps {
            resample(scene, rate, limits)?;
        }
        if let Some(most) = self.max_influences {
            limit_influences(scene, most);
        }
        if let Some(tolerance) = self.reduce {
            reduce_keys(scene, tolerance);
        }
        Ok(())
    }

    /// Whether [`Self::approximate`] has anything to do.
    pub(crate) fn approximates(&self) -> bool {
        self.most_error().is_none() || self.reduce.is_some()
    }

    /// How far the approximations may move a joint or a vertex, in metres. None if there is no telling.
    pub(crate) fn most_error(&self) -> Option<f64> {
        (self.fps.is_none() && self.max_influences.is_none()).then(|| self.reduce.unwrap_or(0.0))
    }
}
