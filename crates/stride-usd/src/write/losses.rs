//! Warnings for what a scene holds and USD cannot.

use stride_scene::{Filter, Interpolation, Scene};

use super::materials::{EMISSIVE_STRENGTH, EXTENSION_INPUTS, slots};
use super::plan::PrimPlan;
use crate::losses::UsdLosses;

pub(super) fn add(scene: &Scene, plan: &PrimPlan, losses: &UsdLosses) {
    let label =
        |name: &str, kind: &str, index: usize| if name.is_empty() { format!("{kind} {index}") } else { name.into() };
    for (index, mesh) in scene.meshes.iter().enumerate() {
        for primitive in &mesh.primitives {
            if primitive.targets.iter().any(|target| !target.tangents.is_empty()) {
                losses.add(
                    "dropped-attribute",
                    "the tangents of morph targets were dropped",
                    label(&mesh.name, "mesh", index),
                );
            }
            if !primitive.properties.is_empty() {
                losses.add(
                    "dropped-extras",
                    "the custom properties of primitives and scenes were dropped",
                    label(&mesh.name, "mesh", index),
                );
            }
        }
    }
    for (index, stage) in scene.stages.iter().enumerate().filter(|(_, stage)| !stage.properties.is_empty()) {
        losses.add(
            "dropped-extras",
            "the custom properties of primitives and scenes were dropped",
            label(&stage.name, "scene", index),
        );
    }
    scene.variants.iter().for_each(|name| losses.add("material-variants", "material variants were dropped", name));
    for (index, node) in scene.nodes.iter().enumerate().filter(|(index, _)| !plan.shown[*index]) {
        losses.add(
            "other-scenes",
            "nodes that are not in the scene shown became hidden and empty",
            label(&node.name, "node", index),
        );
    }
    for (index, clip) in scene.clips.iter().enumerate() {
        if !clip.settings.is_empty() {
            losses.add(
                "dropped-channel",
                "animation of materials, cameras and lights was dropped",
                label(&clip.name, "clip", index),
            );
        }
        if clip.tracks.iter().any(|track| track.interpolation == Interpolation::Cubic) {
            losses.add("sampled-curves", "cubic curves became two samples a frame", label(&clip.name, "clip", index));
        }
    }
    for (index, light) in scene.lights.iter().enumerate().filter(|(_, light)| light.range.is_some()) {
        losses.add(
            "dropped-attribute",
            "only stride will read back the ranges of lights",
            label(&light.name, "light", index),
        );
    }
    let inputs = EXTENSION_INPUTS.map(|(_, _, extension, key)| (extension, key));
    let has_input = |pair| pair == EMISSIVE_STRENGTH || inputs.contains(&pair);
    for material in &scene.materials {
        let drop = |feature| losses.add("material-feature", "UsdPreviewSurface has no input for", feature);
        for (name, extension) in &material.extensions {
            let (values, textures) = (&extension.values, &extension.textures);
            let is_known = inputs.iter().chain([&EMISSIVE_STRENGTH]).any(|(known, _)| known == name);
            if !is_known || !textures.is_empty() || !values.keys().all(|key| has_input((name.as_str(), key.as_str()))) {
                drop(name.as_str());
            }
        }
        if slots(material).any(|slot| scene[slot.texture].magnify == Some(Filter::Nearest)) {
            drop("unfiltered textures");
        }
    }
}
