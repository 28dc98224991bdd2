//! Textures: finding their images, and packing separate maps into the channels that the scene expects.

use std::collections::HashMap;

use glam::DVec3;
use image::{DynamicImage, Rgba, RgbaImage, imageops};
use stride_host::{Diagnostic, ReadContext, picture};
use stride_scene::{Image, ImageId, Scene, Texture, TextureId, TextureUse, UvTransform, Wrap};

use super::math;

/// Adds a file's textures to a scene, each once, as materials ask for them.
pub(super) struct TextureReader<'a> {
    file: &'a ufbx::Scene,
    context: &'a ReadContext<'a>,
    /// By the file's index of each picture.
    found: HashMap<u32, Option<Image>>,
    packed: HashMap<[ImageChannel; 4], Option<Image>>,
    /// By the same index, whether each of a picture's four channels is full everywhere.
    full: HashMap<u32, [bool; 4]>,
}

/// Where one channel of a packed image comes from. Textures go by their index in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ImageChannel {
    Full,
    Component(usize, usize),
    /// One minus the first component.
    Inverse(usize),
    /// Alpha where the picture has any, or else the first component.
    Coverage(usize),
}

impl ImageChannel {
    fn texture(self) -> Option<usize> {
        match self {
            Self::Full => None,
            Self::Component(texture, _) | Self::Inverse(texture) | Self::Coverage(texture) => Some(texture),
        }
    }
}

impl<'a> TextureReader<'a> {
    pub(super) fn new(file: &'a ufbx::Scene, context: &'a ReadContext<'a>) -> Self {
        Self { file, context, found: HashMap::new(), packed: HashMap::new(), full: HashMap::new() }
    }

    /// The index of the picture that stands for a map's texture, if its image can be found.
    pub(super) fn find(&mut self, map: &ufbx::MaterialMap) -> Option<usize> {
        let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?;
        let pictures =
            || texture.file_textures.iter().filter(|texture| texture.has_file || !texture.content.is_empty());
        if pictures().count() != 1 {
            let kept = if pictures().count() == 0 { "was dropped" } else { "became its first picture" };
            let message = format!("texture '{}' is layered or procedural, and {kept}", texture.element.name);
            self.context.warn(Diagnostic::warning("layered-texture", message));
        }
        let index = pictures().next()?.element.typed_id as usize;
        self.image(index).map(|_| index)
    }

    pub(super) fn is_same_picture(&mut self, a: usize, b: usize) -> bool {
        self.image(a) == self.image(b)
    }

    /// Whether a picture in the bump slot, where exporters put both, holds normals rather than heights.
    pub(super) fn holds_normals(&mut self, texture: usize) -> bool {
        let Some(pixels) = self.pixels(texture) else { return false };
        let bluish = pixels.pixels().filter(|&&Rgba([red, green, blue, _])| blue > red.max(green)).count();
        2 * bluish > pixels.pixels().len()
    }

    /// Whether a picture, as a mask, is anywhere less than opaque. Of a material's own colour, only alpha counts.
    pub(super) fn lets_through(&mut self, texture: usize, is_color: bool) -> bool {
        let key = picture_index(&self.file.textures[texture]);
        if !self.full.contains_key(&key) {
            let pixels =
                self.image(texture).and_then(|image| picture::decode(&image.bytes, self.context.limits()).ok());
            let pixels = pixels.map(DynamicImage::into_rgba8);
            let is_full = |channel| pixels.as_ref().is_some_and(|all| all.pixels().all(|pixel| pixel[channel] == 255));
            self.full.insert(key, std::array::from_fn(is_full));
        }
        let [red, _, _, alpha] = self.full[&key];
        !(alpha && (is_color || red))
    }

    /// A texture as it is.
    pub(super) fn plain(&mut self, texture: usize, material: &ufbx::Material, scene: &mut Scene) -> Option<TextureUse> {
        let image = self.image(texture)?;
        Some(self.add(texture, image, material, scene))
    }

