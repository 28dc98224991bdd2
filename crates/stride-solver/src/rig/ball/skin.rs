//! Binding any meshes to the ball rig.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use stride_scene::{Bounds, Influences, Mesh, Node, NodeId, Pose, Primitive, Scene, Skin, Topology, Transform};

use crate::{Problem, spec};

/// Meshes that stand on the origin, with no hierarchy.
pub(super) struct Hide {
    parts: Vec<(Node, Mesh)>,
    /// Half its height.
    pub(super) radius: f64,
    /// From its centre to its farthest vertex.
    pub(super) reach: f64,
}

impl Hide {
    /// Takes the visible meshes out of a scene, and leaves it only their materials.
    pub(super) fn take(scene: &mut Scene, ball: &spec::Ball) -> Result<Self, Problem> {
        let (world, shown) = (Pose::rest(scene).world(scene), scene.shown());
        let part = |id: NodeId| {
            let mut mesh = scene[scene[id].mesh?].clone();
            // At rest, every joint of a skin places its mesh alike.
            let skin =
                scene[id].skin.and_then(|skin| scene[skin].joints.first().zip(scene[skin].inverse_binds.first()));
            place(&mut mesh, skin.map_or(world[id.index()], |(joint, bind)| world[joint.index()] * *bind));
            Some((scene[id].clone(), mesh))
        };
        let visible = scene.node_ids().filter(|&id| shown[id.index()] && !scene[id].hidden);
        let mut parts: Vec<(Node, Mesh)> = visible.filter_map(part).collect();
        let Some(bounds) = Bounds::of(points(&parts)).filter(|bounds| bounds.size().y > 0.0) else {
            let problem = Problem::error(ball.origin, "the rig's file has no mesh with a height to make a ball of");
            return Err(problem.hint("leave out `from` to get a sphere"));
        };
        let radius = ball.radius.unwrap_or(bounds.size().y / 2.0);
        let scale = 2.0 * radius / bounds.size().y;
        let offset = DVec3::Y * radius - bounds.center() * scale;
        for (_, mesh) in &mut parts {
            place(mesh, DAffine3::from_mat3_translation(DMat3::IDENTITY * scale, offset));
        }
        let reach = points(&parts).map(|point| point.distance(DVec3::Y * radius)).fold(radius, f64::max);

        let Scene { materials, textures, images, variants, copyright, .. } = std::mem::take(scene);
        *scene = Scene { materials, textures, images, variants, copyright, ..Scene::default() };
        Ok(Self { parts, radius, reach })
    }

    /// Puts the meshes back, in a skin of all the scene's nodes.
    pub(super) fn bind<const N: usize>(self, scene: &mut Scene, pulls: impl Fn(DVec3) -> [(NodeId, f64); N]) {
        let inverse_binds = Pose::rest(scene).world(scene).iter().map(DAffine3::inverse).collect();
        let skin = scene.add_skin(Skin { name: "ball".into(), joints: scene.node_ids().collect(), inverse_binds });
        for (node, mut mesh) in self.parts {
            for primitive in &mut mesh.primitives {
                let slots = primitive.positions.iter().flat_map(|&point| pulls(Vec3::from(point).as_dvec3()));
                let (joints, weights) = slots.map(|(joint, weight)| (joint.index() as u16, weight as f32)).unzip();
                primitive.influences = Influences { per_vertex: N, joints, weights };
            }
            let taken = scene.find_node(&node.name).is_some();
            let name = if taken { format!("{}_mesh", node.name) } else { node.name };
            let (mesh, skin) = (Some(scene.add_mesh(mesh)), Some(skin));
            let (weights, properties) = (node.weights, node.properties);
            scene.add_node(Node { mesh, skin, weights, properties, ..Node::new(name, None, Transform::IDENTITY) });
        }
    }
}

fn points(parts: &[(Node, Mesh)]) -> impl Iterator<Item = DVec3> {
    let primitives = parts.iter().flat_map(|(_, mesh)| &mesh.primitives);
    primitives.flat_map(|primitive| &primitive.positions).map(|&point| Vec3::from(point).as_dvec3())
}

fn place(mesh: &mut Mesh, matrix: DAffine3) {
    let wide = |vector: [f32; 3]| Vec3::from(vector).as_dvec3();
    let unit = |vector: DVec3| vector.normalize_or(DVec3::Y).as_vec3().to_array();
    let (linear, for_normals) = (matrix.matrix3, matrix.matrix3.inverse().transpose());
    let (mirror, turn) = (linear.determinant().signum(), Transform::from_matrix(matrix).rotation);
    for Primitive { topology, indices, positions, normals, tangents, targets, .. } in &mut mesh.primitives {
        positions.iter_mut().for_each(|point| *point = matrix.transform_point3(wide(*point)).as_vec3().into());
        normals.iter_mut().for_each(|normal| *normal = unit(for_normals * wide(*normal)));
        for [along @ .., side] in tangents {
            (*along, *side) = (unit(linear * wide(*along)), *side * mirror as f32);
        }
        for target in targets {
            target.positions.iter_mut().for_each(|offset| *offset = (linear * wide(*offset)).as_vec3().into());
            let turned = target.normals.iter_mut().chain(&mut target.tangents);
            turned.for_each(|offset| {
                *offset = (turn * wide(*offset).with_x(f64::from(offset[0]) * mirror)).as_vec3().into()
            });
        }
        if mirror < 0.0 && *topology == Topology::Triangles {
            indices.chunks_exact_mut(3).for_each(|corners| corners.swap(1, 2));
        }
    }
}
