//! Bodies that squash and stretch: whether they keep their volume, and stay out of the ground.

use glam::DVec3;
use stride_scene::{NodeId, Pose, Primitive, Property, Track};

use super::{Examination, Finding, Kind};
use crate::motion::Peak;

/// The most that a volume may change.
const VOLUME: f64 = 0.05;
/// The most that a body may sink, as a share of its size.
const BODY_SINK: f64 = 0.02;
/// The most vertices that are skinned for one actor and clip. A heavier one skips frames.
const MOST_VERTICES: usize = 50_000_000;

type PosedParts<'a> = Vec<(&'a Primitive, Vec<DVec3>)>;

impl Examination<'_> {
    /// The worst change of volume and, for a body with neither feet nor wheels, its deepest sinking.
    pub(super) fn body(&self) -> Vec<Finding> {
        let scene = self.player.scene;
        let squashes = self.keeps_volume() || self.actor.note.is_none() && self.is_scaled_unevenly();
        let stands_alone = self.moved.feet.is_empty() && self.moved.wheels.is_empty();
        if !(squashes || stands_alone && self.expected_sink().is_some()) {
            return Vec::new();
        }
        let (meshes, mut pose) = (self.meshes(), Pose::rest(scene));
        let mut world = pose.world(scene);
        let rest: PosedParts = meshes.iter().flat_map(|&node| scene.surface(node, &pose, &world)).collect();
        let rest_volume = closed_volume(&rest).filter(|_| squashes);
        // A character's skin loses volume wherever a joint bends, which is no fault of its squash.
        let squash_node = self.squash_node();
        let whole_at_rest = squash_node.map_or(1.0, |node| world[node.index()].matrix3.determinant());
        // What is in the ground at rest, such as the root of a tentacle, is meant to be.
        let is_rooted = points(&rest).any(|point| point.y < -BODY_SINK * self.actor.size / 2.0);
        let may_sink = stands_alone && (self.expected_sink().is_some() || self.keeps_volume() && !is_rooted);

        let (mut drift, mut sink, floor) = (Peak::default(), Peak::default(), self.floor());
        let skip = (points(&rest).count() * self.motion.times.len()).div_ceil(MOST_VERTICES).max(1);
        for (&time, carry) in self.motion.times.iter().zip(&self.moved.carry).step_by(skip) {
            self.player.place(self.actor.posed.iter().copied(), time, &mut world);
            pose.weights.extend(meshes.iter().map(|&node| (node, self.player.weights(node, time))));
            let parts: PosedParts = meshes.iter().flat_map(|&node| scene.surface(node, &pose, &world)).collect();
            if let Some(node) = squash_node {
                drift.raise((world[node.index()].matrix3.determinant() / whole_at_rest - 1.0).abs(), time);
            } else if let Some(rest_volume) = rest_volume {
                drift.raise((volume(&parts).0 / rest_volume - 1.0).abs(), time);
            }
            for point in points(&parts).filter(|_| may_sink) {
                sink.raise(floor.depth(carry.transform_point3(point), 0.005 * self.actor.size), time);
            }
        }
        let (name, sink_limit) = (&self.actor.name, self.expected_sink().unwrap_or(BODY_SINK * self.actor.size));
        vec![Finding::new(Kind::Volume, name, drift, VOLUME), Finding::new(Kind::Sink, name, sink, sink_limit)]
    }

    /// The node above a skeleton by which a bake squashes all of it.
    fn squash_node(&self) -> Option<NodeId> {
        let scene = self.player.scene;
        let is_top = |node: NodeId| scene[node].notes().actor.is_some();
        let squashes = |&node: &NodeId| {
            let is_plain = !scene[node].bone && scene[node].mesh.is_none() && scene[node].parent.is_some_and(is_top);
            is_plain && self.player.track(node, Property::Scale).is_some()
        };
        self.actor.nodes.iter().copied().find(squashes).filter(|_| self.keeps_volume())
    }

    /// The actor's own meshes, and those elsewhere that its joints move.
    fn meshes(&self) -> Vec<NodeId> {
        let scene = self.player.scene;
        let is_own = |node: NodeId| self.actor.nodes.binary_search(&node).is_ok();
        let placer = |node: NodeId| scene[node].skin.map_or(node, |skin| scene[skin].joints[0]);
        scene
            .node_ids()
            .filter(|&node| scene[node].mesh.is_some() && !scene[node].hidden && is_own(placer(node)))
            .collect()
    }

    /// Whether some joint is longer one way and shorter another than at rest. Even scaling is growth, not squash.
    fn is_scaled_unevenly(&self) -> bool {
        let squashes = |track: &Track| {
            let rest = self.player.scene[track.node].rest.scale;
            let factors = track.times.iter().map(|&time| track.vector_at(time.into()) / rest);
            factors.into_iter().any(|factor| factor.max_element() > 1.05 && (0.1..0.95).contains(&factor.min_element()))
        };
        self.actor.nodes.iter().filter_map(|&node| self.player.track(node, Property::Scale)).any(squashes)
    }
}

fn points(parts: &PosedParts) -> impl Iterator<Item = DVec3> {
    parts.iter().flat_map(|(_, points)| points.iter().copied())
}

/// None if the surface is so open that it holds no volume.
fn closed_volume(parts: &PosedParts) -> Option<f64> {
    let (volume, opening) = volume(parts);
    (volume.abs() > 1e-12 && opening < 0.1).then_some(volume)
}

/// The volume about the surface's middle, and the net area of its holes as a share of its own.
fn volume(parts: &PosedParts) -> (f64, f64) {
    let middle = points(parts).sum::<DVec3>() / points(parts).count().max(1) as f64;
    let (mut volume, mut facing, mut area) = (0.0, DVec3::ZERO, 0.0);
    for (primitive, points) in parts {
        for [a, b, c] in primitive.triangles().iter().map(|face| face.map(|corner| points[corner as usize] - middle)) {
            let normal = (b - a).cross(c - a);
            (volume, facing, area) = (volume + a.dot(normal) / 6.0, facing + normal, area + normal.length());
        }
    }
    (volume, facing.length() / area)
}
