//! NURBS curves, line curves and the loose edges of meshes, as lines.

use glam::DAffine3;
use stride_host::{Limit, ReadContext, Result};
use stride_scene::{Mesh, Node, Primitive, Scene, Topology, Transform};

use super::{Hierarchy, load, math};

/// The lines in each span of a NURBS curve. A quarter circle of 10 m is then within a centimetre.
const LINES_IN_SPAN: usize = 32;

pub(super) fn read(file: &ufbx::Scene, hierarchy: &Hierarchy, scene: &mut Scene, context: &ReadContext) -> Result<()> {
    let mut bytes = 0;
    for (node, id) in hierarchy.nodes(file) {
        let placement = hierarchy.place(node).basis.matrix() * math::matrix(&node.geometry_to_node);
        let Some(lines) = lines_of(node, placement, context)?.filter(|lines| !lines.indices.is_empty()) else {
            continue;
        };
        bytes += (size_of_val(&*lines.positions) + size_of_val(&*lines.indices)) as u64;
        context.limits().check(Limit::DecodedSize, bytes)?;
        let name = scene[id].name.clone();
        let mesh = Some(scene.add_mesh(Mesh { name: name.clone(), primitives: vec![lines], ..Mesh::default() }));
        if scene[id].mesh.is_none() {
            scene[id].mesh = mesh;
        } else {
            scene.add_node(Node { mesh, ..Node::new(format!("{name}_edges"), Some(id), Transform::IDENTITY) });
        }
    }
    Ok(())
}

fn lines_of(node: &ufbx::Node, placement: DAffine3, context: &ReadContext) -> Result<Option<Primitive>> {
    let attribute = node.attrib.as_deref();
    if let Some(curve) = attribute.and_then(ufbx::as_nurbs_curve) {
        let options = ufbx::TessellateCurveOpts {
            temp_allocator: load::allocator(context.limits()),
            result_allocator: load::allocator(context.limits()),
            span_subdivision: LINES_IN_SPAN,
        };
        let curve =
            ufbx::tessellate_nurbs_curve(curve, options).map_err(|error| load::explain(&error, context.limits()))?;
        return Ok(Some(of_curve(&curve, placement)));
    }
    let of_mesh = |mesh: &ufbx::Ref<ufbx::Mesh>| {
        // Blender writes a loose edge as a polygon of two corners.
        let edges = mesh.faces.iter().filter(|face| face.num_indices == 2);
        let ends = edges.flat_map(|edge| &mesh.vertex_indices.as_ref()[edge.index_begin as usize..][..2]);
        lines(&mesh.vertices, ends.copied().collect(), placement)
    };
    let curve = attribute.and_then(ufbx::as_line_curve).map(|curve| of_curve(curve, placement));
    Ok(curve.or_else(|| node.mesh.as_ref().map(of_mesh)))
}

fn of_curve(curve: &ufbx::LineCurve, placement: DAffine3) -> Primitive {
    let points: &[u32] = &curve.point_indices;
    let runs =
        curve.segments.iter().filter_map(|run| points.get(run.index_begin as usize..)?.get(..run.num_indices as usize));
    lines(&curve.control_points, runs.flat_map(|run| run.windows(2).flatten().copied()).collect(), placement)
}

fn lines(points: &[ufbx::Vec3], indices: Vec<u32>, placement: DAffine3) -> Primitive {
    let place = |&point: &ufbx::Vec3| placement.transform_point3(math::vector(point)).as_vec3().to_array();
    let positions = if indices.is_empty() { Vec::new() } else { points.iter().map(place).collect() };
    Primitive { topology: Topology::Lines, indices, positions, ..Primitive::default() }
}
