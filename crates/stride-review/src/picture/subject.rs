//! What a picture is of, and where that is at each moment.

use std::cell::OnceCell;

use glam::{DAffine3, DVec3};
use stride_scene::{Clip, NodeId, Scene};

use super::PictureError;
use super::stage::PictureStage;
use crate::motion::Cast;
use crate::player::Player;

/// A scene's nodes, sorted into what the camera frames, what is merely drawn, and the ground.
pub(super) struct PictureSubject {
    /// The top nodes of the actors shown. Other tools' files have none.
    pub(super) actors: Vec<NodeId>,
    /// For each of those, the node that carries its travel, and the top node's place in that one's space.
    carriers: Vec<(NodeId, DAffine3)>,
    /// The axis along which it faces at rest.
    front: DVec3,
    /// For each node, whether it is part of the subject.
    pub(super) members: Vec<bool>,
    pub(super) meshes: Vec<NodeId>,
    pub(super) scenery: Vec<NodeId>,
    pub(super) ground: Vec<NodeId>,
    /// The nodes that carry the subject's vertices, each with its share of them.
    bulk: Vec<(NodeId, f64)>,
}

impl PictureSubject {
    pub(super) fn find(scene: &Scene, clip: Option<&Clip>, name: Option<&str>) -> Result<Self, PictureError> {
        let shown = scene.shown();
        let notes: Vec<_> = scene.node_ids().filter(|id| shown[id.index()]).map(|id| (id, scene[id].notes())).collect();
        let cast: Vec<NodeId> = notes.iter().filter(|(_, notes)| notes.actor.is_some()).map(|(id, _)| *id).collect();
        let grounds: Vec<NodeId> = notes.iter().filter(|(_, notes)| notes.ground).map(|(id, _)| *id).collect();
        let roots: Vec<NodeId> = notes.iter().map(|(id, _)| *id).filter(|&id| scene[id].parent.is_none()).collect();
        let tops = match name {
            None if cast.is_empty() => roots,
            None => moved(scene, clip, &cast),
            Some(name) => {
                let usual = if cast.is_empty() { &roots } else { &cast };
                let unknown = || PictureError::unknown("actor", name, usual.iter().map(|&id| scene[id].name.as_str()));
                let actor = cast.iter().copied().find(|&id| scene[id].name == name);
                vec![actor.or_else(|| scene.find_node(name)).ok_or_else(unknown)?]
            }
        };

        let (members, in_cast, in_ground) = (scene.below(&tops), scene.below(&cast), scene.below(&grounds));
        let drawn = scene.node_ids().filter(|&id| shown[id.index()] && !scene[id].hidden && scene[id].mesh.is_some());
        let (ground, standing): (Vec<_>, Vec<_>) = drawn.partition(|id| in_ground[id.index()]);
        let (mut meshes, mut scenery): (Vec<_>, Vec<_>) =
            standing.iter().partition(|&&id| follows(scene, id, &members));
        scenery.retain(|&id| name.is_none() || !follows(scene, id, &in_cast));
        if cast.is_empty() {
            set_aside_scenery(scene, &mut meshes, &mut scenery);
        }
        let actors: Vec<NodeId> = tops.into_iter().filter(|top| cast.binary_search(top).is_ok()).collect();
        let carriers = carriers(scene, clip, &actors);
        let front = cast.is_empty().then(|| front(scene)).flatten().unwrap_or(DVec3::Z);
        Ok(Self { bulk: bulk(scene, &meshes, &members), actors, carriers, front, members, meshes, scenery, ground })
    }

    /// The meshes of the first actor or, with no actors, all of them.
    pub(super) fn meshes_of_first(&self, scene: &Scene) -> Vec<NodeId> {
        let Some(&first) = self.actors.first() else { return self.meshes.clone() };
        Some(self.meshes_of(scene, first)).filter(|meshes| !meshes.is_empty()).unwrap_or_else(|| self.meshes.clone())
    }

    pub(super) fn meshes_of(&self, scene: &Scene, actor: NodeId) -> Vec<NodeId> {
        let members = scene.below(&[actor]);
        self.meshes.iter().copied().filter(|&id| follows(scene, id, &members)).collect()
    }

