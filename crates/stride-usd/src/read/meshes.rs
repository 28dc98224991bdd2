//! Meshes, with a primitive for each material, shared by the prims that come from one original.

use std::collections::HashMap;
use std::rc::Rc;

use stride_host::Result;
use stride_scene::{Mesh, MeshId, MorphTarget, NodeId, Primitive};

use super::clips::Animated;
use super::morphs::{Inbetweens, Morphed, Morphs};
use super::primvar::{FaceCorner, Primvar};
use super::skins::JOINT_INDICES;
use super::{UsdReader, shapes};
use crate::layer::UsdValue;
use crate::note::Note;
use crate::stage::Prim;

/// A node and the prims of its mesh. There are several if stride wrote parts that one prim cannot hold.
pub(super) struct Holder {
    pub(super) node: NodeId,
    pub(super) parts: Vec<Rc<Prim>>,
    /// The node is not the prim's own.
    pub(super) is_held: bool,
}

/// Meshes by all that they are made from.
#[derive(Default)]
pub(super) struct Meshes(HashMap<Vec<usize>, Shared>);

#[derive(Clone)]
struct Shared {
    /// None if it has no faces.
    mesh: Option<MeshId>,
    shapes: Rc<[Inbetweens]>,
    codes: Vec<f64>,
}

/// One prim of a mesh, with its bindings.
struct MeshPrim<'a> {
    prim: &'a Rc<Prim>,
    note: Note,
    skeleton: Option<usize>,
    is_skinned: bool,
    /// The index of its look, and of each subset's.
    look: Option<usize>,
    subsets: Vec<(Rc<Prim>, usize)>,
}

pub(super) fn is_gprim(kind: &str) -> bool {
    matches!(kind, "Mesh" | "Points" | "BasisCurves" | "NurbsCurves") || shapes::KINDS.contains(&kind)
}

/// Whether a property says where a mesh is used, and nothing of what it is.
fn is_placement(name: &str) -> bool {
    let binds = ["skel:skeleton", "skel:joints", "skel:blendShapes", "primvars:skel:geomBindTransform"];
    ["xformOp", "visibility", "material:binding"].iter().any(|it| name.starts_with(it)) || binds.contains(&name)
}

