//! Who is in a scene, and what they stand on.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use stride_anatomy::{Leg, Skeleton};
use stride_scene::notes::ActorNote;
use stride_scene::{Bounds, Ground, NodeId, Pose, Scene};

use crate::player::largest_scale;
use crate::shells::Shells;
use crate::tree::roots;

/// The actors and the ground of a scene, whichever clip plays.
pub(crate) struct Cast<'a> {
    /// In the order of their top nodes.
    pub(crate) actors: Vec<Actor<'a>>,
    /// What they stand on.
    pub(super) surface: Ground,
    pub(crate) shells: Shells,
}

/// A character, vehicle or prop.
pub(crate) struct Actor<'a> {
    /// The name of its top node.
    pub(crate) name: String,
    /// All of its joints are below this.
    pub(crate) top: NodeId,
    /// The top node and its descendants, parents first.
    pub(crate) nodes: Vec<NodeId>,
    /// Where its legs meet or, with none, the node that holds most of it.
    pub(crate) body: NodeId,
    /// Its longest side at rest, in metres.
    pub(crate) size: f64,
    /// Its legs.
    pub(crate) legs: Vec<Limb>,
    /// Whether it is a skeleton with no mesh.
    pub(crate) bare: bool,
    /// The top node's ancestors and then `nodes`: what must be posed to place it.
    pub(crate) posed: Vec<NodeId>,
    /// What stride noted when it baked it.
    pub(crate) note: Option<ActorNote>,
    /// Kept for an actor with no note, whose cycles must be measured.
    pub(super) anatomy: Option<Skeleton<'a>>,
}

/// A leg, with what it is allowed.
pub(crate) struct Limb {
    /// Its bones and sole.
    pub(crate) leg: Leg,
    /// How far it may lengthen, as a factor.
    pub(crate) stretch: Option<f64>,
    /// How far its sole is below y = 0 at rest. A modeller chose that, so it is not sinking.
    pub(crate) rest_depth: f64,
}

impl<'a> Cast<'a> {
    /// Finds the actors that stride noted or, where there are none, each skeleton and each hierarchy that moves.
    pub(crate) fn of(scene: &'a Scene) -> Self {
        let mut tops: Vec<NodeId> = scene.node_ids().filter(|&id| scene[id].notes().actor.is_some()).collect();
        let mut ground: Vec<NodeId> = scene.node_ids().filter(|&id| scene[id].notes().ground).collect();
        if tops.is_empty() {
            tops = infer_tops(scene);
            if ground.is_empty() && !tops.is_empty() {
                ground = scenery(scene, &tops);
            }
        }
        let survey = Survey {
            scene,
            shells: Shells::of(scene),
            children: scene.children(),
            rest: Pose::rest(scene).world(scene),
        };
        let actors = tops.par_iter().map(|&top| survey.actor(top, tops.len() == 1)).collect();
        Self { actors, surface: Ground::of_nodes(scene, &ground), shells: survey.shells }
    }
}

struct Survey<'a> {
    scene: &'a Scene,
    shells: Shells,
    children: Vec<Vec<NodeId>>,
    rest: Vec<DAffine3>,
}

impl<'a> Survey<'a> {
    fn actor(&self, top: NodeId, alone: bool) -> Actor<'a> {
        let (scene, nodes) = (self.scene, self.family(top));
        let note = scene[top].notes().actor;
        // A skinned mesh may hang anywhere, so a lone skeleton is taken to own them all.
        let scope = (note.is_some() || !alone || scene.skins.is_empty()).then_some(top);
        let anatomy = Skeleton::new(scene, scope);
        let legs = match &note {
            Some(note) if !note.legs.is_empty() => self.noted_legs(&anatomy, &nodes, note),
            Some(note) if note.keeps_volume || nodes.iter().any(|&node| scene[node].notes().wheel.is_some()) => {
                Vec::new()
            }
            _ => self.found_legs(&anatomy, &nodes),
        };
        let bare = nodes.iter().all(|&node| self.shells.local_box(node).is_none());
        let hips = legs.iter().filter_map(|limb| scene[limb.leg.hip()].parent);
        let mut posed: Vec<NodeId> = scene.ancestors(top).chain(nodes.iter().copied()).collect();
        posed.sort_unstable();
        Actor {
            name: scene[top].name.clone(),
            top,
            body: common_ancestor(scene, hips).unwrap_or_else(|| self.trunk(&nodes, bare)),
            size: self.size(&nodes),
            nodes,
            legs,
            bare,
            posed,
            anatomy: note.is_none().then_some(anatomy),
            note,
        }
    }

    fn family(&self, top: NodeId) -> Vec<NodeId> {
        let (mut nodes, mut done) = (vec![top], 0);
        while let Some(node) = nodes.get(done) {
            nodes.extend(&self.children[node.index()]);
            done += 1;
        }
        nodes.sort_unstable();
        nodes
    }

    fn found_legs(&self, skeleton: &Skeleton, nodes: &[NodeId]) -> Vec<Limb> {
        // A wheel on its strut reaches the ground as a leg does.
        let is_wheel = |leg: &Leg| {
            let hub = self.rest[leg.foot.index()];
            let clearance = hub.translation.y - leg.sole.lowest(&self.rest);
            self.shells.round_radius(leg.foot).is_some() && clearance > 0.25 * leg.length
        };
        let legs = skeleton.legs().into_iter().filter(|leg| nodes.binary_search(&leg.hip()).is_ok() && !is_wheel(leg));
        legs.map(|leg| self.limb(leg, None)).collect()
    }

    fn noted_legs(&self, skeleton: &Skeleton, nodes: &[NodeId], note: &ActorNote) -> Vec<Limb> {
        // The top node and a mesh may share a bone's name.
        let find = |name: &str| {
            let named = nodes.iter().copied().filter(|&node| self.scene[node].name == name);
            named.min_by_key(|&node| (node == nodes[0], self.scene[node].skin.is_some()))
        };
        let limbs = note.legs.iter().filter_map(|noted| {
            Some(self.limb(Leg::over(skeleton, find(&noted.hip)?, find(&noted.foot)?, None)?, noted.stretch))
        });
        limbs.collect()
    }

    fn limb(&self, leg: Leg, stretch: Option<f64>) -> Limb {
        let depth = -leg.sole.lowest(&self.rest);
        Limb { rest_depth: if (0.0..0.1 * leg.length).contains(&depth) { depth } else { 0.0 }, leg, stretch }
    }

    /// The deepest node that has more than half of the actor's flesh, counted in nodes, at or below it.
    fn trunk(&self, nodes: &[NodeId], bare: bool) -> NodeId {
        let weight = |node: NodeId| usize::from(bare || self.shells.local_box(node).is_some());
        let mut weights: BTreeMap<NodeId, usize> = nodes.iter().map(|&node| (node, weight(node))).collect();
        for &node in nodes[1..].iter().rev() {
            let below = weights[&node];
            self.scene[node]
                .parent
                .and_then(|parent| weights.get_mut(&parent))
                .into_iter()
                .for_each(|sum| *sum += below);
        }
        nodes.iter().rev().copied().find(|node| 2 * weights[node] > weights[&nodes[0]]).unwrap_or(nodes[0])
    }

    fn size(&self, nodes: &[NodeId]) -> f64 {
        let corners = nodes.iter().filter_map(|&node| Some((self.rest[node.index()], self.shells.local_box(node)?)));
        let corners = corners.flat_map(|(matrix, bounds)| {
            let reach = DVec3::splat(bounds.size().max_element() * largest_scale(&matrix) / 2.0);
            [-reach, reach].map(|reach| matrix.transform_point3(bounds.center()) + reach)
        });
        let bounds = Bounds::of(corners).or_else(|| Bounds::of(nodes.iter().map(|n| self.rest[n.index()].translation)));
        bounds.map(|bounds| bounds.size().max_element()).filter(|&size| size > 1e-6).unwrap_or(1.0)
    }
}

