//! Rigs: from an import and declarations to a scene that is ready to pose.

mod build;
mod clips;
mod declare;
mod import;
mod keyed;
mod names;
mod retarget;

use stride_scene::{Bounds, NodeId, Scene};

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
    /// The indices of the clips that were keyed in the description, and so last exactly their duration.
    pub(crate) keyed: Vec<usize>,
    pub(crate) forward_given: bool,
    /// Round its meshes at rest.
    pub(crate) bounds: Option<Bounds>,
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
    /// The farthest that it reaches from its origin at rest, in plan.
    pub(crate) fn radius(&self) -> f64 {
        self.bounds.map_or(0.0, |bounds| bounds.min.abs().max(bounds.max.abs()).with_y(0.0).length())
    }

    /// The node that a name means.
    pub(crate) fn bone(&self, name: &Name) -> Result<NodeId, Problem> {
        names::bone(&self.scene, name)
    }

    /// The index of the clip that a name means.
    pub(crate) fn clip(&self, name: &Name) -> Result<usize, Problem> {
        names::clip(&self.scene.clips, "clip", name)
    }
}
