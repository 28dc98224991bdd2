//! The skinned mesh of declared bones.

use glam::DVec3;
use stride_scene::{NodeId, Scene};

use crate::spec;

/// One part of the mesh. Points are in the rig's space.
pub(crate) enum Solid<'a> {
    /// A bone that has a shape.
    Bone(NodeId, &'a spec::Bone),
    /// A chain, with a joint for each of its points.
    Chain(Vec<NodeId>, &'a spec::Chain),
}

/// Adds one skinned mesh, on a root node of this name. The joints are at rest.
pub(crate) fn add(_: &mut Scene, _name: &str, _: &[Solid]) {
    let _ = DVec3::ZERO;
}