fn common_ancestor(scene: &Scene, nodes: impl IntoIterator<Item = NodeId>) -> Option<NodeId> {
    let mut nodes = nodes.into_iter();
    let first = nodes.next()?;
    nodes.try_fold(first, |mut a, mut b| {
        // Parents come first, so the later of two nodes is never the ancestor.
        while a != b {
            (a, b) = (a.min(b), scene[a.max(b)].parent?);
        }
        Some(a)
    })
}

/// The highest node over each skeleton that is over no other, and the root of anything else that moves.
fn infer_tops(scene: &Scene) -> Vec<NodeId> {
    let (roots, shown) = (roots(scene), scene.shown());
    let skinned = scene.skins.iter().flat_map(|skin| match common_ancestor(scene, skin.joints.iter().copied()) {
        Some(top) => vec![top],
        None => skin.joints.iter().map(|joint| roots[joint.index()]).collect(),
    });
    let parts: Vec<NodeId> = skinned.chain(scene.node_ids().filter(|&id| scene[id].bone)).collect();
    let within = scene.below(&parts);
    let is_skeleton = |id: NodeId| within[id.index()] && scene[id].parent.is_none_or(|parent| !within[parent.index()]);

    let mut skeletons = vec![0_usize; scene.nodes.len()];
    for id in scene.node_ids().rev() {
        skeletons[id.index()] += usize::from(is_skeleton(id));
        if let Some(parent) = scene[id].parent {
            skeletons[parent.index()] += skeletons[id.index()];
        }
    }
    let is_top = |id: &NodeId| skeletons[id.index()] == 1 && scene[*id].parent.is_none_or(|p| skeletons[p.index()] > 1);
    let moved = scene.clips.iter().flat_map(|clip| &clip.tracks).filter(|track| scene[track.node].skin.is_none());
    let props = moved.map(|track| roots[track.node.index()]).filter(|root| skeletons[root.index()] == 0);
    let tops: BTreeSet<NodeId> = scene.node_ids().filter(is_top).chain(props).collect();
    tops.into_iter().filter(|top| shown[top.index()]).collect()
}

/// The meshes that are no part of an actor, never move, and are wide enough to be a floor.
fn scenery(scene: &Scene, tops: &[NodeId]) -> Vec<NodeId> {
    let moved = scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
    let joints = scene.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    let (loose, shown) = (scene.below(&moved.chain(joints).collect::<Vec<_>>()), scene.shown());
    let (world, in_actor) = (Pose::rest(scene).world(scene), scene.below(tops));
    let bones = scene.node_ids().filter(|id| in_actor[id.index()] && loose[id.index()]);
    let height = Bounds::of(bones.map(|id| world[id.index()].translation)).map_or(0.0, |bounds| bounds.size().y);
    let is_wide = |id: NodeId| {
        let parts = scene.surface(id, &Pose::default(), &world);
        Bounds::of(parts.into_iter().flat_map(|(_, points)| points))
            .is_some_and(|b| b.size().x.max(b.size().z) > height)
    };
    let is_still =
        |id: NodeId| !loose[id.index()] && shown[id.index()] && !scene[id].hidden && scene[id].skin.is_none();
    let mut holds_loose = loose.clone();
    for (id, parent) in scene.node_ids().rev().filter_map(|id| Some((id, scene[id].parent?))) {
        holds_loose[parent.index()] |= holds_loose[id.index()];
    }
    scene.node_ids().filter(|&id| is_still(id) && !holds_loose[id.index()] && is_wide(id)).collect()
}
