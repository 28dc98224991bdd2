//! Joining pieces of motion, each with its own plan of contacts, so that no foot slides between them.
//!
//! Poses can simply be faded. A foot that is down cannot: it has to stay where one piece has it until it is in the air,
//! and come down where the other does. So each foot changes over in a swing, and is given one if it has none.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};
use stride_scene::Pose;

use crate::passage::Passage;
use crate::plant::FootPlan;
use crate::signal::{arch, runs, smoothstep};
use crate::space::Placement;

/// A foot stays where it is if the next piece has it within this many leg lengths, and radians.
const NEAR: (f64, f64) = (0.1, 0.5);
/// A step that is put in lasts this long, in seconds for a leg of a metre, and lifts by this share of the leg.
const STEP_TIME: f64 = 0.3;
const STEP_HEIGHT: f64 = 0.06;
/// A swing that is within this many such steps of the seam will do in place of one.
const WAIT: f64 = 1.5;

/// Poses and a plan for each foot, of which one frame is to fall on a seam. Beyond its ends, it holds them.
pub struct Piece {
    /// At least one.
    pub poses: Vec<Pose>,
    /// For each leg, with a placement for each pose.
    pub feet: Vec<FootPlan>,
    /// The frame that falls on the seam.
    pub anchor: usize,
}

/// The motion of a passage, as far as it has been put together.
pub struct Splice<'a> {
    passage: &'a Passage,
    leg_length: f64,
    poses: Vec<Pose>,
    feet: Vec<Spliced>,
}

#[derive(Clone, Default)]
struct Spliced {
    free: Vec<Placement>,
    down: Vec<bool>,
    clearance: f64,
}

impl<'a> Splice<'a> {
    /// Begins with a piece, whose anchor is the first frame that is shown.
    pub fn new(passage: &'a Passage, leg_length: f64, first: &Piece) -> Self {
        let mut splice =
            Self { passage, leg_length, poses: Vec::new(), feet: vec![Spliced::default(); first.feet.len()] };
        splice.lay(first, passage.shown.start, 0);
        splice
    }

    /// Goes on with a piece that begins as the last one is at the seam.
    pub fn cut(&mut self, piece: &Piece, seam: usize) {
        self.lay(piece, seam, seam);
    }

    /// Goes on with any piece. The poses change over in the frames `fade`.
    pub fn join(&mut self, piece: &Piece, seam: usize, fade: Range<usize>) {
        let step = self.passage.radius(STEP_TIME * self.leg_length.sqrt()).max(3);
        // All that the changing over can touch.
        let reach = (4.0 * WAIT * step as f64) as usize;
        let window =
            seam.saturating_sub(reach).min(fade.start)..(seam + reach).max(fade.end).min(self.passage.spots.len());
        self.fill_to(window.end);
        let old_poses = self.poses[window.clone()].to_vec();
        let old_feet: Vec<Spliced> = self.feet.iter().map(|foot| foot.part(window.clone())).collect();
        self.lay(piece, seam, window.start);
        self.fill_to(window.end);

        for (frame, old) in window.clone().zip(&old_poses) {
            self.poses[frame].blend(old, 1.0 - smoothstep(share(&fade, frame)));
        }
        let new_feet: Vec<Spliced> = self.feet.iter().map(|foot| foot.part(window.clone())).collect();
        let (first, legs) = (window.start, 0..old_feet.len());
        let of_leg = |leg: usize| Seam {
            splice: self,
            first,
            at: seam - first,
            step,
            sides: [&old_feet[leg], &new_feet[leg]],
            relieved: None,
        };
        let mut added = 0;
        let join = |leg: usize| {
            let others = legs.clone().filter(|&other| other != leg).map(|other| of_leg(other).lands());
            // None, which is the least, if any other foot is down.
            Seam { relieved: others.min().flatten(), ..of_leg(leg) }
                .joined(fade.start - first..fade.end - first, &mut added)
        };
        for (leg, joined) in legs.clone().map(join).collect::<Vec<_>>().into_iter().enumerate() {
            self.feet[leg].free[window.clone()].copy_from_slice(&joined.free);
            self.feet[leg].down[window.clone()].copy_from_slice(&joined.down);
        }
    }

    /// A pose for each frame of the passage, and a plan for each foot.
    pub fn finish(mut self) -> (Vec<Pose>, Vec<FootPlan>) {
        self.fill_to(self.passage.spots.len());
        let plan = |Spliced { free, down, clearance }| FootPlan { free, contacts: runs(down), clearance };
        (self.poses, self.feet.into_iter().map(plan).collect())
    }

