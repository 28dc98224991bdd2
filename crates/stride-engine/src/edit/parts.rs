//! Keeping parts of clips: a range, several named ones, or all that moves.

use std::ops::Range;

use stride_host::{Diagnostic, Result};
use stride_motion::cut;
pub use stride_motion::cut::Moment;
use stride_scene::{Clip, Scene};

/// Keeps one part of every clip, from time 0.
pub(super) fn keep_range(scene: &mut Scene, range: &Range<Moment>) -> Result<()> {
    if scene.clips.is_empty() {
        return Err(Diagnostic::error("this file has no clip to take a range of").into());
    }
    scene.clips = scene.clips.iter().map(|clip| part(clip, range, &clip.name)).collect::<Result<_>>()?;
    Ok(())
}

/// Makes a clip of each named part of the only one, in its place.
pub(super) fn split(scene: &mut Scene, parts: &[(String, Range<Moment>)]) -> Result<()> {
    let [whole] = &scene.clips[..] else {
        let error = Diagnostic::error(format!("`--split` needs one clip, and there are {}", scene.clips.len()));
        return Err(if scene.clips.is_empty() { error } else { error.hint("pick one with `--clip`") }.into());
    };
    if let Some((_, (name, _))) = parts.iter().enumerate().find(|(at, it)| parts[..*at].iter().any(|old| old.0 == it.0))
    {
        return Err(Diagnostic::error(format!("several clips would be named '{name}'")).into());
    }
    scene.clips = parts.iter().map(|(name, range)| part(whole, range, name)).collect::<Result<_>>()?;
    Ok(())
}

/// Drops the time at either end of every clip in which nothing moves. A clip that never moves is a pose, and stays.
pub(super) fn trim(scene: &mut Scene) {
    for clip in &mut scene.clips {
        if let Some(moving) = cut::moving(clip) {
            *clip = cut::part(clip, moving);
        }
    }
}

fn part(clip: &Clip, range: &Range<Moment>, name: &str) -> Result<Clip> {
    let seconds = cut::seconds(clip, range)
        .map_err(|bad| Diagnostic::error(format!("the range of clip '{name}' {}", bad.fault)).hint(bad.hint))?;
    Ok(Clip { name: name.into(), ..cut::part(clip, seconds) })
}
