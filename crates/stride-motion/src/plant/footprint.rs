//! Choosing where each foot comes down: as near the plan as can be, but off edges, risers and other feet.

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_scene::GroundHit;

use super::Nudge;
use super::contact::{self, Plant, SAME_SURFACE};
use super::leg::LegMotion;
use crate::floor::{Floor, plane_height};
use crate::passage::Passage;
use crate::signal::blur;
use crate::space::Placement;

/// The least half size of a footprint, in leg lengths.
const LEAST_SOLE: f64 = 0.02;
/// The room that a foot likes to have from an edge or a riser, in leg lengths.
const ROOM: f64 = 0.04;
/// Other places are tried this far apart, in leg lengths, and up to this many each way.
const SHIFT: f64 = 0.015;
const MOST_SHIFTS: u8 = 20;
/// Ground whose normal is less upright than this is too steep to stand on.
const STEEPEST: f64 = 0.6;
/// Feet whose middles are nearer than this share of their sizes are well onto each other. Those that only brush are
/// left as the animator had them.
const OVERLAPPING: f64 = 0.7;

/// How bad each thing about a place is. A foot may hang over an edge if it must, but it cannot be inside a riser.
mod cost {
    /// Inside a riser, on another foot, or too steep.
    pub(super) const IMPOSSIBLE: f64 = 10.0;
    pub(super) const BY_A_RISER: f64 = 2.0;
    pub(super) const OVER_AN_EDGE: f64 = 1.0;
    pub(super) const BY_AN_EDGE: f64 = 0.5;
    /// Of each shift from the plan. Moving aside spoils a gait more than a longer or a shorter step does.
    pub(super) const ALONG: f64 = 0.25;
    pub(super) const ASIDE: f64 = 0.5;
}

/// A sole's extent in plan.
#[derive(Clone, Copy)]
struct Outline {
    middle: DVec2,
    /// From the middle to the front, and to the side.
    ahead: DVec2,
    aside: DVec2,
}

/// Fixes the anchor and the ground of every contact, earliest first, and puts its foot there.
pub(super) fn place_all(legs: &mut [LegMotion], floor: Floor) {
    let starts = |(which, leg): (usize, &LegMotion)| {
        leg.plants.iter().enumerate().map(|(index, plant)| (plant.frames.start, which, index)).collect::<Vec<_>>()
    };
    let mut order: Vec<(usize, usize, usize)> = legs.iter().enumerate().flat_map(starts).collect();
    order.sort_unstable();

    // For each leg, its latest footprint and the frame at which it leaves it.
    let mut standing: Vec<Option<(Outline, usize)>> = vec![None; legs.len()];
    for (start, which, index) in order {
        let leg = &mut legs[which];
        let (planned, rolled) = as_planned(leg, index, floor.passage);
        let others: Vec<Outline> =
            standing.iter().flatten().filter(|(_, end)| *end > start).map(|(outline, _)| *outline).collect();
        let (length, plant) = (leg.length(), &mut leg.plants[index]);
        let (outline, ground) = best_near(planned, &others, length, |plan| floor.at(plant.flat, plan));
        plant.anchor += outline.middle - planned.middle;
        (plant.middle, plant.ground) = (outline.middle, ground);
        let stepped = standing[which].filter(|&(_, left)| floor.passage.flown(left - 1) == floor.passage.flown(start));
        plant.riser = stepped
            .and_then(|(before, _)| floor.riser(start, before.middle, outline.middle))
            .map_or(0.0, |riser| riser.rise);
        standing[which] = Some((outline, plant.frames.end));
        contact::lay(leg, index, rolled);
    }
}

/// Moves the plants that are moved by hand, and no others. Gives how far the body goes with them in the world, for each
/// frame or for none.
pub(super) fn nudge(legs: &mut [LegMotion], nudges: &[Nudge], floor: Floor) -> Vec<DVec2> {
    /// Two legs would share the body evenly. It gives by this much of that, and the leg slants for the rest.
    const GIVE: f64 = 0.8;
    /// It shifts over about half a step, in seconds.
    const SHIFTING: f64 = 0.35;
    let (mut gives, count) = (Vec::new(), legs.len() as f64);
    for nudge in nudges {
        let away = |plant: &&mut Plant| {
            (plant.frames.start as f64 - nudge.frame).max(nudge.frame - (plant.frames.end - 1) as f64)
        };
        let plants = legs.iter_mut().filter(|leg| leg.index == nudge.leg).flat_map(|leg| &mut leg.plants);
        let Some(plant) = plants.min_by(|a, b| away(a).total_cmp(&away(b))) else { continue };
        let shift = if nudge.is_offset { nudge.place } else { nudge.place - plant.middle };
        (plant.anchor, plant.middle) = (plant.anchor + shift, plant.middle + shift);
        plant.ground = floor.at(plant.flat, plant.middle);
        gives.resize(floor.passage.spots.len(), DVec2::ZERO);
        gives[plant.frames.clone()].iter_mut().for_each(|give| *give += shift * GIVE / count);
    }
    blur(&gives, floor.passage.radius(SHIFTING))
}

