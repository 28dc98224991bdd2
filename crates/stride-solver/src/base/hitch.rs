//! An actor that is towed: its travel comes from its tug's motion, and its body hangs from the hitch.

use std::sync::OnceLock;

use glam::{DQuat, DVec3};
use stride_motion::space::Placement;
use stride_motion::travel::Travel;
use stride_scene::Pose;

use super::{Staging, wheels};
use crate::rig::Rig;
use crate::travel::{settle, towed};
use crate::{Problem, spec};

/// A shorter drawbar, in metres, gives a trailer no way to point.
const SHORTEST: f64 = 1e-3;
/// A trailer's wheels pass under what is this much higher than they are, in metres.
const HEADROOM: f64 = 0.5;

/// An actor's hitch, with its names looked up.
pub(crate) struct Hitch {
    /// In the rig at rest: the joint that it is towed by, and the point that runs along the ground.
    eye: DVec3,
    anchor: DVec3,
    /// Where the tug holds the eye at each frame, in the world, once that is known.
    balls: OnceLock<Vec<DVec3>>,
}

/// A hitch at one frame.
#[derive(Clone, Copy)]
pub(super) struct Coupling {
    /// In the rig's space.
    pub(super) eye: DVec3,
    /// Where that is in the world.
    pub(super) ball: DVec3,
}

impl Hitch {
    /// One that `walks` is only led, so its body stays over its top node.
    pub(super) fn new(rig: &Rig, actor: &spec::Actor, hitch: &spec::Hitch, walks: bool) -> Result<Self, Problem> {
        let eye = Pose::rest(&rig.scene).world_of(&rig.scene, rig.bone(&hitch.eye)?).translation;
        let middle = rig.bounds.filter(|_| !walks).map_or(DVec3::ZERO, |bounds| bounds.center().with_y(bounds.min.y));
        let anchor = wheels::anchor(rig, actor).unwrap_or(middle);
        if eye.z - anchor.z < SHORTEST {
            let part = if actor.wheels.is_empty() { "middle" } else { "unsteered wheels" };
            let message = format!("'{}' is not ahead of the {part} of '{}'", hitch.eye.text, actor.name.text);
            let hint = "a trailer faces +z, with its hitch at the front; `forward:` turns an imported rig";
            return Err(Problem::error(hitch.eye.origin, message).hint(hint));
        }
        Ok(Self { eye, anchor, balls: OnceLock::new() })
    }

    /// Its travel behind a tug that holds it at these places, as if the ground were level.
    pub(crate) fn travel(&self, tug: &Travel, balls: &[DVec3]) -> Travel {
        towed(tug, balls, (self.eye - self.anchor).with_y(0.0))
    }

    /// Hangs it from these places, and gives its travel over the real ground. `tug` has the trailer's rig and actor,
    /// and the tug's travel.
    pub(crate) fn couple(&self, tug: &Staging, balls: Vec<DVec3>) -> Travel {
        let settled = |balls: &[DVec3]| {
            let mut travel = self.travel(tug.travel, balls);
            settle(&mut travel, &[], tug.ground, tug.travel.frames[0].position.y, HEADROOM);
            travel
        };
        let mut travel = settled(&balls);
        // A hitch is above the wheels, so it swings aside as they roll. They must not follow that.
        let couplings = balls.iter().map(|&ball| Coupling { eye: self.eye, ball });
        if let Some(anchors) = wheels::anchors(&Staging { travel: &travel, ..*tug }, couplings) {
            let drawbar = (self.eye - self.anchor).with_y(0.0);
            let level = anchors.iter().zip(&travel.frames).map(|(anchor, spot)| anchor + spot.rotation() * drawbar);
            travel = settled(&level.collect::<Vec<_>>());
        }
        self.balls.get_or_init(|| balls);
        travel
    }

    pub(super) fn coupling(&self, frame: usize) -> Option<Coupling> {
        Some(Coupling { eye: self.eye, ball: *self.balls.get()?.get(frame)? })
    }

    /// For a body with no wheels, as a sledge is: the moves that tip it from its top node up to the hitch.
    pub(super) fn drag(&self, travel: &Travel) -> Vec<Placement> {
        let balls = self.balls.get().into_iter().flatten().zip(&travel.frames);
        let tip = |ball: DVec3| {
            let rotation = DQuat::from_rotation_arc((self.eye - self.anchor).normalize(), ball.normalize_or(DVec3::Z));
            Placement { position: ball - rotation * self.eye, rotation }
        };
        balls.map(|(&ball, spot)| tip(spot.matrix().inverse().transform_point3(ball))).collect()
    }
}