    /// A texture made of other textures' channels, and placed as the first of them is.
    pub(super) fn pack(
        &mut self,
        channels: [ImageChannel; 4],
        material: &ufbx::Material,
        scene: &mut Scene,
    ) -> Option<TextureUse> {
        let first = channels.into_iter().find_map(ImageChannel::texture)?;
        if !self.packed.contains_key(&channels) {
            let name = format!("{}_packed", self.image(first)?.name);
            let image = self.combine(channels).and_then(|pixels| picture::encode_png(&name, &pixels).ok());
            self.packed.insert(channels, image);
        }
        Some(self.add(first, self.packed[&channels].clone()?, material, scene))
    }

    fn combine(&mut self, channels: [ImageChannel; 4]) -> Option<DynamicImage> {
        let mut sources: HashMap<usize, RgbaImage> = HashMap::new();
        for texture in channels.into_iter().filter_map(ImageChannel::texture) {
            if let std::collections::hash_map::Entry::Vacant(entry) = sources.entry(texture) {
                entry.insert(self.pixels(texture)?);
            }
        }
        let (width, height) =
            sources.values().map(RgbaImage::dimensions).max_by_key(|&(x, y)| (u64::from(x) * u64::from(y), x))?;
        for source in sources.values_mut().filter(|source| source.dimensions() != (width, height)) {
            *source = imageops::resize(source, width, height, imageops::FilterType::Triangle);
        }
        let mut packed = RgbaImage::from_pixel(width, height, Rgba([255; 4]));
        for (slot, channel) in channels.into_iter().enumerate() {
            let (source, component, flip) = match channel {
                ImageChannel::Full => continue,
                ImageChannel::Component(texture, component) => (&sources[&texture], component, 0),
                ImageChannel::Inverse(texture) => (&sources[&texture], 0, 255),
                ImageChannel::Coverage(texture) => {
                    let source = &sources[&texture];
                    (source, if source.pixels().any(|pixel| pixel[3] < 255) { 3 } else { 0 }, 0)
                }
            };
            packed.pixels_mut().zip(source.pixels()).for_each(|(to, from)| to[slot] = from[component] ^ flip);
        }
        let packed = DynamicImage::from(packed);
        Some(if channels[3] == ImageChannel::Full { packed.into_rgb8().into() } else { packed })
    }

    fn pixels(&mut self, texture: usize) -> Option<RgbaImage> {
        let image = self.image(texture)?;
        let decoded = picture::decode(&image.bytes, self.context.limits());
        if decoded.is_err() {
            self.warn_unreadable(&image.name);
        }
        decoded.ok().map(DynamicImage::into_rgba8)
    }

    fn image(&mut self, texture: usize) -> Option<Image> {
        let texture = &self.file.textures[texture];
        let key = picture_index(texture);
        if !self.found.contains_key(&key) {
            self.found.insert(key, self.fetch(texture));
        }
        self.found[&key].clone()
    }

