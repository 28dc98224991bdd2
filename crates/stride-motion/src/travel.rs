//! Travel: where an actor's top node is at each frame.

mod course;
mod drive;
mod height;

use glam::{DAffine3, DQuat, DVec3};

pub(crate) use course::Course;

/// The motion of an actor's top node through a take. A player draws straight lines between its frames.
pub(crate) struct Travel {
    pub(crate) fps: f64,
    pub(crate) looping: bool,
    /// Whether it keeps to the ground, and is not free in space.
    pub(crate) grounded: bool,
    /// At least two: the take's start, and the end of each frame.
    pub(crate) frames: Vec<Spot>,
}

/// The top node at one moment. It is always upright.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    /// Along the path from the actor's `start`, without a stride bone's lurch. It falls as the actor backs up.
    pub(crate) distance: f64,
    /// In the world. On the ground, its height is smoothed over steps.
    pub(crate) position: DVec3,
    /// About +Y, to the left of +Z, with `facing`. It never jumps by a whole turn.
    pub(crate) heading: f64,
}

impl Spot {
    pub(crate) fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.heading)
    }

    /// From the top node's space to the world.
    pub(crate) fn matrix(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation(), self.position)
    }
}

impl Travel {
    /// The time of a frame.
    pub(crate) fn time(&self, frame: usize) -> f64 {
        frame as f64 / self.fps
    }

    pub(crate) fn duration(&self) -> f64 {
        self.time(self.frames.len() - 1)
    }

    /// Between frames, as a player shows it; constant beyond the take's ends.
    pub(crate) fn at(&self, time: f64) -> Spot {
        let frame = (time * self.fps).clamp(0.0, (self.frames.len() - 1) as f64);
        let before = (frame as usize).min(self.frames.len() - 2);
        let (from, to, share) = (self.frames[before], self.frames[before + 1], frame - before as f64);
        Spot {
            distance: from.distance + (to.distance - from.distance) * share,
            position: from.position.lerp(to.position, share),
            heading: from.heading + (to.heading - from.heading) * share,
        }
    }
}
