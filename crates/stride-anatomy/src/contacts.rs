//! When the feet and the hands of any take are on the ground, whether it is a cycle or not.
//!
//! A limb is down while it is still, in a spell that is at some time as low as anything near that time. So a floor may
//! wander or climb, a toe that drags is not down, and nor is a foot that is held in the air. Lengths are shares of
//! [`Body::scale`].

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::{Body, Flesh};

/// Short legs are animated no more finely than long ones, so the length is at least this share of the body's size.
/// A neck or a tail makes that size no more than `LONGEST_BODY` legs.
const SHORT_LEGS: f64 = 0.3;
const LONGEST_BODY: f64 = 6.0;
/// How far a keyed clip may dip through its floor.
const DIPS: f64 = 0.15;
/// A foot that comes down again this near, within three flickers, has not left its footprint.
const SAME_PLACE: f64 = 0.08;
/// A point this near the floor touches it.
const TOUCHING: f64 = 0.035;
/// A limb that is down may rise or settle by this much, as a captured foot does.
const SETTLING: f64 = 0.045;
/// A limb is still below this speed, in lengths a second, plus `KEEPS_PACE` of the body's.
const STILL: f64 = 0.35;
const KEEPS_PACE: f64 = 0.4;
/// A body that goes faster than this, in lengths a second, may touch for a single frame.
const RUNNING: f64 = 1.5;
/// No jump lasts longer than twice this many seconds.
const LONGEST_FLIGHT: f64 = 0.6;
/// Speeds are measured over this many seconds, so that jitter does not count.
const SPEED_OVER: f64 = 1.0 / 30.0;
/// A lift or a touch of fewer seconds than this is a flicker.
const FLICKER: f64 = 0.07;
/// A take whose hips range over less than this may be in place.
const IN_PLACE: f64 = 0.6;
/// A take whose limbs all stay so far above the body's own floor is in the air throughout. Any higher, it has another floor.
const AIRBORNE: Range<f64> = 0.2..2.0;

/// The contacts of one take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contacts {
    /// For each of [`Body::legs`], the frames of each plant, in order.
    pub feet: Vec<Vec<Range<usize>>>,
    /// For each of [`Body::arms`], the frames for which its hand leans on the ground.
    pub hands: Vec<Vec<Range<usize>>>,
    /// The height of the ground under the body, at each frame.
    pub floor: Vec<f64>,
    /// For a take that walks in place, the velocity that it lacks, as `(x, z)` in metres a second. Else zero.
    pub treadmill: DVec2,
}

impl Contacts {
    /// `worlds` are the world matrices of each frame, with +Y up, at `rate` frames a second.
    pub fn of(body: &Body, worlds: impl IntoIterator<Item = impl AsRef<[DAffine3]>>, rate: f64) -> Self {
        let fleshes: Vec<&Flesh> =
            body.legs.iter().map(|leg| &leg.sole).chain(body.arms.iter().map(|arm| &arm.palm)).collect();
        let (mut points, mut hips, mut lowest) = (vec![Vec::new(); fleshes.len()], Vec::new(), Vec::new());
        for world in worlds {
            let world = world.as_ref();
            points
                .iter_mut()
                .zip(&fleshes)
                .for_each(|(points, flesh)| points.push(flesh.points(world).collect::<Vec<_>>()));
            hips.push(world[body.root.index()].translation);
            let joints = body.trunk.iter().chain(&body.head).chain(body.legs.iter().flat_map(|leg| &leg.bones));
            let heights = joints
                .map(|joint| world[joint.index()].translation.y)
                .chain(fleshes.iter().map(|flesh| flesh.lowest(world)));
            lowest.push(heights.fold(f64::INFINITY, f64::min));
        }
        let frames = |seconds: f64| ((seconds * rate).round() as usize).max(1);
        let (mut floor, scale) = (
            under(&lowest, frames(LONGEST_FLIGHT)),
            body.scale().max(SHORT_LEGS * body.size.min(LONGEST_BODY * body.scale())),
        );
        // Keyed clips are made on the floor that the mesh stands on, and often dip through it.
        let dips = |height: &f64| (-DIPS..TOUCHING).contains(&((height - body.floor) / scale));
        if body.has_mesh && floor.iter().all(dips) {
            floor.iter_mut().for_each(|height| *height = height.max(body.floor));
        }
        let mut take = SampledClip { scale, rate, step: frames(SPEED_OVER), hips, floor, treadmill: DVec2::ZERO };
        take.treadmill = take.treadmill(&points[..body.legs.len()]);

        let is_airborne = body.has_mesh
            && body.stands_at_rest
            && take.stays_in_place()
            && lowest.iter().all(|height| AIRBORNE.contains(&((height - body.floor) / take.scale)));
        let spells =
            |points: &Vec<Vec<DVec3>>| if is_airborne { Vec::new() } else { take.spells(points, frames(FLICKER)) };
        let mut feet: Vec<_> = points.iter().map(spells).collect();
        let hands = feet.split_off(body.legs.len());
        let floor = if is_airborne { vec![body.floor; lowest.len()] } else { take.floor };
        Self { feet, hands, floor, treadmill: take.treadmill }
    }
}

/// The highest line under some heights that has no hump narrower than twice `radius`: it follows stairs, not jumps.
fn under(heights: &[f64], radius: usize) -> Vec<f64> {
    let each = |values: &[f64], pick: fn(f64, f64) -> f64| -> Vec<f64> {
        let near = |frame: usize| &values[frame.saturating_sub(radius)..values.len().min(frame + radius + 1)];
        (0..values.len()).map(|frame| near(frame).iter().copied().fold(values[frame], pick)).collect()
    };
    each(&each(heights, f64::min), f64::max)
}

