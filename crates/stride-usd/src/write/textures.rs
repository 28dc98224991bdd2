//! The files of a scene's images, in the formats that every reader of USD has.

use std::collections::BTreeMap;
use std::sync::Arc;

use stride_host::{WriteContext, picture};
use stride_scene::{Image, ImageId, Scene};

use super::document::PrimNames;
use super::materials::slots;
use crate::losses::UsdLosses;

/// The name and the content of each image that a material shows.
pub(super) struct TextureFiles(BTreeMap<ImageId, (String, Arc<[u8]>)>);

impl TextureFiles {
    /// Outside a package, they are named after the layer that they lie beside.
    pub(super) fn of(scene: &Scene, context: &WriteContext, is_packaged: bool, losses: &UsdLosses) -> Self {
        let stem = context.path().file_stem().unwrap_or_default().to_string_lossy();
        // These have meanings within an asset's path.
        let stem = stem.replace(|letter: char| "@[]<>`\\".contains(letter) || letter.is_control(), "_");
        let prefix = if is_packaged { "textures/".into() } else { format!("{stem}_") };
        let mut used: Vec<ImageId> = scene.materials.iter().flat_map(slots).map(|it| scene[it.texture].image).collect();
        used.sort();
        used.dedup();
        let file = |id: ImageId| {
            let image = &scene[id];
            let transcoded = || picture::encode_png("", &picture::decode(&image.bytes, context.limits()).ok()?).ok();
            let (ending, Some(Image { bytes, .. })) = (match image.media_type.as_str() {
                "image/jpeg" => ("jpg", Some(image.clone())),
                "image/png" => ("png", Some(image.clone())),
                _ => ("png", transcoded()),
            }) else {
                losses.add(
                    "missing-texture",
                    "textures cannot be decoded",
                    format!("image {} '{}'", id.index(), image.name),
                );
                return None;
            };
            let name = PrimNames::default().claim(&image.name, "image");
            Some((id, (format!("{prefix}{}_{name}.{ending}", id.index()), bytes)))
        };
        Self(used.into_iter().filter_map(file).collect())
    }

    pub(super) fn name(&self, image: ImageId) -> Option<&str> {
        Some(&self.0.get(&image)?.0)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.values().map(|(name, bytes)| (name.as_str(), &**bytes))
    }
}
