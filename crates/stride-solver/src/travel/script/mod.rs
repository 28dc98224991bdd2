//! The steps of a `do`, worked out one after another into a travel and the cues that later phases act on.

mod going;
mod hands;
mod leap;
mod mover;
mod pacing;
mod run;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use stride_motion::signal::smoothstep;
use stride_motion::travel::Spot;

use self::going::{heading_of, wrapped};
pub(crate) use self::hands::{Errand, Gesture};
pub(crate) use self::leap::{Dip, Leap};
pub(crate) use self::mover::{Agility, Mover};
use self::run::Run;
use super::route::Router;
use super::whereabouts::{Keeping, Roll, Sighting, Thing, Whereabouts};
use crate::problem::{Bound, Settings};
use crate::spec::{self, Action, Deed, Goal, Place, WhichHand};
use crate::world::path::Path;
use crate::{Origin, Problem};

/// The beats that feet take to come together after the last step.
const SETTLING: f64 = 3.0;
/// Being later than this for an `until`, in seconds, is worth a warning.
const LATE: f64 = 0.05;

/// Where an actor is at each frame, and what it does when.
#[derive(Clone, Default)]
pub(crate) struct Itinerary {
    /// At least one. On the ground, their height is 0.
    pub(crate) spots: Vec<Spot>,
    /// In the order of the actions.
    pub(crate) cues: Vec<Cue>,
}

/// Something that an actor does over some frames.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    /// Among the actor's actions or, with no `do`, its plays.
    pub(crate) action: usize,
    pub(crate) origin: Origin,
    /// From its first frame to its last, so that it is empty if it takes no time.
    pub(crate) frames: Range<usize>,
    pub(crate) kind: CueKind,
}

/// What a cue asks of later phases. The first cue of each action is at its beginning.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CueKind {
    /// Nothing.
    Begin,
    /// Time that is only waited out, and so can make up for a delay.
    Slack,
    /// The take of its action carries the actor.
    Take,
    Flight(Leap),
    Look(Option<Thing>),
    Gesture(Gesture),
}

/// One actor's `do`, with all that working it out needs.
#[derive(Clone, Copy)]
pub(crate) struct Brief<'a> {
    pub(crate) actor: &'a spec::Actor,
    /// Its place among the shot's actors.
    pub(crate) number: usize,
    pub(crate) mover: Mover,
    pub(crate) router: Router<'a>,
    pub(crate) paths: &'a [Option<Path>],
    pub(crate) roll: &'a Roll<'a>,
    pub(crate) whereabouts: &'a Whereabouts<'a>,
    /// The travel of each action that plays a clip, from the origin.
    pub(crate) takes: &'a BTreeMap<usize, Vec<Spot>>,
    pub(crate) settings: &'a Settings<'a>,
    pub(crate) fps: f64,
}

impl Brief<'_> {
    /// An action that has an error is left out, so that the rest are still checked.
    pub(crate) fn plan(self, actions: &[Action], problems: &mut Vec<Problem>) -> Itinerary {
        let (at, grounded) = match self.actor.place {
            Place::Point { at, grounded } => (at, grounded),
            Place::Path(_) => (DVec3::ZERO, true),
        };
        let heading = self.actor.facing.as_ref().map_or(0.0, |facing| facing.at(0.0));
        let level = self.router.ground.nearest(at).filter(|_| grounded).map_or(at.y, |hit| hit.height);
        let (cues, run, held, left, warnings) = Default::default();
        let spots = vec![Spot { distance: 0.0, position: at, heading }];
        let current = (0, self.actor.name.origin);
        let mut planner =
            Planner { brief: self, grounded, spots, cues, run, level, is_moving: false, held, left, current, warnings };
        for (index, action) in actions.iter().enumerate() {
            planner.current = (index, action.origin);
            let next = actions[index + 1..].iter().map(|next| &next.deed).find(|deed| !matches!(deed, Deed::Look(_)));
            problems.extend(planner.act(&action.deed, next).err());
        }
        let has_just_moved = actions
            .last()
            .is_some_and(|last| matches!(last.deed, Deed::Go(_) | Deed::TurnBy(_) | Deed::TurnTo(_) | Deed::Look(_)));
        let settling = if has_just_moved { SETTLING * self.mover.beat() } else { 0.0 };
        problems.extend(planner.finish_run(false).and_then(|()| planner.rest(settling)).err());
        problems.append(&mut planner.warnings);
        Itinerary { spots: planner.spots, cues: planner.cues }
    }
}

