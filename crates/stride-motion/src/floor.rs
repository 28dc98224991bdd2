//! The ground as a walker meets it.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3Swizzles, Vec4};
use stride_scene::{Feeler, Ground, GroundHit};

use crate::passage::Passage;

/// How often the way between two places is felt for a riser, in leg lengths: less than any tread that a foot fits on.
const FEEL: f64 = 0.12;
/// The most that it is felt, however long the step.
const MOST_FEELS: f64 = 64.0;
/// A lower riser than this, in leg lengths, is only rough ground.
const LEAST_RISER: f64 = 0.05;

/// The storey of the ground that one actor is on. On a path through space, it climbs and falls with the top node.
#[derive(Clone, Copy)]
pub struct Floor<'a> {
    /// What the actor is over.
    pub ground: &'a Ground,
    /// Where it is.
    pub passage: &'a Passage,
    /// Also how far above the top node a surface may be, and still be a step and not a ceiling.
    pub leg_length: f64,
}

/// A sudden change in the ground's height.
pub struct Riser {
    /// Negative for a drop.
    pub rise: f64,
    /// Roughly how far along the way it is, from 0 to 1.
    pub share: f64,
}

impl<'a> Floor<'a> {
    /// For many places that lie close together.
    pub fn heights(self) -> Heights<'a> {
        Heights { floor: self, feeler: Feeler::new(self.ground) }
    }

    /// The surface at a frame. Off the ground's edge it goes on level.
    pub fn at(&self, frame: usize, plan: DVec2) -> GroundHit {
        let top = self.passage.spots[frame].position;
        if !self.passage.grounded {
            let hit = GroundHit { height: top.y, normal: self.ramp(frame) };
            return GroundHit { height: plane_height(&hit, plan - top.xz()), ..hit };
        }
        let hit = self.ground.under(DVec3::new(plan.x, top.y, plan.y), self.leg_length);
        hit.unwrap_or(GroundHit { height: top.y, normal: DVec3::Y })
    }

    /// The highest riser on the straight way between two places, if there is one that a leg would notice.
    pub fn riser(&self, frame: usize, from: DVec2, to: DVec2) -> Option<Riser> {
        if !self.passage.grounded || self.ground.is_plane() {
            return None;
        }
        let pieces = (from.distance(to) / (FEEL * self.leg_length)).ceil().clamp(1.0, MOST_FEELS);
        let half = (to - from) / (2.0 * pieces);
        let mut before = self.at(frame, from);
        let rise = |piece: u8| {
            let after = self.at(frame, from + half * 2.0 * f64::from(piece));
            // What the slopes on both sides do not explain.
            let rise = plane_height(&after, -half) - plane_height(&std::mem::replace(&mut before, after), half);
            Riser { rise, share: (f64::from(piece) - 0.5) / pieces }
        };
        let highest = (1..=pieces as u8).map(rise).max_by(|a, b| a.rise.abs().total_cmp(&b.rise.abs()));
        highest.filter(|riser| riser.rise.abs() > LEAST_RISER * self.leg_length)
    }

    /// The normal of a ramp, of at most 45 degrees, that climbs as the passage does at a frame.
    fn ramp(&self, frame: usize) -> DVec3 {
        let spots = &self.passage.spots;
        let step = spots[(frame + 1).min(spots.len() - 1)].position - spots[frame.saturating_sub(1)].position;
        let gradient = (step.xz() * step.y / step.xz().length_squared().max(1e-18)).clamp_length_max(1.0);
        DVec3::new(-gradient.x, 1.0, -gradient.y).normalize()
    }
}

/// Gives the heights of [`Floor::at`], and does so quickly for places that lie close together.
pub struct Heights<'a> {
    floor: Floor<'a>,
    feeler: Feeler<'a>,
}

impl Heights<'_> {
    /// That of the surface at a frame.
    #[inline]
    pub fn at(&mut self, frame: usize, plan: DVec2) -> f64 {
        self.feeler.recall(plan).filter(|_| self.floor.passage.grounded).unwrap_or_else(|| self.search(frame, plan))
    }

    /// What gives those of four places at once, from their x and z. All are measured from an origin near them.
    #[inline]
    pub(crate) fn around(&mut self, frame: usize, origin: DVec3) -> impl FnMut([Vec4; 2]) -> Vec4 {
        let (recall, is_grounded) = (self.feeler.recall_around(origin), self.floor.passage.grounded);
        move |places| {
            let recalled = recall(places);
            if is_grounded && !recalled.is_nan() { recalled } else { self.one_by_one(frame, origin, places) }
        }
    }

    #[cold]
    fn one_by_one(&mut self, frame: usize, origin: DVec3, [x, z]: [Vec4; 2]) -> Vec4 {
        let height = |lane: usize| self.at(frame, origin.xz() + Vec2::new(x[lane], z[lane]).as_dvec2()) - origin.y;
        DVec4::from(std::array::from_fn(height)).as_vec4()
    }

    /// The same as [`Floor::riser`], for a way that is too short to go up a step and down again.
    pub fn riser(&mut self, frame: usize, from: DVec2, to: DVec2) -> Option<Riser> {
        let rise = self.at(frame, to) - self.at(frame, from);
        // The ground's slope may hide half of it.
        (2.0 * rise.abs() > LEAST_RISER * self.floor.leg_length).then(|| self.floor.riser(frame, from, to))?
    }

    #[cold]
    fn search(&mut self, frame: usize, plan: DVec2) -> f64 {
        let Floor { passage, leg_length, .. } = self.floor;
        let level = passage.spots[frame].position.y;
        match passage.grounded {
            true => self.feeler.search(DVec3::new(plan.x, level, plan.y), leg_length).unwrap_or(level),
            false => self.floor.at(frame, plan).height,
        }
    }
}

/// The height at an offset in plan of the plane that touches the ground at a hit.
#[inline]
pub fn plane_height(hit: &GroundHit, offset: DVec2) -> f64 {
    hit.height - offset.dot(hit.normal.xz()) / hit.normal.y
}
