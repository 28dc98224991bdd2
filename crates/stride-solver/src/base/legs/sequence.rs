//! A walk that takes and jumps break into. The walker does each stretch between them as if it were the whole shot,
//! and the pieces are spliced.

use std::collections::BTreeMap;
use std::ops::Range;

use stride_motion::legs::Creature;
use stride_motion::passage::Passage;
use stride_motion::plant::FootPlan;
use stride_motion::splice::{Piece, Splice};
use stride_motion::travel::Travel;

use super::{PlayedTake, Walk, Walker, jump};
use crate::base::Staging;
use crate::travel::{CueKind, Leap};

/// What has the actor for some frames, in place of the walker.
#[derive(Clone, Copy)]
enum Interlude<'a> {
    Take(&'a PlayedTake),
    Flight(&'a Leap),
}

impl Walker {
    /// The whole shot, with its takes, which are known by their actions.
    pub(in crate::base) fn sequence(&self, staging: &Staging, takes: &BTreeMap<usize, PlayedTake>) -> Walk {
        let last = staging.travel.frames.len() - 1;
        let interludes = staging.cues.iter().filter(|cue| cue.frames.start < last).filter_map(|cue| match &cue.kind {
            CueKind::Take => Some((cue.frames.clone(), Interlude::Take(takes.get(&cue.action)?))),
            CueKind::Flight(leap) => Some((cue.frames.clone(), Interlude::Flight(leap))),
            _ => None,
        });
        let interludes: Vec<(Range<usize>, Interlude)> = interludes.collect();
        let Some(creature) = self.repertoire.creature.as_ref().filter(|_| !interludes.is_empty()) else {
            return self.walk(staging);
        };

        // One before each interlude, and one after them all.
        let starts = [0].into_iter().chain(interludes.iter().map(|(frames, _)| frames.end.min(last)));
        let ends = interludes.iter().map(|(frames, _)| frames.start).chain([last]);
        let stretches: Vec<Range<usize>> = starts.zip(ends).map(|(start, end)| start..end.max(start)).collect();
        let mut passage = staging.passage(0.0);
        passage.looping = false;
        let mut walks: Vec<(Piece, Walk)> =
            stretches.iter().map(|frames| self.stretch(staging, creature, frames)).collect();
        let mut twist = vec![0.0; last + 1];
        for (frames, (piece, walk)) in stretches.iter().zip(&walks) {
            twist[frames.start..=frames.end].copy_from_slice(&walk.passage.twist[piece.anchor..][..=frames.len()]);
        }
        passage.twist_by(twist);
        let flights = interludes.iter().filter(|(_, interlude)| matches!(interlude, Interlude::Flight(_)));
        passage.fly(flights.map(|(frames, _)| frames.clone()));

        let pieces: Vec<&Piece> = walks.iter().map(|(piece, _)| piece).collect();
        let (poses, mut feet) = splice(&passage, creature, staging, &interludes, &stretches, &pieces).finish();
        if feet.iter().all(|plan| plan.contacts.is_empty()) {
            feet.clear();
        }
        Walk { passage, poses, feet, ..walks.swap_remove(0).1 }
    }

    /// The walk through some frames, both ends included. The piece has its poses and its plans.
    fn stretch(&self, staging: &Staging, creature: &Creature, frames: &Range<usize>) -> (Piece, Walk) {
        // After an interlude it starts from rest, so that its first foot is just about to lift.
        let rest = if frames.start > 0 || frames.is_empty() { 2 } else { 0 };
        let spots = &staging.travel.frames[frames.start..=frames.end];
        let spots = std::iter::repeat_n(spots[0], rest).chain(spots.iter().copied()).collect();
        let travel = Travel { frames: spots, looping: false, ..*staging.travel };
        let begins = (frames.start as f64 - rest as f64) / travel.fps;
        let mut walk = self.walk(&Staging { travel: &travel, begins, ..*staging });
        let (poses, mut feet) = (std::mem::take(&mut walk.poses), std::mem::take(&mut walk.feet));
        if feet.is_empty() {
            let unplanted = |free| FootPlan { free, contacts: Vec::new(), clearance: 0.0 };
            feet = creature.placements(&staging.rig.scene, &poses).into_iter().map(unplanted).collect();
        }
        (Piece { poses, feet, anchor: walk.passage.shown.start + rest }, walk)
    }
}

fn splice<'a>(
    passage: &'a Passage,
    creature: &Creature,
    staging: &Staging,
    interludes: &[(Range<usize>, Interlude)],
    stretches: &[Range<usize>],
    walks: &[&Piece],
) -> Splice<'a> {
    let (mut splice, last) = (Splice::new(passage, creature.length, walks[0]), passage.spots.len() - 1);
    for (index, (frames, interlude)) in interludes.iter().enumerate() {
        let (before, after) = (walks[index], walks[index + 1]);
        match *interlude {
            Interlude::Take(take) => {
                // There is nothing to fade from before the shot, or to after it.
                match frames.start {
                    0 => splice.cut(&take.piece, 0),
                    start => splice.join(&take.piece, start, start..start + take.fade),
                }
                if !stretches[index + 1].is_empty() {
                    splice.join(after, frames.end, frames.end.saturating_sub(take.fade)..frames.end);
                }
            }
            Interlude::Flight(leap) => {
                let take_off = (before, before.anchor + stretches[index].len());
                let (flight, held) = jump::flight(staging, creature, passage, (frames, leap), take_off, after);
                splice.cut(&flight, frames.start);
                match frames.end + held {
                    seam if seam > last => {}
                    seam if held == 0 => splice.cut(after, seam),
                    seam => {
                        let after =
                            Piece { poses: after.poses.clone(), feet: after.feet.clone(), anchor: after.anchor + held };
                        splice.join(&after, seam, frames.end..seam + held);
                    }
                }
            }
        }
    }
    splice
}
