//! Directing an actor: the steps of a `do`, and notes on single moments.

use glam::{DVec2, DVec3};

use super::{Name, Origin, Play};

/// A `do` block. Each action begins when the one before it ends.
#[derive(Clone, Debug)]
pub struct Script {
    /// The block.
    pub origin: Origin,
    /// In order.
    pub actions: Vec<Action>,
}

/// One step of a `do`.
#[derive(Clone, Debug)]
pub struct Action {
    /// The block.
    pub origin: Origin,
    /// What is done.
    pub deed: Deed,
}

/// What an action does.
#[derive(Clone, Debug)]
pub enum Deed {
    /// Travels.
    Go(Go),
    /// Steps round to the left by this angle.
    TurnBy(f64),
    /// Steps round to face something.
    TurnTo(Target),
    /// Rests for this long.
    Wait(f64),
    /// Rests until this time.
    WaitUntil(f64),
    /// Plays a whole clip. Its `at` means nothing.
    Play(Play),
    /// Leaves the ground.
    Jump(Jump),
    /// Looks at something from now on, or ahead again.
    Look(Option<Target>),
    /// Puts out a hand.
    Reach(Reach),
}

impl Deed {
    /// The word that it is written with.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Go(_) => "go",
            Self::TurnBy(_) | Self::TurnTo(_) => "turn",
            Self::Wait(_) | Self::WaitUntil(_) => "wait",
            Self::Play(_) => "play",
            Self::Jump(_) => "jump",
            Self::Look(_) => "look",
            Self::Reach(Reach { purpose: Purpose::Touch(_), .. }) => "reach",
            Self::Reach(Reach { purpose: Purpose::Grab(_), .. }) => "grab",
            Self::Reach(Reach { purpose: Purpose::Drop(..), .. }) => "drop",
        }
    }
}

/// Something to go to, to face or to look at.
#[derive(Clone, Debug)]
pub enum Target {
    /// A fixed place.
    Point(Point),
    /// A prop or an actor of the same shot.
    Named(Name),
}

/// A place that was written as a pair or as a triple.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// On the ground, its y is 0.
    pub at: DVec3,
    /// Whether it was a pair.
    pub grounded: bool,
}

/// A `go`.
#[derive(Clone, Debug)]
pub struct Go {
    /// Where to.
    pub goal: Goal,
    /// In metres a second; by default the actor's own.
    pub speed: Option<f64>,
}

/// Where a `go` leads.
#[derive(Clone, Debug)]
pub enum Goal {
    /// Onto a point, or up to a prop or an actor.
    To(Target),
    /// To the start of one of [`Spec::paths`](super::Spec::paths), and along it.
    Along(usize),
}

/// A `jump`.
#[derive(Clone, Debug)]
pub struct Jump {
    /// By default on the spot or, on the move, as far as its pace carries it.
    pub to: Option<Point>,
    /// Of the top of its flight, above the higher of its ends.
    pub height: Option<f64>,
    /// The factor on its height at the hardest moment.
    pub squash: Option<f64>,
}

/// A `reach`, a `grab` or a `drop`.
#[derive(Clone, Debug)]
pub struct Reach {
    /// What the hand does at the middle of the time.
    pub purpose: Purpose,
    /// By default the nearer one that is free, or the one that holds the prop.
    pub hand: Option<WhichHand>,
    /// Out and back.
    pub time: f64,
}

/// Why a hand is put out.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// To touch something.
    Touch(Target),
    /// To take this prop.
    Grab(Name),
    /// To put down a prop, by default the latest, at a place, by default on the ground ahead.
    Drop(Option<Name>, Option<Point>),
}

/// One of two hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhichHand {
    /// On +X.
    Left,
    /// On -X.
    Right,
}

/// A `look` of an actor, and not of its `do`.
#[derive(Clone, Debug)]
pub struct Look {
    /// The block.
    pub origin: Origin,
    /// None is ahead.
    pub at: Option<Target>,
    /// When it begins to turn.
    pub from: f64,
    /// When it begins to turn back.
    pub until: Option<f64>,
}

/// One plant that is moved by hand.
#[derive(Clone, Debug)]
pub struct Footstep {
    /// The leg, or its foot or its hip.
    pub foot: Name,
    /// A time in or near the plant.
    pub near: f64,
    /// In the world, as `(x, z)`.
    pub place: DVec2,
    /// Whether `place` is an offset from where the plant would be.
    pub is_offset: bool,
}
