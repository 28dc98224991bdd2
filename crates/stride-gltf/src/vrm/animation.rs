//! From a scene with a humanoid map to what a `.vrma` file may hold: a T-posed humanoid that faces +Z, in which
//! every bone turns and only the hips travel. Players read nothing else, so the motion of the nodes above and
//! between its bones goes into them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use stride_host::{Diagnostic, Result, WriteContext};
use stride_scene::{Avatar, Clip, Node, NodeId, Pose, Properties, Property, Scene, Track, Transform};

use super::ANIMATION;
use super::figure::Humanoid;
use super::links::{self, VrmLink};

/// A key that differs from rest by less is only rounded: a hundredth of a millimetre, or a thousandth of a degree.
const STILL: f32 = 1e-5;

pub(super) fn of(scene: &Scene, context: &WriteContext) -> Result<Scene> {
    let figure = Humanoid::of(scene).ok_or_else(|| {
        Diagnostic::error("a .vrma file needs a humanoid map, and this scene has none")
            .hint("put the clips on an avatar first: `stride retarget FILE --onto avatar.vrm -o OUT.vrma`")
    })?;
    if scene.clips.is_empty() {
        return Err(Diagnostic::error("there is no clip to write").into());
    }
    let mut result =
        Scene { copyright: scene.copyright.clone(), properties: scene.properties.clone(), ..Scene::default() };
    let mut bones = Properties::new();
    for (joint, rest) in figure.joints.iter().zip(figure.locals(&Pose::rest(scene))) {
        let (source, parent) = (&scene[joint.node], joint.parent.map(NodeId::new));
        let id =
            result.add_node(Node { properties: source.properties.clone(), ..Node::new(&source.name, parent, rest) });
        bones.insert(json!(joint.bone).as_str().unwrap_or_default().into(), json!({ "node": id.index() }));
    }
    let (mut extension, controls) = controls(scene, &mut result);
    extension["specVersion"] = "1.0".into();
    extension["humanoid"] = json!({ "humanBones": bones });

    let (mut lost, scale) = (BTreeSet::new(), scene.avatar.as_ref().map_or(1.0, |avatar| avatar.scale));
    for clip in &scene.clips {
        let mut tracks = figure.tracks(clip, &result, &mut lost, context)?;
        for track in &clip.tracks {
            match controls.get(&track.node) {
                Some(&node) => tracks.push(Track { node, ..unscaled(track, scale) }),
                None if figure.carries(track) || is_still(&track.values, track.key(0)) => {}
                None => drop(lost.insert(track.node)),
            }
        }
        let Clip { name, duration, rate, properties, .. } = clip;
        let (name, properties) = (name.clone(), properties.clone());
        result.clips.push(Clip { name, duration: *duration, rate: *rate, tracks, properties, ..Clip::default() });
    }
    warn_of_losses(scene, &lost, context);
    let nodes = result.nodes.iter().map(|node| (node.name.clone(), Properties::new())).collect();
    let extensions = Properties::from_iter([(ANIMATION.into(), extension)]);
    Ok(Scene { avatar: Some(Avatar { extensions, nodes, scale }), ..result })
}

/// Copies the nodes whose keys are the expressions and the gaze of a clip that was read as `.vrma`. Gives the
/// extension that names them, and where each went.
fn controls(scene: &Scene, result: &mut Scene) -> (Value, BTreeMap<NodeId, NodeId>) {
    let mut copies = BTreeMap::new();
    let own = scene.avatar.as_ref().and_then(|avatar| Some((avatar, avatar.extensions.get(ANIMATION)?.as_object()?)));
    let Some((avatar, own)) = own else { return (json!({}), copies) };
    let (mut own, nodes) = (own.clone(), links::find_nodes(avatar, scene));
    own.remove("humanoid");
    let mut extensions = Properties::from_iter([(ANIMATION.into(), own.into())]);
    links::renumber(&mut extensions, |link, index| {
        let id = NodeId::new(nodes.get(index)?.filter(|_| link == VrmLink::Node)?);
        let rest = Transform { translation: scene[id].rest.translation / avatar.scale, ..scene[id].rest };
        Some(copies.entry(id).or_insert_with(|| result.add_node(Node::new(&scene[id].name, None, rest))).index())
    });
    (extensions.remove(ANIMATION).unwrap_or_default(), copies)
}

/// An expression's weight is keyed as a translation, and was resized with the lengths.
fn unscaled(track: &Track, scale: f64) -> Track {
    let factor = if track.property == Property::Translation { scale } else { 1.0 };
    Track { values: track.values.iter().map(|&value| (f64::from(value) / factor) as f32).collect(), ..track.clone() }
}

pub(super) fn is_still(values: &[f32], at: &[f32]) -> bool {
    values.iter().zip(at.iter().cycle()).all(|(value, at)| (value - at).abs() < STILL)
}

fn warn_of_losses(scene: &Scene, lost: &BTreeSet<NodeId>, context: &WriteContext) {
    if !(scene.meshes.is_empty() && scene.cameras.is_empty() && scene.lights.is_empty()) {
        let message = "a .vrma file holds only a humanoid's clips, so the model is left out";
        context.warn(Diagnostic::warning("skeleton-only", message).hint("`--animation-only` says that this is meant"));
    }
    if let Some(&first) = lost.first() {
        let others = if lost.len() > 1 { format!(" and {} more", lost.len() - 1) } else { String::new() };
        let message = "only the turns of a humanoid's bones and the travel of its hips are kept";
        let message = format!("{message}, so some motion of '{}'{others} is dropped", scene[first].name);
        context.warn(Diagnostic::warning("dropped-channel", message));
    }
    if scene.clips.iter().any(|clip| !clip.settings.is_empty()) {
        context.warn(Diagnostic::warning("dropped-channel", "animation of materials, cameras and lights is dropped"));
    }
}