    fn middle(&self, world: &[DAffine3]) -> DVec3 {
        self.bulk.iter().map(|&(node, share)| world[node.index()].translation * share).sum()
    }
}

/// The actors that a clip moves or, if it moves none, all of them. Those of other clips stand by as scenery.
fn moved(scene: &Scene, clip: Option<&Clip>, cast: &[NodeId]) -> Vec<NodeId> {
    let mut moves = vec![false; scene.nodes.len()];
    clip.iter().flat_map(|clip| &clip.tracks).for_each(|track| moves[track.node.index()] = true);
    for (id, parent) in scene.node_ids().rev().filter_map(|id| Some((id, scene[id].parent?))) {
        moves[parent.index()] |= moves[id.index()];
    }
    let moved: Vec<NodeId> = cast.iter().copied().filter(|top| moves[top.index()]).collect();
    if moved.is_empty() { cast.to_vec() } else { moved }
}

/// An actor with a `root` leaves its top node behind. A lunge is no travel, so a bone must end a step away from where
/// it began or, if it comes back, go farther than its actor is long.
fn carriers(scene: &Scene, clip: Option<&Clip>, tops: &[NodeId]) -> Vec<(NodeId, DAffine3)> {
    /// As a share of the actor's size.
    const STEP: f64 = 0.1;
    let (player, rest) = (Player::new(scene, clip), Player::new(scene, None));
    let times: Vec<f64> =
        (0..=16).map(|step| clip.map_or(0.0, |clip| clip.duration) * f64::from(step) / 16.0).collect();
    let (ends, cast) = ([times[0], times[times.len() - 1]], OnceCell::new());
    let carrier = |&top: &NodeId| {
        let stays = times.iter().all(|&time| player.local(top, time) == player.local(top, 0.0));
        let actor = stays.then(|| cast.get_or_init(|| Cast::of(scene)).actors.iter().find(|actor| actor.top == top));
        let tests = [(&ends[..], STEP), (&times, 1.0)];
        let mut bones = actor
            .flatten()
            .into_iter()
            .flat_map(|actor| tests.map(|(times, share)| actor.carrier(&player, times, share)));
        match bones.find(|&bone| bone != top) {
            Some(bone) => (bone, rest.world_of(bone, 0.0).inverse() * rest.world_of(top, 0.0)),
            None => (top, DAffine3::IDENTITY),
        }
    };
    tops.iter().map(carrier).collect()
}

/// The axis that another tool's character faces, if it is alone and has legs to tell by.
fn front(scene: &Scene) -> Option<DVec3> {
    let [actor] = &Cast::of(scene).actors[..] else { return None };
    Some(nearest_axis(actor.anatomy.as_ref().filter(|body| !body.legs.is_empty() && body.up == DVec3::Y)?.forward))
}

fn nearest_axis(way: DVec3) -> DVec3 {
    if way.x.abs() > way.z.abs() { DVec3::X * way.x.signum() } else { DVec3::Z * way.z.signum() }
}

/// Whether a mesh is among some nodes, or is skinned to them.
fn follows(scene: &Scene, mesh: NodeId, nodes: &[bool]) -> bool {
    nodes[mesh.index()] || scene[mesh].skin.is_some_and(|skin| scene[skin].joints.iter().all(|id| nodes[id.index()]))
}

/// Beside a skinned character, meshes that no clip moves are a floor or a backdrop, and must not set the scale.
fn set_aside_scenery(scene: &Scene, meshes: &mut Vec<NodeId>, scenery: &mut Vec<NodeId>) {
    if meshes.iter().any(|&id| scene[id].skin.is_some()) {
        let animated = scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
        let joints = scene.skins.iter().flat_map(|skin| skin.joints.iter().copied());
        let moving = scene.below(&animated.chain(joints).collect::<Vec<_>>());
        scenery.extend(meshes.extract_if(.., |id| scene[*id].skin.is_none() && !moving[id.index()]));
    }
}

