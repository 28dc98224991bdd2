//! What expressions give.

use std::rc::Rc;

use stride_solver::spec::{CurveKind, Shape};

use crate::report::Span;
use crate::units::{Dimension, Unit};

/// A value, with the text that gave it.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub(crate) span: Span,
    pub(crate) data: Data,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Number(Quantity),
    Flag(bool),
    /// With the number of the source that holds it, which a file name is relative to.
    Text(Rc<str>, usize),
    Shape(Shape),
    Group(Rc<Group>),
}

/// Values within a value.
#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) kind: GroupKind,
    pub(crate) items: Vec<Value>,
    /// Values are shared, so a few lines can make one of any size and depth. These two let limits refuse it.
    size: u64,
    depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupKind {
    Tuple,
    List,
    /// Of a start and an end.
    Range,
    /// Of an input and a value.
    Key,
    /// Of one or more keys.
    Curve(CurveKind),
}

impl Value {
    pub(crate) fn number(span: Span, quantity: Quantity) -> Self {
        Self { span, data: Data::Number(quantity) }
    }

    pub(crate) fn group(span: Span, kind: GroupKind, items: Vec<Self>) -> Self {
        let size = items.iter().map(Self::size).fold(1, u64::saturating_add);
        let depth = items.iter().map(Self::depth).max().unwrap_or(0) + 1;
        Self { span, data: Data::Group(Rc::new(Group { kind, items, size, depth })) }
    }

    /// How many values it is made of.
    pub(crate) fn size(&self) -> u64 {
        if let Data::Group(group) = &self.data { group.size } else { 1 }
    }

    pub(crate) fn depth(&self) -> usize {
        if let Data::Group(group) = &self.data { group.depth } else { 0 }
    }

    pub(crate) fn quantity(&self) -> Option<Quantity> {
        if let Data::Number(quantity) = self.data { Some(quantity) } else { None }
    }

    /// What it holds, if it is a group of this kind.
    pub(crate) fn items(&self, kind: GroupKind) -> Option<&[Self]> {
        match &self.data {
            Data::Group(group) if group.kind == kind => Some(&group.items),
            _ => None,
        }
    }

    /// The two halves of a key or a range.
    pub(crate) fn halves(&self, kind: GroupKind) -> Option<&[Self; 2]> {
        self.items(kind)?.try_into().ok()
    }

    /// The same with each number changed, but for the inputs of keys. Nothing, if it holds other things or `change` fails.
    pub(crate) fn map_numbers(&self, change: &impl Fn(Quantity) -> Option<Quantity>) -> Option<Self> {
        match &self.data {
            Data::Number(quantity) => Some(Self::number(self.span, change(*quantity)?)),
            Data::Group(group) => {
                let (kept, changed) = group.items.split_at(usize::from(group.kind == GroupKind::Key));
                let items = kept.iter().cloned().map(Some).chain(changed.iter().map(|item| item.map_numbers(change)));
                Some(Self::group(self.span, group.kind, items.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    /// What a message calls it.
    pub(crate) fn noun(&self) -> String {
        let noun = match &self.data {
            Data::Number(quantity) if quantity.form == Notation::Percent => "a percentage",
            Data::Number(quantity) => return quantity.dimension.noun(),
            Data::Flag(true) => "'true'",
            Data::Flag(false) => "'false'",
            Data::Text(..) => "a string",
            Data::Shape(_) => "a shape",
            Data::Group(group) => match (group.kind, group.items.len()) {
                (GroupKind::Tuple, 2) => "a pair",
                (GroupKind::Tuple, 3) => "a triple",
                (GroupKind::Tuple, count) => return format!("{count} values"),
                (GroupKind::List, 0) => "an empty list",
                (GroupKind::List, _) => "a list",
                (GroupKind::Range, _) => "a range",
                (GroupKind::Key, _) => "a key",
                (GroupKind::Curve(_), _) => "a curve",
            },
        };
        noun.into()
    }
}

/// A finite number in metres, seconds and radians.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantity {
    pub(crate) amount: f64,
    pub(crate) dimension: Dimension,
    pub(crate) form: Notation,
    /// How many frames are in a time. The range of a clip counts them at another rate than the scene's.
    pub(crate) frames: f64,
}

/// How a number with no dimension was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Plain,
    /// A literal `0`, which fits any unit.
    Zero,
    Percent,
}

impl Quantity {
    pub(crate) fn new(amount: f64, dimension: Dimension) -> Self {
        Self { amount, dimension, form: Notation::Plain, frames: 0.0 }
    }

    pub(crate) fn plain(amount: f64) -> Self {
        Self::new(amount, Dimension::NONE)
    }

    /// Whether it has no unit, not even `%`.
    pub(crate) fn is_bare(self) -> bool {
        self.dimension == Dimension::NONE && self.form != Notation::Percent
    }

    /// Whether it can stand for a quantity of this dimension.
    pub(crate) fn fits(self, dimension: Dimension) -> bool {
        self.dimension == dimension || self.form == Notation::Zero
    }

    /// The same in a unit, if it has none yet.
    pub(crate) fn with_unit(self, unit: &Unit, fps: f64) -> Self {
        if !self.is_bare() {
            return self;
        }
        let form = if unit.dimension == Dimension::NONE { Notation::Percent } else { Notation::Plain };
        let frames = if unit.is_frames() { self.amount } else { 0.0 };
        Self { amount: unit.convert(self.amount, fps), dimension: unit.dimension, form, frames }
    }

    /// The whole number that it is, give or take the rounding in `0.3 / 0.1`.
    pub(crate) fn whole(self) -> Option<i64> {
        const EXACT: f64 = (1_i64 << f64::MANTISSA_DIGITS) as f64;
        let rounded = self.amount.round();
        (self.is_bare() && (self.amount - rounded).abs() < 1e-9 && rounded.abs() <= EXACT).then_some(rounded as i64)
    }
}
