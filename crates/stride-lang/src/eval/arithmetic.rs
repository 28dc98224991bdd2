//! The four operators, on numbers, tuples and curves.

use super::{Data, GroupKind, Notation, Quantity, Value};
use crate::report::{Complaint, Span};
use crate::syntax::Operator;
use crate::units::Dimension;

/// `left operator right`. Tuples add by element; a number multiplies or divides a tuple, a list or a curve's values.
pub(super) fn apply(operator: Operator, left: &Value, right: &Value, span: Span) -> Result<Value, Complaint> {
    let scales = matches!(operator, Operator::Multiply | Operator::Divide);
    let result = match (&left.data, &right.data) {
        (_, Data::Number(by)) if operator == Operator::Divide && by.amount == 0.0 => {
            return Err(Complaint::new(span, "division by zero"));
        }
        (_, Data::Number(by)) if scales => left.map_numbers(&|number| Some(scale(operator, number, *by))),
        (Data::Number(by), _) if operator == Operator::Multiply => {
            right.map_numbers(&|number| Some(scale(operator, number, *by)))
        }
        (Data::Number(left), Data::Number(right)) => add(operator, *left, *right).map(|sum| Value::number(span, sum)),
        _ => match (left.items(GroupKind::Tuple), right.items(GroupKind::Tuple)) {
            (Some(left), Some(right)) if !scales && left.len() == right.len() => {
                let sums = left.iter().zip(right).map(|(left, right)| apply(operator, left, right, span));
                Some(Value::group(span, GroupKind::Tuple, sums.collect::<Result<_, _>>()?))
            }
            _ => None,
        },
    };
    finite(Value { span, ..result.ok_or_else(|| mismatch(operator, left, right, span))? })
}

/// Refuses a value that has overflowed.
pub(super) fn finite(value: Value) -> Result<Value, Complaint> {
    fn is_finite(value: &Value) -> bool {
        match &value.data {
            Data::Number(number) => number.amount.is_finite() && number.frames.is_finite(),
            Data::Group(group) => group.items.iter().all(is_finite),
            _ => true,
        }
    }
    if is_finite(&value) { Ok(value) } else { Err(Complaint::new(value.span, "this number is too large")) }
}

pub(super) fn negate(number: Quantity) -> Quantity {
    // Subtracting gives no negative zero, which would show in the output's bytes.
    Quantity { amount: 0.0 - number.amount, frames: 0.0 - number.frames, ..number }
}

/// A sum or difference, if the dimensions agree.
pub(super) fn add(operator: Operator, left: Quantity, right: Quantity) -> Option<Quantity> {
    let right = if operator == Operator::Subtract { negate(right) } else { right };
    let (amount, frames) = (left.amount + right.amount, left.frames + right.frames);
    Some(Quantity { amount, frames, ..common(left, right)? })
}

/// Zero, of the dimension and form that two numbers share, if they do.
pub(super) fn common(left: Quantity, right: Quantity) -> Option<Quantity> {
    let dimension = if left.form == Notation::Zero { right.dimension } else { left.dimension };
    right.fits(dimension).then(|| Quantity { form: form(dimension, left, right), ..Quantity::new(0.0, dimension) })
}

pub(super) fn scale(operator: Operator, left: Quantity, right: Quantity) -> Quantity {
    let (amount, frames, power) = match operator {
        Operator::Divide => (left.amount / right.amount, left.frames / right.amount, -1),
        _ => (left.amount * right.amount, left.frames * right.amount + right.frames * left.amount, 1),
    };
    let dimension = left.dimension.times(right.dimension, power);
    let is_scaled_time =
        dimension == Dimension::TIME && (left.dimension == Dimension::NONE || right.dimension == Dimension::NONE);
    let is_ratio = operator == Operator::Divide && right.form == Notation::Percent;
    let form = if is_ratio { Notation::Plain } else { form(dimension, left, right) };
    Quantity { amount: amount + 0.0, dimension, form, frames: if is_scaled_time { frames } else { 0.0 } }
}

/// What is worked out from a percentage is one.
fn form(dimension: Dimension, left: Quantity, right: Quantity) -> Notation {
    let is_percent =
        dimension == Dimension::NONE && (left.form == Notation::Percent || right.form == Notation::Percent);
    if is_percent { Notation::Percent } else { Notation::Plain }
}

fn mismatch(operator: Operator, left: &Value, right: &Value, span: Span) -> Complaint {
    let (first, second) = (left.noun(), right.noun());
    let message = match operator {
        Operator::Add => format!("cannot add {second} to {first}"),
        Operator::Subtract => format!("cannot subtract {second} from {first}"),
        Operator::Multiply => format!("cannot multiply {first} by {second}"),
        Operator::Divide => format!("cannot divide {first} by {second}"),
    };
    let hint = match (&left.data, &right.data) {
        (Data::Text(..), _) | (_, Data::Text(..)) => Some("a string fills in values, as in `\"leg{i}\"`".into()),
        (Data::Number(left), Data::Number(right)) if left.is_bare() || right.is_bare() => {
            let unit = if left.is_bare() { right } else { left }.dimension.usual_unit();
            Some(format!("give the plain number a unit, such as `{unit}`"))
        }
        _ => None::<String>,
    };
    Complaint::new(span, message).maybe(hint)
}
