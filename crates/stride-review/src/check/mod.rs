//! Faults of motion, measured against defaults or an actor's own limits.

mod collisions;
mod jumps;
mod posture;
mod sentences;
#[cfg(test)]
mod tests;
mod volume;

use rayon::prelude::*;
use serde::Serialize;
use stride_scene::{Clip, Scene};

pub use self::collisions::Collision;
use crate::motion::{
    Actor, ActorMotion, AllowedLeg, Cast, FootMotion, MeasuredFloor, MeasuredPlant, Motion, Peak, WheelMotion,
};
use crate::player::Player;

/// The default limits of a foot, as shares of its leg's length.
const SLIDE: f64 = 0.01;
const BETWEEN_KEYS: f64 = 0.05;
const FOOT_SINK: f64 = 0.03;
const EXTENSION: f64 = 0.05;
/// Of a wheel: a share of its distance, and of its radius.
const SLIP: f64 = 0.02;
const WHEEL_SINK: f64 = 0.05;

/// What was measured in a scene, and what is wrong with it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Check {
    /// Each actor in each clip that moves it.
    pub actors: Vec<Measured>,
    /// Who passes through whom, or through a wall.
    pub collisions: Vec<Collision>,
    /// The worst of each kind for each foot, wheel or actor.
    pub faults: Vec<Fault>,
}

/// One actor in one clip.
#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    /// The clip's name.
    pub clip: String,
    /// The actor's name.
    pub actor: String,
    /// How far it goes in plan, in metres.
    pub travel: f64,
    /// Whether that travel had to be put back.
    pub in_place: bool,
    /// Its feet.
    pub feet: Vec<FootMotion>,
    /// Its wheels.
    pub wheels: Vec<WheelMotion>,
}

/// A measure that is over its limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    /// The clip's name.
    pub clip: String,
    /// The actor's name.
    pub actor: String,
    /// What and where.
    #[serde(flatten)]
    pub finding: Finding,
}

/// A measure of one node, beside its limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// What was measured.
    pub kind: Kind,
    /// The name of the foot, wheel or joint.
    pub node: String,
    /// When it is worst, in seconds.
    pub time: f64,
    /// In the kind's unit.
    pub value: f64,
    /// The most that is allowed.
    pub limit: f64,
    /// How many plants, or pops, are over the limit; otherwise 1.
    pub count: usize,
}

/// A kind of fault. Its unit is the metre unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A planted foot moves from frame to frame.
    Slide,
    /// A planted foot is still on its keys, but not between them.
    SlideBetweenKeys,
    /// A foot, a wheel or a ball is below the ground.
    Sink,
    /// A wheel rubs, as a share of its distance.
    Slip,
    /// A joint jumps from one frame to the next.
    Pop,
    /// A leg is longer than usual, by this share.
    OverExtension,
    /// A loop's last pose is not its first.
    Seam,
    /// A body that squashes changes its volume, by this share.
    Volume,
    /// A body that walks has no foot on the ground.
    Float,
    /// A joint is far from the one that it hangs from.
    Torn,
    /// A body walks on its side or its back. The unit is the radian from upright.
    Toppled,
    /// An actor that was to keep clear of others is inside one, which is the finding's node.
    Collision,
    /// Such an actor is inside a wall.
    ThroughWall,
}

impl Check {
    /// Measures some clips of a scene.
    pub fn of<'a>(scene: &Scene, clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        let (cast, mut check) = (Cast::of(scene), Self::default());
        for clip in clips {
            let (motion, looping) = (Motion::measure(scene, &cast, clip), clip.notes().looping);
            let examine = |moved: &ActorMotion| {
                let actor = &cast.actors[moved.actor];
                let player = &Player::new(&actor.excerpt.scene, Some(&moved.clip));
                Examination { player, motion: &motion, actor, moved, looping }.findings()
            };
            let findings: Vec<Vec<Finding>> = motion.actors.par_iter().map(examine).collect();
            let collisions = collisions::find(&clip.name, &cast, &motion);
            for (moved, findings) in motion.actors.into_iter().zip(findings) {
                let fault = |finding| Fault { clip: clip.name.clone(), actor: moved.name.clone(), finding };
                check.faults.extend(findings.into_iter().map(fault));
                let travel = moved.distance();
                let ActorMotion { name, in_place, feet, wheels, .. } = moved;
                check.actors.push(Measured { clip: clip.name.clone(), actor: name, travel, in_place, feet, wheels });
            }
            check.faults.extend(collisions.iter().filter_map(Collision::fault));
            check.collisions.extend(collisions);
        }
        check
    }
}

