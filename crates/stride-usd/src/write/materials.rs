//! Materials, as networks round a `UsdPreviewSurface`.

use std::collections::{BTreeMap, BTreeSet};

use openusd::gf;
use openusd::sdf::Value;
use stride_scene::{AlphaMode, Material, Scene, TextureUse, UvTransform, Wrap};

use super::document::UsdDocument;
use super::meshes::uv_name;
use super::textures::TextureFiles;
use super::{TOP, UsdWriter, values};
use crate::note::Note;

/// Inputs that a scene keeps in extensions: each one's name and default, and its extension and key there.
pub(crate) const EXTENSION_INPUTS: [(&str, f32, &str, &str); 3] = [
    ("ior", 1.5, "KHR_materials_ior", "ior"),
    ("clearcoat", 0.0, "KHR_materials_clearcoat", "clearcoatFactor"),
    ("clearcoatRoughness", 0.01, "KHR_materials_clearcoat", "clearcoatRoughnessFactor"),
];
/// It multiplies the emission, and so needs no input.
pub(super) const EMISSIVE_STRENGTH: (&str, &str) = ("KHR_materials_emissive_strength", "emissiveStrength");

/// The textures of a material that a `UsdPreviewSurface` has inputs for.
pub(super) fn slots(material: &Material) -> impl Iterator<Item = &TextureUse> {
    let extended: usize = material.extensions.values().map(|extension| extension.textures.len()).sum();
    material.textures().take(material.textures().count() - extended)
}

impl UsdWriter<'_> {
    pub(super) fn write_materials(&mut self, files: &TextureFiles) {
        let scene = self.scene;
        let colored = scene.meshes.iter().flat_map(|mesh| &mesh.primitives).filter(|it| !it.colors.is_empty());
        let tinted: BTreeSet<usize> = colored.filter_map(|primitive| Some(primitive.material?.index())).collect();
        let mut scope = None;
        for (index, material) in scene.materials.iter().enumerate() {
            let scope = scope.get_or_insert_with(|| self.document.define(TOP, "Materials", "Scope"));
            let path = self.document.define(scope, &material.name, "Material");
            self.document.describe(&path, Some(&material.name), &material.properties, Note::default());
            // No shader multiplies a primvar, so vertex colours can only be the whole colour.
            let is_white = material.base_color[..3] == [1.0; 3] && material.base_color_texture.is_none();
            let shows_tint = tinted.contains(&index) && is_white;
            if tinted.contains(&index) && !is_white {
                self.losses.add("material-feature", "vertex colours are kept, but do not tint the material", &path);
            }
            let (document, readers) = (&mut self.document, BTreeMap::new());
            Network { scene, files, document, path: &path, readers }.write(material, shows_tint);
            self.materials.push(path);
        }
    }
}

/// The shaders of one material.
struct Network<'a> {
    scene: &'a Scene,
    files: &'a TextureFiles,
    document: &'a mut UsdDocument,
    path: &'a str,
    /// The output that gives each UV set.
    readers: BTreeMap<usize, String>,
}

/// A texture's shader: its name, its colour space, and the scale and the bias of its channels.
struct Sampler<'a>(&'a str, &'a str, [f32; 4], [f32; 4]);

