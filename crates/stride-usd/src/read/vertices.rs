//! From points with values on their corners and faces, to vertices.

use glam::Vec3;
use stride_host::Result;
use stride_scene::{Influences, MorphTarget, Primitive, face_normals};

use super::UsdReader;
use super::geometry::Geometry;
use super::morphs::Morphs;
use super::primvar::{FaceCorner, Primvar};
use crate::layer::UsdValue;
use crate::stage::Prim;

/// How many vertices of one point are searched for a match. More are only repeated.
const SEARCHED: usize = 32;
const NONE: u32 = u32::MAX;

/// All that is known of the points and corners of one prim.
pub(super) struct PrimSurface<'a> {
    pub(super) geometry: Geometry,
    normals: Option<Primvar<'a>>,
    tangents: Option<Primvar<'a>>,
    /// With their names, `st` first.
    pub(super) uvs: Vec<(&'a str, Primvar<'a>)>,
    /// Each with its opacity, if that is a primvar of its own.
    pub(super) colors: Vec<(Primvar<'a>, Option<Primvar<'a>>)>,
    pub(super) influences: Influences,
    pub(super) morphs: Morphs,
    /// For points that are sampled in time, the normals of each morph target.
    sampled_normals: Vec<Primvar<'a>>,
    /// The last vertex that was made of each point.
    latest: Vec<u32>,
}

impl UsdReader<'_> {
    /// `colors` names the primvars that tint it.
    pub(super) fn surface<'a>(&self, prim: &'a Prim, is_skinned: bool, colors: &[&str]) -> Result<PrimSurface<'a>> {
        let geometry = self.geometry(prim)?;
        let sizes = &geometry.sizes;
        let drop = |name: &str, why| self.losses.add("dropped-attribute", why, format!("{}.{name}", prim.path));
        let read = |name: &str, width: usize| {
            let owner = Primvar::owner(prim, name).filter(|owner| !owner.floats(name).is_empty())?;
            let primvar = Primvar::read(owner, name, width, sizes, None);
            primvar.is_none().then(|| drop(name, "primvars that do not fit their mesh were dropped"));
            primvar
        };
        let width = |name: &str| {
            let kind = Primvar::owner(prim, name)?.field(name, "typeName").and_then(UsdValue::text)?;
            Some((kind, kind.chars().find_map(|letter| letter.to_digit(10))? as usize))
        };
        let (mut uvs, mut tangents) = (Vec::new(), None);
        for name in prim.names_in("primvars:").into_iter().filter(|name| !name.ends_with(":indices")) {
            let full = format!("primvars:{name}");
            match (name, width(&full)) {
                (_, Some((kind, width))) if kind.starts_with("texCoord") || (width == 2 && kind.ends_with("[]")) => {
                    uvs.extend(read(&full, width).map(|primvar| (name, primvar)));
                }
                ("tangents", Some((_, 4))) => tangents = read(&full, 4),
                ("normals" | "displayColor" | "displayOpacity", _) => {}
                // Others in namespaces are settings of renderers, or of skins.
                _ if name.contains(':') || colors.contains(&name) || prim.attribute(&full).is_none() => {}
                _ => drop(&full, "primvars that a scene cannot hold were dropped"),
            }
        }
        uvs.sort_by_key(|(name, _)| (*name != "st", !name.starts_with("st"), name.len()));
        let color = |name: &&str| {
            let full = format!("primvars:{name}");
            let opacity = (*name == "displayColor").then(|| read("primvars:displayOpacity", 1)).flatten();
            Some((read(&full, width(&full)?.1)?, opacity))
        };
        let colors = colors.iter().filter_map(color).collect();

        let normals_name = if prim.attribute("primvars:normals").is_some() { "primvars:normals" } else { "normals" };
        let smooth = || {
            let corners: Vec<u32> = geometry.elements.iter().map(|element| element.point).collect();
            Primvar::of_points(face_normals(&geometry.points, corners.as_chunks().0))
        };
        let normals = read(normals_name, 3).or_else(|| geometry.is_smooth.then(smooth));
        let influences = if is_skinned { self.influences(prim, sizes)? } else { Influences::default() };
        let morphs = self.morphs(prim, &geometry.points)?;
        let sampled = morphs.codes.iter().skip(1).map(|&code| Primvar::read(prim, normals_name, 3, sizes, Some(code)));
        let sampled_normals = sampled.collect::<Option<_>>().unwrap_or_default();
        let latest = vec![NONE; geometry.points.len()];
        Ok(PrimSurface { geometry, normals, tangents, uvs, colors, influences, morphs, sampled_normals, latest })
    }
}

