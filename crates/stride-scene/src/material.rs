//! Materials, textures and images, as glTF's metallic-roughness model has them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{ImageId, Properties, TextureId};

/// A surface. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// May be empty.
    pub name: String,
    /// RGBA, multiplied by the texture and the first set of vertex colours.
    pub base_color: [f32; 4],
    /// In sRGB.
    pub base_color_texture: Option<TextureUse>,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<TextureUse>,
    /// In tangent space.
    pub normal_texture: Option<TextureUse>,
    /// Occlusion in red.
    pub occlusion_texture: Option<TextureUse>,
    /// RGB.
    pub emissive: [f32; 3],
    /// In sRGB.
    pub emissive_texture: Option<TextureUse>,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// glTF's material extensions, by name.
    pub extensions: BTreeMap<String, MaterialExtension>,
    /// Custom properties.
    pub properties: Properties,
}

impl Default for Material {
    /// glTF's default material.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            base_color_texture: None,
            metallic: 1.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive: [0.0; 3],
            emissive_texture: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            extensions: BTreeMap::new(),
            properties: Properties::new(),
        }
    }
}

impl Material {
    /// Every texture that it uses, those of extensions too.
    pub fn textures(&self) -> impl Iterator<Item = &TextureUse> {
        let core = [
            &self.base_color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ];
        core.into_iter().flatten().chain(self.extensions.values().flat_map(|extension| extension.textures.values()))
    }

    /// Every texture that it uses, for renumbering.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut TextureUse> {
        let core = [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ];
        let extended = self.extensions.values_mut().flat_map(|extension| extension.textures.values_mut());
        core.into_iter().flatten().chain(extended)
    }
}

/// One material extension. Its textures stand apart from its other values so that they can be renumbered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialExtension {
    /// Factors and colours, under glTF's names.
    pub values: Properties,
    /// Textures, under glTF's names.
    pub textures: BTreeMap<String, TextureUse>,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is below this.
    Mask(f32),
    /// Coverage.
    Blend,
}

/// A texture in one slot of a material.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureUse {
    /// The texture.
    pub texture: TextureId,
    /// An index into [`Primitive::uvs`](crate::Primitive::uvs).
    pub uv_set: usize,
    /// Applied to the coordinates.
    pub transform: Option<UvTransform>,
    /// A normal map's scale or an occlusion map's strength; otherwise 1.
    pub strength: f32,
}

impl TextureUse {
    /// The texture on the first UV set, unchanged.
    pub fn new(texture: TextureId) -> Self {
        Self { texture, uv_set: 0, transform: None, strength: 1.0 }
    }
}

/// As glTF's `KHR_texture_transform`: scale, then rotate, then offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: [f32; 2],
    /// In radians, counter-clockwise.
    pub rotation: f32,
    /// Applied first.
    pub scale: [f32; 2],
}

/// An image and how it is sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// May be empty.
    pub name: String,
    /// The picture.
    pub image: ImageId,
    /// Along U, then V.
    pub wrap: [Wrap; 2],
    /// When enlarged; none leaves it to the renderer.
    pub magnify: Option<Filter>,
    /// When reduced.
    pub minify: Option<Filter>,
    /// Between mipmaps; none with a `minify` means no mipmaps.
    pub mipmap: Option<Filter>,
}

impl Texture {
    /// The image, repeating, with the renderer's own filters.
    pub fn new(image: ImageId) -> Self {
        Self { name: String::new(), image, wrap: [Wrap::Repeat; 2], magnify: None, minify: None, mipmap: None }
    }
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The same again.
    Repeat,
    /// The same, flipped.
    Mirror,
    /// The edge's colour.
    Clamp,
}

/// How texels are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A mix of the neighbours.
    Linear,
}

/// A picture as its source stored it. A writer transcodes what its format cannot hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// May be empty.
    pub name: String,
    /// Such as `image/png`.
    pub media_type: String,
    /// The encoded file.
    pub bytes: Arc<[u8]>,
}
