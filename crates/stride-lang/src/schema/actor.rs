//! Actors and their motion.

use super::body::{BEND, HITCH, LEAN, SLITHER, SPRING, SWIM};
use super::rig::SQUASH_BY;
use super::shot::{DO, FOOTSTEP, LOOK};
use super::{Amounts, BlockKind, Measure, Naming, Rule, Type, block, optional, preset, required};

pub(super) static ACTOR: BlockKind = BlockKind {
    naming: Naming::Own,
    properties: &[
        required("rig", Type::RIG, "The rig that it is a copy of."),
        optional("prefix", Type::Text, "Put before the names of its bones."),
        optional("root", Type::BONE, "A bone to carry the travel, in place of the top node."),
        optional("follow", Type::PATH, "A path. The ends of an open one stop the actor; a closed one wraps."),
        preset("at", Type::Point, "(0, 0)m", "With no path, it stands here, or sets off along +Z if it has a speed."),
        preset("start", Type::Extent, "0m", "How far along the path it begins."),
        optional("side", Type::Timed(&Type::LENGTH), "An offset to the left of the path."),
        optional(
            "speed",
            Type::Timed(&Type::Number(Measure::SPEED, Amounts::Any)),
            "Negative goes backward. On a path it defaults to the first cycle's own speed, or else 1m/s.",
        ),
        optional("distance", Type::Timed(&Type::Extent), "How far it is from `start`, in place of a speed."),
        optional(
            "ease",
            Type::DELAY,
            "The time that it takes to reach its speed from rest, and to brake for the path's end.",
        ),
        optional(
            "facing",
            Type::Timed(&Type::Number(Measure::ANGLE, Amounts::Any)),
            "A turn to the left of the way that it goes.",
        ),
        optional(
            "turning",
            Type::Timed(&Type::Number(Measure::TURNING, Amounts::Any)),
            "With no path, how fast it turns to the left. With no speed either, it turns on the spot.",
        ),
        optional(
            "heading",
            Type::Timed(&Type::Number(Measure::ANGLE, Amounts::Any)),
            "With no path, the way that it goes, to the left of the way that it faces: 90deg is a strafe.",
        ),
        optional(
            "avoid",
            Type::SIZE,
            "Its radius. It slows and swerves to keep clear of other actors, and rejoins its way.",
        ),
        BEND,
        LEAN,
        preset("in_place", Type::Flag, "false", "Keeps the motion, but holds the top node at the origin, facing +Z."),
    ],
    blocks: &[
        &DO, &LOOK, &FOOTSTEP, &CYCLE, &IDLE, &STEP, &BOUNCE, &SLITHER, &SWIM, &HITCH, &WHEEL, &PLAY, &ANIMATE,
        &STRETCH, &SPRING, &EXPECT,
    ],
    rules: &[
        Rule::Apart(&["follow"], &["at", "turning", "heading"]),
        Rule::Apart(&["do"], &["follow", "speed", "distance", "start", "side", "ease", "turning", "heading"]),
        Rule::Apart(&["distance"], &["speed", "ease"]),
        Rule::Apart(&["cycle"], &["step", "bounce"]),
        Rule::Apart(&["step"], &["bounce"]),
        Rule::Apart(&["slither", "swim"], &["cycle", "step", "bounce", "wheel", "hitch"]),
        Rule::Apart(&["slither"], &["swim", "facing", "heading", "lean"]),
        Rule::Apart(&["lean"], &["step", "bounce", "hitch"]),
        Rule::Apart(&["hitch"], &["do", "follow", "at", "start", "side", "speed", "distance", "ease", "facing"]),
        Rule::Apart(&["hitch"], &["turning", "heading", "avoid", "bounce"]),
    ],
    ..block("actor", "A moving copy of a rig. The output has a top node of its name, which carries its travel.")
};

static CYCLE: BlockKind = BlockKind {
    properties: &[
        optional("clip", Type::CLIP, "It may be left out when the rig has only one."),
        optional(
            "stride",
            Type::Number(Measure::LENGTH, Amounts::NotZero),
            "The distance of one whole clip. By default it is measured from the root motion or the feet.",
        ),
        optional(
            "stride_bone",
            Type::BONE,
            "A bone whose travel over the clip is the stride. The actor advances as the bone recedes.",
        ),
        preset("axis", Type::Axis, "y", "The stride bone's own axis that it travels along."),
        preset("offset", Type::TIME, "0s", "The time in the clip at which it begins."),
        preset(
            "plant",
            Type::Flag,
            "true",
            "Holds each foot still on the ground. Without it, the clip plays as it is.",
        ),
    ],
    rules: &[Rule::Apart(&["stride"], &["stride_bone"]), Rule::Needs("axis", "stride_bone")],
    ..block(
        "cycle",
        "A clip played by distance and not by time. Several blend by speed and direction, with their footfalls aligned.",
    )
};

