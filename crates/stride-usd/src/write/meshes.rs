//! Meshes. Primitives that have the same attributes are one prim, with a subset for each material.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, Vec3};
use openusd::gf;
use openusd::sdf::Value;
use stride_host::Result;
use stride_scene::{Bounds, MaterialId, Mesh, MeshId, NodeId, Primitive, Topology};

use super::skeletons::write_influences;
use super::{TOP, UsdWriter, values};
use crate::note::Note;

/// A mesh, and whether a skin moves it.
pub(super) type Use = (MeshId, bool);

/// The primitives of one prim.
struct PrimPart<'a> {
    primitives: Vec<&'a Primitive>,
    is_skinned: bool,
}

/// The name of a set of texture coordinates.
pub(super) fn uv_name(set: usize) -> String {
    if set == 0 { "st".into() } else { format!("st{set}") }
}

impl<'a> UsdWriter<'a> {
    fn use_of(&self, id: NodeId) -> Option<Use> {
        Some((self.scene[id].mesh?, self.scene[id].skin.is_some()))
    }

    /// Writes each mesh that several nodes show once, for them to refer to.
    pub(super) fn write_originals(&mut self, nodes: impl Iterator<Item = NodeId>) -> Result<()> {
        let mut users: BTreeMap<Use, usize> = BTreeMap::new();
        nodes.filter_map(|id| self.use_of(id)).for_each(|used| *users.entry(used).or_default() += 1);
        let mut class = None;
        for (used, _) in users.into_iter().filter(|(_, users)| *users > 1) {
            let (mesh, class) = (&self.scene[used.0], class.get_or_insert_with(|| self.document.class(TOP, "Meshes")));
            let paths =
                self.parts(used).iter().map(|part| self.write_part(class, mesh, part)).collect::<Result<_>>()?;
            self.originals.insert(used, paths);
        }
        Ok(())
    }

    /// Returns the paths of the prims of a node's mesh.
    pub(super) fn write_mesh(&mut self, id: NodeId, parent: &str, note: &Note) -> Result<Vec<String>> {
        let Some(used) = self.use_of(id) else { return Ok(Vec::new()) };
        let (mesh, mut paths) = (&self.scene[used.0], Vec::new());
        for (index, part) in self.parts(used).iter().enumerate() {
            let (mut note, mut properties) = (note.clone(), mesh.properties.clone());
            let path = match self.originals.get(&used) {
                Some(originals) => {
                    let path = self.document.define(parent, &mesh.name, part.kind());
                    self.document.refer(&path, &originals[index]);
                    // As attributes they would make it a mesh of its own.
                    note.properties = std::mem::take(&mut properties);
                    path
                }
                None => self.write_part(parent, mesh, part)?,
            };
            self.bind(&path, id, part.is_skinned, &mut note);
            self.document.describe(&path, Some(&mesh.name), &properties, note);
            paths.push(path);
        }
        Ok(paths)
    }

