//! Running a crowd forward.

use std::borrow::Cow;
use std::collections::HashMap;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{Detour, Passer};
use crate::travel::CueKind;

/// How often each actor chooses a velocity, in seconds, to the nearest frame.
const TICK: f64 = 0.1;
/// It keeps clear of whoever it would meet within this time, in seconds.
const HORIZON: f64 = 2.0;
/// It heeds no more than this many of the nearest.
const MOST_NEIGHBOURS: usize = 12;
/// Nor looks at more than this many in each cell, should thousands be given one place.
const MOST_IN_A_CELL: usize = 64;
/// The factor on every radius, which leaves room for the smoothing to cut corners.
const MARGIN: f64 = 1.15;
/// The time in which it would be back on its way, in seconds.
const REJOINING: f64 = 1.2;
/// It may go this much faster than it would alone, and step aside at this many radii a second however slow that is.
const HURRY: f64 = 1.15;
const SIDESTEP: f64 = 1.5;
/// As far as it is held up, it bears to the right by up to this, in radians, as people do.
const KEEP_RIGHT: f64 = 0.7;
/// One that others have cost more than this share of its speed grows impatient. It then bears to the right by up to
/// this much more, and stops making for its way, so that a ring which would jam turns as a roundabout does.
const STALLED: f64 = 0.4;
const GO_ROUND: f64 = 0.9;
/// For each second, impatience grows by this many times the share beyond that, and falls by at most this.
const FRETTING: (f64, f64) = (4.4, 0.8);
/// The time in which it changes its mind about its velocity, in seconds, where nobody forces it to.
const INERTIA: f64 = 0.3;
/// The smoothing reaches this far each way, in seconds.
pub(super) const SMOOTHING: f64 = 0.5;
/// Nearer its way than this many radii, it is on it.
const ON_ITS_WAY: f64 = 0.01;
/// With no duration, the scene waits for stragglers by this share of its length and these seconds more.
const PATIENCE: (f64, f64) = (1.0, 10.0);

/// Where one actor has got to.
#[derive(Clone, Copy)]
struct Headway {
    /// The frame of its own travel.
    frame: f64,
    plan: DVec2,
    velocity: DVec2,
    /// The velocity that its own travel had in the last tick.
    pace: DVec2,
    /// The share of its pace that others cost it in the last tick.
    hindered: f64,
    /// From 0 to 1.
    impatience: f64,
}

/// A detour for each who yields, and the frames that it takes them all. Unless `is_fixed`, that may be more than their
/// travels have.
pub(crate) fn run(passers: &[Passer], is_fixed: bool) -> (Vec<Option<Detour>>, usize) {
    let (fps, frames) = (passers[0].travel.fps, passers[0].travel.frames.len() - 1);
    let tick = (TICK * fps).round().max(1.0);
    let most = if is_fixed { frames as f64 } else { frames as f64 * (1.0 + PATIENCE.0) + PATIENCE.1 * fps };
    let dodgers: Vec<Dodger> = passers.par_iter().map(|passer| Dodger::new(passer, tick)).collect();
    let sight = dodgers.iter().map(Dodger::sight).fold(1e-3, f64::max);

    let mut now: Vec<Headway> = dodgers.iter().map(Dodger::start).collect();
    let mut records: Vec<Vec<(f64, DVec2)>> = passers.iter().map(|_| vec![(0.0, DVec2::ZERO)]).collect();
    let mut frame = 0.0;
    while frame < frames as f64 || frame < most && dodgers.iter().zip(&now).any(|(dodger, at)| !dodger.is_done(at)) {
        let mut cells: HashMap<[i32; 2], Vec<usize>> = HashMap::new();
        let cell = |at: &Headway| (at.plan / sight).floor().to_array().map(|index| index as i32);
        now.iter().enumerate().for_each(|(index, at)| cells.entry(cell(at)).or_default().push(index));
        let advance = |(index, dodger): (usize, &Dodger)| {
            let ways = (-1..=1).flat_map(|x| (-1..=1).map(move |z| [x, z]));
            let near =
                ways.filter_map(|way| cells.get(&[0, 1].map(|axis| cell(&now[index])[axis].wrapping_add(way[axis]))));
            let others = near.flat_map(|cell| cell.iter().take(MOST_IN_A_CELL)).filter(|&&other| other != index);
            dodger.advance(&now[index], frame, others.map(|&other| (&dodgers[other], &now[other])))
        };
        now = dodgers.par_iter().enumerate().map(advance).collect();
        frame += tick;
        for ((record, dodger), at) in records.iter_mut().zip(&dodgers).zip(&now).filter(|((_, it), _)| it.passer.yields)
        {
            record.push((frame - at.frame, at.plan - dodger.own(at.frame).xz()));
        }
    }
    // Those who have arrived need a moment to come to rest. Nothing is known of the next moment of any who have not.
    let settling = if frame < most { SMOOTHING * fps } else { 0.0 };
    let frames = if frame >= frames as f64 + tick && !is_fixed { (frame + settling) as usize } else { frames };
    let detour = |((dodger, at), record): ((&Dodger, Headway), Vec<_>)| {
        let is_stuck = !is_fixed && frame >= most && at.frame < dodger.last;
        dodger.passer.yields.then(|| Detour::new(&record, tick as usize, frames, fps, is_stuck))
    };
    (dodgers.par_iter().zip(now).zip(records).map(detour).collect(), frames)
}

