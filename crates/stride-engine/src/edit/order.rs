//! Which edits are asked for, and the order in which they are made.

use std::num::NonZeroUsize;

use stride_host::{Diagnostic, Limits, Result};
use stride_scene::Scene;

use super::{animation_only, limit_influences, pick_clips, reduce_keys, rename_clips, resample};

/// Changes to a scene. The default makes none.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// Patterns for the clips to keep; with none, all are kept.
    pub clips: Vec<String>,
    /// A pattern for a clip, and its new name, in which `{file}` stands for the input's.
    pub renames: Vec<(String, String)>,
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

impl Edits {
    /// Makes those that change what the scene is meant to be. `file` is the input's name without its ending.
    pub fn reshape(&self, scene: &mut Scene, file: &str) -> Result<Vec<Diagnostic>> {
        if !self.clips.is_empty() {
            pick_clips(scene, &self.clips)?;
        }
        let rename = |(old, new): &(String, String)| (old.clone(), new.replace("{file}", file));
        rename_clips(scene, &self.renames.iter().map(rename).collect::<Vec<_>>())?;
        if let Some(factor) = self.scale {
            scene.resize(factor);
            scene.validate().map_err(|invalid| Diagnostic::error(format!("after `--scale`, {invalid}")))?;
        }
        Ok(if self.animation_only { animation_only(scene) } else { Vec::new() })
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