    /// Replaces all from the frame `from` on.
    fn lay(&mut self, piece: &Piece, seam: usize, from: usize) {
        self.fill_to(from);
        let end = (seam + piece.poses.len() - piece.anchor).min(self.passage.spots.len());
        let own = || (from..end).map(|frame| (frame + piece.anchor).saturating_sub(seam));
        self.poses.splice(from.., own().map(|frame| piece.poses[frame].clone()));
        for (foot, plan) in self.feet.iter_mut().zip(&piece.feet) {
            let is_down = |frame: usize| {
                plan.contacts
                    .get(plan.contacts.partition_point(|it| it.end <= frame))
                    .is_some_and(|it| it.start <= frame)
            };
            foot.free.splice(from.., own().map(|frame| plan.free[frame]));
            foot.down.splice(from.., own().map(is_down));
            foot.clearance = foot.clearance.max(plan.clearance);
        }
    }

    fn fill_to(&mut self, end: usize) {
        fn hold<T: Clone>(values: &mut Vec<T>, end: usize) {
            if let Some(last) = values.last().filter(|_| values.len() < end).cloned() {
                values.resize(end, last);
            }
        }
        hold(&mut self.poses, end);
        for foot in &mut self.feet {
            hold(&mut foot.free, end);
            hold(&mut foot.down, end);
        }
    }
}

impl Spliced {
    fn part(&self, frames: Range<usize>) -> Self {
        Self { free: self.free[frames.clone()].to_vec(), down: self.down[frames].to_vec(), clearance: self.clearance }
    }
}

/// One foot about one seam. Its frames are counted from `first`.
struct Seam<'a> {
    splice: &'a Splice<'a>,
    first: usize,
    at: usize,
    /// The frames of a step that is put in.
    step: usize,
    /// As the earlier piece has it, and the later.
    sides: [&'a Spliced; 2],
    /// If all the other feet are in the air, when the first of them lands. Until then it bears the body, and cannot step.
    relieved: Option<usize>,
}

impl Seam<'_> {
    /// `added` counts the steps that have been put in at this seam, so that feet take turns.
    fn joined(&self, fade: Range<usize>, added: &mut usize) -> Spliced {
        let (swing, lift) = match self.swing() {
            Some(swing) => (Some(swing), 0.0),
            None if self.is_near() => (None, 0.0),
            None => (Some(self.added_swing(&fade, added)), STEP_HEIGHT * self.splice.leg_length),
        };
        let changing = swing.clone().unwrap_or(fade);
        let free = |frame: usize| {
            let (from, to, share) = (self.held(0, frame), self.held(1, frame), share(&changing, frame));
            let position = from.position.lerp(to.position, smoothstep(share)) + DVec3::Y * lift * arch(share);
            Placement { position, rotation: from.rotation.lerp(to.rotation, smoothstep(share)) }
        };
        let is_down = |frame: usize| match &swing {
            Some(swing) if swing.contains(&frame) => false,
            Some(swing) if frame < swing.start => self.sides[0].down[frame.min(self.at)],
            Some(_) => self.sides[1].down[frame.max(self.at)],
            None => self.sides[usize::from(frame > self.at)].down[frame],
        };
        let frames = || 0..self.sides[0].free.len();
        Spliced { free: frames().map(free).collect(), down: frames().map(is_down).collect(), clearance: 0.0 }
    }

    /// Where one side has the foot. Across the seam, a foot that is down there stays where it is in the world.
    fn held(&self, side: usize, frame: usize) -> Placement {
        let (foot, is_across) = (self.sides[side], if side == 0 { frame > self.at } else { frame < self.at });
        match is_across && foot.down[self.at] {
            true => self.splice.passage.left_behind(foot.free[self.at], self.first + self.at, self.first + frame),
            false => foot.free[frame],
        }
    }

    fn is_near(&self) -> bool {
        let [from, to] = self.sides.map(|side| side.free[self.at]);
        from.position.xz().distance(to.position.xz()) < NEAR.0 * self.splice.leg_length
            && from.rotation.angle_between(to.rotation) < NEAR.1
    }

    /// When it comes down, if it is in the air at the seam.
    fn lands(&self) -> Option<usize> {
        self.swing().filter(|_| self.sides.iter().any(|side| !side.down[self.at])).map(|swing| swing.end)
    }

    /// The swing that the pieces have at the seam or, if the foot has to move, near it.
    fn swing(&self) -> Option<Range<usize>> {
        let ([old, new], at, end) = (self.sides.map(|side| &side.down), self.at, self.sides[0].down.len());
        let lifted = |before: usize| (0..before).rfind(|&frame| old[frame]).map_or(0, |frame| frame + 1);
        let lands = |after: usize| (after..end).find(|&frame| new[frame]).unwrap_or(end);
        let wait = (WAIT * self.step as f64) as usize;
        match (old[at], new[at]) {
            (false, false) => Some(lifted(at)..lands(at)),
            (false, true) => Some(lifted(at)..at.max(lifted(at) + self.step).min(end)),
            (true, false) => Some(at.min(lands(at).saturating_sub(self.step))..lands(at)),
            (true, true) if self.is_near() => None,
            (true, true) => {
                let next = (at..end.min(self.relieved.unwrap_or(at) + wait))
                    .find(|&frame| !new[frame])
                    .map(|frame| frame..lands(frame));
                next.or_else(|| {
                    (at.saturating_sub(wait)..at).rfind(|&frame| !old[frame]).map(|frame| lifted(frame)..frame + 1)
                })
            }
        }
    }

    /// The first is as the poses change, and the next on the side of that which is not the fade's.
    fn added_swing(&self, fade: &Range<usize>, added: &mut usize) -> Range<usize> {
        let (first, apart) =
            (fade.start.midpoint(fade.end).saturating_sub(self.step / 2), (*added % 2) * (self.step + 1));
        *added += 1;
        let start = if fade.start < self.at { first + apart } else { first.saturating_sub(apart) };
        let start = start.max(self.relieved.unwrap_or(0) + 1);
        start..(start + self.step).min(self.sides[0].down.len() - 1).max(start)
    }
}

