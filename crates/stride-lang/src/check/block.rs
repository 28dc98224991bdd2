//! A block with its loops unrolled and its values checked.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use glam::{DVec2, DVec3};
use stride_host::nearest;
use stride_solver::spec::{Curve, Extent, Gait, Moment, Name, Shape, SquashBy, Target, WhichHand};

use crate::report::{Span, TextReport};
use crate::schema::BlockKind;

#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) kind: &'static BlockKind,
    /// Its keyword and name.
    pub(crate) span: Span,
    /// All of it.
    pub(crate) extent: Span,
    /// As written, with no suffix for its side.
    pub(crate) name: Option<Name>,
    /// Set in a `mirror`.
    pub(crate) side: Option<MirrorCopy>,
    /// What was written, and then the defaults.
    pub(crate) entries: Vec<Entry>,
    pub(crate) blocks: Vec<Block>,
    /// What making it took of the budget, which each copy of it takes again.
    pub(crate) cost: u64,
    /// Whether nothing in it, at any depth, was wrong.
    pub(crate) is_sound: bool,
    /// Its items that are unknown or could not be read.
    strays: BTreeSet<Span>,
}

/// One of the two copies that a `mirror` makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MirrorCopy {
    /// As written.
    Left,
    /// Mirrored in X.
    Right,
}

/// A property of a block.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) key: &'static str,
    /// Where its key is written; nowhere, for a default.
    pub(crate) span: Option<Span>,
    /// Nothing, if it was wrong.
    pub(crate) value: Option<Checked>,
}

impl Block {
    pub(crate) fn new(kind: &'static BlockKind, span: Span) -> Self {
        let (entries, blocks, strays) = Default::default();
        Self { kind, span, extent: span, name: None, side: None, entries, blocks, cost: 0, is_sound: true, strays }
    }

    /// A property's value, or its default. Nothing, if it has neither or was wrong.
    pub(crate) fn get<T: FromChecked>(&self, key: &str) -> Option<T> {
        debug_assert!(self.kind.property(key).is_some(), "'{}' has no '{key}'", self.kind.keyword);
        let value = T::from_checked(self.entries.iter().find(|entry| entry.key == key)?.value.as_ref()?);
        debug_assert!(value.is_some(), "'{key}' of '{}' is read as another type than it has", self.kind.keyword);
        value
    }

    /// The blocks in it of one kind.
    pub(crate) fn all(&self, keyword: &'static str) -> impl Iterator<Item = &Self> {
        debug_assert!(self.kind.block(keyword).is_some(), "'{}' holds no '{keyword}'", self.kind.keyword);
        self.blocks.iter().filter(move |block| block.kind.keyword == keyword)
    }

    pub(crate) fn one(&self, keyword: &'static str) -> Option<&Self> {
        self.all(keyword).next()
    }

    /// Notes an item that was reported, and could not be placed.
    pub(crate) fn add_stray(&mut self, item: Span) {
        self.is_sound = false;
        self.strays.insert(item);
    }

    pub(crate) fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    /// Whether a word is not written in it, and no stray item seems to be a try at it either.
    pub(crate) fn lacks(&self, word: &str, report: &TextReport) -> bool {
        let is_a_try = |text: String| nearest(word, text.split(|c: char| !c.is_alphanumeric() && c != '_')).is_some();
        self.written(word).is_none() && !self.strays.iter().map(|&stray| report.text(stray)).any(is_a_try)
    }

    /// Whether a stray item may have declared a name: it has the name in it, or a string, which may be any name or file.
    pub(crate) fn may_declare(&self, name: &str, report: &TextReport) -> bool {
        let mut texts = self.strays.iter().map(|&stray| report.text(stray));
        texts.any(|text| text.contains(name) || text.contains('"') || text.contains(".stride"))
    }

    /// Where a property or a block of this name is first written in it.
    pub(crate) fn written(&self, word: &str) -> Option<Span> {
        let property = self.entries.iter().find(|entry| entry.key == word).and_then(|entry| entry.span);
        property.or_else(|| self.blocks.iter().find(|block| block.kind.keyword == word).map(|block| block.span))
    }
}

/// A point, or some, and whether they were pairs, which lie on the ground.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub(crate) at: T,
    pub(crate) grounded: bool,
}

/// A file that the source names.
#[derive(Clone, Debug)]
pub(crate) struct NamedFile {
    pub(crate) path: PathBuf,
    pub(crate) span: Span,
}

/// A type that a checked value may hold.
pub(crate) trait FromChecked: Sized {
    fn from_checked(checked: &Checked) -> Option<Self>;
}

macro_rules! checked {
    ($($variant:ident($held:ty),)*) => {
        /// A value that fits its property.
        #[derive(Debug)]
        pub(crate) enum Checked {
            $($variant($held),)*
            Curve(Curve<Checked>),
        }

        $(impl FromChecked for $held {
            fn from_checked(checked: &Checked) -> Option<Self> {
                if let Checked::$variant(held) = checked { Some(Clone::clone(held)) } else { None }
            }
        })*
    };
}

checked! {
    Number(f64),
    Whole(i64),
    Extent(Extent),
    Flag(bool),
    Name(Name),
    Names(Vec<Name>),
    File(NamedFile),
    Color([u8; 3]),
    Gait(Gait),
    SquashBy(SquashBy),
    Hand(WhichHand),
    Target(Target),
    Pair(DVec2),
    Triple(DVec3),
    Point(Placed<DVec3>),
    Points(Placed<Vec<DVec3>>),
    Joints(Vec<DVec3>),
    Shape(Shape),
    Range(Range<Moment>),
    Phases(Vec<(Name, f64)>),
    BoneMap(Vec<(Name, Name)>),
}

impl<T: FromChecked> FromChecked for Curve<T> {
    fn from_checked(checked: &Checked) -> Option<Self> {
        let Checked::Curve(Curve { kind, keys }) = checked else { return T::from_checked(checked).map(Self::constant) };
        let keys = keys.iter().map(|(input, value)| Some((*input, T::from_checked(value)?)));
        Some(Self { kind: *kind, keys: keys.collect::<Option<_>>()? })
    }
}