struct SampledClip {
    scale: f64,
    rate: f64,
    /// The frames over which speeds are measured.
    step: usize,
    hips: Vec<DVec3>,
    floor: Vec<f64>,
    treadmill: DVec2,
}

impl SampledClip {
    fn stays_in_place(&self) -> bool {
        self.hips.iter().all(|hips| hips.xz().distance(self.hips[0].xz()) < IN_PLACE * self.scale)
    }

    /// A point's velocities over the ground before and after a frame, where the take has those.
    fn velocities(&self, frame: usize, at: impl Fn(usize) -> DVec3) -> impl Iterator<Item = DVec3> {
        let spans = [(frame.saturating_sub(self.step), frame), (frame, (frame + self.step).min(self.hips.len() - 1))];
        let ground = DVec3::new(self.treadmill.x, 0.0, self.treadmill.y);
        let velocity = move |(from, to): (usize, usize)| (at(to) - at(from)) * self.rate / (to - from) as f64 + ground;
        spans.into_iter().filter(|(from, to)| from < to).map(velocity)
    }

    /// The reverse of the usual velocity of feet on the floor, if each keeps to it and it is not nothing.
    fn treadmill(&self, feet: &[Vec<Vec<DVec3>>]) -> DVec2 {
        let low = |foot: &Vec<Vec<DVec3>>| -> Vec<DVec2> {
            let at_frame = |frame: usize| {
                let point = (0..foot[frame].len()).min_by(|&a, &b| foot[frame][a].y.total_cmp(&foot[frame][b].y))?;
                let is_low = foot[frame][point].y < self.floor[frame] + TOUCHING * self.scale;
                is_low.then(|| self.velocities(frame, move |frame| foot[frame][point]).map(|velocity| -velocity.xz()))
            };
            (0..foot.len()).filter_map(at_frame).flatten().collect()
        };
        let lows: Vec<Vec<DVec2>> = feet.iter().map(low).collect();
        let median = |axis: usize| {
            let mut all: Vec<f64> = lows.iter().flatten().map(|velocity| velocity[axis]).collect();
            all.sort_by(f64::total_cmp);
            all.get(all.len() / 2).copied().unwrap_or(0.0)
        };
        let usual = DVec2::new(median(0), median(1));
        let keeps_to_it = |low: &&Vec<DVec2>| {
            5 * low.iter().filter(|own| own.dot(usual) > KEEPS_PACE * usual.length_squared()).count()
                >= 2 * low.len().max(1)
        };
        let walks =
            usual.length() > STILL / 2.0 * self.scale && 4 * lows.iter().filter(keeps_to_it).count() >= 3 * lows.len();
        if walks && self.stays_in_place() { usual } else { DVec2::ZERO }
    }

    /// The spells for which a limb is down, given its points at each frame.
    fn spells(&self, points: &[Vec<DVec3>], flicker: usize) -> Vec<Range<usize>> {
        let count = points.len();
        let heights: Vec<f64> =
            points.iter().map(|points| points.iter().map(|point| point.y).fold(f64::MAX, f64::min)).collect();
        let paces: Vec<f64> = (0..count)
            .map(|frame| {
                self.velocities(frame, |frame| self.hips[frame]).map(|hips| hips.xz().length()).fold(0.0, f64::max)
            })
            .collect();
        let speed = |frame: usize| {
            let low = (0..points[frame].len())
                .filter(|&point| points[frame][point].y < heights[frame] + TOUCHING * self.scale);
            let speeds = low.flat_map(|point| self.velocities(frame, move |frame| points[frame][point]));
            speeds.map(DVec3::length).reduce(f64::min).unwrap_or(0.0)
        };
        let is_low = |frame: usize| heights[frame] < self.floor[frame] + TOUCHING * self.scale;
        let is_running = |frame: usize| paces[frame] > RUNNING * self.scale;
        let strikes = |frame: usize| {
            let near = &heights[frame.saturating_sub(2 * flicker)..count.min(frame + 2 * flicker + 1)];
            is_running(frame)
                && is_low(frame)
                && near.iter().all(|&other| other >= heights[frame])
                && speed(frame) < paces[frame]
        };
        let still: Vec<bool> = (0..count)
            .map(|frame| speed(frame) < STILL * self.scale + KEEPS_PACE * paces[frame] || strikes(frame))
            .collect();

        // Each low frame holds the still ones on either side of it, as long as they stay at its height.
        let mut down = vec![false; count];
        for backward in [false, true] {
            let mut level = None;
            for frame in (0..count).map(|frame| if backward { count - 1 - frame } else { frame }) {
                let holds = |level: &f64| (heights[frame] - level).abs() < SETTLING * self.scale;
                level = if is_low(frame) { Some(heights[frame]) } else { level.filter(holds) }.filter(|_| still[frame]);
                down[frame] |= level.is_some();
            }
        }
        let has_stayed = |from: usize, to: usize| {
            let ground = self.treadmill * (to - from) as f64 / self.rate;
            let is_near = |(a, b): (&DVec3, &DVec3)| ((b - a).xz() + ground).length() < SAME_PLACE * self.scale;
            to - from <= 3 * flicker && points[from].iter().zip(&points[to]).any(is_near)
        };
        let mut spells: Vec<Range<usize>> = Vec::new();
        for frame in (0..count).filter(|&frame| down[frame]) {
            match spells.last_mut() {
                Some(last) if frame - last.end < flicker || has_stayed(last.end - 1, frame) => last.end = frame + 1,
                _ => spells.push(frame..frame + 1),
            }
        }
        spells
            .retain(|spell| spell.len() > flicker || is_running(spell.start) || spell.start == 0 || spell.end == count);
        spells
    }
}
