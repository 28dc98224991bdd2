//! Materials: `UsdPreviewSurface` and, failing that, the main inputs of other common surfaces.

use std::collections::HashMap;
use std::rc::Rc;

use stride_host::Result;
use stride_scene::{AlphaMode, Material, MaterialId, TextureUse};

use super::UsdReader;
use super::network::{Feed, Input, Sampled};
use super::textures::Want;
use crate::stage::Prim;

// Each input as it is called by UsdPreviewSurface; MaterialX's standard, OpenPBR and glTF surfaces; and OmniPBR.
const COLOR: &[&str] = &["diffuseColor", "base_color", "diffuse_texture", "diffuse_color_constant"];
const METALLIC: &[&str] = &["metallic", "metalness", "base_metalness", "metallic_texture", "metallic_constant"];
const ROUGHNESS: &[&str] =
    &["roughness", "specular_roughness", "reflectionroughness_texture", "reflection_roughness_constant"];
const NORMAL: &[&str] = &["normal", "geometry_normal", "normalmap_texture"];
const OPACITY: &[&str] = &["opacity", "geometry_opacity", "alpha"];

/// UsdPreviewSurface's defaults.
const GREY: f32 = 0.18;
const HALF_ROUGH: f32 = 0.5;

#[derive(Default)]
pub(super) struct UsdMaterials {
    /// Every material prim that was met.
    pub(super) defined: Vec<Rc<Prim>>,
    looks: Vec<UsdLook>,
    by_path: HashMap<String, usize>,
    /// The materials of instances are at many paths, and are one look.
    by_origin: HashMap<Vec<usize>, usize>,
    /// By their look, whether they are double-sided, and the UV set of each texture.
    made: HashMap<(usize, bool, Vec<usize>), MaterialId>,
    /// For meshes with no material, by the bits of their colour and whether they are double-sided.
    plain: HashMap<([u32; 4], bool), MaterialId>,
}

/// A material, less what USD leaves to the meshes that use it.
struct UsdLook {
    material: Material,
    /// The name of the coordinates of each of its textures.
    uv_names: Vec<Option<String>>,
    /// The primvar that is its colour.
    tint: Option<String>,
    is_used: bool,
}

impl UsdMaterials {
    pub(super) fn tint(&self, look: usize) -> Option<String> {
        self.looks[look].tint.clone()
    }
}

