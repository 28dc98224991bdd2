//! What planting has to tell: where each foot stood, and what could not be done.

use glam::DVec3;
use stride_scene::NodeId;

use super::leg::LegMotion;
use crate::passage::Passage;

/// The highest step that a leg can take, as a share of its length.
const HIGHEST_STEP: f64 = 0.6;
/// How far the body can turn over a planted foot, either way, in radians.
const MOST_TWIST: f64 = 1.0;
/// Shortfalls that nobody would see: in leg lengths, and in radians.
const UNSEEN_LENGTH: f64 = 0.002;
const UNSEEN_ANGLE: f64 = 0.01;

/// What came of planting, in the frames that are shown.
#[derive(Debug, Default)]
pub struct PlantingResult {
    /// In order of time.
    pub plants: Vec<Planted>,
    /// The worst of each kind of fault.
    pub shortfalls: Vec<Shortfall>,
}

/// One plant of one foot.
#[derive(Clone, Copy, Debug)]
pub struct Planted {
    /// Its joint.
    pub foot: NodeId,
    /// When it lands, in seconds.
    pub start: f64,
    /// When it leaves.
    pub end: f64,
    /// The middle of its footprint.
    pub place: DVec3,
}

/// Something that a leg could not do.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    /// What.
    pub fault: LegFault,
    /// Among the creature's limbs.
    pub leg: usize,
    /// When, in seconds.
    pub time: f64,
    /// By how much.
    pub amount: f64,
}

/// What a leg could not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegFault {
    /// Climb a step, by some metres.
    StepTooHigh,
    /// Reach its footprint, by some metres.
    OutOfReach,
    /// Twist as far as the body turned over it, by some radians.
    Twisted,
}

impl PlantingResult {
    pub(super) fn new(passage: &Passage, legs: &[LegMotion]) -> Self {
        let mut plants = Vec::new();
        for leg in legs {
            for plant in &leg.plants {
                let (start, end) =
                    (plant.frames.start.max(passage.shown.start), plant.frames.end.min(passage.shown.end));
                let place = DVec3::new(plant.middle.x, plant.ground.height, plant.middle.y);
                if start < end {
                    let (start, end) = (passage.time(start), passage.time(end - 1));
                    plants.push(Planted { foot: leg.limb.leg.foot, start, end, place });
                }
            }
        }
        plants.sort_by(|a, b| a.start.total_cmp(&b.start));
        Self { plants, shortfalls: shortfalls(passage, legs) }
    }
}

fn shortfalls(passage: &Passage, legs: &[LegMotion]) -> Vec<Shortfall> {
    let mut worst: [Option<Shortfall>; 3] = [None; 3];
    for leg in legs {
        let mut note = |fault: LegFault, frame: usize, amount: f64| {
            let unseen = if fault == LegFault::Twisted { UNSEEN_ANGLE } else { UNSEEN_LENGTH * leg.length() };
            let worst = &mut worst[fault as usize];
            if passage.shown.contains(&frame) && amount > worst.map_or(0.0, |worst| worst.amount).max(unseen) {
                *worst = Some(Shortfall { fault, leg: leg.index, time: passage.time(frame), amount });
            }
        };
        for plant in &leg.plants {
            let frames = plant.frames.clone();
            note(LegFault::StepTooHigh, frames.start, plant.riser.abs() - HIGHEST_STEP * leg.length());
            frames.clone().for_each(|frame| note(LegFault::OutOfReach, frame, leg.misses[frame]));
            // Leaving a little early is invisible, but losing half a contact is a limp.
            if 2 * frames.len() < plant.planned.len() {
                for frame in [plant.planned.start, plant.planned.end - 1] {
                    let foot = leg.placed[plant.flat].position;
                    note(LegFault::OutOfReach, frame, leg.hips[frame].distance(foot) - leg.utmost(frame));
                }
            }
            let heading = |frame: usize| passage.spots[frame].heading;
            let held = frames.clone().map(heading).sum::<f64>() / frames.len() as f64;
            frames.for_each(|frame| note(LegFault::Twisted, frame, (heading(frame) - held).abs() - MOST_TWIST));
        }
    }
    worst.into_iter().flatten().collect()
}
