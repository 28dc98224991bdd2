//! The actors, props and cameras of one shot, and what is done across them between an actor's own phases.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use stride_motion::travel::Travel;
use stride_scene::{Bounds, Ground};

use super::convoy::Convoy;
use super::{Performance, Performer, props};
use crate::problem::OrReport;
use crate::problem::gather::each;
use crate::spec::{self, Deed, Goal, Mount, Place, Purpose, Reach, Target};
use crate::travel::avoid::{self, Passer};
use crate::travel::{Cue, CueKind, Errand, Filming, Keeping, Roll, Router, Silhouette, Thing, Whereabouts};
use crate::world::path::Path;
use crate::world::prop::Prop;
use crate::{Origin, Problem, Settings};

/// Scripts that name each other are worked out this many times, each time knowing where the others last went.
const REHEARSALS: usize = 3;
/// For that, an actor that never stops is followed for this long, in seconds, unless the shot has a duration.
const FORESIGHT: f64 = 120.0;

/// All that is in one shot.
pub(crate) struct Company<'a> {
    pub(crate) shot: &'a spec::Shot,
    /// Less any whose rig has errors, each with its place among the shot's actors.
    pub(crate) performers: Vec<(usize, Performer<'a>)>,
    pub(crate) props: Vec<Prop<'a>>,
    paths: &'a [Option<Path>],
    roll: Roll<'a>,
}

/// Where each performer goes, in their order.
pub(crate) struct Blocking {
    pub(crate) frames: usize,
    moves: Vec<(Travel, Vec<Cue>)>,
    convoy: Convoy,
}

/// What came of a shot.
pub(crate) struct Footage<T> {
    pub(crate) frames: usize,
    pub(crate) recordings: Vec<T>,
    /// For each prop and each camera, its node at each frame, or only at the first if it never moves.
    pub(crate) props: Vec<Vec<DAffine3>>,
    pub(crate) cameras: Vec<Vec<DAffine3>>,
}

