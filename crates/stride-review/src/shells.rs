//! How much of the surface each node carries, which is what turns an angle into a distance.

use glam::{DAffine3, DVec3, Vec3};
use stride_scene::{Bounds, NodeId, Pose, Scene};

use crate::player::largest_scale;
use crate::tree::roots;

/// The shell of a node that carries nothing, as a share of the size of its hierarchy.
const BARE_SHELL: f64 = 0.03;

/// For each node, the surface that follows it and a shell of points round it. Comparing shells catches a twist
/// that positions alone would miss.
#[derive(Debug)]
pub(crate) struct Shells {
    /// The box, in the node's own space, round the vertices that follow it more than any other node.
    boxes: Vec<Option<Bounds>>,
    /// In the node's own space.
    radii: Vec<f64>,
}

impl Shells {
    pub(crate) fn of(scene: &Scene) -> Self {
        let mut boxes = vec![None; scene.nodes.len()];
        scene.node_ids().for_each(|node| gather(scene, node, &mut boxes));
        let world = Pose::rest(scene).world(scene);
        let sizes = hierarchy_sizes(scene, &world);
        let radius = |index: usize| {
            let scale = largest_scale(&world[index]);
            let bare = BARE_SHELL * sizes[index] / if scale > 1e-9 { scale } else { 1.0 };
            boxes[index].map_or(bare, |b: Bounds| b.min.abs().max(b.max.abs()).max_element())
        };
        Self { radii: (0..scene.nodes.len()).map(radius).collect(), boxes }
    }

    pub(crate) fn local_box(&self, node: NodeId) -> Option<Bounds> {
        self.boxes[node.index()]
    }

    /// In its own space, the radius of what a node carries, if that is centred on it and as wide one way as another.
    pub(crate) fn round_radius(&self, node: NodeId) -> Option<f64> {
        let bounds = self.local_box(node)?;
        let (half, centre) = ((bounds.size() / 2.0).to_array(), bounds.center().abs().to_array());
        let is_round =
            |&(a, b): &(usize, usize)| (half[a] - half[b]).abs().max(centre[a]).max(centre[b]) < 0.05 * half[a];
        [(0, 1), (1, 2), (2, 0)].into_iter().filter(is_round).map(|(a, b)| half[a].max(half[b])).reduce(f64::max)
    }

    pub(crate) fn radius(&self, node: NodeId) -> f64 {
        self.radii[node.index()]
    }

    /// The farthest that a point of a node's shell lies from itself under two matrices.
    pub(crate) fn gap(&self, node: NodeId, a: &DAffine3, b: &DAffine3) -> f64 {
        let (shift, turn) = (b.translation - a.translation, (b.matrix3 - a.matrix3) * self.radius(node));
        let farther_end = |axis: DVec3| shift.length_squared() + axis.length_squared() + 2.0 * shift.dot(axis).abs();
        farther_end(turn.x_axis).max(farther_end(turn.y_axis)).max(farther_end(turn.z_axis)).sqrt()
    }
}

fn gather(scene: &Scene, id: NodeId, boxes: &mut [Option<Bounds>]) {
    let node = &scene[id];
    for primitive in node.mesh.iter().flat_map(|&mesh| &scene[mesh].primitives) {
        for (vertex, &position) in primitive.positions.iter().enumerate() {
            let point = Vec3::from(position).as_dvec3();
            let strongest = primitive.influences.of(vertex).max_by(|a, b| a.1.total_cmp(&b.1));
            let (owner, point) = node.skin.zip(strongest).map_or((id, point), |(skin, (joint, _))| {
                (scene[skin].joints[joint], scene[skin].inverse_binds[joint].transform_point3(point))
            });
            include(&mut boxes[owner.index()], Bounds { min: point, max: point });
        }
    }
}

fn include(bounds: &mut Option<Bounds>, more: Bounds) {
    *bounds = Some(bounds.map_or(more, |bounds| bounds.union(more)));
}

/// For each node, the extent of all the nodes under its root; a metre where they have none.
fn hierarchy_sizes(scene: &Scene, world: &[DAffine3]) -> Vec<f64> {
    let (roots, mut bounds) = (roots(scene), vec![None; world.len()]);
    for (root, matrix) in roots.iter().zip(world) {
        include(&mut bounds[root.index()], Bounds { min: matrix.translation, max: matrix.translation });
    }
    let size = |root: &NodeId| bounds[root.index()].map(|bounds| bounds.size().max_element());
    roots.iter().map(|root| size(root).filter(|&size| size > 1e-4).unwrap_or(1.0)).collect()
}
