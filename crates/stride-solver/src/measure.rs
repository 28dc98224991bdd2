//! Single parts of a description, built as a solve would build them, for an editor to ask about.
//!
//! What is wrong with them is passed over: a solve reports it.

use stride_scene::{NodeId, Scene};

use crate::Settings;
use crate::rig::Rig;
use crate::spec::{self, Name, Origin};
use crate::world::path::Path;

/// A rig, as far as it can be built.
pub struct BuiltRig(Rig);

impl BuiltRig {
    /// Builds one, within the default limits.
    pub fn of(rig: &spec::Rig) -> Self {
        Self(Rig::build(rig, &[], &Settings::default(), &mut Vec::new()))
    }

    /// Its bones, meshes and clips, at the size that it is given.
    pub fn scene(&self) -> &Scene {
        &self.0.scene
    }

    /// The node that a name means.
    pub fn bone(&self, name: &str) -> Option<NodeId> {
        self.0.bone(&unplaced(name)).ok()
    }

    /// The index of the clip that a name means.
    pub fn clip(&self, name: &str) -> Option<usize> {
        self.0.clip(&unplaced(name)).ok()
    }
}

/// A path's length in metres: from above, if it lies on the ground.
pub fn path_length(path: &spec::Path) -> Option<f64> {
    Path::new(path, &mut Vec::new()).map(|path| path.length)
}

fn unplaced(name: &str) -> Name {
    Name { text: name.into(), origin: Origin::default() }
}
