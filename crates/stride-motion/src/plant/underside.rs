//! The part of a sole that is near the ground at one frame of a contact: how high it holds the foot, and which of its
//! points the foot turns about.

use glam::{BVec4A, DQuat, DVec2, DVec3, Mat3, Vec3, Vec3Swizzles, Vec4};

use super::contact::{Plant, SAME_SURFACE};
use super::leg::LegMotion;
use super::sole::{FourPoints, least_lane};
use crate::floor::{Floor, Heights};

/// A point that is this near the ground, in leg lengths, touches it.
const TOUCHING: f64 = 0.004;
/// One that is farther than this, in leg lengths, cannot be brought to touch by bumps, so the ground is not felt there.
const NEAR: f64 = 0.015;
/// Over a shorter way than this, in leg lengths, the ground is as good as its footprint's plane.
const UNFELT: f64 = 0.0005;
/// How much worse a pivot is for moving about the sole than for being as far off the ground. A point that another
/// joint drags would drag the whole foot, if that were held by it.
const COST_OF_DRAG: f32 = 2.0;
/// A pivot that is as far off the ground as it may be is as bad as one that the plan slides by this many leg lengths.
const COST_OF_HEIGHT: f64 = 0.0015;

pub(super) struct Underside<'a> {
    leg: &'a LegMotion<'a>,
    plant: &'a Plant,
    /// None if the foot rolls on its footprint's plane.
    heights: Option<Heights<'a>>,
    /// How that plane falls.
    gradient: DVec2,
    frame: usize,
    low: Vec<LowPoints>,
    /// The most that any of them needs.
    needs: f32,
}

/// Four points, of which some are near the ground.
struct LowPoints {
    /// Which four.
    four: usize,
    are_near: BVec4A,
    /// From the foot's joint, in the world's axes.
    offsets: FourPoints,
    /// The height over the footprint's plane that the joint needs for each to touch.
    needs: Vec4,
}

impl<'a> Underside<'a> {
    pub(super) fn new(leg: &'a LegMotion, plant: &'a Plant, floor: Option<Floor<'a>>) -> Self {
        let (heights, gradient) = (floor.map(Floor::heights), plant.ground.normal.xz() / plant.ground.normal.y);
        let low = Vec::with_capacity(leg.soles.at(plant.flat).fours.len());
        Self { leg, plant, heights, gradient, frame: plant.flat, low, needs: 0.0 }
    }

    /// Takes the points that may touch at a frame.
    pub(super) fn find(&mut self, frame: usize, rotation: DQuat) {
        let (sole, turn) = (self.leg.soles.at(frame), Mat3::from_quat(rotation.as_quat()));
        let up = turn.transpose() * Vec3::new(self.gradient.x as f32, 1.0, self.gradient.y as f32);
        let near = self.leg.pivots.unwrap_or(if self.heights.is_some() { NEAR } else { TOUCHING }) * self.leg.length();
        let highest = Vec4::splat((sole.least(up.as_dvec3()) + near) as f32);
        self.frame = frame;
        self.low.clear();
        for (four, points) in sole.fours.iter().enumerate() {
            let heights = points.dot(up);
            let are_near = heights.cmple(highest);
            if are_near.any() {
                self.low.push(LowPoints { four, are_near, offsets: points.turned(&turn), needs: -heights });
            }
        }
    }

    /// Where the joint rests over a place.
    pub(super) fn settle(&mut self, joint: DVec2) -> DVec3 {
        let below =
            DVec3::new(joint.x, self.plant.ground.height - (joint - self.plant.middle).dot(self.gradient), joint.y);
        if let Some(heights) = &mut self.heights {
            let (gradient, same_surface) = (self.gradient.as_vec2(), (SAME_SURFACE * self.leg.length()) as f32);
            let mut under = heights.around(self.frame, below);
            for LowPoints { offsets: FourPoints { x, y, z }, needs, .. } in &mut self.low {
                let (plane, real) = (*x * -gradient.x - *z * gradient.y, under([*x, *z]));
                *needs = Vec4::select((real - plane).abs().cmplt(Vec4::splat(same_surface)), real, plane) - *y;
            }
        }
        let needs = self.low.iter().map(|low| Vec4::select(low.are_near, low.needs, Vec4::MIN));
        self.needs = needs.fold(Vec4::MIN, Vec4::max).max_element();
        below + DVec3::Y * f64::from(self.needs)
    }

    /// The same, given where it last rested.
    pub(super) fn shift(&mut self, rested: DVec3, joint: DVec2) -> DVec3 {
        let way = joint - rested.xz();
        match self.heights.is_some() && way.length_squared() > (UNFELT * self.leg.length()).powi(2) {
            true => self.settle(joint),
            false => rested + DVec3::new(way.x, -way.dot(self.gradient), way.y),
        }
    }

    /// The point that best stays where it was at a neighbouring frame, once the joint has been settled.
    pub(super) fn pivot(&self, from: usize) -> usize {
        let (before, now) = (self.leg.soles.at(from).fours, self.leg.soles.at(self.frame).fours);
        let touching = Vec4::splat((TOUCHING * self.leg.length()) as f32);
        let unfit = |&LowPoints { four, are_near, needs, .. }: &LowPoints| {
            let (gaps, drags) = (self.needs - needs, COST_OF_DRAG * before[four].distances(&now[four]));
            let (may, off) = match self.leg.pivots {
                // A foot that pivots does so about the point that its plan moves least.
                Some(near) => (are_near, self.slides(from, four) + gaps * (COST_OF_HEIGHT / near) as f32),
                None => (are_near & gaps.cmplt(touching), gaps),
            };
            (four, Vec4::select(may, off + drags, Vec4::MAX))
        };
        least_lane(self.low.iter().map(unfit))
    }

    /// How far the plan moves four points over the ground, since a neighbouring frame.
    fn slides(&self, from: usize, four: usize) -> Vec4 {
        let planned = |frame: usize| {
            let Self { leg, .. } = *self;
            let shift = (leg.free[frame].position - leg.free[from].position).as_vec3();
            let turned = leg.soles.at(frame).fours[four].turned(&Mat3::from_quat(leg.free[frame].rotation.as_quat()));
            FourPoints { x: turned.x + shift.x, y: Vec4::ZERO, z: turned.z + shift.z }
        };
        planned(self.frame).distances(&planned(from))
    }
}
