//! Images, and the textures that sample them.

use std::borrow::Cow;

use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use stride_host::{Result, picture};
use stride_scene::{Filter, Image, Texture, Wrap};

use super::{Storage, Writer, extension, index, name, push};
use crate::document::{IMAGE_EXTENSIONS, json};
use crate::losses::Named;

/// An image's index, and the extension that a texture needs in order to use it.
type Stored = (usize, Option<&'static str>);

/// Returns each image's index, and each texture's: none if the image cannot be stored.
pub(super) fn write(writer: &mut Writer) -> Result<[Vec<Option<usize>>; 2]> {
    let images = writer.scene.images.iter().enumerate().map(|(number, source)| image(writer, number, source));
    let images = images.collect::<Result<Vec<_>>>()?;
    let mut samplings = Vec::new();
    let textures = writer.scene.textures.iter().map(|source| {
        let (image, needs) = images[source.image.index()]?;
        let sampling = (source.wrap, source.magnify, source.minify, source.mipmap);
        let sampler = samplings.iter().position(|known| *known == sampling).unwrap_or_else(|| {
            samplings.push(sampling);
            push(&mut writer.document.samplers, sampler(source))
        });
        let (name, sampler) = (name(&source.name), Some(index(sampler)));
        let mut texture = json::Texture { name, sampler, source: index(image), extensions: None, extras: None };
        if let Some(needed) = needs {
            // The `gltf` crate leaves out a source of the highest index.
            texture.source = json::Index::new(u32::MAX);
            let others = extension(needed, serde_json::json!({ "source": image }));
            texture.extensions = Some(json::extensions::texture::Texture { others });
        }
        Some(push(&mut writer.document.textures, texture))
    });
    let textures = textures.collect();
    Ok([images.iter().map(|stored| stored.map(|(index, _)| index)).collect(), textures])
}

fn image<'a>(writer: &mut Writer<'a>, number: usize, source: &'a Image) -> Result<Option<Stored>> {
    let (media_type, bytes) = match picture::media_type(&source.bytes) {
        Some(kept @ ("image/png" | "image/jpeg" | "image/webp" | "image/ktx2")) => (kept, Cow::from(&*source.bytes)),
        _ => match picture::decode(&source.bytes, writer.context.limits()).and_then(|p| picture::encode_png("", &p)) {
            Ok(png) => ("image/png", png.bytes.to_vec().into()),
            Err(_) => {
                let item = Named::new("image", number, &*source.name);
                writer.losses.add("missing-texture", item, "it cannot be decoded, and is dropped");
                return Ok(None);
            }
        },
    };
    let needs = IMAGE_EXTENSIONS.iter().find(|&&(needy, _)| needy == media_type).map(|&(_, extension)| extension);
    if let Some(needed) = needs.filter(|needed| writer.extensions.insert(needed)) {
        writer.document.extensions_required.push(needed.into());
    }
    let (buffer_view, uri) = if writer.storage == Storage::Glb {
        (Some(index(writer.binary.view(bytes, None))), None)
    } else {
        (None, Some(writer.store(&suffix(number, &source.name, media_type), media_type, bytes.into_owned())?))
    };
    let (name, mime_type) = (name(&source.name), Some(json::image::MimeType(media_type.into())));
    let image = json::Image { name, buffer_view, uri, mime_type, extensions: None, extras: None };
    Ok(Some((push(&mut writer.document.images, image), needs)))
}

/// The end of an image's file name, which its number makes unique.
fn suffix(number: usize, name: &str, media_type: &str) -> String {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let stem: String =
        stem.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    let ending = media_type.trim_start_matches("image/").replace("jpeg", "jpg");
    if stem.is_empty() { format!("_{number}.{ending}") } else { format!("_{number}_{stem}.{ending}") }
}

fn sampler(texture: &Texture) -> Sampler {
    use Filter::{Linear, Nearest};
    let [wrap_s, wrap_t] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => Valid(WrappingMode::Repeat),
        Wrap::Mirror => Valid(WrappingMode::MirroredRepeat),
        Wrap::Clamp => Valid(WrappingMode::ClampToEdge),
    });
    let mag_filter =
        texture.magnify.map(|filter| Valid(if filter == Linear { MagFilter::Linear } else { MagFilter::Nearest }));
    let min_filter = texture.minify.map(|filter| match (filter, texture.mipmap) {
        (Nearest, None) => Valid(MinFilter::Nearest),
        (Linear, None) => Valid(MinFilter::Linear),
        (Nearest, Some(Nearest)) => Valid(MinFilter::NearestMipmapNearest),
        (Linear, Some(Nearest)) => Valid(MinFilter::LinearMipmapNearest),
        (Nearest, Some(Linear)) => Valid(MinFilter::NearestMipmapLinear),
        (Linear, Some(Linear)) => Valid(MinFilter::LinearMipmapLinear),
    });
    Sampler { mag_filter, min_filter, wrap_s, wrap_t, ..Sampler::default() }
}
