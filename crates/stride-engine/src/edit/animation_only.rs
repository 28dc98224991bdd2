//! Leaving out the meshes, for a clip that plays on a character in another file.

use stride_host::Diagnostic;
use stride_scene::{NodeId, Property, Scene, Subject};

/// Removes meshes, materials and textures, and keeps every node. Keys of morph weights and of materials go with
/// them, which is a warning.
pub fn animation_only(scene: &mut Scene) -> Vec<Diagnostic> {
    // The skins stay, as they are what makes a glTF importer build a skeleton.
    let joints: Vec<NodeId> = scene.skins.iter().flat_map(|skin| skin.joints.clone()).collect();
    for joint in joints {
        scene[joint].bone = true;
    }
    for node in &mut scene.nodes {
        (node.mesh, node.skin, node.weights) = (None, None, Vec::new());
    }
    scene.meshes.clear();
    scene.materials.clear();
    scene.textures.clear();
    scene.images.clear();
    scene.variants.clear();

    let mut warnings = Vec::new();
    for clip in &mut scene.clips {
        let morphs = clip.tracks.extract_if(.., |track| track.property == Property::Weights).count();
        let materials = clip.settings.extract_if(.., |track| matches!(track.subject, Subject::Material(_))).count();
        for (_, lost) in [(morphs, "morph weights"), (materials, "materials")].iter().filter(|(count, _)| *count > 0) {
            let message = format!("clip '{}' loses its keys of {lost}, which need a mesh", clip.name);
            warnings.push(Diagnostic::warning("keys-without-mesh", message));
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::fixture::arm;

    #[test]
    fn the_bones_and_their_keys_stay() {
        let mut scene = arm(2);
        let warnings = animation_only(&mut scene);
        scene.validate().unwrap();
        assert!(scene.meshes.is_empty());
        assert_eq!(scene.nodes.iter().map(|node| node.bone).collect::<Vec<_>>(), [true, true, false]);
        assert_eq!(scene.clips[0].tracks, arm(2).clips[0].tracks[..4]);
        assert_eq!(warnings[0].code.as_deref(), Some("keys-without-mesh"));
    }
}
