//! Strings, and the expressions that fill them in.

use nom::Parser as _;
use nom::branch::alt;
use nom::character::complete::{anychar, char, one_of, satisfy};
use nom::combinator::verify;
use nom::multi::fold_many1;
use nom::sequence::terminated;

use super::expression::Position;
use super::token::{self, skip_spaces};
use super::{Expr, ExprKind, Parsed, Parser, StringPiece};
use crate::report::Complaint;

impl<'t> Parser<'t> {
    pub(super) fn string(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        let (mut rest, quotes) = token::quote(input)?;
        let mut pieces = Vec::new();
        loop {
            if let Ok((after, text)) = text(rest, quotes) {
                pieces.push(StringPiece::Text(text.into()));
                rest = after;
            }
            if rest.starts_with('{') {
                let (after, value) = self.fill(rest, place)?;
                pieces.push(StringPiece::Fill(value));
                rest = after;
            } else if let Ok((after, _)) = one_of::<_, _, ()>(quotes).parse(rest) {
                return Ok(self.node(input, after, ExprKind::String(pieces)));
            } else {
                return Err(Complaint::new(self.span(input, rest), "this string is not closed on its line").into());
            }
        }
    }

    /// `{value}`
    fn fill(&self, input: &'t str, place: Position) -> Parsed<'t, Expr> {
        let place = Position { in_string: true, ..self.deeper(input, place)? };
        let value = self.expression(skip_spaces(&input[1..]), place);
        // Any other fault most likely comes of a brace that was meant as itself.
        if self.stopped.get() {
            return value;
        }
        let closed = value.ok().and_then(|(rest, value)| Some((skip_spaces(rest).strip_prefix('}')?, value)));
        closed.ok_or_else(|| {
            let fault = Complaint::new(self.span(input, &input[1..]), "expected a value and then '}' after this '{'");
            fault.hint("a string fills in `{value}`; for a brace itself, write `{{`").into()
        })
    }
}

/// The text up to a value to fill in, or the end of the string or of the line.
fn text<'t>(input: &'t str, quotes: &'static str) -> Parsed<'t, String> {
    let doubled_quote = verify((one_of(quotes), anychar), |(first, second)| first == second).map(|(quote, _)| quote);
    let doubled_brace = alt((terminated(char('{'), char('{')), terminated(char('}'), char('}'))));
    let ordinary = satisfy(|c| c != '\n' && c != '{' && !quotes.contains(c));
    let push = |mut text: String, c| {
        text.push(c);
        text
    };
    fold_many1(alt((doubled_quote, doubled_brace, ordinary)), String::new, push).parse(input)
}
