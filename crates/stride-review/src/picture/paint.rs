//! The colour of a surface before it is lit.

use std::sync::{LazyLock, OnceLock};

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::{ImageFormat, RgbaImage};
use stride_scene::srgb::{from_linear, to_linear};
use stride_scene::{AlphaMode, Image, Primitive, Scene, TextureUse, Wrap};

/// A scene's images, each decoded when it is first needed.
pub(super) struct DecodedTextures<'a> {
    scene: &'a Scene,
    decoded: Vec<OnceLock<Option<RgbaImage>>>,
}

/// How to colour one primitive.
pub(super) struct Paint<'a> {
    factor: Vec4,
    colors: Option<&'a [[f32; 4]]>,
    texture: Option<TexelSampler<'a>>,
    alpha: AlphaMode,
}

struct TexelSampler<'a> {
    pixels: &'a RgbaImage,
    uvs: &'a [[f32; 2]],
    transform: Affine2,
    wrap: [Wrap; 2],
}

impl<'a> DecodedTextures<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self { scene, decoded: vec![OnceLock::new(); scene.images.len()] }
    }

    /// `bare` is the colour of a primitive with no material and no colours of its own.
    pub(super) fn paint<'p>(&'p self, primitive: &'p Primitive, bare: Vec3) -> Paint<'p> {
        let material = primitive.material.map(|id| &self.scene[id]);
        let colors = primitive.colors.first().map(Vec::as_slice);
        let unpainted = if colors.is_some() { Vec4::ONE } else { bare.extend(1.0) };
        Paint {
            factor: material.map_or(unpainted, |material| material.base_color.into()),
            colors,
            texture: material.and_then(|material| self.sampler(material.base_color_texture.as_ref()?, primitive)),
            alpha: material.map_or(AlphaMode::Opaque, |material| material.alpha),
        }
    }

    fn sampler<'p>(&'p self, slot: &TextureUse, primitive: &'p Primitive) -> Option<TexelSampler<'p>> {
        let texture = &self.scene[slot.texture];
        let pixels = self.decoded[texture.image.index()].get_or_init(|| decode(&self.scene[texture.image])).as_ref()?;
        // V runs down the image, so a counter-clockwise turn is a negative angle.
        let transform = slot.transform.map_or(Affine2::IDENTITY, |uv| {
            Affine2::from_scale_angle_translation(uv.scale.into(), -uv.rotation, uv.offset.into())
        });
        Some(TexelSampler { pixels, uvs: primitive.uvs.get(slot.uv_set)?, transform, wrap: texture.wrap })
    }
}

/// Shrinks a large image to about the size at which it will be seen, in place of mipmaps.
fn decode(image: &Image) -> Option<RgbaImage> {
    const LARGEST: u32 = 512;
    let format = image::guess_format(&image.bytes).unwrap_or(ImageFormat::Tga);
    let pixels = image::load_from_memory_with_format(&image.bytes, format).ok()?.into_rgba8();
    let (width, height) = (pixels.width().min(LARGEST), pixels.height().min(LARGEST));
    (width > 0 && height > 0).then(|| image::imageops::thumbnail(&pixels, width, height))
}

impl Paint<'_> {
    /// Linear RGBA at a point of a triangle.
    pub(super) fn color(&self, corners: [u32; 3], shares: Vec3) -> Vec4 {
        let weighed = || corners.into_iter().map(|corner| corner as usize).zip(shares.to_array());
        let mut color = self.factor;
        if let Some(colors) = self.colors {
            color *= weighed().map(|(corner, share)| Vec4::from(colors[corner]) * share).sum::<Vec4>();
        }
        if let Some(texture) = &self.texture {
            color *= texture.at(weighed().map(|(corner, share)| Vec2::from(texture.uvs[corner]) * share).sum());
        }
        color
    }

    pub(super) fn is_opaque(&self) -> bool {
        self.alpha == AlphaMode::Opaque
    }

    /// Whether a sample shows the surface. Blending is done by covering only some samples of a pixel, each of which
    /// has its own `threshold`.
    pub(super) fn covers(&self, alpha: f32, threshold: f32) -> bool {
        match self.alpha {
            AlphaMode::Opaque => true,
            AlphaMode::Mask(cutoff) => alpha >= cutoff,
            AlphaMode::Blend => alpha >= threshold,
        }
    }
}

impl TexelSampler<'_> {
    fn at(&self, uv: Vec2) -> Vec4 {
        let size = [self.pixels.width(), self.pixels.height()];
        let place = self.transform.transform_point2(uv) * Vec2::from(size.map(|side| side as f32)) - 0.5;
        let (first, share) = (place.floor(), place - place.floor());
        let pair = |axis: usize| [first[axis], first[axis] + 1.0].map(|texel| wrap(texel, size[axis], self.wrap[axis]));
        let ([left, right], [upper, lower]) = (pair(0), pair(1));
        let texel = |x: u32, y: u32| {
            let [red, green, blue, alpha] = self.pixels[(x, y)].0;
            linear([red, green, blue]).extend(f32::from(alpha) / 255.0)
        };
        let row = |y: u32| texel(left, y).lerp(texel(right, y), share.x);
        row(upper).lerp(row(lower), share.y)
    }
}

fn wrap(texel: f32, count: u32, wrap: Wrap) -> u32 {
    let (texel, count) = (texel as i32, count as i32);
    let wrapped = match wrap {
        Wrap::Repeat => texel.rem_euclid(count),
        Wrap::Mirror => texel.rem_euclid(2 * count).min((!texel).rem_euclid(2 * count)),
        Wrap::Clamp => texel.clamp(0, count - 1),
    };
    wrapped as u32
}

pub(super) fn linear(srgb: [u8; 3]) -> Vec3 {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|level| to_linear(level as f64 / 255.0) as f32));
    srgb.map(|level| TABLE[usize::from(level)]).into()
}

pub(super) fn srgb(linear: Vec3) -> [u8; 3] {
    const LAST: usize = 4095;
    static TABLE: LazyLock<[u8; LAST + 1]> =
        LazyLock::new(|| std::array::from_fn(|level| (from_linear(level as f64 / LAST as f64) * 255.0).round() as u8));
    linear.to_array().map(|value| TABLE[((value * LAST as f32 + 0.5) as usize).min(LAST)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_survives_the_trip_through_linear_light() {
        assert!((0..=255).all(|level| srgb(linear([level; 3])) == [level; 3]));
    }

    #[test]
    fn each_wrap_continues_the_texture_its_own_way() {
        let row = |mode| [-2.0, -1.0, 0.0, 2.0, 3.0, 4.0].map(|texel| wrap(texel, 3, mode));
        assert_eq!(row(Wrap::Repeat), [1, 2, 0, 2, 0, 1]);
        assert_eq!(row(Wrap::Mirror), [1, 0, 0, 2, 2, 1]);
        assert_eq!(row(Wrap::Clamp), [0, 0, 0, 2, 2, 2]);
    }
}