/// Weighing nodes by their vertices leaves out control bones, which often stay behind at the origin.
fn bulk(scene: &Scene, meshes: &[NodeId], members: &[bool]) -> Vec<(NodeId, f64)> {
    let mut weights = vec![0.0; scene.nodes.len()];
    for &id in meshes {
        for primitive in scene[id].mesh.iter().flat_map(|&mesh| &scene[mesh].primitives) {
            let influences = &primitive.influences;
            match scene[id].skin.filter(|_| influences.per_vertex > 0) {
                Some(skin) => influences.joints.iter().zip(&influences.weights).for_each(|(&joint, &weight)| {
                    weights[scene[skin].joints[usize::from(joint)].index()] += f64::from(weight.max(0.0));
                }),
                None => weights[id.index()] += primitive.positions.len() as f64,
            }
        }
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        weights = members.iter().map(|&member| f64::from(u8::from(member))).collect();
    }
    let total: f64 = weights.iter().sum();
    scene.node_ids().zip(weights).filter(|(_, weight)| *weight > 0.0).map(|(id, weight)| (id, weight / total)).collect()
}

impl PictureStage<'_> {
    /// A point on the ground that moves steadily with the subject.
    pub(super) fn place(&self, time: f64) -> DVec3 {
        if !self.subject.actors.is_empty() {
            return self.places(time).into_iter().sum::<DVec3>() / self.subject.actors.len() as f64;
        }
        // The window shrinks at the ends of the clip, where a lopsided one would lag behind.
        let (start, end) = self.span;
        let reach = (time - start).min(end - time).clamp(0.0, 0.4);
        let samples = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|side| self.subject.middle(&self.pose(time + side * reach).1));
        (samples.iter().sum::<DVec3>() / samples.len() as f64).with_y(self.floor)
    }

    /// The same for each of its actors.
    pub(super) fn places(&self, time: f64) -> Vec<DVec3> {
        let world = self.pose(time).1;
        self.subject.carriers.iter().map(|(node, top)| world[node.index()].transform_point3(top.translation)).collect()
    }

    /// The level direction in which the subject faces: an actor's +Z, or else the way that it is going.
    pub(super) fn heading(&self, time: f64) -> DVec3 {
        let facing = match self.subject.carriers[..] {
            [(node, top)] => self.pose(time).1[node.index()].transform_vector3(top.matrix3.z_axis),
            _ => {
                let ((start, end), at) = (self.span, |time| self.place(time));
                let lately = at((time + 1.0).min(end)) - at((time - 1.0).max(start));
                let confidence = (lately.length() / self.size).min(1.0);
                self.course(start, end).lerp(lately.normalize_or_zero(), confidence * confidence)
            }
        };
        facing.with_y(0.0).normalize_or(DVec3::Z)
    }

    /// The axis along which the subject mostly travels between two times. Being an axis, it outlasts small edits.
    pub(super) fn course(&self, from: f64, to: f64) -> DVec3 {
        let travel = (self.place(to) - self.place(from)).with_y(0.0);
        if travel.length() < 0.5 * self.size { self.subject.front } else { nearest_axis(travel) }
    }
}

#[cfg(test)]
mod tests {
    use stride_scene::{Node, Transform};

    use super::*;

    #[test]
    fn a_figure_that_goes_nowhere_faces_the_way_that_its_toes_point() {
        for way in [DVec3::Z, DVec3::NEG_Z, DVec3::X] {
            let mut scene = Scene::default();
            let mut joint = |parent, [aside, up, ahead]: [f64; 3]| {
                let rest = Transform::from_translation(DVec3::Y.cross(way) * aside + DVec3::Y * up + way * ahead);
                Some(scene.add_node(Node { bone: true, ..Node::new("", parent, rest) }))
            };
            let hips = joint(None, [0.0, 0.9, 0.0]);
            [[0.0, 0.3, 0.0]; 3].into_iter().fold(hips, &mut joint);
            for side in [0.1, -0.1] {
                let leg = [[side, 0.0, 0.0], [0.0, -0.4, 0.03], [0.0, -0.4, -0.03], [0.0, -0.1, 0.15]];
                leg.into_iter().fold(hips, &mut joint);
            }
            assert_eq!(PictureSubject::find(&scene, None, None).unwrap().front, way);
        }
    }
}