impl<'a> Company<'a> {
    pub(crate) fn new(
        shot: &'a spec::Shot,
        performers: Vec<(usize, Performer<'a>)>,
        paths: &'a [Option<Path>],
    ) -> Self {
        Self { shot, performers, props: shot.props.iter().map(Prop::new).collect(), paths, roll: Roll::new(shot) }
    }

    /// Works out each `do`.
    pub(crate) fn direct(&mut self, ground: &Ground, settings: &Settings, problems: &mut Vec<Problem>) {
        if self.deeds().next().is_none() {
            return;
        }
        let (clutter, watched) = (self.clutter(ground), self.watched());
        let names_an_actor = |deed: &Deed| {
            let thing = deed.target().filter(|_| !matches!(deed, Deed::Look(_))).map(|target| self.roll.find(target));
            matches!(thing, Some(Ok(Thing::Actor(_))))
        };
        let directed = self.shot.actors.iter().filter(|actor| actor.script.is_some()).count();
        let depend =
            self.deeds().any(names_an_actor) || directed > 1 && self.performers.iter().any(|(_, it)| it.grabs());
        let foresight =
            (self.shot.duration.unwrap_or(FORESIGHT) * self.shot.fps).clamp(1.0, settings.frames as f64) as usize;
        for rehearsal in (0..if depend { REHEARSALS } else { 1 }).rev() {
            let moves = |(index, performer): &(usize, Performer)| {
                let (mut travel, cues) = performer
                    .travel(if depend && (watched.contains(index) || performer.grabs()) { foresight } else { 1 });
                performer.settle(&mut travel, &cues, ground, &mut Vec::new());
                (travel, cues)
            };
            let whereabouts = self.whereabouts(ground, &self.performers.iter().map(moves).collect::<Vec<_>>());
            let mut found = Vec::new();
            let itineraries = each(&self.performers, &mut found, |(number, performer), problems| {
                let router = Router { ground, clutter: &clutter, bulk: performer.mover().bulk };
                performer.plan(*number, router, self.paths, (&self.roll, &whereabouts), settings, problems)
            });
            self.performers.iter_mut().zip(itineraries).for_each(|((_, it), itinerary)| it.itinerary = itinerary);
            problems.extend(found.into_iter().filter(|_| rehearsal == 0));
        }
    }

    /// How long it is for the sake of what is in it, and what makes it so.
    pub(crate) fn seconds(&self) -> Option<(f64, Origin)> {
        let longest = |lengths: &mut dyn Iterator<Item = (f64, Origin)>| lengths.max_by(|a, b| a.0.total_cmp(&b.0));
        let performers = || self.performers.iter().map(|(_, it)| (it, it.actor.name.origin));
        let cameras = self.operators().filter_map(|it| Some((it.seconds()?, it.spec.name.origin)));
        longest(&mut performers().filter_map(|(it, origin)| Some((it.seconds()?, origin))).chain(cameras))
            .or_else(|| longest(&mut performers().filter_map(|(it, origin)| Some((it.stride_seconds()?, origin)))))
    }

    /// Everyone's travel over some frames or, if avoiding each other delays them and nothing fixes its length, more.
    pub(crate) fn block(&self, frames: usize, ground: &Ground, problems: &mut Vec<Problem>) -> Option<Blocking> {
        let travel = |frames: usize, problems: &mut Vec<Problem>| -> Option<Vec<_>> {
            let moves = each(&self.performers, problems, |(_, it), problems| {
                it.storable(it.travel(frames)).or_report(problems)
            });
            moves.into_iter().collect()
        };
        let convoy = Convoy::new(self.shot, &self.performers, problems);
        let mut moves = travel(frames, problems)?;
        convoy.line_up(&self.performers, &mut moves);
        let Some((_, avoider)) = self.performers.iter().find(|(_, it)| it.actor.avoid.is_some()) else {
            return Some(Blocking { frames, moves, convoy });
        };
        if self.shot.looping {
            let problem =
                Problem::error(avoider.actor.name.origin, "actors that `avoid` cannot be in a scene that loops");
            problems.push(problem.hint("they would not end as they began; give the scene a `duration` in its place"));
            return None;
        }
        let (clutter, mut settled) = (self.clutter(ground), moves.clone());
        for ((_, performer), (travel, cues)) in self.performers.iter().zip(&mut settled) {
            performer.settle(travel, cues, ground, &mut Vec::new());
        }
        let passers = self.performers.iter().zip(&settled).map(|((_, performer), (travel, cues))| {
            let router = Router { ground, clutter: &clutter, bulk: performer.bulk() };
            Passer { travel, cues, router, yields: performer.actor.avoid.is_some() }
        });
        let (detours, delayed) = avoid::run(&passers.collect::<Vec<_>>(), self.shot.duration.is_some());
        let mut moves = if delayed == frames { moves } else { travel(delayed, problems)? };
        for (((_, performer), (travel, cues)), detour) in self.performers.iter().zip(&mut moves).zip(detours) {
            detour.inspect(|detour| detour.apply(travel, cues, &performer.actor.name, problems));
        }
        convoy.line_up(&self.performers, &mut moves);
        Some(Blocking { frames: delayed, moves, convoy })
    }

    /// Performs each actor on all cores, and has it recorded at once, since poses take many times the room of keys.
    pub(crate) fn perform<T: Send>(
        &self,
        Blocking { frames, moves, convoy }: Blocking,
        ground: &Ground,
        record: impl Fn(&Performer, Performance, &mut Vec<Problem>) -> T + Sync,
        problems: &mut Vec<Problem>,
    ) -> Footage<T> {
        let moves = each(
            self.performers.iter().zip(moves).collect::<Vec<_>>(),
            problems,
            |((_, it), (mut travel, cues)), problems| {
                it.settle(&mut travel, &cues, ground, problems);
                (travel, cues)
            },
        );
        let (whereabouts, mut moves) = (self.whereabouts(ground, &moves), moves);
        let rehearse = |it: &Performer, moves| it.perform(moves, (&self.roll, &whereabouts), &mut Vec::new());
        convoy.tow(&self.performers, &mut moves, ground, rehearse);
        let done =
            each(self.performers.iter().zip(moves).collect::<Vec<_>>(), problems, |((_, it), moves), problems| {
                let mut performance = it.perform(moves, (&self.roll, &whereabouts), problems);
                (std::mem::take(&mut performance.holds), record(it, performance, problems))
            });
        let (holds, recordings): (Vec<_>, Vec<T>) = done.into_iter().unzip();
        let film = |operator: Filming| operator.film(frames, &self.roll, &whereabouts).or_report(problems);
        let cameras = self.operators().filter_map(film).collect();
        let props = props::carried(&self.props, holds.into_iter().flatten(), ground, frames, self.shot.fps);
        Footage { frames, recordings, props, cameras }
    }

    /// Places that the ground must cover for a `do` to find its way; none if there is no `do`.
    pub(crate) fn marks(&self) -> Vec<DVec3> {
        /// So many points stand for a path.
        const SAMPLES: u8 = 32;
        let room = self.performers.iter().filter_map(|(_, it)| it.elbow_room()).reduce(f64::max);
        let Some(room) = room else { return Vec::new() };
        let starts = self.performers.iter().filter_map(|(_, it)| match it.actor.place {
            Place::Point { at, .. } => Some(at),
            Place::Path(_) => None,
        });
        let paths = self.paths.iter().flatten();
        let paths =
            paths.flat_map(|path| (0..=SAMPLES).map(|at| path.at(path.length * f64::from(at) / f64::from(SAMPLES)).0));
        let places = self.deeds().filter_map(Deed::place).chain(self.props.iter().map(|prop| prop.spec.at));
        starts.chain(paths).chain(places.map(|point| point.at)).flat_map(|at| [at - room, at + room]).collect()
    }

    /// The corners of a box that holds, in plan, all that moves or stands in it.
    pub(crate) fn reach(&self, blocking: &Blocking) -> Option<Bounds> {
        let actors = self.performers.iter().zip(&blocking.moves).flat_map(|((_, performer), (travel, _))| {
            let way = Bounds::of(travel.frames.iter().map(|spot| spot.position));
            way.into_iter().flat_map(|way| [way.min, way.max]).map(|corner| (corner, performer.rig.radius()))
        });
        let props = self.props.iter().map(|prop| (prop.spec.at.at, prop.radius()));
        Bounds::of(actors.chain(props).flat_map(|(at, radius)| [at - radius, at + radius]))
    }

    fn operators(&self) -> impl Iterator<Item = Filming<'_>> {
        self.shot.cameras.iter().map(|spec| Filming { spec, shot: self.shot, paths: self.paths })
    }

