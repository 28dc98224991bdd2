//! `avoid`: keeping actors apart.
//!
//! Each keeps its own travel, and is only late on it and beside it. Those two are found by running the crowd forward
//! with optimal reciprocal collision avoidance (van den Berg and others, 2011), and are then smoothed over past and
//! future, which a game could not do.

mod crowd;
mod detour;

use stride_motion::travel::Travel;

pub(crate) use self::crowd::run;
pub(crate) use self::detour::Detour;
use super::Cue;
use super::route::Router;

/// One actor of a crowd.
pub(crate) struct Passer<'a> {
    /// Where it would go if it were alone, on the ground.
    pub(crate) travel: &'a Travel,
    pub(crate) cues: &'a [Cue],
    /// Its `radius` is the actor's `avoid`, if it has one.
    pub(crate) router: Router<'a>,
    /// Whether it gives way. Those who do not are kept clear of.
    pub(crate) yields: bool,
}