/// An actor as the crowd sees it.
struct Dodger<'a> {
    passer: &'a Passer<'a>,
    /// In frames.
    tick: f64,
    /// The last frame of its travel in which it moves.
    last: f64,
    fastest: f64,
}

impl<'a> Dodger<'a> {
    fn new(passer: &'a Passer, tick: f64) -> Self {
        let steps =
            || passer.travel.frames.array_windows().map(|[from, to]| from.position.xz().distance(to.position.xz()));
        let moves = steps().rposition(|step| step > 0.0).map_or(0, |frame| frame + 1);
        let last = passer.cues.iter().map(|cue| cue.frames.end).fold(moves, usize::max) as f64;
        Self { passer, tick, last, fastest: steps().fold(0.0, f64::max) * passer.travel.fps }
    }

    fn radius(&self) -> f64 {
        self.passer.router.bulk.radius
    }

    /// How far off another may be that it must heed.
    fn sight(&self) -> f64 {
        2.0 * MARGIN * self.radius() + HORIZON * self.fastest
    }

    /// Where it would be at a frame if it were alone.
    fn own(&self, frame: f64) -> DVec3 {
        self.passer.travel.at(frame / self.passer.travel.fps).position
    }

    /// The velocity that it would then have. At the end of a travel that is cut short, it is still going.
    fn pace(&self, frame: f64) -> DVec2 {
        let end = (self.passer.travel.frames.len() - 1) as f64;
        let frame = if frame < end { frame.min(end - self.tick).max(0.0) } else { frame };
        (self.own(frame + self.tick) - self.own(frame)).xz() / self.seconds()
    }

    fn seconds(&self) -> f64 {
        self.tick / self.passer.travel.fps
    }

    fn start(&self) -> Headway {
        let pace = self.pace(0.0);
        Headway { frame: 0.0, plan: self.own(0.0).xz(), velocity: pace, pace, hindered: 0.0, impatience: 0.0 }
    }

    fn is_done(&self, at: &Headway) -> bool {
        let is_home = at.plan.distance(self.own(at.frame).xz()) < ON_ITS_WAY * self.radius();
        // Another may be standing on its mark.
        at.frame >= self.last && (is_home || at.velocity.length() < ON_ITS_WAY * self.radius())
    }

    /// Whether it keeps to its own timing, as it must in a jump, a take or a gesture, and for a while on either side.
    fn is_committed(&self, frame: f64) -> bool {
        let margin = SMOOTHING * self.passer.travel.fps + self.tick;
        let mut cues = self
            .passer
            .cues
            .iter()
            .filter(|cue| matches!(cue.kind, CueKind::Flight(_) | CueKind::Take | CueKind::Gesture(_)));
        !self.passer.yields
            || cues.any(|cue| cue.frames.start as f64 - margin < frame && frame < cue.frames.end as f64 + margin)
    }

