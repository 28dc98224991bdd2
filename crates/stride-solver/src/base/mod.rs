//! Base motions, which cover ground: cycles and gaits, bounces and wheels. They make the timeline that later phases
//! change.

mod bounce;
pub(crate) mod legs;
mod road;
mod staging;
mod wheels;

use glam::DVec3;
use stride_motion::space::Placement;
use stride_scene::notes::WheelNote;
use stride_scene::{NodeId, Pose};

use self::legs::{Repertoires, Walk, Walker};
pub(crate) use self::staging::Staging;
use crate::rig::Rig;
use crate::rig::ball::Squash;
use crate::{Problem, spec};

/// How one actor covers ground.
pub(crate) struct Base<'a> {
    rig: &'a Rig,
    actor: &'a spec::Actor,
    pub(crate) walker: Option<Walker>,
}

/// An actor's motion while it is being made.
#[derive(Default)]
pub(crate) struct Timeline {
    /// One of the rig's scene for each of the travel's frames, in the space of the top node.
    pub(crate) poses: Vec<Pose>,
    pub(crate) spins: Vec<Spin>,
    /// For each pose of a ball that bounces, in the rig's axes.
    pub(crate) squashes: Vec<Squash>,
    /// For each pose or for none, a move of the whole rig that comes after the layers, which would else undo it.
    pub(crate) carriage: Vec<Placement>,
    /// For each pose or for none, the factor on the whole rig's height, about its feet and at constant volume.
    pub(crate) statures: Vec<f64>,
    pub(crate) wheels: Vec<(NodeId, WheelNote)>,
    /// The plan of contacts, until it has been planted.
    pub(crate) walk: Option<Walk>,
}

/// How a node gets from each pose to the next. Poses alone cannot tell a turn of 200 degrees from one of -160, so
/// where the turn is large the output has keys between frames.
pub(crate) struct Spin {
    pub(crate) node: NodeId,
    /// For each gap between frames, an axis in the node's own space times an angle of any size.
    pub(crate) turns: Vec<DVec3>,
}

impl<'a> Base<'a> {
    pub(crate) fn new(
        rig: &'a Rig,
        repertoires: &Repertoires,
        actor: &'a spec::Actor,
        problems: &mut Vec<Problem>,
    ) -> Self {
        Self { rig, actor, walker: Walker::new(rig, repertoires, actor, problems) }
    }

    /// When it is over, if it ends by itself.
    pub(crate) fn seconds(&self, shot: &spec::Shot) -> Option<f64> {
        bounce::seconds(self.actor.bounce.as_ref()?, shot)
    }

    /// How long one stride lasts at a steady speed, if it walks, or one turn of its wheels.
    pub(crate) fn stride_seconds(&self, speed: f64, shot: &spec::Shot) -> Option<f64> {
        let seconds = match &self.walker {
            Some(walker) => walker.loop_seconds(speed, shot.gravity),
            None => wheels::stride(self.rig, self.actor)? / speed,
        };
        seconds.is_normal().then_some(seconds.abs())
    }

    pub(crate) fn timeline(&self, staging: &Staging, problems: &mut Vec<Problem>) -> Timeline {
        let walk = self.walker.as_ref().map(|walker| walker.walk(staging));
        let at_rest = || vec![Pose::rest(&self.rig.scene); staging.travel.frames.len()];
        let poses = walk.as_ref().map_or_else(at_rest, |walk| walk.shown(self.rig));
        let mut timeline = Timeline { poses, walk, ..Timeline::default() };
        if let Some(bounce) = &self.actor.bounce {
            bounce::apply(staging, bounce, &mut timeline, problems);
        }
        wheels::roll(staging, &mut timeline, problems);
        timeline
    }
}