static IDLE: BlockKind = BlockKind {
    once: true,
    properties: &[required("clip", Type::CLIP, "A clip of the rig.")],
    ..block("idle", "The clip that plays at rest. Beside `step`, it poses all that is not a leg.")
};

static STEP: BlockKind = BlockKind {
    once: true,
    properties: &[
        preset(
            "gait",
            Type::Gait,
            "auto",
            "`auto` picks by leg count and speed. `reactive` has no clock: a foot steps once it has been left far enough behind.",
        ),
        optional("length", Type::Timed(&Type::SIZE), "From a footprint to the next of the same foot."),
        optional("height", Type::Timed(&Type::CLEARANCE), "How high a foot lifts."),
        optional(
            "duty",
            Type::Number(Measure::SHARE, Amounts::Between(0.0, 1.0)),
            "How much of a cycle a foot is down for.",
        ),
        optional("swing", Type::Profile, "A foot's progress over the ground, during one step."),
        optional("lift", Type::Profile, "A foot's share of `height`, during one step."),
        optional("phases", Type::Phases, "When in the cycle each leg lands, in place of the gait's order."),
        optional("bob", Type::AMOUNT, "Scales the body's rise and fall."),
        optional("sway", Type::AMOUNT, "Scales the body's sway and twist."),
        optional("tilt", Type::AMOUNT, "Scales the body's tilt with the ground, and its lean into turns."),
    ],
    ..block("step", "Walking with no clip. What is left out is worked out from the legs' length and the speed.")
};

static BOUNCE: BlockKind = BlockKind {
    once: true,
    properties: &[
        required("height", Type::CLEARANCE, "How far its underside is above the ground at the start."),
        preset(
            "restitution",
            Type::Number(Measure::SHARE, Amounts::From(0.0, 1.0)),
            "70%",
            "How much of its speed a rebound keeps.",
        ),
        preset(
            "squash",
            Type::Number(Measure::SHARE, Amounts::From(0.01, 1.0)),
            "60%",
            "Its height at the hardest impact.",
        ),
        preset("stretch", Type::LENGTHENING, "130%", "Its length at its fastest."),
        preset("contact", Type::DELAY, "2f", "How long an impact lasts."),
        optional("roll", Type::Flag, "Whether a ball spins as it travels, as by default it does."),
    ],
    ..block(
        "bounce",
        "A ball or a whole character falls from rest and rebounds until it rolls or lies still. Its volume is constant, and each impact is on a whole frame.",
    )
};

static WHEEL: BlockKind = BlockKind {
    naming: Naming::Bone,
    mirrors: true,
    properties: &[
        optional("radius", Type::SIZE, "By default, the hub's height at rest."),
        preset("axle", Type::Axis, "x", "The axis of the rig that it turns about."),
        preset("steer", Type::Flag, "false", "Whether it points along its track."),
    ],
    ..block("wheel", "A bone that rolls along its own track with no slip. The body pitches and rolls on its wheels.")
};

pub(super) static PLAY: BlockKind = BlockKind {
    properties: &[
        required("clip", Type::CLIP, "A clip of the rig."),
        preset("at", Type::TIME, "0s", "When it begins. Not in a `do`."),
        preset("fade", Type::DELAY, "0.2s", "How long it takes to come in, and to go out."),
        optional("only", Type::BONE, "Plays it on this bone and those below. By default, on all."),
        preset(
            "plant",
            Type::Flag,
            "true",
            "Holds the feet of a clip that has the whole body still on the real ground.",
        ),
    ],
    ..block("play", "Plays a clip once. One that travels carries the actor, and leaves it where it ends.")
};

pub(super) static ANIMATE: BlockKind = BlockKind {
    naming: Naming::Bone,
    mirrors: true,
    properties: &[
        optional("move", Type::Timed(&Type::Triple(Measure::LENGTH)), "Added to its place."),
        optional(
            "turn",
            Type::Timed(&Type::Triple(Measure::ANGLE)),
            "About X, then Y, then Z. The angles themselves are keyed, so 0 to 360deg is one whole turn.",
        ),
        optional("scale", Type::Timed(&Type::Scale), "Multiplies its size."),
    ],
    rules: &[Rule::AnyOf(&["move", "turn", "scale"])],
    ..block("animate", "Offsets of one bone on top of its other motion, in the axes of the rig at rest.")
};

static STRETCH: BlockKind = BlockKind {
    naming: Naming::Bone,
    mirrors: true,
    properties: &[required("by", Type::Timed(&Type::FACTOR), "Multiplies its length."), SQUASH_BY],
    ..block(
        "stretch",
        "Lengthens a bone or a whole chain, and thins it to keep its volume. Its children move with it, and are not scaled.",
    )
};

static EXPECT: BlockKind = BlockKind {
    once: true,
    properties: &[
        optional("slide", Type::CLEARANCE, "How far a planted foot may move."),
        optional("sink", Type::CLEARANCE, "How far it may go into the ground."),
    ],
    ..block("expect", "The limits that `stride check` holds this actor to.")
};
