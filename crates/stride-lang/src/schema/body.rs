//! How a body gives and follows through as it travels.

use super::{BlockKind, Bounds, Measure, Naming, Type, block, optional, preset};

const PORTION: Type = Type::Number(Measure::FACTOR, Bounds::From(0.0, 1.0));

pub(super) static SPRING: BlockKind = BlockKind {
    naming: Naming::Bone,
    mirrors: true,
    properties: &[
        optional(
            "lag",
            Type::Number(Measure::TIME, Bounds::From(0.001, 100.0)),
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
