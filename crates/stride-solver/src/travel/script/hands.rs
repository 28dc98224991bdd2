//! `reach`, `grab` and `drop`: which hand goes where, and stepping up to what is too far.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use stride_motion::signal::smoothstep;

use super::going::{forward, heading_of, wrapped};
use super::{CueKind, Planner};
use crate::Problem;
use crate::spec::{Point, Purpose, Reach, WhichHand};
use crate::travel::whereabouts::{Keeping, Thing};

/// By leaning, it reaches this many sizes farther in plan than its arm is long. For more, it steps up.
const LEANING: f64 = 0.3;
/// It reaches this far round, in radians, before it turns.
const ASIDE: f64 = 1.0;
/// What is dropped with no place goes this many sizes ahead.
const AHEAD: f64 = 0.45;

/// A hand put out, which gets there at the middle of its cue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gesture {
    pub(crate) hand: WhichHand,
    /// Where the middle of the hand goes, or that of what it holds.
    pub(crate) point: DVec3,
    pub(crate) errand: Errand,
}

impl Gesture {
    /// How far out it is at a frame of its cue, from 0 to 1. It pauses at the middle.
    pub(crate) fn extent(frames: &Range<usize>, frame: usize) -> f64 {
        /// The share of the time that it takes to get there, and to come back.
        const OUT: f64 = 0.44;
        let share = (frame - frames.start) as f64 / frames.len() as f64;
        smoothstep(share.min(1.0 - share) / OUT)
    }
}

/// What a hand does there. A prop is known by its place among the shot's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Errand {
    Touch,
    Grab(usize),
    /// With where its origin is to lie.
    Drop(usize, DVec3),
}

impl Planner<'_> {
    pub(super) fn reach(&mut self, reach: &Reach) -> Result<(), Problem> {
        let Some(arm) = self.mover.arm else {
            return Err(self
                .error("has no arms to reach with")
                .hint("`stride inspect` shows what was found of its body"));
        };
        self.finish_run(false)?;
        let begins = self.frame();
        let (point, errand) = self.errand(reach)?;
        if point.xz().distance(self.here().position.xz()) > arm + LEANING * self.mover.size {
            self.approach(point)?;
            self.finish_run(false)?;
        }
        let way = |planner: &Self| (point - planner.here().position).xz();
        let aside = wrapped(heading_of(way(self)) - self.here().heading);
        if aside.abs() > ASIDE && way(self).length() > LEANING * self.mover.size {
            self.turn_by(aside)?;
        }

        let nearer =
            if forward(self.here().heading).perp_dot(way(self)) < -1e-6 { WhichHand::Left } else { WhichHand::Right };
        let hand = self.hand(reach.hand, nearer, errand)?;
        match errand {
            Errand::Touch => {}
            Errand::Grab(prop) => self.held.push((hand, prop)),
            Errand::Drop(prop, origin) => {
                self.held.retain(|&(_, held)| held != prop);
                self.left.insert(prop, origin);
            }
        }
        let (first, frames) = (self.frame(), self.frames_for(reach.time)?.max(2));
        self.cue_at(begins..begins, CueKind::Begin);
        self.cue_at(first..first + frames, CueKind::Gesture(Gesture { hand, point, errand }));
        self.rest_for(frames)
    }

    fn errand(&self, reach: &Reach) -> Result<(DVec3, Errand), Problem> {
        match &reach.purpose {
            Purpose::Touch(target) => Ok((self.sight(self.roll.find(target)?, reach.time / 2.0).middle, Errand::Touch)),
            Purpose::Grab(name) => {
                let prop = self.roll.prop(name)?;
                if self.held.iter().any(|&(_, held)| held == prop) {
                    return Err(self.error(&format!("already holds '{}'", name.text)));
                }
                Ok((self.sight(Thing::Prop(prop), reach.time / 2.0).middle, Errand::Grab(prop)))
            }
            Purpose::Drop(name, at) => {
                let named = name.as_ref().map(|name| self.roll.prop(name)).transpose()?;
                let fits = |&&(hand, prop): &&(WhichHand, usize)| {
                    named.is_none_or(|named| named == prop) && reach.hand.is_none_or(|named| named == hand)
                };
                let &(hand, prop) = (self.held.iter().rfind(fits))
                    .ok_or_else(|| self.error("does not hold what it is to drop").hint("`grab` it first"))?;
                let side = if hand == WhichHand::Left { 1.0 } else { -1.0 };
                let ahead =
                    self.here().matrix().transform_point3(DVec3::new(side / 3.0, 0.0, 1.0) * AHEAD * self.mover.size);
                let at = at.unwrap_or(Point { at: ahead, grounded: self.grounded });
                let origin = self.whereabouts.props[prop].origin_at(at, self.level, self.router.ground);
                let middle = self.whereabouts.prop(prop, Some(Keeping::Lying(origin)), 0.0).middle;
                Ok((middle, Errand::Drop(prop, origin)))
            }
        }
    }

    fn hand(&self, named: Option<WhichHand>, nearer: WhichHand, errand: Errand) -> Result<WhichHand, Problem> {
        let holding = |hand: WhichHand| self.held.iter().find(|&&(full, _)| full == hand).map(|&(_, prop)| prop);
        let choices = named.map_or(vec![nearer, WhichHand::Right, WhichHand::Left], |hand| vec![hand]);
        let free = choices.iter().copied().find(|&hand| holding(hand).is_none());
        match errand {
            Errand::Touch => Ok(free.unwrap_or(choices[0])),
            Errand::Grab(_) => {
                free.ok_or_else(|| self.error("has no free hand for this").hint("`drop` what it holds first"))
            }
            Errand::Drop(prop, _) => {
                Ok(if holding(WhichHand::Left) == Some(prop) { WhichHand::Left } else { WhichHand::Right })
            }
        }
    }
}
