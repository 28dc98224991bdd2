//! An actor's first phase: its travel, from its `do` or its path, and from the takes that carry it.

use std::collections::BTreeMap;

use stride_motion::travel::{Spot, Travel};
use stride_scene::{Bulk, Ground};

use super::Performer;
use crate::spec::{Deed, Place, Purpose, Reach};
use crate::travel::{self, Brief, Cue, CueKind, Itinerary, Roll, Router, Whereabouts};
use crate::world::path::Path;
use crate::{Problem, Settings};

/// An actor steps onto what is this share of its height above it, about the knee, and passes under the rest.
const KNEE_HIGH: f64 = 0.4;
/// However small, it takes an ordinary stair, in metres, for a step.
const A_STAIR: f64 = 0.25;
/// A `do` may stray from its marks by this many of its turning radii.
const STRAYING: f64 = 4.0;

impl Performer<'_> {
    /// Works out its `do`, if it has one.
    pub(super) fn plan(
        &self,
        number: usize,
        router: Router,
        paths: &[Option<Path>],
        (roll, whereabouts): (&Roll, &Whereabouts),
        settings: &Settings,
        problems: &mut Vec<Problem>,
    ) -> Option<Itinerary> {
        let (script, fps) = (self.actor.script.as_ref()?, self.shot.fps);
        // A clip that is only a layer keeps the actor where it is.
        let standing =
            |seconds: f64| vec![Spot::default(); (seconds * fps).min(settings.frames as f64).ceil() as usize + 1];
        let mut takes: BTreeMap<usize, Vec<Spot>> =
            self.layers.cued().map(|(action, seconds)| (action, standing(seconds))).collect();
        takes.extend(self.base.takes.iter().map(|(&action, take)| (action, take.spots.clone())));
        let brief = Brief {
            actor: self.actor,
            number,
            mover: self.mover(),
            router,
            paths,
            roll,
            whereabouts,
            takes: &takes,
            settings,
            fps,
        };
        Some(brief.plan(&script.actions, problems))
    }

    /// Its travel and its cues. On the ground it is still at height 0, since the ground is made to fit everyone's.
    pub(super) fn travel(&self, frames: usize) -> (Travel, Vec<Cue>) {
        let advance = |distance| self.base.walker.as_ref().map_or(distance, |walker| walker.advance(distance));
        let mut travel = self.course.travel(self.shot, frames, advance);
        if let Some(Itinerary { spots, cues }) = &self.itinerary {
            travel.frames = (0..=frames).map(|frame| spots[frame.min(spots.len() - 1)]).collect();
            return (travel, cues.clone());
        }
        let cues = self.take_cues();
        // With a path or a speed, those say where it is, and a take is played in place.
        if matches!(self.actor.place, Place::Point { .. }) && self.actor.pace.is_none() {
            let mut carried = vec![Spot::default(); frames + 1];
            for cue in cues.iter().filter(|cue| cue.frames.start < frames) {
                let (start, take) = (carried[cue.frames.start], &self.base.takes[&cue.action].spots);
                for (frame, spot) in carried[cue.frames.start..].iter_mut().enumerate() {
                    *spot = start.then(&take[frame.min(cue.frames.len())]);
                }
            }
            if !cues.is_empty() {
                travel.frames.iter_mut().zip(&carried).for_each(|(spot, carried)| *spot = spot.then(carried));
            }
        }
        (travel, cues)
    }

    /// Those of the `play` blocks that are takes, in order of time. Each is cut short by the next.
    pub(super) fn take_cues(&self) -> Vec<Cue> {
        let cue = |(&action, take): (&usize, &crate::base::legs::PlayedTake)| {
            let play = &self.actor.plays[action];
            let start = (play.at * self.shot.fps).round().min(f64::from(u32::MAX)) as usize;
            Cue { action, origin: play.clip.origin, frames: start..start + take.spots.len() - 1, kind: CueKind::Take }
        };
        let mut cues: Vec<Cue> = self.base.takes.iter().filter(|_| self.actor.script.is_none()).map(cue).collect();
        cues.sort_by_key(|cue| cue.frames.start);
        for next in 1..cues.len() {
            cues[next - 1].frames.end = cues[next - 1].frames.end.min(cues[next].frames.start);
        }
        cues
    }

    pub(super) fn storable(&self, (travel, cues): (Travel, Vec<Cue>)) -> Result<(Travel, Vec<Cue>), Problem> {
        let is_storable = |number: f64| (number as f32).is_finite();
        let numbers = travel.frames.iter().flat_map(|spot| [spot.position.length(), spot.distance, spot.heading]);
        if numbers.into_iter().all(is_storable) { Ok((travel, cues)) } else { Err(self.overflow()) }
    }

    /// Sets its travel on the ground.
    pub(super) fn settle(&self, travel: &mut Travel, cues: &[Cue], ground: &Ground, problems: &mut Vec<Problem>) {
        let headroom = self.rig.bounds.map_or(0.0, |bounds| KNEE_HIGH * bounds.size().y).max(A_STAIR);
        if let Some(time) = travel::settle(travel, cues, ground, self.course.level(), headroom) {
            let message = format!("'{}' is off the edge of the ground at {time:.2}s", self.actor.name.text);
            let hint = "it keeps its height there; enlarge the ground, or move the path";
            problems.push(Problem::warning(self.actor.name.origin, "off-ground", message).hint(hint));
        }
    }

    /// The room that it takes among others.
    pub(super) fn bulk(&self) -> Bulk {
        let bulk = self.mover().bulk;
        Bulk { radius: self.actor.avoid.unwrap_or(bulk.radius), ..bulk }
    }

    /// How far from the places that it names a `do` may lead, if it has one.
    pub(super) fn elbow_room(&self) -> Option<f64> {
        let takes = self.base.takes.values().filter_map(|take| take.spots.last()).map(|spot| spot.distance);
        self.actor.script.as_ref().map(|_| STRAYING * self.mover().turning_radius + takes.sum::<f64>())
    }

    pub(super) fn grabs(&self) -> bool {
        self.actor.deeds().any(|deed| matches!(deed, Deed::Reach(Reach { purpose: Purpose::Grab(_), .. })))
    }
}
