//! How a body gives and follows through as it travels.

use super::{Amounts, BlockKind, Measure, Naming, PropertySchema, Referent, Type, block, optional, preset, required};

const PORTION: Type = Type::Number(Measure::FACTOR, Amounts::From(0.0, 1.0));

pub(super) const BEND: PropertySchema = preset(
    "bend",
    Type::Number(Measure::FACTOR, Amounts::From(0.0, 2.0)),
    "100%",
    "How far a lying body bends to its path and the ground, and an upright one leads into turns with its head.",
);

pub(super) const LEAN: PropertySchema = optional(
    "lean",
    Type::Number(Measure::FACTOR, Amounts::From(-2.0, 2.0)),
    "How far it leans into its turns. At 100% it is balanced, and below 0 it rolls outward, as a car does.",
);

pub(super) static SLITHER: BlockKind = BlockKind {
    once: true,
    properties: &[
        optional("wavelength", Type::SIZE, "From crest to crest, along the path. By default it suits the body."),
        optional("width", Type::CLEARANCE, "Of the track, from side to side. By default, a third of the wavelength."),
    ],
    ..block("slither", "The body winds, and every part of it passes over the same track on the ground.")
};

pub(super) static SWIM: BlockKind = BlockKind {
    once: true,
    properties: &[
        optional("wavelength", Type::SIZE, "From crest to crest. By default, the body's length, or less for an eel."),
        optional("width", Type::CLEARANCE, "Of the tail's sweep. By default, a fifth of the wavelength."),
    ],
    ..block(
        "swim",
        "A wave that grows toward the tail beats with the speed. The body pitches and banks along a path of triples.",
    )
};

pub(super) static HITCH: BlockKind = BlockKind {
    naming: Naming::Bone,
    once: true,
    properties: &[
        required("to", Type::Name(Referent::Block(&["actor"])), "The actor that tows it, which may be a trailer too."),
        required("bone", Type::BONE, "The bone of that actor that it hangs from."),
    ],
    ..block("hitch", "The actor is towed by this bone, in place of a path. Its wheels roll their own tracks.")
};

pub(super) static SPRING: BlockKind = BlockKind {
    naming: Naming::Bone,
    mirrors: true,
    properties: &[
        optional(
            "lag",
            Type::Number(Measure::TIME, Amounts::From(0.001, 100.0)),
            "How long its tip takes to catch up: a quarter of a swing. By default it suits the length.",
        ),
        preset("damping", PORTION, "30%", "At 0% it rings for ever, and at 100% it never overshoots."),
        preset("gravity", PORTION, "0%", "How far it droops. At 100% it hangs straight down."),
    ],
    ..block(
        "spring",
        "A bone and those below it, or a chain, trail, overshoot and settle on top of their other motion.",
    )
};
