//! Expressions, from the loosest operator to the tightest.

use nom::Parser as _;
use nom::character::complete::char;
use nom::combinator::opt;
use nom::sequence::preceded;

use super::token::{self, keyword, skip_spaces};
use super::{Expr, ExprKind, Operator, Parsed, Parser, Word, check_depth};
use crate::report::Complaint;
use crate::units::Unit;

/// Where an expression stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) depth: usize,
    /// In brackets, line ends mean nothing.
    pub(super) in_brackets: bool,
    /// A string holds no line ends or comments, even in brackets.
    pub(super) in_string: bool,
}

type Level<'t> = fn(&Parser<'t>, &'t str, Position) -> Parsed<'t, Expr>;

impl<'t> Parser<'t> {
    pub(super) fn expression(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        self.pair(input, place, Self::range, token::arrow, ExprKind::Key)
    }

    fn range(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        self.pair(input, place, Self::sum, token::dots, ExprKind::Range)
    }

    fn sum(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        self.chain(input, place, Self::product, token::plus_or_minus)
    }

    fn product(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        self.chain(input, place, Self::signed, token::times_or_over)
    }

    /// One operand, or two with a sign between them.
    fn pair(
        &self,
        input: &'t str,
        place: Position,
        operand: Level<'t>,
        sign: fn(&'t str) -> Parsed<'t, &'t str>,
        kind: fn(Box<[Expr; 2]>) -> ExprKind,
    ) -> Parsed<'t, Expr> {
        let (rest, left) = operand(self, input, place)?;
        let Ok((rest, _)) = sign(self.gap(rest, place)) else { return Ok((rest, left)) };
        let (rest, right) = operand(self, self.gap(rest, place), place)?;
        Ok(self.node(input, rest, kind(Box::new([left, right]))))
    }

    fn chain(
        &self,
        input: &'t str,
        place: Position,
        operand: Level<'t>,
        operator: fn(&'t str) -> Parsed<'t, Operator>,
    ) -> Parsed<'t, Expr> {
        let (mut rest, first) = operand(self, input, place)?;
        let mut others = Vec::new();
        while let Ok((after, operator)) = operator(self.gap(rest, place)) {
            let (after, next) = operand(self, self.gap(after, place), place)?;
            others.push((operator, next));
            rest = after;
        }
        Ok(if others.is_empty() {
            (rest, first)
        } else {
            self.node(input, rest, ExprKind::Chain(first.into(), others))
        })
    }

    fn signed(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        let Ok((rest, sign)) = token::plus_or_minus(input) else { return self.suffixed(input, place) };
        let (rest, operand) = self.signed(self.gap(rest, place), self.deeper(input, place)?)?;
        Ok(self.node(input, rest, ExprKind::Signed(sign, operand.into())))
    }

