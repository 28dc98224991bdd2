//! A rig and how it moves. Curves run over the shot's time unless they say otherwise.

use glam::DVec3;

use super::{Curve, Deed, Footstep, Jump, Look, Name, Script, Spring, SquashBy};
use super::{Hitch, Lean, Origin, Undulation};

/// One animated copy of a rig. It has cycles, a step or a bounce, or none of them.
#[derive(Clone, Debug)]
pub struct Actor {
    /// The name of its top node.
    pub name: Name,
    /// An index into [`Spec::rigs`](super::Spec::rigs).
    pub rig: usize,
    /// Put before its bones' names.
    pub prefix: String,
    /// A bone to carry the travel instead of the top node.
    pub root: Option<Name>,
    /// Where it goes.
    pub place: Place,
    /// The distance along the path at which it begins.
    pub start: Extent,
    /// An offset to the path's left.
    pub side: Option<Curve<f64>>,
    /// How fast it goes. By default on a path: its first cycle's own speed, else 1 m/s.
    pub pace: Option<Pace>,
    /// The time over which a speed starts from rest, and brakes for the path's end.
    pub ease: Option<f64>,
    /// An angle to the left of the path's direction.
    pub facing: Option<Curve<f64>>,
    /// With no path, how fast it turns to the left, in radians a second.
    pub turning: Option<Curve<f64>>,
    /// With no path, the way that it goes, to the left of the way that it faces.
    pub heading: Option<Curve<f64>>,
    /// What it does, in place of a path and a pace.
    pub script: Option<Script>,
    /// What it looks at, and when.
    pub looks: Vec<Look>,
    /// Plants that are moved by hand.
    pub footsteps: Vec<Footstep>,
    /// The radius within which it keeps others out.
    pub avoid: Option<f64>,
    /// Whether the travel is taken out at the end.
    pub in_place: bool,
    /// Clips played by distance.
    pub cycles: Vec<Cycle>,
    /// The clip that plays at rest.
    pub idle: Option<Name>,
    /// Walking with no clip.
    pub step: Option<Step>,
    /// Bouncing.
    pub bounce: Option<Bounce>,
    /// Slithering or swimming.
    pub undulation: Option<Undulation>,
    /// What tows it, in place of a path.
    pub hitch: Option<Hitch>,
    /// Leaning into turns.
    pub lean: Option<Lean>,
    /// A factor on how far its body bends to its way.
    pub bend: f64,
    /// Bones that roll.
    pub wheels: Vec<Wheel>,
    /// Clips played once.
    pub plays: Vec<Play>,
    /// Offsets on top of other motion.
    pub animate: Vec<Animate>,
    /// Bones and chains that change length.
    pub stretches: Vec<Stretch>,
    /// Bones that follow through.
    pub springs: Vec<Spring>,
    /// The slide that a check allows.
    pub expect_slide: Option<f64>,
    /// The sinking that a check allows.
    pub expect_sink: Option<f64>,
}

impl Actor {
    /// Whether its whole body may squash, for which its rig must be readied.
    pub(crate) fn squashes(&self) -> bool {
        self.bounce.is_some() || self.deeds().any(|deed| matches!(deed, Deed::Jump(Jump { squash: Some(_), .. })))
    }

    /// What its `do` has it do, in order.
    pub(crate) fn deeds(&self) -> impl Iterator<Item = &Deed> {
        self.script.iter().flat_map(|script| &script.actions).map(|action| &action.deed)
    }

    /// The plays that may carry it, with their numbers: among the actions of its `do` or, with none, among its own.
    pub(crate) fn cued_plays(&self) -> impl Iterator<Item = (usize, &Play)> {
        let deeds = self.deeds().enumerate();
        let cued =
            deeds.filter_map(|(number, deed)| if let Deed::Play(play) = deed { Some((number, play)) } else { None });
        cued.chain(self.plays.iter().enumerate().filter(|_| self.script.is_none()))
    }
}

/// Where an actor goes.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// Along one of [`Spec::paths`](super::Spec::paths).
    Path(usize),
    /// At a point, and along +Z from it if it has a pace.
    Point {
        /// On the ground, its y is 0.
        at: DVec3,
        /// Whether it was a pair.
        grounded: bool,
    },
}

/// How an actor's distance changes.
#[derive(Clone, Debug)]
pub enum Pace {
    /// In metres a second.
    Speed(Curve<f64>),
    /// From the actor's start.
    Distance(Curve<Extent>),
}

