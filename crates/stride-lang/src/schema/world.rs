//! Scenes, the ground and paths.

use std::f64::consts::FRAC_PI_2;

use super::actor::ACTOR;
use super::shot::{CAMERA, PROP};
use super::{Amounts, BlockKind, Measure, Naming, Referent, Rule, Type, block, optional, preset, required};

pub(crate) static SCENE: BlockKind = BlockKind {
    naming: Naming::Optional,
    properties: &[
        preset("fps", Type::Number(Measure::NUMBER, Amounts::From(1.0, 10_000.0)), "30", "Frames in a second."),
        optional(
            "duration",
            Type::DURATION,
            "By default, until the last actor has reached its path's end, come to rest or passed its last key. If nothing ends, one stride, or else 1s.",
        ),
        preset(
            "loop",
            Type::Flag,
            "false",
            "Fits whole strides, so that the last pose is the first again but for the travel.",
        ),
        preset("gravity", Type::Number(Measure::ACCELERATION, Amounts::Positive), "9.81m/s2", "For bounces and gaits."),
    ],
    blocks: &[&ACTOR, &PROP, &CAMERA, &GROUND],
    ..block(
        "scene",
        "One clip of the output, named after the file unless it has a name. It has its own actors, props and cameras, and all those outside any scene. Its own ground replaces the file's, and is exported only if it is the only scene.",
    )
};

pub(super) static GROUND: BlockKind = BlockKind {
    once: true,
    properties: &[
        optional("size", Type::Pair(Amounts::Positive), "Centred on the origin. By default it covers all that moves."),
        preset("export", Type::Flag, "true", "Whether the output has it, as the node `ground`."),
        optional(
            "from",
            Type::File,
            "A model to stand on, or an 8- or 16-bit image of heights, which needs `size` and `height`. An image's right is +X and its bottom is +Z.",
        ),
        optional("nodes", Type::Names(Referent::Node), "The parts of the model to take. By default, all."),
        optional("height", Type::LENGTH, "The height of white in the image. Black is at 0."),
    ],
    blocks: &[&SLOPE, &HILLS, &STAIRS],
    rules: &[Rule::Needs("nodes", "from"), Rule::Needs("height", "from"), Rule::Apart(&["nodes"], &["height"])],
    ..block(
        "ground",
        "What actors stand on. The heights of its features add up. With no such block it is the plane y = 0, and is not exported.",
    )
};

static SLOPE: BlockKind = BlockKind {
    properties: &[
        required("angle", Type::Number(Measure::ANGLE, Amounts::Between(-FRAC_PI_2, FRAC_PI_2)), "From level."),
        preset("toward", Type::Direction, "(0, 1)", "The way that it rises."),
    ],
    ..block("slope", "A tilted plane through the origin.")
};

static HILLS: BlockKind = BlockKind {
    properties: &[
        required("height", Type::CLEARANCE, "From the lowest point to the highest."),
        required("wavelength", Type::SIZE, "Roughly from one crest to the next."),
        preset("seed", Type::Whole(Amounts::Any), "0", "Picks the landscape."),
    ],
    ..block("hills", "Smooth noise.")
};

static STAIRS: BlockKind = BlockKind {
    properties: &[
        required("at", Type::Pair(Amounts::Any), "The foot of the first riser."),
        preset("toward", Type::Direction, "(0, 1)", "The way that the flight runs."),
        required("count", Type::Whole(Amounts::From(1.0, 100_000.0)), "The number of risers."),
        required("rise", Type::LENGTH, "The height of one step. A negative one leads down."),
        required("run", Type::SIZE, "The depth of one tread."),
        optional("width", Type::SIZE, "By default, that of the whole ground."),
    ],
    ..block("stairs", "A flight with upright risers, and a landing after it.")
};

pub(super) static PATH: BlockKind = BlockKind {
    naming: Naming::Own,
    properties: &[
        optional("through", Type::Points, "The points of a smooth curve (centripetal Catmull-Rom)."),
        optional(
            "from",
            Type::File,
            "A file with a curve in it: lines or loose edges, a NURBS curve, a node's children in order, or a moving node's track.",
        ),
        optional("node", Type::Name(Referent::Node), "The curve. It may be left out when the file has only one."),
        preset("free", Type::Flag, "false", "Whether the curve keeps its own heights, and does not lie on the ground."),
        optional(
            "corners",
            Type::CLEARANCE,
            "Joins the points by straight lines instead, with corners rounded to this radius.",
        ),
        preset("closed", Type::Flag, "false", "Whether the last point joins the first."),
        optional(
            "level",
            Type::LENGTH,
            "On a ground of several storeys, an actor starts on the one nearest this height: by default 0m, or that of a curve from a file.",
        ),
    ],
    blocks: &[&CIRCLE],
    rules: &[
        Rule::AnyOf(&["through", "circle", "from"]),
        Rule::Apart(&["circle"], &["through", "corners", "from"]),
        Rule::Apart(&["through"], &["from"]),
        Rule::Needs("node", "from"),
        Rule::Needs("free", "from"),
    ],
    ..block(
        "path",
        "A line for actors and cameras to follow. Pairs lie on the ground and are measured from above, so a change of ground never changes the timing. Triples are free in space.",
    )
};

static CIRCLE: BlockKind = BlockKind {
    once: true,
    properties: &[
        preset("center", Type::Point, "(0, 0)m", "Its middle."),
        required("radius", Type::SIZE, "From the middle to the path."),
    ],
    ..block("circle", "A closed path that starts on its +X side and turns left.")
};
