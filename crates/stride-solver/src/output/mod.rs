//! The baked scene: a skeleton for each actor, the ground, props and cameras, and a clip for each shot.

mod keys;
mod nearby;
mod recording;
mod reel;
mod set;
mod shared_rigs;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stride_motion::keys::track;
use stride_scene::{Clip, Copier, Node, NodeId, Property, Scene, Track, Transform};

pub(crate) use self::keys::KeyTimes;
pub(crate) use self::recording::Recording;
pub(crate) use self::reel::Reel;
use self::set::Set;
use self::shared_rigs::Member;
pub(crate) use self::shared_rigs::SharedRigs;
use crate::world::terrain::Terrain;

/// `ground` is the one that is exported, if any.
pub(crate) fn assemble<'a>(
    shared: &SharedRigs,
    reels: impl Iterator<Item = Reel<'a>>,
    ground: Option<&Terrain>,
) -> Scene {
    let (mut scene, mut set) = (skeletons(shared), Set::default());
    if let Some(terrain) = ground {
        Copier::with_assets(&terrain.scene, &mut scene).place(&mut scene, None, "");
    }
    for reel in reels {
        let clip = reel.into_clip(&mut scene, shared, &mut set);
        scene.clips.extend(clip);
    }
    set.leave_fixtures(&mut scene);
    hold_the_rest(&mut scene);
    scene.clips.iter_mut().for_each(|clip| clip.tracks.sort_unstable_by_key(|track| (track.node, track.property)));
    scene
}

fn skeletons(shared: &SharedRigs) -> Scene {
    let (mut scene, mut assets) = (Scene::default(), BTreeMap::new());
    for Member { actor, rig, .. } in &shared.members {
        let top = scene.add_node(Node::new(&actor.name.text, None, Transform::IDENTITY));
        let assets = assets.entry(actor.rig).or_insert_with(|| Copier::with_assets(&rig.scene, &mut scene));
        assets.place(&mut scene, Some(top), &actor.prefix);
    }
    scene
}

/// Keys at rest, in each clip, whatever of its own actors only other clips move. Engines leave what a clip does not key
/// as the clip before it left it. Other actors get no keys, which would grow with the square of the shots.
fn hold_the_rest(scene: &mut Scene) {
    if scene.clips.len() < 2 {
        return;
    }
    let targets = |clip: &Clip| clip.tracks.iter().map(|track| (track.node, track.property)).collect();
    let keyed: Vec<BTreeSet<(NodeId, Property)>> = scene.clips.iter().map(targets).collect();
    let top = |scene: &Scene, node: NodeId| scene.ancestors(node).last().unwrap_or(node);
    let mut by_top: BTreeMap<NodeId, BTreeSet<(NodeId, Property)>> = BTreeMap::new();
    for &target in keyed.iter().flatten() {
        by_top.entry(top(scene, target.0)).or_default().insert(target);
    }
    for (index, keyed) in keyed.iter().enumerate() {
        let ends: Arc<[f32]> = [0.0, scene.clips[index].duration as f32].into();
        let tops: BTreeSet<NodeId> = keyed.iter().map(|&(node, _)| top(scene, node)).collect();
        let hold =
            |&(node, property): &_| track(node, property, &ends, keys::rest_value(scene, node, property).repeat(2));
        let held: Vec<Track> = tops.iter().flat_map(|top| by_top[top].difference(keyed)).map(hold).collect();
        scene.clips[index].tracks.extend(held);
    }
}