impl UsdReader<'_> {
    /// A look as it is on a mesh with these UV sets.
    pub(super) fn material(&mut self, look: usize, double_sided: bool, uv_names: &[&str]) -> MaterialId {
        let UsdMaterials { looks, made, .. } = &mut self.found.materials;
        let set = |name: &Option<String>| uv_names.iter().position(|own| Some(*own) == name.as_deref()).unwrap_or(0);
        let sets: Vec<usize> = looks[look].uv_names.iter().map(set).collect();
        looks[look].is_used = true;
        *made.entry((look, double_sided, sets.clone())).or_insert_with(|| {
            let mut material = Material { double_sided, ..looks[look].material.clone() };
            material.textures_mut().zip(sets).for_each(|(texture, set)| texture.uv_set = set);
            self.scene.add_material(material)
        })
    }

    /// For a mesh with no material, which USD shows as dull and a scene as metal.
    pub(super) fn plain_material(
        &mut self,
        color: Option<[f32; 4]>,
        is_tinted: bool,
        double_sided: bool,
    ) -> MaterialId {
        let base_color = color.unwrap_or(if is_tinted { [1.0; 4] } else { [GREY, GREY, GREY, 1.0] });
        *self.found.materials.plain.entry((base_color.map(f32::to_bits), double_sided)).or_insert_with(|| {
            let alpha = if base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
            let dull = Material { metallic: 0.0, roughness: HALF_ROUGH, ..Material::default() };
            self.scene.add_material(Material { name: "displayColor".into(), base_color, alpha, double_sided, ..dull })
        })
    }

    pub(super) fn read_unbound_materials(&mut self) -> Result<()> {
        for prim in std::mem::take(&mut self.found.materials.defined) {
            let look = self.look(&prim)?;
            if !self.found.materials.looks[look].is_used {
                self.material(look, false, &[]);
            }
        }
        Ok(())
    }

    pub(super) fn look(&mut self, prim: &Rc<Prim>) -> Result<usize> {
        if let Some(&look) = self.found.materials.by_path.get(&prim.path) {
            return Ok(look);
        }
        let (mut origins, mut waiting) = (Vec::new(), vec![Rc::clone(prim)]);
        while let Some(part) = waiting.pop() {
            origins.extend(part.origins(|_| false));
            self.report_varying(&part, |_| false);
            waiting.extend(self.stage.children(Some(&part))?);
        }
        // Materials that are only names, as some exporters write them, still differ.
        let look = match self.found.materials.by_origin.get(&origins).filter(|_| !origins.is_empty()) {
            Some(&look) => look,
            None => {
                self.found.variant_sets.extend(self.stage.variant_sets(prim));
                let look = self.read_look(prim)?;
                self.found.materials.looks.push(look);
                self.found.materials.looks.len() - 1
            }
        };
        self.found.materials.by_origin.insert(origins, look);
        self.found.materials.by_path.insert(prim.path.clone(), look);
        Ok(look)
    }

    fn read_look(&mut self, prim: &Rc<Prim>) -> Result<UsdLook> {
        let (name, properties) = (prim.real_name(), self.properties(prim, &prim.note())?);
        let (base_color, metallic, roughness) = ([GREY, GREY, GREY, 1.0], 0.0, HALF_ROUGH);
        let material = Material { name, properties, base_color, metallic, roughness, ..Material::default() };
        let mut look = UsdLook { material, uv_names: Vec::new(), tint: None, is_used: false };
        let mut surface = None;
        for output in ["outputs:surface", "outputs:mtlx:surface", "outputs:mdl:surface"] {
            if let (None, Some(Feed::Output(shader, _))) = (&surface, self.feed(prim, output)?) {
                surface = Some(shader);
            }
        }
        if !surface.as_ref().and_then(|it| it.text("info:id")).is_some_and(|id| id.contains("UsdPreviewSurface")) {
            self.losses.add("material-feature", "materials with no UsdPreviewSurface are approximate", &prim.path);
        }
        if let Some(surface) = surface {
            self.read_surface(&surface, &mut look)?;
        }
        Ok(look)
    }

    /// Textures are read in the order of [`Material::textures`].
    fn read_surface(&mut self, shader: &Rc<Prim>, look: &mut UsdLook) -> Result<()> {
        let UsdLook { material, uv_names, tint, .. } = look;
        let mut slot = |found: Option<(TextureUse, Option<String>)>, strength: f32| {
            let (texture, uv_name) = found?;
            uv_names.push(uv_name);
            Some(TextureUse { strength, ..texture })
        };
        if let Some(Input::Primvar(name)) = self.input(shader, COLOR)? {
            (*tint, material.base_color) = (Some(name), [1.0; 4]);
        }
        let color = self.read_input(shader, COLOR, &mut material.base_color[..3])?;
        let opacity = self.read_input(shader, OPACITY, &mut material.base_color[3..])?;
        let [red, green, blue, _] = rgb(&color, if opacity.is_some() { Want::White } else { Want::Anything });
        material.base_color_texture = slot(self.texture([red, green, blue, single(&opacity, Want::Anything)])?, 1.0);
        let mut threshold = [0.0];
        self.read_input(shader, &["opacityThreshold"], &mut threshold)?;
        material.alpha = match (threshold, opacity.is_some() || material.base_color[3] < 1.0) {
            ([threshold], _) if threshold > 0.0 => AlphaMode::Mask(threshold),
            (_, true) => AlphaMode::Blend,
            (_, false) => AlphaMode::Opaque,
        };

        let roughness = self.read_input(shader, ROUGHNESS, std::slice::from_mut(&mut material.roughness))?;
        let metallic = self.read_input(shader, METALLIC, std::slice::from_mut(&mut material.metallic))?;
        let unread = |factor: f32| if factor == 0.0 { Want::Anything } else { Want::White };
        let (green, blue) =
            (single(&roughness, unread(material.roughness)), single(&metallic, unread(material.metallic)));
        material.metallic_roughness_texture = slot(self.texture([Want::Anything, green, blue, Want::Anything])?, 1.0);

        // A normal map is scaled by twice its strength, and an occlusion map is biased by the rest of its own.
        let normal = self.read_input(shader, NORMAL, &mut [])?;
        let strength = normal.as_ref().filter(|it| it.bias[0] != 0.0).map_or(1.0, |it| it.scale[0].abs() / 2.0);
        material.normal_texture = slot(self.texture(rgb(&normal, Want::Anything))?, strength);
        let occlusion = self.read_input(shader, &["occlusion"], &mut [])?;
        let red = occlusion.as_ref().map_or(Want::Anything, |it| Want::Raw(it, it.channel));
        let strength = occlusion.as_ref().map_or(1.0, |it| it.scale[it.channel]);
        material.occlusion_texture =
            slot(self.texture([red, Want::Anything, Want::Anything, Want::Anything])?, strength);
        let emissive = self.read_input(shader, &["emissiveColor"], &mut material.emissive)?;
        material.emissive_texture = slot(self.texture(rgb(&emissive, Want::Anything))?, 1.0);
        self.read_extensions(shader, material)
    }

    /// Sets `factor` to an input's value or, if it is an image, to what multiplies that.
    fn read_input(&mut self, shader: &Rc<Prim>, names: &[&str], factor: &mut [f32]) -> Result<Option<Sampled>> {
        match self.input(shader, names)? {
            Some(Input::Constant(numbers)) => {
                let numbers = numbers.iter().cycle().zip(factor);
                numbers.filter(|(number, _)| number.is_finite()).for_each(|(number, factor)| *factor = *number);
            }
            Some(Input::Sampled(mut sampled)) => {
                match factor {
                    [single] => *single = if is_factor(&sampled) { sampled.scale[sampled.channel] } else { 1.0 },
                    _ => factor.copy_from_slice(&sampled.scale[..factor.len()]),
                }
                return Ok(self.has_image(&mut sampled)?.then_some(sampled));
            }
            Some(Input::Primvar(_)) | None => {}
        }
        Ok(None)
    }

    fn read_extensions(&mut self, shader: &Rc<Prim>, material: &mut Material) -> Result<()> {
        for (input, default, extension, key) in crate::write::EXTENSION_INPUTS {
            let mut value = [default];
            if self.read_input(shader, &[input], &mut value)?.is_some() {
                self.losses.add("material-feature", "textures of clear coats were dropped", &shader.path);
            }
            // Exporters write a coat's roughness even where there is no coat.
            if value != [default] && (input != "clearcoatRoughness" || material.extensions.contains_key(extension)) {
                material.extensions.entry(extension.into()).or_default().values.insert(key.into(), value[0].into());
            }
        }
        let is_on = |input| matches!(self.input(shader, &[input]), Ok(Some(it)) if !matches!(&it, Input::Constant(it) if it[0] == 0.0));
        if is_on("useSpecularWorkflow") || is_on("displacement") {
            self.losses.add("material-feature", "specular colours and displacement were dropped", &shader.path);
        }
        Ok(())
    }
}

/// Whether what a shader does to its channel is a factor that a material can hold.
fn is_factor(sampled: &Sampled) -> bool {
    sampled.bias[sampled.channel] == 0.0 && (0.0..=1.0).contains(&sampled.scale[sampled.channel])
}

fn single<'a>(sampled: &'a Option<Sampled>, otherwise: Want<'a>) -> Want<'a> {
    sampled.as_ref().map_or(otherwise, |it| if is_factor(it) { Want::Raw(it, it.channel) } else { Want::Changed(it) })
}

fn rgb<'a>(sampled: &'a Option<Sampled>, otherwise: Want<'a>) -> [Want<'a>; 4] {
    let channel = |index| sampled.as_ref().map_or(otherwise, |sampled| Want::Raw(sampled, index));
    [channel(0), channel(1), channel(2), Want::Anything]
}
