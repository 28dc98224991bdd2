//! A fish lies along its way, banks into its turns, and is driven by a wave that grows toward its tail.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::spine::attitude;
use super::{Following, Lie, Wave, leans};
use crate::signal::{blur, slope};

/// A fish goes this share of a wavelength for each beat: the rest slips through the water.
const GRIP: f64 = 0.7;
/// At rest it sculls, at this many beats a second for a body of a metre, and with this share of its full width.
const SCULLING: f64 = 0.6;
const SCULLING_WIDTH: f64 = 0.3;
/// A beat needs this many frames to show.
const FEWEST_FRAMES: f64 = 4.0;
/// Its effort changes over this, each way, in seconds.
const EASE: f64 = 0.3;
/// A body that was modelled nose up or down is levelled to go straight through the water, by up to this, in radians.
const MOST_TRIM: f64 = 0.15;
/// Water holds it up, so it banks as if gravity were this, in metres a second squared; by this share of that angle.
const BUOYED: f64 = 3.0;
const BANKING: f64 = 0.6;

/// The lie at each frame of the travel. The tail beats along `beat`, which is X for a fish and Y for a whale, and
/// `lean` is a factor on the banking.
pub fn swim(following: &Following, wave: Wave, beat: DVec3, lean: f64) -> Vec<Lie> {
    let Following { spine, travel, amounts, .. } = *following;
    let curves = following.curves_without_feet();
    let (passage, leans) = (&curves.trail.passage, leans(travel, BUOYED, BANKING * lean));
    let speeds: Vec<f64> = slope(&curves.trail.along).iter().map(|step| step * travel.fps).collect();
    let speeds = &blur(&speeds, passage.radius(EASE))[passage.shown.clone()];
    let phases = phases(speeds, following, wave);

    let trim = attitude(0.0, -spine.incline.clamp(-MOST_TRIM, MOST_TRIM), 0.0);
    let lie = |(frame, at): (usize, usize)| {
        let driving = speeds[frame].abs() / (GRIP * wave.length) * beat_seconds(spine.length(), wave, speeds[frame]);
        let reach = wave.width / 2.0 * (SCULLING_WIDTH + (1.0 - SCULLING_WIDTH) * driving);
        let aside = |z: f64| {
            let back = (spine.extent.end - z).clamp(0.0, spine.length());
            reach * growth(back / spine.length()) * libm::sin(TAU * (back / wave.length - phases[frame]))
        };
        let yaw_at = curves.yaws(at);
        let on_way = |z: f64| attitude(amounts[frame] * yaw_at(z), curves.pitch(at, z), -leans[frame]) * trim;
        let turn = |from: f64, to: f64| {
            let angle = libm::atan2(aside(to) - aside(from), to - from);
            on_way(from.midpoint(to)) * DQuat::from_axis_angle(DVec3::Z.cross(beat), angle)
        };
        spine.lie(turn).shifted(on_way(0.0) * beat * aside(0.0))
    };
    passage.shown.clone().enumerate().map(lie).collect()
}

/// How long one beat lasts, for a body of some length at a speed.
pub fn beat_seconds(length: f64, wave: Wave, speed: f64) -> f64 {
    libm::hypot(speed / (GRIP * wave.length), SCULLING / length.sqrt()).recip()
}

/// The beats so far at each frame. A loop holds a whole number.
fn phases(speeds: &[f64], following: &Following, wave: Wave) -> Vec<f64> {
    let travel = following.travel;
    let mut phases = vec![0.0];
    for [from, to] in speeds.array_windows() {
        let frames = beat_seconds(following.spine.length(), wave, from.midpoint(*to)) * travel.fps;
        phases.push(phases[phases.len() - 1] + frames.max(FEWEST_FRAMES).recip());
    }
    let all = phases[phases.len() - 1];
    let fitted = if travel.looping && all > 0.0 { all.round().max(1.0) / all } else { 1.0 };
    phases.iter().map(|phase| phase * fitted).collect()
}

/// The wave's share of its width, from the nose at 0 to the tail at 1. The head recoils a little, and the body is
/// stillest just behind it.
fn growth(back: f64) -> f64 {
    0.2 - 0.8 * back + 1.6 * back * back
}