    fn fetch(&self, texture: &ufbx::Texture) -> Option<Image> {
        let paths = [&texture.relative_filename, &texture.absolute_filename].map(|path| path.replace('\\', "/"));
        // Only one of the textures that share a picture holds it.
        let shared = self.file.texture_files.get(texture.file_index as usize).filter(|_| texture.has_file);
        let content = [Some(&texture.content), shared.map(|file| &file.content)]
            .into_iter()
            .flatten()
            .find(|bytes| !bytes.is_empty());
        let Some(content) = content else {
            let stem = self.context.path().file_stem().unwrap_or_default().to_string_lossy();
            let places = places(&paths, &stem);
            return self.context.texture(&places.iter().map(String::as_str).collect::<Vec<_>>());
        };
        let file_name = paths.iter().filter_map(|path| path.rsplit('/').next()).find(|name| !name.is_empty());
        let name =
            file_name.map_or(&*texture.element.name, |name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        let image = embedded(name, content);
        if image.is_none() {
            self.warn_unreadable(name);
        }
        image
    }

    fn warn_unreadable(&self, name: &str) {
        self.context
            .warn(Diagnostic::warning("missing-texture", format!("texture '{name}' is not an image that can be read")));
    }

    fn add(&self, source: usize, image: Image, material: &ufbx::Material, scene: &mut Scene) -> TextureUse {
        let source = &self.file.textures[source];
        let known = scene.images.iter().position(|other| other.bytes == image.bytes).map(ImageId::new);
        let image = known.unwrap_or_else(|| scene.add_image(image));
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        let wrap = [source.wrap_u, source.wrap_v].map(wrap);
        let known = scene.textures.iter().position(|other| (other.image, other.wrap) == (image, wrap));
        let texture = known.map(TextureId::new).unwrap_or_else(|| {
            scene.add_texture(Texture { name: source.element.name.to_string(), wrap, ..Texture::new(image) })
        });
        TextureUse { texture, uv_set: uv_set(source, material), transform: uv_transform(source), strength: 1.0 }
    }
}

/// The same for all the textures that show one picture.
fn picture_index(texture: &ufbx::Texture) -> u32 {
    if texture.has_file { texture.file_index } else { u32::MAX - texture.element.typed_id }
}

/// None if the bytes are no image.
pub(super) fn embedded(name: &str, bytes: &[u8]) -> Option<Image> {
    Some(Image { name: name.into(), media_type: picture::media_type(bytes)?.into(), bytes: bytes.into() })
}

/// Where to look for a picture whose paths may be another machine's: ever shorter ends of them beside the file,
/// then the folders that exporters and asset packs use, and last the paths as they stand if they lead elsewhere.
fn places(paths: &[String; 2], file_stem: &str) -> Vec<String> {
    const DEEPEST: usize = 4;
    let is_below = |path: &str| !path.starts_with('/') && !path.contains(':') && !path.contains("..");
    let mut places: Vec<String> = paths.iter().filter(|path| is_below(path)).cloned().collect();
    for path in paths {
        let ends: Vec<&str> = path.rmatch_indices('/').take(DEEPEST).map(|(slash, _)| &path[slash + 1..]).collect();
        places.extend(ends.iter().rev().filter(|end| is_below(end)).map(|&end| end.into()));
    }
    let names = || paths.iter().filter_map(|path| path.rsplit('/').next()).filter(|name| !name.is_empty());
    let beside = ["", &format!("{file_stem}.fbm/"), "textures/", "../textures/"];
    for folder in beside {
        places.extend(names().map(|name| format!("{folder}{name}")));
    }
    // A path that starts with two slashes would be fetched from the network on Windows.
    places.extend(paths.iter().filter(|path| !path.starts_with("//")).cloned());
    let mut seen = std::collections::HashSet::new();
    places.retain(|place| !place.is_empty() && seen.insert(place.clone()));
    places
}

/// FBX names the set, and the scene numbers it: the first mesh with the material and such a set decides.
fn uv_set(texture: &ufbx::Texture, material: &ufbx::Material) -> usize {
    let nodes = material.element.connections_src.iter().filter_map(|connection| ufbx::as_node(&connection.dst));
    let mut meshes = nodes.filter_map(|node| node.mesh.as_ref());
    meshes.find_map(|mesh| mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set)).unwrap_or(0)
}

/// FBX's V runs up from the bottom, and the scene's down from the top.
fn uv_transform(texture: &ufbx::Texture) -> Option<UvTransform> {
    let local =
        Some(math::transform(texture.uv_transform)).filter(|local| texture.has_uv_transform && local.is_finite())?;
    let top_left = local.matrix().transform_point3(DVec3::Y);
    Some(UvTransform {
        offset: [top_left.x as f32, (1.0 - top_left.y) as f32],
        rotation: (2.0 * libm::atan2(local.rotation.z, local.rotation.w)) as f32,
        scale: local.scale.truncate().as_vec2().into(),
    })
}