impl Finding {
    fn new(kind: Kind, node: &str, peak: Peak, limit: f64) -> Self {
        Self { kind, node: node.into(), time: peak.time, value: peak.value, limit, count: 1 }
    }
}

/// One actor in one clip, with its measurements.
struct Examination<'a> {
    player: &'a Player<'a>,
    motion: &'a Motion,
    actor: &'a Actor<'a>,
    moved: &'a ActorMotion,
    looping: bool,
}

impl Examination<'_> {
    fn findings(&self) -> Vec<Finding> {
        let feet = self.actor.legs.iter().zip(&self.moved.feet).flat_map(|(limb, foot)| self.foot(limb, foot));
        let wheels = self.moved.wheels.iter().flat_map(|wheel| self.wheel(wheel));
        let all = feet.chain(wheels).chain(self.pop()).chain(self.seam()).chain(self.posture()).chain(self.body());
        all.filter(|finding| finding.value > finding.limit).collect()
    }

    fn foot(&self, limb: &AllowedLeg, foot: &FootMotion) -> Vec<Finding> {
        let (length, expected) = (limb.leg.length, self.actor.note.as_ref().and_then(|note| note.slide));
        let worst_plant = |kind, measure: fn(&MeasuredPlant) -> f64, limit: f64| {
            let mut worst = Peak::default();
            foot.plants.iter().for_each(|plant| worst.raise(measure(plant), plant.start));
            let count = foot.plants.iter().filter(|plant| measure(plant) > limit).count();
            Finding { count, ..Finding::new(kind, &foot.name, worst, limit) }
        };
        let mut slide = worst_plant(Kind::Slide, |plant| plant.slide, expected.unwrap_or(SLIDE * length));
        if slide.count == 0 {
            let limit = expected.unwrap_or(BETWEEN_KEYS * length);
            slide = worst_plant(Kind::SlideBetweenKeys, |plant| plant.between_keys, limit);
        }
        let sink_limit = self.expected_sink().unwrap_or(FOOT_SINK * length + limb.rest_depth);
        let mut findings = vec![slide, Finding::new(Kind::Sink, &foot.name, foot.sink, sink_limit)];
        // An actor that squashes was told to, and may have been told to stretch a leg.
        if limb.stretch.is_some() || !self.keeps_volume() {
            let extension = if self.actor.note.is_some() { foot.extension } else { foot.planted_extension };
            let longer = Peak { value: extension.value - 1.0, ..extension };
            let limit = limb.stretch.unwrap_or(1.0) - 1.0 + EXTENSION;
            findings.push(Finding::new(Kind::OverExtension, &foot.name, longer, limit));
        }
        findings
    }

    fn wheel(&self, wheel: &WheelMotion) -> [Finding; 2] {
        let slip = Peak { value: wheel.slip / wheel.distance.max(wheel.radius), time: wheel.worst_time };
        let sink_limit = self.expected_sink().unwrap_or(WHEEL_SINK * wheel.radius);
        [
            Finding::new(Kind::Slip, &wheel.name, slip, SLIP),
            Finding::new(Kind::Sink, &wheel.name, wheel.sink, sink_limit),
        ]
    }

    fn expected_sink(&self) -> Option<f64> {
        self.actor.note.as_ref()?.sink
    }

    fn keeps_volume(&self) -> bool {
        self.actor.note.as_ref().is_some_and(|note| note.keeps_volume)
    }

    fn floor(&self) -> MeasuredFloor<'_> {
        MeasuredFloor::of(&self.motion.ground, self.actor)
    }
}
