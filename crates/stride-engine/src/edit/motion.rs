//! The edits that need to know the body: cleaning, mirroring, looping and root motion.

use rayon::prelude::*;
use stride_host::{Diagnostic, Limit, Limits, Result};
use stride_motion::puppet::Puppet;
use stride_motion::take::Take;
use stride_motion::treat::{Refusal, Treated, Treatment};
use stride_scene::{Clip, Scene};

/// Treats every clip, and says what was done to each.
pub(crate) fn treat(scene: &mut Scene, treatment: &Treatment, limits: &Limits) -> Result<Vec<Treated>> {
    scene.clips.iter().try_for_each(|clip| check_size(clip, scene, limits))?;
    let puppets = Puppet::all(scene);
    let one = |clip: &Clip| {
        treatment.apply(scene, &puppets, clip).map_err(|Refusal { fault, hint }| {
            Diagnostic::error(format!("clip '{}' {fault}", clip.name)).hint(hint).into()
        })
    };
    let treated: Vec<Result<(Clip, Treated)>> = scene.clips.par_iter().map(one).collect();
    let (clips, done) = treated.into_iter().collect::<Result<_>>()?;
    scene.clips = clips;
    scene.validate().map_err(|invalid| Diagnostic::error(format!("after its clips were edited, {invalid}")))?;
    Ok(done)
}

/// Refuses a clip that is too long to hold a pose of a scene for each of its frames.
pub(crate) fn check_size(clip: &Clip, scene: &Scene, limits: &Limits) -> Result<()> {
    let frames = Take::frames(clip);
    // Filters reach a second or so, however short the clip is.
    limits.check(Limit::Frames, frames.max(clip.frame_rate()) as u64)?;
    limits.check(Limit::DecodedSize, Take::bytes(frames, scene) as u64)
}
