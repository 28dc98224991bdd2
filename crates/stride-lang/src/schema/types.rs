//! What a property may be given.

use glam::DVec3;
use stride_solver::spec::{Gait, SquashBy, WhichHand};

use crate::units::Dimension;

/// A kind of value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Type {
    Number(Measure, Amounts),
    Whole(Amounts),
    /// A length, or a share of a path.
    Extent,
    Flag,
    Name(Referent),
    /// A list of names, or just one.
    Names(Referent),
    /// A name that may be empty.
    Text,
    File,
    Color,
    Gait,
    SquashBy,
    Hand,
    Axis,
    /// A level axis.
    Heading,
    /// Two lengths.
    Pair(Amounts),
    /// A pair whose length means nothing.
    Direction,
    /// A pair on the ground, or a triple in space.
    Point,
    /// A point, or the name of a prop or an actor.
    Target,
    /// A list of points, all of one kind.
    Points,
    Triple(Measure),
    /// A list of triples of lengths.
    Joints,
    /// One factor, or one for each axis.
    Scale,
    Shape,
    /// Of times.
    Range,
    /// A list of keys from a name to a share.
    Phases,
    /// A list of keys from a name to a name.
    BoneMap,
    /// A constant, or a curve over time.
    Timed(&'static Self),
    /// A curve from shares to shares.
    Profile,
}

/// What a name stands for, by which an editor completes it and finds where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Referent {
    /// A block with one of these keywords, at the top of a file or in a scene.
    Block(&'static [&'static str]),
    /// Of the rig that it is written in, or of its actor's. Beside the name of another actor, of that one's.
    Bone,
    /// Of that rig too.
    Clip,
    /// Of that rig too.
    Leg,
    /// A clip in the nearest `from` file.
    Take,
    /// A node in the nearest `from` file.
    Node,
}

pub(crate) const GAITS: &[(&str, Gait)] = &[
    ("auto", Gait::Auto),
    ("reactive", Gait::Reactive),
    ("walk", Gait::Walk),
    ("run", Gait::Run),
    ("trot", Gait::Trot),
    ("pace", Gait::Pace),
    ("canter", Gait::Canter),
    ("gallop", Gait::Gallop),
    ("bound", Gait::Bound),
    ("tripod", Gait::Tripod),
    ("ripple", Gait::Ripple),
    ("wave", Gait::Wave),
];
pub(crate) const SQUASHES: &[(&str, SquashBy)] = &[("scale", SquashBy::Scale), ("translation", SquashBy::Translation)];
pub(crate) const HANDS: &[(&str, WhichHand)] = &[("left", WhichHand::Left), ("right", WhichHand::Right)];
pub(crate) const AXES: &[(&str, DVec3)] = &[
    ("x", DVec3::X),
    ("y", DVec3::Y),
    ("z", DVec3::Z),
    ("-x", DVec3::NEG_X),
    ("-y", DVec3::NEG_Y),
    ("-z", DVec3::NEG_Z),
];
pub(crate) const HEADINGS: &[(&str, DVec3)] = &[AXES[0], AXES[2], AXES[3], AXES[5]];

impl Type {
    pub(super) const LENGTH: Self = Self::Number(Measure::LENGTH, Amounts::Any);
    pub(super) const SIZE: Self = Self::Number(Measure::LENGTH, Amounts::Positive);
    pub(super) const CLEARANCE: Self = Self::Number(Measure::LENGTH, Amounts::AtLeast(0.0));
    pub(super) const TIME: Self = Self::Number(Measure::TIME, Amounts::Any);
    pub(super) const DURATION: Self = Self::Number(Measure::TIME, Amounts::Positive);
    pub(super) const DELAY: Self = Self::Number(Measure::TIME, Amounts::AtLeast(0.0));
    pub(super) const FACTOR: Self = Self::Number(Measure::FACTOR, Amounts::Positive);
    pub(super) const AMOUNT: Self = Self::Number(Measure::FACTOR, Amounts::AtLeast(0.0));
    pub(super) const LENGTHENING: Self = Self::Number(Measure::SHARE, Amounts::AtLeast(1.0));
    pub(super) const RIG: Self = Self::Name(Referent::Block(&["rig"]));
    pub(super) const PATH: Self = Self::Name(Referent::Block(&["path"]));
    pub(super) const BONE: Self = Self::Name(Referent::Bone);
    pub(super) const CLIP: Self = Self::Name(Referent::Clip);

    /// What the names in it stand for, if it may hold any.
    pub(crate) fn referent(self) -> Option<Referent> {
        match self {
            Self::Name(referent) | Self::Names(referent) => Some(referent),
            Self::Phases => Some(Referent::Leg),
            Self::Target => Some(Referent::Block(&["actor", "prop"])),
            _ => None,
        }
    }

