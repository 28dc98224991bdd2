//! Pictures of a scene, drawn on the CPU so that they are the same on every machine.
//!
//! A `Stage` is one clip of one scene, ready to be posed. A `Film` puts cameras on it, and `render` draws one
//! moment through one camera. `sheet` and `animation` lay those frames out. `chart` and `page` show what
//! [`crate::motion`] measures.

mod animation;
mod bones;
mod camera;
mod chart;
mod film;
mod label;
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
pub use options::{Choice, Error, Follow, Kind, Options, View};
pub use page::{Model, Player, THREE_VERSION};
use stage::Stage;
use stride_scene::Scene;

/// The file that shows a scene.
pub fn draw(scene: &Scene, kind: Kind, options: &Options) -> Result<Vec<u8>, Error> {
    draw_beside(scene, &[], kind, options)
}

/// As [`draw`], with the times, scale and camera chosen to suit other versions of the scene too. Pictures of
/// each version beside the others therefore line up.
pub fn draw_beside(scene: &Scene, others: &[&Scene], kind: Kind, options: &Options) -> Result<Vec<u8>, Error> {
    options.check()?;
    let stage = Stage::new(scene, options)?;
    // A version that lacks the clip or the actor has nothing to line up.
    let others: Vec<Stage> = others.iter().filter_map(|other| Stage::new(other, options).ok()).collect();
    let film = || Film::new(&stage, &others, kind, options);
    match kind {
        Kind::Sheet => sheet::contact(&film()?),
        Kind::Onion => sheet::onion(&film()?),
        Kind::Chart => chart::svg(&stage, &others, options),
        Kind::Animation => animation::gif(&film()?),
    }
}
