//! The hierarchy.

use std::rc::Rc;

use stride_host::{Limit, Result};
use stride_scene::{Node, NodeId, Transform};

use super::clips::Animated;
use super::meshes::{Holder, is_gprim};
use super::xform::Stack;
use super::{UsdReader, devices};
use crate::note::{Note, TOP};
use crate::stage::Prim;

/// Prims that are parts of others, or settings of a renderer, and never hold a node.
const NOT_NODES: [&str; 10] = [
    "Shader",
    "NodeGraph",
    "GeomSubset",
    "BlendShape",
    "SkelAnimation",
    "RenderSettings",
    "RenderProduct",
    "RenderVar",
    "RenderPass",
    "Backdrop",
];

/// What looking at a prim is charged, in bytes. An instancer may have one looked at many times, to no result.
const VISIT_SIZE: usize = 500;

/// What a prim inherits.
#[derive(Clone, Copy, Default)]
pub(super) struct Above {
    pub(super) node: Option<NodeId>,
    pub(super) hidden: bool,
    /// Prims below an instancer can lead back to it.
    pub(super) instancers: u64,
}

impl UsdReader<'_> {
    pub(super) fn read_nodes(&mut self) -> Result<()> {
        self.read_layer_metadata()?;
        self.visit_children(None, Above::default())?;
        self.read_meshes(0)?;
        self.read_unbound_materials()
    }

    fn visit_children(&mut self, parent: Option<&Rc<Prim>>, above: Above) -> Result<()> {
        let children = self.stage.children(parent)?;
        self.budget.spend(children.len(), VISIT_SIZE)?;
        let has_render = children.iter().any(|child| child.text("purpose") == Some("render"));
        // Blender and Maya put a mesh below the transform of its object, and both are one node.
        let has_one_node = children.iter().filter(|child| may_be_node(child)).count() == 1
            && parent.is_some_and(|parent| parent.kind() == "Xform");
        let is_lone_gprim = |child: &Prim| has_one_node && is_gprim(child.kind()) && Stack::of(child).is_empty();
        let (mut skeleton, mut last_holder) = (None, None);
        for child in &children {
            let (note, purpose) = (child.note(), child.text("purpose"));
            let is_stand_in = purpose == Some("guide") || (purpose == Some("proxy") && has_render);
            let hidden = above.hidden || is_stand_in || child.text("visibility") == Some("invisible");
            let joint = note.joint.and_then(|joint| self.found.skeletons.joint(skeleton?, joint));
            let holder = match joint.or(above.node) {
                Some(node) if note.held && (joint.is_some() || Stack::of(child).is_empty()) => Some(node),
                Some(node) if is_lone_gprim(child) && !self.has_nodes_below(child)? => Some(node),
                _ => None,
            };
            if let Some(node) = holder {
                self.scene[node].hidden |= hidden;
                match self.found.holders.last_mut() {
                    Some(last) if last_holder == holder && is_gprim(child.kind()) => last.parts.push(Rc::clone(child)),
                    _ => self.attach(child, node, true)?,
                }
                last_holder = holder.filter(|_| is_gprim(child.kind()));
                self.report_losses(child);
                continue;
            }
            last_holder = None;
            self.visit(child, note, Above { hidden, ..above })?;
            if child.kind() == "Skeleton" {
                skeleton = self.found.skeletons.index(&child.path);
            }
        }
        Ok(())
    }

    pub(super) fn visit(&mut self, prim: &Rc<Prim>, note: Note, mut above: Above) -> Result<()> {
        match prim.kind() {
            "Material" => self.found.materials.defined.push(Rc::clone(prim)),
            kind if NOT_NODES.contains(&kind) => {}
            _ => {
                let stack = Stack::of(prim);
                let is_left_out = note.helper && stack.is_empty() && (prim.path == TOP || prim.kind() == "Skeleton");
                if prim.path == TOP && note.helper {
                    self.scene.properties.extend(self.properties(prim, &note)?);
                    self.found.clip_notes = note.clips.clone();
                }
                if !is_left_out {
                    above.node = Some(self.add_node(prim, &stack, &note, above)?);
                }
                self.report_losses(prim);
                match (prim.kind(), above.node) {
                    ("Skeleton", _) => self.read_skeleton(prim, &note, above)?,
                    ("PointInstancer", Some(_)) => return self.read_instancer(prim, above),
                    (_, Some(node)) if !is_left_out => self.attach(prim, node, false)?,
                    _ => {}
                }
                self.visit_children(Some(prim), above)?;
                // A scope of materials, or of nothing, would be an empty node.
                let is_last = above.node.is_some_and(|node| node.index() + 1 == self.scene.nodes.len());
                if !is_left_out && is_last && matches!(prim.kind(), "Scope" | "") && stack.is_empty() {
                    self.scene.nodes.pop();
                }
            }
        }
        Ok(())
    }

    fn add_node(&mut self, prim: &Prim, stack: &Stack, note: &Note, above: Above) -> Result<NodeId> {
        let mut node = Node::new(prim.real_name(), above.node.filter(|_| !stack.resets), Transform::IDENTITY);
        (node.hidden, node.properties) = (above.hidden || note.hidden, self.properties(prim, note)?);
        if let Some((outer, rotation)) = stack.unsheared() {
            node.parent = Some(self.push_node(Node::new(format!("{}.shear", node.name), node.parent, outer))?);
            node.rest.rotation = rotation;
            return self.push_node(node);
        }
        let node = self.push_node(Node { rest: stack.transform(None, self.losses), ..node })?;
        if !stack.is_empty() || prim.kind() == "Xform" {
            self.found.movers.push(Animated::Xform { path: prim.path.clone(), node });
        }
        Ok(node)
    }

    pub(super) fn push_node(&mut self, node: Node) -> Result<NodeId> {
        self.budget.limits.check(Limit::Nodes, self.scene.nodes.len() as u64 + 1)?;
        self.budget.spend(size_of::<Node>() + node.name.len(), 1)?;
        Ok(self.scene.add_node(node))
    }

    /// Gives a node what a prim shows. `is_held` if the node is not the prim's own.
    fn attach(&mut self, prim: &Rc<Prim>, node: NodeId, is_held: bool) -> Result<()> {
        let (name, note) = (prim.real_name(), prim.note());
        let properties = || if is_held { self.properties(prim, &note) } else { Ok(Default::default()) };
        match prim.kind() {
            "" | "Xform" | "Scope" | "SkelRoot" => {}
            kind if is_gprim(kind) => self.found.holders.push(Holder { node, parts: vec![Rc::clone(prim)], is_held }),
            "Camera" => {
                let camera = devices::camera(prim, name, &note, properties()?);
                self.scene[node].camera = Some(self.scene.add_camera(camera));
            }
            _ => match devices::light(prim, name, &note, properties()?, self.unit, self.losses) {
                Some(light) => self.scene[node].light = Some(self.scene.add_light(light)),
                None => {
                    let item = format!("{} ({})", prim.path, prim.kind());
                    self.losses.add(
                        "dropped-prim",
                        "prims of a kind that a scene cannot hold became empty nodes",
                        item,
                    );
                }
            },
        }
        Ok(())
    }

    fn has_nodes_below(&self, prim: &Rc<Prim>) -> Result<bool> {
        let children = self.stage.children(Some(prim))?;
        Ok(children.iter().any(|child| may_be_node(child)))
    }

    /// Notes what of a prim is not read, and its variants, which may turn out to be clips.
    fn report_losses(&mut self, prim: &Prim) {
        self.found.variant_sets.extend(self.stage.variant_sets(prim));
        if prim.has_splines() {
            self.losses.add("dropped-channel", "animation by splines was dropped", &prim.path);
        }
        let is_read = |name: &str| {
            let follows = ["points", "normals", "primvars:normals", "extent", "extentsHint", "velocities"];
            let of_instances = ["positions", "orientations", "orientationsf", "scales"];
            name.starts_with("xformOp:") || follows.contains(&name) || of_instances.contains(&name)
        };
        self.report_varying(prim, is_read);
    }

    pub(super) fn report_varying(&self, prim: &Prim, is_read: impl Fn(&str) -> bool) {
        for name in prim.varying().filter(|name| !is_read(name)) {
            self.losses.add("dropped-channel", "animated values keep their first", format!("{}.{name}", prim.path));
        }
    }
}

fn may_be_node(prim: &Prim) -> bool {
    prim.kind() != "Material" && !NOT_NODES.contains(&prim.kind())
}