    /// One tick later. `clock` is the shot's frame.
    fn advance<'o>(
        &self,
        at: &Headway,
        clock: f64,
        others: impl Iterator<Item = (&'o Dodger<'o>, &'o Headway)>,
    ) -> Headway {
        let (pace, beside, seconds) = (self.pace(at.frame), at.plan - self.own(at.frame).xz(), self.seconds());
        if self.is_committed(at.frame) {
            let frame = (at.frame + self.tick).round();
            let plan = self.own(frame).xz() + beside;
            return Headway { frame, plan, velocity: pace, pace, hindered: 0.0, impatience: 0.0 };
        }
        let homeward = -beside * (1.0 - at.impatience) / REJOINING;
        let wanted = DVec2::from_angle(KEEP_RIGHT * at.hindered + GO_ROUND * at.impatience).rotate(pace) + homeward;
        // What its own travel does is no change of mind.
        let habit = at.velocity + pace - at.pace;
        let wanted = habit.lerp(wanted, (seconds / INERTIA).min(1.0));
        let mut velocity = self.dodge(at, wanted, HURRY * pace.length() + SIDESTEP * self.radius(), others);
        let is_under_way = pace.length() > ON_ITS_WAY * self.radius();
        let lost = if is_under_way && velocity != wanted { 1.0 - velocity.length() / pace.length() } else { 0.0 };
        let impatience = (at.impatience + (FRETTING.0 * (lost - STALLED)).max(-FRETTING.1) * seconds).clamp(0.0, 1.0);

        let is_in_the_open = |velocity: DVec2| {
            let (router, to) = (&self.passer.router, at.plan + velocity * seconds);
            let (own, height) = (self.own(at.frame + self.tick), self.own(at.frame).y);
            let is_on_its_way = to.distance(own.xz()) <= beside.length() + ON_ITS_WAY * self.radius();
            router.is_open() || is_on_its_way || router.has_room(DVec3::new(to.x, height, to.y))
        };
        if !is_in_the_open(velocity) {
            // Against a wall, all that it can do is to hang back.
            velocity = pace * (velocity.dot(pace) / pace.length_squared().max(1e-12)).clamp(0.0, 1.0);
        }
        let headway = match is_under_way {
            true => ((velocity - homeward).dot(pace) / pace.length_squared()).clamp(0.0, 1.0),
            false => 1.0,
        };
        let mut frame = at.frame + self.tick * headway;
        let is_slack =
            |cue: &&crate::travel::Cue| matches!(cue.kind, CueKind::Slack) && cue.frames.contains(&(frame as usize));
        if let Some(slack) = self.passer.cues.iter().find(is_slack) {
            frame = (clock + self.tick).min(slack.frames.end as f64).max(frame);
        }
        let plan = at.plan + velocity * seconds;
        // Undisturbed, it keeps exactly to its way.
        let is_on_its_way = plan.distance(self.own(frame).xz()) < ON_ITS_WAY * self.radius() && velocity == wanted;
        Headway {
            frame,
            plan: if is_on_its_way { self.own(frame).xz() } else { plan },
            velocity,
            pace,
            hindered: 1.0 - headway,
            impatience,
        }
    }

    /// The velocity nearest the one that it wants which does its part in missing the others.
    fn dodge<'o>(
        &self,
        at: &Headway,
        wanted: DVec2,
        fastest: f64,
        others: impl Iterator<Item = (&'o Dodger<'o>, &'o Headway)>,
    ) -> DVec2 {
        let single = |vector: DVec2| Vec2::new(vector.x as f32, vector.y as f32);
        let agent = |who: &Dodger, place: &Headway| Agent {
            position: single(place.plan - at.plan),
            velocity: single(place.velocity),
            radius: (MARGIN * who.radius()) as f32,
            avoidance_responsibility: f32::from(!who.is_committed(place.frame)),
        };
        let (own, seconds, height) = (agent(self, at), self.seconds() as f32, self.own(at.frame).y);
        let mut near: Vec<(f64, &Dodger, &Headway)> =
            others.map(|(other, place)| (place.plan.distance(at.plan) - other.radius(), other, place)).collect();
        near.retain(|&(gap, other, place)| {
            let (above, reach) = (other.own(place.frame).y - height, HORIZON * (self.fastest + other.fastest));
            gap < reach + 2.0 * self.radius()
                && -other.passer.router.bulk.height < above
                && above < self.passer.router.bulk.height
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let neighbour = |&(_, other, place): &(f64, &Dodger, &Headway)| {
            let mut agent = agent(other, place);
            // Two who are to be in the very same place would be parted at random, so their order parts them.
            if (own.velocity - agent.velocity - agent.position / seconds).length() < 1e-6 {
                agent.position.x += if std::ptr::from_ref(other) < std::ptr::from_ref(self) { 1e-3 } else { -1e-3 };
            }
            Cow::Owned(agent)
        };
        let neighbours: Vec<Cow<Agent>> = near.iter().take(MOST_NEIGHBOURS).map(neighbour).collect();
        let options =
            AvoidanceOptions { obstacle_margin: 0.0, time_horizon: HORIZON as f32, obstacle_time_horizon: 1.0 };
        let chosen = own.compute_avoiding_velocity(&neighbours, &[], single(wanted), fastest as f32, seconds, &options);
        if chosen == single(wanted) || !chosen.is_finite() {
            wanted
        } else {
            DVec2::new(chosen.x.into(), chosen.y.into())
        }
    }
}
