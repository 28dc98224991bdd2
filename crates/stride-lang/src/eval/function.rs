//! The functions that expressions may call.

use glam::DVec3;
use stride_solver::spec::{CurveKind, Shape};

use super::arithmetic::{self, common, negate};
use super::{Data, GroupKind, Quantity, Value, random};
use crate::check::Checker;
use crate::report::{Complaint, Span, TextReport, decimal_comma};
use crate::schema::{Amounts, Measure};
use crate::syntax::Operator;
use crate::units::Dimension;

/// One function, as the evaluator, the suggestions and the reference know it.
pub(crate) struct Function {
    pub(crate) name: &'static str,
    /// The last may be `...`, for any number more.
    pub(crate) parameters: &'static [&'static str],
    pub(crate) help: &'static str,
    run: fn(&Call) -> Option<Data>,
}

const KEYS: &[&str] = &["key", "..."];

pub(crate) static FUNCTIONS: [Function; 19] = [
    function("sin", &["angle"], "A plain number that is worked out, such as `pi / 2`, is in radians.", |call| {
        call.of_angle(libm::sin)
    }),
    function("cos", &["angle"], "As `sin`.", |call| call.of_angle(libm::cos)),
    function("sqrt", &["x"], "The root of an area is a length.", sqrt),
    function("abs", &["x"], "`x` with no sign.", |call| {
        call.number(0).map(|x| Data::Number(if x.amount < 0.0 { negate(x) } else { x }))
    }),
    function("min", &["a", "b", "..."], "The least.", |call| call.extreme(|next, best| next < best)),
    function("max", &["a", "b", "..."], "The greatest.", |call| call.extreme(|next, best| next > best)),
    function("floor", &["x"], "The whole number at or below a plain number.", floor),
    function("mod", &["a", "b"], "What is left of `a` after a whole number of `b`. It has the sign of `b`.", modulo),
    function("len", &["list"], "The count of values in a list.", len),
    function(
        "random",
        &["seed", "low", "high"],
        "From `low` up to `high`. The same seed, a number or a string, gives the same value on every machine.",
        random,
    ),
    function("linear", KEYS, "A curve of straight lines.", |call| call.curve(CurveKind::Linear)),
    function(
        "smooth",
        KEYS,
        "A curve that never overshoots a key, and is flat at its ends and where it turns back.",
        |call| call.curve(CurveKind::Smooth),
    ),
    function("spline", KEYS, "A curve that flows through its keys, and is already moving at its ends.", |call| {
        call.curve(CurveKind::Spline)
    }),
    function("hold", KEYS, "A curve that keeps each value until the next key.", |call| call.curve(CurveKind::Hold)),
    function("sphere", &["radius"], "A shape.", |call| {
        call.lengths().map(|[radius]| Data::Shape(Shape::Sphere(radius)))
    }),
    function("box", &["size"], "A shape. The size is a triple.", solid_box),
    function("cylinder", &["radius", "width"], "A shape about the X axis.", |call| {
        call.lengths().map(|[radius, width]| Data::Shape(Shape::Cylinder(radius, width)))
    }),
    function(
        "torus",
        &["major", "minor"],
        "A ring about the X axis, by the radii of the ring and of its tube.",
        |call| call.lengths().map(|[major, minor]| Data::Shape(Shape::Torus(major, minor))),
    ),
    function("capsule", &["radius"], "A shape from a bone's `at` to its `to`.", |call| {
        call.lengths().map(|[radius]| Data::Shape(Shape::Capsule(radius)))
    }),
];

const fn function(
    name: &'static str,
    parameters: &'static [&'static str],
    help: &'static str,
    run: fn(&Call) -> Option<Data>,
) -> Function {
    Function { name, parameters, help, run }
}

impl Function {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }

    /// Its value, or nothing with the faults reported.
    pub(super) fn call(&self, arguments: &[Value], span: Span, report: &TextReport) -> Option<Value> {
        let call = Call { name: self.name, arguments, span, report };
        let is_open = self.parameters.last() == Some(&"...");
        let (given, least) = (arguments.len(), self.parameters.len() - usize::from(is_open));
        if given < least || given > least && !is_open {
            let (more, plural) = (if is_open { " or more" } else { "" }, if least > 1 || is_open { "s" } else { "" });
            let fault = Complaint::new(span, format!("'{}' takes {least}{more} value{plural}, not {given}", self.name));
            let usage = if self.name == "box" { "box((x, y, z)m)".into() } else { self.signature() };
            let comma = decimal_comma(&report.text(span)).filter(|_| given > least);
            return call.fail(fault.hint(format!("write `{usage}`")).maybe(comma));
        }
        report.ok(arithmetic::finite(Value { span, data: (self.run)(&call)? }))
    }
}

/// A call with the right count of arguments.
struct Call<'a> {
    name: &'static str,
    arguments: &'a [Value],
    span: Span,
    report: &'a TextReport,
}

