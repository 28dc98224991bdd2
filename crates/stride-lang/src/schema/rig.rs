//! Rigs and their parts.

use super::actor::ANIMATE;
use super::{BlockKind, Measure, Naming, PropertySchema, Referent, Rule, Type, block, optional, preset, required};

const PARENT: PropertySchema = optional("parent", Type::BONE, "A declared or imported bone.");
const COLOR: PropertySchema = optional("color", Type::Color, "In sRGB, as `\"#cc4433\"` or `\"#c43\"`.");
const THICKNESS: PropertySchema =
    optional("thickness", Type::SIZE, "The tube's diameter. By default, in proportion to its length.");
pub(super) const SQUASH_BY: PropertySchema = preset(
    "squash_by",
    Type::SquashBy,
    "scale",
    "With `translation`, joints only move, for engines that drop or flatten their scale.",
);

pub(super) static RIG: BlockKind = BlockKind {
    naming: Naming::Own,
    properties: &[
        optional("from", Type::File, "A file of any format, for its skeleton, meshes, materials and clips."),
        optional("height", Type::SIZE, "Resizes the data, so that the mesh at rest is this tall."),
        optional("scale", Type::FACTOR, "Resizes the data by this much."),
        optional(
            "forward",
            Type::Heading,
            "The way that the data faces. By default, the way that its cycle walks, or else its toes and head point.",
        ),
        optional("hips", Type::BONE, "The bone that the trunk and the legs hang from, in place of the one found."),
        optional("chest", Type::BONE, "The last bone of the trunk, in place of the one found."),
        optional("head", Type::BONE, "The bone that turns the skull, in place of the one found."),
        optional("tail", Type::BONE, "The first bone of the tail, in place of the one found."),
    ],
    blocks: &[&BONE, &CHAIN, &LEG, &ARM, &CLIP, &BALL],
    rules: &[Rule::AnyOf(&["from", "bone", "chain", "leg", "ball"]), Rule::Apart(&["height"], &["scale"])],
    ..block("rig", "A skeleton with its meshes and clips: imported, declared here, or both.")
};

static BONE: BlockKind = BlockKind {
    naming: Naming::Own,
    mirrors: true,
    properties: &[
        PARENT,
        preset(
            "at",
            Type::Triple(Measure::LENGTH),
            "(0, 0, 0)m",
            "Its joint, in the rig's space and not its parent's.",
        ),
        optional("to", Type::Triple(Measure::LENGTH), "Where its +Y points, in the rig's space."),
        optional(
            "shape",
            Type::Shape,
            "A solid centred on `at`, in the rig's axes. Round ones are chequered, so that spin shows.",
        ),
        COLOR,
    ],
    ..block("bone", "One bone. The shapes of all bones become one skinned mesh.")
};

static CHAIN: BlockKind = BlockKind {
    naming: Naming::Own,
    mirrors: true,
    properties: &[PARENT, required("through", Type::Joints, "Its joints, in the rig's space."), THICKNESS, COLOR],
    ..block("chain", "The bones `NAME_1`, `NAME_2` and so on to `NAME_tip`, in a skinned tube.")
};

static ARM: BlockKind = BlockKind {
    naming: Naming::Own,
    mirrors: true,
    properties: &[
        required("shoulder", Type::BONE, "The bone of the upper arm."),
        required("hand", Type::BONE, "The bone that begins at the wrist."),
    ],
    ..block("arm", "An arm over bones that exist. Those that a rig names take the place of all that would be found.")
};

static LEG: BlockKind = BlockKind {
    naming: Naming::Own,
    mirrors: true,
    properties: &[
        PARENT,
        optional(
            "through",
            Type::Joints,
            "Its joints from hip to foot, in the rig's space. It bends the way that it is drawn.",
        ),
        THICKNESS,
        COLOR,
        optional("hip", Type::BONE, "The first bone of a leg that exists."),
        optional("foot", Type::BONE, "The bone that is planted."),
        optional("toe", Type::BONE, "The bone at the ball of the foot."),
        optional(
            "stretch",
            Type::LENGTHENING,
            "How far it may lengthen, keeping its volume, before the body must give.",
        ),
        SQUASH_BY,
    ],
    rules: &[
        Rule::AnyOf(&["through", "hip", "foot"]),
        Rule::Apart(&["hip", "foot", "toe"], &["through", "parent", "thickness", "color"]),
        Rule::Needs("hip", "foot"),
        Rule::Needs("foot", "hip"),
        Rule::Needs("squash_by", "stretch"),
    ],
    ..block(
        "leg",
        "A chain whose tip is a foot, or a leg over bones that exist. In a rig with none, legs are found from the skeleton's shape and motion.",
    )
};

static CLIP: BlockKind = BlockKind {
    naming: Naming::Own,
    properties: &[
        optional(
            "from",
            Type::File,
            "By default, the rig's own file. A clip of another skeleton is retargeted, and its feet are planted on this rig's soles.",
        ),
        optional("take", Type::Name(Referent::Take), "The clip in that file. It may be left out when only one moves."),
        optional("range", Type::Range, "The part to keep. Here `f` counts that file's frames."),
        optional("length", Type::DURATION, "Of a clip keyed here. By default, until its last key."),
        optional("trim", Type::Flag, "Drops the time at either end in which nothing moves."),
        optional("clean", Type::Flag, "Takes out spikes, jitter, drift and foot slide."),
        optional("mirror", Type::Flag, "Swaps left and right."),
        optional("find_loop", Type::Flag, "Cuts out the best single cycle, and closes it."),
        optional("loop", Type::Flag, "Closes the seam, in pose and in speed."),
        optional(
            "map",
            Type::BoneMap,
            "Bones of that file, each with the bone here that follows it, or \"\" for none.",
        ),
        optional("in_place", Type::Flag, "Takes the travel and the turning out, and keeps the sway."),
    ],
    blocks: &[&ANIMATE],
    rules: &[Rule::Apart(&["from", "take", "range", "map"], &["length", "animate"])],
    ..block("clip", "A clip taken from a file, or keyed here.")
};

static BALL: BlockKind = BlockKind {
    once: true,
    properties: &[
        optional("radius", Type::SIZE, "By default, that of the imported mesh, or else 0.5m."),
        SQUASH_BY,
        COLOR,
    ],
    ..block(
        "ball",
        "A ball that stands on the origin, with the controls `root`, `cog`, `rotor`, `top` and `bottom`. Moving `top` or `bottom` stretches it at constant volume.",
    )
};