impl UsdReader<'_> {
    /// Gives meshes to the nodes that wait for them, from the `first` on.
    pub(super) fn read_meshes(&mut self, first: usize) -> Result<()> {
        for Holder { node, parts, is_held } in self.found.holders.split_off(first) {
            let parts = parts.iter().map(|prim| self.part(prim)).collect::<Result<Vec<_>>>()?;
            let key = self.origins(&parts)?;
            let shared = match self.found.meshes.0.get(&key) {
                Some(shared) => shared.clone(),
                None => self.mesh(&parts, is_held)?,
            };
            self.found.meshes.0.insert(key, shared.clone());
            let Some(mesh) = shared.mesh else { continue };
            self.scene[node].mesh = Some(mesh);
            if let Some(MeshPrim { prim, skeleton: Some(skeleton), .. }) = parts.iter().find(|part| part.is_skinned) {
                self.scene[node].skin = Some(self.skin(prim, *skeleton)?);
            }
            let MeshPrim { prim, skeleton, .. } = &parts[0];
            if !shared.codes.is_empty() {
                self.found.movers.push(Animated::Points { path: prim.path.clone(), node, codes: shared.codes });
            } else if let Some(skeleton) = skeleton.filter(|_| !self.scene[mesh].target_names.is_empty()) {
                let morphed = Morphed { node, channels: prim.texts("skel:blendShapes").into(), shapes: shared.shapes };
                if let Some(animation) = self.stage.prim(self.found.skeletons.source(skeleton))? {
                    self.scene[node].weights = morphed.rest_weights(&animation);
                }
                self.found.skeletons.all[skeleton].morphed.push(morphed);
            }
        }
        Ok(())
    }

    fn part<'a>(&mut self, prim: &'a Rc<Prim>) -> Result<MeshPrim<'a>> {
        let (note, skeleton) = (prim.note(), self.skeleton_of(prim));
        let is_weighted = Primvar::owner(prim, JOINT_INDICES).is_some_and(|it| !it.ints(JOINT_INDICES).is_empty());
        let is_skinned = skeleton.is_some() && is_weighted && !note.rigid;
        let (look, mut subsets) = (self.bound_look(prim)?, Vec::new());
        for subset in self.stage.children(Some(prim))? {
            let is_of_faces = subset.kind() == "GeomSubset" && subset.text("elementType").is_none_or(|it| it == "face");
            if is_of_faces && !subset.names_in("material:binding").is_empty() {
                subsets.extend(self.bound_look(&subset)?.map(|look| (Rc::clone(&subset), look)));
            }
        }
        Ok(MeshPrim { prim, note, skeleton, is_skinned, look, subsets })
    }

    fn origins(&self, parts: &[MeshPrim]) -> Result<Vec<usize>> {
        let mut key = Vec::new();
        for MeshPrim { prim, note, is_skinned, look, subsets, .. } in parts {
            let is_own = |name: &str| is_placement(name) || (note.rigid && name.starts_with("primvars:skel:"));
            key.extend(prim.origins(is_own));
            let is_not_primvar = |name: &str| !name.starts_with("primvars:") || is_placement(name);
            key.extend(prim.lineage().skip(1).flat_map(|above| above.origins(is_not_primvar)));
            for shape in self.shape_prims(prim)?.iter().flatten() {
                key.extend(shape.origins(is_placement));
            }
            key.extend(subsets.iter().flat_map(|(subset, look)| subset.origins(is_placement).chain([*look])));
            let shape = shapes::KINDS.iter().position(|kind| *kind == prim.kind());
            key.extend([usize::from(*is_skinned), look.map_or(0, |look| look + 1), shape.map_or(0, |kind| kind + 1)]);
            // An instance may play its points at another time.
            key.extend(
                prim.attribute("points").iter().flat_map(|it| it.codes().take(2)).map(|it| it.to_bits() as usize),
            );
        }
        self.budget.spend(key.len(), size_of::<usize>())?;
        Ok(key)
    }

    fn mesh(&mut self, parts: &[MeshPrim], is_held: bool) -> Result<Shared> {
        let MeshPrim { prim, note, .. } = &parts[0];
        let properties = if is_held { self.properties(prim, note)? } else { Default::default() };
        let mut mesh = Mesh { name: prim.real_name(), properties, ..Mesh::default() };
        let Morphs { names, shapes, codes, .. } = self.add_primitives(&parts[0], &mut mesh.primitives)?;
        for part in &parts[1..] {
            self.add_primitives(part, &mut mesh.primitives)?;
        }
        self.budget.spend(mesh.primitives.len(), names.len() * size_of::<MorphTarget>())?;
        mesh.primitives.iter_mut().for_each(|part| part.targets.resize(names.len(), MorphTarget::default()));
        mesh.target_names = names;
        if mesh.primitives.is_empty() {
            self.losses.add("empty-mesh", "meshes with no faces were dropped", &prim.path);
        }
        Ok(Shared {
            mesh: (!mesh.primitives.is_empty()).then(|| self.scene.add_mesh(mesh)),
            shapes: shapes.into(),
            codes,
        })
    }

    fn add_primitives(&mut self, part: &MeshPrim, primitives: &mut Vec<Primitive>) -> Result<Morphs> {
        let prim = part.prim;
        let looks: Vec<Option<usize>> = part.subsets.iter().map(|(_, look)| Some(*look)).chain([part.look]).collect();
        let colors = self.color_names(part, &looks);
        let mut surface =
            self.surface(prim, part.is_skinned, &colors.iter().map(String::as_str).collect::<Vec<_>>())?;
        // One colour for a whole mesh is a material.
        let is_plain = |(color, opacity): &mut (Primvar, Option<Primvar>)| {
            looks == [None] && color.is_constant() && opacity.as_ref().is_none_or(Primvar::is_constant)
        };
        let plain = surface.colors.pop_if(is_plain).map(|(color, opacity)| {
            let [red, green, blue] = color.array(FaceCorner::default());
            [red, green, blue, opacity.map_or(1.0, |opacity| opacity.get(FaceCorner::default())[0])]
        });

        let mut groups = vec![Vec::new(); looks.len()];
        let elements = std::mem::take(&mut surface.geometry.elements);
        if part.subsets.is_empty() {
            groups[0] = elements;
        } else {
            let mut group_of = vec![part.subsets.len(); surface.geometry.sizes.faces];
            for (group, (subset, _)) in part.subsets.iter().enumerate() {
                self.budget.spend(subset.ints("indices").len(), size_of::<i32>())?;
                for &face in subset.ints("indices") {
                    group_of.get_mut(face as usize).into_iter().for_each(|own| *own = group);
                }
            }
            elements.into_iter().for_each(|element| groups[group_of[element.face as usize]].push(element));
        }
        let double_sided = prim.value("doubleSided").and_then(UsdValue::flag).unwrap_or(false);
        let uv_names: Vec<&str> = surface.uvs.iter().map(|(name, _)| *name).collect();
        for (elements, look) in groups.iter().zip(looks).filter(|(elements, _)| !elements.is_empty()) {
            let (vertices, indices) = surface.weld(elements);
            self.budget.spend(vertices.len(), surface.vertex_size())?;
            let material = match look {
                Some(look) => Some(self.material(look, double_sided, &uv_names)),
                None if part.note.held => None,
                None => Some(self.plain_material(plain, !surface.colors.is_empty(), double_sided)),
            };
            primitives.push(Primitive { material, ..surface.primitive(&vertices, indices) });
        }
        Ok(surface.morphs)
    }

    /// The primvars that become vertex colours. As those tint a material, they are only the ones that it shows.
    fn color_names(&self, part: &MeshPrim, looks: &[Option<usize>]) -> Vec<String> {
        let mut names = vec!["displayColor".to_owned()];
        if part.note.held {
            let is_set = |name: &&str| name.parse::<usize>().is_ok();
            names
                .extend(part.prim.names_in("primvars:color").into_iter().filter(is_set).map(|it| format!("color{it}")));
        } else if looks.iter().any(Option::is_some) {
            return looks.iter().flatten().find_map(|&look| self.found.materials.tint(look)).into_iter().collect();
        }
        names
    }
}
