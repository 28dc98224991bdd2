//! The smallest pieces of text, in every spelling that people give them.

use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_while, take_while1};
use nom::character::complete::{char, digit0, digit1, one_of, satisfy};
use nom::combinator::{not, opt, recognize, value, verify};
use nom::sequence::{preceded, terminated};

use super::{Miss, Operator, Parsed};
use crate::units::{UNITS, Unit};

/// The hyphen, the minus sign, and the dashes that word processors put for either.
const MINUS: &str = "-\u{2212}\u{2010}\u{2011}\u{2013}";
/// Any quote of a family closes any other, as editors curl only some of them.
pub(crate) const DOUBLE_QUOTES: &str = "\"\u{201c}\u{201d}\u{201e}";
const SINGLE_QUOTES: &str = "'\u{2018}\u{2019}\u{201a}";

/// Whether a character is a space within a line, or one of the invisible marks that come with pasted text.
pub(crate) fn is_space(c: char) -> bool {
    c != '\n' && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}

pub(super) fn skip_spaces(input: &str) -> &str {
    input.trim_start_matches(is_space)
}

pub(super) fn comment(input: &str) -> Parsed<'_, &str> {
    recognize((alt((tag("#"), tag("//"))), take_till(|c| c == '\n'))).parse(input)
}

fn continues_word(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

pub(super) fn word(input: &str) -> Parsed<'_, &str> {
    recognize((satisfy(|c| c == '_' || unicode_ident::is_xid_start(c)), take_while(continues_word))).parse(input)
}

/// Whether a name can be written with no quotes.
pub(crate) fn is_word(text: &str) -> bool {
    word(text).is_ok_and(|(rest, _)| rest.is_empty())
}

/// A given word in any letter case, and the spaces after it.
pub(super) fn keyword<'t>(name: &'static str) -> impl nom::Parser<&'t str, Output = &'t str, Error = Miss> {
    terminated(verify(word, move |word: &str| word.eq_ignore_ascii_case(name)), take_while(is_space))
}

/// A number with no sign. nom's own rule would take `inf` from `inflate` and the first point from `1..5`.
pub(super) fn number(input: &str) -> Parsed<'_, f64> {
    let fraction = (char('.'), not(char('.')), digit0);
    let digits = alt((recognize((digit1, opt(fraction))), recognize((char('.'), digit1))));
    let exponent = (one_of("eE"), opt(alt((char('+'), one_of(MINUS)))), digit1);
    recognize((digits, opt(exponent)))
        .map_res(|text: &str| text.parse().or_else(|_| plain_number(text).parse()))
        .parse(input)
}

/// The text of a number in its one tidy spelling.
pub(crate) fn plain_number(text: &str) -> String {
    let text = text.to_lowercase().replace(|c| MINUS.contains(c), "-").replace(".e", "e");
    format!("{}{}", if text.starts_with('.') { "0" } else { "" }, text.trim_end_matches('.'))
}

impl<E> nom::error::FromExternalError<&str, E> for Miss {
    fn from_external_error(_: &str, _: nom::error::ErrorKind, _: E) -> Self {
        Self(None)
    }
}

/// The longest unit that ends at a word's end.
pub(super) fn unit(input: &str) -> Parsed<'_, &'static Unit> {
    let spellings =
        UNITS.iter().flat_map(|unit| unit.aliases.iter().chain([&unit.name]).map(move |text| (*text, unit)));
    let matches = spellings.filter_map(|(text, unit)| {
        let rest = input.split_at_checked(text.len()).filter(|(head, _)| head.eq_ignore_ascii_case(text))?.1;
        let runs_on = rest.starts_with(continues_word) && text != "%" || text == "min" && rest.starts_with('(');
        (!runs_on).then_some((rest, unit))
    });
    matches.min_by_key(|(rest, _)| rest.len()).ok_or(nom::Err::Error(Miss(None)))
}

pub(super) fn arrow(input: &str) -> Parsed<'_, &str> {
    alt((recognize((one_of(MINUS), char('>'))), tag("\u{2192}"))).parse(input)
}

pub(super) fn dots(input: &str) -> Parsed<'_, &str> {
    terminated(tag(".."), not(char('.'))).parse(input)
}

pub(super) fn plus_or_minus(input: &str) -> Parsed<'_, Operator> {
    preceded(not(arrow), alt((value(Operator::Add, char('+')), value(Operator::Subtract, one_of(MINUS))))).parse(input)
}

pub(super) fn times_or_over(input: &str) -> Parsed<'_, Operator> {
    let over = terminated(char('/'), not(one_of("/*")));
    alt((value(Operator::Multiply, char('*')), value(Operator::Divide, over))).parse(input)
}

/// What stands between a key and its value.
pub(super) fn assign(input: &str) -> Parsed<'_, char> {
    preceded(take_while(is_space), one_of(":=")).parse(input)
}

pub(super) fn separator(input: &str) -> Parsed<'_, char> {
    one_of(",;").parse(input)
}

/// An opening quote, as the quotes that may close it.
pub(super) fn quote(input: &str) -> Parsed<'_, &'static str> {
    alt((value(DOUBLE_QUOTES, one_of(DOUBLE_QUOTES)), value(SINGLE_QUOTES, one_of(SINGLE_QUOTES)))).parse(input)
}

/// A string that ends on its line, with nothing in it read.
pub(super) fn quoted(input: &str) -> Parsed<'_, &str> {
    let (rest, quotes) = quote(input)?;
    terminated(take_till(|c| c == '\n' || quotes.contains(c)), one_of(quotes)).parse(rest)
}

/// `stride 1`
pub(super) fn version(input: &str) -> Parsed<'_, f64> {
    preceded((tag_no_case("stride"), take_while1(is_space)), number).parse(input)
}

/// Whether nothing more belongs to the item before.
pub(super) fn at_item_end(input: &str) -> bool {
    let input = skip_spaces(input);
    input.is_empty() || input.starts_with(['\n', ',', ';', '}']) || comment(input).is_ok()
}

/// Whether a property, a block or a `let` begins here, none of which can be part of a value.
pub(super) fn at_item(input: &str) -> bool {
    let name = (take_while(is_space), opt(alt((word, quoted))), take_while(is_space));
    let mut start = alt((
        recognize((word, assign)),
        recognize((word, name, char('{'))),
        recognize((alt((keyword("let"), keyword("for"))), word)),
    ));
    start.parse(input).is_ok()
}
