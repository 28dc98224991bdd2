//! Meshes. A mesh's primitives become one geometry, whose control points are their vertices in order.

use std::collections::HashMap;

use glam::Vec3;
use stride_scene::{MaterialId, Mesh, Node, NodeId, Pose, Primitive, Scene, srgb};

use super::document::{FbxDocument, Id};
use super::element::{Attribute, Element, doubles, element, ints};
use super::materials::Materials;
use super::models::Models;
use super::properties::Props;
use super::{morphs, skins};
use crate::record::{MeshRun, Record};

/// The blend shape channels of each node that has any.
pub(super) type Channels = HashMap<NodeId, Vec<Id>>;

pub(super) fn write(scene: &Scene, models: &Models, materials: &Materials, document: &mut FbxDocument) -> Channels {
    let (mut shared, mut channels, mut plain) = (HashMap::new(), Channels::new(), None);
    let rest = Pose::rest(scene);
    for id in scene.node_ids() {
        let model = models.get(id);
        let Some((mesh_id, holder)) = scene[id].mesh.zip(model.mesh_holder) else { continue };
        let faces = Faces { mesh: &scene[mesh_id], factor: model.basis.factor };
        let geometry = if !is_deformed(&scene[id], faces.mesh) {
            *shared.entry(mesh_id).or_insert_with(|| faces.write(document))
        } else {
            let geometry = faces.write(document);
            channels.insert(id, morphs::write(faces, geometry, rest.weights_of(scene, id), document));
            skins::write(scene, id, faces, geometry, models, document);
            geometry
        };
        document.connect(geometry, holder);
        for slot in faces.slots() {
            let material = match slot {
                Some(material) => materials[material.index()],
                None => *plain.get_or_insert_with(|| super::materials::add_stand_in(document)),
            };
            document.connect(material, holder);
        }
    }
    channels
}

/// Deformers belong to a geometry, so a node that is skinned or morphed needs a copy of its own.
fn is_deformed(node: &Node, mesh: &Mesh) -> bool {
    node.skin.is_some() || !mesh.target_names.is_empty()
}

/// The least bytes that those copies take. A crowd of one small mesh can ask for very many.
pub(super) fn size_of_copies(scene: &Scene) -> u64 {
    let size = |part: &Primitive| 24 * part.positions.len() + 4 * part.indices.len() + 6 * part.influences.joints.len();
    let sizes: Vec<u64> =
        scene.meshes.iter().map(|mesh| mesh.primitives.iter().map(size).sum::<usize>() as u64).collect();
    let copied = scene.nodes.iter().filter_map(|node| node.mesh.filter(|&mesh| is_deformed(node, &scene[mesh])));
    copied.map(|mesh| sizes[mesh.index()]).fold(0, u64::saturating_add)
}

/// The name of a UV set, by which textures choose it.
pub(super) fn uv_set_name(set: usize) -> String {
    numbered("UVMap", set)
}

fn numbered(name: &str, set: usize) -> String {
    if set == 0 { name.into() } else { format!("{name}{}", set.saturating_add(1)) }
}

/// The triangles of a mesh, in the file's units.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) factor: f64,
}

