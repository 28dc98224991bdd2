//! What planted feet tell of a take: where its floor is, where its root really was, and how far they slide.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use stride_anatomy::{Body, Contacts};

use crate::signal::{arch, blur, bridge, median, runs};

/// A foot that is this slow, in leg lengths a second, for this many seconds, is down if it is anywhere near the floor:
/// within this many times the height at which points touch.
const AT_REST: (f64, f64) = (0.2, 0.1);
const NEAR_THE_FLOOR: f64 = 2.0;
/// Plants in a row that are this far apart in height, in leg lengths, are on two steps, if the take climbs this far
/// in all. Less is a floor that wanders.
const STEP: f64 = 0.12;
const CLIMB: f64 = 0.3;
/// How far ahead and back the floor and the drift are smoothed, in seconds. Neither changes much within a step.
const LEVELLING: f64 = 0.25;
const STEADYING: f64 = 0.15;
/// With less than this share of a firmly planted foot to go by, the root is believed.
const DOUBT: f64 = 0.05;

/// Points of a sole that are this near its lowest, in leg lengths, touch too. A capture's sole is a guess from its
/// joints, and the tips of its toes go anywhere.
pub(super) fn touching(body: &Body) -> f64 {
    if body.has_mesh { 0.015 } else { 0.06 }
}

/// The contacts of a take, with each foot's cut down to where it is meant to be still. A cycle in place keeps them
/// whole, since keyed feet never keep to one pace.
pub(crate) fn contacts(body: &Body, worlds: &[Vec<DAffine3>], fps: f64) -> Contacts {
    let (contacts, leg) = (Contacts::of(body, worlds, fps), body.scale());
    if contacts.treadmill != DVec2::ZERO || contacts.feet.iter().all(Vec::is_empty) {
        return contacts;
    }
    let touches = Treads::new(body, worlds, &contacts, fps).touches;
    let steps = |touches: &Vec<(f64, DVec2)>| {
        let step = |[before, (height, step)]: &[(f64, DVec2); 2]| DVec3::new(step.x, height - before.0, step.y);
        [DVec3::ZERO].into_iter().chain(touches.array_windows().map(step)).collect()
    };
    let steps: Vec<Vec<DVec3>> = touches.iter().map(steps).collect();
    let down = |foot: usize| {
        let is_near =
            |frame: usize| touches[foot][frame].0 - contacts.floor[frame] < NEAR_THE_FLOOR * touching(body) * leg;
        let steps = blur(&steps[foot], (AT_REST.1 * fps / 2.0) as usize);
        let rests =
            runs(steps.iter().enumerate().map(|(frame, it)| it.length() * fps < AT_REST.0 * leg && is_near(frame)));
        let rests = rests.into_iter().filter(|rest| rest.len() as f64 >= AT_REST.1 * fps);
        let mut down = vec![false; worlds.len()];
        rests.chain(contacts.feet[foot].iter().cloned()).for_each(|frames| down[frames].fill(true));
        runs(down)
    };
    let down: Vec<_> = (0..steps.len()).map(down).collect();
    Contacts { feet: super::firm::plants(&down, &steps, leg, fps), ..contacts }
}

/// The soles of a take, frame by frame.
pub(crate) struct Treads<'a> {
    contacts: &'a Contacts,
    /// For each foot and frame: its lowest height, and how the points that touch have moved since the frame before.
    touches: Vec<Vec<(f64, DVec2)>>,
    frames: usize,
    scale: f64,
    fps: f64,
}

impl<'a> Treads<'a> {
    /// `worlds` are the world matrices of each frame.
    pub(crate) fn new(
        body: &Body,
        worlds: impl IntoIterator<Item = impl AsRef<[DAffine3]>>,
        contacts: &'a Contacts,
        fps: f64,
    ) -> Self {
        let (scale, mut frames) = (body.scale(), 0);
        let mut touches = vec![Vec::new(); body.legs.len()];
        let mut soles: Vec<Vec<DVec3>> = vec![Vec::new(); body.legs.len()];
        for world in worlds {
            for ((leg, before), touches) in body.legs.iter().zip(&mut soles).zip(&mut touches) {
                let now: Vec<DVec3> = leg.sole.points(world.as_ref()).collect();
                let lowest = now.iter().map(|point| point.y).fold(f64::MAX, f64::min);
                let low = now.iter().zip(&*before).filter(|(now, _)| now.y < lowest + touching(body) * scale);
                let steps = low.map(|(now, before)| (now - before).xz() + contacts.treadmill / fps);
                touches.push((lowest, steps.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()));
                *before = now;
            }
            frames += 1;
        }
        Self { contacts, touches, frames, scale, fps }
    }