impl PrimSurface<'_> {
    /// The memory of one vertex, in bytes.
    pub(super) fn vertex_size(&self) -> usize {
        let sets = 3 + self.uvs.len() + self.colors.len() + 2 * self.morphs.targets.len();
        size_of::<[f32; 4]>() * sets + size_of::<(u16, f32)>() * self.influences.per_vertex
    }

    /// The vertices that some elements need, and the vertex of each element.
    pub(super) fn weld(&mut self, elements: &[FaceCorner]) -> (Vec<FaceCorner>, Vec<u32>) {
        let colors = self.colors.iter().flat_map(|(color, opacity)| [color].into_iter().chain(opacity));
        let all = self.normals.iter().chain(&self.tangents).chain(self.uvs.iter().map(|(_, set)| set)).chain(colors);
        let splitting: Vec<&Primvar> = all.filter(|primvar| primvar.splits_points()).collect();
        let (mut vertices, mut earlier) = (Vec::<FaceCorner>::new(), Vec::new());
        let mut indices = Vec::with_capacity(elements.len());
        for &element in elements {
            let latest = &mut self.latest[element.point as usize];
            let is_vertex = |vertex: &u32| *vertex != NONE;
            let chain = std::iter::successors(Some(*latest).filter(is_vertex), |&it| {
                Some(earlier[it as usize]).filter(is_vertex)
            });
            let same = |&vertex: &u32| splitting.iter().all(|it| it.get(vertices[vertex as usize]) == it.get(element));
            let found = chain.take(SEARCHED).find(same);
            indices.push(found.unwrap_or_else(|| {
                earlier.push(std::mem::replace(latest, vertices.len() as u32));
                vertices.push(element);
                *latest
            }));
        }
        // With a vertex to each point, they keep the order that the points had.
        if splitting.is_empty() {
            vertices.sort_unstable_by_key(|vertex| vertex.point);
            vertices.iter().zip(0..).for_each(|(vertex, index)| self.latest[vertex.point as usize] = index);
            indices = elements.iter().map(|element| self.latest[element.point as usize]).collect();
        }
        vertices.iter().for_each(|vertex| self.latest[vertex.point as usize] = NONE);
        (vertices, indices)
    }

    pub(super) fn primitive(&self, vertices: &[FaceCorner], indices: Vec<u32>) -> Primitive {
        fn each<T>(vertices: &[FaceCorner], value: impl Fn(FaceCorner) -> T) -> Vec<T> {
            vertices.iter().copied().map(value).collect()
        }
        let of_points =
            |list: &[[f32; 3]]| if list.is_empty() { Vec::new() } else { each(vertices, |it| list[it.point as usize]) };
        let normal = |normals: &Primvar, vertex| Vec3::from(normals.array(vertex)).normalize_or(Vec3::Y);
        let uv = |set: &Primvar, vertex| set.array(vertex).map(|it: f32| if it.is_finite() { it } else { 0.0 });
        let color = |(color, opacity): &(Primvar, Option<Primvar>), vertex| {
            let [red, green, blue, alpha] = color.array(vertex);
            [red, green, blue, opacity.as_ref().map_or(alpha, |opacity| opacity.get(vertex)[0])]
        };
        let target = |(index, target): (usize, &MorphTarget)| MorphTarget {
            positions: of_points(&target.positions),
            normals: match (&self.normals, self.sampled_normals.get(index)) {
                (Some(rest), Some(moved)) => each(vertices, |it| (normal(moved, it) - normal(rest, it)).into()),
                (Some(_), None) => of_points(&target.normals),
                (None, _) => Vec::new(),
            },
            tangents: Vec::new(),
        };
        let Influences { per_vertex, joints, weights } = &self.influences;
        let slots =
            || vertices.iter().flat_map(|it| it.point as usize * per_vertex..(it.point as usize + 1) * per_vertex);
        Primitive {
            topology: self.geometry.topology,
            indices,
            positions: of_points(&self.geometry.points),
            normals: self.normals.as_ref().map_or_else(Vec::new, |set| each(vertices, |it| normal(set, it).into())),
            tangents: self.tangents.as_ref().map_or_else(Vec::new, |set| each(vertices, |it| set.array(it))),
            uvs: self.uvs.iter().map(|(_, set)| each(vertices, |it| flip(uv(set, it)))).collect(),
            colors: self.colors.iter().map(|set| each(vertices, |it| color(set, it))).collect(),
            influences: Influences {
                per_vertex: *per_vertex,
                joints: slots().map(|slot| joints[slot]).collect(),
                weights: slots().map(|slot| weights[slot]).collect(),
            },
            targets: self.morphs.targets.iter().enumerate().map(target).collect(),
            ..Primitive::default()
        }
    }
}

/// USD's origin is at an image's bottom left.
fn flip([s, t]: [f32; 2]) -> [f32; 2] {
    [s, 1.0 - t]
}
