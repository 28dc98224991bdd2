//! Holds values and blocks to the schema.

mod block;
mod items;
mod number;

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DVec2, DVec3};
use stride_solver::spec::{Curve, Moment, Name, Point, Target};

use crate::eval::{Data, GroupKind, Value};
use crate::report::{Complaint, TextReport};
use crate::schema::{AXES, Amounts, GAITS, HANDS, HEADINGS, Measure, SQUASHES, Type};
pub(crate) use block::{Block, Checked, Entry, MirrorCopy, NamedFile, Placed};
pub(crate) use items::{block_faults, unknown_block, unknown_property};

/// Checks the values given to one property or function. A method that gives nothing has reported why.
pub(crate) struct Checker<'a> {
    report: &'a TextReport,
    /// The property or the function. The input of a key has none.
    subject: Option<&'a str>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(report: &'a TextReport, subject: &'a str) -> Self {
        Self { report, subject: Some(subject) }
    }

    fn subject(&self) -> String {
        self.subject.map_or("the left side of a key".into(), |subject| format!("'{subject}'"))
    }

    /// `fps` is the rate that the value was worked out at.
    pub(crate) fn check(&self, value: &Value, wanted: Type, fps: f64) -> Option<Checked> {
        Some(match (wanted, &value.data) {
            (Type::Number(measure, bounds), _) => Checked::Number(self.amount(value, measure, bounds)?),
            (Type::Whole(bounds), _) => Checked::Whole(self.whole(value, bounds)?),
            (Type::Extent, _) => Checked::Extent(self.extent(value)?),
            (Type::Flag, Data::Flag(flag)) => Checked::Flag(*flag),
            (Type::Name(_), _) => Checked::Name(self.name(value)?),
            (Type::Names(_), _) => Checked::Names(self.names(value, wanted)?),
            (Type::Text, _) => Checked::Name(self.text(value)?),
            (Type::File, _) => Checked::File(self.file(value)?),
            (Type::Color, Data::Text(text, _)) => Checked::Color(self.color(value, text)?),
            (Type::Gait, _) => Checked::Gait(self.keyword(value, GAITS)?),
            (Type::SquashBy, _) => Checked::SquashBy(self.keyword(value, SQUASHES)?),
            (Type::Hand, _) => Checked::Hand(self.keyword(value, HANDS)?),
            (Type::Axis, _) => Checked::Triple(self.keyword(value, AXES)?),
            (Type::Heading, _) => Checked::Triple(self.keyword(value, HEADINGS)?),
            (Type::Pair(bounds), _) => Checked::Pair(self.tuple(value, Measure::LENGTH, bounds)?.into()),
            (Type::Direction, _) => Checked::Pair(self.direction(value)?),
            (Type::Point, _) => Checked::Point(self.point(value)?),
            (Type::Target, Data::Text(..)) => Checked::Target(Target::Named(self.name(value)?)),
            (Type::Target, Data::Group(_)) => {
                let Placed { at, grounded } = self.point(value)?;
                Checked::Target(Target::Point(Point { at, grounded }))
            }
            (Type::Points, _) => Checked::Points(self.points(value)?),
            (Type::Triple(measure), _) => Checked::Triple(self.triple(value, measure)?),
            (Type::Joints, _) => {
                let joints = self.polyline(value, wanted)?.iter().map(|joint| self.triple(joint, Measure::LENGTH));
                Checked::Joints(crate::all(joints)?)
            }
            (Type::Scale, Data::Number(_)) => {
                Checked::Triple(DVec3::splat(self.amount(value, Measure::FACTOR, Amounts::Any)?))
            }
            (Type::Scale, _) => Checked::Triple(self.triple(value, Measure::FACTOR)?),
            (Type::Shape, Data::Shape(shape)) => Checked::Shape(*shape),
            (Type::Range, _) => Checked::Range(self.range(value, fps)?),
            (Type::BoneMap, _) => Checked::BoneMap(self.bone_map(value)?),
            (Type::Phases, _) => Checked::Phases(self.phases(value)?),
            (Type::Timed(inner), _) => return self.curve(value, (Measure::TIME, Amounts::Any), *inner, fps),
            (Type::Profile, Data::Group(_)) => {
                let share = Type::Number(Measure::SHARE, Amounts::Any);
                return self.curve(value, (Measure::SHARE, Amounts::From(0.0, 1.0)), share, fps);
            }
            _ => return self.wrong_type(value, wanted),
        })
    }

    pub(crate) fn mismatch(&self, value: &Value, wanted: &str) -> Complaint {
        Complaint::new(value.span, format!("{} takes {wanted}, not {}", self.subject(), value.noun()))
    }

    fn wrong_type<T>(&self, value: &Value, wanted: Type) -> Option<T> {
        let example = wanted.example().map(|example| format!("for example, `{example}`"));
        self.fail(self.mismatch(value, &wanted.noun()).maybe(example))
    }

    fn fail<T>(&self, fault: Complaint) -> Option<T> {
        self.report.ok(Err(fault))
    }

    fn text(&self, value: &Value) -> Option<Name> {
        let Data::Text(text, _) = &value.data else {
            let quoted =
                format!("a name that is not one plain word goes in quotes: `\"{}\"`", self.report.text(value.span));
            return self.fail(self.mismatch(value, "a name").maybe(value.quantity().map(|_| quoted)));
        };
        Some(Name { text: text.to_string(), origin: self.report.origin(value.span) })
    }

    pub(crate) fn name(&self, value: &Value) -> Option<Name> {
        let name = self.text(value)?;
        if name.text.is_empty() { self.fail(Complaint::new(value.span, "a name cannot be empty")) } else { Some(name) }
    }

    fn names(&self, value: &Value, wanted: Type) -> Option<Vec<Name>> {
        match value.items(GroupKind::List).unwrap_or(std::slice::from_ref(value)) {
            [] => self.wrong_type(value, wanted),
            names => crate::all(names.iter().map(|name| self.name(name))),
        }
    }

    pub(crate) fn file(&self, value: &Value) -> Option<NamedFile> {
        let Data::Text(_, holder) = value.data else { return self.wrong_type(value, Type::File) };
        let name = self.name(value)?.text.replace('\\', "/");
        Some(NamedFile { path: self.report.source(holder).path.with_file_name(name), span: value.span })
    }

    fn color(&self, value: &Value, text: &str) -> Option<[u8; 3]> {
        let digits =
            text.strip_prefix('#').unwrap_or("?").chars().map(|digit| digit.to_digit(16).map(|digit| digit as u8));
        match digits.collect::<Option<Vec<u8>>>().as_deref() {
            Some(&[r, g, b]) => Some([r, g, b].map(|digit| digit * 0x11)),
            Some(&[r, r2, g, g2, b, b2]) => Some([r * 16 + r2, g * 16 + g2, b * 16 + b2]),
            _ => self.fail(
                Complaint::new(value.span, format!("'{text}' is not a colour")).hint("for example, `\"#cc4433\"`"),
            ),
        }
    }

    fn keyword<T: Copy>(&self, value: &Value, table: &[(&str, T)]) -> Option<T> {
        let words: Vec<&str> = table.iter().map(|(word, _)| *word).collect();
        let Data::Text(text, _) = &value.data else {
            return self.fail(self.mismatch(value, &crate::report::listed(&words, "or")));
        };
        let found = table.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.strip_prefix('+').unwrap_or(text)));
        found.map(|(_, meaning)| *meaning).or_else(|| {
            let hint = self.report.suggest_name(&self.text(value)?, &words, "the choices are");
            self.fail(Complaint::new(value.span, format!("{} cannot be '{text}'", self.subject())).maybe(hint))
        })
    }

    /// Only its way matters, so it may be in lengths too, such as the difference of two points.
    fn direction(&self, value: &Value) -> Option<DVec2> {
        let is_length =
            |item: &Value| item.quantity().is_some_and(|number| number.dimension == Measure::LENGTH.dimension);
        let in_lengths = value.items(GroupKind::Tuple).is_some_and(|items| items.iter().any(is_length));
        let pair = self.tuple(value, if in_lengths { Measure::LENGTH } else { Measure::NUMBER }, Amounts::Any)?;
        DVec2::from(pair).try_normalize().or_else(|| self.fail(Complaint::new(value.span, "(0, 0) is no direction")))
    }

    fn range(&self, value: &Value, fps: f64) -> Option<Range<Moment>> {
        let moment = |end: &Value| {
            let (time, frames) = (self.amount(end, Measure::TIME, Amounts::Any)?, end.quantity()?.frames);
            let seconds = time - frames / fps;
            Some(Moment { seconds: if seconds.abs() < 1e-9 { 0.0 } else { seconds }, frames })
        };
        let ends = value.halves(GroupKind::Range).or_else(|| self.wrong_type(value, Type::Range))?;
        let [start, end]: [Moment; 2] = crate::all(ends.iter().map(moment))?.try_into().ok()?;
        // With seconds at one end and frames at the other, only the take's rate can tell.
        if end.seconds <= start.seconds && end.frames <= start.frames {
            return self.fail(Complaint::new(value.span, "this range does not end after it starts"));
        }
        Some(start..end)
    }

    fn bone_map(&self, value: &Value) -> Option<Vec<(Name, Name)>> {
        let pair = |key: &Value| {
            let [from, to] = key.halves(GroupKind::Key).or_else(|| self.wrong_type(key, Type::BoneMap))?;
            self.name(from).zip(self.text(to))
        };
        crate::all(value.items(GroupKind::List).unwrap_or(std::slice::from_ref(value)).iter().map(pair))
    }

    fn phases(&self, value: &Value) -> Option<Vec<(Name, f64)>> {
        let phase = |key: &Value| {
            let [leg, share] = key.halves(GroupKind::Key).or_else(|| self.wrong_type(key, Type::Phases))?;
            self.name(leg).zip(self.amount(share, Measure::SHARE, Amounts::From(0.0, 1.0)))
        };
        let keys = value.items(GroupKind::List).filter(|keys| !keys.is_empty());
        let phases = crate::all(keys.or_else(|| self.wrong_type(value, Type::Phases))?.iter().map(phase))?;
        let mut legs = BTreeSet::new();
        match phases.iter().find(|(leg, _)| !legs.insert(leg.text.clone())) {
            Some((leg, _)) => {
                self.fail(Complaint::new(self.report.place(leg.origin)?, format!("leg '{}' is given twice", leg.text)))
            }
            None => Some(phases),
        }
    }

    /// A curve of `wanted` over some input, or a constant.
    fn curve(&self, value: &Value, (measure, bounds): (Measure, Amounts), wanted: Type, fps: f64) -> Option<Checked> {
        let Data::Group(group) = &value.data else { return self.check(value, wanted, fps) };
        let GroupKind::Curve(kind) = group.kind else {
            if group.kind == GroupKind::Key || group.items.iter().any(|item| item.halves(GroupKind::Key).is_some()) {
                let hint = "keys go in `linear(...)`, `smooth(...)`, `spline(...)` or `hold(...)`";
                return self.fail(self.mismatch(value, "a curve").hint(hint));
            }
            return self.check(value, wanted, fps);
        };
        let mut last = f64::NEG_INFINITY;
        let keys = group.items.iter().map(|key| {
            let [input, value] = key.halves(GroupKind::Key)?;
            let (at, value) =
                (Self { subject: None, ..*self }.amount(input, measure, bounds), self.check(value, wanted, fps));
            if at? <= std::mem::replace(&mut last, at?) {
                let fault = Complaint::new(input.span, "this key does not come after the one before it");
                return self.fail(fault.hint("keys go in order; for a jump, use `hold`"));
            }
            at.zip(value)
        });
        Some(Checked::Curve(Curve { kind, keys: crate::all(keys)? }))
    }
}
