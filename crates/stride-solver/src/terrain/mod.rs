//! The ground's mesh.

use stride_scene::{Bounds, Ground, Scene};

use crate::{Problem, Settings, spec};

/// The ground, to export and to stand on.
pub(crate) struct Terrain {
    /// Its one root is the node `ground`, with its note.
    pub(crate) scene: Scene,
    pub(crate) surface: Ground,
}

/// `reach` holds, in plan, everything that moves.
pub(crate) fn build(_: &spec::Ground, _reach: Bounds, _: &Settings, _: &mut Vec<Problem>) -> Option<Terrain> {
    Some(Terrain { scene: Scene::default(), surface: Ground::default() })
}