impl Call<'_> {
    fn fail<T>(&self, fault: Complaint) -> Option<T> {
        self.report.ok(Err(fault))
    }

    fn checker(&self) -> Checker<'_> {
        Checker::new(self.report, self.name)
    }

    fn number(&self, index: usize) -> Option<Quantity> {
        let value = &self.arguments[index];
        value.quantity().or_else(|| self.fail(self.checker().mismatch(value, "a number")))
    }

    /// Zero, of the dimension that two numbers must share.
    fn alike(&self, first: Quantity, second: Quantity) -> Option<Quantity> {
        let (name, nouns) = (self.name, [first, second].map(|number| number.dimension.noun()));
        let message = || format!("'{name}' needs values of one kind, not {}", nouns.join(" and "));
        common(first, second).or_else(|| self.fail(Complaint::new(self.span, message())))
    }

    fn of_angle(&self, function: fn(f64) -> f64) -> Option<Data> {
        let (value, angle) = (&self.arguments[0], self.number(0)?);
        // In `sin(30)`, degrees are as likely to be meant as radians.
        let is_radians = angle.is_bare() && self.report.text(value.span).parse::<f64>().is_err();
        let radians =
            if is_radians { angle.amount } else { self.checker().amount(value, Measure::ANGLE, Amounts::Any)? };
        Some(Data::Number(Quantity::plain(function(radians))))
    }

    fn extreme(&self, beats: fn(f64, f64) -> bool) -> Option<Data> {
        let mut best = self.number(0)?;
        for index in 1..self.arguments.len() {
            let next = self.number(index)?;
            let Quantity { amount, frames, .. } = if beats(next.amount, best.amount) { next } else { best };
            best = Quantity { amount, frames, ..self.alike(best, next)? };
        }
        Some(Data::Number(best))
    }

    /// The keys may come as one list.
    fn curve(&self, kind: CurveKind) -> Option<Data> {
        let listed =
            self.arguments[0].items(GroupKind::List).filter(|keys| self.arguments.len() == 1 && !keys.is_empty());
        let keys = listed.unwrap_or(self.arguments);
        if let Some(stray) = keys.iter().find(|key| key.halves(GroupKind::Key).is_none()) {
            let fault =
                self.checker().mismatch(stray, "keys").hint("a key is written `input -> value`, as in `2s -> 1m`");
            return self.fail(fault.maybe(decimal_comma(&self.report.text(self.span))));
        }
        Some(Value::group(self.span, GroupKind::Curve(kind), keys.to_vec()).data)
    }

    fn lengths<const N: usize>(&self) -> Option<[f64; N]> {
        let lengths =
            self.arguments.iter().map(|value| self.checker().amount(value, Measure::LENGTH, Amounts::Positive));
        crate::all(lengths)?.try_into().ok()
    }
}

fn sqrt(call: &Call) -> Option<Data> {
    let x = call.number(0)?;
    let what = match x.dimension.root() {
        Some(dimension) if x.amount >= 0.0 => return Some(Data::Number(Quantity::new(x.amount.sqrt(), dimension))),
        Some(_) => "a negative number".into(),
        None => x.dimension.noun(),
    };
    call.fail(Complaint::new(call.span, format!("{what} has no square root")))
}

fn floor(call: &Call) -> Option<Data> {
    let x = call.number(0)?;
    if x.dimension != Dimension::NONE {
        let hint = format!("say what to round to, as in `floor(x / 1{0}) * 1{0}`", x.dimension.usual_unit());
        return call.fail(call.checker().mismatch(&call.arguments[0], "a plain number").hint(hint));
    }
    Some(Data::Number(Quantity::plain(x.whole().map_or(x.amount.floor(), |whole| whole as f64))))
}

fn modulo(call: &Call) -> Option<Data> {
    let (a, b) = (call.number(0)?, call.number(1)?);
    if b.amount == 0.0 {
        return call.fail(Complaint::new(call.span, "division by zero"));
    }
    let left = libm::fmod(a.amount, b.amount);
    let amount = if left != 0.0 && (left < 0.0) != (b.amount < 0.0) { left + b.amount } else { left + 0.0 };
    Some(Data::Number(Quantity { amount, ..call.alike(a, b)? }))
}

fn len(call: &Call) -> Option<Data> {
    let list = &call.arguments[0];
    let items = list.items(GroupKind::List).or_else(|| call.fail(call.checker().mismatch(list, "a list")))?;
    Some(Data::Number(Quantity::plain(items.len() as f64)))
}

fn random(call: &Call) -> Option<Data> {
    let share = match &call.arguments[0].data {
        Data::Number(seed) => random::of_number(seed.amount),
        Data::Text(seed, _) => random::of_text(seed),
        _ => return call.fail(call.checker().mismatch(&call.arguments[0], "a number or a string as its seed")),
    };
    let (low, high) = (call.number(1)?, call.number(2)?);
    let width = call.alike(low, high).and(arithmetic::add(Operator::Subtract, high, low))?;
    let offset = arithmetic::scale(Operator::Multiply, width, Quantity::plain(share));
    arithmetic::add(Operator::Add, low, offset).map(Data::Number)
}

fn solid_box(call: &Call) -> Option<Data> {
    let size: [f64; 3] = call.checker().tuple(&call.arguments[0], Measure::LENGTH, Amounts::Positive)?;
    Some(Data::Shape(Shape::Box(DVec3::from(size))))
}
