//! Units and the dimensions that they measure.

use std::f64::consts::{PI, TAU};

use stride_host::nearest;

/// One unit. Its size is a fraction, so that `16cm` and `0.16m` are the very same number.
#[derive(Debug, PartialEq)]
pub(crate) struct Unit {
    pub(crate) name: &'static str,
    /// Other spellings, which the formatter replaces.
    pub(crate) aliases: &'static [&'static str],
    /// Words that people try, which get a hint.
    words: &'static [&'static str],
    pub(crate) dimension: Dimension,
    size: (f64, f64),
}

/// Every unit.
pub(crate) static UNITS: [Unit; 19] = [
    unit("mm", Dimension::LENGTH, (1.0, 1000.0), &["millimetre", "millimeter"]),
    unit("cm", Dimension::LENGTH, (1.0, 100.0), &["centimetre", "centimeter"]),
    unit("m", Dimension::LENGTH, (1.0, 1.0), &["metre", "meter"]),
    unit("km", Dimension::LENGTH, (1000.0, 1.0), &["kilometre", "kilometer"]),
    unit("in", Dimension::LENGTH, (254.0, 10_000.0), &["inch", "inches"]),
    unit("ft", Dimension::LENGTH, (3048.0, 10_000.0), &["foot", "feet"]),
    unit("ms", Dimension::TIME, (1.0, 1000.0), &["msec", "millisecond"]),
    unit("s", Dimension::TIME, (1.0, 1.0), &["sec", "second"]),
    unit("min", Dimension::TIME, (60.0, 1.0), &["minute"]),
    unit("f", Dimension::TIME, (1.0, 1.0), &["fr", "frame"]),
    Unit { aliases: &["°", "º", "˚"], ..unit("deg", Dimension::ANGLE, (PI, 180.0), &["d", "degree"]) },
    unit("rad", Dimension::ANGLE, (1.0, 1.0), &["radian"]),
    unit("turn", Dimension::ANGLE, (TAU, 1.0), &["rev", "revolution"]),
    unit("m/s", Dimension::SPEED, (1.0, 1.0), &["mps"]),
    unit("km/h", Dimension::SPEED, (1000.0, 3600.0), &["kph", "kmh", "kmph"]),
    unit("mph", Dimension::SPEED, (1_609_344.0, 3_600_000.0), &[]),
    Unit { aliases: &["°/s"], ..unit("deg/s", Dimension::TURNING, (PI, 180.0), &["dps"]) },
    Unit { aliases: &["m/s²", "m/s^2"], ..unit("m/s2", Dimension::ACCELERATION, (1.0, 1.0), &[]) },
    unit("%", Dimension::NONE, (1.0, 100.0), &["percent", "pct"]),
];

const fn unit(name: &'static str, dimension: Dimension, size: (f64, f64), words: &'static [&'static str]) -> Unit {
    Unit { name, aliases: &[], words, dimension, size }
}

impl Unit {
    /// An amount of this unit in metres, seconds and radians, where a second has `fps` frames.
    pub(crate) fn convert(&self, amount: f64, fps: f64) -> f64 {
        if self.is_frames() { amount / fps } else { amount * self.size.0 / self.size.1 }
    }

    pub(crate) fn is_frames(&self) -> bool {
        self.name == "f"
    }

    /// The unit that a word that is not one most likely means.
    pub(crate) fn meant_by(word: &str) -> Option<&'static str> {
        let word = word.to_lowercase();
        let spelled_out =
            UNITS.iter().find(|unit| nearest(&word, unit.words.iter().copied()).is_some() && word.len() > 4);
        let singular = word.strip_suffix('s').unwrap_or(&word);
        let exact =
            UNITS.iter().find(|unit| unit.name == singular || unit.words.iter().any(|&w| w == word || w == singular));
        exact.or(spelled_out).map(|unit| unit.name)
    }
}

/// The powers of length, time and angle in a quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dimension([i8; 3]);

impl Dimension {
    pub(crate) const NONE: Self = Self([0, 0, 0]);
    pub(crate) const LENGTH: Self = Self([1, 0, 0]);
    pub(crate) const TIME: Self = Self([0, 1, 0]);
    pub(crate) const ANGLE: Self = Self([0, 0, 1]);
    pub(crate) const SPEED: Self = Self([1, -1, 0]);
    pub(crate) const TURNING: Self = Self([0, -1, 1]);
    pub(crate) const ACCELERATION: Self = Self([1, -2, 0]);

    /// That of a product, or with a `power` of -1, of a quotient.
    pub(crate) fn times(self, other: Self, power: i8) -> Self {
        Self([0, 1, 2].map(|i| self.0[i].saturating_add(other.0[i].saturating_mul(power))))
    }

    /// That of a square root, if there is one.
    pub(crate) fn root(self) -> Option<Self> {
        self.0.iter().all(|power| power % 2 == 0).then(|| Self(self.0.map(|power| power / 2)))
    }

    /// The unit that a hint offers.
    pub(crate) fn usual_unit(self) -> String {
        let part = |sign: i8| {
            let powers = self.0.iter().map(|power| power.saturating_mul(sign)).zip(["m", "s", "deg"]);
            let factor = |(power, name): (i8, &str)| if power == 1 { name.into() } else { format!("{name}{power}") };
            powers.filter(|&(power, _)| power > 0).map(factor).collect::<Vec<String>>().join("*")
        };
        match (part(1), part(-1)) {
            (above, below) if below.is_empty() => above,
            (above, below) if above.is_empty() => format!("1/{below}"),
            (above, below) => format!("{above}/{below}"),
        }
    }

    /// What a message calls a quantity of it.
    pub(crate) fn noun(self) -> String {
        match self {
            Self::NONE => "a plain number".into(),
            Self::LENGTH => "a length".into(),
            Self::TIME => "a time".into(),
            Self::ANGLE => "an angle".into(),
            Self::SPEED => "a speed".into(),
            Self::TURNING => "a rate of turn".into(),
            Self::ACCELERATION => "an acceleration".into(),
            _ => format!("a quantity in {}", self.usual_unit()),
        }
    }

    /// The names of its units.
    pub(crate) fn units(self) -> Vec<&'static str> {
        UNITS.iter().filter(|unit| unit.dimension == self).map(|unit| unit.name).collect()
    }
}
