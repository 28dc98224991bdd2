//! Pictures of a scene, drawn on the CPU so that they are the same on every machine.
//!
//! A `PictureStage` is one clip of one scene, ready to be posed. A `Film` puts cameras on it, and `render` draws one
//! moment through one camera. `sheet` and `animation` lay those frames out. `chart` and `page` show what
//! [`crate::motion`] measures.

mod animation;
mod bones;
mod camera;
mod chart;
mod film;
mod label;
mod lens;
mod options;
mod page;
mod paint;
mod raster;
mod render;
mod shadow;
mod sheet;
mod stage;
mod subject;
#[cfg(test)]
mod tests;

use film::Film;
pub use options::{Choice, Follow, PictureError, PictureKind, PictureOptions, View};
pub use page::{CDN, EmptyPage, PageScene, three_version};
use stage::PictureStage;
use stride_scene::{Clip, Scene};

/// The file that shows a scene. With another version `beside` it, the times, scale and camera are chosen to suit
/// both, so that pictures of each beside the other line up.
pub fn draw(
    scene: &Scene,
    beside: Option<&Scene>,
    kind: PictureKind,
    options: &PictureOptions,
) -> Result<Vec<u8>, PictureError> {
    options.check()?;
    let stage = PictureStage::new(scene, options.clip_of(scene), options.actor.as_deref())?;
    // A version that lacks the clip or the actor has nothing to line up.
    let others = Vec::from_iter(beside.and_then(|other| {
        let clip = if let Some(clip) = stage.clip { Some(twin(clip, other)?) } else { None };
        PictureStage::new(other, clip, options.actor.as_deref()).ok()
    }));
    match kind {
        PictureKind::Chart => chart::svg(&stage, &others, options),
        _ => lay_out(&[Film::new(&stage, &others, kind, options)?], kind),
    }
}

/// The file that shows two scenes at the same times, each under its name and framed to its own size. The options
/// are for the first, and a chart shows only that.
pub fn draw_pair(
    [first, second]: [(&str, &Scene); 2],
    kind: PictureKind,
    options: &PictureOptions,
) -> Result<Vec<u8>, PictureError> {
    if kind == PictureKind::Chart {
        return draw(first.1, None, kind, options);
    }
    options.check()?;
    let stage = PictureStage::new(first.1, options.clip_of(first.1), options.actor.as_deref())?;
    let clip = stage.clip.and_then(|clip| twin(clip, second.1)).or(second.1.clips.first());
    let other =
        PictureStage::new(second.1, clip, None).map_err(|error| PictureError::new(format!("{}: {error}", second.0)))?;
    let mut film = Film::new(&stage, &[], kind, options)?;
    film.title = first.0;
    let companion = film.companion(&other, second.0);
    lay_out(&[film, companion], kind)
}

fn lay_out(films: &[Film], kind: PictureKind) -> Result<Vec<u8>, PictureError> {
    match kind {
        PictureKind::Onion => sheet::onion(films),
        PictureKind::Animation => animation::gif(films),
        PictureKind::Sheet | PictureKind::Chart => sheet::contact(films),
    }
}

/// A clip in another version: that of the same name, or else the only one, which is often named after its file.
fn twin<'a>(clip: &Clip, other: &'a Scene) -> Option<&'a Clip> {
    let only = other.clips.first().filter(|_| other.clips.len() == 1);
    other.clips.iter().find(|twin| twin.name == clip.name).or(only)
}
