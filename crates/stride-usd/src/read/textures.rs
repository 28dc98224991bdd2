//! Images, with their channels moved to where a scene's materials read them.

use std::collections::HashMap;

use image::imageops::{FilterType, resize};
use image::{DynamicImage, Rgba, RgbaImage};
use stride_host::{Result, picture};
use stride_scene::{Image, ImageId, Texture, TextureId, TextureUse};

use super::UsdReader;
use super::network::Sampled;

#[derive(Default)]
pub(super) struct Textures {
    /// By their place; none for one that is missing.
    files: HashMap<String, Option<Image>>,
    /// By what they are made from.
    images: HashMap<Vec<Option<Channel>>, Option<ImageId>>,
    textures: HashMap<(ImageId, [u8; 2]), TextureId>,
}

/// A channel of an image at some place, with the bits of its scale and bias.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Channel {
    place: String,
    index: usize,
    change: [u32; 2],
}

/// What one channel of a texture must hold.
#[derive(Clone, Copy)]
pub(super) enum Want<'a> {
    Anything,
    White,
    /// A channel of an image as it is.
    Raw(&'a Sampled, usize),
    /// The channel that a shader reads, after its scale and bias.
    Changed(&'a Sampled),
}

impl UsdReader<'_> {
    /// Whether the image is there. If it is not, that is a warning.
    pub(super) fn has_image(&mut self, sampled: &mut Sampled) -> Result<bool> {
        if sampled.asset.contains("<UDIM>") {
            self.losses.add("material-feature", "only the first tile of UDIM textures was read", &sampled.asset);
            sampled.asset = sampled.asset.replace("<UDIM>", "1001");
        }
        let place = self.stage.library.image_key(sampled.layer, &sampled.asset);
        if !self.found.textures.files.contains_key(&place) {
            let image = self.stage.library.image(sampled.layer, &sampled.asset)?;
            self.budget.spend(image.as_ref().map_or(0, |image| image.bytes.len()), 1)?;
            self.found.textures.files.insert(place.clone(), image);
        }
        Ok(self.found.textures.files[&place].is_some())
    }

    /// A texture with these channels, sampled as the first of them is, and the name of its coordinates. An image
    /// that has them all in place keeps its bytes.
    pub(super) fn texture(&mut self, wants: [Want; 4]) -> Result<Option<(TextureUse, Option<String>)>> {
        let place = |sampled: &Sampled| self.stage.library.image_key(sampled.layer, &sampled.asset);
        let channel = |want: Want<'_>| match want {
            Want::Anything | Want::White => None,
            Want::Raw(sampled, index) => {
                Some(Channel { place: place(sampled), index, change: [1.0, 0.0].map(f32::to_bits) })
            }
            Want::Changed(sampled @ Sampled { channel, scale, bias, .. }) => Some(Channel {
                place: place(sampled),
                index: *channel,
                change: [scale[*channel], bias[*channel]].map(f32::to_bits),
            }),
        };
        let sampled = wants.iter().find_map(|want| match want {
            Want::Raw(sampled, _) | Want::Changed(sampled) => Some(*sampled),
            Want::Anything | Want::White => None,
        });
        let Some(first) = sampled else { return Ok(None) };
        let is_in_place = wants.iter().enumerate().all(|(index, want)| match want {
            Want::Raw(sampled, own) => *own == index && place(sampled) == place(first),
            other => matches!(other, Want::Anything),
        });
        let key: Vec<_> = if is_in_place { vec![channel(Want::Raw(first, 0))] } else { wants.map(channel).into() };
        if !self.found.textures.images.contains_key(&key) {
            let image = if is_in_place { self.found.textures.files[&place(first)].clone() } else { self.pack(&key)? };
            let image = image.map(|image| self.scene.add_image(image));
            self.found.textures.images.insert(key.clone(), image);
        }
        let Some(image) = self.found.textures.images[&key] else { return Ok(None) };
        let texture = self.found.textures.textures.entry((image, first.wrap.map(|wrap| wrap as u8)));
        let texture =
            *texture.or_insert_with(|| self.scene.add_texture(Texture { wrap: first.wrap, ..Texture::new(image) }));
        Ok(Some((TextureUse { transform: first.transform, ..TextureUse::new(texture) }, first.uv_name.clone())))
    }

    /// A new image of the size of the largest that it draws on, white in the channels that have no source.
    fn pack(&self, channels: &[Option<Channel>]) -> Result<Option<Image>> {
        let (mut sources, mut name) = (HashMap::<&str, RgbaImage>::new(), None);
        for place in channels.iter().flatten().map(|channel| channel.place.as_str()) {
            let Some(image) = self.found.textures.files[place].as_ref().filter(|_| !sources.contains_key(place)) else {
                continue;
            };
            let Ok(pixels) = picture::decode(&image.bytes, self.budget.limits) else {
                self.losses.add("missing-texture", "textures cannot be decoded", place);
                return Ok(None);
            };
            self.budget.spend(pixels.width() as usize * pixels.height() as usize, 1)?;
            sources.insert(place, pixels.into_rgba8());
            name.get_or_insert(&image.name);
        }
        let (width, height) = sources
            .values()
            .map(RgbaImage::dimensions)
            .max_by_key(|&(w, h)| (u64::from(w) * u64::from(h), w))
            .unwrap_or((1, 1));
        for source in sources.values_mut().filter(|source| source.dimensions() != (width, height)) {
            *source = resize(source, width, height, FilterType::Triangle);
        }
        let mut packed = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
        for (to, channel) in channels.iter().enumerate() {
            let Some(Channel { place, index, change }) = channel else { continue };
            let [scale, bias] = change.map(f32::from_bits);
            let changed: [u8; 256] = std::array::from_fn(|level| (level as f32 * scale + 255.0 * bias).round() as u8);
            for (pixel, source) in packed.pixels_mut().zip(sources[place.as_str()].pixels()) {
                pixel[to] = changed[usize::from(source[*index])];
            }
        }
        let packed = DynamicImage::from(packed);
        let packed = if channels[3].is_some() { packed } else { packed.into_rgb8().into() };
        picture::encode_png(name.map_or("", |name| name), &packed).map(Some)
    }
}
