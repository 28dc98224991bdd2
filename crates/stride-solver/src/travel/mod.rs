//! Travel: where an actor's top node is at each frame.

pub(crate) mod avoid;
mod camera;
mod course;
mod drive;
#[cfg(test)]
pub(crate) mod fixtures;
mod height;
mod route;
mod script;
mod tow;
mod whereabouts;

pub(crate) use camera::Filming;
pub(crate) use course::Course;
pub(crate) use height::settle;
pub(crate) use route::Router;
pub(crate) use script::{Agility, Brief, Cue, CueKind, Dip, Errand, Gesture, Itinerary, Leap, Mover};
pub(crate) use tow::towed;
pub(crate) use whereabouts::{Keeping, Roll, Silhouette, Thing, Whereabouts};