    /// The words that it is one of; none if it is not a keyword.
    pub(crate) fn keywords(self) -> Vec<&'static str> {
        fn words<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
            table.iter().map(|(word, _)| *word).collect()
        }
        match self {
            Self::Gait => words(GAITS),
            Self::SquashBy => words(SQUASHES),
            Self::Hand => words(HANDS),
            Self::Axis => words(AXES),
            Self::Heading => words(HEADINGS),
            _ => Vec::new(),
        }
    }

    /// Whether a bare word is itself here, and not a variable.
    pub(crate) fn takes_words(self) -> bool {
        self.referent().is_some() || matches!(self, Self::Text) || !self.keywords().is_empty()
    }

    /// What messages and the reference call it.
    pub(crate) fn noun(self) -> String {
        let noun = match self {
            Self::Number(measure, _) => return measure.noun(),
            Self::Timed(inner) => return format!("{}, or a curve over time", inner.noun()),
            Self::Triple(measure) if measure == Measure::ANGLE => "a triple of angles",
            Self::Gait | Self::SquashBy | Self::Hand | Self::Axis | Self::Heading => "a keyword",
            Self::Whole(_) => "a whole number",
            Self::Extent => "a length or a percentage",
            Self::Flag => "true or false",
            Self::Name(_) | Self::Text => "a name",
            Self::Names(_) => "a list of names",
            Self::File => "a file name",
            Self::Color => "a colour",
            Self::Pair(_) => "a pair of lengths",
            Self::Direction => "a pair of numbers",
            Self::Point => "a pair or a triple of lengths",
            Self::Target => "a point, or the name of a prop or an actor",
            Self::Points => "a list of pairs or of triples",
            Self::Triple(_) => "a triple of lengths",
            Self::Joints => "a list of triples",
            Self::Scale => "a factor or a triple of factors",
            Self::Shape => "a shape",
            Self::Range => "a range of times",
            Self::BoneMap => "a list of keys from a bone to a bone",
            Self::Phases => "a list of keys from a leg to a percentage",
            Self::Profile => "a curve from percentages to percentages",
        };
        noun.into()
    }

    /// A value of it, for a hint. Those whose noun says enough have none.
    pub(crate) fn example(self) -> Option<&'static str> {
        Some(match self {
            Self::Timed(inner) => return inner.example(),
            Self::Triple(measure) if measure == Measure::ANGLE => "(0, 90, 0)deg",
            Self::File => "\"fox.glb\"",
            Self::Color => "\"#cc4433\"",
            Self::Pair(_) | Self::Point | Self::Target => "(2, 3)m",
            Self::Direction => "(0, 1)",
            Self::Points => "[(0, 0), (3, 5)]m",
            Self::Triple(_) => "(0, 1, 0)m",
            Self::Joints => "[(0, 1, 0), (0, 0.5, 0.1), (0, 0, 0)]m",
            Self::Shape => "sphere(20cm)",
            Self::Range => "0s..1s",
            Self::BoneMap => "[\"Spine1\" -> \"chest\"]",
            Self::Phases => "[hind_l -> 0%, front_l -> 25%]",
            Self::Profile => "smooth(0% -> 0%, 30% -> 80%, 100% -> 100%)",
            _ => return None,
        })
    }
}

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Measure {
    pub(crate) dimension: Dimension,
    /// Whether it may be written with no unit.
    pub(crate) bare: bool,
    /// Whether it may be written with `%`.
    pub(crate) percent: bool,
}

impl Measure {
    pub(crate) const LENGTH: Self = Self::of(Dimension::LENGTH);
    pub(crate) const TIME: Self = Self::of(Dimension::TIME);
    pub(crate) const ANGLE: Self = Self::of(Dimension::ANGLE);
    pub(crate) const SPEED: Self = Self::of(Dimension::SPEED);
    pub(crate) const TURNING: Self = Self::of(Dimension::TURNING);
    pub(crate) const ACCELERATION: Self = Self::of(Dimension::ACCELERATION);
    pub(crate) const NUMBER: Self = Self { bare: true, ..Self::of(Dimension::NONE) };
    pub(crate) const SHARE: Self = Self { percent: true, ..Self::of(Dimension::NONE) };
    pub(crate) const FACTOR: Self = Self { bare: true, ..Self::SHARE };

    const fn of(dimension: Dimension) -> Self {
        Self { dimension, bare: false, percent: false }
    }

    pub(crate) fn noun(self) -> String {
        match self {
            Self::SHARE => "a percentage".into(),
            Self::FACTOR => "a factor".into(),
            _ => self.dimension.noun(),
        }
    }

    /// The unit that hints and bounds are given in.
    pub(crate) fn usual_unit(self) -> String {
        if self == Self::SHARE { "%".into() } else { self.dimension.usual_unit() }
    }

    fn show(self, amount: f64) -> String {
        let amount = match self {
            Self::SHARE => amount * 100.0,
            Self::ANGLE => amount.to_degrees(),
            _ => amount,
        };
        format!("{amount}{}", self.usual_unit())
    }
}

/// The amounts that make sense.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Amounts {
    Any,
    Positive,
    NotZero,
    AtLeast(f64),
    /// Both ends are allowed.
    From(f64, f64),
    /// Neither end is allowed.
    Between(f64, f64),
}

impl Amounts {
    pub(crate) fn allow(self, amount: f64) -> bool {
        match self {
            Self::Any => true,
            Self::Positive => amount > 0.0,
            Self::NotZero => amount != 0.0,
            Self::AtLeast(least) => amount >= least,
            Self::From(least, most) => (least..=most).contains(&amount),
            Self::Between(low, high) => low < amount && amount < high,
        }
    }

    /// What follows "must be"; empty for any amount.
    pub(crate) fn describe(self, measure: Measure) -> String {
        match self {
            Self::Any => String::new(),
            Self::Positive => "above 0".into(),
            Self::NotZero => "other than 0".into(),
            Self::AtLeast(least) => format!("at least {}", measure.show(least)),
            Self::From(least, most) => format!("from {} to {}", measure.show(least), measure.show(most)),
            Self::Between(low, high) => format!("above {} and below {}", measure.show(low), measure.show(high)),
        }
    }
}
