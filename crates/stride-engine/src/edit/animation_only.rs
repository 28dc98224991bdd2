//! Leaving out the meshes, for a clip that plays on a character in another file.

use stride_host::Diagnostic;
use stride_scene::{NodeId, Property, Scene, Subject};

/// Removes meshes, materials and textures, and keeps every node but the ground. Keys of morph weights and of
/// materials go with them, which is a warning.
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
    drop_ground(scene);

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

/// Unity drops a file's top node if it is the only one, so an empty ground would shift the path of every bone.
fn drop_ground(scene: &mut Scene) {
    let grounds: Vec<NodeId> = scene.node_ids().filter(|&id| scene[id].notes().ground).collect();
    let dropped = scene.below(&grounds);
    let moved = scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
    if moved.chain(scene.node_ids().filter(|&id| scene[id].bone)).any(|id| dropped[id.index()]) {
        return;
    }
    let mut kept = (0..).map(NodeId::new);
    let ids: Vec<Option<NodeId>> = dropped.iter().map(|&dropped| if dropped { None } else { kept.next() }).collect();
    let mut is_kept = ids.iter().map(Option::is_some);
    scene.nodes.retain(|_| is_kept.next() == Some(true));
    scene.stages.iter_mut().for_each(|stage| stage.roots.retain(|root| !dropped[root.index()]));
    let uses = (scene.nodes.iter_mut().filter_map(|node| node.parent.as_mut()))
        .chain(scene.skins.iter_mut().flat_map(|skin| &mut skin.joints))
        .chain(scene.stages.iter_mut().flat_map(|stage| &mut stage.roots))
        .chain(scene.clips.iter_mut().flat_map(|clip| &mut clip.tracks).map(|track| &mut track.node));
    uses.for_each(|id| *id = ids[id.index()].unwrap_or(*id));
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
