//! The steering and the spin that keep one wheel from slipping.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use stride_motion::signal::hold;

use super::WheelAtRest;
use super::chassis::Seating;

/// A wheel that lies nearly flat hardly rolls. This least squared lever, in radii, keeps it from spinning without bound.
const LEAST_LEVER: f64 = 0.01;

/// One wheel's way through a shot.
pub(super) struct Rolling {
    /// At each frame, to the left about the body's up.
    pub(super) steering: Vec<f64>,
    /// For each gap between frames, about the axle.
    pub(super) turns: Vec<f64>,
}

impl Rolling {
    /// `index` is the wheel's place in each seating.
    pub(super) fn new(wheel: &WheelAtRest, index: usize, seatings: &[Seating], looping: bool) -> Self {
        let bodies: Vec<DQuat> = seatings.iter().map(|seating| DQuat::from_mat3(&seating.body.matrix3)).collect();
        let spoke = |gap: usize| {
            let [from, to] = [gap, gap + 1].map(|frame| seatings[frame].spokes[index]);
            (from + to).normalize_or(DVec3::Y) * from.length().midpoint(to.length())
        };
        // How far a wheel that did not spin would drag the point where it touches, if `frames` turned it.
        let drag = |frames: &[DQuat], gap: usize| {
            let turn = frames[gap + 1] * frames[gap].inverse();
            let swung = (turn * turn.w.signum()).to_scaled_axis().cross(spoke(gap));
            seatings[gap + 1].hubs[index] - seatings[gap].hubs[index] - swung
        };
        let gaps = 0..seatings.len() - 1;
        let steering = if wheel.steer {
            let in_body = |gap: usize| bodies[gap].lerp(bodies[gap + 1], 0.5).inverse() * drag(&bodies, gap);
            steering(wheel.axle.cross(DVec3::Y).normalize(), &gaps.clone().map(in_body).collect::<Vec<_>>(), looping)
        } else {
            vec![0.0; seatings.len()]
        };
        let forks: Vec<DQuat> =
            bodies.iter().zip(&steering).map(|(&body, &angle)| body * DQuat::from_rotation_y(angle)).collect();
        let turn = |gap: usize| {
            let rolling = (forks[gap].lerp(forks[gap + 1], 0.5) * wheel.axle).cross(spoke(gap)) / wheel.radius;
            drag(&forks, gap).dot(rolling) / (wheel.radius * rolling.length_squared().max(LEAST_LEVER))
        };
        Self { turns: gaps.map(turn).collect(), steering }
    }

    /// Makes the spin a whole number of turns. Returns the share by which the wheel then slips.
    pub(super) fn close(&mut self) -> f64 {
        let net: f64 = self.turns.iter().sum();
        let total: f64 = self.turns.iter().map(|turn| turn.abs()).sum();
        let slip = if total > 1e-6 { (net - (net / TAU).round() * TAU) / total } else { 0.0 };
        self.turns.iter_mut().for_each(|turn| *turn -= slip * turn.abs());
        slip.abs()
    }
}

/// The angle at each frame that turns `ahead` along the drags on both sides of it. At rest it stays as it was.
fn steering(ahead: DVec3, drags: &[DVec3], looping: bool) -> Vec<f64> {
    /// In metres. Less is rounding.
    const STILL: f64 = 1e-7;
    let left = DVec3::Y.cross(ahead);
    let mut last = 0.0;
    let angle = |frame: usize| {
        let wrapped = |gap: usize| drags.get(gap).copied().filter(|_| looping);
        let before = frame.checked_sub(1).map(|gap| drags[gap]).or(wrapped(drags.len() - 1)).unwrap_or_default();
        let after = drags.get(frame).copied().or(wrapped(0)).unwrap_or_default();
        let along = (before * before.dot(after).signum() + after).with_y(0.0);
        (along.length() > STILL).then(|| {
            // A wheel rolls as well backward, so of the two ways to point it takes the nearer.
            let angle = libm::atan2(along.dot(left), along.dot(ahead));
            last = angle - ((angle - last) / PI).round() * PI;
            last
        })
    };
    hold((0..=drags.len()).map(angle).collect(), 0.0)
}