    fn deeds(&self) -> impl Iterator<Item = &'a Deed> {
        self.shot.actors.iter().flat_map(spec::Actor::deeds)
    }

    /// The props that nobody takes, as obstacles.
    fn clutter(&self, ground: &Ground) -> Ground {
        let taken = |deed: &'a Deed| match deed {
            Deed::Reach(Reach { purpose: Purpose::Grab(name), .. }) => Some(name.text.as_str()),
            _ => None,
        };
        let taken: BTreeSet<&str> = self.deeds().filter_map(taken).collect();
        let staying = self.props.iter().filter(|prop| !taken.contains(prop.spec.name.text.as_str()));
        Ground::new(staying.flat_map(|prop| prop.triangles(ground)))
    }

    /// The actors that anyone goes to, looks at or films.
    fn watched(&self) -> BTreeSet<usize> {
        let looks = self.shot.actors.iter().flat_map(|actor| &actor.looks).filter_map(|look| look.at.as_ref());
        let cameras = self.shot.cameras.iter().flat_map(|camera| {
            camera.look_at.iter().chain(if let Mount::On(target) = &camera.mount { Some(target) } else { None })
        });
        let named =
            self.deeds().filter_map(Deed::target).chain(looks).chain(cameras).filter_map(|it| self.roll.find(it).ok());
        let first =
            self.shot.cameras.iter().any(|it| it.look_at.is_none() && matches!(it.mount, Mount::On(Target::Point(_))));
        named
            .filter_map(|thing| if let Thing::Actor(actor) = thing { Some(actor) } else { None })
            .chain(first.then_some(0))
            .collect()
    }

    fn whereabouts<'w>(&'w self, ground: &'w Ground, moves: &[(Travel, Vec<Cue>)]) -> Whereabouts<'w> {
        let mut whereabouts = Whereabouts {
            ground,
            props: &self.props,
            actors: Default::default(),
            moves: vec![Vec::new(); self.props.len()],
        };
        let watched = self.watched();
        for ((index, performer), (travel, cues)) in self.performers.iter().zip(moves) {
            if watched.contains(index) || performer.grabs() {
                let bulk = performer.bulk();
                let radius = bulk.radius.max(performer.mover().nose);
                whereabouts.actors.insert(*index, Silhouette { travel: travel.clone(), radius, height: bulk.height });
            }
            for cue in cues {
                let time = travel.time(cue.frames.start.midpoint(cue.frames.end));
                match cue.kind {
                    CueKind::Gesture(it) if let Errand::Grab(prop) = it.errand => {
                        whereabouts.moves[prop].push((time, *index, Keeping::Held(*index)))
                    }
                    CueKind::Gesture(it) if let Errand::Drop(prop, at) = it.errand => {
                        whereabouts.moves[prop].push((time, *index, Keeping::Lying(at)))
                    }
                    _ => {}
                }
            }
        }
        whereabouts.moves.iter_mut().for_each(|moves| moves.sort_by(|a, b| a.0.total_cmp(&b.0)));
        whereabouts
    }
}

impl Deed {
    fn target(&self) -> Option<&Target> {
        match self {
            Self::Go(spec::Go { goal: Goal::To(target), .. })
            | Self::TurnTo(target)
            | Self::Look(Some(target))
            | Self::Reach(Reach { purpose: Purpose::Touch(target), .. }) => Some(target),
            _ => None,
        }
    }

    /// A point that the actor may have to stand on or near.
    fn place(&self) -> Option<spec::Point> {
        match (self, self.target()) {
            (Self::Go(_) | Self::Reach(_), Some(Target::Point(point))) => Some(*point),
            (Self::Jump(spec::Jump { to: at, .. }) | Self::Reach(Reach { purpose: Purpose::Drop(_, at), .. }), _) => {
                *at
            }
            _ => None,
        }
    }
}
