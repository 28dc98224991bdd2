//! Meeting a turn: the head goes into it first, and the body leans.

use glam::DVec3;
use stride_scene::{Ground, NodeId, Pose, Scene};

use super::curves::PADDING;
use crate::passage::Passage;
use crate::posed::{Posed, matrices, with_ancestors};
use crate::signal::{blur, slope};
use crate::space::turn_about;
use crate::travel::Travel;

/// The head faces as the body will this much later, in seconds, but turns from it by no more than this, in radians.
const AHEAD: f64 = 0.4;
const MOST_LEAD: f64 = 0.6;
/// A lean takes this long to change, each way, in seconds.
const LEANING: f64 = 0.4;
/// In radians.
const MOST_LEAN: f64 = 1.05;
/// With less gravity than this, in metres a second squared, any turn would lay the body flat.
const LEAST_GRAVITY: f64 = 1.0;

/// Turns an upright body's head toward where it is about to face. `neck` are the joints that share the turn, up to the
/// head, and there is a pose and a factor on the turn for each frame of the travel.
pub fn lead_with_head(scene: &Scene, neck: &[NodeId], travel: &Travel, amounts: &[f64], poses: &mut [Pose]) {
    let passage = Passage::new(travel, &Ground::default(), PADDING);
    let (nodes, mut world) = (with_ancestors(scene, neck.iter().copied()), matrices(scene));
    let leads = leads(&passage).into_iter().skip(passage.shown.start).zip(amounts).map(|(lead, amount)| lead * amount);
    for (pose, lead) in poses.iter_mut().zip(leads).filter(|&(_, lead)| lead != 0.0) {
        let mut posed = Posed::new(scene, pose, &mut world, &nodes);
        let turn = turn_about(DVec3::Y, lead / neck.len() as f64);
        neck.iter().for_each(|&joint| posed.turn(joint, turn));
    }
}

/// For each frame, how far the head is turned to the left.
pub(super) fn leads(passage: &Passage) -> Vec<f64> {
    let headings: Vec<f64> = passage.spots.iter().map(|spot| spot.heading).collect();
    let (smooth, ahead) = (blur(&headings, passage.radius(AHEAD)), passage.radius(AHEAD));
    let lead = |frame: usize| smooth[(frame + ahead).min(smooth.len() - 1)] - smooth[frame];
    passage.frames().map(|frame| MOST_LEAD * libm::tanh(lead(frame) / MOST_LEAD)).collect()
}

/// For each frame of a travel, `amount` times the angle to the left at which a body is balanced in its turns.
pub fn leans(travel: &Travel, gravity: f64, amount: f64) -> Vec<f64> {
    let passage = Passage::new(travel, &Ground::default(), PADDING);
    let sideways = |(frame, push): (usize, DVec3)| push.dot(passage.rotation(frame) * DVec3::X) * travel.fps.powi(2);
    let pushes: Vec<f64> = slope(&passage.steps()).into_iter().enumerate().map(sideways).collect();
    let lean = |push: &f64| (amount * libm::atan(push / gravity.max(LEAST_GRAVITY))).clamp(-MOST_LEAN, MOST_LEAN);
    blur(&pushes, passage.radius(LEANING))[passage.shown.clone()].iter().map(lean).collect()
}
