//! The hierarchy, and what its nodes hold.

use std::collections::HashSet;

use glam::DAffine3;
use openusd::sdf::Value;
use stride_host::Result;
use stride_scene::{NodeId, Property, Transform};

use super::{TOP, UsdWriter, values};
use crate::fault;
use crate::note::Note;

/// The parts of a transform, outermost first.
pub(super) const PARTS: [Property; 3] = [Property::Translation, Property::Rotation, Property::Scale];
/// Where a scene of several clips keeps the rest of what they move. A prim's own values would hide its variants'.
pub(super) const REST: &str = "/Rest";
/// The memory of a prim besides the paths of its specs, in bytes, and how many of those it may have.
const PRIM_SIZE: usize = 2000;
const PRIM_SPECS: usize = 20;

/// The type, the name and the value of the operation for a part of a transform.
pub(super) fn operation(part: Property, transform: &Transform) -> (&'static str, &'static str, Value) {
    match part {
        Property::Translation => {
            ("double3", "xformOp:translate", Value::Vec3d(transform.translation.to_array().into()))
        }
        Property::Rotation => ("quatf", "xformOp:orient", Value::Quatf(values::quaternion(transform.rotation))),
        _ => ("float3", "xformOp:scale", values::vector(transform.scale.as_vec3().into())),
    }
}

impl UsdWriter<'_> {
    pub(super) fn write_nodes(&mut self) -> Result<()> {
        let (scene, plan) = (self.scene, self.plan);
        if scene.clips.len() > 1 {
            self.document.class("/", &REST[1..]);
            self.document.refer(TOP, REST);
        }
        let tracks = scene.clips.iter().flat_map(|clip| &clip.tracks);
        let moved: HashSet<(NodeId, Property)> = tracks.map(|track| (track.node, track.property)).collect();
        self.skeletons.resize_with(plan.skeletons.len(), Default::default);
        for id in scene.node_ids() {
            let node = &scene[id];
            if !(node.rest.translation.as_vec3().is_finite() && node.rest.scale.as_vec3().is_finite()) {
                return Err(fault(format!("the transform of node '{}' is too large for USD's floats", node.name)));
            }
            // A skeleton takes the place of its first joint among that joint's siblings.
            if let Some((skeleton, joint)) = plan.joints[id.index()] {
                if joint == 0 {
                    self.write_skeleton(skeleton, &moved)?;
                }
                continue;
            }
            let kind = if plan.skel_roots.contains(&Some(id)) { "SkelRoot" } else { "Xform" };
            let path = self.document.define(&self.path(node.parent), &node.name, kind);
            self.budget.spend(PRIM_SIZE + PRIM_SPECS * path.len(), 1)?;
            let note = Note { hidden: node.hidden || !plan.shown[id.index()], ..Note::default() };
            self.document.describe(&path, Some(&node.name), &node.properties, note);
            self.write_transform(&path, &node.rest, |part| moved.contains(&(id, part)));
            self.paths[id.index()] = path;
        }
        let helpers = plan.skeletons.iter().enumerate().filter(|(_, skeleton)| skeleton.joints[0].node.is_none());
        helpers.into_iter().try_for_each(|(index, _)| self.write_skeleton(index, &moved))
    }

    /// Parts that change nothing and never move are left out.
    fn write_transform(&mut self, path: &str, rest: &Transform, moves: impl Fn(Property) -> bool) {
        let mut order = Vec::new();
        for part in PARTS {
            let (kind, name, value) = operation(part, rest);
            if moves(part) || value != operation(part, &Transform::IDENTITY).2 {
                let owner = self.rest_owner(path, moves(part));
                self.document.set(&owner, kind, name, value);
                order.push(name);
            }
        }
        if !order.is_empty() {
            self.document.set(path, "uniform token[]", "xformOpOrder", Value::token_vec(order));
        }
    }

    /// The spec for a prim's value at rest.
    pub(super) fn rest_owner(&mut self, path: &str, moves: bool) -> String {
        if moves && self.scene.clips.len() > 1 { self.document.over(REST, &path[TOP.len()..]) } else { path.into() }
    }

    /// Meshes, cameras and lights are children of their nodes' prims, as USD lets nothing be below a mesh.
    pub(super) fn write_contents(&mut self) -> Result<()> {
        let (scene, plan) = (self.scene, self.plan);
        let shown = || scene.node_ids().filter(|id| plan.shown[id.index()]);
        self.write_originals(shown())?;
        for id in shown() {
            let (node, parent) = (&scene[id], self.path(plan.holder(id)));
            let note = Note { held: true, joint: plan.joints[id.index()].map(|(_, joint)| joint), ..Note::default() };
            let mut paths = self.write_mesh(id, &parent, &note)?;
            let camera = node.camera.map(|camera| self.write_camera(&scene[camera], &parent, note.clone()));
            let light = node.light.map(|light| self.write_light(&scene[light], &parent, note.clone()));
            for path in camera.into_iter().chain(light) {
                if note.joint.is_some() {
                    let rest = self.in_skeleton(id, |joint| scene[joint].rest);
                    self.write_transform(&path, &rest, |_| true);
                    self.followers.push((path.clone(), id));
                }
                paths.push(path);
            }
            for path in paths.iter().filter(|_| node.hidden) {
                self.document.set(path, "token", "visibility", Value::token("invisible"));
            }
        }
        Ok(())
    }

    /// A joint, and the joints above it.
    pub(super) fn chain(&self, joint: NodeId) -> impl Iterator<Item = NodeId> {
        [joint].into_iter().chain(self.scene.ancestors(joint)).take_while(|id| self.plan.joints[id.index()].is_some())
    }

    /// A joint's place in its skeleton, from each joint's in its parent.
    pub(super) fn in_skeleton(&self, joint: NodeId, local: impl Fn(NodeId) -> Transform) -> Transform {
        Transform::from_matrix(self.chain(joint).fold(DAffine3::IDENTITY, |below, joint| local(joint).matrix() * below))
    }
}
