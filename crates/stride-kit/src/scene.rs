//! A loaded scene, and the few facts that it tells.

use std::fmt;

use crate::Message;

/// All that one file holds: nodes, meshes, skins, materials and clips.
#[derive(Clone)]
pub struct Scene {
    pub(crate) inner: stride_scene::Scene,
    pub(crate) warnings: Vec<Message>,
}

impl Scene {
    /// What was dropped, approximated or suspect in loading it.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The name of each node, parents before their children. Names may be empty, and need not be unique.
    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.inner.nodes.iter().map(|node| node.name.as_str())
    }

    /// Its animations, in order.
    pub fn clips(&self) -> Vec<ClipInfo> {
        self.inner.clips.iter().map(|clip| ClipInfo { name: clip.name.clone(), duration: clip.duration }).collect()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("nodes", &self.inner.nodes.len())
            .field("clips", &self.clips())
            .finish_non_exhaustive()
    }
}

/// The facts of one animation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo {
    /// May be empty.
    pub name: String,
    /// In seconds.
    pub duration: f64,
}
