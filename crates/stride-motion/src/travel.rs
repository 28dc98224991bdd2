//! Travel: where an actor's top node is at each frame.

use glam::{DAffine3, DQuat, DVec3};

/// The motion of an actor's top node through a clip. A player draws straight lines between its frames.
#[derive(Clone, Debug)]
pub struct Travel {
    /// Frames a second.
    pub fps: f64,
    /// Whether the motion goes on from its end as it did from its start.
    pub looping: bool,
    /// Whether it keeps to the ground, and is not free in space.
    pub grounded: bool,
    /// At least two: the clip's start, and the end of each frame.
    pub frames: Vec<Spot>,
}

/// The top node at one moment. It is always upright.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// Along the path from the actor's `start`, without a stride bone's lurch. It falls as the actor backs up.
    pub distance: f64,
    /// In the world. On the ground, its height is smoothed over steps.
    pub position: DVec3,
    /// About +Y, to the left of +Z, with `facing`. It never jumps by a whole turn.
    pub heading: f64,
}

impl Spot {
    /// Of the top node.
    pub fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.heading)
    }

    /// From the top node's space to the world.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation(), self.position)
    }

    /// Where a move that is given from the origin leads, when it is made from here.
    pub fn then(&self, moved: &Self) -> Self {
        let position = self.position + self.rotation() * moved.position;
        Self { distance: self.distance + moved.distance, position, heading: self.heading + moved.heading }
    }

    /// The move that leads from here to another spot, given from the origin.
    pub fn until(&self, other: &Self) -> Self {
        let position = self.rotation().inverse() * (other.position - self.position);
        Self { distance: other.distance - self.distance, position, heading: other.heading - self.heading }
    }
}

impl Travel {
    /// That of poses which carry their own travel, as a take's do: the top node stays on the origin.
    pub fn none(fps: f64, poses: usize) -> Self {
        Self { fps, looping: false, grounded: true, frames: vec![Spot::default(); poses.max(2)] }
    }

    /// The time of a frame.
    pub fn time(&self, frame: usize) -> f64 {
        frame as f64 / self.fps
    }

    /// The time of the last frame.
    pub fn duration(&self) -> f64 {
        self.time(self.frames.len() - 1)
    }

    /// Between frames, as a player shows it; constant beyond the clip's ends.
    pub fn at(&self, time: f64) -> Spot {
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
