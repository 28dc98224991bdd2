//! Making room for a long foot on a short leg.
//!
//! Such a foot hangs toe down in many clips, and through their floor. To lift it clear would bring the ankle nearer the
//! hip than the knee can fold, above all on the high side of a slope. So it is tipped toward flat, and carried lower.

use glam::{DQuat, DVec3, Vec3Swizzles};

use super::contact;
use super::leg::LegMotion;
use crate::passage::Passage;
use crate::signal::envelope;

/// A knee is at ease while the ankle is this many times as far from the hip as it is when the leg is folded right up.
const AT_EASE: f64 = 1.6;
/// Nearer than this, the body must rise.
const FOLDED: f64 = 1.25;
/// The foot tips over this many seconds each way.
const TIPPING: f64 = 0.25;
/// The shares of the way to flat that are tried.
const TRIED: u8 = 20;

/// Changes a leg's plan where it needs to, once the hips are placed. `levels` are the heights of the ground under it.
pub(super) fn relieve(leg: &mut LegMotion, levels: &[f64], passage: &Passage) {
    let Some(flat) = leg.plants.first().map(|plant| plant.flat) else { return };
    let flat = passage.rotation(flat).inverse() * leg.free[flat].rotation;
    let tipped = |leg: &LegMotion, frame: usize, share: f64| {
        leg.free[frame].rotation.lerp(passage.rotation(frame) * flat, share)
    };
    let relief = |frame: usize| {
        let hang = |rotation: DQuat| (-leg.soles.at(frame).least(rotation.inverse() * DVec3::Y)).max(0.0);
        let (free, hip) = (leg.free[frame], leg.hips[frame] - DVec3::Y * (levels[frame] + passage.flown(frame)));
        let least = (AT_EASE * leg.limb.chain.shortest).min(leg.reaches[frame].posed);
        let highest = hip.y - (least * least - hip.xz().distance_squared(free.position.xz())).max(0.0).sqrt();
        let fits = |share: &f64| hang(tipped(leg, frame, *share)) + leg.clearance < highest;
        let share = (0..TRIED).map(|step| f64::from(step) / f64::from(TRIED)).find(fits).unwrap_or(1.0);
        (share, (free.position.y - highest).max(0.0))
    };
    let relief = |frame: usize| if leg.is_tight(frame) { relief(frame) } else { (0.0, 0.0) };
    let (shares, drops): (Vec<f64>, Vec<f64>) = passage.frames().map(relief).unzip();
    if shares.iter().all(|&share| share == 0.0) {
        return;
    }
    let [shares, drops] = [shares, drops].map(|values| envelope(&values, passage.radius(TIPPING)));
    for frame in passage.frames() {
        leg.free[frame].rotation = tipped(leg, frame, shares[frame].min(1.0));
        leg.free[frame].position.y -= drops[frame];
    }
    for index in 0..leg.plants.len() {
        leg.plants[index].steadied = contact::steadied(leg, &leg.plants[index]);
    }
    contact::pin(leg, None);
}

/// Frames at which a planted ankle is still nearer its hip than the knee can fold, with how far the hip must rise.
pub(super) fn room_to_fold(leg: &LegMotion) -> Vec<(usize, f64)> {
    let least = FOLDED * leg.limb.chain.shortest;
    let lift = |frame: usize| {
        let span = leg.hips[frame] - leg.placed[frame].position;
        (span.length() < least).then(|| (frame, (least * least - span.xz().length_squared()).sqrt() - span.y))
    };
    leg.plants.iter().filter(|_| leg.may_cramp()).flat_map(|plant| plant.frames.clone()).filter_map(lift).collect()
}
