//! Embedded pictures, which FBX calls videos: the scene's own, and those made from them for Phong's slots.

use image::{DynamicImage, GrayImage};
use stride_host::{Diagnostic, Result, WriteContext, picture};
use stride_scene::{AlphaMode, Image, ImageId, Scene, srgb};

use super::document::{FbxDocument, Id};
use super::element::element;
use super::names::Namer;
use super::properties::Props;

/// The media types that importers read, with their endings.
const PORTABLE: [(&str, &str); 6] = [
    ("image/png", "png"),
    ("image/jpeg", "jpg"),
    ("image/x-targa", "tga"),
    ("image/x-tga", "tga"),
    ("image/tiff", "tif"),
    ("image/bmp", "bmp"),
];

/// What a slot needs of a picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recipe {
    Same,
    /// Multiplied by a linear colour, with plain coverage in alpha. Blender uses any alpha that it finds.
    Color([f32; 4], AlphaMode),
    /// One channel, multiplied, as grey.
    Channel(usize, f32),
}

#[derive(Clone)]
pub(super) struct Video {
    pub(super) id: Id,
    pub(super) file: String,
}

pub(super) struct PictureWriter<'a> {
    scene: &'a Scene,
    context: &'a WriteContext<'a>,
    names: Namer,
    originals: Vec<Video>,
    made: Vec<((ImageId, Recipe), Option<Video>)>,
}

impl<'a> PictureWriter<'a> {
    /// Embeds the scene's images, in order, as the record of textures expects.
    pub(super) fn write(scene: &'a Scene, document: &mut FbxDocument, context: &'a WriteContext) -> Self {
        let mut pictures = Self { scene, context, names: Namer::default(), originals: Vec::new(), made: Vec::new() };
        for image in &scene.images {
            let video = pictures.add(image, &file_stem(image, is_particular(&image.name)), document);
            pictures.originals.push(video);
        }
        pictures
    }

    /// The picture for a slot; none, with a warning, if it cannot be made.
    pub(super) fn video(&mut self, id: ImageId, recipe: Recipe, document: &mut FbxDocument) -> Option<Video> {
        if let Some((_, video)) = self.made.iter().find(|(key, _)| *key == (id, recipe)) {
            return video.clone();
        }
        let image = &self.scene[id];
        let video = match self.make(image, recipe) {
            Ok(None) => Some(self.originals[id.index()].clone()),
            Ok(Some(made)) => Some(self.add(&made, &file_stem(&made, false), document)),
            Err(_) => {
                let message =
                    format!("image '{}' ({}) cannot be decoded, so no material shows it", image.name, image.media_type);
                self.context.warn(Diagnostic::warning("missing-texture", message));
                None
            }
        };
        self.made.push(((id, recipe), video.clone()));
        video
    }

    /// None if the image will do as it is.
    fn make(&self, image: &Image, recipe: Recipe) -> Result<Option<Image>> {
        let decode = || picture::decode(&image.bytes, self.context.limits());
        let is_portable = ending(image).is_some();
        let (suffix, pixels) = match recipe {
            Recipe::Same if is_portable => return Ok(None),
            Recipe::Same => ("", decode()?.into_rgba8().into()),
            Recipe::Channel(channel, factor) => {
                (if channel == 1 { "_roughness" } else { "_metalness" }, grey(decode()?, channel, factor))
            }
            Recipe::Color(tint, alpha) => {
                let is_plain = is_portable && tint == [1.0; 4];
                if is_plain && (alpha == AlphaMode::Blend || !may_have_alpha(image)) {
                    return Ok(None);
                }
                let pixels = decode()?.into_rgba8();
                let is_cut = |pixel: &image::Rgba<u8>| pixel[3] == 255 || pixel[3] == 0 && alpha != AlphaMode::Opaque;
                if is_plain && pixels.pixels().all(is_cut) {
                    return Ok(None);
                }
                ("_color", tinted(pixels, tint, alpha))
            }
        };
        picture::encode_png(&format!("{}{suffix}", image.name), &pixels).map(Some)
    }

