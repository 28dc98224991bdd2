//! The units that could follow a number.

use super::{Completion, CompletionKind, Typed};
use crate::editing::continues_word;
use crate::schema::{Measure, Type};
use crate::units::{Dimension, UNITS, Unit};

/// The units that fit a value. Nothing, unless `item` ends in a number or a bracket, and perhaps the start of a unit.
pub(super) fn offer(item: &str, at: usize, wanted: Option<Type>) -> Option<Vec<Completion>> {
    let begins_unit = |tail: &str| UNITS.iter().any(|unit| unit.name.starts_with(tail));
    let splits = (0..=item.len()).rev().filter_map(|index| item.split_at_checked(index));
    let longest = UNITS.iter().map(|unit| unit.name.len()).max()?;
    let splits = splits.take_while(|(_, tail)| tail.len() <= longest);
    let (_, text) = splits.filter(|(head, tail)| begins_unit(tail) && takes_unit(head)).last()?;
    let typed = Typed { start: at - text.len(), text, in_string: false, rest: "" };

    let in_call = item.match_indices('(').any(|(index, _)| item[..index].ends_with(continues_word));
    let measures = wanted.map(|wanted| measures(wanted, in_call));
    let rank = |unit: &Unit| {
        let fits = |measure: &Measure| match unit.dimension {
            Dimension::NONE => measure.percent,
            dimension => measure.dimension == dimension,
        };
        let place = measures.as_ref().map_or(Some(0), |measures| measures.iter().position(fits))?;
        Some((place, unit.name != unit.dimension.usual_unit()))
    };
    let mut units: Vec<_> = UNITS.iter().filter_map(|unit| Some((rank(unit)?, unit))).collect();
    units.sort_by_key(|(rank, _)| *rank);
    let noun =
        |unit: &Unit| if unit.dimension == Dimension::NONE { Measure::SHARE.noun() } else { unit.dimension.noun() };
    Some(units.into_iter().map(|(_, unit)| typed.offer(unit.name, CompletionKind::Unit, noun(unit))).collect())
}

/// Whether some text ends in a closing bracket, or in digits that are not part of a word.
fn takes_unit(text: &str) -> bool {
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
    text.ends_with([')', ']']) || before.len() < text.len() && !before.ends_with(continues_word)
}

/// What the numbers in a value measure. In a call, that of a curve's keys counts too.
fn measures(wanted: Type, in_call: bool) -> Vec<Measure> {
    match wanted {
        Type::Number(measure, _) | Type::Triple(measure) => vec![measure],
        Type::Timed(inner) => measures(*inner, in_call).into_iter().chain(in_call.then_some(Measure::TIME)).collect(),
        Type::Extent => vec![Measure::LENGTH, Measure::SHARE],
        Type::Range => vec![Measure::TIME],
        Type::Scale | Type::Phases | Type::Profile => vec![Measure::SHARE],
        Type::Whole(_) | Type::Direction | Type::Flag | Type::File | Type::Color => Vec::new(),
        // Points and shapes.
        _ => vec![Measure::LENGTH],
    }
}
