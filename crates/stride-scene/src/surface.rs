//! Meshes as they are in a pose: morphed, skinned and placed.

use glam::{DAffine3, DVec3, Vec3};

use crate::{NodeId, Pose, Primitive, Scene};

impl Scene {
    /// The meshes at rest of some nodes and their descendants, in the world.
    pub fn triangles(&self, tops: &[NodeId]) -> impl Iterator<Item = [DVec3; 3]> + use<'_> {
        let (pose, below) = (Pose::rest(self), self.below(tops));
        let world = pose.world(self);
        let parts =
            self.node_ids().filter(move |id| below[id.index()]).flat_map(move |id| self.surface(id, &pose, &world));
        parts.flat_map(|(primitive, points)| {
            primitive.triangles().iter().map(move |corners| corners.map(|corner| points[corner as usize]))
        })
    }

    /// Each primitive of a node's mesh with its vertices in the scene's space. `world` is [`Pose::world`].
    pub fn surface(&self, id: NodeId, pose: &Pose, world: &[DAffine3]) -> Vec<(&Primitive, Vec<DVec3>)> {
        let node = &self[id];
        let Some(mesh) = node.mesh else { return Vec::new() };
        let joints: Vec<DAffine3> = node.skin.map_or_else(Vec::new, |skin| {
            let binds = self[skin].joints.iter().zip(&*self[skin].inverse_binds);
            binds.map(|(joint, inverse_bind)| world[joint.index()] * *inverse_bind).collect()
        });
        let place = |primitive: &Primitive| {
            let mut points = morphed(primitive, pose.weights_of(self, id));
            let skinned = !joints.is_empty() && primitive.influences.per_vertex > 0;
            for (vertex, point) in points.iter_mut().enumerate() {
                *point = if skinned {
                    let pulls = primitive.influences.of(vertex);
                    pulls.map(|(joint, weight)| joints[joint].transform_point3(*point) * f64::from(weight)).sum()
                } else {
                    world[id.index()].transform_point3(*point)
                };
            }
            points
        };
        self[mesh].primitives.iter().map(|primitive| (primitive, place(primitive))).collect()
    }

    /// The box round the visible meshes in a pose or, where there are none, round the nodes.
    pub fn bounds(&self, pose: &Pose) -> Option<Bounds> {
        let (world, shown) = (pose.world(self), self.shown());
        let visible = self.node_ids().filter(|&id| shown[id.index()] && !self[id].hidden);
        let points = visible.flat_map(|id| self.surface(id, pose, &world)).flat_map(|(_, points)| points);
        Bounds::of(points).or_else(|| Bounds::of(world.iter().map(|matrix| matrix.translation)))
    }
}

fn morphed(primitive: &Primitive, weights: &[f32]) -> Vec<DVec3> {
    let mut points: Vec<DVec3> = primitive.positions.iter().map(|&point| Vec3::from(point).as_dvec3()).collect();
    for (target, &weight) in primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (point, &offset) in points.iter_mut().zip(&target.positions) {
            *point += Vec3::from(offset).as_dvec3() * f64::from(weight);
        }
    }
    points
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: DVec3,
    /// The greatest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The least box round some points, if there are any.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The least box round both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Its extent along each axis.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// Its middle.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }
}