    fn add(&mut self, image: &Image, stem: &str, document: &mut FbxDocument) -> Video {
        let (name, mut record) = self.names.unique(stem, "");
        record.name = (name != image.name).then(|| image.name.clone());
        let other =
            image.media_type.rsplit(['/', '.', '-']).next().filter(|ending| ending.chars().all(char::is_alphanumeric));
        let file = format!("{name}.{}", ending(image).or(other).unwrap_or("bin"));
        let children = [
            element!("Type", "Clip"),
            // The SDK unpacks the content only if it has a path.
            Props::default().path("Path", file.clone()).record(record).finish(),
            element!("UseMipMap", 0),
            element!("Filename", file.clone()),
            element!("RelativeFilename", file.clone()),
            element!("Content", &*image.bytes),
        ];
        Video { id: document.add(["Video", "Video", "Clip"], &name, children), file }
    }
}

/// The most letters of an image's name that go into its file's.
const LONGEST_STEM: usize = 64;

/// Importers unpack a picture to a file of this name, and take a file that is there already to be the same picture.
/// So unless the artist named it, the name ends in a checksum.
fn file_stem(image: &Image, is_named: bool) -> String {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let letters = image.name.chars().take(LONGEST_STEM);
    let stem: String = letters.map(|letter| if is_safe(letter) { letter } else { '_' }).collect();
    let start = Some(stem.trim_matches('_')).filter(|start| !start.is_empty()).unwrap_or("image");
    if is_named { stem } else { format!("{start}_{:08x}", crc32fast::hash(&image.bytes)) }
}

/// Whether a name survives as a file's, and says more than exporters' own do, such as `Image_0` or `baseColor.png`.
fn is_particular(name: &str) -> bool {
    const STOCK_WORDS: &str = "texture image img tex map untitled embedded material default png jpeg jpg base color \
                               diffuse albedo normal metallic metalness roughness occlusion emissive";
    let rest = STOCK_WORDS.split(' ').fold(name.to_lowercase(), |rest, word| rest.replace(word, ""));
    name.is_ascii() && name.len() <= LONGEST_STEM && rest.contains(char::is_alphabetic)
}

fn ending(image: &Image) -> Option<&'static str> {
    PORTABLE.iter().find(|(media_type, _)| *media_type == image.media_type).map(|&(_, ending)| ending)
}

/// Spares decoding the usual opaque picture.
fn may_have_alpha(image: &Image) -> bool {
    const PNG_COLOR_TYPE: usize = 25;
    const PNG_RGB: u8 = 2;
    match &*image.media_type {
        "image/jpeg" => false,
        "image/png" => image.bytes.get(PNG_COLOR_TYPE) != Some(&PNG_RGB),
        _ => true,
    }
}

/// What each of a channel's 256 values becomes, from a function between 0 and 1.
fn table(change: impl Fn(f64) -> f64) -> [u8; 256] {
    std::array::from_fn(|value| (change(value as f64 / 255.0) * 255.0).round() as u8)
}

fn grey(pixels: DynamicImage, channel: usize, factor: f32) -> DynamicImage {
    let (pixels, table) = (pixels.into_rgb8(), table(|value| value * f64::from(factor)));
    GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| [table[usize::from(pixels[(x, y)][channel])]].into())
        .into()
}

fn tinted(mut pixels: image::RgbaImage, tint: [f32; 4], alpha: AlphaMode) -> DynamicImage {
    let [red, green, blue, opacity] = tint.map(f64::from);
    let [red, green, blue] =
        [red, green, blue].map(|tint| table(|value| srgb::from_linear(srgb::to_linear(value) * tint)));
    let coverage = table(|value| match alpha {
        AlphaMode::Mask(cutoff) => f64::from(value * opacity >= f64::from(cutoff)),
        _ => value * opacity,
    });
    for pixel in pixels.pixels_mut() {
        for (value, table) in pixel.0.iter_mut().zip([&red, &green, &blue, &coverage]) {
            *value = table[usize::from(*value)];
        }
    }
    let pixels = DynamicImage::from(pixels);
    if alpha == AlphaMode::Opaque { pixels.into_rgb8().into() } else { pixels }
}
