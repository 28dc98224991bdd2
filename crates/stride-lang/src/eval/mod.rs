//! From expressions to values. Each fault is reported once, and whatever depends on it quietly has no value.

mod arithmetic;
mod function;
mod loops;
mod random;
mod value;

use std::collections::BTreeMap;

use stride_host::nearest;

use crate::budget::Budget;
use crate::report::{Complaint, Span, TextReport, suggest};
use crate::syntax::{Expr, ExprKind, Operator, StringPiece, Word, check_depth};
use crate::units::{Dimension, Unit};
pub(crate) use function::{FUNCTIONS, Function};
pub(crate) use value::{Data, GroupKind, Notation, Quantity, Value};

/// Strings are names and paths; without a bound, a few lines could double one until memory runs out.
const LONGEST_STRING: usize = 4096;

/// The variables of one block. One whose `let` was wrong has no value.
pub(crate) type Scope = BTreeMap<String, Option<Value>>;

/// What an expression may see.
pub(crate) struct Evaluator<'a> {
    pub(crate) report: &'a TextReport,
    pub(crate) budget: &'a Budget<'a>,
    /// From the outermost block inward.
    pub(crate) scopes: &'a [Scope],
    /// The innermost `for` of the expression itself.
    pub(crate) counter: Option<&'a loops::Counter<'a>>,
    /// The rate that `f` is counted at.
    pub(crate) fps: f64,
    /// Whether some text that may have held a `let` could not be read, so that an unknown variable is no news.
    pub(crate) lost_variables: bool,
}

