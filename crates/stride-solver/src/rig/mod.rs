//! Rigs: from an import and declarations to a scene that is ready to pose.

use stride_scene::{NodeId, Scene};

use crate::Problem;
use crate::ball::Ball;
use crate::spec::{Name, SquashBy};
use crate::stretch::Carriers;

/// A rig that is ready to pose.
#[derive(Default)]
pub(crate) struct Rig {
    /// In metres, resized, turned to face +Z if `forward` was given, and with every clip retargeted to it.
    pub(crate) scene: Scene,
    /// Empty if the legs are to be found.
    pub(crate) legs: Vec<DeclaredLeg>,
    pub(crate) chains: Vec<Chain>,
    pub(crate) forward_given: bool,
    pub(crate) ball: Option<Ball>,
    pub(crate) carriers: Carriers,
}

/// A leg that the rig names. That of a chain runs from its first bone to its tip.
pub(crate) struct DeclaredLeg {
    pub(crate) name: Name,
    pub(crate) hip: NodeId,
    pub(crate) foot: NodeId,
    pub(crate) toe: Option<NodeId>,
    /// The factor by which it may lengthen, and how.
    pub(crate) stretch: Option<(f64, SquashBy)>,
}

/// A declared chain or leg.
pub(crate) struct Chain {
    pub(crate) name: String,
    /// From its first bone to its tip. The +Y of each points at the next.
    pub(crate) joints: Vec<NodeId>,
}

impl Rig {
    /// The node that a name means.
    pub(crate) fn bone(&self, name: &Name) -> Result<NodeId, Problem> {
        self.scene.find_node(&name.text).ok_or_else(|| Problem::unknown("bone", name, Vec::new()))
    }

    /// The index of the clip that a name means.
    pub(crate) fn clip(&self, name: &Name) -> Result<usize, Problem> {
        let found = self.scene.clips.iter().position(|clip| clip.name == name.text);
        found.ok_or_else(|| Problem::unknown("clip", name, Vec::new()))
    }
}
