//! Meshes and NURBS surfaces, and their sharing between nodes.

use std::cell::LazyCell;
use std::collections::HashMap;

use glam::DAffine3;
use stride_host::{Diagnostic, Limit, ReadContext, Result};
use stride_scene::{MaterialId, Mesh, MeshId, NodeId, Scene};

use super::geometry::{Corners, Splitter};
use super::shape_normals::Fans;
use super::skins::Binding;
use super::{Hierarchy, load, math, morphs, properties};
use crate::record::MeshRun;

/// Gives nodes their meshes and skins. `materials` is by the file's index.
pub(super) fn read(
    file: &ufbx::Scene,
    hierarchy: &Hierarchy,
    materials: &[Option<MaterialId>],
    scene: &mut Scene,
    context: &ReadContext,
) -> Result<()> {
    let mut reader = MeshReader { file, hierarchy, materials, context, shared: HashMap::new(), bytes: 0 };
    for (node, id) in hierarchy.nodes(file) {
        if let Some(mesh) = &node.mesh {
            reader.attach(node, id, &mesh.element, mesh, scene)?;
        } else if let Some(surface) = node.attrib.as_deref().and_then(ufbx::as_nurbs_surface) {
            reader.attach(node, id, &surface.element, &*tessellate(surface, context)?, scene)?;
        }
    }
    Ok(())
}

struct MeshReader<'a> {
    file: &'a ufbx::Scene,
    hierarchy: &'a Hierarchy,
    materials: &'a [Option<MaterialId>],
    context: &'a ReadContext<'a>,
    shared: HashMap<Instance, Option<MeshId>>,
    /// Roughly what the meshes so far take.
    bytes: u64,
}

/// All that FBX keeps on a node and the scene keeps in a mesh. Nodes that agree on it share the mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    element: u32,
    materials: Vec<Option<MaterialId>>,
    placement: [u64; 12],
}

impl MeshReader<'_> {
    fn attach(
        &mut self,
        node: &ufbx::Node,
        id: NodeId,
        element: &ufbx::Element,
        source: &ufbx::Mesh,
        scene: &mut Scene,
    ) -> Result<()> {
        if source.num_triangles == 0 {
            return Ok(());
        }
        let basis = self.hierarchy.place(node).basis;
        let binding = Binding::read(source, node, self.hierarchy, scene)?;
        // A skin's bind matrices already hold the geometric transform.
        let geometric = if binding.is_some() { DAffine3::IDENTITY } else { math::matrix(&node.geometry_to_node) };
        let placement = basis.matrix() * geometric;
        let instance = Instance {
            element: element.element_id,
            materials: node
                .materials
                .iter()
                .map(|material| self.materials[material.element.typed_id as usize])
                .collect(),
            placement: placement.to_cols_array().map(f64::to_bits),
        };
        if !self.shared.contains_key(&instance) {
            let mut mesh = self.convert(element, source, placement, &instance.materials, binding.as_ref())?;
            if mesh.name.is_empty() && !properties::is_ours(self.file) {
                mesh.name.clone_from(&scene[id].name);
            }
            self.shared.insert(instance.clone(), (!mesh.primitives.is_empty()).then(|| scene.add_mesh(mesh)));
        }
        scene[id].mesh = self.shared[&instance];
        if let Some(binding) = binding.filter(|_| scene[id].mesh.is_some()) {
            scene[id].skin = Some(binding.add_to(scene));
        }
        Ok(())
    }

    fn convert(
        &mut self,
        element: &ufbx::Element,
        source: &ufbx::Mesh,
        placement: DAffine3,
        materials: &[Option<MaterialId>],
        binding: Option<&Binding>,
    ) -> Result<Mesh> {
        let (properties, record) = properties::read(self.file, &element.props);
        let shapes = morphs::shapes(source);
        let mut splitter = Splitter::new(source, placement);
        let (mut primitives, mut vertex_corners) = (Vec::new(), Vec::new());
        for (faces, part) in parts(source, &record.parts) {
            let corners = splitter.split(&faces, part);
            let Some(&first) = faces.first().filter(|_| !corners.points.is_empty()) else { continue };
            self.reserve(&corners, source, shapes.len(), binding)?;
            let mut primitive = splitter.primitive(&corners, part);
            let slot = source.face_material.get(first as usize).copied().unwrap_or(0);
            primitive.material = materials.get(slot as usize).copied().flatten();
            primitive.targets = morphs::targets(&shapes, &corners, &primitive.normals, placement);
            primitive.influences = binding.map(|binding| binding.influences(&corners.points)).unwrap_or_default();
            primitive.indices = corners.triangles;
            primitives.push(primitive);
            vertex_corners.push(corners.corners);
        }
        // In our own files, a shape has the normals that it had in the scene.
        if !properties::is_ours(self.file) && primitives.iter().any(|primitive| !primitive.normals.is_empty()) {
            let fans = LazyCell::new(|| Fans::new(source));
            for (target, shape) in shapes.iter().enumerate().filter(|(_, shape)| !morphs::has_normals(shape)) {
                fans.fill(target, shape, &mut primitives, &vertex_corners, placement.matrix3);
            }
        }
        if splitter.mended {
            let message = format!("mesh '{}' has numbers that are not finite, which became 0", element.name);
            self.context.warn(Diagnostic::warning("damaged-data", message));
        }
        let (target_names, weights) = morphs::names_and_weights(self.file, source);
        Ok(Mesh { name: element.name.to_string(), primitives, target_names, weights, properties })
    }

    /// Sparse shapes and weights become dense, so a small file can ask for much.
    fn reserve(
        &mut self,
        corners: &Corners,
        source: &ufbx::Mesh,
        shapes: usize,
        binding: Option<&Binding>,
    ) -> Result<()> {
        let sets = 16 * (source.uv_sets.len() + source.color_sets.len());
        let per_vertex = 40 + sets + 24 * shapes + 6 * binding.map_or(0, Binding::most_influences);
        self.bytes = self.bytes.saturating_add((corners.points.len() as u64).saturating_mul(per_vertex as u64));
        self.context.limits().check(Limit::DecodedSize, self.bytes)
    }
}

/// The faces of each primitive: as recorded or, failing that, one primitive for each material.
fn parts(source: &ufbx::Mesh, recorded: &[MeshRun]) -> Vec<(Vec<u32>, Option<MeshRun>)> {
    let total = recorded.iter().try_fold(0_usize, |total, part| total.checked_add(part.triangles));
    if total == Some(source.faces.len()) {
        let mut faces = 0..source.faces.len() as u32;
        return recorded.iter().map(|&part| (faces.by_ref().take(part.triangles).collect(), Some(part))).collect();
    }
    if source.material_parts.is_empty() {
        return vec![((0..source.faces.len() as u32).collect(), None)];
    }
    source.material_parts.iter().map(|part| (part.face_indices.to_vec(), None)).collect()
}

fn tessellate(surface: &ufbx::NurbsSurface, context: &ReadContext) -> Result<ufbx::MeshRoot> {
    let steps = |asked: u32| asked.clamp(4, 32) as usize;
    let options = ufbx::TessellateSurfaceOpts {
        temp_allocator: load::allocator(context.limits()),
        result_allocator: load::allocator(context.limits()),
        span_subdivision_u: steps(surface.span_subdivision_u),
        span_subdivision_v: steps(surface.span_subdivision_v),
        skip_mesh_parts: true,
    };
    Ok(ufbx::tessellate_nurbs_surface(surface, options).map_err(|error| load::explain(&error, context.limits()))?)
}
