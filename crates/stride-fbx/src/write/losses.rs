//! Warnings for what a scene holds and FBX cannot.

use std::collections::BTreeSet;

use stride_host::WriteContext;
use stride_scene::{Material, MaterialExtension, Primitive, Scene, Topology, Wrap};

use super::lens;
use crate::warn_of;

pub(super) fn report(scene: &Scene, context: &WriteContext) {
    let meshes = |test: fn(&Primitive) -> bool| -> BTreeSet<String> {
        let found = scene.meshes.iter().enumerate().filter(|(_, mesh)| mesh.primitives.iter().any(test));
        found.map(|(index, mesh)| label(&mesh.name, "mesh", index)).collect()
    };
    let warn = |code, what, names| warn_of(context, code, what, names);

    warn("points-and-lines", "points and lines were dropped", meshes(|part| part.topology != Topology::Triangles));
    let has_tangent_offsets = |part: &Primitive| part.targets.iter().any(|target| !target.tangents.is_empty());
    warn("dropped-attribute", "the tangents of morph targets were dropped", meshes(has_tangent_offsets));
    warn("material-variants", "material variants were dropped", scene.variants.iter().cloned().collect());

    let shown = scene.shown();
    let unshown = scene.node_ids().filter(|id| !shown[id.index()]);
    let unshown = unshown.map(|id| label(&scene[id].name, "node", id.index())).collect();
    warn("other-scenes", "nodes that are not in the scene shown became hidden and empty", unshown);

    let is_lost = |track| lens::camera(track, scene).is_none();
    let clips = scene.clips.iter().enumerate().filter(|(_, clip)| clip.settings.iter().any(is_lost));
    let clips = clips.map(|(index, clip)| label(&clip.name, "clip", index)).collect();
    warn("dropped-channel", "animation of materials, lights and all of a camera but its lens was dropped", clips);

    let stages = scene.stages.iter().enumerate().filter(|(_, stage)| !stage.properties.is_empty());
    let mut owners = meshes(|part| !part.properties.is_empty());
    owners.extend(stages.map(|(index, stage)| label(&stage.name, "scene", index)));
    warn("dropped-extras", "the custom properties of primitives and scenes were dropped", owners);

    let features = scene.materials.iter().flat_map(|material| features(scene, material)).collect();
    warn("material-feature", "only stride will read back what a Phong material has no slot for", features);
}

fn label(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind} {index}") } else { name.into() }
}

fn features(scene: &Scene, material: &Material) -> Vec<String> {
    let has_slot = |name: &String| ["emissiveStrength", "specularFactor"].contains(&&**name);
    let is_written = |found: &MaterialExtension| {
        found.textures.is_empty() && !found.values.is_empty() && found.values.keys().all(has_slot)
    };
    let unwritten = material.extensions.iter().filter(|(_, extension)| !is_written(extension));
    let mut features: Vec<String> = unwritten.map(|(name, _)| name.clone()).collect();
    if material.occlusion_texture.is_some() {
        features.push("occlusion".into());
    }
    if material.textures().any(|slot| scene[slot.texture].wrap.contains(&Wrap::Mirror)) {
        features.push("mirrored repeat".into());
    }
    features
}