/// Anchors a contact where its foot strays least from the plan, and gives its roll on level ground too.
fn as_planned(leg: &mut LegMotion, index: usize, passage: &Passage) -> (Outline, Vec<Placement>) {
    let frames = leg.plants[index].frames.clone();
    let middle = frames.start.midpoint(frames.end - 1);
    // The joint is lowest over the sole when the foot is flat. Among equals, take the middle of the contact.
    let tipped = |&frame: &usize| {
        let (sole, up) = (leg.soles.at(frame), leg.free[frame].rotation.inverse() * DVec3::Y);
        sole.mean(up) - sole.least(up) + 1e-3 * leg.length() * frame.abs_diff(middle) as f64 / frames.len() as f64
    };
    let flat = frames
        .clone()
        .map(|frame| (tipped(&frame), frame))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(middle, |best| best.1);
    leg.plants[index].flat = flat;
    leg.plants[index].steadied = contact::steadied(leg, &leg.plants[index]);

    let rolled = contact::roll(leg, &leg.plants[index], None);
    let strayed =
        rolled.iter().zip(&leg.free[frames.clone()]).map(|(rolled, free)| (free.position - rolled.position).xz());
    let anchor = strayed.sum::<DVec2>() / frames.len() as f64;
    leg.plants[index].anchor = anchor;

    // A leg with no foot leans over its point, and sweeps more ground than it stands on.
    let forward = (passage.rotation(flat) * DVec3::Z).xz();
    let swept = frames.clone().zip(&rolled).filter(|&(frame, _)| frame == flat || leg.limb.leg.pointed).flat_map(
        |(frame, foot)| leg.soles.at(frame).points().map(|point| (foot.position + foot.rotation * point).xz()),
    );
    let extent = |(low, high): (DVec2, DVec2), point: DVec2| (low.min(point), high.max(point));
    let (low, high) =
        swept.map(|point| point.rotate(forward.with_y(-forward.y))).fold((DVec2::ZERO, DVec2::ZERO), extent);
    let (center, half) = (low.midpoint(high), ((high - low) / 2.0).max(DVec2::splat(LEAST_SOLE * leg.length())));
    (
        Outline { middle: anchor + forward.rotate(center), ahead: forward * half.x, aside: forward.perp() * half.y },
        rolled,
    )
}

fn best_near(
    planned: Outline,
    others: &[Outline],
    length: f64,
    ground: impl Fn(DVec2) -> GroundHit,
) -> (Outline, GroundHit) {
    let mut best = (planned, planned.judge(others, length, &ground));
    let (ahead, aside) = (planned.ahead.normalize(), planned.aside.normalize());
    for shifts in (1..=MOST_SHIFTS).map(f64::from) {
        for (way, each) in [(ahead, cost::ALONG), (-ahead, cost::ALONG), (aside, cost::ASIDE), (-aside, cost::ASIDE)] {
            if shifts * each < best.1.0 {
                let outline = Outline { middle: planned.middle + way * SHIFT * shifts * length, ..planned };
                let (cost, hit) = outline.judge(others, length, &ground);
                if cost + shifts * each < best.1.0 {
                    best = (outline, (cost + shifts * each, hit));
                }
            }
        }
    }
    (best.0, best.1.1)
}

impl Outline {
    /// How bad a place it is to stand, where 0 is sound, and the plane that the foot would lie on.
    fn judge(&self, others: &[Outline], length: f64, ground: &impl Fn(DVec2) -> GroundHit) -> (f64, GroundHit) {
        const RING: [(f64, f64); 8] =
            [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let mut hit = ground(self.middle);
        let rise = |offset: DVec2| ground(self.middle + offset).height - plane_height(&hit, offset);
        let roomy = |half: DVec2| half + half.normalize() * ROOM * length;
        let mut cost = if hit.normal.y < STEEPEST { cost::IMPOSSIBLE } else { 0.0 };
        let mut rises = [0.0; 8];
        for (index, (ahead, aside)) in RING.into_iter().enumerate() {
            let (inner, outer) =
                (self.ahead * ahead + self.aside * aside, roomy(self.ahead) * ahead + roomy(self.aside) * aside);
            rises[index] = rise(inner);
            cost += match (rises[index] / (SAME_SURFACE * length), rise(outer) / (SAME_SURFACE * length)) {
                (1.0.., _) => cost::IMPOSSIBLE,
                (_, 1.0..) => cost::BY_A_RISER,
                (..-1.0, _) => cost::OVER_AN_EDGE,
                (_, ..-1.0) => cost::BY_AN_EDGE,
                _ => 0.0,
            };
        }
        if rises.iter().all(|rise| rise.abs() < SAME_SURFACE * length) {
            // One triangle's slope is not that of all the ground under a foot.
            let gradient = |half: DVec2, more: f64, less: f64| half * (more - less) / (2.0 * half.length_squared());
            let steeper = gradient(self.ahead, rises[0], rises[1]) + gradient(self.aside, rises[2], rises[3]);
            hit.normal = (hit.normal / hit.normal.y - DVec3::new(steeper.x, 0.0, steeper.y)).normalize();
        }
        (cost + cost::IMPOSSIBLE * others.iter().filter(|other| self.overlaps(other)).count() as f64, hit)
    }

    fn overlaps(&self, other: &Self) -> bool {
        let apart = other.middle - self.middle;
        let within = |own: DVec2, others: DVec2| {
            apart.dot(own.normalize()).abs() < OVERLAPPING * (own.length() + others.length())
        };
        within(self.ahead, other.ahead) && within(self.aside, other.aside)
    }
}
