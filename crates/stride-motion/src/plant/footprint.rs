//! Choosing where each foot comes down: as near the plan as can be, but off edges, risers and other feet.

use glam::{DVec2, DVec3, Vec3Swizzles};
use stride_scene::GroundHit;

use super::Track;
use super::contact::{self, SAME_SURFACE};
use crate::locomotion::route::{Route, Underfoot, plane_height};

/// A sole's extent in plan.
#[derive(Clone, Copy)]
struct Outline {
    middle: DVec2,
    /// From the middle to the front, and to the side.
    ahead: DVec2,
    aside: DVec2,
}

/// Fixes the anchor and the ground of every contact, earliest first.
pub(super) fn place_all(tracks: &mut [Track], route: &Route, floor: Underfoot) {
    let contacts = |(leg, track): (usize, &Track)| {
        track.contacts.iter().enumerate().map(|(index, contact)| (contact.frames.start, leg, index)).collect::<Vec<_>>()
    };
    let mut order: Vec<(usize, usize, usize)> = tracks.iter().enumerate().flat_map(contacts).collect();
    order.sort_unstable();

    // For each leg, its latest footprint and the frame at which it leaves it.
    let mut standing: Vec<Option<(Outline, usize)>> = vec![None; tracks.len()];
    for (start, leg, index) in order {
        let track = &mut tracks[leg];
        let planned = as_planned(track, index, route);
        let others: Vec<Outline> =
            standing.iter().flatten().filter(|(_, end)| *end > start).map(|(outline, _)| *outline).collect();
        let (contact, length) = (&mut track.contacts[index], track.limb.leg.length);
        let (outline, ground) = best_near(planned, &others, length, |plan| floor.at(contact.flat, plan));
        contact.anchor += outline.middle - planned.middle;
        (contact.middle, contact.ground) = (outline.middle, ground);
        contact.riser = standing[leg].map_or(0.0, |(before, _)| {
            floor.riser(start, before.middle, outline.middle).map_or(0.0, |riser| riser.rise)
        });
        standing[leg] = Some((outline, contact.frames.end));
    }
}

/// Anchors a contact where its foot strays least from the plan.
fn as_planned(track: &mut Track, index: usize, route: &Route) -> Outline {
    let frames = track.contacts[index].frames.clone();
    let middle = frames.start.midpoint(frames.end - 1);
    // The joint is lowest over the sole when the foot is flat. Among equals, take the middle of the contact.
    let tipped = |&frame: &usize| {
        let heights = track.soles.at(frame).iter().map(|point| (track.free[frame].rotation * *point).y);
        let (count, sum, lowest) =
            heights.fold((0.0, 0.0, f64::MAX), |(n, sum, low), y| (n + 1.0, sum + y, y.min(low)));
        sum / count - lowest + 1e-3 * track.limb.leg.length * frame.abs_diff(middle) as f64 / frames.len() as f64
    };
    let flat = frames
        .clone()
        .map(|frame| (tipped(&frame), frame))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(middle, |best| best.1);
    track.contacts[index].flat = flat;

    let rolled = contact::roll(track, &track.contacts[index], None);
    let strayed =
        rolled.iter().zip(&track.free[frames.clone()]).map(|(rolled, free)| (free.position - rolled.position).xz());
    let anchor = strayed.sum::<DVec2>() / frames.len() as f64;
    track.contacts[index].anchor = anchor;

    let (rotation, forward) = (rolled[flat - frames.start].rotation, (route.rotation(flat) * DVec3::Z).xz());
    let along = |point: &DVec3| (rotation * *point).xz().rotate(forward.with_y(-forward.y));
    let extent = |(low, high): (DVec2, DVec2), point: DVec2| (low.min(point), high.max(point));
    let (low, high) = track.soles.at(flat).iter().map(along).fold((DVec2::ZERO, DVec2::ZERO), extent);
    let least = DVec2::splat(0.02 * track.limb.leg.length);
    let (center, half) = if track.limb.leg.pointed {
        (DVec2::ZERO, least)
    } else {
        (low.midpoint(high), ((high - low) / 2.0).max(least))
    };
    Outline { middle: anchor + forward.rotate(center), ahead: forward * half.x, aside: forward.perp() * half.y }
}

