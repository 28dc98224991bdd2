//! Numbers and tuples of them: their units and their bounds.

use glam::DVec3;
use stride_solver::spec::Extent;

use super::{Checker, Placed};
use crate::eval::{Data, GroupKind, Notation, Value};
use crate::report::{Complaint, decimal_comma, listed};
use crate::schema::{Amounts, Measure, Type};

/// No scene has a use for more, and products of such numbers still fit the 32 bits that they are stored in.
const LARGEST: f64 = 1e9;
/// A hint repeats no more text than this.
const LONGEST_MENDED: usize = 72;

impl Checker<'_> {
    /// A number in metres, seconds and radians.
    pub(crate) fn amount(&self, value: &Value, measure: Measure, bounds: Amounts) -> Option<f64> {
        let Some(number) = value.quantity() else { return self.fail(self.mismatch(value, &measure.noun())) };
        self.has_units(value, measure)?;
        let subject = self.subject();
        let fault = if !number.fits(measure.dimension) || number.form == Notation::Percent && !measure.percent {
            let hint = match measure {
                Measure::NUMBER => None,
                Measure::FACTOR => Some("`1` or `100%` changes nothing, and `2` or `200%` doubles it".into()),
                _ => Some(format!("{} is in {}", measure.noun(), listed(&measure.dimension.units(), "or"))),
            };
            self.mismatch(value, &measure.noun()).maybe(hint)
        } else if !bounds.allow(number.amount) {
            Complaint::new(value.span, format!("{subject} must be {}", bounds.describe(measure)))
        } else if number.amount.abs() > LARGEST {
            Complaint::new(value.span, format!("this is too large for {subject}"))
        } else {
            return Some(number.amount);
        };
        self.fail(fault)
    }

    pub(super) fn whole(&self, value: &Value, bounds: Amounts) -> Option<i64> {
        match value.quantity().map(|number| (number.whole(), number.is_bare())) {
            Some((Some(whole), _)) if bounds.allow(whole as f64) => Some(whole),
            Some((_, true)) => {
                let message = format!("{} must be a whole number {}", self.subject(), bounds.describe(Measure::NUMBER));
                self.fail(Complaint::new(value.span, message.trim_end()))
            }
            _ => self.fail(self.mismatch(value, "a whole number")),
        }
    }

    pub(super) fn extent(&self, value: &Value) -> Option<Extent> {
        match value.quantity() {
            Some(number) if number.form == Notation::Percent => {
                self.amount(value, Measure::SHARE, Amounts::Any).map(Extent::Share)
            }
            Some(number) if number.is_bare() || number.fits(Measure::LENGTH.dimension) => {
                self.amount(value, Measure::LENGTH, Amounts::Any).map(Extent::Length)
            }
            _ => self.wrong_type(value, Type::Extent),
        }
    }

    pub(crate) fn tuple<const N: usize>(&self, value: &Value, measure: Measure, bounds: Amounts) -> Option<[f64; N]> {
        let Some(items) = value.items(GroupKind::Tuple).filter(|items| items.len() == N) else {
            return self.fail(self.miscount(value, if N == 2 { "a pair, (x, z)" } else { "a triple, (x, y, z)" }));
        };
        self.has_units(value, measure)?;
        crate::all(items.iter().map(|item| self.amount(item, measure, bounds)))?.try_into().ok()
    }

    pub(super) fn triple(&self, value: &Value, measure: Measure) -> Option<DVec3> {
        self.tuple(value, measure, Amounts::Any).map(DVec3::from)
    }

    pub(super) fn point(&self, value: &Value) -> Option<Placed<DVec3>> {
        match value.items(GroupKind::Tuple).map(<[Value]>::len) {
            Some(2) => {
                let [x, z] = self.tuple(value, Measure::LENGTH, Amounts::Any)?;
                Some(Placed { at: DVec3::new(x, 0.0, z), grounded: true })
            }
            Some(3) => Some(Placed { at: self.triple(value, Measure::LENGTH)?, grounded: false }),
            _ => self.fail(self.miscount(value, "a pair, (x, z), or a triple, (x, y, z)")),
        }
    }

    pub(super) fn points(&self, value: &Value) -> Option<Placed<Vec<DVec3>>> {
        let items = self.polyline(value, Type::Points)?;
        let points = crate::all(items.iter().map(|item| self.point(item)))?;
        let grounded = points[0].grounded;
        if let Some(odd) = points.iter().position(|point| point.grounded != grounded) {
            let message = format!("this is {}, but the first point is {}", items[odd].noun(), items[0].noun());
            let triple = &items[if grounded { odd } else { 0 }];
            let fault = Complaint::new(items[odd].span, message)
                .hint("pairs lie on the ground and triples do not: use one kind");
            return self.fail(fault.maybe(decimal_comma(&self.report.text(triple.span))));
        }
        Some(Placed { at: points.into_iter().map(|point| point.at).collect(), grounded })
    }

    /// The items of a list of two or more points.
    pub(super) fn polyline<'v>(&self, value: &'v Value, wanted: Type) -> Option<&'v [Value]> {
        let items = value.items(GroupKind::List).or_else(|| self.wrong_type(value, wanted))?;
        if items.len() < 2 {
            return self.fail(Complaint::new(value.span, format!("{} needs at least two points", self.subject())));
        }
        self.has_units(value, Measure::LENGTH).map(|()| items)
    }

    fn miscount(&self, value: &Value, wanted: &str) -> Complaint {
        let text = self.report.text(value.span);
        let hint = match value.items(GroupKind::List) {
            Some(_) => Some("a tuple is in round brackets".into()),
            None => value.items(GroupKind::Tuple).and_then(|_| decimal_comma(&text)),
        };
        self.mismatch(value, wanted).maybe(hint)
    }

    /// Reports missing units once for a whole value, as one unit after it mends them all.
    pub(super) fn has_units(&self, value: &Value, measure: Measure) -> Option<()> {
        if measure.bare || !lacks_unit(value) {
            return Some(());
        }
        let (text, unit) = (self.report.text(value.span), measure.usual_unit());
        let hint = match text.replace('\u{2212}', "-").parse::<f64>() {
            _ if text.contains('\n') || text.len() > LONGEST_MENDED => {
                format!("put `{unit}` after the closing bracket")
            }
            Ok(number) if measure == Measure::SHARE && number.abs() < 2.0 => {
                format!("write `{}%`", (number * 1e8).round() / 1e6)
            }
            Ok(_) => format!("write `{text}{unit}`"),
            _ if measure == Measure::SHARE => format!("write `({text}) * 100%`"),
            _ if value.quantity().is_none() && text.ends_with([')', ']']) => format!("write `{text}{unit}`"),
            _ if crate::syntax::is_word(&text) => format!("write `{text} * 1{unit}`, or give '{text}' a unit"),
            _ => format!("write `({text}){unit}`"),
        };
        self.fail(Complaint::new(value.span, format!("{} needs a unit", self.subject())).hint(hint))
    }
}

fn lacks_unit(value: &Value) -> bool {
    match &value.data {
        Data::Number(number) => number.is_bare() && number.form != Notation::Zero,
        Data::Group(group) => group.items.iter().any(lacks_unit),
        _ => false,
    }
}
