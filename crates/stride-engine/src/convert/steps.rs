//! What happens to one file between reading and writing, and the flags that ask for it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use stride_engine::edit;
use stride_host::{Diagnostic, Job, Limits, Output, Result};
use stride_scene::Scene;

use super::verify::{self, Verdict};
use crate::context::Context;
use crate::quantity::{length, positive};
use crate::settings::assignment;

#[derive(clap::Args)]
pub(crate) struct Steps {
    /// Make every warning an error, so that nothing is dropped or approximated
    #[arg(long)]
    pub(super) strict: bool,

    /// Read each output back and print the worst pose error; fail above MOST [default: 0.2% of the model's size]
    #[arg(long, value_name = "MOST", value_parser = length, require_equals = true)]
    verify: Option<Option<f64>>,

    /// Write the files that each output depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub(super) depfile: Option<PathBuf>,

    /// Keep only this clip: a name, a pattern with *, or a number from 1; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Edits")]
    clip: Vec<String>,

    /// Rename a clip; {file} in NEW is the input's name without its ending
    #[arg(long, value_name = "OLD=NEW", value_parser = assignment, help_heading = "Edits")]
    rename_clip: Vec<(String, String)>,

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

fn rate(text: &str) -> Result<f64, String> {
    positive(text).and_then(|rate| if rate >= 1.0 { Ok(rate) } else { Err("it must be at least 1".into()) })
}

/// The files of one conversion, not yet stored.
pub(super) struct Product {
    pub(super) files: Vec<Output>,
    pub(super) verdict: Option<Verdict>,
}

impl Steps {
    /// Reads, edits, encodes and verifies. Warnings go to `warnings`, and any later ones stay in `job`.
    pub(super) fn apply(
        &self,
        (input, output): (&Path, &Path),
        job: &Job,
        context: &Context,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Product> {
        let mut scene = job.load(input)?;
        warnings.extend(job.take_warnings());
        warnings.extend(self.select(&mut scene, input)?);
        // What the approximations cost is part of the error that the user is shown.
        let approximates = self.unbounded() || self.reduce.is_some();
        let exact = (self.verify.is_some() && approximates).then(|| scene.clone());
        self.approximate(&mut scene, &context.host.limits)?;

        let files = job.encode(&scene, output)?;
        let Some(most) = self.verify else { return Ok(Product { files, verdict: None }) };
        let losses = job.take_warnings();
        let warned = !losses.is_empty();
        warnings.extend(losses);
        let [meant, got] = verify::both_sides(exact.unwrap_or(scene), &files, output, context)?;
        let verdict = Verdict::new(&meant, &got, warned, |size| most.or(self.expected_error(size)));
        Ok(Product { files, verdict: Some(verdict) })
    }

    /// The edits that change what the scene is meant to be.
    fn select(&self, scene: &mut Scene, input: &Path) -> Result<Vec<Diagnostic>> {
        if !self.clip.is_empty() {
            edit::pick_clips(scene, &self.clip)?;
        }
        let stem = input.file_stem().unwrap_or_default().to_string_lossy();
        let rename = |(old, new): &(String, String)| (old.clone(), new.replace("{file}", &stem));
        edit::rename_clips(scene, &self.rename_clip.iter().map(rename).collect::<Vec<_>>())?;
        if let Some(factor) = self.scale {
            scene.resize(factor);
            scene.validate().map_err(|invalid| Diagnostic::error(format!("after `--scale`, {invalid}")))?;
        }
        Ok(if self.animation_only { edit::animation_only(scene) } else { Vec::new() })
    }

    /// The edits that keep it nearly the same.
    fn approximate(&self, scene: &mut Scene, limits: &Limits) -> Result<()> {
        if let Some(rate) = self.fps {
            edit::resample(scene, rate, limits)?;
        }
        if let Some(most) = self.max_influences {
            edit::limit_influences(scene, most);
        }
        if let Some(tolerance) = self.reduce {
            edit::reduce_keys(scene, tolerance);
        }
        Ok(())
    }

    /// Whether the user asked for an approximation of no known size.
    fn unbounded(&self) -> bool {
        self.fps.is_some() || self.max_influences.is_some()
    }

    /// The most pose error that a sound conversion of a model of this size shows.
    fn expected_error(&self, size: f64) -> Option<f64> {
        const SHARE_OF_SIZE: f64 = 0.002;
        // A lone node has no size, and its keys are still rounded.
        const ROUNDING: f64 = 1e-5;
        (!self.unbounded()).then(|| (SHARE_OF_SIZE * size).max(ROUNDING) + self.reduce.unwrap_or(0.0))
    }
}
