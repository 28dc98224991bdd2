//! The baked scene: a skeleton for each actor, the ground, and a clip for each shot.

mod cast;
mod keys;
mod nearby;
mod recording;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stride_motion::keys::track;
use stride_scene::notes::{ActorNote, ClipNotes, Footfall, LegNote, NodeNotes, TravelNote};
use stride_scene::{Clip, Copier, Ground, Node, NodeId, Property, Scene, Track, Transform};

use crate::spec::{Actor, Shot, Spec};
use crate::world::terrain::Terrain;
pub(crate) use cast::Cast;
use cast::Member;
pub(crate) use recording::Recording;

/// `recordings` has one for each actor of each shot, in order.
pub(crate) fn assemble(spec: &Spec, cast: &Cast, recordings: Vec<Recording>, terrain: Option<&Terrain>) -> Scene {
    let mut scene = skeletons(cast);
    let is_exported = spec.ground.as_ref().is_some_and(|ground| ground.export);
    if let Some(terrain) = terrain.filter(|_| is_exported) {
        Copier::with_assets(&terrain.scene, &mut scene).place(&mut scene, None, "");
    }
    let unexported = terrain.filter(|_| !is_exported).map(|terrain| &terrain.surface);

    let (mut recordings, mut ends) = (recordings.into_iter(), Vec::new());
    for shot in spec.shots.iter().filter(|shot| !shot.actors.is_empty()) {
        let entries: Vec<Entry> = shot
            .actors
            .iter()
            .zip(&mut recordings)
            .map(|(actor, done)| Entry { actor, member: cast.member(actor), done })
            .collect();
        entries.iter().for_each(|entry| entry.note_nodes(&mut scene));
        ends.push(entries[0].done.keys.ends.clone());
        scene.clips.push(clip(shot, entries, unexported));
    }
    hold_the_rest(&mut scene, &ends);
    scene
}

fn skeletons(cast: &Cast) -> Scene {
    let (mut scene, mut assets) = (Scene::default(), BTreeMap::new());
    for Member { actor, rig, .. } in &cast.members {
        let top = scene.add_node(Node::new(&actor.name.text, None, Transform::IDENTITY));
        let assets = assets.entry(actor.rig).or_insert_with(|| Copier::with_assets(&rig.scene, &mut scene));
        assets.place(&mut scene, Some(top), &actor.prefix);
    }
    scene
}

fn clip(shot: &Shot, entries: Vec<Entry>, unexported: Option<&Ground>) -> Clip {
    let reach = entries.iter().map(|entry| entry.member.rig.radius()).fold(0.1, f64::max);
    let travels = entries.iter().map(|entry| &entry.done.travel);
    let notes = ClipNotes {
        looping: shot.looping,
        footfalls: entries.iter().flat_map(Entry::footfalls).collect(),
        travel: entries.iter().filter(|entry| entry.actor.in_place).map(Entry::travel_note).collect(),
        ground: unexported.map(|ground| nearby::triangles(ground, travels, reach)).unwrap_or_default(),
    };
    let (name, duration) = (shot.name.text.clone(), entries[0].done.travel.duration());
    let tracks = entries.into_iter().flat_map(Entry::into_tracks).collect();
    let mut clip = Clip { name, duration, rate: Some(shot.fps), tracks, ..Clip::default() };
    clip.set_notes(&notes);
    clip
}

/// Keys at rest, in each clip, whatever of its own actors only other clips move. Engines leave what a clip does not key
/// as the clip before it left it. Other actors get no keys, which would grow with the square of the shots.
fn hold_the_rest(scene: &mut Scene, ends: &[Arc<[f32]>]) {
    let targets = |clip: &Clip| clip.tracks.iter().map(|track| (track.node, track.property)).collect();
    let keyed: Vec<BTreeSet<(NodeId, Property)>> = scene.clips.iter().map(targets).collect();
    let top = |scene: &Scene, node: NodeId| scene.ancestors(node).last().unwrap_or(node);
    let mut by_top: BTreeMap<NodeId, BTreeSet<(NodeId, Property)>> = BTreeMap::new();
    for &target in keyed.iter().flatten() {
        by_top.entry(top(scene, target.0)).or_default().insert(target);
    }
    for (index, (keyed, ends)) in keyed.iter().zip(ends).enumerate() {
        let tops: BTreeSet<NodeId> = keyed.iter().map(|&(node, _)| top(scene, node)).collect();
        let hold =
            |&(node, property): &_| track(node, property, ends, keys::rest_value(scene, node, property).repeat(2));
        let held: Vec<Track> = tops.iter().flat_map(|top| by_top[top].difference(keyed)).map(hold).collect();
        scene.clips[index].tracks.extend(held);
        scene.clips[index].tracks.sort_by_key(|track| (track.node, track.property));
    }
}

/// One actor's part in one shot.
struct Entry<'a> {
    actor: &'a Actor,
    member: &'a Member<'a>,
    done: Recording,
}

impl Entry<'_> {
    /// Notes what the actor is. One skeleton serves every shot, so it gets the most lenient of their limits.
    fn note_nodes(&self, scene: &mut Scene) {
        let (new, old) = (&self.done.note, scene[self.member.top].notes().actor);
        let lenient = |limit: fn(&ActorNote) -> Option<f64>| old.iter().chain([new]).filter_map(limit).reduce(f64::max);
        let legs =
            new.legs.iter().map(|leg| LegNote { hip: self.prefixed(&leg.hip), foot: self.prefixed(&leg.foot), ..*leg });
        let actor = ActorNote {
            slide: lenient(|note| note.slide),
            sink: lenient(|note| note.sink),
            keeps_volume: old.iter().chain([new]).all(|note| note.keeps_volume),
            legs: old
                .as_ref()
                .map(|note| note.legs.clone())
                .filter(|legs| !legs.is_empty())
                .unwrap_or_else(|| legs.collect()),
        };
        scene[self.member.top].set_notes(&NodeNotes { actor: Some(actor), ..NodeNotes::default() });
        for (node, wheel) in &self.done.wheels {
            scene[self.member.node(*node)].set_notes(&NodeNotes { wheel: Some(wheel.clone()), ..NodeNotes::default() });
        }
    }

    fn footfalls(&self) -> impl Iterator<Item = Footfall> {
        self.done.plants.iter().map(|plant| Footfall {
            actor: self.actor.name.text.clone(),
            foot: self.prefixed(&self.member.rig.scene[plant.foot].name),
            start: rounded(plant.start),
            end: rounded(plant.end),
            place: plant.place.to_array().map(rounded),
        })
    }

    fn travel_note(&self) -> TravelNote {
        let spots =
            self.done.travel.frames.iter().map(|spot| spot.position.extend(spot.heading).to_array().map(rounded));
        TravelNote { actor: self.actor.name.text.clone(), frames: spots.collect() }
    }

    fn into_tracks(self) -> impl Iterator<Item = Track> {
        let (member, keys) = (self.member, self.done.keys);
        let top = keys.top.into_iter().map(|track| Track { node: member.top, ..track });
        top.chain(keys.bones.into_iter().map(|track| Track { node: member.node(track.node), ..track }))
    }

    fn prefixed(&self, name: &str) -> String {
        format!("{}{name}", self.actor.prefix)
    }
}

/// Notes are stored as text, and six decimals are as fine as the keys.
fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}
