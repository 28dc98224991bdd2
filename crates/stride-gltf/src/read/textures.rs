//! Images, and the textures that sample them.

use std::collections::HashMap;

use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use stride_host::{Result, picture};
use stride_scene::{Filter, Image, ImageId, Scene, Texture, TextureId, Wrap};

use super::{Reader, buffers, find, name};
use crate::document::{IMAGE_EXTENSIONS, json};
use crate::losses::Named;

/// Returns what each of the file's textures became: none if its image is missing.
pub(super) fn read(reader: &Reader, images: &[Option<ImageId>], scene: &mut Scene) -> Result<Vec<Option<TextureId>>> {
    let textures = reader.document.textures.iter().enumerate().map(|(index, source)| {
        let item = Named::new("texture", index, source.name.as_deref());
        reader.drop_extras(item, &source.extras)?;
        let extended = IMAGE_EXTENSIONS.iter().filter_map(|&(_, extension)| {
            usize::try_from(source.extensions.as_ref()?.others.get(extension)?["source"].as_u64()?).ok()
        });
        // The `gltf` crate marks a missing source with the highest index.
        let plain = Some(source.source.value()).filter(|&image| image != u32::MAX as usize);
        let choices = plain.into_iter().chain(extended).map(|image| find(images, "image", image).copied());
        let choices = choices.collect::<Result<Vec<_>>>()?;
        match choices.len() {
            0 => reader.losses.add("missing-texture", item, "it has no image"),
            1 => {}
            _ => reader.losses.add("dropped-image", item, "of its images in several formats, only one is used"),
        }
        let Some(image) = choices.into_iter().flatten().next() else { return Ok(None) };
        let mut texture = Texture { name: name(&source.name), ..Texture::new(image) };
        if let Some(sampler) = source.sampler {
            set_sampling(&mut texture, find(&reader.document.samplers, "sampler", sampler.value())?);
        }
        Ok(Some(scene.add_texture(texture)))
    });
    textures.collect()
}

/// Returns what each of the file's images became.
pub(super) fn images(reader: &Reader, scene: &mut Scene) -> Result<Vec<Option<ImageId>>> {
    let mut by_path: HashMap<&str, Option<Image>> = HashMap::new();
    let images = reader.document.images.iter().enumerate().map(|(index, source)| {
        let item = Named::new("image", index, source.name.as_deref());
        reader.drop_extras(item, &source.extras)?;
        let recognise = |bytes: &[u8]| {
            let media_type = picture::media_type(bytes);
            if media_type.is_none() {
                reader.losses.add("missing-texture", item, "its data is not an image of a known kind");
            }
            Some(Image { name: String::new(), media_type: media_type?.into(), bytes: bytes.into() })
        };
        let image = match (source.buffer_view, source.uri.as_deref()) {
            (Some(view), _) => recognise(reader.buffers.view(view.value())?),
            (None, None) => recognise(&[]),
            (None, Some(uri)) => match buffers::embedded(uri) {
                Some(bytes) => recognise(&bytes?),
                None => by_path
                    .entry(uri)
                    .or_insert_with(|| reader.context.texture(&[&buffers::unescaped(uri), uri]))
                    .clone(),
            },
        };
        Ok(image.map(|image| scene.add_image(Image { name: source.name.clone().unwrap_or(image.name), ..image })))
    });
    images.collect()
}

fn set_sampling(texture: &mut Texture, sampler: &json::texture::Sampler) {
    use Filter::{Linear, Nearest};
    texture.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    texture.magnify = match sampler.mag_filter {
        Some(Valid(MagFilter::Nearest)) => Some(Nearest),
        Some(Valid(MagFilter::Linear)) => Some(Linear),
        _ => None,
    };
    (texture.minify, texture.mipmap) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Some(Nearest), None),
        Some(Valid(MinFilter::Linear)) => (Some(Linear), None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Some(Nearest), Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Some(Linear), Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Some(Nearest), Some(Linear)),
        Some(Valid(MinFilter::LinearMipmapLinear)) => (Some(Linear), Some(Linear)),
        _ => (None, None),
    };
}
