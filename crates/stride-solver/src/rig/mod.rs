//! Rigs: from an import and declarations to a scene that is ready to pose.

pub(crate) mod ball;
mod body;
mod build;
mod clips;
mod declare;
pub(crate) mod figure;
mod import;
mod keyed;
mod names;
pub(crate) mod offset;
pub(crate) mod outstretched;
pub(crate) mod stretch;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{DQuat, DVec3};
use stride_anatomy::{Body, Flesh, Skeleton};
use stride_motion::space::Handles;
use stride_scene::{Bounds, NodeId, Pose, Scene};

use self::ball::Ball;
use self::figure::SquashNode;
use self::outstretched::Outstretched;
use self::stretch::Carriers;
use crate::Problem;
use crate::spec::{Name, SquashBy};

/// A rig that is ready to pose.
#[derive(Default)]
pub(crate) struct Rig {
    /// In metres, resized, turned to face +Z if `forward` was given, and with every clip retargeted to it.
    pub(crate) scene: Scene,
    /// Empty if the legs are to be found.
    pub(crate) legs: Vec<DeclaredLeg>,
    pub(crate) chains: Vec<DeclaredChain>,
    /// The indices of the clips that were keyed in the description, and so last exactly their duration.
    pub(crate) keyed: Vec<usize>,
    pub(crate) forward_given: bool,
    imported: bool,
    /// Round its meshes at rest.
    pub(crate) bounds: Option<Bounds>,
    pub(crate) ball: Option<Ball>,
    /// If it is no ball, and any of its actors squashes.
    pub(crate) figure: Option<SquashNode>,
    pub(crate) carriers: Carriers,
    pub(crate) handles: Handles,
    body: OnceLock<Option<Body>>,
    flesh: OnceLock<BTreeMap<NodeId, Flesh>>,
    outstretched: OnceLock<Option<Outstretched>>,
}

/// A leg that the rig names. That of a chain runs from its first bone to its tip.
#[derive(Clone)]
pub(crate) struct DeclaredLeg {
    pub(crate) name: Name,
    pub(crate) hip: NodeId,
    pub(crate) foot: NodeId,
    pub(crate) toe: Option<NodeId>,
    /// The factor by which it may lengthen, and how.
    pub(crate) stretch: Option<(f64, SquashBy)>,
}

/// A declared chain or leg.
pub(crate) struct DeclaredChain {
    pub(crate) name: String,
    /// From its first bone to its tip. The +Y of each points at the next.
    pub(crate) joints: Vec<NodeId>,
}

impl Rig {
    /// The farthest that it reaches from its origin at rest, in plan.
    pub(crate) fn radius(&self) -> f64 {
        self.bounds.map_or(0.0, |bounds| bounds.min.abs().max(bounds.max.abs()).with_y(0.0).length())
    }

    /// The outermost vertices of each joint that carries any.
    pub(crate) fn flesh(&self) -> &BTreeMap<NodeId, Flesh> {
        self.flesh.get_or_init(|| Skeleton::new(&self.scene, None).flesh().map(|(id, it)| (id, it.clone())).collect())
    }

    /// None if it has no chain of bones that lies along its way.
    pub(crate) fn outstretched(&self) -> Option<&Outstretched> {
        self.outstretched.get_or_init(|| Outstretched::of(self)).as_ref()
    }

    /// The point below or above its origin that is level with its lowest vertex at rest.
    pub(crate) fn underside(&self) -> DVec3 {
        DVec3::Y * self.bounds.map_or(0.0, |bounds| bounds.min.y)
    }

    /// Turns a whole pose about +Y, and then moves it.
    pub(crate) fn reorient(&self, pose: &mut Pose, yaw: f64, shift: DVec3) {
        if yaw != 0.0 || shift != DVec3::ZERO {
            self.handles.carry(&self.scene, pose, DQuat::from_rotation_y(yaw), shift);
        }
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