    /// A value with any units and indices after it.
    fn suffixed(&self, input: &'t str, mut place: Position) -> Parsed<'t, Expr> {
        let (mut rest, mut value) = self.atom(input, place)?;
        loop {
            let next = skip_spaces(rest);
            let takes_unit = !matches!(value.kind, ExprKind::Word(_) | ExprKind::String(_) | ExprKind::WithUnit(..));
            (rest, value) = if rest.starts_with('[') {
                place = self.deeper(rest, place)?;
                let (after, index) = self.index(rest, place)?;
                self.node(input, after, ExprKind::Index(Box::new([value, index])))
            } else if takes_unit && let (after, Some(unit)) = self.unit(next)? {
                self.node(input, after, ExprKind::WithUnit(value.into(), unit))
            } else {
                return Ok((rest, value));
            };
        }
    }

    fn index(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        let (rest, indices) = self.bracketed(input, ']', place)?;
        match <[Expr; 1]>::try_from(indices) {
            Ok([index]) => Ok((rest, index)),
            Err(_) => Err(Complaint::new(self.span(input, rest), "expected one index, as in `list[0]`").into()),
        }
    }

    /// A word where a unit may stand is meant as one, unless it begins the next item or value.
    fn unit(&self, input: &'t str) -> Parsed<'t, Option<&'static Unit>> {
        match (opt(token::unit).parse(input)?, self.word(input)) {
            ((_, None), Ok((rest, word))) if !rest.starts_with('(') && token::assign(rest).is_err() => {
                if token::at_item(input) && !skip_spaces(rest).starts_with('{') {
                    return Ok((input, None));
                }
                Err(self.unknown_unit(&word).into())
            }
            (found, _) => Ok(found),
        }
    }

    fn atom(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        let (rest, kind) = if let Ok((rest, number)) = token::number(input) {
            (rest, ExprKind::Number(number))
        } else if token::quote(input).is_ok() {
            return self.string(input, place);
        } else if input.starts_with('(') {
            self.bracketed(input, ')', place).map(|(rest, values)| (rest, ExprKind::Tuple(values)))?
        } else if input.starts_with('[') {
            self.bracketed(input, ']', place).map(|(rest, values)| (rest, ExprKind::List(values)))?
        } else {
            let (rest, word) = self.word(input).map_err(|_| self.expected("a value", input))?;
            if skip_spaces(rest).starts_with('(') {
                let (rest, arguments) = self.bracketed(skip_spaces(rest), ')', place)?;
                (rest, ExprKind::Call(word, arguments))
            } else {
                (rest, ExprKind::Word(word.text))
            }
        };
        Ok(self.node(input, rest, kind))
    }

    /// Values in brackets. `input` begins with the opening one, which is ASCII.
    fn bracketed(&self, input: &'t str, close: char, place: Position) -> Parsed<'t, Vec<Expr>> {
        let place = Position { in_brackets: true, ..self.deeper(input, place)? };
        let (mut rest, mut values, mut first_separator) = (self.gap(&input[1..], place), Vec::new(), None);
        loop {
            if let (after, Some(_)) = opt(char(close)).parse(rest)? {
                self.note_doubtful_commas(&values);
                return Ok((after, values));
            }
            if let Some(fault) = self.unclosed_bracket(input, rest, close) {
                return Err(fault.into());
            }
            let (after, value) = self.element(rest, place)?;
            values.push(value);
            rest = self.gap(after, place);
            if let Ok((after, separator)) = token::separator(rest) {
                // `(1,5; 2)` is how a pair is written where the comma is the decimal sign.
                if *first_separator.get_or_insert(separator) != separator && !self.gap(after, place).starts_with(close)
                {
                    return Err(self.mixed_separators(input, rest).into());
                }
                rest = self.gap(after, place);
            } else if !rest.starts_with(close) {
                let unexpected = || self.expected(&format!("',' or '{close}'"), rest);
                return Err(self.unclosed_bracket(input, rest, close).unwrap_or_else(unexpected).into());
            }
        }
    }

    /// A value in brackets, with any `for` after it.
    fn element(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        let (rest, value) = self.expression(input, place)?;
        match self.loop_head(self.gap(rest, place), place)? {
            // With a body, it is the next item, after a bracket that was not closed.
            (after, Some((variable, over))) if !skip_spaces(after).starts_with('{') => {
                Ok(self.node(input, after, ExprKind::Each { value: value.into(), variable, over: over.into() }))
            }
            _ => Ok((rest, value)),
        }
    }

    /// `for variable in over`, if that is what comes.
    pub(super) fn loop_head(&self, input: &'t str, place: Position) -> Parsed<'t, Option<(Word, Expr)>> {
        let Ok((rest, variable)) = preceded(keyword("for"), |input| self.word(input)).parse(input) else {
            return Ok((input, None));
        };
        let rest = skip_spaces(rest);
        let (rest, _) = keyword("in").parse(rest).map_err(|_| self.expected("'in'", rest))?;
        let (rest, over) = self.expression(self.gap(rest, place), place)?;
        Ok((rest, Some((variable, over))))
    }

    /// Skips what means nothing between two parts of an expression.
    fn gap(&self, input: &'t str, place: Position) -> &'t str {
        if place.in_brackets && !place.in_string { self.skip_lines(input) } else { skip_spaces(input) }
    }

    pub(super) fn deeper(&self, input: &'t str, place: Position) -> Result<Position, Complaint> {
        check_depth(place.depth + 1, self.next_token(input), self.limits).inspect_err(|_| self.stopped.set(true))?;
        Ok(Position { depth: place.depth + 1, ..place })
    }

    pub(super) fn node(&self, input: &'t str, rest: &'t str, kind: ExprKind) -> (&'t str, Expr) {
        (rest, Expr { span: self.span(input, rest), kind })
    }
}
