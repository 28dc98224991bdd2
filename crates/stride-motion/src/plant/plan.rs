//! The footfall plan: what cycles and stepping both hand to the planter.

use std::ops::Range;

use glam::{DQuat, DVec2, DVec3};

/// Where a foot's joint is, and how the foot is turned. A pointed leg has no foot to turn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    pub(super) position: DVec3,
    pub(super) rotation: DQuat,
}

/// What one foot would do on level ground. It need not be quite still while it is down.
pub(super) struct FootPlan {
    /// For each frame, in the legs' own space.
    pub(super) free: Vec<Placement>,
    /// The frames in which it is down, in order and with gaps between.
    pub(super) contacts: Vec<Range<usize>>,
    /// The least height of the middle of a swing, in metres.
    pub(super) clearance: f64,
}

/// A contact and where it is meant to be in the world.
#[derive(Clone)]
pub(super) struct Footprint {
    pub(super) frames: Range<usize>,
    pub(super) plan: DVec2,
    pub(super) heading: f64,
}

/// Joins footprints that are less than `least` apart. A gait's clock never stops, so this is how a creature
/// comes to stand: its steps shrink until they are not worth taking.
pub(super) fn drop_needless_steps(prints: impl IntoIterator<Item = Footprint>, least: f64) -> Vec<Footprint> {
    const LEAST_TURN: f64 = 0.15;
    let mut kept: Vec<Footprint> = Vec::new();
    for print in prints {
        match kept.last_mut() {
            Some(held)
                if held.plan.distance(print.plan) < least && (held.heading - print.heading).abs() < LEAST_TURN =>
            {
                held.frames.end = print.frames.end;
            }
            _ => kept.push(print),
        }
    }
    kept
}

/// The angle of a rotation about +Y, whatever else it does.
pub(super) fn yaw_of(rotation: DQuat) -> f64 {
    2.0 * libm::atan2(rotation.y * rotation.w.signum(), rotation.w.abs())
}