/// A distance along a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// In metres.
    Length(f64),
    /// A share of the path, where 1 is all of it.
    Share(f64),
}

/// A clip played by distance.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// The block.
    pub origin: Origin,
    /// May be left out when the rig has only one.
    pub clip: Option<Name>,
    /// The distance of one whole clip.
    pub stride: StrideSource,
    /// The time in the clip at which it begins.
    pub offset: f64,
    /// Whether feet are held still on the ground.
    pub plant: bool,
}

/// Where a cycle's stride comes from.
#[derive(Clone, Debug)]
pub enum StrideSource {
    /// From root motion, or from the feet.
    Measured,
    /// It is this long; negative for a clip that walks backward.
    Given(f64),
    /// From this bone's travel along this unit axis of its own.
    Bone(Name, DVec3),
}

/// Walking with no clip. What is not given comes from the legs' length and the speed.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The block.
    pub origin: Origin,
    /// The order of footfalls.
    pub gait: Gait,
    /// From a footprint to the same foot's next.
    pub length: Option<Curve<f64>>,
    /// How high a foot lifts.
    pub height: Option<Curve<f64>>,
    /// The share of a cycle for which a foot is down.
    pub duty: Option<f64>,
    /// Progress over the ground, from 0 to 1 over a swing from 0 to 1.
    pub swing: Option<Curve<f64>>,
    /// The share of `height`, over a swing from 0 to 1.
    pub lift: Option<Curve<f64>>,
    /// Each leg's touchdown as a share of the cycle, in place of the gait's.
    pub phases: Vec<(Name, f64)>,
    /// A factor on the body's rise and fall.
    pub bob: Option<f64>,
    /// A factor on the body's sway and twist.
    pub sway: Option<f64>,
    /// A factor on the body's tilt with the ground and its lean into turns.
    pub tilt: Option<f64>,
}

/// An order of footfalls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gait {
    /// Picked by leg count and speed.
    #[default]
    Auto,
    /// No clock: a foot steps when it has drifted far enough.
    Reactive,
    /// Evenly spaced, hind before fore on each side.
    Walk,
    /// With a flight phase.
    Run,
    /// Diagonal pairs.
    Trot,
    /// One side, then the other.
    Pace,
    /// Three beats.
    Canter,
    /// Four beats and a flight.
    Gallop,
    /// Hind legs together, then fore legs.
    Bound,
    /// Two alternating sets.
    Tripod,
    /// Back to front, the sides half a cycle apart.
    Ripple,
    /// One leg at a time.
    Wave,
}

/// Falling and rebounding.
#[derive(Clone, Debug)]
pub struct Bounce {
    /// The block.
    pub origin: Origin,
    /// Of the underside at the start.
    pub height: f64,
    /// The share of its speed that a rebound keeps.
    pub restitution: f64,
    /// The share of its diameter at its hardest impact.
    pub squash: f64,
    /// The factor on its diameter at its fastest.
    pub stretch: f64,
    /// How long an impact lasts.
    pub contact: f64,
    /// Whether it spins as it travels. By default a ball does, and a character does not.
    pub roll: Option<bool>,
}

/// A bone that rolls its own track.
#[derive(Clone, Debug)]
pub struct Wheel {
    /// The hub.
    pub bone: Name,
    /// By default, the hub's height at rest.
    pub radius: Option<f64>,
    /// A unit axis of the rig at rest.
    pub axle: DVec3,
    /// Whether it points along its track.
    pub steer: bool,
}

/// A clip played once.
#[derive(Clone, Debug)]
pub struct Play {
    /// The clip.
    pub clip: Name,
    /// When it begins.
    pub at: f64,
    /// How long it takes to come in, and to go out.
    pub fade: f64,
    /// The top of the bones that it moves; by default all.
    pub only: Option<Name>,
    /// Whether the feet of a clip that has the whole body are held still on the ground.
    pub plant: bool,
}

/// Offsets of one bone, in the rig's axes at rest.
#[derive(Clone, Debug)]
pub struct Animate {
    /// The bone.
    pub bone: Name,
    /// Added to its place.
    pub translation: Option<Curve<DVec3>>,
    /// Angles about X, then Y, then Z.
    pub turn: Option<Curve<DVec3>>,
    /// Factors.
    pub scale: Option<Curve<DVec3>>,
}

/// A change of length at constant volume.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// A bone, or a chain.
    pub bone: Name,
    /// The factor on its length.
    pub by: Curve<f64>,
    /// How it is keyed.
    pub squash_by: SquashBy,
}