fn best_near(
    planned: Outline,
    others: &[Outline],
    length: f64,
    ground: impl Fn(DVec2) -> GroundHit,
) -> (Outline, GroundHit) {
    const STEP: f64 = 0.015;
    const COST_OF_A_STEP: f64 = 0.25;
    let mut best = (planned, planned.judge(others, length, &ground));
    let (ahead, aside) = (planned.ahead.normalize(), planned.aside.normalize());
    for steps in 1..=20 {
        let moving = COST_OF_A_STEP * f64::from(steps);
        // Moving aside spoils a gait more than a longer or a shorter step does.
        for (way, dearer) in [(ahead, 1.0), (-ahead, 1.0), (aside, 2.0), (-aside, 2.0)] {
            if moving * dearer < best.1.0 {
                let outline = Outline { middle: planned.middle + way * STEP * f64::from(steps) * length, ..planned };
                let (cost, hit) = outline.judge(others, length, &ground);
                if cost + moving * dearer < best.1.0 {
                    best = (outline, (cost + moving * dearer, hit));
                }
            }
        }
    }
    (best.0, best.1.1)
}

impl Outline {
    /// How bad a place it is to stand, where 0 is sound, and the plane that the foot would lie on.
    fn judge(&self, others: &[Outline], length: f64, ground: &impl Fn(DVec2) -> GroundHit) -> (f64, GroundHit) {
        const ROOM: f64 = 0.04;
        const RING: [(f64, f64); 8] =
            [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let mut hit = ground(self.middle);
        let rise = |offset: DVec2| ground(self.middle + offset).height - plane_height(&hit, offset);
        let roomy = |half: DVec2| half + half.normalize() * ROOM * length;
        let mut cost = if hit.normal.y < 0.6 { 10.0 } else { 0.0 };
        let mut rises = [0.0; 8];
        for (index, (ahead, aside)) in RING.into_iter().enumerate() {
            let (inner, outer) =
                (self.ahead * ahead + self.aside * aside, roomy(self.ahead) * ahead + roomy(self.aside) * aside);
            rises[index] = rise(inner);
            // A foot may hang over an edge if it must, but it cannot be inside a riser.
            cost += match (rises[index] / (SAME_SURFACE * length), rise(outer) / (SAME_SURFACE * length)) {
                (1.0.., _) => 10.0,
                (_, 1.0..) => 2.0,
                (..-1.0, _) => 1.0,
                (_, ..-1.0) => 0.5,
                _ => 0.0,
            };
        }
        if rises.iter().all(|rise| rise.abs() < SAME_SURFACE * length) {
            // One triangle's slope is not that of all the ground under a foot.
            let gradient = |half: DVec2, more: f64, less: f64| half * (more - less) / (2.0 * half.length_squared());
            let steeper = gradient(self.ahead, rises[0], rises[1]) + gradient(self.aside, rises[2], rises[3]);
            hit.normal = (hit.normal / hit.normal.y - DVec3::new(steeper.x, 0.0, steeper.y)).normalize();
        }
        (cost + 10.0 * others.iter().filter(|other| self.overlaps(other)).count() as f64, hit)
    }

    /// Whether one is well onto the other. Feet that only brush are left as the animator had them.
    fn overlaps(&self, other: &Self) -> bool {
        let apart = other.middle - self.middle;
        let within =
            |own: DVec2, others: DVec2| apart.dot(own.normalize()).abs() < 0.7 * (own.length() + others.length());
        within(self.ahead, other.ahead) && within(self.aside, other.aside)
    }
}