/// How far through some frames one is, where those on either side of them are at 0 and 1.
fn share(frames: &Range<usize>, frame: usize) -> f64 {
    ((frame + 1).saturating_sub(frames.start) as f64 / (frames.len() + 1) as f64).min(1.0)
}

#[cfg(test)]
mod tests {
    use stride_scene::Ground;

    use super::*;
    use crate::travel::Travel;

    /// Joins, at frame 50 of 100, two feet on z = 0 to two at other places, each with a swing if one is given.
    fn joined(places: [f64; 2], swing: Option<Range<usize>>) -> Vec<FootPlan> {
        let piece = |places: [f64; 2], swing: Option<Range<usize>>| {
            let plan = |z: f64| FootPlan {
                free: vec![Placement { position: DVec3::Z * z, ..Placement::default() }; 51],
                contacts: runs((0..51).map(|frame| swing.as_ref().is_none_or(|swing| !swing.contains(&frame)))),
                clearance: 0.0,
            };
            Piece { poses: vec![Pose::default(); 51], feet: places.map(plan).into(), anchor: 0 }
        };
        let passage = Passage::new(&Travel::none(30.0, 100), &Ground::default(), 0.0);
        let mut splice = Splice::new(&passage, 1.0, &piece([0.0; 2], None));
        splice.join(&piece(places, swing), 50, 50..56);
        splice.finish().1
    }

    fn is_still_while_down(plan: &FootPlan) -> bool {
        plan.contacts.iter().all(|frames| {
            plan.free[frames.clone()].iter().all(|it| it.position.distance(plan.free[frames.start].position) < 1e-9)
        })
    }

    #[test]
    fn feet_that_must_move_take_a_step_each_and_never_both_at_once() {
        let feet = joined([0.4, -0.3], None);
        assert_eq!((&feet[0].contacts[..], &feet[1].contacts[..]), (&[0..49, 58..100][..], &[0..39, 48..100][..]));
        assert!(feet.iter().all(is_still_while_down) && feet[0].free[53].position.y > 0.05);
        assert_eq!([0, 99].map(|frame| feet[0].free[frame].position.z), [0.0, 0.4]);
    }

    #[test]
    fn the_only_foot_that_is_down_stays_until_the_other_has_landed() {
        let piece = |z: f64, swings: [Range<usize>; 2]| {
            let plan = |swing: Range<usize>| FootPlan {
                free: vec![Placement { position: DVec3::Z * z, ..Placement::default() }; 51],
                contacts: runs((0..51).map(|frame| !swing.contains(&frame))),
                clearance: 0.0,
            };
            Piece { poses: vec![Pose::default(); 51], feet: swings.map(plan).into(), anchor: 0 }
        };
        let passage = Passage::new(&Travel::none(30.0, 100), &Ground::default(), 0.0);
        for (own, contacts) in [(0..0, [0..65, 74..100]), (20..32, [0..70, 82..100])] {
            let mut splice = Splice::new(&passage, 1.0, &piece(0.0, [0..0, 0..0]));
            splice.join(&piece(0.4, [own, 0..14]), 50, 50..56);
            let feet = splice.finish().1;
            assert_eq!((&feet[0].contacts[..], &feet[1].contacts[..]), (&contacts[..], &[0..50, 64..100][..]));
        }
    }

    #[test]
    fn a_foot_that_is_near_enough_stays_down() {
        assert_eq!(joined([0.05, 0.0], None)[0].contacts.len(), 1);
    }

    #[test]
    fn a_foot_waits_for_a_swing_that_is_coming() {
        let feet = joined([0.4, 0.4], Some(5..15));
        assert_eq!(feet[0].contacts, [0..55, 65..100]);
        assert!(is_still_while_down(&feet[0]) && feet[0].free[54].position.z == 0.0);
    }
}
