//! Measuring the motion of some clips.

use std::collections::BTreeSet;

use stride_host::Result;
pub use stride_review::check::{Check, Fault};
use stride_scene::Scene;

use crate::edit::find_clips;

/// Checks the clips that the patterns find, in the scene's order; with no pattern, all of them.
pub fn check(scene: &Scene, patterns: &[String]) -> Result<Check> {
    if patterns.is_empty() {
        return Ok(Check::of(scene, &scene.clips));
    }
    let found = patterns.iter().map(|pattern| find_clips(&scene.clips, pattern)).collect::<Result<Vec<_>>>()?;
    let found: BTreeSet<usize> = found.into_iter().flatten().collect();
    Ok(Check::of(scene, found.into_iter().map(|index| &scene.clips[index])))
}