/// A `do` that is part of the way through.
struct Planner<'a> {
    brief: Brief<'a>,
    grounded: bool,
    spots: Vec<Spot>,
    cues: Vec<Cue>,
    /// What follows the spots.
    run: Run,
    /// The ground's height at the last spot.
    level: f64,
    /// Whether it is under way there.
    is_moving: bool,
    /// The props in its hands, the latest last.
    held: Vec<(WhichHand, usize)>,
    /// Where it has put props down.
    left: BTreeMap<usize, DVec3>,
    /// The action in hand.
    current: (usize, Origin),
    warnings: Vec<Problem>,
}

impl<'a> std::ops::Deref for Planner<'a> {
    type Target = Brief<'a>;

    fn deref(&self) -> &Brief<'a> {
        &self.brief
    }
}

impl Planner<'_> {
    /// `next` is the next deed that takes any time.
    fn act(&mut self, deed: &Deed, next: Option<&Deed>) -> Result<(), Problem> {
        match deed {
            Deed::Go(go) => {
                self.cue_on_the_run(CueKind::Begin);
                let speed = go.speed.unwrap_or(self.mover.speed);
                let landing = if let Some(Deed::Jump(jump)) = next { jump.to.map(|to| to.at.xz()) } else { None };
                match &go.goal {
                    Goal::To(target) => self.go_to(self.roll.find(target)?, speed, landing),
                    Goal::Along(path) => {
                        self.brief.paths[*path].as_ref().map_or(Ok(()), |path| self.go_along(path, speed))
                    }
                }
            }
            Deed::Look(target) => {
                let thing = target.as_ref().map(|target| self.roll.find(target)).transpose()?;
                self.cue_on_the_run(CueKind::Look(thing));
                Ok(())
            }
            Deed::Jump(jump) => self.jump(jump, matches!(next, Some(Deed::Go(_)))),
            Deed::Reach(reach) => self.reach(reach),
            Deed::TurnBy(angle) => self.stop().and_then(|()| self.turn_by(*angle)),
            Deed::TurnTo(target) => {
                self.stop()?;
                let way = (self.sight(self.roll.find(target)?, self.mover.beat()).middle - self.here().position).xz();
                self.turn_by(if way.length() > 1e-6 { wrapped(heading_of(way) - self.here().heading) } else { 0.0 })
            }
            Deed::Wait(seconds) => self.stop().and_then(|()| self.rest(*seconds)),
            Deed::WaitUntil(time) => self.stop().and_then(|()| self.wait_until(*time)),
            Deed::Play(_) => self.stop().and_then(|()| self.play()),
        }
    }

    /// Comes to rest, and begins an action there.
    fn stop(&mut self) -> Result<(), Problem> {
        self.finish_run(false)?;
        self.is_moving = false;
        self.cue_at(self.frame()..self.frame(), CueKind::Begin);
        Ok(())
    }

    fn turn_by(&mut self, angle: f64) -> Result<(), Problem> {
        /// A smaller turn, in radians, is not worth a step.
        const LEAST: f64 = 1e-3;
        if angle.abs() < LEAST {
            return Ok(());
        }
        let [ends, each] = self.mover.agility.pivots.ok_or_else(|| {
            let cause = self.mover.agility.earthbound.unwrap_or_default();
            self.error(&format!("cannot turn on the spot: {cause}")).hint("it turns by itself as it goes: use `go`")
        })?;
        self.gather()?;
        let (start, frames) = (self.here(), self.frames_for((ends + each * angle.abs()) * self.mover.beat())?.max(1));
        let turned = |frame: usize| start.heading + angle * smoothstep(frame as f64 / frames as f64);
        self.spots.extend((1..=frames).map(|frame| Spot { heading: turned(frame), ..start }));
        Ok(())
    }

    fn wait_until(&mut self, time: f64) -> Result<(), Problem> {
        let (first, early) = (self.frame(), time - self.frame() as f64 / self.fps);
        self.warnings.extend(lateness(&self.actor.name.text, self.current.1, -early));
        self.rest(early.max(0.0))?;
        self.cue_at(first..self.frame(), CueKind::Slack);
        Ok(())
    }

    fn play(&mut self) -> Result<(), Problem> {
        let Some(take) = self.brief.takes.get(&self.current.0) else { return Ok(()) };
        self.frames_for(take.len() as f64 / self.fps)?;
        let (first, start) = (self.frame(), self.here());
        self.spots.extend(take[1..].iter().map(|spot| start.then(spot)));
        self.cue_at(first..self.frame(), CueKind::Take);
        for spot in self.spots[first..].iter().filter(|_| self.grounded) {
            let hit = self.brief.router.ground.under(spot.position.with_y(self.level), self.brief.mover.bulk.step);
            self.level = hit.map_or(self.level, |hit| hit.height);
        }
        Ok(())
    }

    /// At the very start, takes a moment to shift its weight before a first step.
    fn gather(&mut self) -> Result<(), Problem> {
        self.rest(if self.frame() == 0 { self.mover.beat() } else { 0.0 })
    }

    fn rest(&mut self, seconds: f64) -> Result<(), Problem> {
        self.rest_for(self.frames_for(seconds)?)
    }

    fn rest_for(&mut self, frames: usize) -> Result<(), Problem> {
        self.frames_for(frames as f64 / self.fps)?;
        self.spots.extend(std::iter::repeat_n(self.here(), frames));
        Ok(())
    }

    /// Where something will be, some seconds after the run has been gone.
    fn sight(&self, thing: Thing, seconds: f64) -> Sighting {
        let time = self.frame() as f64 / self.fps + self.run.seconds() + seconds;
        match thing {
            Thing::Prop(prop) if self.left.contains_key(&prop) => {
                self.whereabouts.prop(prop, Some(Keeping::Lying(self.left[&prop])), time)
            }
            // What it does to a prop itself is yet to come, whatever it did in an earlier rehearsal.
            Thing::Prop(prop) => {
                self.whereabouts.prop(prop, self.whereabouts.keeping(prop, time, Some(self.number)), time)
            }
            _ => self.whereabouts.of(thing, time, self.level),
        }
    }

    fn here(&self) -> Spot {
        self.spots[self.frame()]
    }

    fn frame(&self) -> usize {
        self.spots.len() - 1
    }

    fn cue_at(&mut self, frames: Range<usize>, kind: CueKind) {
        self.cues.push(Cue { action: self.current.0, origin: self.current.1, frames, kind });
    }

    /// Adds a cue that falls where the run now ends, whose frame is known only once that has been gone.
    fn cue_on_the_run(&mut self, kind: CueKind) {
        if !self.run.is_empty() {
            self.run.hold(self.cues.len());
        }
        self.cue_at(self.frame()..self.frame(), kind);
    }

    /// The frames of some seconds more, if they are within the limit.
    fn frames_for(&self, seconds: f64) -> Result<usize, Problem> {
        let frames = (seconds * self.fps).round();
        if frames <= self.frames_left() { Ok(frames as usize) } else { Err(self.too_long(frames)) }
    }

    fn frames_left(&self) -> f64 {
        self.settings.frames as f64 - self.frame() as f64
    }

    fn too_long(&self, more: f64) -> Problem {
        self.settings.refusal(Bound::Frames, self.frame() as f64 + more, self.current.1)
    }

    fn error(&self, fault: &str) -> Problem {
        Problem::error(self.current.1, format!("'{}' {fault}", self.actor.name.text))
    }

    fn warn(&mut self, code: &'static str, fault: &str, hint: &str) {
        self.warnings.push(Problem::warning(self.current.1, code, self.error(fault).message).hint(hint));
    }
}

/// The warning for an actor that gets to a `wait { until: }` some seconds after its time.
pub(super) fn lateness(actor: &str, origin: Origin, seconds: f64) -> Option<Problem> {
    let warning = || Problem::warning(origin, "late", format!("'{actor}' is {seconds:.2}s late for this"));
    (seconds > LATE).then(|| warning().hint("wait until later, or give the steps before it more `speed`"))
}
