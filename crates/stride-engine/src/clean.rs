//! Cleaning captured motion.

use serde::Serialize;
use stride_host::{Diagnostic, Job, Limits, Result};
pub use stride_motion::clean::Cleaning;
use stride_motion::treat::Treatment;
use stride_scene::Scene;

use crate::convert::{Operation, Task};
use crate::edit::{pick_clips, treat};

/// The operation of `clean`: the scene is the one in the file, with its clips cleaned.
#[derive(Clone, Debug, Default)]
pub struct Clean {
    /// Patterns for the clips to keep; with none, all are kept.
    pub clips: Vec<String>,
    /// What to do to them.
    pub cleaning: Cleaning,
}

/// What was changed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CleanReport {
    /// One for each body in each clip.
    pub clips: Vec<CleanedClip>,
}

/// What was changed of one body in one clip. Lengths are in metres.
#[derive(Clone, Debug, Serialize)]
pub struct CleanedClip {
    /// The clip's.
    pub name: String,
    /// How many were taken out.
    pub spikes: usize,
    /// The farthest that this moved a joint.
    pub worst_spike: f64,
    /// How far smoothing moved a joint, on average.
    pub jitter: f64,
    /// The farthest that the floor was from level.
    pub floor: f64,
    /// The farthest that the root had drifted from where the feet show it.
    pub drift: f64,
    /// The farthest that a foot slid in one plant, before and after.
    pub slide: [f64; 2],
}

impl Operation for Clean {
    type Report = CleanReport;

    fn make(&self, task: &Task, job: &Job) -> Result<(Scene, CleanReport)> {
        let mut scene = job.load(task.input())?;
        self.apply(&mut scene, job.limits()).map(|report| (scene, report))
    }
}

impl Clean {
    /// The same, for a scene that is loaded.
    pub fn apply(&self, scene: &mut Scene, limits: &Limits) -> Result<CleanReport> {
        if !self.clips.is_empty() {
            pick_clips(scene, &self.clips)?;
        }
        if scene.clips.is_empty() {
            return Err(Diagnostic::error("this file has no clip to clean").into());
        }
        let done = treat(scene, &Treatment { clean: Some(self.cleaning), ..Treatment::default() }, limits)?;
        let each = scene.clips.iter().zip(done).flat_map(|(clip, done)| {
            done.cleaned.into_iter().map(|it| CleanedClip {
                name: clip.name.clone(),
                spikes: it.spikes,
                worst_spike: it.worst_spike,
                jitter: it.jitter,
                floor: it.floor,
                drift: it.drift,
                slide: it.slide,
            })
        });
        Ok(CleanReport { clips: each.collect() })
    }
}
