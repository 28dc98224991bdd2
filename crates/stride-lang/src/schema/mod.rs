//! The one table of blocks and properties. The checker, its suggestions, the formatter and the reference read it.

mod actor;
mod body;
mod rig;
mod shot;
mod types;
mod world;

pub(crate) use types::{AXES, Amounts, GAITS, HANDS, HEADINGS, Measure, Referent, SQUASHES, Type};
pub(crate) use world::SCENE;

/// The top of a file, as if it were a block.
pub(crate) static FILE: BlockKind = BlockKind {
    blocks: &[&SCENE, &world::GROUND, &world::PATH, &rig::RIG, &actor::ACTOR, &shot::PROP, &shot::CAMERA],
    ..block("file", "")
};

/// What other tools call our keys and blocks, for suggestions.
pub(crate) const SYNONYMS: &[(&str, &[&str])] = &[
    ("actor", &["character", "object"]),
    ("at", &["position", "location", "head", "time"]),
    ("clip", &["animation", "action", "take"]),
    ("count", &["steps"]),
    ("do", &["script", "actions", "sequence"]),
    ("drop", &["put", "place", "release"]),
    ("duration", &["length", "time", "frames"]),
    ("facing", &["heading", "rotation", "direction"]),
    ("follow", &["path", "along"]),
    ("fps", &["rate", "framerate", "frame_rate"]),
    ("from", &["file", "model", "source", "path"]),
    ("go", &["walk", "run", "goto", "move"]),
    ("grab", &["pick", "pickup", "pick_up", "take"]),
    ("ground", &["terrain", "floor"]),
    ("height", &["amplitude"]),
    ("length", &["duration", "stride"]),
    ("lens", &["focal_length", "fov", "zoom"]),
    ("look_at", &["target", "aim"]),
    ("move", &["translate", "translation", "position", "offset"]),
    ("rig", &["skeleton", "armature", "model"]),
    ("speed", &["velocity"]),
    ("through", &["points", "joints"]),
    ("to", &["tail"]),
    ("turn", &["rotate", "rotation"]),
    ("wait", &["pause", "rest", "idle"]),
];

/// One kind of block.
#[derive(Debug)]
pub(crate) struct BlockKind {
    pub(crate) keyword: &'static str,
    pub(crate) help: &'static str,
    pub(crate) naming: Naming,
    pub(crate) properties: &'static [PropertySchema],
    /// What may stand in it.
    pub(crate) blocks: &'static [&'static BlockKind],
    pub(crate) rules: &'static [Rule],
    /// Whether its parent may hold only one.
    pub(crate) once: bool,
    /// Whether it may stand in a `mirror`.
    pub(crate) mirrors: bool,
}

/// What stands between a block's keyword and its brace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    None,
    Optional,
    /// A name for what it declares.
    Own,
    /// The bone that it acts on.
    Bone,
}

#[derive(Debug)]
pub(crate) struct PropertySchema {
    pub(crate) key: &'static str,
    pub(crate) value: Type,
    pub(crate) need: Need,
    pub(crate) help: &'static str,
}

/// What it means to leave a property out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Required,
    /// Its help says.
    Optional,
    /// As if this had been written.
    Default(&'static str),
}

/// How the items of a block, both properties and blocks, depend on each other.
#[derive(Debug)]
pub(crate) enum Rule {
    /// None of the first goes with any of the second.
    Apart(&'static [&'static str], &'static [&'static str]),
    /// The first is of no use without the second.
    Needs(&'static str, &'static str),
    /// At least one must be there.
    AnyOf(&'static [&'static str]),
}

impl BlockKind {
    pub(crate) fn property(&self, key: &str) -> Option<&'static PropertySchema> {
        self.properties.iter().find(|property| property.key.eq_ignore_ascii_case(key))
    }

    pub(crate) fn block(&self, keyword: &str) -> Option<&'static Self> {
        self.blocks.iter().copied().find(|block| block.keyword.eq_ignore_ascii_case(keyword))
    }

    /// Every kind that can stand in a file, each once, parents first.
    pub(crate) fn all() -> Vec<&'static Self> {
        let (mut all, mut pending): (Vec<&Self>, Vec<&Self>) = (Vec::new(), vec![&FILE]);
        while let Some(kind) = pending.pop() {
            if all.iter().all(|known| known.keyword != kind.keyword) {
                all.push(kind);
                let inner =
                    kind.blocks.iter().rev().filter(|block| kind.is_file() || FILE.block(block.keyword).is_none());
                pending.extend(inner);
            }
        }
        all.split_off(1)
    }

    pub(crate) fn is_file(&self) -> bool {
        std::ptr::eq(self, &FILE)
    }

    /// How one is begun.
    pub(crate) fn header(&self) -> String {
        let name = match self.naming {
            Naming::None => "",
            Naming::Optional => " [NAME]",
            Naming::Own => " NAME",
            Naming::Bone => " BONE",
        };
        format!("{}{name}", self.keyword)
    }
}

const fn block(keyword: &'static str, help: &'static str) -> BlockKind {
    BlockKind {
        keyword,
        help,
        naming: Naming::None,
        properties: &[],
        blocks: &[],
        rules: &[],
        once: false,
        mirrors: false,
    }
}

const fn required(key: &'static str, value: Type, help: &'static str) -> PropertySchema {
    PropertySchema { key, value, need: Need::Required, help }
}

const fn optional(key: &'static str, value: Type, help: &'static str) -> PropertySchema {
    PropertySchema { key, value, need: Need::Optional, help }
}

const fn preset(key: &'static str, value: Type, default: &'static str, help: &'static str) -> PropertySchema {
    PropertySchema { key, value, need: Need::Default(default), help }
}
