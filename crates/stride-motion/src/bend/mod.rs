//! Bodies that bend to their way.
//!
//! A [`Spine`] is a body's length, cut into segments at its joints. A [`Trail`] is its way, measured by distance, so a
//! body that stops keeps its shape. From the two, [`Following`], [`slither`] and [`swim`] each give a [`Lie`] for every
//! frame, which the spine adds to whatever the poses already do.

mod curves;
mod follow;
mod gait;
mod joints;
mod lead;
mod slither;
mod spine;
mod straighten;
mod swim;
#[cfg(test)]
mod tests;
mod trail;

pub use self::follow::{Bent, Following};
pub use self::gait::Suppleness;
pub use self::lead::{lead_with_head, leans};
pub use self::slither::slither;
pub use self::spine::{Lie, Spine};
pub use self::straighten::straightened;
pub use self::swim::{beat_seconds, swim};
pub use self::trail::Trail;

/// A wave along a body, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Wave {
    /// From crest to crest.
    pub length: f64,
    /// From side to side, where it is widest.
    pub width: f64,
}
