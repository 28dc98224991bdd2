//! Who is in a scene, and what they stand on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use stride_anatomy::{Body, Given, GivenLeg, Leg, Skeleton};
use stride_scene::notes::ActorNote;
use stride_scene::{Bounds, Clip, Ground, NodeId, Pose, Scene};

use super::excerpt::{Excerpt, Excerpter, family};
use super::inference::{common_ancestor, infer_tops, scenery};
use crate::player::largest_scale;
use crate::shells::Shells;

/// The actors and the ground of a scene, whichever clip plays.
pub(crate) struct Cast<'a> {
    /// In the order of their top nodes.
    pub(crate) actors: Vec<Actor<'a>>,
    /// What they stand on.
    pub(super) surface: Arc<Ground>,
    /// For each node, the places in `actors` of those that its keys move.
    movers: Vec<Vec<usize>>,
}

/// A character, vehicle or prop. But for `top`, the nodes that it names are those of its excerpt.
pub(crate) struct Actor<'a> {
    /// The name of its top node.
    pub(crate) name: String,
    /// The node of the whole scene that all its joints are below.
    pub(crate) top: NodeId,
    /// The scene that it is measured in.
    pub(crate) excerpt: Excerpt<'a>,
    pub(crate) shells: Shells,
    /// The top node and its descendants, parents first.
    pub(crate) nodes: Vec<NodeId>,
    /// Where its legs meet or, with none, the node that holds most of it.
    pub(crate) body: NodeId,
    /// Its longest side at rest, in metres.
    pub(crate) size: f64,
    /// The parts of its body, unless it is a ball or a vehicle.
    pub(crate) anatomy: Option<Body>,
    /// Its legs.
    pub(crate) legs: Vec<AllowedLeg>,
    /// Whether it is a skeleton with no mesh.
    pub(crate) bare: bool,
    /// The top node's ancestors and then `nodes`: what must be posed to place it.
    pub(crate) posed: Vec<NodeId>,
    /// What stride noted when it baked it.
    pub(crate) note: Option<ActorNote>,
    /// The top of its skeleton; none if that is the whole excerpt.
    pub(super) scope: Option<NodeId>,
}

/// A leg, with what it is allowed.
pub(crate) struct AllowedLeg {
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
        let actors: Vec<Actor> = match tops[..] {
            [] => Vec::new(),
            [top] => vec![Actor::new(Excerpt::whole(scene), top, true)],
            _ => {
                let excerpter = Excerpter::of(scene);
                tops.par_iter().map(|&top| Actor::new(excerpter.excerpt(top), top, false)).collect()
            }
        };
        let mut movers = vec![Vec::new(); scene.nodes.len()];
        for (place, actor) in actors.iter().enumerate() {
            actor.posed.iter().for_each(|&node| movers[actor.excerpt.source(node).index()].push(place));
        }
        Self { actors, surface: Arc::new(Ground::of_nodes(scene, &ground)), movers }
    }

    /// The places in `actors` of those that a clip has keys for, in order.
    pub(super) fn moved_by(&self, clip: &Clip) -> Vec<usize> {
        let places = clip.tracks.iter().flat_map(|track| &self.movers[track.node.index()]);
        places.copied().collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl<'a> Actor<'a> {
    fn new(mut excerpt: Excerpt<'a>, top: NodeId, alone: bool) -> Self {
        let (scene, own_top) = (&*excerpt.scene, excerpt.own(top));
        let survey = Survey { scene, shells: Shells::of(scene), rest: Pose::rest(scene).world(scene) };
        let (nodes, note) = (family(&scene.children(), own_top), scene[own_top].notes().actor);
        // A skinned mesh may hang anywhere, so a lone skeleton is taken to own them all.
        let scope = (note.is_some() || !alone || scene.skins.is_empty()).then_some(own_top);
        let anatomy = survey.anatomy(scope, &nodes, note.as_ref());
        let legs = anatomy.as_ref().map_or_else(Vec::new, |anatomy| survey.limbs(anatomy, note.as_ref()));
        let bare = nodes.iter().all(|&node| survey.shells.local_box(node).is_none());
        let hips = legs.iter().filter_map(|limb| scene[limb.leg.hip()].parent);
        let body = common_ancestor(scene, hips).unwrap_or_else(|| survey.trunk(&nodes, bare));
        let mut posed: Vec<NodeId> = scene.ancestors(own_top).chain(nodes.iter().copied()).collect();
        posed.sort_unstable();
        let (name, size, shells) = (scene[own_top].name.clone(), survey.size(&nodes), survey.shells);
        // Only cycles, volumes and a body's sinking are measured from more than the soles.
        excerpt.lighten(note.as_ref().is_none_or(|note| note.keeps_volume || note.sink.is_some()));
        Self { name, top, excerpt, shells, nodes, body, size, anatomy, legs, bare, posed, note, scope }
    }
}

struct Survey<'a> {
    scene: &'a Scene,
    shells: Shells,
    rest: Vec<DAffine3>,
}

impl Survey<'_> {
    fn anatomy(&self, scope: Option<NodeId>, nodes: &[NodeId], note: Option<&ActorNote>) -> Option<Body> {
        let scene = self.scene;
        let noted = note.map_or(&[][..], |note| &note.legs);
        let has_wheels = || nodes.iter().any(|&node| scene[node].notes().wheel.is_some());
        if noted.is_empty() && note.is_some_and(|note| note.keeps_volume || has_wheels()) {
            return None;
        }
        // The top node and a mesh may share a bone's name.
        let find = |name: &str| {
            let named = nodes.iter().copied().filter(|&node| scene[node].name == name);
            named.min_by_key(|&node| (node == nodes[0], scene[node].skin.is_some()))
        };
        let legs =
            noted.iter().filter_map(|leg| Some(GivenLeg { hip: find(&leg.hip)?, foot: find(&leg.foot)?, toe: None }));
        let given = Given { legs: (!noted.is_empty()).then(|| legs.collect()), ..Given::default() };
        let mut body = Body::of(&Skeleton::new(scene, scope), &given)?;
        // A wheel on its strut reaches the ground as a leg does.
        let is_wheel = |leg: &Leg| {
            let clearance = self.rest[leg.foot.index()].translation.y - leg.sole.lowest(&self.rest);
            self.shells.round_radius(leg.foot).is_some() && clearance > 0.25 * leg.length
        };
        body.legs.retain(|leg| !noted.is_empty() || nodes.binary_search(&leg.hip()).is_ok() && !is_wheel(leg));
        Some(body)
    }

    fn limbs(&self, body: &Body, note: Option<&ActorNote>) -> Vec<AllowedLeg> {
        let limb = |leg: &Leg| {
            let mut leg = leg.clone();
            // A bake and this would each guess a bare skeleton's heel, and not alike.
            if note.is_some() && !body.has_mesh {
                leg.drop_heel();
            }
            let noted = note.and_then(|note| note.legs.iter().find(|noted| noted.foot == self.scene[leg.foot].name));
            let depth = -leg.sole.lowest(&self.rest);
            let rest_depth = if (0.0..0.1 * leg.length).contains(&depth) { depth } else { 0.0 };
            AllowedLeg { rest_depth, leg, stretch: noted.and_then(|noted| noted.stretch) }
        };
        body.legs.iter().map(limb).collect()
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