impl Network<'_> {
    fn write(&mut self, material: &Material, shows_tint: bool) {
        let surface = self.shader("Surface", "UsdPreviewSurface");
        let output = self.document.declare(&surface, "token", "outputs:surface");
        self.document.connect(self.path, "token", "outputs:surface", &output);
        let extended = |(extension, key): (&str, &str)| {
            Some(material.extensions.get(extension)?.values.get(key)?.as_f64()? as f32)
        };

        let [red, green, blue, alpha] = material.base_color;
        let color =
            self.texture(&material.base_color_texture, |_| Sampler("BaseColor", "sRGB", material.base_color, [0.0; 4]));
        if shows_tint {
            let reader = self.reader("Color", "float3", "displayColor");
            self.document.set(&reader, "float3", "inputs:fallback", values::vector([1.0; 3]));
            self.document.connect(&surface, "color3f", "inputs:diffuseColor", &format!("{reader}.outputs:result"));
        } else {
            self.input(&surface, "color3f diffuseColor", &color, "rgb", Some(values::vector([red, green, blue])));
        }
        if material.alpha != AlphaMode::Opaque {
            self.input(&surface, "float opacity", &color, "a", Some(alpha.into()));
        }
        if let AlphaMode::Mask(threshold) = material.alpha {
            self.document.set(&surface, "float", "inputs:opacityThreshold", threshold);
        }

        let factors = [1.0, material.roughness, material.metallic, 1.0];
        let both = self
            .texture(&material.metallic_roughness_texture, |_| Sampler("MetallicRoughness", "raw", factors, [0.0; 4]));
        self.input(&surface, "float roughness", &both, "g", Some(material.roughness.into()));
        self.input(&surface, "float metallic", &both, "b", Some(material.metallic.into()));
        let normal = self.texture(&material.normal_texture, |it| {
            Sampler("Normal", "raw", [2.0 * it, 2.0 * it, 2.0, 1.0], [-it, -it, -1.0, 0.0])
        });
        self.input(&surface, "normal3f normal", &normal, "rgb", None);
        let occlusion =
            self.texture(&material.occlusion_texture, |it| Sampler("Occlusion", "raw", [it; 4], [1.0 - it; 4]));
        self.input(&surface, "float occlusion", &occlusion, "r", None);

        let glow @ [red, green, blue] = material.emissive.map(|it| it * extended(EMISSIVE_STRENGTH).unwrap_or(1.0));
        let emission = self
            .texture(&material.emissive_texture, |_| Sampler("Emission", "sRGB", [red, green, blue, 1.0], [0.0; 4]));
        self.input(
            &surface,
            "color3f emissiveColor",
            &emission,
            "rgb",
            (glow != [0.0; 3]).then(|| values::vector(glow)),
        );
        for (input, _, extension, key) in EXTENSION_INPUTS {
            self.input(&surface, &format!("float {input}"), &None, "", extended((extension, key)).map(Value::from));
        }
    }

    /// Connects an input, given as its type and name, to a channel of a texture or else sets it.
    fn input(&mut self, surface: &str, input: &str, texture: &Option<String>, channel: &str, value: Option<Value>) {
        let (kind, name) = input.split_once(' ').unwrap_or_default();
        let name = format!("inputs:{name}");
        if let Some(texture) = texture {
            let output = if channel == "rgb" { "float3" } else { "float" };
            let output = self.document.declare(texture, output, &format!("outputs:{channel}"));
            self.document.connect(surface, kind, &name, &output);
        } else if let Some(value) = value {
            self.document.set(surface, kind, &name, value);
        }
    }

    /// The path of a texture's shader. `sampler` is given its strength.
    fn texture<'s>(&mut self, slot: &Option<TextureUse>, sampler: impl Fn(f32) -> Sampler<'s>) -> Option<String> {
        let slot = slot.as_ref()?;
        let (texture, Sampler(name, space, scale, bias)) = (&self.scene[slot.texture], sampler(slot.strength));
        let (file, coordinates) = (self.files.name(texture.image)?, self.coordinates(slot));
        let (path, document) = (self.shader(name, "UsdUVTexture"), &mut *self.document);
        document.set(&path, "asset", "inputs:file", Value::AssetPath(format!("./{file}").into()));
        document.set(&path, "token", "inputs:sourceColorSpace", Value::token(space));
        document.connect(&path, "float2", "inputs:st", &coordinates);
        for (input, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(texture.wrap) {
            let wrap = match wrap {
                Wrap::Repeat => "repeat",
                Wrap::Mirror => "mirror",
                Wrap::Clamp => "clamp",
            };
            document.set(&path, "token", input, Value::token(wrap));
        }
        if (scale, bias) != ([1.0; 4], [0.0; 4]) {
            document.set(&path, "float4", "inputs:scale", gf::Vec4f::from(scale));
            document.set(&path, "float4", "inputs:bias", gf::Vec4f::from(bias));
        }
        Some(path)
    }

    /// The output that gives a texture its coordinates.
    fn coordinates(&mut self, slot: &TextureUse) -> String {
        if !self.readers.contains_key(&slot.uv_set) {
            let reader = self.reader("Coordinates", "float2", &uv_name(slot.uv_set));
            self.readers.insert(slot.uv_set, format!("{reader}.outputs:result"));
        }
        let read = self.readers[&slot.uv_set].clone();
        let Some(UvTransform { offset, rotation, scale }) = slot.transform else { return read };
        // The same change, from an origin at the bottom.
        let (sine, cosine) = libm::sincosf(rotation);
        let translation = gf::vec2f(offset[0] + sine * scale[1], 1.0 - cosine * scale[1] - offset[1]);
        let path = self.shader("Placement", "UsdTransform2d");
        self.document.connect(&path, "float2", "inputs:in", &read);
        self.document.set(&path, "float", "inputs:rotation", rotation.to_degrees());
        self.document.set(&path, "float2", "inputs:scale", gf::Vec2f::from(scale));
        self.document.set(&path, "float2", "inputs:translation", translation);
        self.document.declare(&path, "float2", "outputs:result")
    }

    fn reader(&mut self, name: &str, kind: &str, primvar: &str) -> String {
        let path = self.shader(name, &format!("UsdPrimvarReader_{kind}"));
        self.document.set(&path, "string", "inputs:varname", primvar.to_owned());
        self.document.declare(&path, kind, "outputs:result");
        path
    }

    fn shader(&mut self, name: &str, id: &str) -> String {
        let path = self.document.define(self.path, name, "Shader");
        self.document.set(&path, "uniform token", "info:id", Value::token(id));
        path
    }
}