    /// For each foot, the height of each of its plants.
    fn heights(&self) -> Vec<Vec<f64>> {
        let height = |touches: &[(f64, DVec2)]| median(touches.iter().map(|touch| touch.0)).unwrap_or(0.0);
        let feet = self.touches.iter().zip(&self.contacts.feet);
        feet.map(|(touches, plants)| plants.iter().map(|plant| height(&touches[plant.clone()])).collect()).collect()
    }

    /// The height of the floor: that of the usual plant or, in a take that climbs, of the lowest.
    pub(crate) fn floor(&self) -> Option<f64> {
        let heights = self.heights().into_iter().flatten();
        if self.climbs() { heights.reduce(f64::min) } else { median(heights) }
    }

    fn climbs(&self) -> bool {
        let starts = self.contacts.feet.iter().flatten().map(|plant| plant.start);
        let mut plants: Vec<(usize, f64)> = starts.zip(self.heights().into_iter().flatten()).collect();
        plants.sort_by_key(|&(start, _)| start);
        let (low, high) = plants.iter().fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it.1), high.max(it.1)));
        high - low > CLIMB * self.scale && plants.array_windows().any(|[a, b]| (a.1 - b.1).abs() > STEP * self.scale)
    }

    /// If the take climbs, the height of each plant above the floor, times a factor.
    pub(crate) fn steps(&self, factor: f64) -> Option<Vec<Vec<f64>>> {
        let floor = self.floor().filter(|_| self.climbs())?;
        let above =
            |height: f64| if height - floor < STEP * self.scale / 2.0 { 0.0 } else { factor * (height - floor) };
        Some(self.heights().into_iter().map(|foot| foot.into_iter().map(above).collect()).collect())
    }

    /// For each frame, what must be added to the body's height for its planted feet to be on y = 0, or on their steps.
    pub(crate) fn lifts(&self, steps: Option<&[Vec<f64>]>) -> Vec<f64> {
        let mut lifts: Vec<Option<f64>> = vec![None; self.frames];
        for (foot, plants) in self.contacts.feet.iter().enumerate() {
            for (index, plant) in plants.iter().enumerate() {
                for frame in plant.clone() {
                    // The lowest foot has the weight: another may be leaving.
                    let lift = steps.map_or(0.0, |steps| steps[foot][index]) - self.touches[foot][frame].0;
                    lifts[frame] = Some(lifts[frame].map_or(lift, |other| other.max(lift)));
                }
            }
        }
        blur(&bridge(&lifts, 0.0), (LEVELLING * self.fps).round() as usize)
    }

    /// For each frame, how far the root has drifted since the first: as far as the planted feet have with it.
    pub(crate) fn drift(&self) -> Vec<DVec2> {
        // Each step, with its weight. A foot is surest in the middle of its plant.
        let mut steps = vec![DVec3::ZERO; self.frames];
        for (touches, plant) in self.plants() {
            for frame in plant.start + 1..plant.end {
                let weight = arch((frame - plant.start) as f64 / plant.len() as f64).powi(2);
                steps[frame] += touches[frame].1.extend(1.0) * weight;
            }
        }
        let add = |drift: &mut DVec2, step: DVec3| {
            *drift += step.xy() / step.z.max(DOUBT);
            Some(*drift)
        };
        blur(&steps, (STEADYING * self.fps).round() as usize).into_iter().scan(DVec2::ZERO, add).collect()
    }

    /// The farthest that a foot slides in one plant.
    pub(crate) fn slide(&self) -> f64 {
        let slide = |touches: &[(f64, DVec2)]| touches.iter().map(|touch| touch.1.length()).sum::<f64>();
        self.plants().map(|(touches, plant)| slide(&touches[plant.start + 1..plant.end])).fold(0.0, f64::max)
    }

    fn plants(&self) -> impl Iterator<Item = (&[(f64, DVec2)], &Range<usize>)> {
        let feet = self.touches.iter().zip(&self.contacts.feet);
        feet.flat_map(|(touches, plants)| plants.iter().map(move |plant| (&touches[..], plant)))
    }
}

/// For each foot and frame, the height of the step that it is on, or a height between two.
pub(super) fn levels(feet: &[Vec<Range<usize>>], steps: &[Vec<f64>], frames: usize) -> Vec<Vec<f64>> {
    let levels = |(plants, steps): (&Vec<Range<usize>>, &Vec<f64>)| {
        let mut levels = vec![None; frames];
        plants.iter().zip(steps).for_each(|(plant, &step)| levels[plant.clone()].fill(Some(step)));
        bridge(&levels, 0.0)
    };
    feet.iter().zip(steps).map(levels).collect()
}
