//! What is there before any actor: paths, terrain, and the shapes that things are made of.

pub(crate) mod path;
pub(crate) mod shapes;
pub(crate) mod terrain;
