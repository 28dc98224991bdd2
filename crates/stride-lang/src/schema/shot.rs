//! Directing: `do` and its steps, notes on single moments, props and cameras.

use super::actor::PLAY;
use super::{
    Amounts, BlockKind, Measure, Naming, PropertySchema, Referent, Rule, Type, block, optional, preset, required,
};

const PROP_NAME: Type = Type::Name(Referent::Block(&["prop"]));
const HAND: PropertySchema = optional("hand", Type::Hand, "By default the nearer one that is free.");
const GESTURE_TIME: PropertySchema =
    preset("time", Type::DURATION, "1.5s", "Out and back. The hand is there at the middle.");

pub(super) static DO: BlockKind = BlockKind {
    once: true,
    blocks: &[&GO, &TURN, &WAIT, &PLAY, &JUMP, &LOOK, &REACH, &GRAB, &DROP],
    ..block(
        "do",
        "What the actor does, in order. It begins at its `at`, facing +Z or its `facing`, and each step begins when the one before it ends. Legs with no cycle `step`.",
    )
};

static GO: BlockKind = BlockKind {
    properties: &[
        optional("to", Type::Target, "It ends on a point, and within reach of a prop or an actor."),
        optional("along", Type::PATH, "It goes to the path's start, and along it once."),
        optional(
            "speed",
            Type::Number(Measure::SPEED, Amounts::Positive),
            "By default its first cycle's own speed, or an easy walk, or with no legs 1m/s.",
        ),
    ],
    rules: &[Rule::AnyOf(&["to", "along"]), Rule::Apart(&["to"], &["along"])],
    ..block(
        "go",
        "Goes by a natural curve, round walls and up stairs. It turns first if it must, and stops at the end unless another `go` or a `jump` follows.",
    )
};

static TURN: BlockKind = BlockKind {
    properties: &[
        optional("by", Type::Number(Measure::ANGLE, Amounts::Any), "To the left."),
        optional("to", Type::Target, "What it is to face."),
    ],
    rules: &[Rule::AnyOf(&["by", "to"]), Rule::Apart(&["by"], &["to"])],
    ..block("turn", "Steps round on the spot.")
};

static WAIT: BlockKind = BlockKind {
    properties: &[
        optional("time", Type::DELAY, "How long."),
        optional("until", Type::DELAY, "A time in the scene. Being late for it is a warning."),
    ],
    rules: &[Rule::AnyOf(&["time", "until"]), Rule::Apart(&["time"], &["until"])],
    ..block("wait", "Rests.")
};

static JUMP: BlockKind = BlockKind {
    properties: &[
        optional("to", Type::Point, "By default on the spot or, after a `go`, as far as its pace carries it."),
        optional("height", Type::SIZE, "Above the higher of its ends. By default, enough to clear what is in the way."),
        optional(
            "squash",
            Type::Number(Measure::SHARE, Amounts::From(0.1, 1.0)),
            "Its height at the hardest moment, at constant volume, as in a cartoon.",
        ),
    ],
    ..block(
        "jump",
        "Crouches, flies as gravity has it, lands on all its feet and recovers, with no clip. Between two `go`s it keeps its pace.",
    )
};

pub(super) static LOOK: BlockKind = BlockKind {
    properties: &[
        optional("at", Type::Target, "By default, ahead again."),
        optional("from", Type::TIME, "When it begins; by default 0s. Not in a `do`."),
        optional("until", Type::TIME, "When it ends; by default never. Not in a `do`."),
    ],
    ..block(
        "look",
        "Chest, neck and head turn to something, within a body's limits. In a `do` it takes no time, and lasts until the next.",
    )
};

static REACH: BlockKind = BlockKind {
    properties: &[required("to", Type::Target, "What its fingertips touch."), HAND, GESTURE_TIME],
    ..block("reach", "Puts out a hand, and bends, crouches, turns or steps up as it must.")
};

static GRAB: BlockKind = BlockKind {
    properties: &[required("prop", PROP_NAME, "What it takes."), HAND, GESTURE_TIME],
    ..block("grab", "Reaches for a prop, which is then fixed in the hand and carried.")
};

static DROP: BlockKind = BlockKind {
    properties: &[
        optional("at", Type::Point, "As a prop's `at`. By default, on the ground ahead."),
        optional("prop", PROP_NAME, "By default, the last that it took."),
        optional("hand", Type::Hand, "In place of naming the prop."),
        GESTURE_TIME,
    ],
    ..block("drop", "Puts a prop down.")
};

pub(super) static FOOTSTEP: BlockKind = BlockKind {
    properties: &[
        required("foot", Type::Name(Referent::Leg), "A leg, or its foot."),
        required("near", Type::TIME, "A time in or near the plant, as the chart of `stride preview` shows."),
        optional("at", Type::Pair(Amounts::Any), "The middle of its footprint."),
        optional("move", Type::Pair(Amounts::Any), "From where it would be, in the world's axes."),
    ],
    rules: &[Rule::AnyOf(&["at", "move"]), Rule::Apart(&["at"], &["move"])],
    ..block("footstep", "Moves one plant. The body gives as it must, and the other plants stay.")
};

pub(super) static PROP: BlockKind = BlockKind {
    naming: Naming::Own,
    properties: &[
        optional("from", Type::File, "A model, which is shown at rest."),
        optional("scale", Type::FACTOR, "Resizes the model."),
        optional("shape", Type::Shape, "A solid about its origin. A cylinder stands upright, and a torus lies flat."),
        optional("color", Type::Color, "Of the shape."),
        preset("at", Type::Point, "(0, 0)m", "Its origin. At a pair, it stands on the ground."),
        preset("facing", Type::Number(Measure::ANGLE, Amounts::Any), "0deg", "A turn to the left."),
    ],
    rules: &[Rule::AnyOf(&["from", "shape"]), Rule::Apart(&["from", "scale"], &["shape", "color"])],
    ..block("prop", "A top node of its name, to go to, look at or `grab`. Routes go round those that nobody grabs.")
};

pub(super) static CAMERA: BlockKind = BlockKind {
    naming: Naming::Own,
    properties: &[
        optional("at", Type::Point, "Where it stands."),
        optional("follow", Type::Name(Referent::Block(&["actor", "prop"])), "An actor or a prop that it goes with."),
        optional("along", Type::PATH, "A path that it goes along."),
        optional(
            "speed",
            Type::Timed(&Type::Number(Measure::SPEED, Amounts::Any)),
            "By default, it takes the whole scene to go along its path.",
        ),
        optional(
            "offset",
            Type::Timed(&Type::Triple(Measure::LENGTH)),
            "In the world's axes. By default it is behind and above what it follows, or 1.6m above a pair.",
        ),
        optional("look_at", Type::Target, "By default what it follows, the way along its path, or the first actor."),
        preset("lens", Type::Timed(&Type::SIZE), "35mm", "The focal length, for a frame of 16:9 that is 36mm wide."),
    ],
    rules: &[
        Rule::AnyOf(&["at", "follow", "along"]),
        Rule::Apart(&["at"], &["follow", "along"]),
        Rule::Apart(&["follow"], &["along"]),
        Rule::Needs("speed", "along"),
    ],
    ..block("camera", "A top node of its name, with a camera. Its motion is smoothed over past and future.")
};
