//! Telling a gait from the other clips whose feet move along the floor.

use super::{Contact, Footing, Touch};
use crate::{Cycle, Leg};

/// A cycle with root motion goes this many leg lengths, and ends within this many of the height at which it began.
const FAR: f64 = 0.5;
const LEVEL: f64 = 0.15;
/// A cycle in place ends within this many leg lengths of its first pose.
const CLOSED: f64 = 0.3;
/// A foot stands idle on the floor within this many leg lengths of it, and below this share of the body's speed.
const IDLE: (f64, f64) = (0.03, 0.2);
/// The feet of a gait in place stand idle for less than this share of the time.
const MOST_IDLE: f64 = 0.2;
/// Two feet are down half a stride apart or, in a hop, together, to within this share of a stride.
const EVEN: f64 = 0.14;
/// Even in a limp, one is down for less than this many times as long as the other.
const LIMP: f64 = 1.8;

/// `strokes` says that every foot lands and makes a long stroke, as in a run that touches too briefly to show its pace.
pub(super) fn is_one(footing: &Footing, strokes: bool, cycle: &Cycle, touches: &[Vec<Touch>], legs: &[Leg]) -> bool {
    let leg = legs[0].length;
    if footing.root_motion {
        // A fall or a lunge moves the body too.
        return footing.keeps_pace && footing.stride > FAR * leg && cycle.travel.y.abs() < LEVEL * leg;
    }
    let slow = IDLE.1 * footing.stride / cycle.period;
    let idle = touches.iter().flatten().filter(|touch| touch.height < IDLE.0 && touch.velocity.length() < slow);
    let is_busy = (idle.count() as f64) < MOST_IDLE * touches.iter().map(Vec::len).sum::<usize>() as f64;
    let closes = cycle.cut.is_none() && cycle.seam < CLOSED * leg;
    (footing.keeps_pace || strokes) && is_busy && closes && has_rhythm(footing)
}

/// Whether two feet take turns or hop. More than two have too many gaits to tell.
fn has_rhythm(footing: &Footing) -> bool {
    let [left, right] = &footing.contacts[..] else { return true };
    let Some((one, other)) = left.first().zip(right.first()) else { return false };
    // In strides, of which a clip may hold several.
    let measured = |it: &Contact| [it.start.midpoint(it.end), it.end - it.start].map(|share| share * left.len() as f64);
    let ([middle, duty], [other_middle, other_duty]) = (measured(one), measured(other));
    let off_beat = ((middle - other_middle).rem_euclid(1.0) - 0.5).abs();
    let hops = off_beat > 0.5 - EVEN && footing.keeps_pace && duty < 0.5;
    (off_beat < EVEN || hops) && duty.max(other_duty) < LIMP * duty.min(other_duty)
}