impl Evaluator<'_> {
    pub(crate) fn value(&self, expr: &Expr) -> Option<Value> {
        let span = expr.span;
        let value = match &expr.kind {
            ExprKind::Number(amount) => {
                let form = if *amount == 0.0 { Notation::Zero } else { Notation::Plain };
                self.report
                    .ok(arithmetic::finite(Value::number(span, Quantity { form, ..Quantity::plain(*amount) })))?
            }
            ExprKind::Word(name) => return self.variable(name, span),
            ExprKind::Index(halves) => return self.index(halves, span),
            ExprKind::String(pieces) => self.string(pieces, span)?,
            ExprKind::Signed(sign, operand) => self.signed(*sign, operand, span)?,
            ExprKind::Chain(first, others) => self.chain(first, others)?,
            ExprKind::WithUnit(operand, unit) => self.apply_unit(&self.value(operand)?, unit, span)?,
            ExprKind::Tuple(items) if items.len() == 1 => Value { span, ..self.value(&items[0])? },
            ExprKind::Tuple(items) => Value::group(span, GroupKind::Tuple, self.values(items)?),
            ExprKind::List(items) => {
                Value::group(span, GroupKind::List, self.elements(items, |this, item| this.value(item))?)
            }
            ExprKind::Range(halves) => Value::group(span, GroupKind::Range, self.values(&halves[..])?),
            ExprKind::Key(halves) => Value::group(span, GroupKind::Key, self.values(&halves[..])?),
            ExprKind::Call(name, arguments) => self.call(name, arguments, span)?,
            ExprKind::Each { .. } => {
                let fault = Complaint::new(span, "'for' makes the values of a list or of a function");
                return self.report.ok(Err(fault.hint("put it in square brackets")));
            }
            ExprKind::Broken => return None,
        };
        self.admit(value)
    }

    /// The value where a name is wanted, so that a bare word is itself: alone, signed, in a list, or as a key's input.
    pub(crate) fn naming(&self, expr: &Expr) -> Option<Value> {
        let span = expr.span;
        let data = match &expr.kind {
            ExprKind::Word(word) => {
                if self.find(word).is_some() {
                    self.report.note_variable(span);
                }
                Data::Text(word.as_str().into(), span.source)
            }
            ExprKind::Signed(sign, operand) if let ExprKind::Word(word) = &operand.kind => {
                Data::Text(format!("{}{word}", sign.symbol()).into(), span.source)
            }
            ExprKind::List(items) => {
                Value::group(span, GroupKind::List, self.elements(items, |this, item| this.naming(item))?).data
            }
            ExprKind::Key(halves) => {
                Value::group(span, GroupKind::Key, crate::all([self.naming(&halves[0]), self.value(&halves[1])])?).data
            }
            ExprKind::WithUnit(list, unit) if matches!(list.kind, ExprKind::List(_)) => {
                return self.apply_unit(&self.naming(list)?, unit, span);
            }
            _ => return self.value(expr),
        };
        Some(Value { span, data })
    }

    /// Whether it is one word, and a variable has that name.
    pub(crate) fn is_variable(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Word(word) if self.find(word).is_some())
    }

    /// A variable, if there is one, and its value, if it has one.
    fn find(&self, name: &str) -> Option<Option<&Value>> {
        let declared = || self.scopes.iter().rev().find_map(|scope| scope.get(name)).map(Option::as_ref);
        self.counted(name).map(Some).or_else(declared)
    }

    fn values(&self, exprs: &[Expr]) -> Option<Vec<Value>> {
        crate::all(exprs.iter().map(|expr| self.value(expr)))
    }

    /// Counts a new value against the limits.
    fn admit(&self, value: Value) -> Option<Value> {
        self.report.ok(check_depth(value.depth(), value.span, self.budget.limits))?;
        self.budget.spend_values(value.size(), value.span).then_some(value)
    }

    fn variable(&self, name: &str, span: Span) -> Option<Value> {
        let data = match (name.to_ascii_lowercase().as_str(), self.find(name)) {
            ("true", _) => Data::Flag(true),
            ("false", _) => Data::Flag(false),
            (_, Some(value)) => value?.data.clone(),
            ("pi", None) => Data::Number(Quantity::plain(std::f64::consts::PI)),
            (_, None) if self.lost_variables => return None,
            (_, None) => return self.report.ok(Err(self.unknown_variable(name, span))),
        };
        self.budget.spend_values(1, span).then_some(Value { span, data })
    }

    fn unknown_variable(&self, name: &str, span: Span) -> Complaint {
        let known = self.scopes.iter().flat_map(Scope::keys).map(String::as_str).chain(["pi", "true", "false"]);
        let source = self.report.source(span.source);
        let divides = source.text.get(..span.start).is_some_and(|before| before.trim_end().ends_with('/'));
        let hint = match (name.to_lowercase().as_str(), nearest(name, known).filter(|_| name.chars().count() > 1)) {
            ("s" | "s2" | "h" | "sec" | "hr" | "min" | "f", _) if divides => {
                "the units of speed are `m/s`, `km/h` and `mph`, with no spaces; for another, divide, as in `5cm / 1s`"
                    .into()
            }
            ("yes" | "on", _) => "write `true`".into(),
            ("no" | "off", _) => "write `false`".into(),
            (_, Some(near)) => format!("did you mean '{near}'?"),
            _ if let Some(function) = Function::named(name) => format!("write `{}`", function.signature()),
            _ => format!("put `let {name} = ...` before this, or write `\"{name}\"` if it is a name"),
        };
        Complaint::new(span, format!("unknown variable '{name}'")).hint(hint)
    }

    fn string(&self, pieces: &[StringPiece], span: Span) -> Option<Value> {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                StringPiece::Text(part) => text.push_str(part),
                StringPiece::Fill(expr) => text.push_str(&self.report.ok(filling(&self.value(expr)?))?),
            }
            if text.len() > LONGEST_STRING {
                return self
                    .report
                    .ok(Err(Complaint::new(span, format!("a string may have at most {LONGEST_STRING} bytes"))));
            }
        }
        self.budget.spend_text(text.len(), span).then(|| Value { span, data: Data::Text(text.into(), span.source) })
    }

    fn signed(&self, sign: Operator, operand: &Expr, span: Span) -> Option<Value> {
        let value = self.value(operand)?;
        let signed = value.map_numbers(&|x| Some(if sign == Operator::Subtract { arithmetic::negate(x) } else { x }));
        let fault = || Complaint::new(span, format!("{} cannot have a sign", value.noun()));
        self.report.ok(signed.map(|signed| Value { span, ..signed }).ok_or_else(fault))
    }

    fn chain(&self, first: &Expr, others: &[(Operator, Expr)]) -> Option<Value> {
        let mut result = self.value(first);
        for (operator, expr) in others {
            let apply =
                |(left, right)| self.report.ok(arithmetic::apply(*operator, &left, &right, first.span.to(expr.span)));
            result = result.zip(self.value(expr)).and_then(apply).and_then(|value| self.admit(value));
        }
        result
    }

    fn apply_unit(&self, value: &Value, unit: &Unit, span: Span) -> Option<Value> {
        let measured = value.map_numbers(&|number| Some(number.with_unit(unit, self.fps)));
        let fault = || Complaint::new(span, format!("only numbers take a unit, and this is {}", value.noun()));
        self.report.ok(measured.ok_or_else(fault).and_then(|measured| arithmetic::finite(Value { span, ..measured })))
    }

    fn index(&self, halves: &[Expr; 2], span: Span) -> Option<Value> {
        let [list, index]: [Value; 2] = self.values(halves)?.try_into().ok()?;
        let items = list.items(GroupKind::List).or(list.items(GroupKind::Tuple));
        let fault = match (items, index.quantity().and_then(Quantity::whole)) {
            (None, _) => {
                Complaint::new(list.span, format!("only a list or a tuple has an index, and this is {}", list.noun()))
            }
            (_, None) => Complaint::new(index.span, "an index must be a whole number"),
            (Some(items), Some(at)) => match usize::try_from(at).ok().and_then(|at| items.get(at)) {
                Some(item) => return Some(Value { span, data: item.data.clone() }),
                None => Complaint::new(index.span, format!("there is no index {at} in a list of {}", items.len()))
                    .hint("the first is 0"),
            },
        };
        self.report.ok(Err(fault))
    }

    fn call(&self, name: &Word, arguments: &[Expr], span: Span) -> Option<Value> {
        let arguments = self.elements(arguments, |this, argument| this.value(argument));
        let Some(function) = Function::named(&name.text) else {
            let known: Vec<&str> = FUNCTIONS.iter().map(|function| function.name).collect();
            let fault = Complaint::new(name.span, format!("unknown function '{}'", name.text));
            return self.report.ok(Err(fault.maybe(suggest(&name.text, &known, "the functions are"))));
        };
        function.call(&arguments?, span, self.report)
    }
}

/// A value as a string shows it.
fn filling(value: &Value) -> Result<String, Complaint> {
    let fault = || Complaint::new(value.span, format!("a string cannot fill in {}", value.noun()));
    match &value.data {
        Data::Text(text, _) => Ok(text.to_string()),
        Data::Flag(flag) => Ok(flag.to_string()),
        Data::Number(number) if let Some(whole) = number.whole() => Ok(whole.to_string()),
        // Nine places hide the rounding in `0.1 * 3`.
        Data::Number(number) if number.is_bare() => {
            Ok(format!("{:.9}", number.amount).trim_end_matches('0').trim_end_matches('.').to_owned())
        }
        Data::Number(Quantity { dimension, .. }) => {
            let unit = if *dimension == Dimension::NONE { "%".into() } else { dimension.usual_unit() };
            Err(fault().hint(format!("divide it by a unit, as in `{{x / 1{unit}}}`")))
        }
        _ => Err(fault()),
    }
}