impl<'a> Faces<'a> {
    fn primitives(self) -> impl Iterator<Item = &'a Primitive> {
        self.mesh.primitives.iter().filter(|primitive| !primitive.triangles().is_empty())
    }

    /// Each primitive, with the number of its first control point.
    pub(super) fn numbered(self) -> impl Iterator<Item = (i32, &'a Primitive)> {
        self.primitives().scan(0, |next, primitive| {
            let first = *next;
            *next += primitive.positions.len() as i32;
            Some((first, primitive))
        })
    }

    /// The materials that its models list; none if no primitive has one.
    fn slots(self) -> Vec<Option<MaterialId>> {
        let mut slots = Vec::new();
        for primitive in self.primitives() {
            if !slots.contains(&primitive.material) {
                slots.push(primitive.material);
            }
        }
        if slots == [None] { Vec::new() } else { slots }
    }

    fn write(self, document: &mut FbxDocument) -> Id {
        let parts: Vec<MeshRun> = self.primitives().map(part).collect();
        let is_plain = matches!(parts[..], [MeshRun { normals: true, .. }]);
        let record = Record { parts: if is_plain { Vec::new() } else { parts }, ..Record::default() };
        let positions = self.primitives().flat_map(|primitive| primitive.positions.as_flattened());
        // A polygon's last corner is marked by inverting its bits.
        let polygons = self.triangles().flat_map(|[a, b, c]| [a, b, !c]);
        let mut children = vec![
            Props::default().custom(&self.mesh.properties, record).finish(),
            element!("GeometryVersion", 124),
            element!("Vertices", doubles(positions.map(move |&value| f64::from(value) * self.factor))),
            element!("PolygonVertexIndex", ints(polygons)),
        ];
        let mut layers: Vec<Element> = Vec::new();
        for (set, element) in self.layer_elements() {
            if set == layers.len() {
                layers.push(element!("Layer", set as i32).with([element!("Version", 100)]));
            }
            let listing = [element!("Type", element.name), element!("TypedIndex", set as i32)];
            layers[set].children.push(element!("LayerElement").with(listing));
            children.push(element);
        }
        document.add(["Geometry", "Geometry", "Mesh"], &self.mesh.name, children.into_iter().chain(layers))
    }

    fn triangles(self) -> impl Iterator<Item = [i32; 3]> {
        self.numbered().flat_map(|(first, primitive)| {
            primitive.triangles().iter().map(move |corners| corners.map(|corner| first + corner as i32))
        })
    }

    /// Numbers for each control point.
    fn each_point<const N: usize>(
        self,
        value: impl Fn(&Primitive, usize) -> [f64; N] + Copy + 'a,
    ) -> impl Iterator<Item = f64> {
        self.primitives()
            .flat_map(move |primitive| (0..primitive.positions.len()).flat_map(move |vertex| value(primitive, vertex)))
    }

    /// Each with the layer that it is on. A primitive that lacks what others have is filled in.
    fn layer_elements(self) -> Vec<(usize, Element<'a>)> {
        let most = |count: fn(&Primitive) -> usize| self.primitives().map(count).max().unwrap_or(0);
        let by_point = |kind, name, values: Attribute<'a>| {
            layer_element(kind, 0, "", ["ByVertice", "Direct"], [element!(name, values)])
        };
        // Importers take UVs and colours most reliably by corner.
        let by_corner = |kind, set, title: String, [name, index]: [&'static str; 2], values: Attribute<'a>| {
            let arrays = [element!(name, values), element!(index, ints(self.triangles().flatten()))];
            layer_element(kind, set, &title, ["ByPolygonVertex", "IndexToDirect"], arrays)
        };
        let mut elements = vec![if self.primitives().all(|primitive| !primitive.normals.is_empty()) {
            let normals = self.primitives().flat_map(|primitive| primitive.normals.as_flattened());
            by_point("LayerElementNormal", "Normals", doubles(normals.copied().map(f64::from)))
        } else {
            let normals = element!("Normals", doubles(self.primitives().flat_map(corner_normals)));
            layer_element("LayerElementNormal", 0, "", ["ByPolygonVertex", "Direct"], [normals])
        }];
        if most(|primitive| primitive.normals.len().min(primitive.tangents.len())) > 0 {
            for (kind, name, axis) in [("LayerElementBinormal", "Binormals", 1), ("LayerElementTangent", "Tangents", 0)]
            {
                elements.push(by_point(
                    kind,
                    name,
                    doubles(self.each_point(move |part, vertex| frame(part, vertex)[axis])),
                ));
            }
        }
        for set in 0..most(|primitive| primitive.colors.len()) {
            let values = doubles(self.each_point(move |primitive, vertex| {
                let [red, green, blue, alpha] =
                    primitive.colors.get(set).map_or([1.0; 4], |colors| colors[vertex].map(f64::from));
                // Blender takes vertex colours to be in sRGB.
                [srgb::from_linear(red), srgb::from_linear(green), srgb::from_linear(blue), alpha]
            }));
            elements.push(by_corner(
                "LayerElementColor",
                set,
                numbered("Color", set),
                ["Colors", "ColorIndex"],
                values,
            ));
        }
        for set in 0..most(|primitive| primitive.uvs.len()) {
            let values = doubles(self.each_point(move |primitive, vertex| {
                primitive.uvs.get(set).map_or([0.0; 2], |uvs| [uvs[vertex][0].into(), 1.0 - f64::from(uvs[vertex][1])])
            }));
            elements.push(by_corner("LayerElementUV", set, uv_set_name(set), ["UV", "UVIndex"], values));
        }
        elements.extend(self.material_element());
        elements
    }

    fn material_element(self) -> Option<(usize, Element<'a>)> {
        let slots = self.slots();
        let (mapping, values) = match slots.len() {
            0 => return None,
            1 => ("AllSame", ints([0])),
            _ => {
                let of_triangles = self.primitives().flat_map(move |primitive| {
                    let slot = slots.iter().position(|&slot| slot == primitive.material).unwrap_or(0);
                    std::iter::repeat_n(slot as i32, primitive.triangles().len())
                });
                ("ByPolygon", ints(of_triangles))
            }
        };
        Some(layer_element("LayerElementMaterial", 0, "", [mapping, "IndexToDirect"], [element!("Materials", values)]))
    }
}

fn layer_element<'a>(
    kind: &'static str,
    set: usize,
    name: &str,
    [mapping, reference]: [&'static str; 2],
    arrays: impl IntoIterator<Item = Element<'a>>,
) -> (usize, Element<'a>) {
    let head = [
        element!("Version", 101),
        element!("Name", name.to_owned()),
        element!("MappingInformationType", mapping),
        element!("ReferenceInformationType", reference),
    ];
    (set, element!(kind, set as i32).with(head).with(arrays))
}

fn part(primitive: &Primitive) -> MeshRun {
    MeshRun {
        triangles: primitive.triangles().len(),
        normals: !primitive.normals.is_empty(),
        tangents: !primitive.tangents.is_empty(),
        uvs: primitive.uvs.len(),
        colors: primitive.colors.len(),
    }
}

/// A primitive's own normals or, failing those, its faces'. It is then flat, and importers would make it smooth.
fn corner_normals(primitive: &Primitive) -> impl Iterator<Item = f64> {
    let normals = primitive.triangles().iter().flat_map(|corners| {
        let [a, b, c] = corners.map(|corner| Vec3::from(primitive.positions[corner as usize]).as_dvec3());
        let flat = (b - a).cross(c - a).normalize_or(Vec3::Y.into());
        corners.map(|corner| primitive.normals.get(corner as usize).map_or(flat, |&own| Vec3::from(own).into()))
    });
    normals.flat_map(|normal| normal.to_array())
}

/// A vertex's tangent and bitangent.
fn frame(primitive: &Primitive, vertex: usize) -> [[f64; 3]; 2] {
    let normal = primitive.normals.get(vertex).map_or(Vec3::Y, |&normal| normal.into());
    let given = primitive.tangents.get(vertex).map(|&[x, y, z, sign]| (Vec3::new(x, y, z), sign));
    let (tangent, sign) = given.unwrap_or_else(|| (normal.any_orthonormal_vector(), 1.0));
    [tangent, normal.cross(tangent) * sign].map(|axis| axis.as_dvec3().to_array())
}