    fn parts(&self, (mesh, has_skin): Use) -> Vec<PrimPart<'a>> {
        let (scene, mut parts, mut indices) = (self.scene, Vec::<PrimPart>::new(), HashMap::new());
        for primitive in scene[mesh].primitives.iter().filter(|primitive| !primitive.indices.is_empty()) {
            let Primitive { topology, normals, tangents, uvs, colors, influences, material, .. } = primitive;
            let is_skinned = has_skin && influences.per_vertex > 0;
            let attributes = (normals.is_empty(), tangents.is_empty(), uvs.len(), colors.len(), is_skinned);
            // Only faces have subsets, and sidedness is the mesh's.
            let look =
                (material.filter(|_| *topology != Topology::Triangles), material.map(|id| scene[id].double_sided));
            let index = *indices.entry((topology.corners(), attributes, look)).or_insert(parts.len());
            if index == parts.len() {
                parts.push(PrimPart { primitives: Vec::new(), is_skinned });
            }
            parts[index].primitives.push(primitive);
        }
        parts
    }

    fn write_part(&mut self, parent: &str, mesh: &Mesh, part: &PrimPart) -> Result<String> {
        let (first, path) = (part.primitives[0], self.document.define(parent, &mesh.name, part.kind()));
        let (document, positions) = (&mut self.document, part.gather(|it, vertex| it.positions[vertex]));
        let bounds = Bounds::of(positions.iter().map(|&point| Vec3::from(point).as_dvec3()));
        let extent = bounds.map_or([DVec3::ZERO; 2], |bounds| [bounds.min, bounds.max]);
        document.set(&path, "float3[]", "extent", values::vectors(extent.map(|corner| corner.as_vec3().into())));
        match first.topology {
            Topology::Triangles => {
                let (mut indices, mut before) = (Vec::new(), 0);
                for primitive in &part.primitives {
                    indices.extend(primitive.indices.iter().map(|&index| (before + index as usize) as i32));
                    before += primitive.positions.len();
                }
                document.set(&path, "int[]", "faceVertexCounts", vec![3_i32; indices.len() / 3]);
                document.set(&path, "int[]", "faceVertexIndices", indices);
                document.set(&path, "uniform token", "subdivisionScheme", Value::token("none"));
            }
            Topology::Lines => {
                document.set(&path, "int[]", "curveVertexCounts", vec![2_i32; positions.len() / 2]);
                document.set(&path, "uniform token", "type", Value::token("linear"));
            }
            Topology::Points => {}
        }
        document.set(&path, "point3f[]", "points", values::vectors(positions));
        self.write_primvars(&path, part);
        if part.is_skinned {
            self.write_weights(&path, part)?;
        }
        self.write_shapes(&path, mesh, part);
        self.bind_materials(&path, part);
        Ok(path)
    }

    fn write_primvars(&mut self, path: &str, part: &PrimPart) {
        let first = part.primitives[0];
        let mut primvar = |kind: &str, name: &str, value: Value| {
            let primvar = self.document.set(path, kind, name, value);
            self.document.metadata(&primvar, "interpolation", Value::token("vertex"));
        };
        if !first.normals.is_empty() {
            primvar("normal3f[]", "normals", Value::Vec3fVec(part.gather(|it, vertex| it.normals[vertex].into())));
        }
        if !first.tangents.is_empty() {
            primvar(
                "float4[]",
                "primvars:tangents",
                Value::Vec4fVec(part.gather(|it, vertex| it.tangents[vertex].into())),
            );
        }
        for set in 0..first.uvs.len() {
            // USD's origin is at an image's bottom left.
            let uvs = part.gather(|it, vertex| gf::vec2f(it.uvs[set][vertex][0], 1.0 - it.uvs[set][vertex][1]));
            primvar("texCoord2f[]", &format!("primvars:{}", uv_name(set)), Value::Vec2fVec(uvs));
        }
        for set in 0..first.colors.len() {
            let colors = part.gather(|it, vertex| it.colors[set][vertex]);
            if set > 0 {
                let colors = Value::Vec4fVec(colors.into_iter().map(gf::Vec4f::from).collect());
                primvar("color4f[]", &format!("primvars:color{set}"), colors);
                continue;
            }
            primvar(
                "color3f[]",
                "primvars:displayColor",
                values::vectors(colors.iter().map(|&[r, g, b, _]| [r, g, b])),
            );
            if colors.iter().any(|color| color[3] != 1.0) {
                primvar("float[]", "primvars:displayOpacity", Value::FloatVec(colors.iter().map(|it| it[3]).collect()));
            }
        }
    }

    fn write_weights(&mut self, path: &str, part: &PrimPart) -> Result<()> {
        let slots = part.primitives.iter().map(|primitive| primitive.influences.per_vertex).max().unwrap_or(1);
        let count: usize = part.primitives.iter().map(|primitive| primitive.positions.len()).sum();
        self.budget.spend(count, slots * size_of::<(i32, f32)>())?;
        let (mut joints, mut weights) = (Vec::with_capacity(count * slots), Vec::with_capacity(count * slots));
        for (primitive, vertex) in part.vertices() {
            for (joint, weight) in primitive.influences.of(vertex).chain(std::iter::repeat((0, 0.0))).take(slots) {
                joints.push(joint as i32);
                weights.push(weight);
            }
        }
        self.document.apply(path, "SkelBindingAPI");
        write_influences(&mut self.document, path, "vertex", slots, joints.into(), weights);
        Ok(())
    }

    /// Each holds only the points that it moves.
    fn write_shapes(&mut self, path: &str, mesh: &Mesh, part: &PrimPart) {
        let mut paths = Vec::new();
        for (index, name) in mesh.target_names.iter().enumerate() {
            let offsets = part.gather(|it, vertex| {
                [&it.targets[index].positions, &it.targets[index].normals]
                    .map(|list| list.get(vertex).copied().unwrap_or_default())
            });
            let mut moved: Vec<usize> = (0..offsets.len()).filter(|&point| offsets[point] != [[0.0; 3]; 2]).collect();
            // With no indices, there would have to be an offset for every point.
            moved.extend(moved.is_empty().then_some(0));
            let (shape, document) = (self.document.define(path, name, "BlendShape"), &mut self.document);
            let list = |list: usize| values::vectors(moved.iter().map(|&point| offsets[point][list]));
            document.describe(&shape, Some(name), &Default::default(), Note::default());
            document.set(&shape, "uniform vector3f[]", "offsets", list(0));
            if part.primitives.iter().any(|primitive| !primitive.targets[index].normals.is_empty()) {
                document.set(&shape, "uniform vector3f[]", "normalOffsets", list(1));
            }
            document.set(&shape, "uniform int[]", "pointIndices", values::ints(moved));
            paths.push(shape);
        }
        if !paths.is_empty() {
            self.document.apply(path, "SkelBindingAPI");
            self.document.relate(path, "skel:blendShapeTargets", &paths);
        }
    }

    fn bind_materials(&mut self, path: &str, part: &PrimPart) {
        let Some(first) = part.primitives[0].material else { return };
        if self.scene[first].double_sided {
            self.document.set(path, "uniform bool", "doubleSided", true);
        }
        // Programs that know no subsets show the first material throughout.
        self.bind_material(path, first);
        if part.primitives.len() == 1 || part.kind() != "Mesh" {
            return;
        }
        self.document.set(path, "uniform token", "subsetFamily:materialBind:familyType", Value::token("partition"));
        let mut faces = 0..0;
        for (primitive, material) in part.primitives.iter().filter_map(|it| Some((it, it.material?))) {
            faces = faces.end..faces.end + primitive.triangles().len();
            let subset = self.document.define(path, &self.scene[material].name, "GeomSubset");
            self.document.set(&subset, "uniform token", "elementType", Value::token("face"));
            self.document.set(&subset, "uniform token", "familyName", Value::token("materialBind"));
            self.document.set(&subset, "int[]", "indices", values::ints(faces.clone()));
            self.bind_material(&subset, material);
        }
    }

    fn bind_material(&mut self, path: &str, material: MaterialId) {
        self.document.apply(path, "MaterialBindingAPI");
        self.document.relate(path, "material:binding", [&self.materials[material.index()]]);
    }
}

impl<'a> PrimPart<'a> {
    fn kind(&self) -> &'static str {
        match self.primitives[0].topology {
            Topology::Triangles => "Mesh",
            Topology::Lines => "BasisCurves",
            Topology::Points => "Points",
        }
    }

    /// The vertex that each of its points is. Curves and clouds have no indices, so theirs are unrolled.
    fn vertices(&self) -> impl Iterator<Item = (&'a Primitive, usize)> {
        self.primitives.iter().flat_map(|&primitive| {
            let is_unrolled = primitive.topology != Topology::Triangles;
            let count = if is_unrolled { primitive.indices.len() } else { primitive.positions.len() };
            (0..count).map(move |at| (primitive, if is_unrolled { primitive.indices[at] as usize } else { at }))
        })
    }

    fn gather<T>(&self, value: impl Fn(&Primitive, usize) -> T) -> Vec<T> {
        self.vertices().map(|(primitive, vertex)| value(primitive, vertex)).collect()
    }
}
