//! One finished shot, and the clip that it becomes.

use stride_motion::plant::Planted;
use stride_scene::notes::{ActorNote, ClipNotes, Footfall, LegNote, NodeNotes, StepNote, TravelNote};
use stride_scene::{Clip, Scene, Track};

use super::set::Set;
use super::shared_rigs::{Member, SharedRigs};
use super::{Recording, nearby};
use crate::perform::{Company, Footage};
use crate::spec::{Actor, Shot};
use crate::world::prop::Prop;
use crate::world::terrain::Terrain;

/// A check needs the ground at least this far from each actor's way, in metres.
const LEAST_REACH: f64 = 0.1;

/// All that the output needs of one shot.
pub(crate) struct Reel<'a> {
    shot: &'a Shot,
    props: Vec<Prop<'a>>,
    footage: Footage<Recording>,
    /// The part that a check needs of a ground that is not exported.
    ground: Vec<[[f64; 3]; 3]>,
}

impl<'a> Reel<'a> {
    pub(crate) fn new(company: Company<'a>, footage: Footage<Recording>, unexported: Option<&Terrain>) -> Self {
        let reach = company.performers.iter().map(|(_, it)| it.rig.radius()).fold(LEAST_REACH, f64::max);
        let travels = footage.recordings.iter().filter_map(|recording| recording.travel.as_ref());
        let ground = unexported.map(|terrain| nearby::triangles(&terrain.surface, travels, reach)).unwrap_or_default();
        Self { shot: company.shot, props: company.props, footage, ground }
    }

    /// Adds what is new of its props and cameras to the scene, and notes its actors there. None if it holds nothing.
    pub(super) fn into_clip(self, scene: &mut Scene, shared: &SharedRigs, set: &mut Set<'a>) -> Option<Clip> {
        let Self { shot, props, footage, ground } = self;
        let entry = |(actor, done)| Appearance { actor, member: shared.member(actor), done };
        let entries: Vec<Appearance> = shot.actors.iter().zip(footage.recordings).map(entry).collect();
        entries.iter().for_each(|entry| entry.note_nodes(scene));
        let (name, duration) = (shot.name.text.clone(), footage.frames as f64 / shot.fps);
        let mut clip = Clip { name, duration, rate: Some(shot.fps), ..Clip::default() };
        clip.set_notes(&ClipNotes {
            looping: shot.looping,
            footfalls: entries.iter().flat_map(|entry| entry.footfalls(duration, shot.looping)).collect(),
            travel: entries.iter().filter(|entry| entry.actor.in_place).map(Appearance::travel_note).collect(),
            steps: entries.iter().flat_map(|entry| entry.steps(shot.fps)).collect(),
            ground,
        });
        clip.tracks = entries.into_iter().flat_map(Appearance::into_tracks).collect();
        props.iter().zip(&footage.props).for_each(|(prop, motion)| set.prop(scene, &mut clip, prop, motion));
        shot.cameras
            .iter()
            .zip(&footage.cameras)
            .for_each(|(it, motion)| set.camera(scene, &mut clip, it, shot, motion));
        (!clip.tracks.is_empty()).then_some(clip)
    }
}

/// One actor's part in one shot.
struct Appearance<'a> {
    actor: &'a Actor,
    member: &'a Member<'a>,
    done: Recording,
}

impl Appearance<'_> {
    /// Notes what the actor is. One skeleton serves every shot, so it gets the most lenient of their limits.
    fn note_nodes(&self, scene: &mut Scene) {
        let (new, old) = (&self.done.note, scene[self.member.top].notes().actor);
        let lenient = |limit: fn(&ActorNote) -> Option<f64>| old.iter().chain([new]).filter_map(limit).reduce(f64::max);
        let legs =
            new.legs.iter().map(|leg| LegNote { hip: self.prefixed(&leg.hip), foot: self.prefixed(&leg.foot), ..*leg });
        let actor = ActorNote {
            slide: lenient(|note| note.slide),
            sink: lenient(|note| note.sink),
            keeps_clear: old.iter().chain([new]).all(|note| note.keeps_clear),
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

    fn footfalls(&self, duration: f64, looping: bool) -> impl Iterator<Item = Footfall> {
        events(&self.done.plants, duration, looping).into_iter().map(|plant| Footfall {
            actor: self.actor.name.text.clone(),
            foot: self.prefixed(&self.member.rig.scene[plant.foot].name),
            start: rounded(plant.start),
            end: rounded(plant.end),
            place: plant.place.to_array().map(rounded),
        })
    }

    fn steps(&self, fps: f64) -> impl Iterator<Item = StepNote> {
        self.actor.deeds().zip(&self.done.steps).map(move |(deed, &frame)| StepNote {
            actor: self.actor.name.text.clone(),
            step: deed.keyword().into(),
            start: rounded(frame as f64 / fps),
        })
    }

    fn travel_note(&self) -> TravelNote {
        let spots = self
            .done
            .travel
            .iter()
            .flat_map(|travel| &travel.frames)
            .map(|spot| spot.position.extend(spot.heading).to_array().map(rounded));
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

/// Each plant once, as an engine fires them. In a loop, one that lies across the seam is listed where it lands, and
/// ends after the clip does.
fn events(plants: &[Planted], duration: f64, looping: bool) -> Vec<Planted> {
    let mut events = plants.to_vec();
    let at_end = |time: f64| time > duration - 1e-9;
    for rest in plants.iter().filter(|plant| looping && plant.start == 0.0 && !at_end(plant.end)) {
        let is_own = |event: &Planted| event.foot == rest.foot;
        if let Some(begun) = events.iter_mut().rfind(|event| is_own(event) && at_end(event.end) && !at_end(event.start))
        {
            begun.end += rest.end;
            events.retain(|event| !is_own(event) || event.start > 0.0);
        }
    }
    events.retain(|event| event.end > 0.0 && !at_end(event.start) || looping && event.end == 0.0);
    events
}

/// Notes are stored as text, and six decimals are as fine as the keys.
fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

#[cfg(test)]
mod tests {
    use stride_scene::NodeId;

    use super::*;

    fn times(plants: &[(f64, f64)], looping: bool) -> Vec<(f64, f64)> {
        let plant = |&(start, end)| Planted { foot: NodeId::new(0), start, end, place: glam::DVec3::ZERO };
        events(&plants.iter().map(plant).collect::<Vec<_>>(), 1.0, looping)
            .iter()
            .map(|it| (it.start, it.end))
            .collect()
    }

    #[test]
    fn a_plant_on_or_across_the_seam_is_one_event() {
        assert_eq!(times(&[(0.0, 0.25), (0.75, 1.0)], true), [(0.75, 1.25)]);
        assert_eq!(times(&[(0.0, 0.5), (1.0, 1.0)], true), [(0.0, 0.5)]);
        assert_eq!(times(&[(0.0, 0.0), (0.5, 1.0)], true), [(0.5, 1.0)]);
        assert_eq!(times(&[(0.0, 1.0)], true), [(0.0, 1.0)]);
        assert_eq!(times(&[(0.0, 0.0), (0.25, 0.5), (1.0, 1.0)], false), [(0.25, 0.5)]);
    }
}
